//! Operators. The host applies them natively, and a slot finds out whether they were a user's.

use std::cell::RefCell;
use std::marker::PhantomData;

use parloom_compiler::syntax::{Callee, Definition, Function, Receiver, Resolved};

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
    note = "mark the operator's `impl` `#[portable]`, compare structs field by field, and bound generics by `Number` or `Real`"
)]
pub trait Operator<Op, Right> {
    fn resolve() -> Resolved;

    #[inline(always)]
    fn is_integer_zero(_: &Right) -> bool {
        false
    }
}

#[diagnostic::do_not_recommend]
impl<Op, Left: Primitive, Right: Primitive> Operator<Op, Right> for Left {
    fn resolve() -> Resolved {
        Resolved::Primitive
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
pub struct Operands<Left, Right>(PhantomData<fn() -> (Left, Right)>);

impl<Left, Right> Clone for Operands<Left, Right> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Left, Right> Copy for Operands<Left, Right> {}

impl<Left, Right> Operands<Left, Right> {
    #[inline(always)]
    #[expect(clippy::new_without_default, reason = "only macros make slots")]
    pub fn new() -> Self {
        Self(PhantomData)
    }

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
    pub fn divisor<Op: op::Divides>(self, operand: Right) -> Right
    where
        Left: Operator<Op, Right>,
    {
        if <Left as Operator<Op, Right>>::is_integer_zero(&operand) {
            fail(Op::BY_ZERO);
        }
        operand
    }

    pub fn resolve<Op>(self) -> Resolved
    where
        Left: Operator<Op, Right>,
    {
        resolve_unless_recursive(Left::resolve)
    }
}

/// A definition holds those of the operators that it uses, so one that reaches itself would never end. There it gets
/// a definition with no body, which lowering refuses.
fn resolve_unless_recursive(resolve: fn() -> Resolved) -> Resolved {
    static NO_BODY: Function =
        Function { file: "", line: 0, overflow_checks: false, receiver: Receiver::Value, bodies: &[] };
    thread_local! {
        static OPEN: RefCell<Vec<fn() -> Resolved>> = const { RefCell::new(Vec::new()) };
    }
    // A thread that is ending has no list, and may still launch.
    if OPEN.try_with(|open| open.borrow().iter().any(|other| std::ptr::fn_addr_eq(*other, resolve))) == Ok(true) {
        return Resolved::Function(Callee::Portable(Definition { function: &NO_BODY, resolved: Vec::new() }));
    }
    let _ = OPEN.try_with(|open| open.borrow_mut().push(resolve));
    let resolved = resolve();
    let _ = OPEN.try_with(|open| open.borrow_mut().pop());
    resolved
}

#[cold]
#[inline(never)]
#[track_caller]
fn fail(message: &str) -> ! {
    Context::abandon(panicked(message, Some(caller())))
}
