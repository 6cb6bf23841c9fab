//! Order between queues. A borrow ends when work is queued, not when it is done, so each allocation remembers its uses.
//!
//! No queue's state is locked while another's is.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use smallvec::SmallVec;

use super::driver::{Driver, DriverResult, Marker, Stream, Timing};
use super::{GpuQueue, lock};
use crate::error::Result;

/// Numbers a queue's launches and copies from one.
pub type Ticket = u64;

/// The markers that a queue keeps. A wait for an older use takes the oldest of them.
const MAX_MARKERS: usize = 64;

/// The other queues whose progress a queue remembers having waited for.
const MAX_FOLLOWED: usize = 16;

/// Memory whose writes have had to wait for other queues this often is likely to go on changing hands, so each use of it
/// gets a marker. Once is not enough: that is any array that is made on one queue and then left to another.
const HANDOVERS_TO_MARK: u32 = 2;

/// What is done to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// Markers in a stream, each behind the work up to its ticket. Oldest first.
pub struct Markers(VecDeque<(Ticket, Marker)>);

impl Default for Markers {
    fn default() -> Self {
        Self(VecDeque::with_capacity(MAX_MARKERS))
    }
}

impl Markers {
    /// # Safety
    /// The stream is the one that the markers are in, and has been given the work up to `ticket`.
    pub unsafe fn add(&mut self, driver: &dyn Driver, stream: Stream, ticket: Ticket) -> DriverResult<Marker> {
        // SAFETY: the caller's promise, and a marker that leaves the list is not used again.
        unsafe {
            let marker = driver.mark(stream, Timing::Untimed)?;
            if self.0.len() == MAX_MARKERS {
                self.0.pop_front().into_iter().for_each(|(_, oldest)| driver.release(oldest));
            }
            self.0.push_back((ticket, marker));
            Ok(marker)
        }
    }

    pub fn first_behind(&self, ticket: Ticket) -> Option<(Ticket, Marker)> {
        self.0.iter().copied().find(|(behind, _)| *behind >= ticket)
    }

    /// # Safety
    /// The markers are this driver's.
    pub unsafe fn release(&mut self, driver: &dyn Driver) {
        // SAFETY: the caller's promise.
        self.0.drain(..).for_each(|(_, marker)| unsafe { driver.release(marker) });
    }
}

/// For some other queues, by their identity, the ticket that a queue's next work already comes after.
#[derive(Default)]
pub struct Followed(SmallVec<[(u64, Ticket); MAX_FOLLOWED]>);

impl GpuQueue {
    /// Holds this queue's next work until `other` has done its work up to `ticket`. The host does not wait.
    fn follow(&self, other: &Self, ticket: Ticket) -> Result<bool> {
        let is_known = || lock(&self.followed).0.iter().any(|known| known.0 == other.identity && known.1 >= ticket);
        if other.done.load(Acquire) >= ticket || is_known() {
            return Ok(false);
        }
        // SAFETY: the queue keeps its stream alive, and only queues of one GPU or of peers share memory.
        let follow = |marker| unsafe { self.gpu.driver.follow(self.stream, marker) };
        let reached = other.with_marker_behind(ticket, follow)?;
        let followed = &mut lock(&self.followed).0;
        followed.retain(|known| known.0 != other.identity);
        if followed.len() == MAX_FOLLOWED {
            followed.remove(0);
        }
        followed.push((other.identity, reached));
        Ok(true)
    }
}

/// One queue's latest uses of an allocation. Zero is none.
#[derive(Default)]
struct Latest {
    write: AtomicU64,
    any: AtomicU64,
}

impl Latest {
    #[inline]
    fn note(&self, access: Access, ticket: Ticket) {
        // A use that must come after this one starts after this one's borrow ends, which orders the stores.
        self.any.store(ticket, Relaxed);
        if access == Access::Write {
            self.write.store(ticket, Relaxed);
        }
    }

    fn in_the_way_of(&self, access: Access) -> Ticket {
        if access == Access::Write { &self.any } else { &self.write }.load(Relaxed)
    }
}

struct Guest {
    queue: Weak<GpuQueue>,
    ended: Arc<OnceLock<()>>,
    latest: Latest,
}

/// Who has used an allocation: the queue that made it, and any others.
pub struct Uses {
    pub home: Arc<GpuQueue>,
    at_home: Latest,
    /// Most arrays have no guests, and `has_guests` spares them the lock.
    guests: Mutex<Vec<Guest>>,
    has_guests: AtomicBool,
    handovers: AtomicU32,
}

impl Uses {
    /// The block may still be in use by the work that `home` has been given, up to `ticket`.
    pub fn new(home: &Arc<GpuQueue>, ticket: Ticket) -> Self {
        let (at_home, guests, has_guests, handovers): (Latest, _, _, _) = Default::default();
        at_home.note(Access::Write, ticket);
        Self { home: home.clone(), at_home, guests, has_guests, handovers }
    }

    pub fn latest_at_home(&self) -> Ticket {
        self.at_home.in_the_way_of(Access::Write)
    }

    /// Holds `queue`'s next work until other queues' writes are done, and before a write their reads too.
    #[inline]
    pub fn order_on(&self, queue: &Arc<GpuQueue>, access: Access) -> Result<()> {
        let is_alone = Arc::ptr_eq(queue, &self.home) && !self.has_guests.load(Acquire);
        if is_alone { Ok(()) } else { self.order_among_queues(queue, access) }
    }

    fn order_among_queues(&self, queue: &Arc<GpuQueue>, access: Access) -> Result<()> {
        let others: SmallVec<[_; 8]> = lock(&self.guests)
            .iter()
            .filter(|guest| guest.queue.as_ptr() != Arc::as_ptr(queue))
            .map(|guest| (guest.queue.clone(), guest.ended.clone(), guest.latest.in_the_way_of(access)))
            .collect();
        let mut waited =
            !Arc::ptr_eq(queue, &self.home) && queue.follow(&self.home, self.at_home.in_the_way_of(access))?;
        for (other, ended, ticket) in others {
            match other.upgrade() {
                Some(other) => waited |= queue.follow(&other, ticket)?,
                // Another thread may still be dropping it, which waits for its work.
                None => *ended.wait(),
            }
        }
        if waited && access == Access::Write && self.handovers.load(Relaxed) < HANDOVERS_TO_MARK {
            self.handovers.fetch_add(1, Relaxed);
        }
        Ok(())
    }

    /// Remembers a use by `queue`, whose state is locked. Gives whether the use deserves a marker of its own.
    #[inline]
    pub fn note(&self, queue: &Arc<GpuQueue>, access: Access, ticket: Ticket) -> bool {
        if Arc::ptr_eq(queue, &self.home) {
            self.at_home.note(access, ticket);
        } else {
            self.note_guest(queue, access, ticket);
        }
        self.handovers.load(Relaxed) >= HANDOVERS_TO_MARK
    }

    fn note_guest(&self, queue: &Arc<GpuQueue>, access: Access, ticket: Ticket) {
        let mut guests = lock(&self.guests);
        guests.retain(|guest| guest.ended.get().is_none());
        let at = guests.iter().position(|guest| guest.queue.as_ptr() == Arc::as_ptr(queue)).unwrap_or_else(|| {
            guests.push(Guest { queue: Arc::downgrade(queue), ended: queue.ended.clone(), latest: Latest::default() });
            guests.len() - 1
        });
        guests[at].latest.note(access, ticket);
        self.has_guests.store(true, Release);
    }
}
