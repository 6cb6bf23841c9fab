//! The trace, in Chrome's JSON array format. It is written as the run goes, so it takes no memory.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fmt;
use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use super::profiler::warn;
use super::text::Json;

/// Only whole events are written, so the file of a process that is killed lacks just its optional closing bracket.
const BUFFER_BYTES: usize = 32 << 10;

/// Queues are drawn as threads with numbers from here.
const FIRST_QUEUE: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Track {
    Thread(u64),
    Queue(u64),
}

pub struct Slice<'a> {
    pub label: &'a str,
    pub kind: &'static str,
    pub start: Duration,
    pub time: Duration,
    /// The device, and the bytes moved.
    pub on: Option<(&'a str, u64)>,
}

pub struct Trace {
    path: PathBuf,
    /// Gone once a write has failed.
    file: Option<File>,
    buffer: Vec<u8>,
    process: u32,
    named: HashSet<u64>,
}

struct Microseconds(Duration);

impl fmt::Display for Microseconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0.as_micros(), self.0.subsec_nanos() % 1000)
    }
}

/// Empties the file and keeps it locked. If another rank or a parent has it, `path` moves to one of this process's own.
fn claim(path: &mut PathBuf, process: u32) -> io::Result<File> {
    let file = File::options().write(true).create(true).truncate(false).open(&path)?;
    if !file.metadata()?.is_file() {
        return Ok(file);
    }
    // Some file systems have no locks, which is no reason to refuse.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        path.as_mut_os_string().push(format!(".{process}"));
        warn(&format!("another process is writing the trace, so this one's is {path:?}; put `%p` in `PARLOOM_TRACE`"));
        return File::create(path);
    }
    file.set_len(0).map(|()| file)
}

impl Trace {
    pub fn create(path: OsString) -> Result<Self, String> {
        let process = std::process::id();
        let numbered = path.to_str().map(|path| path.replace("%p", &process.to_string()).into());
        let mut path = PathBuf::from(numbered.unwrap_or(path));
        let mut start = || -> io::Result<File> {
            let (mut file, program) = (claim(&mut path, process)?, std::env::current_exe().unwrap_or_default());
            let name = Json(&program.file_name().unwrap_or_default().to_string_lossy()).to_string();
            write!(file, r#"[{{"pid":{process},"ph":"M","name":"process_name","args":{{"name":{name}}}}}"#)?;
            Ok(file)
        };
        let file = start().map_err(|error| {
            format!("cannot write the trace {path:?}: {error}; set `PARLOOM_TRACE` to a file in a writable folder")
        })?;
        Ok(Self { path, file: Some(file), buffer: Vec::new(), process, named: HashSet::new() })
    }

    fn event(&mut self, fields: fmt::Arguments<'_>) {
        write!(self.buffer, ",\n{{\"pid\":{},{fields}}}", self.process).expect("a vector takes any bytes");
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if let Some(Err(error)) = self.file.as_mut().map(|file| file.write_all(&self.buffer)) {
            warn(&format!("the trace {:?} is cut short: {error}", self.path));
            self.file = None;
        }
        self.buffer.clear();
    }

    pub fn slice(&mut self, track: Track, &Slice { label, kind, start, time, on }: &Slice<'_>) {
        let thread = match track {
            Track::Thread(number) => number,
            Track::Queue(number) => FIRST_QUEUE + number,
        };
        if self.named.insert(thread) {
            let name = match track {
                Track::Thread(number) => format!("host thread {number}"),
                Track::Queue(number) => format!("{} queue {number}", on.unwrap_or_default().0),
            };
            self.event(format_args!(r#""tid":{thread},"ph":"M","name":"thread_name","args":{{"name":"{name}"}}"#));
        }
        let details = match on {
            Some((device, 0)) => format!(r#""device":"{device}""#),
            Some((device, bytes)) => format!(r#""device":"{device}","bytes":{bytes}"#),
            None => String::new(),
        };
        let (name, start, time) = (Json(label), Microseconds(start), Microseconds(time));
        self.event(format_args!(
            r#""tid":{thread},"ph":"X","cat":"{kind}","name":{name},"ts":{start},"dur":{time},"args":{{{details}}}"#
        ));
    }

    pub fn memory(&mut self, place: &str, at: Duration, bytes: u64) {
        let at = Microseconds(at);
        self.event(format_args!(r#""ph":"C","name":"arrays in {place}","ts":{at},"args":{{"bytes":{bytes}}}"#));
    }

    pub fn close(mut self) {
        self.buffer.extend_from_slice(b"]\n");
        self.flush();
    }
}
