//! Places: variables, captures, fields and elements.

use proc_macro2::Ident;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprIndex, ExprPath, Lit, LitInt, Result, UnOp};

use super::call::is_associated;
use super::capture::capture_name;
use super::desugar::UNTYPED_NONE;
use super::races::{Access, integer_literal};
use super::scope::is_capitalised;
use super::{Class, Origin, Translated, Translator, at, hidden, line, member_tree, private_at, refuse, ungrouped};

/// What is about to be done to a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    /// It is assigned, or a field of it is.
    Assign,
    /// It is borrowed mutably, or an element of it is written.
    Modify,
    /// A method is called on it, which rustc may find to take `&mut self`.
    Call,
    /// A method is called on it that atomic cells have. Anything else is only read.
    Atomic,
}

impl Use {
    fn writes(self) -> bool {
        matches!(self, Self::Assign | Self::Modify)
    }
}

/// The name that a place starts from.
fn root(place: &Expr) -> Option<&ExprPath> {
    match ungrouped(place) {
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Index(ExprIndex { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: inner, .. }) => root(inner),
        Expr::Path(path) => Some(path),
        _ => None,
    }
}

fn is_in_element(place: &Expr) -> bool {
    match ungrouped(place) {
        Expr::Field(field) => is_in_element(&field.base),
        other => matches!(other, Expr::Index(_)),
    }
}

