//! The batches that have passed, so that a long run can be resumed.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

/// A file with a line for each batch and runner: its key, a tab, and its totals.
pub struct Journal {
    file: Option<File>,
    earlier: String,
}

impl Journal {
    /// With no path, it keeps nothing.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let mut journal = Self { file: None, earlier: String::new() };
        if let Some(path) = path {
            let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
            let mut file = File::options().read(true).append(true).create(true).open(path).map_err(named)?;
            file.read_to_string(&mut journal.earlier).map_err(named)?;
            journal.file = Some(file);
        }
        Ok(journal)
    }

    /// The totals that an earlier run noted.
    pub fn find(&self, key: &str) -> Option<&str> {
        self.earlier.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('\t'))
    }

    pub fn note(&self, key: &str, totals: &str) -> io::Result<()> {
        // One write, so that the lines of different threads do not mix.
        self.file.as_ref().map_or(Ok(()), |mut file| file.write_all(format!("{key}\t{totals}\n").as_bytes()))
    }
}
