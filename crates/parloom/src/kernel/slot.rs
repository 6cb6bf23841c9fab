//! Slots: zero-sized values whose types record what rustc inferred at one place in a body.
//!
//! Where a slot's type may hold a borrow, the macros tie it in unreachable code. Type inference sees such code and the
//! borrow checker does not, so the slot can outlive the borrow.

use std::convert::Infallible;
use std::marker::PhantomData;

use parloom_compiler::syntax::{Callee, Definition, Function, Resolved};

use super::callee::{Stateless, unless_recursive};
use super::message::Rendered;
use super::{Aggregate, Called, Describe, Payload};
use crate::backend::Words;
use crate::value::Portable;

/// An enum so that making one is not a call, which would cost rustc more.
pub enum Slot<T> {
    New,
    Never(Infallible, PhantomData<fn(T) -> T>),
}

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

#[inline(always)]
pub fn call<R, D, Receiver>(_: Slot<D>, called: Called<R, D, Receiver>) -> R {
    called.value
}

/// What the host's code does with a slot.
impl<T> Slot<T> {
    #[inline(always)]
    pub fn tie(self, value: T) -> T {
        value
    }

    #[inline(always)]
    pub fn none(self) -> Option<T> {
        None
    }

    pub fn same(self, _: Self) {}
}

/// What a definition does with it. Each method fills one entry of the table, and is shared between kernels.
impl<T> Slot<T> {
    #[inline(never)]
    pub fn constant(self, table: &mut Table, entry: u32, value: T)
    where
        T: Portable,
    {
        table.set(entry, Resolved::Constant(T::TYPE, Words::of(&value)));
    }

    #[inline(never)]
    pub fn ty(self, table: &mut Table, entry: u32)
    where
        T: Portable,
    {
        table.set(entry, Resolved::Type(T::TYPE));
    }

    #[inline(never)]
    pub fn payload<Via>(self, table: &mut Table, entry: u32)
    where
        T: Payload<Via>,
    {
        table.set(entry, Resolved::Type(T::TYPE));
    }

    /// `is_it` tells whether a value has the form that the constructor gives.
    #[inline(never)]
    pub fn constructor(self, table: &mut Table, entry: u32, is_it: fn(&T) -> bool)
    where
        T: Aggregate,
    {
        table.set(entry, Resolved::Constructor(T::constructor(is_it)));
    }

    #[inline(never)]
    pub fn callee(self, table: &mut Table, entry: u32)
    where
        T: Describe,
    {
        table.function(entry, || Some(T::callee()));
    }

    #[inline(never)]
    pub fn format(self, table: &mut Table, entry: u32)
    where
        T: Rendered,
    {
        table.set(entry, Resolved::Format(T::FORMAT));
    }
}

/// A long body keeps its slots in groups, each behind a closure that reads them. rustc's time grows with the square of
/// the number of types that are open at once.
impl<F: Copy + Fn(&mut Table)> Slot<F> {
    pub fn tie_group(self, _: F) {}

    pub fn group(self, table: &mut Table) {
        Stateless::<F>::get()(table);
    }
}

/// The entries of a [`Definition`], as they are read.
#[derive(Default)]
pub struct Table(Vec<Resolved>);

impl Table {
    fn set(&mut self, entry: u32, resolved: Resolved) {
        let entry = entry as usize;
        if self.0.len() <= entry {
            self.0.resize_with(entry + 1, || Resolved::Primitive);
        }
        self.0[entry] = resolved;
    }

    /// `describe` gives `None` for an operator that the compiler has itself.
    pub(super) fn function(&mut self, entry: u32, describe: fn() -> Option<Callee>) {
        self.set(entry, unless_recursive(describe).map_or(Resolved::Primitive, Resolved::Function));
    }

    pub fn define(&mut self, function: &'static Function) -> Definition {
        Definition { function, resolved: std::mem::take(&mut self.0) }
    }
}
