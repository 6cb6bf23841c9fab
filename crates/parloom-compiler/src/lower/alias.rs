//! Refuses a use of a variable that was overwritten since a closure, iterator or reference was made from it.
//!
//! Here those all go on reading the variable. Rust allows the overwrite where they do not: a closure has moved the old
//! value, or the variable held a shared reference and they borrow from behind it. In any other kernel the borrow
//! checker has ruled it out.

use std::collections::BTreeMap;

use super::place::Place;
use super::storage::Storage;
use super::{Lowered, Lowering, Stop, Value};
use crate::ir::LocalId;
use crate::refusal::{Location, Refusal};

const OVERWRITTEN: &str = "this uses a variable that was assigned after a closure, iterator or reference was made from \
    it; copy the variable with `let` first, and use the copy there";

/// Counts the names, closures and calls that have been evaluated.
pub(super) type Time = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// Through a name, or into a closure, that was evaluated at this time.
    At(Time),
    /// To one of the items that a pattern takes apart, which do not overlap.
    Item(usize),
    /// Into a call that began at this time. Rust lets the later arguments borrow from a `&mut` argument until then.
    Call(Time),
}

/// How a place was reached from its variable.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Route(Vec<Step>);

impl Route {
    /// When this route left the other, if it did so before the other went on.
    fn left_before(&self, other: &Self) -> Option<Time> {
        let fork = self.0.iter().zip(&other.0).position(|(own, others)| own != others)?;
        match (self.0[fork], &other.0[fork..]) {
            (Step::At(own), &[Step::At(_), Step::Call(others), ..] | &[Step::At(others), ..]) => {
                (own < others).then_some(own)
            }
            _ => None,
        }
    }
}

/// For each local, the latest routes by which it may have been written on the way to the code in hand.
#[derive(Clone, Default)]
pub(super) struct Writes(BTreeMap<LocalId, Vec<Route>>);

impl Writes {
    fn add(&mut self, local: LocalId, route: &Route) {
        let routes = self.0.entry(local).or_default();
        if routes.iter().all(|known| known != route && route.left_before(known).is_none()) {
            routes.retain(|known| known.left_before(route).is_none());
            routes.push(route.clone());
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(local, routes)| routes.iter().for_each(|route| self.add(*local, route)));
    }

    /// Refuses a use by a route that was taken before `time`, and before a write.
    fn check(&self, Use { local, route, location }: &Use, time: Time) -> Lowered<()> {
        let mut writes = self.0.get(local).into_iter().flatten();
        if writes.any(|write| route.left_before(write).is_some_and(|left| left < time)) {
            return Err(Stop::Refused(Refusal::Rule { location: *location, reason: OVERWRITTEN }));
        }
        Ok(())
    }
}

struct Use {
    local: LocalId,
    route: Route,
    location: Location,
}

#[derive(Default)]
pub(super) struct Aliases {
    pub writes: Writes,
    uses: Vec<Use>,
    time: Time,
}

impl Aliases {
    pub fn now(&mut self) -> Time {
        self.time += 1;
        self.time - 1
    }
}

impl Lowering<'_> {
    pub(super) fn note_use(&mut self, storage: &Storage, route: &Route) -> Lowered<()> {
        storage.locals().into_iter().try_for_each(|local| {
            let this = Use { local, route: route.clone(), location: self.location() };
            self.aliases.writes.check(&this, Time::MAX).map(|()| self.aliases.uses.push(this))
        })
    }

    pub(super) fn note_write(&mut self, storage: &Storage, route: &Route) -> Lowered<()> {
        self.note_use(storage, route)?;
        storage.locals().into_iter().for_each(|local| self.aliases.writes.add(local, route));
        Ok(())
    }

    /// For the arguments of a call, once all have been evaluated.
    pub(super) fn note_call(&mut self, arguments: &mut [Value]) {
        let call = Step::Call(self.aliases.now());
        let references = arguments.iter_mut().filter(|argument| argument.is_mutable_reference());
        references.for_each(|reference| reference.reach_by(&[call]));
    }

    /// Lowers the body of a loop, whose uses come after the writes of the trip before.
    pub(super) fn repeated<T>(&mut self, body: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let (first, start) = (self.aliases.uses.len(), self.aliases.time);
        let body = body(self)?;
        self.aliases.uses[first..].iter().try_for_each(|each| self.aliases.writes.check(each, start))?;
        Ok(body)
    }
}

impl Place {
    /// Extends the route of every local that this place is or refers to.
    pub(super) fn reach_by(&mut self, steps: &[Step]) {
        match self {
            Self::Value(value) => value.reach_by(steps),
            Self::Local { storage, route, .. } => {
                route.0.extend(steps);
                storage.reach_by(steps);
            }
            Self::Items(places) | Self::Choice(_, places) => places.iter_mut().for_each(|place| place.reach_by(steps)),
            Self::Captured(_) | Self::Element { .. } | Self::Undefined => {}
        }
    }
}

impl Value {
    fn reach_by(&mut self, steps: &[Step]) {
        match self {
            Self::MutRef(place) => place.reach_by(steps),
            Self::Record(fields) => fields.iter_mut().for_each(|(_, field)| field.reach_by(steps)),
            Self::Array(items) | Self::Choice(_, items) => items.iter_mut().for_each(|item| item.reach_by(steps)),
            _ => {}
        }
    }
}

impl Storage {
    fn reach_by(&mut self, steps: &[Step]) {
        match self {
            Self::Fixed(value) => value.reach_by(steps),
            Self::Record(fields) => fields.iter_mut().for_each(|(_, field)| field.reach_by(steps)),
            Self::Items(items) => items.iter_mut().for_each(|item| item.reach_by(steps)),
            Self::Scalar(_) | Self::Array { .. } => {}
        }
    }

    fn locals(&self) -> Vec<LocalId> {
        match self {
            Self::Scalar(local) => vec![*local],
            Self::Record(fields) => fields.iter().flat_map(|(_, field)| field.locals()).collect(),
            Self::Array { element, .. } => element.locals(),
            Self::Items(items) => items.iter().flat_map(Self::locals).collect(),
            Self::Fixed(_) => Vec::new(),
        }
    }
}
