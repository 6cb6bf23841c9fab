//! Iterators over ranges and local arrays, of at most a few items.

use super::text::group;
use super::types::{Ty, USIZE};
use super::{Form, Generator, form};

#[derive(Clone)]
pub struct Iter {
    pub text: String,
    pub item: Ty,
    /// Whether it is an `ExactSizeIterator` and a `DoubleEndedIterator`.
    exact: bool,
    reversible: bool,
    /// parloom has no `zip`, `step_by`, `take` or `skip` after `map` or `filter`, and no `enumerate` after `filter`.
    mapped: bool,
    filtered: bool,
}

impl Iter {
    fn new(text: String, item: Ty, exact: bool) -> Self {
        Self { text, item, exact, reversible: true, mapped: false, filtered: false }
    }

    fn then(&self, call: &str) -> Self {
        Self { text: format!("{}.{call}", self.text), ..self.clone() }
    }

    /// An adaptor that goes by position, which must know the length to run backwards.
    fn positional(&self, call: &str) -> Self {
        Self { reversible: self.reversible && self.exact, ..self.then(call) }
    }

    fn is_plain(&self) -> Option<()> {
        (!self.mapped && !self.filtered).then_some(())
    }
}

/// Each takes the item type that would be best.
pub(super) const SOURCES: &[Form<Ty, Iter>] = &[
    form("iterator.range", 4, |g, wanted| Some(g.range(wanted))),
    form("iterator.iter", 4, |g, wanted| {
        let (array, element) = g.array_of(wanted)?;
        Some(Iter::new(format!("{array}.iter()"), Ty::Reference(element.into()), true))
    }),
    form("iterator.into_iter", 2, |g, wanted| {
        let (array, element) = g.array_of(wanted)?;
        Some(Iter::new(format!("{array}.into_iter()"), element, true))
    }),
];

pub(super) const ADAPTORS: &[Form<Iter, Iter>] = &[
    form("iterator.rev", 5, |_, inner| inner.reversible.then(|| inner.then("rev()"))),
    form("iterator.step_by", 3, |g, inner| {
        inner.is_plain()?;
        let step = if g.chance(50) {
            g.rng.usize(1..4).to_string()
        } else {
            g.fill("(`usize` % 3).max(`usize:nonzero` & 5)", &USIZE)
        };
        Some(inner.positional(&format!("step_by({step})")))
    }),
    form("iterator.take", 2, |g, inner| inner.is_plain().map(|()| inner.positional(&g.counted("take")))),
    form("iterator.skip", 2, |g, inner| inner.is_plain().map(|()| inner.positional(&g.counted("skip")))),
    form("iterator.enumerate", 3, |_, inner| {
        let item = Ty::Tuple(vec![USIZE, inner.item.clone()]);
        (!inner.filtered).then(|| Iter { item, ..inner.positional("enumerate()") })
    }),
    form("iterator.zip", 3, |g, inner| {
        inner.is_plain()?;
        let wanted = g.number_type();
        let mut other = g.source(&wanted);
        if g.chance(30) && g.allows("iterator.rev") {
            other = other.then("rev()");
        }
        let (exact, item) = (inner.exact && other.exact, Ty::Tuple(vec![inner.item.clone(), other.item]));
        Some(Iter { exact, item, ..inner.clone() }.positional(&format!("zip({})", other.text)))
    }),
    form("iterator.copied", 4, |_, inner| {
        let Ty::Reference(item) = &inner.item else { return None };
        Some(Iter { item: (**item).clone(), ..inner.then("copied()") })
    }),
    form("iterator.map", 2, |g, inner| {
        let item = g.number_type();
        Some(g.mapped(inner, item))
    }),
    form("iterator.filter", 2, |g, inner| {
        let test = g.lambda(&[Ty::Reference(inner.item.clone().into())], &Ty::Bool);
        Some(Iter { exact: false, filtered: true, ..inner.then(&format!("filter({test})")) })
    }),
];

impl Generator {
    /// The caller keeps what it names from being assigned while it lives.
    pub(super) fn any_iterator(&mut self, wanted: &Ty) -> Iter {
        self.pure(|g| {
            let mut iterator = g.source(wanted);
            for _ in 0..g.pick(&[0, 1, 1, 2, 2, 3]) {
                iterator = g.choose(ADAPTORS, &iterator).unwrap_or(iterator);
            }
            iterator
        })
    }

    pub(super) fn iterator(&mut self, item: &Ty) -> String {
        let iterator = self.any_iterator(item);
        if iterator.item == *item { iterator.text } else { self.mapped(&iterator, item.clone()).text }
    }

    fn source(&mut self, wanted: &Ty) -> Iter {
        self.choose(SOURCES, wanted).unwrap_or_else(|| self.range(wanted))
    }

    fn mapped(&mut self, inner: &Iter, item: Ty) -> Iter {
        let function = self.lambda(std::slice::from_ref(&inner.item), &item);
        Iter { item, mapped: true, ..inner.then(&format!("map({function})")) }
    }

    fn counted(&mut self, adaptor: &str) -> String {
        let count = self.pick(&["1", "2", "`usize` % 4", "`usize` % 4", "`usize`"]);
        format!("{adaptor}({})", self.fill(count, &USIZE))
    }

    /// Of up to six items, which may lie at either end of their type.
    pub(super) fn range(&mut self, wanted: &Ty) -> Iter {
        let ty = if wanted.is_int() { wanted.clone() } else { self.int_type() };
        let template = self.pick(&[
            "0_`=T`..4",
            "1_`=T`..=3",
            "0..(`T` & 3) + 1",
            "0..(`T` & 3) + 2",
            "`T` % 3..(`T` & 3) + 1",
            "`T` % 3..=`T` & 3",
            "`=T`::MAX - (`T` & 3)..=`=T`::MAX",
            "`=T`::MIN..`=T`::MIN + (`T` & 5)",
        ]);
        let Ty::Int(int) = ty else { unreachable!() };
        let exact = if template.contains("..=") { int.bits() <= 16 } else { !ty.to_string().ends_with("64") };
        Iter::new(format!("({})", self.fill(template, &ty)), ty, exact)
    }

    fn array_of(&mut self, wanted: &Ty) -> Option<(String, Ty)> {
        self.needs("type.array")?;
        if self.chance(70)
            && let Some(place) = self.place(&|ty| matches!(ty, Ty::Array(..)))
            && let Ty::Array(element, _) = &place.ty
        {
            return Some((self.read(&place), (**element).clone()));
        }
        let len = self.rng.usize(2..=4);
        Some((group(self.leaf(&wanted.clone().array(len))), wanted.clone()))
    }
}
