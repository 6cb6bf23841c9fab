//! Users' labels, made safe for each place that they are written to.

use std::ffi::CString;
use std::fmt::{self, Write};

/// Kokkos's kernel timer ends the process if it is given an empty name.
fn named(label: &str) -> &str {
    if label.is_empty() { "(unnamed)" } else { label }
}

/// Whether a terminal or a reader of lines would act on it.
fn is_active(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A label on one line, with Rust's escapes for what is not text.
pub struct Plain<'a>(pub &'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        named(self.0).chars().try_for_each(|letter| match is_active(letter) {
            true => write!(f, "{}", letter.escape_default()),
            false => f.write_char(letter),
        })
    }
}

pub fn c_name(label: &str) -> CString {
    CString::new(Plain(label).to_string()).expect("a NUL has been escaped")
}

/// A JSON string, with its quotes.
pub struct Json<'a>(pub &'a str);

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        // `<` too, since Chrome's tools embed traces in HTML.
        named(self.0).chars().try_for_each(|letter| match is_active(letter) || matches!(letter, '"' | '\\' | '<') {
            true => write!(f, "\\u{:04x}", u32::from(letter)),
            false => f.write_char(letter),
        })?;
        f.write_char('"')
    }
}

/// A size in decimal units.
pub fn size(bytes: u64) -> String {
    match [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter().find(|(unit, _)| bytes as f64 >= *unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => format!("{bytes} B"),
    }
}
