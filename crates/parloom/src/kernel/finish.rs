//! Reductions and scans whose total goes to a last closure on the device, and not to the host.

use parloom_compiler::syntax::{self, Definition, Signature, Total};

use super::Capture;
use super::launch::Kernel;
use super::patterns::{parallel_reduce, parallel_scan};
use crate::backend::{Arguments, Context, HostLaunch, Words};
use crate::error::Result;
use crate::reducer::Reducer;
use crate::space::{ScanSpace, Space};
use crate::value::Portable;

struct Finished<K, C, Last> {
    kernel: K,
    space: syntax::Space,
    is_empty: bool,
    captures: C,
    last: Last,
}

#[inline]
pub fn parallel_reduce_and_finish<S: Space, C: Capture, V, R: Reducer<V, S::Location>>(
    space: S,
    reducer: R,
    captures: C,
    value: impl Copy + Fn(Context, C::Open, S::Index) -> V,
    last: impl Copy + Fn(Context, C::Open, R::Output),
    definition: impl Copy + Fn() -> Definition,
) -> impl Kernel<Output = ()> {
    let is_empty = space.count() == 0;
    Finished {
        kernel: parallel_reduce(space, reducer, captures, value, definition),
        space: S::KIND,
        is_empty,
        captures,
        last,
    }
}

#[inline]
pub fn parallel_scan_and_finish<S: ScanSpace, C: Capture, V: Portable, R: Reducer<V, S::Location>>(
    space: S,
    reducer: R,
    captures: C,
    value: impl Copy + Fn(Context, C::Open, S::Index) -> V,
    body: impl Copy + Fn(Context, C::Open, S::Index, R::Output, V),
    last: impl Copy + Fn(Context, C::Open, R::Output),
    definition: impl Copy + Fn() -> Definition,
) -> impl Kernel<Output = ()> {
    let is_empty = space.count() == 0;
    let kernel = parallel_scan(space, reducer, captures, value, body, definition);
    Finished { kernel, space: S::KIND, is_empty, captures, last }
}

impl<K: Kernel, C: Capture, Last: Copy + Fn(Context, C::Open, K::Output)> Kernel for Finished<K, C, Last> {
    type Output = ();

    fn signature() -> Signature {
        Signature { total: Total::OnDevice, ..K::signature() }
    }

    #[inline]
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) -> u64 {
        let count = self.kernel.pass(arguments);
        arguments.inputs.push((!self.is_empty).into());
        if self.is_empty {
            self.space.lengths().for_each(|input| arguments.inputs.set(input, 1));
        }
        count.max(1)
    }

    fn empty(&self) {}

    fn finish(&self, _: &Words) -> Result<()> {
        Ok(())
    }

    unsafe fn run_on_host(&self, launch: &HostLaunch<'_>) -> Result<()> {
        // SAFETY: the caller's promise. The launch differs from the inner kernel's own only where its space is empty.
        let total = if self.is_empty { self.kernel.empty() } else { unsafe { self.kernel.run_on_host(launch) }? };
        HostLaunch::alone(|context| (self.last)(context, self.captures.open(), total))
    }
}
