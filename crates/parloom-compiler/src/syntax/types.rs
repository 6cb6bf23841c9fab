//! Types of kernel values.

use crate::scalar::Scalar;

/// A kernel value's type, laid out as rustc laid it out. Device code addresses fields by these offsets.
///
/// An enum is a record of its tag and a record for each variant. Those have no offsets: see [`Type::is_storable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Scalar(Scalar),
    Array { element: &'static Type, len: usize },
    Record { size: usize, align: usize, fields: &'static [Field] },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub member: Member,
    pub offset: usize,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    Named(&'static str),
    Index(u32),
    /// In a pattern, after `..`. The last field is number 0.
    FromEnd(u32),
    Tag,
    /// By the word of its tag.
    Variant(u64),
}

impl Field {
    /// Whether this is a variant without fields, which values leave out.
    pub const fn is_bare_variant(&self) -> bool {
        matches!(self, Self { member: Member::Variant(_), ty: Type::Record { fields: [], .. }, .. })
    }
}

impl Type {
    pub const fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array { element, len } => element.size() * *len,
            Self::Record { size, .. } => *size,
        }
    }

    pub const fn align(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array { element, .. } => element.align(),
            Self::Record { align, .. } => *align,
        }
    }

    /// Whether its bytes are known. rustc does not tell where it keeps the tag of an enum with fields.
    pub const fn is_storable(&self) -> bool {
        match self {
            Self::Scalar(_) => true,
            Self::Array { element, .. } => element.is_storable(),
            Self::Record { size, fields, .. } => {
                let mut rest = *fields;
                while let [field, later @ ..] = rest {
                    let known = match field.member {
                        Member::Tag => field.ty.size() == *size,
                        Member::Variant(_) => field.is_bare_variant(),
                        _ => field.ty.is_storable(),
                    };
                    if !known {
                        return false;
                    }
                    rest = later;
                }
                true
            }
        }
    }

    /// The type of all the scalars, where they have one and the value has no other bytes.
    pub const fn uniform_scalar(&self) -> Option<Scalar> {
        let mut found: Option<Scalar> = None;
        match *self {
            Self::Scalar(scalar) => found = Some(scalar),
            Self::Array { element, .. } => found = element.uniform_scalar(),
            Self::Record { mut fields, .. } => {
                while let [field, later @ ..] = fields {
                    match (found, field.ty.uniform_scalar()) {
                        _ if field.ty.scalars() == 0 => {}
                        (None, Some(scalar)) => found = Some(scalar),
                        (Some(known), Some(scalar)) if known as u8 == scalar as u8 => {}
                        _ => return None,
                    }
                    fields = later;
                }
            }
        }
        match found {
            Some(scalar) if self.is_storable() && self.scalars() * scalar.size() == self.size() => found,
            _ => None,
        }
    }

    /// Whether a value is one scalar, and has no other bytes.
    pub const fn is_one_word(&self) -> bool {
        self.scalars() == 1 && self.uniform_scalar().is_some()
    }

    /// The tag's word for each variant of an enum.
    pub fn tags(&self) -> impl Iterator<Item = u64> + use<> {
        let fields = if let Self::Record { fields, .. } = *self { fields } else { &[] };
        fields.iter().filter_map(|field| if let Member::Variant(tag) = field.member { Some(tag) } else { None })
    }

    /// How many scalars a value holds.
    pub const fn scalars(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Array { element, len } => element.scalars().saturating_mul(*len),
            Self::Record { fields, .. } => {
                let (mut sum, mut rest) = (0_usize, *fields);
                while let [field, later @ ..] = rest {
                    (sum, rest) = (sum.saturating_add(field.ty.scalars()), later);
                }
                sum
            }
        }
    }
}
