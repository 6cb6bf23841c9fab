//! Calls of generic helpers. Each is called at two types or sizes, where the result allows it.

use super::scope::Access;
use super::text::group;
use super::types::{FLOATS, I32, Ty, USIZE, list};
use super::{Form, Generator, form};

pub(super) const FORMS: &[Form<Ty>] = &[
    form("generic.number", 4, |g, ty| ty.is_number().then(|| g.call_numeric(ty, false))),
    form("generic.real", 10, |g, ty| matches!(ty, Ty::Float(_)).then(|| g.call_numeric(ty, true))),
    form("generic.const", 3, |g, ty| g.allows("type.array").then(|| g.call_const_generic(ty))),
    form("generic.trait", 3, |g, ty| g.allows("type.struct").then(|| g.call_through_trait(ty))),
];

impl Generator {
    fn call_numeric(&mut self, ty: &Ty, real: bool) -> String {
        let (name, generic) = (self.fresh("f_"), Ty::Generic { real });
        let header = format!("{name}<T: {}>", if real { "Real" } else { "Number" });
        let function = self.function(&header, &generic, |g| g.parameters(&[generic.clone(), generic.clone()]));
        self.publish(function);
        let other = if real { self.pick(&FLOATS) } else { self.number_type() };
        let [first, second] = [ty, &other].map(|ty| self.fill(&format!("{name}(`T:tiny`, `T:tiny`)"), ty));
        format!("{first} {} {second} as {ty}", if ty.is_int() { "^" } else { "+" })
    }

    fn call_const_generic(&mut self, ty: &Ty) -> String {
        let (name, element) = (self.fresh("f_"), self.number_type());
        let function = self.function_with(&format!("{name}<const N: usize, const K: i32>"), ty, |g| {
            g.declare_as("N", "N", &USIZE, Access::Read);
            g.declare_as("K", "K", &I32, Access::Read);
            let (first, total) = (g.frame.variables.len(), g.declare(ty, Access::Write));
            let step = g.scoped(|g| {
                g.declare_as("items", "items[j]", &element, Access::Read);
                g.expression_using(first, ty)
            });
            g.frame.variables[first].unobserved = true;
            (format!("items: [{element}; N], mut {total}: {ty}"), format!("for j in 0..N {{\n{total} = {step};\n}}\n"))
        });
        self.publish(function);
        let start = self.expression(ty);
        [self.rng.usize(1..3), 3].into_iter().fold(start, |inner, len| {
            let items = list((0..len).map(|_| self.leaf(&element)));
            format!("{name}::<{len}, {}>([{items}], {inner})", self.rng.i32(-2..9))
        })
    }

    /// A trait with a required and a provided method, two `impl`s of it, and a helper that takes either.
    fn call_through_trait(&mut self, ty: &Ty) -> String {
        let (name, user, number) = (self.fresh("Functor"), self.fresh("f_"), self.number_type());
        let provided = self.function_with("provided", ty, |g| {
            let parameter = g.declare(&number, Access::Read);
            (format!("&self, {parameter}: {number}"), g.keep(format!("self.required({parameter})"), ty))
        });
        // The methods have names of their own, since a struct may implement several such traits.
        let unique = |text: String| {
            text.replace("required(", &format!("required_{user}(")).replace("provided(", &format!("provided_{user}("))
        };
        let required = format!("fn required(&self, x: {number}) -> {ty};");
        self.items.push(unique(format!("#[portable]\npub trait {name} {{\n{required}\n{provided}\n}}")));
        let (parameter, borrow) =
            self.pick(&[("<P: @>(functor: P", ""), ("<P: @>(functor: &P", "&"), ("(functor: &impl @", "&")]);
        let parameter = parameter.replace('@', &name);
        self.publish(unique(format!("fn {user}{parameter}, x: {number}) -> {ty} {{\nfunctor.provided(x)\n}}")));

        let owners = [self.struct_type().expect("the form allows structs"), self.define_struct()];
        let [first, second] = owners.map(|owner| {
            let method = self.function("required", ty, |g| {
                g.declare_as("self", "(*self)", &owner, Access::Read);
                format!("&self, {}", g.parameters(std::slice::from_ref(&number)))
            });
            self.items.push(unique(format!("#[portable]\nimpl {name} for {owner} {{\n{method}\n}}")));
            self.pure(|g| (group(g.leaf(&owner)), g.expression(&number)))
        });
        let through_helper = format!("{user}({borrow}{}, {})", first.0, first.1);
        let direct = unique(format!("{}.required({})", second.0, second.1));
        format!("if {} {{ {through_helper} }} else {{ {direct} }}", self.operand(&Ty::Bool))
    }
}
