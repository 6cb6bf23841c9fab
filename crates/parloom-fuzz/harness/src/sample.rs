//! Input values: edges, small numbers and random bits, in about equal parts.

use fastrand::Rng;

/// A seeded source of input values.
pub struct Sampler(Rng);

macro_rules! integers {
    ($($ty:ident)*) => {$(
        #[doc = concat!("An `", stringify!($ty), "`.")]
        pub fn $ty(&mut self) -> $ty {
            self.integer($ty::BITS) as $ty
        }
    )*};
}

macro_rules! floats {
    ($($ty:ident $bits:ident)*) => {$(
        #[doc = concat!("An `", stringify!($ty), "`, which is never a signalling NaN.")]
        pub fn $ty(&mut self) -> $ty {
            const EDGES: [$ty; 12] = [
                0.0, 1.0, 0.5, $ty::NAN, $ty::INFINITY, $ty::MAX, $ty::MIN_POSITIVE, $ty::EPSILON, $ty::from_bits(1),
                $ty::MIN_POSITIVE / 3.0, (0.5 as $ty).next_down(), 65_520.0,
            ];
            let magnitude = match self.0.u8(..10) {
                0 | 1 => EDGES[self.0.usize(..EDGES.len())],
                2 => {
                    // Around the limits of the integer types, and of the integers that a float holds exactly.
                    let power = (1_u128 << [7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64][self.0.usize(..12)]) as $ty;
                    [power.next_down(), power, power.next_up(), power - 0.5][self.0.usize(..4)]
                }
                3 => Some($ty::from_bits(self.0.$bits(..))).filter(|value| !value.is_nan()).unwrap_or($ty::NAN),
                4 | 5 => $ty::from(self.0.u8(..20)) / 2.0,
                6 => self.0.$ty() * 1000.0,
                _ => self.0.$ty() * 4.0,
            };
            if self.0.u8(..5) < 2 { -magnitude } else { magnitude }
        }
    )*};
}

impl Sampler {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
    floats!(f32 u32 f64 u64);

    /// A `bool`.
    pub fn bool(&mut self) -> bool {
        self.0.bool()
    }

    /// A number below `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }

    fn integer(&mut self, bits: u32) -> u64 {
        let sign = 1_u64 << (bits - 1);
        match self.0.u8(..10) {
            0..2 => [0, 1, u64::MAX, sign, sign - 1, sign + 1][self.0.usize(..6)],
            2 => (1_u64 << self.0.u32(..bits)).wrapping_add_signed(self.0.i64(-1..=1)),
            3..6 => self.0.i64(-4..12) as u64,
            6 => self.0.u64(..) >> self.0.u32(..64),
            _ => self.0.u64(..),
        }
    }
}
