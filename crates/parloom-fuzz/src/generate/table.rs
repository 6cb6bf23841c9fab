//! Arrays that any iteration may read, alone or in structs and arrays of views. Their indices are kept in bounds in
//! the many ways that range analysis has to follow.

use super::leaf::sample;
use super::scope::Access;
use super::types::{Ty, USIZE, list};
use super::{Form, Generator, form};

#[derive(Clone)]
pub struct Table {
    /// What is indexed.
    place: String,
    /// The same as a `View`.
    view: String,
    element: Ty,
    shape: Vec<usize>,
}

impl Table {
    fn view_type(&self, lifetime: &str) -> String {
        format!("View<{lifetime}, {}, {}>", self.element, self.shape.len())
    }

    fn seen_as(&self, view: String) -> Self {
        Self { place: view.clone(), view, ..self.clone() }
    }
}

/// Each gives the statements that it needs at the top of the kernel.
pub(super) const DECLARATIONS: &[Form<()>] = &[
    form("view.array", 4, |g, ()| {
        let table = g.new_table(None);
        g.frame.tables.push(table);
        Some(String::new())
    }),
    form("view.neighbours", 1, |g, ()| {
        let (name, ty) = (g.fresh("t"), g.number_type());
        g.before.push(allocation(&name, "[n + 2]", &format!("case.table(n + 2, |r| {})", sample(&ty))));
        let offset = g.rng.usize(1..=2) + usize::from(g.takes_risk());
        Some(g.keep(format!("{name}[i]"), &ty) + &g.keep(format!("{name}[i + {offset}]"), &ty))
    }),
    form("view_array.captured", 1, |g, ()| Some(g.views_in_array(true))),
    form("view_array.built", 1, |g, ()| Some(g.views_in_array(false))),
    form("view_struct.captured", 1, |g, ()| Some(g.views_in_struct(true))),
    form("view_struct.built", 1, |g, ()| Some(g.views_in_struct(false))),
];

pub(super) const READS: &[Form<Ty>] = &[
    form("view.gather", 8, |g, ty| {
        let table = g.table_for(ty)?;
        let index = g.int_type();
        let coordinates = list(table.shape.iter().map(|extent| g.coordinate(&index, *extent)));
        let coordinates = if table.shape.len() > 1 { format!("[{coordinates}]") } else { coordinates };
        Some(converted(format!("{}[{coordinates}]", table.place), &table.element, ty))
    }),
    form("view.tested_index", 4, |g, ty| {
        let table = g.table_for(ty).filter(|table| table.shape.len() == 1)?;
        let (index, place) = (g.int_type(), &table.place);
        let limit = if g.chance(50) { table.shape[0].to_string() } else { format!("{place}.len() as {index}") };
        let test = match (g.takes_risk(), g.rng.bool()) {
            (false, true) => format!("k >= 0 && k < ({limit})"),
            (false, false) => format!("!(k < 0 || ({limit}) <= k)"),
            (true, true) => format!("k >= 0 && k <= ({limit})"),
            (true, false) => format!("k < ({limit})"),
        };
        let read = converted(format!("{place}[k]"), &table.element, ty);
        Some(format!("{{ let k = {}; if {test} {{ {read} }} else {{ {} }} }}", g.expression(&index), g.leaf(ty)))
    }),
    form("view.shape", 4, |g, ty| {
        let table = g.rng.choice(g.frame.tables.clone()).filter(|_| *ty == USIZE)?;
        Some(format!("{}.shape()[{}]", table.place, g.rng.usize(..table.shape.len())))
    }),
    form("view.parameter", 2, |g, ty| {
        let table = g.rng.choice(g.frame.tables.clone()).filter(|_| g.can_nest() && ty.is_concrete())?;
        let (name, index) = (g.fresh("f_"), g.int_type());
        let function = g.function_with(&name, ty, |g| {
            let parameters = format!("view: {}, {}: {index}", table.view_type("'_"), g.binder(&index));
            g.frame.tables.push(table.seen_as("view".into()));
            (parameters, g.load(&table.element))
        });
        g.publish(function);
        Some(format!("{name}({}, {})", table.view, g.expression(&index)))
    }),
];

fn converted(value: String, from: &Ty, to: &Ty) -> String {
    if from == to { value } else { format!("{value} as {to}") }
}

pub fn allocation(name: &str, shape: &str, values: &str) -> String {
    format!("let {name} = Array::from_slice(dev, \"{}\", {shape}, &{values})?;", name.trim_start_matches("mut "))
}

