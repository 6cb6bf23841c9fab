//! Operators of other crates' types. The host runs that crate's code, and a portable function gives devices the same.
//!
//! The two need agree only as floats do, because no proof rests on the value of a float.

use parloom_compiler::syntax::Callee;

use crate::backend::Context;
use crate::kernel::{Called, Describe};

/// The function that `call` would reach. It is never called.
pub(super) fn callee_of<First, Rest, R, D: Describe>(
    _call: impl FnOnce(First, Context, Rest) -> Called<R, D>,
) -> Callee {
    D::callee()
}

/// Each row is `Trait function(operands) -> output { body }`, with the trait and function of its assignment in brackets
/// if it has one. `$generics` is `[]` or `[T]`, where `T` is any `Real`. Either operand may also be a reference.
macro_rules! operators {
    ($generics:tt $($op:ident $name:ident $([$($assignment:tt)*])? ($($operands:tt)*) -> $output:ty $body:block)*) => {$(
        operators!(@row $generics $op $name [$($($assignment)*)?] ($($operands)*) -> $output $body);
    )*};
    (@row [$($t:ident)?] $op:ident $name:ident [] ($a:ident: $left:ty) -> $output:ty $body:block) => {
        #[$crate::portable]
        fn $name<$($t: $crate::Real)?>($a: $left) -> $output $body

        operators!(@impl [$($t)?] $op, $left, (), |a: $left, context, (): ()| $name::__portable(a, context));
        operators!(@impl [$($t)?] $op, &$left, (), |a: $left, context, (): ()| $name::__portable(a, context));
    };
    (@row [$($t:ident)?] $op:ident $name:ident [] ($a:ident: $left:ty, $b:ident: $right:ty) -> $output:ty $body:block) => {
        #[$crate::portable]
        fn $name<$($t: $crate::Real)?>($a: $left, $b: $right) -> $output $body

        operators!(@either [$($t)?] $op, $left, $right, |a: $left, context, b: $right| $name::__portable(a, context, b));
        operators!(@either [$($t)?] $op, &$left, $right, |a: $left, context, b: $right| $name::__portable(a, context, b));
    };
    (
        @row [$($t:ident)?] $op:ident $name:ident [$assign:ident $update:ident]
        ($a:ident: $left:ty, $b:ident: $right:ty) -> $output:ty $body:block
    ) => {
        operators!(@row [$($t)?] $op $name [] ($a: $left, $b: $right) -> $output $body);

        #[$crate::portable]
        fn $update<$($t: $crate::Real)?>(place: &mut $left, operand: $right) {
            *place = $name(*place, operand);
        }

        operators!(@either [$($t)?] $assign, $left, $right,
            |a: &mut $left, context, b: $right| $update::__portable(a, context, b));
    };
    (@either $generics:tt $op:ident, $left:ty, $right:ty, $call:expr) => {
        operators!(@impl $generics $op, $left, $right, $call);
        operators!(@impl $generics $op, $left, &$right, $call);
    };
    (@impl [$($t:ident)?] $op:ident, $left:ty, $right:ty, $call:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($t: $crate::Real)?> $crate::kernel::Operator<$crate::kernel::op::$op, $right> for $left {
            fn __resolve() -> Option<parloom_compiler::syntax::Callee> {
                Some($crate::kernel::numeric::foreign::callee_of($call))
            }
        }
    };
}
pub(super) use operators;
