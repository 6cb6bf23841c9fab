//! Operators. The host applies them natively, and a slot finds out whether they were a user's.

use std::convert::Infallible;
use std::marker::PhantomData;

use parloom_compiler::syntax::Callee;

use super::{Equality, Table};
use crate::backend::{Context, caller, panicked};
use crate::value::Primitive;

/// A marker for each operator trait.
pub mod op {
    pub trait Divides {
        const BY_ZERO: &str;
    }

    macro_rules! markers {
        ($($name:ident $($by_zero:literal)?,)*) => {$(
            pub struct $name;

            $(impl Divides for $name {
                const BY_ZERO: &str = $by_zero;
            })?
        )*};
    }

    markers! {
        Add, Sub, Mul, BitAnd, BitOr, BitXor, Shl, Shr, Neg, Not, Eq, Lt, Le, Gt, Ge,
        AddAssign, SubAssign, MulAssign, BitAndAssign, BitOrAssign, BitXorAssign, ShlAssign, ShrAssign,
        Div "attempt to divide by zero",
        DivAssign "attempt to divide by zero",
        Rem "attempt to calculate the remainder with a divisor of zero",
        RemAssign "attempt to calculate the remainder with a divisor of zero",
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot apply this operator to `{Self}`",
    note = "mark the operator's `impl` `#[portable]`, order structs field by field, and bound generics by `Number` or `Real`"
)]
pub trait Operator<Op, Right> {
    /// Gives `None` where the operands are primitive.
    fn __resolve() -> Option<Callee>;

    #[inline(always)]
    fn is_integer_zero(_: &Right) -> bool {
        false
    }
}

#[diagnostic::do_not_recommend]
impl<Op, Left: Primitive, Right: Primitive> Operator<Op, Right> for Left {
    fn __resolve() -> Option<Callee> {
        None
    }

    #[inline(always)]
    fn is_integer_zero(right: &Right) -> bool {
        right.is_integer_zero()
    }
}

/// The missing operand of a unary operator.
impl Primitive for () {
    fn is_integer_zero(&self) -> bool {
        false
    }
}

/// The slot of one operator. It is covariant, so that an operand may borrow from inside the kernel.
pub enum Operands<Op, Left, Right> {
    New,
    Never(Infallible, PhantomData<fn(Op) -> (Left, Right)>),
}

impl<Op, Left, Right> Clone for Operands<Op, Left, Right> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Op, Left, Right> Copy for Operands<Op, Left, Right> {}

impl<Op, Left, Right> Operands<Op, Left, Right> {
    #[inline(always)]
    pub fn left(self, operand: Left) -> Left {
        operand
    }

    #[inline(always)]
    pub fn target(self, place: &mut Left) -> &mut Left {
        place
    }

    #[inline(always)]
    pub fn right(self, operand: Right) -> Right {
        operand
    }

    /// Fails as a device would, with the line and without the panic's own message.
    #[inline(always)]
    #[track_caller]
    pub fn divisor(self, operand: Right) -> Right
    where
        Op: op::Divides,
        Left: Operator<Op, Right>,
    {
        if <Left as Operator<Op, Right>>::is_integer_zero(&operand) {
            fail(Op::BY_ZERO);
        }
        operand
    }

    /// The bound `PartialEq` lets each operand's type be inferred from the other's.
    #[inline(always)]
    pub fn equal(self, left: Left, right: Right) -> bool
    where
        Left: PartialEq<Right> + Equality<Right>,
    {
        left.__equals(&right)
    }

    #[inline(always)]
    pub fn unequal(self, left: Left, right: Right) -> bool
    where
        Left: PartialEq<Right> + Equality<Right>,
    {
        !left.__equals(&right)
    }

    #[inline(never)]
    pub fn operator(self, table: &mut Table, entry: u32)
    where
        Left: Operator<Op, Right>,
    {
        table.function(entry, Left::__resolve);
    }

    #[inline(never)]
    pub fn equality(self, table: &mut Table, entry: u32)
    where
        Left: Equality<Right>,
    {
        table.function(entry, Left::__resolve);
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn fail(message: &str) -> ! {
    Context::abandon(panicked(message, Some(caller())))
}
