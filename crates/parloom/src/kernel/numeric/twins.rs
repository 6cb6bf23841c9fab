//! Makes twins of standard methods from a table.

use crate::backend::{Context, caller, panicked};

/// Declares a trait of twins and implements it for each type. A row is
///
/// ```text
/// twin method(parameters) -> output = what the compiler makes of it, condition => message, ..;
/// ```
///
/// in which `T` is the type. On the host a twin is the method itself. Its conditions come first, so that it fails as a
/// device would, with the line and without the panic's own message.
macro_rules! twins {
    ($name:ident: $bound:ident for [$($ty:ident)*] $rows:tt) => {
        twins!(@declare $name $bound $rows);
        $(twins!(@implement $name $ty $rows);)*
    };
    (@declare $name:ident $bound:ident {$(
        $twin:ident $method:ident($this:ident $(: $first:ty)? $(, $argument:ident: $of:ty)*) -> $output:ty
            = $numeric:expr $(, $condition:expr => $message:expr)*;
    )*}) => {
        pub trait $name: $bound {$(
            fn $twin($this $(: $first)?, context: $crate::backend::Context $(, $argument: $of)*)
                -> $crate::kernel::Called<$output, $twin<Self>>;
        )*}

        $(
            #[allow(non_camel_case_types, reason = "it is named after the twin that it describes")]
            pub struct $twin<T>(T);

            impl<T: $crate::value::Machine> $crate::kernel::Describe for $twin<T> {
                fn callee() -> parloom_compiler::syntax::Callee {
                    $crate::kernel::numeric::callee($numeric)
                }
            }
        )*
    };
    (@implement $name:ident $ty:ident {$(
        $twin:ident $method:ident($this:ident $(: $first:ty)? $(, $argument:ident: $of:ty)*) -> $output:ty
            = $numeric:expr $(, $condition:expr => $message:expr)*;
    )*}) => {
        impl $name for $ty {$(
            #[inline(always)]
            #[track_caller]
            fn $twin($this $(: $first)?, _: $crate::backend::Context $(, $argument: $of)*)
                -> $crate::kernel::Called<$output, $twin<Self>>
            {
                $($crate::kernel::numeric::twins::require($condition, $message);)*
                $crate::kernel::Called::new(Self::$method($this $(, $argument)*))
            }
        )*}
    };
}
pub(super) use twins;

#[inline(always)]
#[track_caller]
pub(super) fn require(condition: bool, message: &str) {
    #[cold]
    #[inline(never)]
    #[track_caller]
    fn fail(message: &str) -> ! {
        Context::abandon(panicked(message, Some(caller())))
    }

    if !condition {
        fail(message);
    }
}
