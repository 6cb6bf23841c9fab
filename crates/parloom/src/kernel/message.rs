//! `panic!` and `println!`. A kernel supplies only the numbers, and the host puts them into words.

use std::fmt::{self, Display, Formatter};

use parloom_compiler::syntax::{Format, MESSAGE_WORDS, Stream};

use super::callee::Stateless;
use crate::backend::{Context, caller, print, raised};
use crate::value::Portable;

/// Method lookup finds this behind any references.
pub trait Printed: Portable {
    #[inline(always)]
    fn __printed(&self) -> Self {
        *self
    }
}

impl<T: Portable> Printed for T {}

pub struct Message<Arguments, Write>(Arguments, Write);

#[inline(always)]
pub fn message<A: Portable, W: Copy + Fn(A, &mut Formatter<'_>) -> fmt::Result>(
    arguments: A,
    write: W,
) -> Message<A, W> {
    const { assert!(A::TYPE.scalars() <= MESSAGE_WORDS, "one message can show at most 64 numbers") };
    Message(arguments, write)
}

pub trait Rendered {
    const FORMAT: Format;
}

impl<A: Portable, W: Copy + Fn(A, &mut Formatter<'_>) -> fmt::Result> Rendered for Message<A, W> {
    const FORMAT: Format = Format {
        arguments: &A::TYPE,
        write: |words, f| Stateless::<W>::get()(A::read_words(&mut words.iter().copied()), f),
    };
}

impl<A: Copy, W: Fn(A, &mut Formatter<'_>) -> fmt::Result> Display for Message<A, W> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.1(self.0, f)
    }
}

impl<A: Copy, W: Fn(A, &mut Formatter<'_>) -> fmt::Result> Message<A, W> {
    #[cold]
    #[inline(never)]
    #[track_caller]
    pub fn panic(self) -> ! {
        Context::abandon(raised(&self, caller()))
    }

    #[inline(never)]
    pub fn stdout(self) {
        print(Stream::Stdout, &self);
    }

    #[inline(never)]
    pub fn stderr(self) {
        print(Stream::Stderr, &self);
    }
}
