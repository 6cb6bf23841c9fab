//! The process's one profiler, from the environment to the reports.
//!
//! Locks are taken in this order: the Kokkos tool's turn, a queue's state, the ledger.

use std::cell::Cell;
use std::ffi::{OsString, c_int};
use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard, Once, OnceLock, PoisonError};

use super::kokkos::{Callbacks, Tool};
use super::ledger::Ledger;
use super::summary::Summary;
use super::trace::Trace;
use crate::backend::{Ranges, settle_every_queue};
use crate::error::{Error, ErrorKind, Result};

static PROFILER: OnceLock<Result<Option<Profiler>>> = OnceLock::new();
static IS_ON: AtomicBool = AtomicBool::new(false);

pub struct Profiler {
    ledger: Mutex<Ledger>,
    wants_summary: bool,
    /// Whether anything will show the device's own times, which cost two events for each launch.
    pub wants_times: bool,
    pub ranges: Vec<Ranges>,
    pub tool: Option<Tool>,
}

/// All that a launch pays when profiling is off.
#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

/// The profiler, even if it has finished.
pub fn started() -> Option<&'static Profiler> {
    PROFILER.get()?.as_ref().ok()?.as_ref()
}

#[inline]
pub fn running() -> Option<&'static Profiler> {
    if is_on() { started() } else { None }
}

/// Reads the environment, the first time.
pub fn start() -> Result<()> {
    let profiler = PROFILER.get_or_init(|| {
        let profiler = Profiler::from_env()?;
        IS_ON.store(profiler.is_some(), Relaxed);
        finish_at_exit();
        Ok(profiler)
    });
    if running().is_some_and(|profiler| profiler.tool.is_some()) {
        finish_before_thread_locals();
    }
    profiler.as_ref().map(drop).map_err(Error::clone)
}

/// Exit handlers run last first, so this is called again after loading any library that [`finish`] will call.
pub fn finish_at_exit() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    extern "C" fn handler() {
        finish();
    }
    if is_on() && atexit(handler) != 0 {
        warn("the profile cannot be written at exit; call `parloom::profile::finish`");
    }
}

/// `exit` destroys the thread's own variables, last first, before any handler runs, and Caliper ends with one of those.
fn finish_before_thread_locals() {
    struct Finisher;
    impl Drop for Finisher {
        fn drop(&mut self) {
            // Other threads end while the program goes on.
            #[cfg(target_os = "linux")]
            // SAFETY: the call has no arguments and cannot fail.
            if unsafe { libc::syscall(libc::SYS_gettid) } == std::process::id().into() {
                finish();
            }
        }
    }
    thread_local!(static FINISHER: Finisher = const { Finisher });
    let _ = FINISHER.try_with(|_| ());
}

pub fn finish() {
    static FINISHED: Once = Once::new();
    // A tool may exit from a callback, even from its last.
    let Some(profiler) = started().filter(|_| !Tool::is_this_threads_turn()) else { return };
    FINISHED.call_once(|| {
        IS_ON.store(false, Relaxed);
        settle_every_queue();
        let mut ledger = profiler.ledger();
        ledger.close();
        if profiler.wants_summary {
            let _ = std::io::stderr().write_all(Summary(&ledger).to_string().as_bytes());
        }
        drop(ledger);
        profiler.tool.iter().for_each(Tool::finalise);
    });
}

/// Unlike `eprintln!` it cannot panic, which at exit would abort.
pub fn warn(message: &str) {
    let _ = writeln!(std::io::stderr(), "parloom: warning: {message}");
}

/// Numbers threads from one, in the order in which they ask. It works in an exit handler too.
pub fn thread_number() -> u64 {
    static THREADS: AtomicU64 = AtomicU64::new(0);
    thread_local!(static NUMBER: Cell<u64> = const { Cell::new(0) });
    if NUMBER.get() == 0 {
        NUMBER.set(THREADS.fetch_add(1, Relaxed) + 1);
    }
    NUMBER.get()
}

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

impl Profiler {
    fn from_env() -> Result<Option<Self>> {
        let invalid = |message: String| Error::new(ErrorKind::InvalidSetting, message);
        let (mut wants_summary, mut ranges) = (false, Vec::new());
        let setting = variable("PARLOOM_PROFILE").unwrap_or_default().to_string_lossy().into_owned();
        let mut words: Vec<_> = setting.split(',').map(str::trim).collect();
        words.sort_unstable();
        words.dedup();
        for word in words {
            match word {
                "" | "0" => {}
                "1" | "summary" => wants_summary = true,
                "nvtx" => ranges.push(Ranges::nvtx().map_err(invalid)?),
                "roctx" => ranges.push(Ranges::roctx().map_err(invalid)?),
                _ => {
                    return Err(invalid(format!(
                        "`PARLOOM_PROFILE` has {word:?}; use `summary`, `nvtx` or `roctx`, with commas between them"
                    )));
                }
            }
        }
        let path = variable("PARLOOM_TRACE").filter(|path| path != "0");
        if path.as_ref().is_some_and(|path| path == "1") {
            return Err(invalid("`PARLOOM_TRACE` is \"1\"; give it a file's name, such as `run.json`".into()));
        }
        // Nothing is emptied or started unless both can be had.
        let library =
            variable("KOKKOS_TOOLS_LIBS").map(|paths| Callbacks::open(&paths)).transpose().map_err(invalid)?;
        let trace = path.map(Trace::create).transpose().map_err(invalid)?;
        let tool = library.map(|callbacks| Tool::start(callbacks, variable("KOKKOS_TOOLS_ARGS")));
        let wants_times = wants_summary || trace.is_some();
        let is_wanted = wants_times || !ranges.is_empty() || tool.is_some();
        Ok(is_wanted.then(|| Self { ledger: Mutex::new(Ledger::new(trace)), wants_summary, wants_times, ranges, tool }))
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
