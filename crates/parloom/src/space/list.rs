//! Lists of indices in a device's memory.

use std::ops::Range;

use parloom_compiler::syntax::{self, Promise, ViewKind};

use super::{Rows, ScanSpace, Space, Unhinted};
use crate::array::View;
use crate::backend::{Arguments, Context};
use crate::irregular::UniqueIndicesView;
use crate::kernel::Capture;
use crate::value::{Integer, Portable};

macro_rules! lists {
    ($($list:ty: $kind:expr;)*) => {$(
        impl<I: Integer> Rows for $list {
            const KIND: syntax::Space = syntax::Space::List(I::SCALAR, $kind);

            #[inline(always)]
            fn count(&self) -> u64 {
                self.len() as u64
            }

            #[inline]
            fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) {
                [0, self.len()].write_words(&mut arguments.inputs);
                Capture::pass(self, arguments);
            }
        }

        impl<I: Integer> Space for $list {
            type Index = I;
            type Location = usize;
            type Row = usize;

            #[inline(always)]
            fn location_at(&self, position: u64) -> usize {
                position as usize
            }

            #[inline(always)]
            fn along(first: usize, steps: u64) -> usize {
                first + steps as usize
            }

            #[inline(always)]
            fn visit_rows(&self, positions: Range<u64>, _: Option<usize>, mut visit: impl FnMut(usize, u64, u64)) {
                visit(positions.start as usize, positions.start, positions.end - positions.start);
            }

            #[inline(always)]
            fn enter(&self, context: Context, position: usize) -> I {
                *self.__element(context, position)
            }
        }

        impl<I: Integer> ScanSpace for $list {}

        impl<I: Integer> Unhinted for $list {}
    )*};
}

lists! {
    View<'_, I, 1>: ViewKind::Plain;
    UniqueIndicesView<'_, I>: ViewKind::Validated(Promise::Unique);
}