impl Translator {
    /// Gives `None` where `expr` is not a place.
    pub(super) fn place(&mut self, expr: &Expr, usage: Use) -> Result<Option<Translated>> {
        if let Some(number) = self.capture(expr, usage.writes()) {
            if usage == Use::Assign {
                return refuse(
                    expr,
                    "every iteration would write this captured variable; combine the values with `parallel_reduce!`, \
                     or write to an element of an array",
                );
            }
            let (mut name, number) = (capture_name(number), number as u32);
            name.set_span(name.span().located_at(syn::spanned::Spanned::span(expr)));
            return Ok(Some(Translated {
                host: quote!(#name),
                tree: quote!(Expr::Capture(#number)),
                class: Class::Fixed,
            }));
        }
        Ok(Some(match ungrouped(expr) {
            Expr::Path(path) => self.path(path, usage)?,
            Expr::Field(field) => {
                let Translated { host, tree, class } = self.place_or_value(&field.base, usage)?;
                let (member, member_tree) = (&field.member, member_tree(&field.member));
                let tree = quote!(Expr::Field { base: &#tree, member: #member_tree });
                let whole = hidden("whole");
                let host = if usage == Use::Atomic && is_in_element(&field.base) {
                    quote!((*#host.__field(|#whole| &#whole.#member)))
                } else {
                    quote!(#host.#member)
                };
                Translated { host, tree, class: class.with(Class::Fixed) }
            }
            Expr::Unary(syn::ExprUnary { op: star @ UnOp::Deref(_), expr, .. }) => {
                let Translated { host, tree, class } = self.place_or_value(expr, usage)?;
                Translated { host: quote!((#star #host)), tree: quote!(Expr::Deref(&#tree)), class }
            }
            Expr::Index(index) => self.element(index, usage)?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn place_or_value(&mut self, expr: &Expr, usage: Use) -> Result<Translated> {
        self.place(expr, usage)?.map_or_else(|| self.value(ungrouped(expr)), Ok)
    }

    /// Whether a place is part of one of the body's own variables.
    pub(super) fn is_local(&self, place: &Expr) -> bool {
        root(place).is_some_and(|root| self.is_variable(root))
    }

    /// Whether a place is part of a capture.
    pub(super) fn is_captured(&self, place: &Expr) -> bool {
        let is_variable = |name: &Ident| !self.scopes.is_bound(name) && !is_capitalised(name);
        self.captures.is_some() && root(place).and_then(|root| root.path.get_ident()).is_some_and(is_variable)
    }

    fn path(&mut self, path: &ExprPath, usage: Use) -> Result<Translated> {
        let name = path.path.get_ident().filter(|_| path.qself.is_none());
        if let Some(binding) = name.and_then(|name| self.scopes.resolve(name)) {
            let (host, variable) = (binding.renamed.as_ref().or(name).to_token_stream(), binding.variable);
            return Ok(Translated { host, tree: quote!(Expr::Variable(#variable)), class: binding.class });
        }
        if usage.writes() {
            return refuse(path, "a kernel cannot change a constant or a static; pass it an array to write to");
        }
        if let Some(none) = name.filter(|name| *name == "None" || *name == UNTYPED_NONE) {
            return Ok(self.none(none));
        }
        // A variant's type may be left to inference, and a function has no `unsafe` block around it.
        let is_variant = |name: &Ident| is_capitalised(name) && name.to_string().contains(char::is_lowercase);
        let could_be_static = !is_associated(path) && path.path.segments.iter().all(|part| !is_variant(&part.ident));
        if self.captures.is_some() && could_be_static {
            self.scopes.use_constant(path);
        }
        Ok(self.constant(path, Class::Fixed))
    }

    fn none(&mut self, name: &Ident) -> Translated {
        let (host, payload) = if name == UNTYPED_NONE || self.origin == Origin::Library {
            (quote_spanned!(name.span()=> ::core::option::Option::None), quote!(None))
        } else {
            self.scopes.use_option(name);
            let (entry, slot) = self.slot(name.span(), "payload", quote!());
            let (slot, private) = (self.erased(&slot), &self.private);
            (quote_spanned!(name.span()=> #private::Slot::none(#slot)), quote!(Some(#entry)))
        };
        Translated { host, tree: quote!(Expr::None(#payload)), class: Class::Fixed }
    }

    /// A bare literal is given a type. rustc would leave it open to the end of the body, and visit it at every step.
    fn coordinate(&mut self, coordinate: &Expr) -> Result<Translated> {
        match ungrouped(coordinate) {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. })
                if int.suffix().is_empty() && integer_literal(coordinate) >= Some(0) =>
            {
                Ok(self.constant(LitInt::new(&format!("{}_usize", int.base10_digits()), int.span()), Class::Fixed))
            }
            _ => self.expr(coordinate),
        }
    }

    fn element(&mut self, expr: &ExprIndex, usage: Use) -> Result<Translated> {
        let (writes, span, private) =
            (usage.writes(), expr.bracket_token.span.join(), private_at(at(expr.bracket_token.span.join())));
        let base = self.place_or_value(&expr.expr, if writes { Use::Modify } else { usage })?;
        let (index, coordinates) = match ungrouped(&expr.index) {
            // Each coordinate may have its own type.
            Expr::Array(array) => {
                let items = array.elems.iter().map(|item| self.coordinate(item)).collect::<Result<Vec<_>>>()?;
                let (hosts, trees) = (items.iter().map(|item| &item.host), items.iter().map(|item| &item.tree));
                let host = if items.is_empty() {
                    quote!([0_usize; 0])
                } else {
                    quote_spanned!(at(span)=> [#(#private::coordinate(#hosts)),*])
                };
                let classes: Vec<_> = items.iter().map(|item| item.class).collect();
                let class = Class::of_all(classes.iter().copied());
                (Translated { host, tree: quote!(Expr::Array(&[#(#trees),*])), class }, classes)
            }
            Expr::Range(range) => return refuse(range, "a kernel cannot slice; take the slice before the launch"),
            index => self.coordinate(index).map(|index| {
                let class = index.class;
                (index, vec![class])
            })?,
        };
        let capture = self.capture(&expr.expr, writes);
        if let Some(capture) = capture {
            self.races.record(Access { capture, writes, coordinates, tokens: expr.to_token_stream() });
        }
        let (context, checking) = index.class.checking();
        let method = Ident::new(if writes { "__element_mut" } else { "__element" }, span);
        let (base_host, base_tree, index_host, index_tree, line) =
            (base.host, base.tree, index.host, index.tree, line(span));
        let host = if usage == Use::Call {
            // Only Rust's own indexing borrows mutably or not as the method turns out to need.
            quote_spanned!(span=> (#base_host)[#private::Key(#context, #index_host)])
        } else {
            let call = quote_spanned!(span=> #base_host.#method(#context, #index_host));
            quote_spanned!(at(span)=> (*#call))
        };
        Ok(Translated {
            host,
            tree: quote!(Expr::Index { base: &#base_tree, index: &#index_tree, checking: #checking, line: #line }),
            class: capture.map_or(Class::Opaque, |capture| Class::Loaded { capture }),
        })
    }
}
