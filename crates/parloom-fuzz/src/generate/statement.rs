//! Statements. Each may assume that the hash `h` is in reach.

use std::ops::RangeInclusive;

use super::observe::digest;
use super::pattern::Binding;
use super::scope::{Access, Place, Return};
use super::types::{Ty, list};
use super::{Form, Generator, borrow, form, loops};

/// The most blocks around a statement.
const NESTING: u32 = 3;

pub(super) const FORMS: &[Form<()>] = &[
    form("", 20, |g, ()| g.can_nest().then(|| g.choose(loops::FORMS, &()))?),
    form("", 20, |g, ()| g.can_nest().then(|| g.choose(borrow::FORMS, &()))?),
    form("statement.let", 24, |g, ()| Some(g.let_statement())),
    form("statement.let_pattern", 4, |g, ()| {
        let ty = g.type_where(|ty| !ty.projections().is_empty());
        let value = g.expression(&ty);
        Some(format!("let {} = {value};", g.pattern(&ty, false, Binding::Value)))
    }),
    form("statement.let_later", 1, |g, ()| {
        let ty = g.any_type();
        let (condition, first, second) = (g.operand(&Ty::Bool), g.expression(&ty), g.expression(&ty));
        let name = g.declare(&ty, Access::Read);
        Some(format!("let {name}: {ty};\nif {condition} {{ {name} = {first}; }} else {{ {name} = {second}; }}"))
    }),
    form("statement.inferred_literal", 2, |g, ()| {
        let ty = g.number_type();
        let value = g.expression(&ty);
        let name = g.declare(&ty, Access::Write);
        let (literal, operator) = if ty.is_int() { ("1 << 6", "^=") } else { ("0.7", "+=") };
        Some(format!("let mut {name} = {literal};\n{name} {operator} {value};"))
    }),
    form("statement.shadow", 2, |g, ()| {
        let old = g.place(&|_| true)?.variable;
        let old_one = Some(g.frame.variables[old].clone()).filter(|variable| variable.name.starts_with('v'))?;
        let ty = g.any_type();
        let value = g.expression(&ty);
        g.hide(old);
        g.declare_as(&old_one.name, &old_one.name, &ty, Access::Read);
        Some(format!("h = mix(h, {});\nlet {} = {value};", digest(&old_one.place, &old_one.ty), old_one.name))
    }),
    form("statement.assign", 10, |g, ()| {
        let place = g.writable_place(&|_| true)?;
        let value = g.expression(&place.ty);
        Some(format!("{} = {value};", g.write(&place)))
    }),
    form("statement.assign_tuple", 2, |g, ()| {
        let places = [g.writable_place(&|_| true)?, g.writable_place(&|_| true)?];
        let values = list(places.iter().map(|place| g.expression(&place.ty)));
        Some(format!("({}) = ({values});", list(places.iter().map(|place| g.write(place)))))
    }),
    form("statement.update", 16, |g, ()| {
        let place = g.writable_place(&|ty| ty.is_primitive() || matches!(ty, Ty::Complex(_) | Ty::Half(_)))?;
        Some(g.update(&place))
    }),
    form("statement.if", 8, |g, ()| {
        let condition = g.can_nest().then(|| g.operand(&Ty::Bool))?;
        Some(format!("if {condition} {}{}", g.block(g.frame.variables.len()), g.otherwise()))
    }),
    form("statement.if_let", 3, |g, ()| {
        let first = g.can_nest().then_some(g.frame.variables.len())?;
        Some(g.scoped(|g| format!("if {} {}", g.let_condition(), g.block(first))) + &g.otherwise())
    }),
    form("statement.let_chain", 3, |g, ()| {
        let first = g.can_nest().then_some(g.frame.variables.len())?;
        let taken = g.scoped(|g| {
            let mut links = [true, g.chance(50), false];
            g.rng.shuffle(&mut links);
            let links = links.map(|binds| if binds { g.let_condition() } else { g.operand(&Ty::Bool) });
            format!("if {} {}", links.join(" && "), g.block(first))
        });
        Some(taken + &g.otherwise())
    }),
    form("statement.match", 5, |g, ()| g.can_nest().then(|| g.matching(&mut Generator::block))),
    form("statement.let_else", 4, |g, ()| {
        // At the top of a kernel it would keep most iterations from the rest.
        let exit = (g.frame.nesting > 0).then(|| g.jump().or_else(|| g.early_return()))??;
        Some(format!("{} else {{ {exit} }};", g.let_condition()))
    }),
    form("statement.jump", 16, |g, ()| g.jump().map(|jump| format!("if {} {{ {jump} }}", g.operand(&Ty::Bool)))),
    form("statement.return", 3, |g, ()| {
        let exit = (g.frame.nesting > 0).then(|| g.early_return())??;
        Some(format!("if {} {{ {exit} }}", g.operand(&Ty::Bool)))
    }),
    form("macro.assert", 2, |g, ()| {
        let name = g.pick(&["assert", "debug_assert"]);
        Some(format!("{name}!(!{}{});", g.failure(), g.message(", ")))
    }),
    form("macro.assert_eq", 1, |g, ()| {
        let name = g.pick(&["assert_eq", "debug_assert_eq"]);
        Some(g.pure(|g| format!("{name}!({} as u8, 0{});", g.failure(), g.message(", "))))
    }),
    form("macro.assert_ne", 1, |g, ()| {
        let (name, ty) = (g.pick(&["assert_ne", "debug_assert_ne"]), g.int_type());
        let template = if g.takes_risk() { "`T`, `T`" } else { "`T` | 1, `T` & !1" };
        Some(g.pure(|g| format!("{name}!({}{});", g.fill(template, &ty), g.message(", "))))
    }),
    form("macro.panic", 1, |g, ()| Some(format!("if {} {{ panic!({}); }}", g.failure(), g.message("")))),
    form("macro.unreachable", 1, |g, ()| Some(format!("if {} {{ unreachable!({}); }}", g.failure(), g.message("")))),
    form("macro.println", 2, |g, ()| {
        let condition = (g.frame.nesting == 0).then(|| g.operand(&Ty::Bool))?;
        Some(format!("if {condition} && i < 40 {{ println!({}); }}", g.format_arguments()))
    }),
];

