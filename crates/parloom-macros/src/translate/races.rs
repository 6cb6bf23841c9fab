//! Races that the syntax shows, unless the types excuse them. Everything else is left to the check at launch.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Lit, RangeLimits, Result};

use super::{Class, Translator, hidden, ungrouped};

/// What the launch's space looks like where it is written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SpaceSyntax {
    /// `0..1` or `[]`. A function has no space, and counts as this too.
    #[default]
    OneIteration,
    /// Made from such a range, so that along some axis an iteration may have no neighbour.
    Thin,
    Other,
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
                let single = start.zip(end).is_some_and(|(start, end)| end.saturating_sub(start) <= most);
                if single { Self::OneIteration } else { Self::Other }
            }
            Expr::Array(axes) if axes.elems.iter().all(|axis| Self::of(axis) == Self::OneIteration) => {
                Self::OneIteration
            }
            Expr::Array(axes) if axes.elems.iter().any(|axis| Self::of(axis) == Self::OneIteration) => Self::Thin,
            Expr::Call(call) if call.args.iter().any(|argument| Self::of(argument) != Self::Other) => Self::Thin,
            Expr::MethodCall(call) if Self::of(&call.receiver) != Self::Other => Self::Thin,
            _ => Self::Other,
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
    /// Where the next iteration along some axes touches through `other` what this one touches: along how many.
    fn axes_to_neighbour(&self, other: &Self) -> Option<usize> {
        (self.capture == other.capture && self.coordinates.len() == other.coordinates.len()).then_some(())?;
        let mut shifts = HashMap::new();
        for pair in self.coordinates.iter().zip(&other.coordinates) {
            let (Class::Index { axis, offset: x }, Class::Index { axis: same, offset: y }) = pair else { return None };
            let shift = x.checked_sub(*y).filter(|shift| axis == same && (-1..=1).contains(shift))?;
            (*shifts.entry(axis).or_insert(shift) == shift).then_some(())?;
        }
        Some(shifts.values().filter(|shift| **shift != 0).count()).filter(|axes| *axes > 0)
    }

    /// A call that does not compile where `verdict` is a race. rustc points at its argument, which spans this access.
    fn refused_by(&self, refusal: &TokenStream, verdict: &TokenStream) -> TokenStream {
        let mut spans = self.tokens.clone().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        let (name, last) = (hidden("verdict"), spans.last().unwrap_or(first));
        let (start, end) = (quote_spanned!(first=> (#name)), quote_spanned!(last=> .end()));
        quote!(let #name = #verdict; #refusal(#start #end);)
    }
}

impl Translator {
    /// Statements that go before the launch and never run, where `space` holds its space.
    pub fn race_checks(&self, space: &Ident) -> Result<TokenStream> {
        let (Races { space: syntax, accesses, .. }, private) = (&self.races, &self.private);
        let races = quote!(#private::races);
        let probe = |capture: usize, method: &str| {
            let place = &self.captures.as_ref().expect("only a kernel has captures")[capture].place;
            let method = Ident::new(method, place.span());
            let capture = quote_spanned!(place.span()=> #place.#method());
            quote!(#races::Probe(&#capture))
        };
        let mut checks = Vec::new();
        for write in accesses.iter().filter(|access| access.writes) {
            let written = probe(write.capture, "__capture_for_writing");
            if write.coordinates.iter().all(|class| matches!(class, Class::Fixed | Class::Loaded { .. })) {
                let tables = write.coordinates.iter().filter_map(|class| match class {
                    Class::Loaded { capture } => Some(probe(*capture, "__capture")),
                    _ => None,
                });
                let tables: Vec<_> = tables.collect();
                let refusal = if tables.is_empty() { quote!(#races::shared_element) } else { quote!(#races::scatter) };
                checks.push(write.refused_by(&refusal, &quote!(#written.written() #(.unless(#tables.loaded()))*)));
            } else if *syntax == SpaceSyntax::Other {
                let cases =
                    [(1, quote!(neighbour), quote!(odd_neighbours)), (0, quote!(diagonal), quote!(even_neighbours))];
                for (parity, refusal, question) in cases {
                    let is_such =
                        |other: &&Access| write.axes_to_neighbour(other).is_some_and(|axes| axes % 2 == parity);
                    let verdict = quote!(#written.written().unless(#races::Probe(&#space).#question()));
                    let other = accesses.iter().find(is_such);
                    checks.extend(other.map(|other| other.refused_by(&quote!(#races::#refusal), &verdict)));
                }
            }
        }
        if checks.is_empty() {
            return Ok(TokenStream::new());
        }
        Ok(quote! {
            #[allow(warnings, clippy::all, clippy::pedantic)]
            if false {
                use #races::Otherwise as _;
                #(#checks)*
            }
        })
    }
}
