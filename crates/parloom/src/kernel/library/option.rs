//! `Option`. The macros rewrite `expect` and `?` themselves.

use parloom_macros::extension;

#[extension(OptionMethods<T>: Sized)]
impl<T> Option<T> {
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }

    fn is_none(&self) -> bool {
        matches!(self, None)
    }

    fn is_some_and<F: FnOnce(T) -> bool>(self, test: F) -> bool {
        self.map_or(false, test)
    }

    fn is_none_or<F: FnOnce(T) -> bool>(self, test: F) -> bool {
        self.map_or(true, test)
    }

    fn unwrap(self) -> T {
        self.expect("called `Option::unwrap()` on a `None` value")
    }

    fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self { value } else { default }
    }

    fn unwrap_or_else<F: FnOnce() -> T>(self, default: F) -> T {
        if let Some(value) = self { value } else { default() }
    }

    fn map<U, F: FnOnce(T) -> U>(self, convert: F) -> Option<U> {
        Some(convert(self?))
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, convert: F) -> U {
        if let Some(value) = self { convert(value) } else { default }
    }

    fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, default: D, convert: F) -> U {
        if let Some(value) = self { convert(value) } else { default() }
    }

    fn and<U>(self, other: Option<U>) -> Option<U> {
        self?;
        other
    }

    fn and_then<U, F: FnOnce(T) -> Option<U>>(self, next: F) -> Option<U> {
        next(self?)
    }

    fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self } else { other }
    }

    fn or_else<F: FnOnce() -> Option<T>>(self, other: F) -> Option<T> {
        if self.is_some() { self } else { other() }
    }

    fn xor(self, other: Option<T>) -> Option<T> {
        if self.is_some() == other.is_some() { None } else { self.or(other) }
    }

    fn filter<F: FnOnce(&T) -> bool>(self, keep: F) -> Option<T> {
        let value = self?;
        if keep(&value) { Some(value) } else { None }
    }

    fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        Some((self?, other?))
    }

    fn as_ref(&self) -> Option<&T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn as_mut(&mut self) -> Option<&mut T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn take(&mut self) -> Option<T>
    where
        T: Copy,
    {
        std::mem::replace(self, None)
    }

    fn replace(&mut self, value: T) -> Option<T>
    where
        T: Copy,
    {
        std::mem::replace(self, Some(value))
    }
}

#[extension(OptionalReferenceMethods<T>: Sized)]
impl<'a, T: Copy> Option<&'a T> {
    fn copied(self) -> Option<T> {
        Some(*self?)
    }

    fn cloned(self) -> Option<T> {
        Some(*self?)
    }
}

#[extension(NestedOptionMethods<T>: Sized)]
impl<T> Option<Option<T>> {
    fn flatten(self) -> Option<T> {
        self?
    }
}
