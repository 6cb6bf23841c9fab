//! `cmp` and its kin, and the `Ordering` that they give.

use std::cmp::Ordering;

use parloom_macros::extension;

use crate::value::Primitive;

#[extension(Comparisons)]
impl<T: Primitive + PartialOrd + Copy> T {
    fn cmp(&self, other: &Self) -> Ordering
    where
        Self: Ord,
    {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }

    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (*self <= *other, *self >= *other) {
            (true, true) => Some(Ordering::Equal),
            (true, false) => Some(Ordering::Less),
            (false, true) => Some(Ordering::Greater),
            (false, false) => None,
        }
    }
}

#[extension(OrderingMethods: Sized)]
impl Ordering {
    fn is_eq(self) -> bool {
        self as i8 == 0
    }

    fn is_ne(self) -> bool {
        self as i8 != 0
    }

    fn is_lt(self) -> bool {
        (self as i8) < 0
    }

    fn is_le(self) -> bool {
        self as i8 <= 0
    }

    fn is_gt(self) -> bool {
        self as i8 > 0
    }

    fn is_ge(self) -> bool {
        self as i8 >= 0
    }

    fn reverse(self) -> Ordering {
        0_i8.cmp(&(self as i8))
    }

    fn then(self, other: Ordering) -> Ordering {
        if self.is_eq() { other } else { self }
    }

    fn then_with<F: FnOnce() -> Ordering>(self, other: F) -> Ordering {
        if self.is_eq() { other() } else { self }
    }
}
