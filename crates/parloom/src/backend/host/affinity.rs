//! Which CPUs the process may use, and which of them each worker keeps to.

use std::mem;
use std::num::NonZero;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Callers on different CPUs that take turns would otherwise move a worker at every launch.
const TIME_BETWEEN_MOVES: Duration = Duration::from_millis(1);

/// The number of threads that can run at once, given the CPU mask and any quota.
pub fn default_threads() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// One CPU of the inherited mask for each worker, and one left free for the caller, which is never pinned.
pub struct Placement {
    free: usize,
    cpus: Vec<usize>,
    last_move: Option<Instant>,
}

impl Placement {
    /// Pins `workers` if they and the caller fill the mask exactly. Smaller pools are left to the scheduler, or those
    /// of several processes would all crowd onto the first CPUs.
    pub fn pin<'a>(workers: impl ExactSizeIterator<Item = &'a JoinHandle<()>>) -> Option<Self> {
        let allowed = os::allowed_cpus();
        let (&free, cpus) = allowed.split_first().filter(|(_, cpus)| cpus.len() == workers.len())?;
        workers.zip(cpus).for_each(|(worker, &cpu)| os::pin(worker, cpu));
        Some(Self { free, cpus: cpus.to_vec(), last_move: None })
    }

    /// If the calling thread sits on a worker's CPU, moves that worker to the free one. The scheduler can take many
    /// milliseconds to part the two, and launches take twice as long meanwhile.
    pub fn make_way<'a>(&mut self, worker: impl FnOnce(usize) -> &'a JoinHandle<()>) {
        if let Some((index, cpu)) = os::current_cpu().and_then(|cpu| self.vacate(cpu)) {
            os::pin(worker(index), cpu);
        }
    }

    /// Makes `cpu` the free one, and returns the worker that has to move and where to.
    fn vacate(&mut self, cpu: usize) -> Option<(usize, usize)> {
        if cpu == self.free || self.last_move.is_some_and(|time| time.elapsed() < TIME_BETWEEN_MOVES) {
            return None;
        }
        let index = self.cpus.iter().position(|&taken| taken == cpu)?;
        mem::swap(&mut self.cpus[index], &mut self.free);
        self.last_move = Some(Instant::now());
        Some((index, self.cpus[index]))
    }
}

#[cfg(target_os = "linux")]
mod os {
    use std::mem;
    use std::os::unix::thread::JoinHandleExt;
    use std::thread::JoinHandle;

    const SET_BYTES: usize = size_of::<libc::cpu_set_t>();

    fn empty_set() -> libc::cpu_set_t {
        // SAFETY: the set is an array of integers.
        unsafe { mem::zeroed() }
    }

    /// The calling thread's mask, which its workers inherit. Empty if the machine has more CPUs than a set holds.
    pub fn allowed_cpus() -> Vec<usize> {
        let mut set = empty_set();
        // SAFETY: the size is that of `set`.
        if unsafe { libc::sched_getaffinity(0, SET_BYTES, &mut set) } != 0 {
            return Vec::new();
        }
        // SAFETY: each index lies inside the set.
        (0..8 * SET_BYTES).filter(|&cpu| unsafe { libc::CPU_ISSET(cpu, &set) }).collect()
    }

    /// Keeps `thread` to one of the allowed CPUs. A refusal costs only speed, and is ignored.
    pub fn pin(thread: &JoinHandle<()>, cpu: usize) {
        let mut set = empty_set();
        // SAFETY: `CPU_SET` checks its index, the size is that of `set`, and a thread with a handle is not yet joined.
        unsafe {
            libc::CPU_SET(cpu, &mut set);
            libc::pthread_setaffinity_np(thread.as_pthread_t() as libc::pthread_t, SET_BYTES, &set);
        }
    }

    pub fn current_cpu() -> Option<usize> {
        // SAFETY: the call has no preconditions.
        usize::try_from(unsafe { libc::sched_getcpu() }).ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod os {
    pub fn allowed_cpus() -> Vec<usize> {
        Vec::new()
    }

    pub fn pin(_thread: &std::thread::JoinHandle<()>, _cpu: usize) {}

    pub fn current_cpu() -> Option<usize> {
        None
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_worker_trades_places_with_the_caller() {
        let mut placement = Placement { free: 2, cpus: vec![3, 6, 7], last_move: None };
        assert_eq!(placement.vacate(2), None);
        assert_eq!(placement.vacate(9), None);
        assert_eq!(placement.vacate(6), Some((1, 2)));
        assert_eq!((placement.free, placement.cpus), (6, vec![3, 2, 7]));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn only_a_pool_that_fills_the_mask_is_pinned() {
        use std::sync::{Arc, Barrier};

        let allowed = os::allowed_cpus();
        for threads in 1.max(allowed.len().saturating_sub(1))..=allowed.len() + 1 {
            let fills = threads == allowed.len();
            let placed = Arc::new(Barrier::new(threads));
            let spawn = |share: usize| {
                let (placed, expected) = (placed.clone(), if fills { vec![allowed[share]] } else { allowed.clone() });
                thread::spawn(move || {
                    placed.wait();
                    assert_eq!(os::allowed_cpus(), expected);
                })
            };
            let workers: Vec<_> = (1..threads).map(spawn).collect();
            assert_eq!(Placement::pin(workers.iter()).is_some(), fills);
            placed.wait();
            workers.into_iter().for_each(|worker| worker.join().unwrap());
            assert_eq!(os::allowed_cpus(), allowed, "the caller was pinned");
        }
    }
}
