//! The reducers that also tell where their value is.

use std::hint::select_unpredictable;

use parloom_compiler::ir::FoldOp;
use parloom_compiler::syntax;

use super::{Folds, Reducer, blended, identity, unit_reducers};
use crate::value::Number;

unit_reducers! {
    /// The least value and the first index that has it, or `None` where there is no value but NaN.
    MinLoc;
    /// The greatest value and the first index that has it, or `None` where there is no value but NaN.
    MaxLoc;
}

macro_rules! located {
    ($($name:ident $beats:tt)*) => {$(
        impl<T: Number> Folds<T> for $name {
            type Accumulator = (T, u64);
            const KIND: syntax::Reducer = syntax::Reducer::Located(FoldOp::$name, T::SCALAR);

            #[inline(always)]
            fn empty() -> (T, u64) {
                (identity(FoldOp::$name), u64::MAX)
            }

            #[inline(always)]
            fn lift(value: T, position: u64) -> (T, u64) {
                (value, position)
            }

            #[inline(always)]
            fn combine(a: (T, u64), b: (T, u64)) -> (T, u64) {
                if b.0 $beats a.0 || b.0 == a.0 && b.1 < a.1 { b } else { a }
            }

            #[inline(always)]
            fn extend((best, at): (T, u64), value: T, position: u64) -> (T, u64) {
                let better = (value $beats best) | ((value == best) & (at == u64::MAX));
                (
                    blended(select_unpredictable(better, value, best), position),
                    blended(select_unpredictable(better, position, at), position),
                )
            }
        }

        impl<T: Number, I> Reducer<T, I> for $name {
            type Output = Option<(T, I)>;

            #[inline(always)]
            fn finish((value, position): (T, u64), locate: &impl Fn(u64) -> I) -> Self::Output {
                (position != u64::MAX).then(|| (value, locate(position)))
            }
        }
    )*};
}

located!(MinLoc<MaxLoc>);
