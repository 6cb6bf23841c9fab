//! `f16` and `bf16`, against what `half` gives on the host.

use half::{bf16, f16};
use parloom::Result;
use parloom::prelude::*;

use super::{agree, float, integer, launch, order, pairs, truth};
use crate::{assert_same, noise, vector};

macro_rules! halves {
    ($($module:ident $half:ident)*) => {$(
        mod $module {
            use super::*;

            /// All NaNs are alike, and the zeros are not.
            #[portable]
            fn bits(value: $half) -> (u64, bool) {
                if value.is_nan() { (0, false) } else { (value.to_bits() as u64, true) }
            }

            #[portable]
            fn updated(mut value: $half, update: impl Fn(&mut $half)) -> $half {
                update(&mut value);
                value
            }

            fn every() -> impl Iterator<Item = $half> {
                (0..=u16::MAX).map($half::from_bits)
            }

            /// The points at which rounding steps, which are halfway from each value to the next.
            fn ties() -> impl Iterator<Item = f64> {
                let finite = || every().take_while(|value| value.is_finite()).map($half::to_f64);
                let beyond = 2_f64.powi($half::MAX_EXP);
                finite().zip(finite().skip(1).chain([beyond])).map(|(low, high)| low.midpoint(high))
            }

            #[test]
            fn every_value_widens_exactly() -> Result<()> {
                #[portable]
                fn widened(value: $half) -> (u32, bool, bool, bool) {
                    (value.to_f32().to_bits(), value.is_nan(), value.is_infinite(), value.is_normal())
                }

                assert_same(&launch!(widened, &Vec::from_iter(every())), every().map(widened));
                Ok(())
            }

            #[test]
            fn an_f32_is_rounded_alike_on_both_sides_of_every_tie() -> Result<()> {
                #[portable]
                fn narrowed(value: f32) -> u16 {
                    $half::from_f32(value).to_bits()
                }

                let near = ties().map(|tie| tie as f32).flat_map(|tie| [tie.next_down(), tie, tie.next_up()]);
                let any = noise(5000, 1 << 31).map(|bits| f32::from_bits(bits as u32));
                let special = [0.0, f32::MAX, f32::INFINITY, f32::NAN, f32::from_bits(0x7f80_0001), f32::from_bits(!0)];
                let inputs: Vec<f32> = near.chain(any).chain(special).flat_map(|value| [value, -value]).collect();
                assert_same(&launch!(narrowed, &inputs), inputs.iter().copied().map(narrowed));
                Ok(())
            }

            /// `half` drops an `f64`'s low bits in one of three ways, each of which these offsets tell apart.
            #[test]
            fn an_f64_is_rounded_as_the_host_rounds_it() -> Result<()> {
                #[portable]
                fn narrowed(value: f64) -> [(u64, bool); 2] {
                    [bits($half::from_f64(value)), bits($half::from_f64(-value))]
                }

                let offsets = [0.0, 1e-15, -1e-15, 2e-7, -2e-7, 2e-6, -2e-6];
                let chosen = ties().step_by(13).chain(ties().take(4)).chain(ties().last());
                let near = chosen.flat_map(|tie| offsets.map(|offset| tie + tie * offset));
                let special = [0.0, 1e-300, 1e300, f64::INFINITY, f64::NAN, f64::from_bits(0x7ff0_0000_0000_0001)];
                let inputs: Vec<f64> = near.chain(special).collect();
                assert_same(&launch!(narrowed, &inputs), inputs.iter().copied().map(narrowed));
                Ok(())
            }

            #[test]
            fn has_its_operators_and_methods() -> Result<()> {
                let special = [$half::INFINITY, $half::NAN, $half::MAX, $half::MIN_POSITIVE, $half::MAX_SUBNORMAL];
                let plain = [$half::ZERO, $half::MIN_POSITIVE_SUBNORMAL, $half::EPSILON, $half::ONE, $half::PI];
                let any = noise(20, 1 << 15).map(|bits| $half::from_bits(bits as u16));
                let values: Vec<_> = special.into_iter().chain(plain).chain(any).flat_map(|size| [size, -size]).collect();
                agree!(pairs(&values), |(a, b), ($half, $half)|
                    bits: [
                        a + b, a - b, a * b, a / b, a % b, -a, a * b + a, updated(a, |a| *a += b),
                        updated(a, |a| *a -= b), updated(a, |a| *a *= b), updated(a, |a| *a /= &b),
                        updated(a, |a| *a %= b), a.min(b), $half::max(a, b), a.clamp($half::NEG_ZERO, $half::PI),
                        a.copysign(b), a.signum(), $half::from(a.to_bits() as i8), $half::from(b.to_bits() as u8),
                        $half::from_bits(a.to_bits() ^ 1),
                    ]
                    float: [a.to_f64(), f32::from(a), f64::from(b)]
                    integer: [$half::EPSILON.to_bits()]
                    order: [a.partial_cmp(&b), Some(a.total_cmp(&b))]
                    truth: [
                        a < b, a <= b, a > b, a >= b, a == b, a != b, a.is_finite(), a.is_sign_positive(),
                        a.is_sign_negative(),
                    ]
                );
                Ok(())
            }
        }
    )*};
}

halves!(binary16 f16 bfloat16 bf16);

#[test]
fn halves_are_captured_updated_in_place_and_summed_as_f32() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, Portable)]
    struct Sample {
        weight: f16,
        kind: u8,
        value: bf16,
    }

    let dev = Device::from_env()?;
    let start = (0..100).map(|kind| Sample { weight: f16::from(kind), kind, value: bf16::ZERO });
    let mut samples = vector(&dev, "samples", &Vec::from_iter(start.clone()))?;
    for factor in [f16::from_f32(0.25), f16::from_f32(-2.0)] {
        parallel_for!(dev, "scale", 0..samples.len(), |i| {
            samples[i].weight *= factor;
            samples[i].value = bf16::from_f32(samples[i].weight.into());
        })?;
    }
    let scaled = |Sample { kind, .. }| {
        let half = f32::from(kind) * -0.5;
        Sample { weight: f16::from_f32(half), kind, value: bf16::from_f32(half) }
    };
    assert_same(&samples.to_vec()?, start.map(scaled));
    assert_eq!(parallel_reduce!(dev, "total", 0..100, Sum, |i| samples[i].weight.to_f32())?, -2475.0);
    Ok(())
}
