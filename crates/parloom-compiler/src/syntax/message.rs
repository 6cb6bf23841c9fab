//! What a kernel prints or panics with. Devices see only the numbers.

use std::fmt::{self, Display, Formatter};

use super::Type;

/// The most scalars in one message.
pub const MESSAGE_WORDS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub arguments: &'static Type,
    pub write: fn(&[u64], &mut Formatter<'_>) -> fmt::Result,
}

impl Format {
    /// The message whose arguments have these words.
    pub fn with(self, words: &[u64]) -> impl Display {
        struct Message<'w>(Format, &'w [u64]);

        impl Display for Message<'_> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                (self.0.write)(self.1, f)
            }
        }

        Message(self, words)
    }
}
