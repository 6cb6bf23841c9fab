//! Statements that borrow: references, closures, and the methods that take `&mut self`. Each borrow gets a block of its
//! own, and ends with it.

use super::kernel::WRITTEN_ARRAY;
use super::pattern::Binding;
use super::scope::{Access, Effects, Place};
use super::types::{Ty, list};
use super::{Form, Generator, form};

pub(super) const FORMS: &[Form<()>] = &[
    form("reference.shared", 3, |g, ()| g.reference(Access::Read)),
    form("reference.mutable", 5, |g, ()| g.reference(Access::Write)),
    form("reference.chosen", 1, |g, ()| {
        let first = g.place(&|_| true)?;
        let second = g.place(&|ty| *ty == first.ty)?;
        Some(g.scoped(|g| {
            let chosen = g.pure(|g| {
                format!("if {} {{ &{} }} else {{ &{} }}", g.operand(&Ty::Bool), g.read(&first), g.read(&second))
            });
            g.freeze_all_in(&chosen);
            let (at, name) = (g.frame.variables.len(), g.declare_reference(&first.ty, Access::Read));
            format!("{{\nlet {name} = {chosen};\n{}}}", g.block_contents(at))
        }))
    }),
    form("pattern.ref", 2, |g, ()| g.matching_in_place(Access::Read, Binding::Explicit(Access::Read), "")),
    form("pattern.ref_mut", 4, |g, ()| g.matching_in_place(Access::Write, Binding::Explicit(Access::Write), "")),
    form("pattern.through_reference", 1, |g, ()| {
        g.matching_in_place(Access::Read, Binding::Implicit(Access::Read), "&")
    }),
    form("pattern.through_reference", 3, |g, ()| {
        g.matching_in_place(Access::Write, Binding::Implicit(Access::Write), "&mut ")
    }),
    form("closure.local", 6, |g, ()| Some(g.closure_block(None))),
    form("closure.assigning", 4, |g, ()| g.writable_place(&Ty::is_number).map(|place| g.closure_block(Some(place)))),
    form("reference.swap", 3, |g, ()| {
        let place = g.writable_place(&|_| true)?;
        let other = g.scoped(|g| {
            g.hide(place.variable);
            g.writable_place(&|ty| *ty == place.ty)
        });
        Some(match other {
            Some(other) => g.scoped(|g| {
                g.hide(other.variable);
                let first = g.write(&place);
                g.hide(place.variable);
                format!("std::mem::swap(&mut {first}, &mut {});", g.write(&other))
            }),
            None => {
                let (value, target) = (g.expression(&place.ty), g.write(&place));
                let name = g.declare(&place.ty, Access::Write);
                format!("let mut {name} = {value};\nstd::mem::swap(&mut {target}, &mut {name});")
            }
        })
    }),
    form("array.swap", 4, |g, ()| {
        g.borrowing(Access::Write, is_array, |g, array, ty| {
            let len = ty.projections().len();
            format!("{}.swap({}, {});", visibly_mutable(array), g.index(len), g.index(len))
        })
    }),
    form("array.fill", 2, |g, ()| {
        g.borrowing(Access::Write, is_array, |g, array, ty| {
            format!("{}.fill({});", visibly_mutable(array), g.expression(&ty.projections()[0].1))
        })
    }),
    form("option.take", 3, |g, ()| {
        let place = g.writable_place(&|ty| matches!(ty, Ty::Option(_)))?;
        let option = visibly_mutable(&g.write(&place));
        Some(format!("let {} = {option}.take();", g.declare(&place.ty, Access::Read)))
    }),
];

/// A place that is about to be borrowed mutably with no `&mut` in sight. For a captured array, parloom needs one.
pub(super) fn visibly_mutable(place: &str) -> String {
    if place.starts_with(WRITTEN_ARRAY) { format!("(*&mut {place})") } else { place.to_owned() }
}

fn is_array(ty: &Ty) -> bool {
    matches!(ty, Ty::Array(..))
}

