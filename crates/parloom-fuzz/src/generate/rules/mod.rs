//! Operators and methods, each as a [template](super::template) with the type that it gives.

mod composite;
mod float;
mod integer;

use std::sync::LazyLock;

use super::Generator;
use super::types::{FLOATS, HALVES, Int, Ty};

/// The names of methods of one shape, their weight, their result, and a template in which `@` is the name.
type Row = (&'static str, u32, &'static str, &'static str);

/// Rules whose `T` is of one class.
struct Family {
    name: &'static str,
    class: Class,
    rows: &'static [Row],
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Integer,
    Signed,
    Unsigned,
    Number,
    Float,
    Half,
    GenericNumber,
    GenericReal,
    Any,
}

impl Class {
    fn holds(self, ty: &Ty) -> bool {
        match (self, ty) {
            (Self::Signed | Self::Unsigned, Ty::Int(int)) => int.signed == (self == Self::Signed),
            (Self::Integer | Self::Number, Ty::Int(_))
            | (Self::Float | Self::Number, Ty::Float(_))
            | (Self::Half, Ty::Half(_))
            | (Self::GenericNumber, Ty::Generic { .. })
            | (Self::GenericReal, Ty::Generic { real: true })
            | (Self::Any, _) => true,
            _ => false,
        }
    }
}

pub struct Rule {
    pub name: String,
    class: Class,
    weight: u32,
    result: Ty,
    template: String,
}

pub fn all() -> &'static [Rule] {
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        let mut rules = Vec::new();
        for Family { name: family, class, rows } in
            [integer::FAMILIES, float::FAMILIES, composite::FAMILIES].into_iter().flatten()
        {
            for (names, weight, result, template) in *rows {
                rules.extend(names.split(' ').map(|name| Rule {
                    name: format!("{family}.{name}"),
                    class: *class,
                    weight: *weight,
                    result: Ty::parse(result),
                    template: template.replace('@', name),
                }));
            }
        }
        rules
    });
    &RULES
}

/// Whether `pattern` can be `ty`. If so, `own` is what that makes `T`.
fn unify(pattern: &Ty, ty: &Ty, own: &mut Option<Ty>) -> bool {
    match (pattern, ty) {
        (Ty::Placeholder('T'), _) => own.get_or_insert_with(|| ty.clone()) == ty,
        (Ty::Placeholder('C'), Ty::Int(int)) => unify(&Ty::Placeholder('T'), &Ty::Int(int.counterpart()), own),
        (Ty::Option(pattern), Ty::Option(ty)) | (Ty::Complex(pattern), Ty::Complex(ty)) => unify(pattern, ty, own),
        (Ty::Array(pattern, wanted), Ty::Array(ty, len)) => wanted == len && unify(pattern, ty, own),
        (Ty::Tuple(patterns), Ty::Tuple(types)) => {
            patterns.len() == types.len() && patterns.iter().zip(types).all(|(pattern, ty)| unify(pattern, ty, own))
        }
        _ => pattern == ty,
    }
}

impl Rule {
    /// The constructs that bring in its types and iterators, with what shows that it uses them.
    const NEEDS: [(&str, &str); 5] = [
        ("Option", "type.option"),
        ("Ordering", "ordering.type"),
        ("Complex", "complex.type"),
        ("f16", "half.type"),
        ("`iter", "iterator.range"),
    ];

    /// Whether an operand is borrowed while another is evaluated, so that none may assign.
    fn borrows(&self) -> bool {
        let compares = self.result == Ty::Bool && self.template.contains("= ") && self.class == Class::Any;
        compares
            || self.class == Class::Half
            || ["&`", "`|", "`iter", "Complex"].iter().any(|mark| self.template.contains(mark))
    }
}

impl Generator {
    pub(super) fn operation(&mut self, ty: &Ty) -> Option<String> {
        let mut fitting = Vec::new();
        for rule in all() {
            let mut own = None;
            if !unify(&rule.result, ty, &mut own) || !self.allows(&rule.name) {
                continue;
            }
            let fits = own.as_ref().is_none_or(|own| rule.class.holds(own));
            if fits && Rule::NEEDS.iter().all(|(mark, needed)| !rule.template.contains(mark) || self.allows(needed)) {
                fitting.push((rule, own));
            }
        }
        let at = self.weighted(fitting.iter().map(|(rule, _)| rule.weight))?;
        let (rule, own) = fitting.swap_remove(at);
        let own = own.unwrap_or_else(|| self.member(rule.class));
        self.count(&rule.name);
        Some(if rule.borrows() { self.pure(|g| g.fill(&rule.template, &own)) } else { self.fill(&rule.template, &own) })
    }

    /// For a rule whose result does not decide `T`.
    fn member(&mut self, class: Class) -> Ty {
        if class == Class::Any {
            return self.small_type();
        }
        if self.chance(60)
            && let Some(place) = self.place(&|ty| class.holds(ty))
        {
            return place.ty;
        }
        let members: Vec<_> =
            Int::all().map(Ty::Int).chain(FLOATS).chain(HALVES).filter(|ty| class.holds(ty)).collect();
        self.pick(&members)
    }
}
