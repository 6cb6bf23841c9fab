//! The copies of a kernel that rustc compiles, and the choice among them at launch.
//!
//! Each copy costs build time in the user's crate, so there are few: one that checks everything and runs anywhere,
//! and one for each vector width that trusts the launch's proof. All give the same bits.

use std::ptr::NonNull;

use super::Context;
use super::context::Scratch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::backend) enum Variant {
    General,
    #[cfg(not(target_arch = "x86_64"))]
    Proven,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Variant {
    pub fn name(self) -> &'static str {
        match self {
            Self::General => "general",
            #[cfg(not(target_arch = "x86_64"))]
            Self::Proven => "proven",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => "AVX-512",
        }
    }
}

#[inline(never)]
fn general<R>(share: usize, scratch: NonNull<Scratch>, kernel: impl FnOnce(Context) -> R) -> R {
    kernel(Context::general(share, scratch))
}

macro_rules! instruction_sets {
    ($($variant:ident $function:ident: [$($feature:tt)*];)*) => {
        $(
            #[cfg(target_arch = "x86_64")]
            $(#[target_feature(enable = $feature)])*
            fn $function<R>(share: usize, scratch: NonNull<Scratch>, kernel: impl FnOnce(Context) -> R) -> R {
                kernel(Context::proven(share, scratch))
            }
        )*

        impl Variant {
            /// The fastest that this processor runs, for a launch whose proof allows it.
            #[cfg(target_arch = "x86_64")]
            pub fn proven() -> Self {
                static BEST: std::sync::LazyLock<Variant> = std::sync::LazyLock::new(|| {
                    $(if true $(&& std::arch::is_x86_feature_detected!($feature))* {
                        return Variant::$variant;
                    })*
                    Variant::General
                });
                *BEST
            }

            #[cfg(not(target_arch = "x86_64"))]
            pub fn proven() -> Self {
                Self::Proven
            }

            /// `kernel` must be `#[inline(always)]` and hold what it uses by value, or it is not compiled anew.
            #[inline]
            pub(super) fn run<R>(self, share: usize, scratch: NonNull<Scratch>, kernel: impl FnOnce(Context) -> R) -> R {
                match self {
                    Self::General => general(share, scratch, kernel),
                    #[cfg(not(target_arch = "x86_64"))]
                    Self::Proven => kernel(Context::proven(share, scratch)),
                    $(
                        // SAFETY: only `proven` makes this variant, and it detected the features.
                        #[cfg(target_arch = "x86_64")]
                        Self::$variant => unsafe { $function(share, scratch, kernel) },
                    )*
                }
            }
        }
    };
}

instruction_sets! {
    Avx512 avx512: ["avx512f" "avx512bw" "avx512dq" "avx512vl" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"];
    Avx2 avx2: ["avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"];
}