impl Generator {
    fn new_table(&mut self, like: Option<&Table>) -> Table {
        let (element, shape) = like.map(|table| (table.element.clone(), table.shape.clone())).unwrap_or_else(|| {
            let element = if self.chance(70) { self.number_type() } else { self.type_where(Ty::is_storable) };
            (element, (0..self.pick(&[1, 1, 2])).map(|_| self.rng.usize(2..10)).collect())
        });
        let (name, len) = (self.fresh("t"), shape.iter().product::<usize>());
        self.before.push(allocation(
            &name,
            &format!("{shape:?}"),
            &format!("case.table({len}, |r| {})", sample(&element)),
        ));
        Table { view: format!("{name}.view()"), place: name, element, shape }
    }

    /// A statement that reads an element of this type from some table.
    fn load(&mut self, element: &Ty) -> String {
        let value = (READS[0].make)(self, element).expect("the caller has added such a table");
        self.keep(value, element)
    }

    /// Puts a `let` before the launch if it is `captured`, or else gives it.
    fn bind_views(&mut self, name: &str, value: String, captured: bool) -> String {
        let statement = format!("let {name} = {value};\n");
        if !captured {
            return statement;
        }
        self.before.push(statement);
        String::new()
    }

    fn views_in_array(&mut self, captured: bool) -> String {
        let (name, first) = (self.fresh("views"), self.new_table(None));
        let second = self.new_table(Some(&first));
        let binding = self.bind_views(&name, format!("[{}, {}]", first.view, second.view), captured);
        let each = self.scoped(|g| {
            let (head, view) = g.pick(&[("for k_ in 0..2", "@[k_]"), ("for view in @", "view")]);
            let at = g.frame.variables.len();
            g.frame.tables = vec![first.seen_as(view.replace('@', &name))];
            format!("{} {{\n{}{}}}\n", head.replace('@', &name), g.load(&first.element), g.observe(at))
        });
        self.frame.tables = [0, 1].map(|k| first.seen_as(format!("{name}[{k}]"))).into();
        binding + &each
    }

    fn views_in_struct(&mut self, captured: bool) -> String {
        let (ty, name, result) = (self.fresh("Fields"), self.fresh("fields"), self.number_type());
        let (u, w, scale) = (self.new_table(None), self.new_table(None), self.number_type());
        let declared = format!("pub u: {}, pub scale: {scale}, pub w: {}", u.view_type("'a"), w.view_type("'a"));
        self.items.push(format!("#[portable]\n#[derive(Clone, Copy)]\npub struct {ty}<'a> {{ {declared} }}"));
        let expose = |g: &mut Self, owner: &str| {
            g.frame.tables = vec![u.seen_as(format!("{owner}.u")), w.seen_as(format!("{owner}.w"))];
            g.declare_as(owner, &format!("{owner}.scale"), &scale, Access::Read);
        };
        let (helper, borrow) = (self.fresh("f_"), self.pick(&["", "&"]));
        let function = self.function_with(&helper, &result, |g| {
            expose(g, "fields");
            (format!("fields: {borrow}{ty}<'_>, {}: usize", g.binder(&USIZE)), g.load(&w.element))
        });
        self.publish(function);
        let value = if captured { format!("case.shared().{scale}()") } else { self.expression(&scale) };
        let binding =
            self.bind_views(&name, format!("{ty} {{ u: {}, scale: {value}, w: {} }}", u.view, w.view), captured);
        expose(self, &name);
        binding + &self.keep(format!("{helper}({borrow}{name}, i)"), &result)
    }

    fn table_for(&mut self, ty: &Ty) -> Option<Table> {
        let fits = |table: &&Table| table.element == *ty || table.element.is_number() && ty.is_number();
        self.rng.choice(self.frame.tables.iter().filter(fits).collect::<Vec<_>>()).cloned()
    }

    fn coordinate(&mut self, ty: &Ty, extent: usize) -> String {
        let (value, last) = (self.operand(ty), extent - 1 + usize::from(self.takes_risk()));
        match self.rng.u8(..5) {
            0 => format!("{value}.rem_euclid({})", last + 1),
            1 => format!("{value}.clamp(0, {last})"),
            2 => format!("{value} & {last}"),
            3 => format!("({value} as u8 % {}) as {ty}", last + 1),
            _ => format!("{last} - {value}.max(0).min({last})"),
        }
    }
}
