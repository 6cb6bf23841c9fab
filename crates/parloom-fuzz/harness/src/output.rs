//! What it means for two outputs to agree.

/// The spacing and range of a float type.
#[derive(Clone, Copy)]
pub struct Format {
    epsilon: f64,
    least_normal: f64,
    greatest: f64,
}

pub trait Float: Copy + Into<f64> {
    const FORMAT: Format;
}

impl Float for f32 {
    const FORMAT: Format =
        Format { epsilon: Self::EPSILON as f64, least_normal: Self::MIN_POSITIVE as f64, greatest: Self::MAX as f64 };
}

impl Float for f64 {
    const FORMAT: Format = Format { epsilon: Self::EPSILON, least_normal: Self::MIN_POSITIVE, greatest: Self::MAX };
}

impl Format {
    /// The error in units in the last place. An infinity counts as the greatest finite value.
    fn error(self, expected: f64, found: f64, floor: f64) -> f64 {
        if expected.is_nan() || found.is_nan() {
            return if expected.is_nan() == found.is_nan() { 0.0 } else { f64::INFINITY };
        }
        let [expected, found] = [expected, found].map(|value| value.clamp(-self.greatest, self.greatest));
        let scale = expected.abs().max(floor).max(self.least_normal);
        let power_of_two = f64::from_bits(scale.to_bits() & f64::INFINITY.to_bits());
        (found - expected).abs() / (power_of_two * self.epsilon)
    }
}

pub enum Values {
    Words {
        width: usize,
        words: Vec<u64>,
    },
    Printed(Vec<String>),
    Close {
        ulps: u32,
        floor: f64,
        format: Format,
        values: Vec<f64>,
    },
    /// Depends on the order of additions, so it is compared with parloom's `serial` device instead of plain Rust.
    Reproducible(Vec<String>),
}

pub struct Output {
    pub name: &'static str,
    pub values: Values,
}

impl Output {
    pub fn is_order_dependent(&self) -> bool {
        matches!(self.values, Values::Reproducible(_))
    }

    /// Describes the first value of `found` that does not agree with this one's.
    pub fn difference(&self, found: &Self) -> Option<String> {
        let name = self.name;
        match (&self.values, &found.values) {
            (Values::Words { width, words: expected }, Values::Words { words: found, .. }) => {
                // The lowest column is the earliest statement.
                let differing = (0..expected.len()).filter(|&at| expected[at] != found[at]);
                let at = differing.min_by_key(|at| at % width)?;
                Some(format!("{name}[[{}, {}]] is {:#x}, not {:#x}", at / width, at % width, found[at], expected[at]))
            }
            (Values::Printed(expected), Values::Printed(found))
            | (Values::Reproducible(expected), Values::Reproducible(found)) => {
                let at = (0..expected.len()).find(|&at| expected[at] != found[at])?;
                Some(format!("{name}[{at}] is {}, not {}", found[at], expected[at]))
            }
            (Values::Close { ulps, floor, format, values: expected }, Values::Close { values: found, .. }) => {
                let error = |at: usize| format.error(expected[at], found[at], *floor);
                let at = (0..expected.len()).find(|&at| error(at) > f64::from(*ulps))?;
                let (found, expected, error) = (found[at], expected[at], error(at));
                Some(format!(
                    "{name}[{at}] is {found:e}, not {expected:e}: {error:.1} ULP off, and the limit is {ulps}"
                ))
            }
            _ => unreachable!("both sides come from one text"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_counted_in_steps_between_floats() {
        let error = |expected: f32, found: f32| f32::FORMAT.error(expected.into(), found.into(), 0.0);
        assert_eq!(error(3.0, 3.0_f32.next_up().next_up()), 2.0);
        assert_eq!(error(0.0, f32::from_bits(5)), 5.0);
        assert_eq!(error(f32::NAN, -f32::NAN), 0.0);
        assert_eq!(error(1.0, f32::NAN), f64::INFINITY);
        assert!(error(f32::INFINITY, f32::NEG_INFINITY) > 1e6);
        assert_eq!(f64::FORMAT.error(0.0, 1e-323, 0.0), 2.0);
        assert_eq!(f64::FORMAT.error(0.0, f64::EPSILON, 1.0), 1.0);
    }
}