impl Generator {
    /// Borrows a place for the length of what `inner` makes of its text and type.
    pub(super) fn borrowing(
        &mut self,
        access: Access,
        test: impl Fn(&Ty) -> bool,
        inner: impl FnOnce(&mut Self, &str, &Ty) -> String,
    ) -> Option<String> {
        let place = if access == Access::Write { self.writable_place(&test) } else { self.place(&test) }?;
        Some(self.scoped(|g| {
            let text = if access == Access::Write { g.write(&place) } else { g.read(&place) };
            if access == Access::Write {
                g.hide(place.variable)
            } else {
                g.freeze(place.variable)
            }
            inner(g, &text, &place.ty)
        }))
    }

    fn reference(&mut self, access: Access) -> Option<String> {
        self.borrowing(
            access,
            |_| true,
            |g, place, ty| {
                let (first, name) = (g.frame.variables.len(), g.declare_reference(ty, access));
                let keyword = if access == Access::Write { "mut " } else { "" };
                format!("{{\nlet {name} = &{keyword}{place};\n{}{}}}", g.assign_from(first), g.block_contents(first))
            },
        )
    }

    fn matching_in_place(&mut self, access: Access, binding: Binding, borrow: &str) -> Option<String> {
        let has_parts = |ty: &Ty| !ty.projections().is_empty() || ty.variants().iter().any(|v| !v.fields.is_empty());
        self.borrowing(access, has_parts, |g, place, ty| {
            let (first, pattern) = (g.frame.variables.len(), g.pattern(ty, true, binding));
            let place = if binding == Binding::Explicit(Access::Write) { visibly_mutable(place) } else { place.into() };
            format!("if let {pattern} = {borrow}{place} {{\n{}{}}}", g.assign_from(first), g.block_contents(first))
        })
    }

    /// Assigns to the variable numbered `first`, if there is one that allows it.
    pub(super) fn assign_from(&mut self, first: usize) -> String {
        match self.frame.variables.get(first).filter(|variable| variable.access == Access::Write).cloned() {
            Some(variable) => format!("{} = {};\n", variable.place, self.expression(&variable.ty)),
            None => String::new(),
        }
    }

    /// A closure with its types written out, which updates `assigned` if there is one.
    pub(super) fn closure(&mut self, parameters: &[Ty], result: &Ty, assigned: Option<&Place>) -> String {
        self.scoped(|g| {
            let first = g.frame.variables.len();
            g.frame.effects = Effects::default();
            (0..first).filter(|at| assigned.is_none_or(|place| place.variable != *at)).for_each(|at| g.freeze(at));
            let parameters = list(parameters.iter().map(|ty| format!("{}: {ty}", g.binder(ty))));
            let update = assigned.map_or(String::new(), |place| g.update(place) + "\n");
            format!("|{parameters}| -> {result} {{\n{update}{}", &g.function_body(result, first)[2..])
        })
    }

    pub(super) fn parameter_types(&mut self) -> Vec<Ty> {
        (0..self.rng.usize(1..=2)).map(|_| self.small_type()).collect()
    }

    fn closure_block(&mut self, assigned: Option<Place>) -> String {
        let (parameters, result, name) = (self.parameter_types(), self.small_type(), self.fresh("g"));
        self.scoped(|g| {
            g.frame.nesting += 1;
            let closure = g.closure(&parameters, &result, assigned.as_ref());
            g.frame.nesting -= 1;
            g.freeze_all_in(&closure);
            // One that assigns is called only here, since a call inside its own arguments would borrow it twice.
            let (access, keyword) = if assigned.is_some() { (Access::Hidden, "mut ") } else { (Access::Read, "") };
            assigned.iter().for_each(|place| g.hide(place.variable));
            let first = g.frame.variables.len();
            g.declare_as(&name, &name, &Ty::Closure(parameters, result.clone().into()), access);
            let mut calls = String::new();
            for _ in 0..g.rng.usize(1..=2) {
                let call = g.call_closure(first);
                calls += &format!("let {} = {call};\n", g.declare(&result, Access::Read));
            }
            format!("{{\nlet {keyword}{name} = {closure};\n{calls}{}}}", g.block_contents(first))
        })
    }
}
