//! Loops, each of a few rounds at most, and the jumps out of them.

use super::borrow::visibly_mutable;
use super::scope::{Access, Target};
use super::types::Ty;
use super::{Form, Generator, form};

pub(super) const FORMS: &[Form<()>] = &[
    form("loop.for_range", 6, |g, ()| {
        let ty = g.int_type();
        let range = g.range(&ty).text;
        Some(g.looping(None, |g| format!("for {} in {range} {{\n", g.binder(&ty))))
    }),
    form("loop.for_array", 1, |g, ()| {
        g.needs("iterator.into_iter")?;
        let place = g.place(&|ty| matches!(ty, Ty::Array(..)))?;
        let (array, element) = (g.read(&place), place.ty.projections().swap_remove(0).1);
        let (borrow, item) = if g.chance(50) { ("&", Ty::Reference(element.into())) } else { ("", element) };
        Some(g.looping(None, |g| {
            if !borrow.is_empty() {
                g.freeze(place.variable);
            }
            format!("for {} in {borrow}{array} {{\n", g.binder(&item))
        }))
    }),
    form("iterator.for", 6, |g, ()| {
        let wanted = g.number_type();
        let iterator = g.any_iterator(&wanted);
        Some(g.looping(None, |g| {
            g.freeze_all_in(&iterator.text);
            format!("for {} in {} {{\n", g.binder(&iterator.item), iterator.text)
        }))
    }),
    form("iterator.iter_mut", 6, |g, ()| {
        let place = g.writable_place(&|ty| matches!(ty, Ty::Array(..)))?;
        let (array, element) = (visibly_mutable(&g.write(&place)), place.ty.projections().swap_remove(0).1);
        let adaptors = g.pick(&["", "", ".rev()", ".skip(1)", ".step_by(2)"]);
        Some(g.looping(None, |g| {
            g.hide(place.variable);
            let counter = g.chance(40).then(|| g.declare(&super::types::USIZE, Access::Read));
            let item = g.declare_reference(&element, Access::Write);
            let head = match counter {
                Some(counter) => format!("for ({counter}, {item}) in {array}.iter_mut(){adaptors}.enumerate()"),
                None => format!("for {item} in {array}.iter_mut(){adaptors}"),
            };
            format!("{head} {{\n*{item} = {};\n", g.expression(&element))
        }))
    }),
    form("iterator.for_each", 2, |g, ()| {
        let wanted = g.number_type();
        let (iterator, first) = (g.any_iterator(&wanted), g.frame.variables.len());
        Some(g.scoped(|g| {
            g.freeze_all_in(&iterator.text);
            g.frame.effects = super::scope::Effects { hash: true, ..Default::default() };
            format!("{}.for_each(|{}| {});", iterator.text, g.binder(&iterator.item), g.block(first))
        }))
    }),
    form("loop.while", 3, |g, ()| {
        let (counter, limit) = (g.fresh("c"), g.rng.u8(2..5));
        let body = g.looping(None, |g| {
            g.declare_as(&counter, &counter, &Ty::parse("u8"), Access::Read);
            format!("while {counter} < {limit} && {} {{\n{counter} += 1;\n", g.pure(|g| g.operand(&Ty::Bool)))
        });
        Some(format!("let mut {counter} = 0_u8;\n{body}"))
    }),
    form("loop.while_let", 2, |g, ()| {
        g.needs("type.option")?;
        let (counter, start) = (g.fresh("c"), g.fill("`u8` % 4", &Ty::Bool));
        let body = g.looping(None, |g| {
            let next = g.declare(&Ty::parse("u8"), Access::Read);
            format!("while let Some({next}) = (if {counter} > 0 {{ Some({counter} - 1) }} else {{ None }}) {{\n{counter} = {next};\n")
        });
        Some(format!("let mut {counter} = {start};\n{body}"))
    }),
    form("loop.loop", 2, |g, ()| Some(g.counted_loop(None))),
];

pub(super) const JUMPS: &[Form<()>] = &[
    form("jump.break", 2, |g, ()| {
        let target = g.frame.effects.targets.last().filter(|target| target.is_loop)?.clone();
        Some(format!("break{};", g.break_value(&target)))
    }),
    form("jump.continue", 2, |g, ()| g.frame.effects.targets.last()?.is_loop.then(|| "continue;".into())),
    form("jump.labelled_break", 3, |g, ()| {
        let target = g.labelled_target()?;
        Some(format!("break {}{};", target.label.as_ref()?, g.break_value(&target)))
    }),
    form("jump.labelled_continue", 3, |g, ()| {
        Some(format!("continue {};", g.labelled_target().filter(|target| target.is_loop)?.label?))
    }),
];

impl Generator {
    pub(super) fn jump(&mut self) -> Option<String> {
        self.choose(JUMPS, &())
    }

    /// A block with a `loop` that gives a value of type `ty`, if there is one.
    pub(super) fn counted_loop(&mut self, ty: Option<&Ty>) -> String {
        let (counter, limit) = (self.fresh("c"), self.rng.u8(1..4));
        let body = self.looping(ty, |g| {
            g.declare_as(&counter, &counter, &super::types::I32, Access::Read);
            let value = ty.map_or(String::new(), |ty| format!(" {}", g.pure(|g| g.operand(ty))));
            format!("loop {{\n{counter} += 1;\nif {counter} > {limit} {{ break{value}; }}\n")
        });
        format!("{{\nlet mut {counter} = 0_i32;\n{body}\n}}")
    }

    /// `head` gives the loop up to its first statements, and declares its variables.
    fn looping(&mut self, value: Option<&Ty>, head: impl FnOnce(&mut Self) -> String) -> String {
        let (label, first) = (self.chance(50).then(|| self.fresh("'l")), self.frame.variables.len());
        self.scoped(|g| {
            let prefix = label.as_ref().map_or(String::new(), |label| format!("{label}: "));
            g.frame.effects.targets.push(Target { label, is_loop: true, value: value.cloned() });
            format!("{prefix}{}{}}}", head(g), g.block_contents(first))
        })
    }

    /// Favours the outermost.
    fn labelled_target(&mut self) -> Option<Target> {
        let labelled: Vec<_> = self.frame.effects.targets.iter().filter(|t| t.label.is_some()).cloned().collect();
        if self.chance(50) { labelled.first().cloned() } else { self.rng.choice(labelled) }
    }

    fn break_value(&mut self, target: &Target) -> String {
        target.value.as_ref().map_or(String::new(), |ty| format!(" {}", self.operand(ty)))
    }
}
