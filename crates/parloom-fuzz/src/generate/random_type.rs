//! Random types, and the kernel's own structs and enums.

use std::sync::Arc;

use super::types::{Definition, FLOATS, HALVES, Int, Style, Ty, Variant, list};
use super::{Form, Generator, form};

/// The most scalars in a random type.
const ROOM: usize = 5;

macro_rules! primitives_and {
    ([$($ty:ident $weight:literal)*] $($rest:expr,)*) => {
        &[$(form(concat!("type.", stringify!($ty)), $weight, |_, _| Some(Ty::parse(stringify!($ty)))),)* $($rest,)*]
    };
}

/// Each takes the number of scalars that there is room for.
pub(super) const FORMS: &[Form<usize, Ty>] = primitives_and! {
    [i8 3 u8 3 i16 3 u16 3 i32 5 u32 5 i64 4 u64 4 isize 1 usize 3 f32 9 f64 9 bool 5]
    form("half.type", 3, |g, _| Some(g.pick(&HALVES))),
    form("complex.type", 3, |g, &room| (room > 1).then(|| Ty::Complex(g.pick(&FLOATS).into()))),
    form("ordering.type", 1, |_, _| Some(Ty::Ordering)),
    form("type.tuple", 5, |g, &room| (room > 1).then(|| Ty::Tuple(g.field_types(2, room)))),
    form("type.array", 7, |g, &room| {
        let len = (room > 1).then(|| g.rng.usize(2..=room.min(4)))?;
        Some(g.type_within(room / len).array(len))
    }),
    form("type.option", 7, |g, &room| (room > 1).then(|| g.type_within(room / 2).optional())),
    form("type.struct", 6, |g, &room| g.defined(room, |ty| matches!(ty, Ty::Struct(_)), Generator::define_struct)),
    form("enum.fieldless", 3, |g, _| g.defined(ROOM, Ty::is_fieldless_enum, Generator::define_fieldless)),
    form("enum.with_data", 4, |g, &room| {
        g.defined(room, |ty| matches!(ty, Ty::Enum(_)) && !ty.is_fieldless_enum(), Generator::define_enum)
    }),
};

impl Generator {
    pub(super) fn any_type(&mut self) -> Ty {
        self.type_within(ROOM)
    }

    pub(super) fn small_type(&mut self) -> Ty {
        self.type_within(2)
    }

    /// A small type for which `test` holds, as it must for integers.
    pub(super) fn type_where(&mut self, test: fn(&Ty) -> bool) -> Ty {
        let counts = self.counts.clone();
        let ty = self.any_type();
        if test(&ty) {
            return ty;
        }
        self.counts = counts;
        self.int_type()
    }

    pub(super) fn int_type(&mut self) -> Ty {
        let ints: Vec<_> = Int::all().map(Ty::Int).filter(|ty| self.allows(&format!("type.{ty}"))).collect();
        self.rng.choice(ints).unwrap_or(super::types::I32)
    }

    pub(super) fn number_type(&mut self) -> Ty {
        if self.chance(35) { self.pick(&FLOATS) } else { self.int_type() }
    }

    fn type_within(&mut self, room: usize) -> Ty {
        self.choose(FORMS, &room).unwrap_or(Ty::Bool)
    }

    fn field_types(&mut self, least: usize, room: usize) -> Vec<Ty> {
        let len = self.rng.usize(least..=room.min(3));
        let mut spare = room - len;
        let mut field = |_| {
            let ty = self.type_within(1 + spare.min(2));
            spare -= ty.scalars() - 1;
            ty
        };
        (0..len).map(&mut field).collect()
    }

    /// A kernel has one type of each kind, so that values of it meet.
    fn defined(&mut self, room: usize, kind: fn(&Ty) -> bool, define: fn(&mut Self) -> Ty) -> Option<Ty> {
        if let Some(ty) = self.definitions.iter().find(|ty| kind(ty)) {
            return (ty.scalars() <= room).then(|| ty.clone());
        }
        let ty = (room == ROOM).then(|| define(self))?;
        self.definitions.push(ty.clone());
        Some(ty)
    }

    pub(super) fn struct_type(&mut self) -> Option<Ty> {
        self.needs("type.struct")?;
        self.defined(ROOM, |ty| matches!(ty, Ty::Struct(_)), Self::define_struct)
    }

    pub(super) fn define_struct(&mut self) -> Ty {
        let (name, style) = (self.fresh("S"), self.pick(&[Style::Named, Style::Named, Style::Positional]));
        let variant = Variant::new(&name, style, self.field_types(2, 4));
        let label = |member| if style == Style::Named { format!("{member}: ") } else { String::new() };
        let declared = variant.enclose(variant.fields.iter().map(|(m, ty)| format!("pub {}{ty}", label(m))).collect());
        let end = if style == Style::Named { "" } else { ";" };
        self.items.push(format!("#[derive(Clone, Copy, Debug, Portable)]\npub struct {declared}{end}"));
        Ty::Struct(Arc::new(Definition { name, variants: vec![variant] }))
    }

    fn define_fieldless(&mut self) -> Ty {
        let name = self.fresh("E");
        let (repr, declared) = self.pick(&[
            ("", "A, B, C"),
            ("", "A = 300, B = -2, C"),
            ("#[repr(u8)]\n", "A = 1, B = 200, C = 255"),
            ("#[repr(i16)]\n", "A = -32768, B, C = 7"),
            ("#[repr(u64)]\n", "A = 0xffff_ffff_ffff_ffff, B = 0, C = 0x1_0000_0000"),
        ]);
        self.items.push(format!(
            "#[derive(Clone, Copy, Debug, PartialEq, Portable)]\n{repr}pub enum {name} {{ {declared} }}"
        ));
        let variants =
            ["A", "B", "C"].map(|variant| Variant::new(format!("{name}::{variant}"), Style::Unit, [])).into();
        Ty::Enum(Arc::new(Definition { name, variants }))
    }

    fn define_enum(&mut self) -> Ty {
        let name = self.fresh("E");
        let mut variants = vec![
            Variant::new("A", Style::Unit, []),
            Variant::new("B", Style::Positional, self.field_types(1, 2)),
            Variant::new("C", Style::Named, self.field_types(1, 2)),
        ];
        self.rng.shuffle(&mut variants);
        variants.truncate(self.rng.usize(2..=3));
        let declared = list(variants.iter().map(|variant| variant.spell(Ty::to_string)));
        self.items.push(format!("#[derive(Clone, Copy, Debug, Portable)]\npub enum {name} {{ {declared} }}"));
        variants.iter_mut().for_each(|variant| variant.path = format!("{name}::{}", variant.path));
        Ty::Enum(Arc::new(Definition { name, variants }))
    }
}
