//! The primitive types and their constants.

/// A primitive type. `usize` and `isize` are 64 bits wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Scalar {
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.size() as u32 * 8
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    #[inline]
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether this is a signed integer.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The unsigned integer of the same size.
    #[inline]
    pub const fn unsigned(self) -> Self {
        match self.size() {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }

    /// The signed integer of the same size.
    #[inline]
    pub const fn signed(self) -> Self {
        match self.size() {
            1 => Self::I8,
            2 => Self::I16,
            4 => Self::I32,
            _ => Self::I64,
        }
    }

    /// The least and greatest value of an integer or `bool`.
    #[inline]
    pub const fn limits(self) -> (i128, i128) {
        match self {
            Self::Bool => (0, 1),
            _ if self.is_signed() => (-(1 << (self.bits() - 1)), (1 << (self.bits() - 1)) - 1),
            _ => (0, (1 << self.bits()) - 1),
        }
    }

    /// The integer that `word` holds.
    #[inline]
    pub const fn integer_of(self, word: u64) -> i128 {
        if self.is_signed() { word as i64 as i128 } else { word as i128 }
    }
}

/// A value of a primitive type, held as a *word*: an integer extended by its sign, or a float's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Scalar,
    pub word: u64,
}

impl Constant {
    #[inline]
    pub const fn bool(value: bool) -> Self {
        Self { ty: Scalar::Bool, word: value as u64 }
    }

    /// `value`, wrapped into the integer type `ty`.
    #[inline]
    pub const fn integer(ty: Scalar, value: i128) -> Self {
        let spare = 64 - ty.bits();
        let high = (value as u64) << spare;
        Self { ty, word: if ty.is_signed() { (high as i64 >> spare) as u64 } else { high >> spare } }
    }

    /// `value`, rounded to the float type `ty`.
    #[inline]
    pub const fn float(ty: Scalar, value: f64) -> Self {
        let word = if matches!(ty, Scalar::F32) { (value as f32).to_bits() as u64 } else { value.to_bits() };
        Self { ty, word }
    }

    #[inline]
    pub const fn as_integer(self) -> Option<i128> {
        if self.ty.is_float() { None } else { Some(self.ty.integer_of(self.word)) }
    }
}
