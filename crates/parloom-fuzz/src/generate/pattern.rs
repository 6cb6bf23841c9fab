//! Patterns. Each declares the variables that it binds.

use super::scope::Access;
use super::text::group;
use super::types::{Style, Ty, Variant, list};
use super::{Form, Generator, form};

/// How a pattern may bind.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Value,
    /// By `ref` or `ref mut`.
    Explicit(Access),
    /// As references, because the value that is matched is one.
    Implicit(Access),
}

#[derive(Clone)]
pub struct Wanted {
    ty: Ty,
    refutable: bool,
    binding: Binding,
}

impl Wanted {
    fn int(&self) -> Option<super::types::Int> {
        if let (Ty::Int(int), true) = (&self.ty, self.refutable) { Some(*int) } else { None }
    }

    /// One of the variants that it may name.
    fn variant(&self, g: &mut Generator) -> Option<Variant> {
        let variants = self.ty.variants();
        let with_data = variants.iter().filter(|variant| variant.style != Style::Unit).cloned().collect::<Vec<_>>();
        let options = if with_data.is_empty() || g.chance(20) { variants.clone() } else { with_data };
        g.rng.choice(options).filter(|_| self.refutable || variants.len() == 1)
    }

    fn part(&self, g: &mut Generator, ty: &Ty) -> String {
        let refutable = self.refutable && g.chance(if self.ty.variants().len() > 1 { 25 } else { 60 });
        g.pattern(ty, refutable, self.binding)
    }
}

pub(super) const FORMS: &[Form<Wanted>] = &[
    form("pattern.binding", 10, |g, wanted| (!wanted.refutable).then(|| g.bind(&wanted.ty, wanted.binding))),
    form("pattern.wildcard", 1, |_, wanted| (!wanted.refutable).then(|| "_".into())),
    form("pattern.literal", 2, |g, wanted| match wanted.ty {
        Ty::Bool if wanted.refutable => Some(g.rng.bool().to_string()),
        _ => wanted.int().map(|_| g.rng.u8(..4).to_string()),
    }),
    form("pattern.float", 2, |g, wanted| {
        let applies = wanted.refutable && matches!(wanted.ty, Ty::Float(_));
        applies.then(|| g.pick(&["0.0", "1.0", "0.5..=3.0", "(..0.0)", "(2.0..)"]).into())
    }),
    form("pattern.range", 6, |g, wanted| wanted.int().map(|_| g.range_pattern(&wanted.ty))),
    form("pattern.alternatives", 3, |g, wanted| {
        let variants = wanted.ty.variants();
        if wanted.refutable && variants.len() > 2 {
            let [first, second] = [0, 2].map(|at| variants[at].spell(|_| "_".into()));
            return Some(format!("({first} | {second})"));
        }
        wanted.int()?;
        Some(format!("({} | {} | {}::MAX)", g.rng.u8(..3), g.range_pattern(&wanted.ty), wanted.ty))
    }),
    form("pattern.at", 3, |g, wanted| {
        let inner = match wanted.variant(g) {
            Some(variant) => variant.spell(|_| "_".into()),
            None => wanted.int().map(|_| g.range_pattern(&wanted.ty))?,
        };
        Some(format!("{} @ {inner}", g.bind(&wanted.ty, wanted.binding)))
    }),
    form("pattern.binding_alternatives", 6, |g, wanted| {
        if wanted.int().is_some() && g.chance(30) {
            let name = g.bind(&wanted.ty, wanted.binding);
            return Some(format!("({name} @ 0 | {name} @ {})", g.range_pattern(&wanted.ty)));
        }
        let (Ty::Array(element, _), true) = (&wanted.ty, wanted.refutable && g.allows("pattern.rest")) else {
            return None;
        };
        let [first, last] = element.is_int().then(|| [(); 2].map(|()| g.range_pattern(element)))?;
        let name = g.bind(element, wanted.binding);
        Some(format!("([{name}, .., {last}] | [{first}, .., {name}])"))
    }),
    form("pattern.destructure", 14, |g, wanted| match &wanted.ty {
        Ty::Array(element, len) => Some(format!("[{}]", list((0..*len).map(|_| wanted.part(g, element))))),
        _ => Some(wanted.variant(g)?.spell(|field| wanted.part(g, field))),
    }),
    form("pattern.rest", 5, |g, wanted| {
        let at_end = g.rng.bool();
        let around = |part: String| if at_end { vec!["..".into(), part] } else { vec![part, "..".into()] };
        if let Ty::Array(element, _) = &wanted.ty {
            return Some(format!("[{}]", list(around(wanted.part(g, element)))));
        }
        let variant = wanted.variant(g)?;
        let (member, ty) = if at_end { variant.fields.last() } else { variant.fields.first() }?;
        let part = wanted.part(g, ty);
        let named = variant.style == Style::Named;
        Some(variant.enclose(if named { vec![format!("{member}: {part}"), "..".into()] } else { around(part) }))
    }),
    form("pattern.rest_binding", 4, |g, wanted| {
        let Ty::Array(element, len @ 3..) = &wanted.ty else { return None };
        let first = wanted.part(g, element);
        Some(format!("[{first}, {} @ ..]", g.bind(&(**element).clone().array(len - 1), wanted.binding)))
    }),
];

