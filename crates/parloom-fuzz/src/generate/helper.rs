//! Calls of `#[portable]` functions, methods and operators, each written when it is first wanted.

use super::borrow::visibly_mutable;
use super::scope::Access;
use super::types::{Ty, list};
use super::{Form, Generator, form};

/// A function that takes its parameters by value.
#[derive(Clone)]
pub struct Helper {
    name: String,
    parameters: Vec<Ty>,
    result: Ty,
}

pub(super) const FORMS: &[Form<Ty>] = &[
    form("helper.function", 6, |g, ty| Some(g.call_new_function(ty))),
    form("helper.called_again", 12, |g, ty| {
        let helper = g.rng.choice(g.helpers.iter().filter(|helper| helper.result == *ty).collect::<Vec<_>>())?.clone();
        Some(format!("{}({})", helper.name, list(g.arguments(&helper.parameters))))
    }),
    form("helper.shared_reference", 2, |g, ty| g.call_with_reference(ty, Access::Read, "&")),
    form("helper.mutable_reference", 5, |g, ty| g.call_with_reference(ty, Access::Write, "&mut ")),
    form("helper.method", 3, |g, ty| {
        let (owner, name, parameter) = (g.struct_type()?, g.fresh("method"), g.small_type());
        let (receiver, place) = g.pick(&[("self", "self"), ("&self", "(*self)")]);
        let method = g.function(&name, ty, |g| {
            g.declare_as("self", place, &owner, Access::Read);
            format!("{receiver}, {}", g.parameters(std::slice::from_ref(&parameter)))
        });
        g.items.push(format!("#[portable]\nimpl {owner} {{\npub {method}\n}}"));
        Some(g.pure(|g| format!("{}.{name}({})", g.operand(&owner), g.expression(&parameter))))
    }),
    form("helper.mutating_method", 8, |g, ty| {
        g.borrowing(
            Access::Write,
            |ty| matches!(ty, Ty::Struct(_)),
            |g, receiver, owner| {
                let (name, parameters) = (g.fresh("method"), g.parameter_types());
                let method = g.function(&name, ty, |g| {
                    g.declare_as("self", "(*self)", owner, Access::Write);
                    format!("&mut self, {}", g.parameters(&parameters))
                });
                g.items.push(format!("#[portable]\nimpl {owner} {{\npub {method}\n}}"));
                format!("{}.{name}({})", visibly_mutable(receiver), list(g.arguments(&parameters)))
            },
        )
    }),
    form("helper.associated_function", 10, |g, ty| {
        let name = matches!(ty, Ty::Struct(_) | Ty::Enum(_)).then(|| g.fresh("new"))?;
        let parameters = g.parameter_types();
        let function = g.function(&name, ty, |g| g.parameters(&parameters));
        g.items.push(format!("#[portable]\nimpl {ty} {{\npub {function}\n}}"));
        Some(format!("{ty}::{name}({})", list(g.arguments(&parameters))))
    }),
    form("helper.operator", 2, |g, ty| {
        // A struct of its own, so that no two `impl`s meet.
        let (owner, right) = (g.allows("type.struct").then(|| g.define_struct())?, g.number_type());
        let (name, symbol) = g.pick(&[("Add", "+"), ("Mul", "*"), ("Div", "/"), ("BitXor", "^"), ("Shl", "<<")]);
        let method = g.function(&name.to_lowercase(), ty, |g| {
            g.declare_as("self", "self", &owner, Access::Read);
            format!("self, {}", g.parameters(std::slice::from_ref(&right)))
        });
        g.items.push(format!(
            "#[portable]\nimpl std::ops::{name}<{right}> for {owner} {{\ntype Output = {ty};\n{method}\n}}"
        ));
        Some(format!("{} {symbol} {}", super::text::group(g.leaf(&owner)), g.operand(&right)))
    }),
    form("helper.impl_fn", 3, |g, ty| Some(g.call_with_closure(ty, "impl ", ""))),
    form("helper.dyn_fn", 1, |g, ty| Some(g.call_with_closure(ty, "&dyn ", "&"))),
];

impl Generator {
    /// A function from `fn` on. `parameters` declares them and gives their text. The first is assigned if it is mutable.
    pub(super) fn function(&mut self, name: &str, result: &Ty, parameters: impl FnOnce(&mut Self) -> String) -> String {
        self.function_with(name, result, |g| (parameters(g), g.assign_from(0)))
    }

    /// The same, but `start` gives the first statements too.
    pub(super) fn function_with(
        &mut self,
        name: &str,
        result: &Ty,
        start: impl FnOnce(&mut Self) -> (String, String),
    ) -> String {
        self.in_new_frame(|g| {
            let (parameters, statements) = start(g);
            format!("fn {name}({parameters}) -> {result} {{\n{statements}{}", &g.function_body(result, 0)[2..])
        })
    }

    pub(super) fn publish(&mut self, function: String) {
        self.items.push(format!("#[portable]\npub {function}"));
    }

    pub(super) fn parameters(&mut self, types: &[Ty]) -> String {
        list(types.iter().map(|ty| format!("{}: {ty}", self.binder(ty))))
    }

    /// A `let` for `value`.
    pub(super) fn keep(&mut self, value: String, ty: &Ty) -> String {
        format!("let {} = {value};\n", self.declare(ty, Access::Read))
    }

    pub(super) fn call_new_function(&mut self, result: &Ty) -> String {
        let (name, parameters) = (self.fresh("f_"), self.parameter_types());
        let function = self.function(&name, result, |g| g.parameters(&parameters));
        self.publish(function);
        let call = format!("{name}({})", list(self.arguments(&parameters)));
        self.helpers.push(Helper { name, parameters, result: result.clone() });
        call
    }

    fn call_with_reference(&mut self, result: &Ty, access: Access, borrow: &str) -> Option<String> {
        self.borrowing(access, Ty::is_concrete, |g, place, ty| {
            let (name, parameters) = (g.fresh("f_"), g.parameter_types());
            let function = g.function(&name, result, |g| {
                format!("{}: {borrow}{ty}, {}", g.declare_reference(ty, access), g.parameters(&parameters))
            });
            g.publish(function);
            format!("{name}({borrow}{place}, {})", list(g.arguments(&parameters)))
        })
    }

    fn call_with_closure(&mut self, result: &Ty, keyword: &str, borrow: &str) -> String {
        let (name, parameters, gives) = (self.fresh("f_"), self.parameter_types(), self.small_type());
        let (closure, number) = (Ty::Closure(parameters.clone(), gives.clone().into()), self.number_type());
        let function = self.function_with(&name, result, |g| {
            let all =
                format!("{}: {keyword}{closure}, {}: {number}", g.declare(&closure, Access::Read), g.binder(&number));
            let call = g.call_closure(0);
            (all, g.keep(call, &gives))
        });
        self.publish(function);
        self.pure(|g| format!("{name}({borrow}{}, {})", g.lambda(&parameters, &gives), g.expression(&number)))
    }
}
