//! Memory that only one team sees.

use parloom_compiler::analysis::SCRATCH_ALIGN;
use parloom_compiler::syntax::{Builtin, Placement, ScratchKind, TeamMethod};

use super::Team;
use crate::array::{AtomicView, ViewMut};
use crate::backend::Context;
use crate::kernel::{Called, Describe, builtin};
use crate::value::{AnyBytes, Portable, Zeroable};

macro_rules! methods {
    ($($(#[$doc:meta])* $vis:vis $twin:ident<$bound:ident> $placement:ident $kind:ident -> $view:ident $make:expr;)*) => {
        #[doc(hidden)]
        impl Team {$(
            $(#[$doc])*
            #[inline(always)]
            $vis fn $twin<T: $bound, const N: usize>(
                self,
                context: Context,
                shape: [usize; N],
            ) -> Called<$view<'static, T, N>, impl Describe + use<T, N>> {
                builtin($make(scratch(context, shape)), || {
                    Builtin::Team(TeamMethod::Scratch(T::TYPE, Placement::$placement, ScratchKind::$kind))
                })
            }
        )*}
    };
}

methods! {
    pub __portable_scratch<Zeroable> OnChip Zeroed -> ViewMut std::convert::identity;
    pub __portable_global_scratch<Zeroable> Global Zeroed -> ViewMut std::convert::identity;
    pub __portable_unfilled_scratch<AnyBytes> OnChip Unfilled -> ViewMut std::convert::identity;
    pub __portable_atomic_scratch<Zeroable> OnChip Atomic -> AtomicView AtomicView::of_scratch;
    /// The library writes each element before it reads it, so the type may be any.
    pub(crate) __portable_uninitialised_scratch<Portable> OnChip Unfilled -> ViewMut std::convert::identity;
}

/// The view cannot outlive the team: a kernel returns only numbers, and cannot assign what it captures.
#[inline(always)]
fn scratch<T: Portable, const N: usize>(context: Context, shape: [usize; N]) -> ViewMut<'static, T, N> {
    const { assert!(align_of::<T>() <= SCRATCH_ALIGN, "scratch elements can be aligned to at most 16 bytes") };
    let first = context.take_scratch(shape.iter().fold(size_of::<T>(), |bytes, extent| bytes.saturating_mul(*extent)));
    // SAFETY: the bytes are aligned, and this team's alone until it ends. They are zeroed, which makes a value of any
    // type that may be read before it is written.
    unsafe { ViewMut::scratch(first.cast(), shape) }
}
