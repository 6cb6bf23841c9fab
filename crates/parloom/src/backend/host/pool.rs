//! The host's threads: one static share each, and the caller takes the first.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError, Weak, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{hint, io, mem};

use super::affinity::{self, Placement};
use super::handoff::Slot;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// How long a caller that has run out of patience sleeps between looks.
const NAP: Duration = Duration::from_micros(50);

thread_local! {
    /// Whether this thread is a worker or has a launch under way. Queueing for a pool then could wait on itself.
    static IN_LAUNCH: Cell<bool> = const { Cell::new(false) };
}

/// A fixed set of worker threads, which exit when it is dropped.
pub struct Pool {
    /// Worker `k` runs share `k + 1`.
    workers: Vec<Worker>,
    patience: Patience,
    /// Held for a whole launch, which makes its holder the only caller of every slot.
    turn: Mutex<Option<Placement>>,
}

struct Worker {
    slot: Arc<Slot<Job<'static>, thread::Result<()>>>,
    thread: JoinHandle<()>,
}

impl Pool {
    /// The pool of `threads` threads, counting the caller. It is started unless one of that size is alive, so that
    /// equal devices do not spin against each other.
    pub fn shared(threads: usize) -> io::Result<Arc<Pool>> {
        static POOLS: Mutex<Vec<(usize, Weak<Pool>)>> = Mutex::new(Vec::new());

        let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
        pools.retain(|(_, pool)| pool.strong_count() > 0);
        if let Some(pool) = pools.iter().filter(|(size, _)| *size == threads).find_map(|(_, pool)| pool.upgrade()) {
            return Ok(pool);
        }
        let pool = Arc::new(Pool::start(threads, |share| thread::Builder::new().name(format!("parloom-{share}")))?);
        pools.push((threads, Arc::downgrade(&pool)));
        Ok(pool)
    }

    fn start(threads: usize, builder: impl Fn(usize) -> thread::Builder) -> io::Result<Pool> {
        if threads == 0 {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a pool needs at least one thread"));
        }
        let patience = if threads > affinity::default_threads() { Patience::CROWDED } else { Patience::ROOMY };
        // Built in place, so that a failed spawn drops the pool and joins the workers before it.
        let mut pool = Pool { workers: Vec::new(), patience, turn: Mutex::new(None) };
        let (started, starts) = mpsc::channel::<()>();
        for share in 1..threads {
            let slot = Arc::new(Slot::new());
            let (served, started) = (Arc::clone(&slot), started.clone());
            let thread = builder(share).spawn(move || {
                IN_LAUNCH.set(true);
                drop(started);
                served.serve(|| patience.begin(), |job| run_share(job, share));
            })?;
            pool.workers.push(Worker { slot, thread });
        }
        // A late worker's share would be taken back, and its pages first touched by the wrong thread.
        drop(started);
        starts.iter().count();
        pool.turn = Mutex::new(Placement::pin(pool.workers.iter().map(|worker| &worker.thread)));
        Ok(pool)
    }

    /// The number of threads, counting the caller.
    pub fn threads(&self) -> usize {
        self.workers.len() + 1
    }

    /// Calls `job(k)` exactly once for each `k` in `0..shares`, and returns when all have ended.
    ///
    /// Shares may run one after another: the caller takes back those that no worker has begun, and a launch from
    /// inside a parallel launch stays on its thread. So a share must never wait for one that has not begun.
    ///
    /// # Panics
    /// If `shares` exceeds [`Self::threads`]. If shares panic, the lowest one's panic resumes once all have ended.
    pub fn run(&self, shares: usize, job: &(dyn Fn(usize) + Sync)) {
        assert!(shares <= self.threads(), "{shares} shares for {} threads", self.threads());
        let outcome = match shares {
            0 => return,
            1 => return job(0),
            _ if IN_LAUNCH.get() => (0..shares).map(|share| run_share(job, share)).fold(Ok(()), Result::and),
            _ => self.launch(&self.workers[..shares - 1], job),
        };
        if let Err(payload) = outcome {
            panic::resume_unwind(payload);
        }
    }

    fn launch(&self, workers: &[Worker], job: Job<'_>) -> thread::Result<()> {
        // Only the destructor of a discarded payload can poison the lock, and by then every slot is done.
        let mut turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(placement) = turn.as_mut() {
            placement.make_way(|worker| &self.workers[worker].thread);
        }

        // SAFETY: only the lifetime changes. Nothing below unwinds or returns until every slot is done, and a slot
        // that is done no longer holds the job.
        let job = unsafe { mem::transmute::<Job<'_>, Job<'static>>(job) };
        IN_LAUNCH.set(true);
        for worker in workers {
            // SAFETY: this thread holds the turn, and the last holder waited for every slot.
            unsafe { worker.slot.post(job, || worker.thread.thread().unpark()) };
        }
        let first = run_share(job, 0);
        // From the last, which was posted last and so is the least likely to begin soon.
        for (index, worker) in workers.iter().enumerate().rev() {
            // SAFETY: this thread holds the turn.
            unsafe { worker.slot.take_back(|job| run_share(job, index + 1)) };
        }
        let mut pause = self.patience.begin();
        for worker in workers {
            while !worker.slot.is_done() {
                if !pause() {
                    thread::sleep(NAP);
                }
            }
        }
        IN_LAUNCH.set(false);

        // SAFETY: this thread holds the turn, and every slot is done.
        workers.iter().filter_map(|worker| unsafe { worker.slot.take_result() }).fold(first, Result::and)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for worker in &self.workers {
            worker.slot.stop(|| worker.thread.thread().unpark());
        }
        for worker in self.workers.drain(..) {
            // Workers catch every panic, so there is no error to report.
            let _ = worker.thread.join();
        }
    }
}

