//! Where what kernels print goes.

use std::fmt::Display;

use parloom_compiler::syntax::Stream;

/// Through Rust's own macros, so that a test harness captures it, and a message from one thread stays whole.
pub fn print(stream: Stream, message: &dyn Display) {
    let text = message.to_string();
    match stream {
        Stream::Stdout => print!("{text}"),
        Stream::Stderr => eprint!("{text}"),
    }
}
