//! The types of generated values.

use std::fmt;
use std::sync::Arc;

use super::text::split_list;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Int {
    pub signed: bool,
    /// What follows the `i` or `u`.
    width: &'static str,
}

impl Int {
    pub fn all() -> impl Iterator<Item = Self> {
        let widths = ["8", "16", "32", "64", "size"];
        widths.into_iter().flat_map(|width| [true, false].map(|signed| Self { signed, width }))
    }

    pub fn bits(self) -> u32 {
        self.width.parse().unwrap_or(64)
    }

    pub fn min(self) -> i128 {
        if self.signed { -self.max() - 1 } else { 0 }
    }

    pub fn max(self) -> i128 {
        (1 << (self.bits() - u32::from(self.signed))) - 1
    }

    /// The type of the same width and the other signedness.
    pub fn counterpart(self) -> Self {
        Self { signed: !self.signed, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Unit,
    Positional,
    Named,
}

/// One way to build a value from parts: a tuple, a struct or an enum's variant.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub path: String,
    pub style: Style,
    pub fields: Vec<(String, Ty)>,
}

impl Variant {
    pub fn new(path: impl Into<String>, style: Style, types: impl IntoIterator<Item = Ty>) -> Self {
        let member = |k: usize| if style == Style::Named { format!("m{k}") } else { k.to_string() };
        Self {
            path: path.into(),
            style,
            fields: types.into_iter().enumerate().map(|(k, ty)| (member(k), ty)).collect(),
        }
    }

    /// An expression, a pattern or a declaration, with the text that `part` gives for each field.
    pub fn spell(&self, mut part: impl FnMut(&Ty) -> String) -> String {
        let label = |member| if self.style == Style::Named { format!("{member}: ") } else { String::new() };
        self.enclose(self.fields.iter().map(|(member, ty)| label(member) + &part(ty)).collect())
    }

