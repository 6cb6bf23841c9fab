//! How one job passes from the caller to one worker, and its result back.
//!
//! | from | to | by | when |
//! |---|---|---|---|
//! | `IDLE`, `ASLEEP` | `POSTED` | caller | it has written a job |
//! | `POSTED` | `RUNNING` | worker | it claims the job |
//! | `POSTED` | `IDLE` | caller | it takes the job back |
//! | `RUNNING` | `IDLE` | worker | it has written the result |
//! | `IDLE` | `ASLEEP` | worker | it is about to park |
//! | `IDLE`, `ASLEEP` | `STOP` | caller | the pool is dropped |
//!
//! Both ways out of `POSTED` are compare-and-swaps, so exactly one side runs the job. Both ways out of `IDLE` are
//! read-modify-writes of one word, so either the caller sees `ASLEEP` and wakes the worker, or the worker sees the
//! news and does not park. No ordering between two words is needed, and hence nothing is `SeqCst`.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
#[cfg(not(all(test, loom)))]
use std::{sync::atomic::AtomicU32, thread::park};

#[cfg(all(test, loom))]
use loom::{cell::UnsafeCell, sync::atomic::AtomicU32, thread::park};

const IDLE: u32 = 0;
const ASLEEP: u32 = 1;
const POSTED: u32 = 2;
const RUNNING: u32 = 3;
const STOP: u32 = 4;

/// The mailbox between one caller at a time and one worker, for jobs `J` with results `R`.
///
/// State, job and result share a cache line, so each direction costs one transfer. The alignment covers a pair of
/// lines, because x86 prefetches them in pairs.
#[repr(align(128))]
pub struct Slot<J, R> {
    state: AtomicU32,
    /// The worker's while the state is `RUNNING`, and otherwise the caller's. So is `result`.
    job: UnsafeCell<Option<J>>,
    result: UnsafeCell<Option<R>>,
}

// SAFETY: the state gives the cells to one thread at a time, and their values only move between threads.
unsafe impl<J: Send, R: Send> Sync for Slot<J, R> {}

impl<J, R> Slot<J, R> {
    pub fn new() -> Self {
        Self { state: AtomicU32::new(IDLE), job: UnsafeCell::new(None), result: UnsafeCell::new(None) }
    }

    /// Offers `job` to the worker. `wake` must unpark it, and is called only if it sleeps.
    ///
    /// # Safety
    /// This thread is the slot's only caller, and [`Self::is_done`] has returned true since the last post.
    pub unsafe fn post(&self, job: J, wake: impl FnOnce()) {
        // SAFETY: the last job is done, and the worker cannot claim this one before it is announced.
        self.job.with_mut(|cell| unsafe { *cell = Some(job) });
        self.announce(POSTED, wake);
    }

    /// Runs the posted job on this thread, unless the worker has claimed it.
    ///
    /// # Safety
    /// This thread is the slot's only caller.
    pub unsafe fn take_back(&self, run: impl FnOnce(J) -> R) {
        // Relaxed: success means that only this thread has touched the job. The load spares a busy worker's cache
        // line the write that even a failed exchange makes.
        if self.state.load(Relaxed) == POSTED && self.state.compare_exchange(POSTED, IDLE, Relaxed, Relaxed).is_ok() {
            // SAFETY: the worker can claim nothing before the next post.
            unsafe { self.execute(run) };
        }
    }

    /// Whether the worker neither runs a job nor can claim one.
    pub fn is_done(&self) -> bool {
        // Acquire: pairs with the worker's store of `IDLE`, to see all that the job wrote. Reading `ASLEEP` does as
        // well, since a read-modify-write continues that store's release sequence.
        matches!(self.state.load(Acquire), IDLE | ASLEEP)
    }

    /// Takes the result of the last job.
    ///
    /// # Safety
    /// As for [`Self::post`].
    pub unsafe fn take_result(&self) -> Option<R> {
        // SAFETY: the job is done, so the cells are the caller's.
        self.result.with_mut(|cell| unsafe { (*cell).take() })
    }

    /// Makes [`Self::serve`] return. The last job must be done, or the worker would overwrite the request.
    pub fn stop(&self, wake: impl FnOnce()) {
        self.announce(STOP, wake);
    }

    /// The worker's life: runs jobs until it is stopped. `run` must not unwind.
    ///
    /// Each spell of waiting calls `patience` for a function that pauses a moment, or returns false to sleep.
    pub fn serve<P: FnMut() -> bool>(&self, patience: impl Fn() -> P, run: impl Fn(J) -> R) {
        let mut pause = patience();
        loop {
            // Relaxed: only a hint, which the exchange that follows confirms. `STOP` carries no data.
            match self.state.load(Relaxed) {
                STOP => return,
                POSTED => self.claim(&run),
                _ if pause() => continue,
                _ => self.sleep(),
            }
            // Even a job that was taken back suggests that more are coming.
            pause = patience();
        }
    }

    fn announce(&self, state: u32, wake: impl FnOnce()) {
        // Release: publishes the job, and all that it refers to, to the exchange in `claim`.
        if self.state.swap(state, Release) == ASLEEP {
            wake();
        }
    }