impl Generator {
    /// A refutable one may turn out irrefutable, if its type gives no choice.
    pub(super) fn pattern(&mut self, ty: &Ty, refutable: bool, binding: Binding) -> String {
        self.choose(FORMS, &Wanted { ty: ty.clone(), refutable, binding }).unwrap_or_else(|| self.bind(ty, binding))
    }

    /// An irrefutable pattern for a parameter or an iterator's item, which may hold references.
    pub(super) fn binder(&mut self, ty: &Ty) -> String {
        let holds_references = |ty: &Ty| ty.contains(|part| matches!(part, Ty::Reference(_)));
        match ty {
            Ty::Reference(target) if holds_references(target) || self.chance(50) => format!("&{}", self.binder(target)),
            Ty::Reference(target) => self.declare_reference(target, Access::Read),
            Ty::Tuple(items) if holds_references(ty) || self.chance(70) => {
                format!("({})", list(items.iter().map(|item| self.binder(item))))
            }
            _ => self.declare(ty, Access::Read),
        }
    }

    /// The value of a `match`, an `if let` or their like, and its type.
    pub(super) fn scrutinee(&mut self) -> (String, Ty) {
        let has_choice = |ty: &Ty| ty.is_int() || ty.variants().len() > 1;
        let ty = match self.rng.u8(..10) {
            0..3 => self.place(&|ty| !ty.is_primitive() && ty.contains(has_choice)).map(|place| place.ty),
            3 | 4 if self.allows("type.option") => Some(self.int_type().optional()),
            5 if self.allows("type.array") => Some(self.int_type().array(self.rng.usize(2..=3))),
            _ => None,
        };
        let ty = ty.unwrap_or_else(|| self.type_where(|ty| ty.contains(|ty| ty.is_int() || ty.variants().len() > 1)));
        (self.operand(&ty), ty)
    }

    /// A `match` with arms from `body`, which gets the number of the first variable that the arm's pattern binds.
    pub(super) fn matching(&mut self, body: &mut dyn FnMut(&mut Self, usize) -> String) -> String {
        let ((value, ty), first) = (self.scrutinee(), self.frame.variables.len());
        let mut arms = String::new();
        for _ in 0..self.rng.usize(1..=2) {
            arms += &self.scoped(|g| {
                format!("{}{} => {},\n", g.pattern(&ty, true, Binding::Value), g.arm_guard(), body(g, first))
            });
        }
        let mut variants = ty.variants();
        if variants.len() != 2 || self.chance(60) {
            return format!("match {value} {{\n{arms}_ => {},\n}}", self.scoped(|g| body(g, first)));
        }
        self.rng.shuffle(&mut variants);
        for variant in variants {
            arms += &self
                .scoped(|g| format!("{} => {},\n", variant.spell(|ty| g.bind(ty, Binding::Value)), body(g, first)));
        }
        format!("match {value} {{\n{arms}}}")
    }

    pub(super) fn arm_guard(&mut self) -> String {
        self.choose(GUARDS, &()).unwrap_or_default()
    }

    /// `let pattern = value`, as a condition.
    pub(super) fn let_condition(&mut self) -> String {
        let (value, ty) = self.scrutinee();
        format!("let {} = {}", self.pattern(&ty, true, Binding::Value), group(value))
    }

    fn bind(&mut self, ty: &Ty, binding: Binding) -> String {
        match binding {
            Binding::Value if self.chance(25) => format!("mut {}", self.declare(ty, Access::Write)),
            Binding::Value => self.declare(ty, Access::Read),
            Binding::Explicit(Access::Write) => format!("ref mut {}", self.declare_reference(ty, Access::Write)),
            Binding::Explicit(access) => format!("ref {}", self.declare_reference(ty, access)),
            Binding::Implicit(access) => self.declare_reference(ty, access),
        }
    }

    fn range_pattern(&mut self, ty: &Ty) -> String {
        let Ty::Int(int) = ty else { unreachable!("only integers get here") };
        let (a, b) = (self.integer(*int), self.integer(*int));
        let (low, high) = (a.min(b), a.max(b));
        // `syn` refuses an open range in an array pattern, and `matches!` one at its start, unless it has parentheses.
        match self.rng.u8(..5) {
            0 => format!("({low}..)"),
            1 => format!("(..={high})"),
            2 => format!("{ty}::MIN..={low}"),
            3 if low < high => format!("{low}..{high}"),
            _ => format!("{low}..={high}"),
        }
    }
}

pub(super) const GUARDS: &[Form<()>] = &[
    form("", 2, |_, ()| Some(String::new())),
    form("pattern.guard", 1, |g, ()| Some(format!(" if {}", g.pure(|g| g.operand(&Ty::Bool))))),
];
