//! Races that the syntax alone shows. Everything else is left to the check at launch.

use proc_macro2::TokenStream;
use syn::{Expr, Lit, RangeLimits, Result};

use super::{Class, Translator, refuse, ungrouped};

/// What the launch's space looks like where it is written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SpaceSyntax {
    /// `0..1` or `[]`. A function has no space, and counts as this too.
    #[default]
    OneIteration,
    /// A range, or an array of ranges, so that neighbouring indices both occur.
    Ranges,
    Unknown,
}

/// An access to a captured array that every iteration makes.
pub struct Access {
    pub capture: usize,
    pub writes: bool,
    pub coordinates: Vec<Class>,
    pub tokens: TokenStream,
}

#[derive(Default)]
pub struct Races {
    space: SpaceSyntax,
    accesses: Vec<Access>,
    /// How many branches, loops and closures enclose the code in hand. An early exit raises it for good.
    pub uncertainty: usize,
}

pub fn integer_literal(expr: &Expr) -> Option<i64> {
    if let Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) = ungrouped(expr) {
        int.base10_parse().ok()
    } else {
        None
    }
}

impl SpaceSyntax {
    pub fn of(space: &Expr) -> Self {
        match ungrouped(space) {
            Expr::Range(range) => {
                let [start, end] = [&range.start, &range.end].map(|bound| bound.as_deref().and_then(integer_literal));
                let most = i64::from(matches!(range.limits, RangeLimits::HalfOpen(_)));
                let single = start.zip(end).is_some_and(|(start, end)| end - start <= most);
                if single { Self::OneIteration } else { Self::Ranges }
            }
            Expr::Array(axes) if axes.elems.iter().all(|axis| Self::of(axis) == Self::OneIteration) => {
                Self::OneIteration
            }
            Expr::Array(axes) if axes.elems.iter().all(|axis| Self::of(axis) == Self::Ranges) => Self::Ranges,
            _ => Self::Unknown,
        }
    }
}

impl Races {
    pub fn over(space: SpaceSyntax) -> Self {
        Self { space, ..Self::default() }
    }

    pub fn record(&mut self, access: Access) {
        if self.uncertainty == 0 && self.space != SpaceSyntax::OneIteration {
            self.accesses.push(access);
        }
    }
}

impl Access {
    /// Whether the next iteration along some axes touches through `other` what this one touches.
    fn neighbours(&self, other: &Self) -> bool {
        let adjacent = |pair: (&Class, &Class)| match pair {
            (Class::Index { axis: a, offset: x }, Class::Index { axis: b, offset: y }) => a == b && x.abs_diff(*y) <= 1,
            _ => false,
        };
        self.capture == other.capture
            && self.coordinates != other.coordinates
            && self.coordinates.iter().zip(&other.coordinates).all(adjacent)
    }
}

impl Translator {
    /// Statements that go before the launch, where `_space_name` holds the value of `_space`.
    pub fn race_checks(&self, _space: &Expr, _space_name: &proc_macro2::Ident) -> Result<TokenStream> {
        let Races { space, accesses, .. } = &self.races;
        for write in accesses.iter().filter(|access| access.writes) {
            if write.coordinates.iter().all(|class| *class == Class::Fixed) {
                return refuse(
                    &write.tokens,
                    "every iteration writes this one element; combine the values with `parallel_reduce!`, \
                     or update it through the array's `atomic()` view",
                );
            }
            if write.coordinates.iter().all(|class| matches!(class, Class::Fixed | Class::Loaded { .. })) {
                return refuse(
                    &write.tokens,
                    "this index is loaded from an array, so two iterations may write one element; \
                     write through the array's `atomic()` view",
                );
            }
            if let Some(other) = accesses.iter().find(|other| *space == SpaceSyntax::Ranges && write.neighbours(other))
            {
                return refuse(
                    &other.tokens,
                    "a neighbouring iteration writes this element; write the results to a second array",
                );
            }
        }
        Ok(TokenStream::new())
    }
}
