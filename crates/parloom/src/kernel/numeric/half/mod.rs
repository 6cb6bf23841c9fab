//! `half::f16` and `half::bf16` in kernels. To the compiler each is its `u16`, and arithmetic goes through `f32`.

mod rounding;

macro_rules! half_type {
    ($module:ident $half:ident $widen:ident $narrow:ident) => {
        pub mod $module {
            use std::cmp::Ordering;

            use half::$half;
            use parloom_compiler::scalar::Scalar;
            use parloom_compiler::syntax::{Builtin, Callee, Numeric, Type};
            use parloom_macros::extension;

            use super::rounding::{DoubleRounding, high_word, sticky_single, $narrow, $widen};
            use crate::backend::{Context, Words};
            use crate::kernel::numeric::conversion::{Conversions, Converts};
            use crate::kernel::numeric::foreign::{callee_of, operators};
            use crate::kernel::{Called, Describe, Equality, builtins};
            use crate::{Portable, Zeroable, portable};

            const SIGN: u16 = 1 << 15;
            const INFINITY: u16 = $half::INFINITY.to_bits();
            const LEAST_NORMAL: u16 = $half::MIN_POSITIVE.to_bits();

            // SAFETY: the type is a transparent `u16`.
            #[diagnostic::do_not_recommend]
            unsafe impl Portable for $half {
                const TYPE: Type = u16::TYPE;

                #[inline]
                fn write_words(&self, words: &mut Words) {
                    self.to_bits().write_words(words);
                }

                fn read_words(words: &mut dyn Iterator<Item = u64>) -> Self {
                    Self::from_bits(u16::read_words(words))
                }
            }

            // SAFETY: zero bytes are the number zero.
            #[diagnostic::do_not_recommend]
            unsafe impl Zeroable for $half {}

            builtins!(SameBits = Builtin::Numeric(Numeric::Cast(Scalar::U16)););

            /// The twins that call `half` on the host.
            pub trait Primitives: Sized {
                fn __portable_to_bits(self, _: Context) -> Called<u16, SameBits>;
                fn __portable_from_bits(bits: u16, _: Context) -> Called<Self, SameBits>;
                fn __portable_from_f64(value: f64, _: Context) -> Called<Self, FromDouble>;
            }

            impl Primitives for $half {
                #[inline(always)]
                fn __portable_to_bits(self, _: Context) -> Called<u16, SameBits> {
                    Called::new(self.to_bits())
                }

                #[inline(always)]
                fn __portable_from_bits(bits: u16, _: Context) -> Called<Self, SameBits> {
                    Called::new(Self::from_bits(bits))
                }

                #[inline(always)]
                fn __portable_from_f64(value: f64, _: Context) -> Called<Self, FromDouble> {
                    Called::new(Self::from_f64(value))
                }
            }

            pub struct FromDouble;

            impl Describe for FromDouble {
                fn callee() -> Callee {
                    #[portable]
                    fn nearest(value: f64) -> $half {
                        $half::from_f32(sticky_single(value))
                    }

                    #[portable]
                    fn through_single(value: f64) -> $half {
                        $half::from_f32(value as f32)
                    }

                    #[portable]
                    fn of_high_word(value: f64) -> $half {
                        nearest(high_word(value))
                    }

                    match DoubleRounding::of(|value| $half::from_f64(value).to_f64(), $half::EPSILON.to_f64()) {
                        DoubleRounding::Nearest => callee_of(|x, context, (): ()| nearest::__portable(x, context)),
                        DoubleRounding::ThroughSingle => {
                            callee_of(|x, context, (): ()| through_single::__portable(x, context))
                        }
                        DoubleRounding::HighWord => callee_of(|x, context, (): ()| of_high_word::__portable(x, context)),
                    }
                }
            }

            #[extension(Methods: Sized)]
            impl $half {
                fn from_f32(value: f32) -> Self {
                    Self::from_bits($narrow(value))
                }

                fn to_f32(self) -> f32 {
                    $widen(self.to_bits())
                }

                fn to_f64(self) -> f64 {
                    self.to_f32() as f64
                }

                fn is_nan(self) -> bool {
                    self.to_bits() & !SIGN > INFINITY
                }

                fn is_infinite(self) -> bool {
                    self.to_bits() & !SIGN == INFINITY
                }

                fn is_finite(self) -> bool {
                    self.to_bits() & !SIGN < INFINITY
                }

                fn is_normal(self) -> bool {
                    self.is_finite() & (self.to_bits() & !SIGN >= LEAST_NORMAL)
                }

                fn is_sign_positive(self) -> bool {
                    self.to_bits() < SIGN
                }

                fn is_sign_negative(self) -> bool {
                    self.to_bits() >= SIGN
                }

                fn copysign(self, sign: Self) -> Self {
                    Self::from_bits(self.to_bits() & !SIGN | sign.to_bits() & SIGN)
                }

                fn signum(self) -> Self {
                    if self.is_nan() { self } else { Self::ONE.copysign(self) }
                }

                fn min(self, other: Self) -> Self {
                    if (other < self) | self.is_nan() { other } else { self }
                }

                fn max(self, other: Self) -> Self {
                    if (self < other) | self.is_nan() { other } else { self }
                }

                fn clamp(self, least: Self, most: Self) -> Self {
                    let clamped = self.to_f32().clamp(least.to_f32(), most.to_f32());
                    if self.is_nan() { self } else { Self::from_f32(clamped) }
                }

                fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                    self.to_f32().partial_cmp(&other.to_f32())
                }

                fn total_cmp(&self, other: &Self) -> Ordering {
                    // Any float whose top bits these are has their order, and no conversion quietens a NaN.
                    let [a, b] = [self, other].map(|half| f32::from_bits((half.to_bits() as u32) << 16));
                    a.total_cmp(&b)
                }
            }

            operators! {
                []
                Neg negated(a: $half) -> $half { $half::from_bits(a.to_bits() ^ SIGN) }
                Add plus[AddAssign add](a: $half, b: $half) -> $half { $half::from_f32(a.to_f32() + b.to_f32()) }
                Sub minus[SubAssign subtract](a: $half, b: $half) -> $half { $half::from_f32(a.to_f32() - b.to_f32()) }
                Mul times[MulAssign multiply](a: $half, b: $half) -> $half { $half::from_f32(a.to_f32() * b.to_f32()) }
                Div over[DivAssign divide](a: $half, b: $half) -> $half { $half::from_f32(a.to_f32() / b.to_f32()) }
                Rem modulo[RemAssign reduce](a: $half, b: $half) -> $half { $half::from_f32(a.to_f32() % b.to_f32()) }
                Lt below(a: $half, b: $half) -> bool { a.to_f32() < b.to_f32() }
                Le at_most(a: $half, b: $half) -> bool { a.to_f32() <= b.to_f32() }
                Gt above(a: $half, b: $half) -> bool { a.to_f32() > b.to_f32() }
                Ge at_least(a: $half, b: $half) -> bool { a.to_f32() >= b.to_f32() }
            }

            #[diagnostic::do_not_recommend]
            impl Equality for $half {
                fn __resolve() -> Option<Callee> {
                    #[portable]
                    fn equal(a: &$half, b: &$half) -> bool {
                        a.to_f32() == b.to_f32()
                    }

                    Some(callee_of(|a, context, b| equal::__portable(a, context, b)))
                }

                #[inline(always)]
                fn __equals(&self, other: &Self) -> bool {
                    self == other
                }
            }

            impl Conversions for $half {}

            conversion!(|half: $half| -> f32 { half.to_f32() });
            conversion!(|half: $half| -> f64 { half.to_f64() });
            conversion!(|byte: i8| -> $half { $half::from_f32(byte as f32) });
            conversion!(|byte: u8| -> $half { $half::from_f32(byte as f32) });
        }
    };
}

macro_rules! conversion {
    (|$value:ident: $of:ty| -> $to:ty $body:block) => {
        const _: () = {
            #[portable]
            fn converted($value: $of) -> $to $body

            #[diagnostic::do_not_recommend]
            impl Converts<$of> for $to {
                #[inline(always)]
                fn convert(value: $of, context: Context) -> Called<Self, impl Describe + use<>> {
                    converted::__portable(value, context)
                }
            }
        };
    };
}

half_type!(binary16 f16 widen_f16 narrow_f16);
half_type!(bfloat16 bf16 widen_bf16 narrow_bf16);