    pub fn enclose(&self, parts: Vec<String>) -> String {
        let (path, parts) = (&self.path, parts.join(", "));
        match self.style {
            Style::Unit => path.clone(),
            Style::Positional => format!("{path}({parts})"),
            Style::Named => format!("{path} {{ {parts} }}"),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Bool,
    Int(Int),
    Float(&'static str),
    Half(&'static str),
    Complex(Box<Ty>),
    /// Of two items or more.
    Tuple(Vec<Ty>),
    Array(Box<Ty>, usize),
    Option(Box<Ty>),
    Ordering,
    Struct(Arc<Definition>),
    Enum(Arc<Definition>),
    /// Only as an iterator's item or a closure's parameter.
    Reference(Box<Ty>),
    /// Only as a variable that can be called.
    Closure(Vec<Ty>, Box<Ty>),
    /// The `T` of a generic helper.
    Generic {
        real: bool,
    },
    /// A letter in a rule, which stands for other types.
    Placeholder(char),
}

pub const I32: Ty = Ty::Int(Int { signed: true, width: "32" });
pub const USIZE: Ty = Ty::Int(Int { signed: false, width: "size" });
pub const FLOATS: [Ty; 2] = [Ty::Float("f32"), Ty::Float("f64")];
pub const HALVES: [Ty; 2] = [Ty::Half("f16"), Ty::Half("bf16")];

impl Ty {
    /// Reads a type as the rules spell it.
    pub fn parse(text: &str) -> Self {
        let inside = |open: &str, close: &str| text.strip_prefix(open)?.strip_suffix(close);
        if let Some(inner) = inside("&", "") {
            Self::Reference(Self::parse(inner).into())
        } else if let Some(inner) = inside("Option<", ">") {
            Self::parse(inner).optional()
        } else if let Some(inner) = inside("Complex<", ">") {
            Self::Complex(Self::parse(inner).into())
        } else if let Some(items) = inside("(", ")") {
            Self::Tuple(split_list(items).map(Self::parse).collect())
        } else if let Some((element, len)) = inside("[", "]").and_then(|inner| inner.split_once("; ")) {
            Self::parse(element).array(len.parse().expect("a rule's array has a literal length"))
        } else if let Ok(letter) = text.parse() {
            Self::Placeholder(letter)
        } else {
            let mut named = Int::all().map(Self::Int).chain(FLOATS).chain(HALVES).chain([Self::Bool, Self::Ordering]);
            named.find(|ty| ty.to_string() == text).unwrap_or_else(|| panic!("a rule names the type `{text}`"))
        }
    }

    pub fn optional(self) -> Self {
        Self::Option(self.into())
    }

    pub fn array(self, len: usize) -> Self {
        Self::Array(self.into(), len)
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Self::Int(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_))
    }

    pub fn is_primitive(&self) -> bool {
        self.is_number() || *self == Self::Bool
    }

    pub fn is_fieldless_enum(&self) -> bool {
        matches!(self, Self::Enum(_)) && self.parts().is_empty()
    }

    /// Empty for scalars and arrays.
    pub fn variants(&self) -> Vec<Variant> {
        let unit = |path| Variant::new(path, Style::Unit, []);
        match self {
            Self::Tuple(items) => vec![Variant::new("", Style::Positional, items.clone())],
            Self::Option(inner) => vec![unit("None"), Variant::new("Some", Style::Positional, [(**inner).clone()])],
            Self::Ordering => ["Ordering::Less", "Ordering::Equal", "Ordering::Greater"].map(unit).into(),
            Self::Struct(definition) | Self::Enum(definition) => definition.variants.clone(),
            Self::Complex(part) => {
                let fields = ["re", "im"].map(|member| (member.to_owned(), (**part).clone())).into();
                vec![Variant { path: "Complex".into(), style: Style::Named, fields }]
            }
            _ => Vec::new(),
        }
    }

    /// What can follow a value of this type to reach a part of it, and that part's type.
    pub fn projections(&self) -> Vec<(String, Ty)> {
        match (self, &self.variants()[..]) {
            (Self::Array(element, len), _) => (0..*len).map(|k| (format!("[{k}]"), (**element).clone())).collect(),
            (_, [only]) => only.fields.iter().map(|(member, ty)| (format!(".{member}"), ty.clone())).collect(),
            _ => Vec::new(),
        }
    }

    fn parts(&self) -> Vec<Ty> {
        match self {
            Self::Array(element, len) => vec![(**element).clone(); *len],
            _ => self.variants().into_iter().flat_map(|variant| variant.fields).map(|(_, ty)| ty).collect(),
        }
    }

    /// Whether `test` holds of this type or of one inside it.
    pub fn contains(&self, test: fn(&Ty) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.contains(test))
    }

    pub fn scalars(&self) -> usize {
        self.parts().iter().map(Self::scalars).sum::<usize>().max(1)
    }

    /// Whether it can be named outside the current helper.
    pub fn is_concrete(&self) -> bool {
        !self.contains(|ty| matches!(ty, Self::Generic { .. }))
    }

    /// Whether it can be an element of a device's array.
    pub fn is_storable(&self) -> bool {
        !self.contains(|ty| ty.variants().len() > 1 && !ty.is_fieldless_enum())
    }

    /// Whether a kernel can apply `==` to it, and to a tuple or array of it.
    pub fn has_equality(&self) -> bool {
        self.is_concrete()
            && !self.contains(|ty| matches!(ty, Self::Half(_) | Self::Complex(_)))
            && !self.contains(|ty| matches!(ty, Self::Struct(_) | Self::Enum(_)) && !ty.parts().is_empty())
    }
}

pub fn list<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Int(Int { signed, width }) => write!(f, "{}{width}", if *signed { 'i' } else { 'u' }),
            Self::Float(name) | Self::Half(name) => write!(f, "{name}"),
            Self::Complex(part) => write!(f, "Complex<{part}>"),
            Self::Tuple(items) => write!(f, "({})", list(items)),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Ordering => write!(f, "Ordering"),
            Self::Struct(definition) | Self::Enum(definition) => write!(f, "{}", definition.name),
            Self::Reference(target) => write!(f, "&{target}"),
            Self::Closure(parameters, result) => write!(f, "Fn({}) -> {result}", list(parameters)),
            Self::Generic { .. } => write!(f, "T"),
            Self::Placeholder(letter) => write!(f, "{letter}"),
        }
    }
}
