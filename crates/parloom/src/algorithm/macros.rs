//! The algorithms that take a closure.
//!
//! A kernel refuses two variables of one spelling, so those that surround the user's closure have a prefix.

/// `count_if!(values, |value| test)` gives how many pass, as a `Result<usize>`.
#[doc(hidden)]
#[macro_export]
macro_rules! __count_if {
    ($values:expr, $test:expr $(,)?) => {
        $crate::__private::algorithm::over($values.slice(..), |__device, __values| {
            $crate::parallel_reduce!(__device, "parloom::count_if", 0..__values.len(), $crate::Sum, |__at| {
                $crate::__private::algorithm::passes(__values[__at], $test) as usize
            })
        })
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __first_that_gives {
    ($label:literal, $wanted:literal, $values:expr, $test:expr) => {
        $crate::__private::algorithm::first($values.slice(..), |__device, __values, __part| {
            $crate::parallel_reduce!(__device, $label, __part, $crate::Min, |__at| {
                if $crate::__private::algorithm::passes(__values[__at], $test) == $wanted { __at } else { usize::MAX }
            })
        })
    };
}

/// `find_if!(values, |value| test)` gives the first index whose value passes, as a `Result<Option<usize>>`.
///
/// Its time follows that index and not the length, but it may test some later values too.
#[doc(hidden)]
#[macro_export]
macro_rules! __find_if {
    ($values:expr, $test:expr $(,)?) => {
        $crate::__first_that_gives!("parloom::find_if", true, $values, $test)
    };
}

/// `any_of!(values, |value| test)` tells whether some value passes, as a `Result<bool>`. It stops as `find_if!` does.
#[doc(hidden)]
#[macro_export]
macro_rules! __any_of {
    ($values:expr, $test:expr $(,)?) => {
        $crate::__first_that_gives!("parloom::any_of", true, $values, $test).map(|first| first.is_some())
    };
}

/// `all_of!(values, |value| test)` tells whether every value passes, as a `Result<bool>`. It stops as `find_if!` does.
#[doc(hidden)]
#[macro_export]
macro_rules! __all_of {
    ($values:expr, $test:expr $(,)?) => {
        $crate::__first_that_gives!("parloom::all_of", false, $values, $test).map(|first| first.is_none())
    };
}

/// `copy_if!(values, |value| test)` gives those that pass, in order, as a `Result` of a [`List`](crate::container::List).
///
/// The list has room for all the values. Each is tested once.
#[doc(hidden)]
#[macro_export]
macro_rules! __copy_if {
    ($values:expr, $test:expr $(,)?) => {
        $crate::__private::algorithm::select($values.slice(..), |__device, __values, __kept| {
            $crate::parallel_scan!(
                __device,
                "parloom::copy_if",
                0..__values.len(),
                $crate::Sum,
                |__at| $crate::__private::algorithm::passes(__values[__at], $test) as usize,
                |__at, __before, __passed| {
                    if __passed != 0 {
                        __kept[__before].store_parts(__values[__at]);
                    }
                }
            )
        })
    };
}

/// `partition!(values, |value| test)` moves those that pass to the front, and gives how many as a `Result<usize>`.
///
/// Both groups keep their order. It takes a temporary copy, and a test that fails the kernel leaves the values alone.
#[doc(hidden)]
#[macro_export]
macro_rules! __partition {
    ($values:expr, $test:expr $(,)?) => {
        $crate::__private::algorithm::regroup($values.slice_mut(..), |__device, __values, __groups| {
            $crate::parallel_scan!(
                __device,
                "parloom::partition",
                0..__values.len(),
                $crate::Sum,
                |__at| $crate::__private::algorithm::passes(__values[__at], $test) as usize,
                |__at, __before, __passed| {
                    let __to = if __passed != 0 { __before } else { __values.len() - 1 - (__at - __before) };
                    __groups[__to].store_parts(__values[__at]);
                }
            )
        })
    };
}

/// `histogram!(values, counts, |value| bin)` adds one to `counts[bin]` for each value, and gives a `Result<()>`.
///
/// `counts` is an array or a `ViewMut` of integers, which wrap. As with [`parallel_for!`](crate::parallel_for), nothing
/// waits, and a bin outside `counts` is an error that a GPU reports at the next call that does.
#[doc(hidden)]
#[macro_export]
macro_rules! __histogram {
    ($values:expr, $counts:expr, $bin:expr $(,)?) => {
        $crate::__private::algorithm::tally($values.slice(..), $counts.atomic(), |__device, __values, __counts| {
            $crate::parallel_for!(__device, "parloom::histogram", 0..__values.len(), |__at| {
                $crate::__private::algorithm::count_in(__counts, __values[__at], $bin)
            })
        })
    };
}

pub use {
    __all_of as all_of, __any_of as any_of, __copy_if as copy_if, __count_if as count_if, __find_if as find_if,
    __histogram as histogram, __partition as partition,
};
