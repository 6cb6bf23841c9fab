//! Expressions, and those that hold control flow.

use super::pattern::Binding;
use super::scope::{Access, Return, Target};
use super::text::group;
use super::types::{Style, Ty, list};
use super::{Form, Generator, form, generic, helper, table};

/// The most operations from a statement down to a leaf.
const DEPTH: u32 = 3;

pub(super) const FORMS: &[Form<Ty>] = &[
    form("", 110, Generator::operation),
    form("", 9, |g, ty| (g.can_nest() && ty.is_concrete()).then(|| g.choose(helper::FORMS, ty))?),
    form("", 5, |g, ty| (g.can_nest() && ty.is_concrete()).then(|| g.choose(generic::FORMS, ty))?),
    form("", 10, |g, ty| g.choose(table::READS, ty)),
    form("expression.construct", 40, |g, ty| {
        let has_parts = !ty.projections().is_empty() || ty.variants().iter().any(|v| v.style != Style::Unit);
        has_parts.then(|| g.construct(ty, Generator::expression))
    }),
    form("expression.struct_update", 15, |g, ty| {
        let Ty::Struct(definition) = ty else { return None };
        let (member, field) = g.pick(&definition.variants[0].fields);
        Some(format!("{ty} {{ {member}: {}, ..{} }}", g.expression(&field), g.operand(ty)))
    }),
    form("expression.index", 2, |g, ty| {
        g.needs("type.array")?;
        let len = g.rng.usize(2..=3);
        Some(g.pure(|g| format!("{}[{}]", g.operand(&ty.clone().array(len)), g.index(len))))
    }),
    form("expression.if", 7, |g, ty| Some(g.fill("if `bool` { `T` } else { `T` }", ty))),
    form("expression.if_let", 3, |g, ty| {
        let first = g.frame.variables.len();
        let taken = g.scoped(|g| format!("if {} {{ {} }}", g.let_condition(), g.expression_using(first, ty)));
        Some(format!("{taken} else {{ {} }}", g.expression(ty)))
    }),
    form("expression.match", 5, |g, ty| Some(g.matching(&mut |g, first| g.expression_using(first, ty)))),
    form("expression.matches", 12, |g, ty| {
        let (value, matched) = (*ty == Ty::Bool).then(|| g.scrutinee())?;
        Some(g.scoped(|g| format!("matches!({value}, {}{})", g.pattern(&matched, true, Binding::Value), g.arm_guard())))
    }),
    form("expression.block", 3, |g, ty| g.can_nest().then(|| g.value_block(ty, g.frame.variables.len()))),
    form("expression.labelled_block", 2, |g, ty| {
        let label = (g.can_nest() && g.frame.effects.hash).then(|| g.fresh("'b"))?;
        Some(g.scoped(|g| {
            g.frame.effects.targets.push(Target {
                label: Some(label.clone()),
                is_loop: false,
                value: Some(ty.clone()),
            });
            let early = g.fill(&format!("if `bool` {{ break {label} `T`; }}"), ty);
            format!("{label}: {{\n{early}\n{}", &g.value_block(ty, g.frame.variables.len())[2..])
        }))
    }),
    form("expression.loop", 2, |g, ty| (g.can_nest() && g.frame.effects.hash).then(|| g.counted_loop(Some(ty)))),
    form("option.try", 25, |g, ty| {
        matches!(g.frame.effects.returns, Return::Value(Ty::Option(_))).then(|| g.fill("`Option<T>`?", ty))
    }),
    form("option.try", 1, |g, ty| {
        (g.can_nest() && ty.is_concrete() && g.allows("type.option")).then_some(())?;
        let call = g.call_new_function(&ty.clone().optional());
        Some(format!("match {call} {{ Some(value) => value, None => {} }}", g.leaf(ty)))
    }),
    form("enum.cast", 4, |g, ty| {
        let fieldless = g.definitions.iter().find(|found| found.is_fieldless_enum() && ty.is_int())?.clone();
        Some(format!("{} as {ty}", g.operand(&fieldless)))
    }),
    form("enum.equality", 12, |g, ty| {
        let fieldless = g.definitions.iter().find(|found| found.is_fieldless_enum() && *ty == Ty::Bool)?.clone();
        Some(g.pure(|g| g.fill("`T` == `T`", &fieldless)))
    }),
    form("closure.call", 40, |g, ty| {
        let gives = |found: &Ty| matches!(found, Ty::Closure(_, result) if **result == *ty);
        let closure = g.frame.variables.iter().rposition(|v| gives(&v.ty) && v.access == Access::Read)?;
        Some(g.call_closure(closure))
    }),
];

impl Generator {
    pub(super) fn expression(&mut self, ty: &Ty) -> String {
        let depth = self.frame.depth;
        let mut value = None;
        if self.fuel > 0 && depth < DEPTH && (depth == 0 || self.chance(60)) {
            (self.fuel, self.frame.depth) = (self.fuel - 1, depth + 1);
            value = self.choose(FORMS, ty);
            self.frame.depth = depth;
        }
        let value = value.unwrap_or_else(|| self.leaf(ty));
        if !ty.is_primitive() {
            return value;
        }
        self.sites += 1;
        match ty {
            _ if self.planted_site != Some(self.sites - 1) => value,
            Ty::Float(_) => format!("1.0_{ty} - /* planted */ {}", group(value)),
            _ => format!("! /* planted */ {}", group(value)),
        }
    }

    /// An expression that may stand beside any operator.
    pub(super) fn operand(&mut self, ty: &Ty) -> String {
        group(self.expression(ty))
    }

    pub(super) fn arguments(&mut self, types: &[Ty]) -> Vec<String> {
        types.iter().map(|ty| self.expression(ty)).collect()
    }

    pub(super) fn call_closure(&mut self, variable: usize) -> String {
        let closure = self.frame.variables[variable].clone();
        let Ty::Closure(parameters, _) = &closure.ty else { unreachable!("the caller found a closure") };
        format!("{}({})", closure.name, list(self.arguments(parameters)))
    }

    /// Statements and then a value, through which the variables from `first` on are live. Where `h` is out of reach
    /// the block has its own, and blends it into the value.
    pub(super) fn value_block(&mut self, ty: &Ty, first: usize) -> String {
        self.scoped(|g| {
            let own_hash = !std::mem::replace(&mut g.frame.effects.hash, true);
            let statements = g.statements(1..=2);
            let value = g.expression_using(first, ty);
            if own_hash && (statements.contains("h = ") || value.contains("h = ")) {
                format!("{{\nlet mut h = 0_u64;\n{statements}{}\n}}", g.blend(value, ty, "h"))
            } else {
                format!("{{\n{statements}{value}\n}}")
            }
        })
    }

    /// The block of a helper or a closure, whose parameters are the variables from `first` on.
    pub(super) fn function_body(&mut self, result: &Ty, first: usize) -> String {
        self.scoped(|g| {
            g.frame.effects.returns = Return::Value(result.clone());
            // A function is worth a few operations, however late it comes.
            g.fuel = g.fuel.max(2);
            let depth = std::mem::take(&mut g.frame.depth);
            let body = if g.chance(50) {
                g.value_block(result, first)
            } else {
                format!("{{\n{}\n}}", g.expression_using(first, result))
            };
            g.frame.depth = depth;
            body
        })
    }
}