impl Generator {
    pub(super) fn can_nest(&self) -> bool {
        self.frame.nesting < NESTING && self.fuel > 1
    }

    pub(super) fn statement(&mut self) -> String {
        let depth = std::mem::take(&mut self.frame.depth);
        self.fuel = self.fuel.saturating_sub(1);
        let statement = self.choose(FORMS, &()).unwrap_or_else(|| self.let_statement());
        self.frame.depth = depth;
        statement + "\n"
    }

    pub(super) fn statements(&mut self, count: RangeInclusive<usize>) -> String {
        self.frame.nesting += 1;
        let count = if self.fuel > 0 { self.rng.usize(count) } else { *count.start() };
        let statements = (0..count).map(|_| self.statement()).collect();
        self.frame.nesting -= 1;
        statements
    }

    /// Statements, after which the variables from `first` on are live.
    pub(super) fn block_contents(&mut self, first: usize) -> String {
        self.scoped(|g| g.statements(1..=3) + &g.observe(first))
    }

    pub(super) fn block(&mut self, first: usize) -> String {
        format!("{{\n{}}}", self.block_contents(first))
    }

    fn otherwise(&mut self) -> String {
        if self.chance(40) { format!(" else {}", self.block(self.frame.variables.len())) } else { String::new() }
    }

    fn let_statement(&mut self) -> String {
        let ty = self.any_type();
        let value = self.expression(&ty);
        let (access, keyword) = if self.chance(60) { (Access::Write, "mut ") } else { (Access::Read, "") };
        let annotation = if self.chance(40) { format!(": {ty}") } else { String::new() };
        format!("let {keyword}{}{annotation} = {value};", self.declare(&ty, access))
    }

    /// A compound assignment.
    pub(super) fn update(&mut self, place: &Place) -> String {
        let may_overflow = self.chance(60) && (!self.overflow_checks || self.takes_risk());
        let template = self.pick(match place.ty {
            Ty::Bool => &["^= `T`", "^= `T`", "&= `T`", "|= `T`"][..],
            Ty::Int(_) if may_overflow => &["+= `T`", "+= `T`", "-= `T`", "*= `T`"],
            Ty::Int(_) => &[
                "^= `T`",
                "^= `T`",
                "|= `T`",
                "&= `T`",
                "/= `T:divisor`",
                "%= `T:divisor`",
                "<<= `I:shift`",
                ">>= `I:shift`",
            ],
            _ => &["+= `T`", "+= `T`", "-= `T`", "*= `T`", "/= `T`"],
        });
        let value = self.scoped(|g| {
            // Only on primitives is the value evaluated before the place is borrowed.
            if !place.ty.is_primitive() {
                g.hide(place.variable);
            }
            g.fill(template, &place.ty)
        });
        format!("{} {value};", self.write(place))
    }

    fn early_return(&mut self) -> Option<String> {
        self.needs("statement.return")?;
        match self.frame.effects.returns.clone() {
            Return::Forbidden => None,
            Return::Nothing => Some("return;".into()),
            Return::Value(ty) => Some(format!("return {};", self.expression(&ty))),
        }
    }

    /// A condition that holds in some iterations if the kernel takes a risk, and otherwise in none.
    fn failure(&mut self) -> String {
        let (ty, wanted) = (self.int_type(), if self.takes_risk() { 3 } else { 7 });
        self.fill(&format!("(`T` % 7 == {wanted})"), &ty)
    }

    fn message(&mut self, separator: &str) -> String {
        if self.chance(40) { String::new() } else { format!("{separator}{}", self.format_arguments()) }
    }

    fn format_arguments(&mut self) -> String {
        let (mut format, mut arguments) = (self.fresh("note "), String::new());
        for _ in 0..self.rng.usize(..=2) {
            let Some(place) = self.place(&Ty::is_primitive) else { break };
            let (value, style) = (self.pure(|g| g.read(&place)), self.pick(&["", "", ":?", ":>8"]));
            let style =
                if matches!(place.ty, Ty::Float(_)) && self.chance(40) { self.pick(&[":.3", ":e"]) } else { style };
            if value.chars().all(char::is_alphanumeric) && self.chance(50) {
                format += &format!(" {{{value}{style}}}");
            } else {
                format += &format!(" {{{style}}}");
                arguments += &format!(", {value}");
            }
        }
        format!("\"{format}\"{arguments}")
    }
}
