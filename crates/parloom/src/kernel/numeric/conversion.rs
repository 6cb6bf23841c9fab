//! The twins of `cast`, `from` and `into`.

use parloom_compiler::syntax::{Callee, Numeric};

use crate::backend::Context;
use crate::kernel::{Called, Describe};
use crate::value::{Machine, Number, Primitive};

pub struct CastTo<To>(To);

impl<To: Machine> Describe for CastTo<To> {
    fn callee() -> Callee {
        super::callee(Numeric::Cast(To::SCALAR))
    }
}

pub trait Casts: Machine {
    #[inline(always)]
    fn __portable_cast<To: Number>(self, _: Context) -> Called<To, CastTo<To>> {
        Called::new(To::cast_of(self))
    }
}

impl<T: Machine> Casts for T {}

/// The twin of one `impl From<Of>`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot convert `{Of}` into `{Self}`",
    note = "use `as` between numbers, and a `#[portable]` method in place of an `impl From`"
)]
pub trait Converts<Of>: From<Of> {
    fn convert(value: Of, context: Context) -> Called<Self, impl Describe + use<Self, Of>>;
}

/// Between primitives it is a cast that loses nothing.
#[diagnostic::do_not_recommend]
impl<Of: Primitive, To: Number + From<Of>> Converts<Of> for To {
    #[inline(always)]
    fn convert(value: Of, _: Context) -> Called<To, impl Describe + use<To, Of>> {
        Called::<_, CastTo<To>>::new(To::from(value))
    }
}

pub trait Conversions: Sized {
    #[inline(always)]
    fn __portable_into<To: Converts<Self>>(self, context: Context) -> Called<To, impl Describe + use<Self, To>> {
        To::convert(self, context)
    }

    #[inline(always)]
    fn __portable_from<Of>(value: Of, context: Context) -> Called<Self, impl Describe + use<Self, Of>>
    where
        Self: Converts<Of>,
    {
        Self::convert(value, context)
    }
}

impl<T: Primitive> Conversions for T {}
