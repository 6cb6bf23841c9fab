//! The order in which a launch's axes are nested.

/// A permutation of up to 16 axes, four bits to each. Zero is row-major order, for any number of axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Order(pub u64);

impl Order {
    pub const ROW_MAJOR: Self = Self(0);
    pub const MAX_AXES: usize = 16;

    /// From the outermost axis to the innermost. Gives `None` unless each axis is there once.
    pub fn of(axes: &[usize]) -> Option<Self> {
        let is_permutation = axes.len() <= Self::MAX_AXES && (0..axes.len()).all(|axis| axes.contains(&axis));
        let digits = axes.iter().enumerate().map(|(level, axis)| ((axis ^ level) as u64) << (4 * level));
        is_permutation.then(|| Self(digits.sum()))
    }

    /// The axis at this level of the nest.
    #[inline]
    pub const fn axis(self, level: usize) -> usize {
        if level < Self::MAX_AXES { level ^ (self.0 >> (4 * level) & 15) as usize } else { level }
    }
}