fn run_share(job: Job<'_>, share: usize) -> thread::Result<()> {
    // The panic resumes on the caller, so nobody sees a half-done job without being told.
    panic::catch_unwind(AssertUnwindSafe(|| job(share)))
}

/// For how long from the start of a wait a thread spins, and then yields, before it sleeps.
#[derive(Clone, Copy)]
struct Patience {
    spin: Duration,
    yielding: Duration,
}

impl Patience {
    /// With a CPU for each thread: the spin bridges back-to-back launches, the yields a little serial work.
    const ROOMY: Self = Self { spin: Duration::from_micros(30), yielding: Duration::from_millis(2) };
    /// With more threads than CPUs, a spinning thread keeps out the one that it waits for.
    const CROWDED: Self = Self { spin: Duration::ZERO, yielding: Duration::from_micros(200) };

    /// Starts a wait. Each call of the result pauses a moment, or returns false once it is time to sleep.
    fn begin(self) -> impl FnMut() -> bool {
        // The shortest waits never read the clock.
        const SPINS_PER_READING: u32 = 32;
        let (mut spins, mut start) = (SPINS_PER_READING, None);
        move || {
            if spins > 0 {
                spins -= 1;
                hint::spin_loop();
                return true;
            }
            let waited = start.get_or_insert_with(Instant::now).elapsed();
            if waited < self.spin {
                spins = SPINS_PER_READING;
            } else if waited < self.yielding {
                thread::yield_now();
            }
            waited < self.yielding
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;

    fn private(threads: usize) -> Pool {
        Pool::start(threads, |_| thread::Builder::new()).unwrap()
    }

    fn assert_exactly_once(pool: &Pool, launches: usize) {
        for launch in 0..launches {
            let shares = launch % (pool.threads() + 1);
            let calls: Vec<_> = (0..shares).map(|_| AtomicUsize::new(0)).collect();
            pool.run(shares, &|share| _ = calls[share].fetch_add(1, Relaxed));
            assert!(calls.iter().all(|count| count.load(Relaxed) == 1), "{calls:?}");
        }
    }

    #[test]
    fn each_share_runs_exactly_once() {
        for threads in [1, 2, 3, affinity::default_threads()] {
            assert_exactly_once(&private(threads), 5_000);
        }
    }

    #[test]
    fn threads_may_outnumber_the_cpus() {
        assert_exactly_once(&private(2 * affinity::default_threads() + 13), 500);
    }

    #[test]
    fn concurrent_callers_take_turns() {
        let pool = private(affinity::default_threads().max(2));
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| assert_exactly_once(&pool, 2_000))));
    }

    #[test]
    fn sleeping_workers_wake() {
        let pool = private(3);
        // No share ends before all have begun, so taking one back cannot hide a lost wake-up.
        let begun = Barrier::new(3);
        for _ in 0..3 {
            thread::sleep(10 * Patience::ROOMY.yielding);
            pool.run(3, &|_| _ = begun.wait());
        }
    }

    #[test]
    fn the_lowest_panic_resumes_after_every_share_has_ended() {
        let pool = private(4);
        for (lowest, on_workers) in [(0, false), (1, false), (0, true), (1, true), (2, true)] {
            let (begun, ended) = (Barrier::new(if on_workers { 4 } else { 1 }), AtomicUsize::new(0));
            let job = |share: usize| {
                begun.wait();
                if share == 3 {
                    thread::sleep(Duration::from_millis(5));
                }
                ended.fetch_add(1, Relaxed);
                if share >= lowest {
                    panic::resume_unwind(Box::new(share));
                }
            };
            let payload = panic::catch_unwind(AssertUnwindSafe(|| pool.run(4, &job))).unwrap_err();
            assert_eq!((payload.downcast_ref(), ended.load(Relaxed)), (Some(&lowest), 4));
            assert_exactly_once(&pool, 10);
        }
    }

    #[test]
    fn a_share_may_launch() {
        let (pool, begun) = (private(3), Barrier::new(3));
        pool.run(3, &|_| {
            begun.wait();
            assert_exactly_once(&pool, 4);
        });
    }

    #[test]
    fn one_pool_of_a_size_lives_at_a_time() {
        let (first, second) = (Pool::shared(23).unwrap(), Pool::shared(23).unwrap());
        assert!(Arc::ptr_eq(&first, &second));
        let slot = Arc::downgrade(&first.workers[0].slot);
        drop((first, second));
        assert_eq!(slot.strong_count(), 0, "a worker outlived its pool");
        assert_exactly_once(&Pool::shared(23).unwrap(), 24);
        assert!(Pool::shared(0).is_err());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_failed_spawn_is_an_error() {
        let builder = |share| thread::Builder::new().stack_size(if share == 3 { 1 << 60 } else { 1 << 20 });
        assert!(Pool::start(5, builder).is_err());
    }
}
