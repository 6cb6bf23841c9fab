//! What is in scope, and what the borrow checker will allow of it.

use super::Generator;
use super::table::Table;
use super::text::mentions;
use super::types::Ty;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Shadowed, or borrowed mutably.
    Hidden,
    Read,
    Write,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// The place that holds its value, such as `(*v3)` for a reference.
    pub place: String,
    pub ty: Ty,
    pub access: Access,
    /// Nothing has read it, or it has been assigned, so its value has still to reach the outputs.
    pub unobserved: bool,
    pub written: bool,
}

/// A variable or a part of one.
#[derive(Clone)]
pub struct Place {
    pub variable: usize,
    /// Each projection, with the length of the array if it is an index.
    pub path: Vec<(String, Option<usize>)>,
    pub ty: Ty,
}

/// What `break` can leave.
#[derive(Clone)]
pub struct Target {
    pub label: Option<String>,
    pub is_loop: bool,
    pub value: Option<Ty>,
}

#[derive(Clone, Default)]
pub enum Return {
    #[default]
    Forbidden,
    Nothing,
    Value(Ty),
}

/// The effects that an expression may have, other than assignment.
#[derive(Clone, Default)]
pub struct Effects {
    /// Whether the hash `h` can be assigned.
    pub hash: bool,
    pub targets: Vec<Target>,
    pub returns: Return,
}

/// The state of one function.
#[derive(Default)]
pub struct Frame {
    pub variables: Vec<Variable>,
    pub tables: Vec<Table>,
    pub effects: Effects,
    /// Operations around this point, in the current statement.
    pub depth: u32,
    /// Blocks around this point, counting those of the callers.
    pub nesting: u32,
}

impl Generator {
    pub(super) fn declare_as(&mut self, name: &str, place: &str, ty: &Ty, access: Access) {
        let (name, place, ty) = (name.to_owned(), place.to_owned(), ty.clone());
        self.frame.variables.push(Variable { name, place, ty, access, unobserved: true, written: false });
    }

    pub(super) fn declare(&mut self, ty: &Ty, access: Access) -> String {
        let name = self.fresh("v");
        self.declare_as(&name, &name, ty, access);
        name
    }

    pub(super) fn declare_reference(&mut self, ty: &Ty, access: Access) -> String {
        let name = self.fresh("r");
        self.declare_as(&name, &format!("(*{name})"), ty, access);
        name
    }

    /// Ends the variables and borrows that `inner` begins.
    pub(super) fn scoped<R>(&mut self, inner: impl FnOnce(&mut Self) -> R) -> R {
        let accesses: Vec<_> = self.frame.variables.iter().map(|variable| variable.access).collect();
        let (effects, tables) = (self.frame.effects.clone(), self.frame.tables.len());
        let made = inner(self);
        self.frame.variables.truncate(accesses.len());
        self.frame.variables.iter_mut().zip(accesses).for_each(|(variable, access)| variable.access = access);
        self.frame.tables.truncate(tables);
        self.frame.effects = effects;
        made
    }

    /// For code that may only read what is outside it: a closure, a guard, or an operand beside a borrow.
    pub(super) fn pure<R>(&mut self, inner: impl FnOnce(&mut Self) -> R) -> R {
        self.scoped(|g| {
            g.frame.effects = Effects::default();
            (0..g.frame.variables.len()).for_each(|variable| g.freeze(variable));
            inner(g)
        })
    }

    pub(super) fn freeze(&mut self, variable: usize) {
        let access = &mut self.frame.variables[variable].access;
        if *access == Access::Write {
            *access = Access::Read;
        }
    }

    /// Until the scope ends, nothing assigns the variables that `borrower` names.
    pub(super) fn freeze_all_in(&mut self, borrower: &str) {
        for variable in 0..self.frame.variables.len() {
            if mentions(borrower, &self.frame.variables[variable].name) {
                self.freeze(variable);
            }
        }
    }

    pub(super) fn hide(&mut self, variable: usize) {
        self.frame.variables[variable].access = Access::Hidden;
    }

    /// Runs `inner` as the body of a helper.
    pub(super) fn in_new_frame<R>(&mut self, inner: impl FnOnce(&mut Self) -> R) -> R {
        let frame = Frame { nesting: self.frame.nesting + 1, ..Frame::default() };
        let caller = std::mem::replace(&mut self.frame, frame);
        let made = inner(self);
        self.frame = caller;
        made
    }

    pub(super) fn place(&mut self, test: &dyn Fn(&Ty) -> bool) -> Option<Place> {
        self.find_place(&[Access::Read, Access::Write], test)
    }

    pub(super) fn writable_place(&mut self, test: &dyn Fn(&Ty) -> bool) -> Option<Place> {
        self.find_place(&[Access::Write], test)
    }

    /// Favours variables that are recent or unread.
    fn find_place(&mut self, accesses: &[Access], test: &dyn Fn(&Ty) -> bool) -> Option<Place> {
        let (mut found, mut open) = (Vec::new(), Vec::new());
        for (variable, Variable { ty, access, unobserved, .. }) in self.frame.variables.iter().enumerate() {
            if accesses.contains(access) && !matches!(ty, Ty::Closure(..)) {
                let weight = (8 + variable as u32) * if *unobserved { 16 } else { 4 };
                open.push((Place { variable, path: Vec::new(), ty: ty.clone() }, weight));
            }
        }
        while let Some((place, weight)) = open.pop() {
            let len = if let Ty::Array(_, len) = place.ty { Some(len) } else { None };
            for (step, ty) in place.ty.projections() {
                let path = [&place.path[..], &[(step, len)]].concat();
                open.push((Place { variable: place.variable, path, ty }, weight / 2));
            }
            if test(&place.ty) {
                found.push((place, weight));
            }
        }
        let at = self.weighted(found.iter().map(|(_, weight)| *weight))?;
        Some(found.swap_remove(at).0)
    }

    pub(super) fn read(&mut self, place: &Place) -> String {
        let variable = &mut self.frame.variables[place.variable];
        variable.unobserved &= variable.written || !place.path.is_empty();
        self.spell_place(place)
    }

    pub(super) fn write(&mut self, place: &Place) -> String {
        let variable = &mut self.frame.variables[place.variable];
        (variable.unobserved, variable.written) = (true, true);
        self.spell_place(place)
    }

    fn spell_place(&mut self, place: &Place) -> String {
        let Variable { name, place: root, .. } = self.frame.variables[place.variable].clone();
        let auto_deref = root.starts_with("(*") && !place.path.is_empty() && self.chance(70);
        let mut text = if auto_deref { name } else { root };
        for (step, len) in &place.path {
            text += &match len {
                Some(len) if self.fuel > 0 && self.chance(50) => self.scoped(|g| {
                    g.fuel -= 1;
                    g.hide(place.variable);
                    format!("[{}]", g.index(*len))
                }),
                _ => step.clone(),
            };
        }
        text
    }
}