    fn claim(&self, run: impl FnOnce(J) -> R) {
        // Acquire: pairs with `announce`. The job may be newer than the one that the hint saw, which is harmless,
        // because it is read only now.
        if self.state.compare_exchange(POSTED, RUNNING, Acquire, Relaxed).is_ok() {
            // SAFETY: the state is `RUNNING`, and this thread made it so.
            unsafe { self.execute(run) };
            // Release: pairs with `is_done`. From here on, whatever the job borrowed may be gone.
            self.state.store(IDLE, Release);
        }
    }

    fn sleep(&self) {
        // Relaxed: no data passes. An unpark that comes before the park leaves a token, so it is not lost.
        if self.state.compare_exchange(IDLE, ASLEEP, Relaxed, Relaxed).is_ok() {
            while self.state.load(Relaxed) == ASLEEP {
                park();
            }
        }
    }

    /// # Safety
    /// This thread has moved the state out of `POSTED`, and so owns the cells.
    unsafe fn execute(&self, run: impl FnOnce(J) -> R) {
        // SAFETY: this thread owns the cells.
        let result = self.job.with_mut(|cell| unsafe { (*cell).take() }).map(run);
        // SAFETY: it still does.
        self.result.with_mut(|cell| unsafe { *cell = result });
    }
}

/// The standard cell behind the interface of loom's, which has to see where each access ends.
#[cfg(not(all(test, loom)))]
struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

#[cfg(not(all(test, loom)))]
impl<T> UnsafeCell<T> {
    fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    fn with_mut<U>(&self, access: impl FnOnce(*mut T) -> U) -> U {
        access(self.0.get())
    }
}

/// Run by `RUSTFLAGS="--cfg loom" cargo test -p parloom --lib loom`.
#[cfg(all(test, loom))]
mod loom_models {
    use std::sync::Arc;

    use loom::cell::Cell;
    use loom::thread::{self, JoinHandle};

    use super::Slot;

    /// Stands for a kernel's arrays: plain memory, on which loom reports any access that is not ordered.
    struct Total(Cell<u32>);

    // SAFETY: that the slot orders every access is what the models check.
    unsafe impl Sync for Total {}

    impl Total {
        fn add(&self, amount: u32) -> u32 {
            self.0.set(self.0.get() + amount);
            self.0.get()
        }
    }

    struct Model {
        slot: Arc<Slot<u32, u32>>,
        total: Arc<Total>,
        worker: JoinHandle<()>,
    }

    impl Model {
        /// Starts a worker that looks for a job `pauses` more times before it sleeps.
        fn start(pauses: u32) -> Self {
            let (slot, total) = (Arc::new(Slot::new()), Arc::new(Total(Cell::new(0))));
            let patience = move || {
                let mut left = 0..pauses;
                move || left.next().is_some()
            };
            let worker = thread::spawn({
                let (slot, total) = (slot.clone(), total.clone());
                move || slot.serve(patience, |amount| total.add(amount))
            });
            Self { slot, total, worker }
        }

        /// One launch, as the pool makes it. Without `take_back`, a lost wake-up never ends.
        fn launch(&self, amount: u32, take_back: bool) {
            let expected = self.total.add(100) + amount;
            // SAFETY: this is the only caller, and each launch waits for its job.
            unsafe { self.slot.post(amount, || self.worker.thread().unpark()) };
            if take_back {
                // SAFETY: this is the only caller.
                unsafe { self.slot.take_back(|amount| self.total.add(amount)) };
            }
            while !self.slot.is_done() {
                thread::yield_now();
            }
            // SAFETY: this is the only caller, and the job is done.
            assert_eq!(unsafe { self.slot.take_result() }, Some(expected));
            assert_eq!(self.total.0.get(), expected);
        }

        fn stop(self) {
            let total = self.total.0.get();
            self.slot.stop(|| self.worker.thread().unpark());
            self.worker.join().unwrap();
            assert_eq!(self.total.0.get(), total, "a job ran after its launch had returned");
        }
    }

    /// Checks a run of launches, each with or without take-back, and the shutdown after them.
    fn check(take_backs: &'static [bool]) {
        for pauses in [0, 1] {
            let mut builder = loom::model::Builder::new();
            builder.preemption_bound.get_or_insert(4);
            builder.check(move || {
                let model = Model::start(pauses);
                for (amount, &take_back) in (1..).zip(take_backs) {
                    model.launch(amount, take_back);
                }
                model.stop();
            });
        }
    }

    #[test]
    fn shutdown_reaches_a_worker_in_any_state() {
        check(&[]);
    }

    #[test]
    fn the_worker_wakes_sees_the_job_and_publishes_its_result() {
        check(&[false]);
    }

    #[test]
    fn either_the_worker_or_the_caller_runs_the_job() {
        check(&[true]);
    }

    #[test]
    fn two_launches_in_a_row_stay_apart() {
        for take_backs in [&[false, false], &[false, true], &[true, false], &[true, true]] {
            check(take_backs);
        }
    }
}
