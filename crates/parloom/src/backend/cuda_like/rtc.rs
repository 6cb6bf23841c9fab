//! A run-time compiler: NVRTC or hipRTC.

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::{Path, PathBuf};
use std::ptr;

use parloom_compiler::emit::Dialect;

use super::library::{self, Places, table};
use super::{Handle, SUCCESS, Status};
use crate::backend::gpu::driver::Compiler;

table! {
    RtcCalls named by RtcNames {
        fn version(*mut c_int, *mut c_int) -> Status;
        fn error_text(Status) -> *const c_char;
        fn create(
            *mut Handle, *const c_char, *const c_char, c_int, *const *const c_char, *const *const c_char
        ) -> Status;
        fn destroy(*mut Handle) -> Status;
        fn compile(Handle, c_int, *const *const c_char) -> Status;
        fn log_size(Handle, *mut usize) -> Status;
        fn log(Handle, *mut c_char) -> Status;
        fn code_size(Handle, *mut usize) -> Status;
        fn code(Handle, *mut c_char) -> Status;
    }
}

impl RtcCalls {
    pub fn check(&self, status: Status) -> Result<(), String> {
        if status == SUCCESS {
            return Ok(());
        }
        // SAFETY: it takes any status, and gives a static C string.
        Err(unsafe { library::owned((self.error_text.call)(status)) }.unwrap_or_else(|| format!("error {status}")))
    }

    pub fn version(&self) -> Result<(c_int, c_int), String> {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: it writes two locals.
        self.check(unsafe { (self.version.call)(&mut major, &mut minor) })?;
        Ok((major, minor))
    }
}

/// Where to look for a compiler, and what to say if there is none.
pub struct Search {
    pub name: &'static str,
    pub language: &'static str,
    /// The environment variable that names the library or its folder. Nowhere else is tried if it is set.
    pub variable: &'static str,
    pub places: Places,
    pub how_to_install: &'static str,
}

impl Search {
    /// Gives the first compiler that `is_ideal`, or else the first that opens.
    ///
    /// `open` gives `None` if nothing is at a path, and the reason if what is there will not do.
    pub fn find<T>(
        &self,
        usual_places: Vec<PathBuf>,
        open: impl Fn(&Path) -> Result<Option<T>, String>,
        is_ideal: impl Fn(&T) -> bool,
    ) -> Result<T, String> {
        let Self { name, language, variable, places, how_to_install } = self;
        let chosen = library::variable(variable);
        let mut fallback = None;
        let mut reasons = Vec::new();
        for path in chosen.as_deref().map_or(usual_places, |path| places.at(path)) {
            match open(&path) {
                Ok(Some(found)) if is_ideal(&found) => return Ok(found),
                Ok(found) => fallback = fallback.or(found),
                // One library usually has several names.
                Err(reason) if reasons.contains(&reason) => {}
                Err(reason) => reasons.push(reason),
            }
        }
        fallback.ok_or_else(|| {
            let place = chosen.map_or_else(String::new, |path| format!(" at `{variable}` ({})", path.display()));
            let remedy = format!("install one ({how_to_install}), then set `{variable}` to the library or its folder");
            if reasons.is_empty() {
                format!("the {language} kernel compiler, {name}, was not found{place}; {remedy}")
            } else {
                format!("no usable {name} was found{place}: {}; {remedy}", reasons.join(", and "))
            }
        })
    }
}

pub struct Rtc {
    calls: RtcCalls,
    dialect: Dialect,
    /// What the log calls the source.
    file: &'static CStr,
    options: Vec<CString>,
    identity: String,
}

impl Rtc {
    /// `release` tells this compiler from any other that could give different code.
    pub fn new(
        calls: RtcCalls,
        dialect: Dialect,
        file: &'static CStr,
        release: &str,
        options: &[&str],
    ) -> Result<Self, String> {
        let identity = format!("{release} {}", options.join(" "));
        let options = options.iter().map(|&option| CString::new(option)).collect::<Result<_, _>>();
        Ok(Self { calls, dialect, file, options: options.map_err(|error| format!("option: {error}"))?, identity })
    }
}

impl Compiler for Rtc {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>, String> {
        let calls = &self.calls;
        let program = Program::new(calls, source, self.file)?;
        let options: Vec<_> = self.options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the program is live, and the options are that many C strings.
        let status = unsafe { (calls.compile.call)(program.handle, options.len() as c_int, options.as_ptr()) };
        // SAFETY: each pair of functions measures and copies the same output.
        unsafe {
            if let Err(reason) = calls.check(status) {
                let log = program.output(calls.log_size.call, calls.log.call).unwrap_or_default();
                let log = String::from_utf8_lossy(&log);
                return Err(format!("{reason}\n{}", log.trim_end_matches('\0')).trim_end().into());
            }
            program.output(calls.code_size.call, calls.code.call)
        }
    }
}

/// One compilation. Threads may work on separate programs at once.
struct Program<'a> {
    calls: &'a RtcCalls,
    handle: Handle,
}

impl<'a> Program<'a> {
    fn new(calls: &'a RtcCalls, source: &str, file: &CStr) -> Result<Self, String> {
        let source = CString::new(source).map_err(|error| format!("kernel source: {error}"))?;
        let (mut handle, none) = (0, ptr::null());
        // SAFETY: it copies the two C strings, and is told that there are no headers.
        calls.check(unsafe { (calls.create.call)(&mut handle, source.as_ptr(), file.as_ptr(), 0, none, none) })?;
        Ok(Self { calls, handle })
    }

    /// # Safety
    /// `copy` writes no more bytes than `measure` reports.
    unsafe fn output(
        &self,
        measure: unsafe extern "C" fn(Handle, *mut usize) -> Status,
        copy: unsafe extern "C" fn(Handle, *mut c_char) -> Status,
    ) -> Result<Vec<u8>, String> {
        let mut size = 0;
        // SAFETY: the program is live.
        self.calls.check(unsafe { measure(self.handle, &mut size) })?;
        let mut bytes = vec![0u8; size];
        // SAFETY: the buffer has the size that was asked for.
        self.calls.check(unsafe { copy(self.handle, bytes.as_mut_ptr().cast()) })?;
        Ok(bytes)
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is live, and not used again.
        unsafe { (self.calls.destroy.call)(&mut self.handle) };
    }
}
