//! Captures: the free places of a kernel, such as `a`, `self.u` or `*dt`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, UnOp};

use super::scope::is_capitalised;
use super::{Translator, hidden, ungrouped};

pub struct Capture {
    pub place: TokenStream,
    span: Span,
    written: bool,
    /// A bare capitalised name, which is probably a constant and is worth treating as one if it is.
    constant: bool,
}

/// The root of a chain of fields and dereferences, and the chain in one spelling.
fn chain(expr: &Expr) -> Option<(&Ident, TokenStream)> {
    match ungrouped(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident().map(|name| (name, quote!(#name))),
        Expr::Field(syn::ExprField { base, member, .. }) => {
            chain(base).map(|(root, base)| (root, quote!(#base.#member)))
        }
        Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => {
            chain(expr).map(|(root, inner)| (root, quote!((*#inner))))
        }
        _ => None,
    }
}

/// Nested pairs, balanced so that many captures stay within rustc's recursion limit.
fn pairs(items: &[TokenStream]) -> TokenStream {
    match items {
        [] => quote!(()),
        [only] => only.clone(),
        _ => {
            let [left, right] = <[_; 2]>::from(items.split_at(items.len() / 2)).map(pairs);
            quote!((#left, #right))
        }
    }
}

pub fn capture_name(number: usize) -> Ident {
    hidden(&format!("capture{number}"))
}

impl Translator {
    /// The number of the capture that `expr` is, if it is one.
    pub(super) fn capture(&mut self, expr: &Expr, written: bool) -> Option<usize> {
        let captures = self.captures.as_mut()?;
        let (root, place) = chain(expr).filter(|(root, _)| !self.scopes.is_bound(root) && *root != "None")?;
        self.scopes.use_free(root);
        let spelling = place.to_string();
        let number = captures.iter().position(|known| known.place.to_string() == spelling).unwrap_or_else(|| {
            let constant = is_capitalised(root) && *root == spelling;
            captures.push(Capture { place, span: expr.span(), written: false, constant });
            captures.len() - 1
        });
        captures[number].written |= written;
        Some(number)
    }

    fn all_captures(&self) -> impl Iterator<Item = (Ident, &Capture)> {
        self.captures.iter().flatten().enumerate().map(|(number, capture)| (capture_name(number), capture))
    }

    /// A closure that names a constant captures nothing, which is how the two are told apart.
    pub(super) fn capture_names(&self) -> TokenStream {
        let private = &self.private;
        let constants = self.all_captures().filter(|(_, capture)| capture.constant && !capture.written);
        constants.map(|(name, Capture { place, .. })| quote!(let #name = #private::Name::new(|| &#place);)).collect()
    }

    /// Method syntax lets rustc look through references and boxes, and lets a float literal keep its type open.
    pub fn capture_values(&self) -> TokenStream {
        let values =
            self.all_captures().map(|(name, Capture { place, span, written, constant })| match (written, constant) {
                (true, _) => quote_spanned!(*span=> #place.__capture_for_writing()),
                (false, true) => quote_spanned!(*span=> #name.__capture()),
                (false, false) => quote_spanned!(*span=> #place.__capture()),
            });
        pairs(&values.collect::<Vec<_>>())
    }

    pub fn capture_pattern(&self) -> TokenStream {
        let names =
            self.all_captures().map(|(name, capture)| if capture.written { quote!(mut #name) } else { quote!(#name) });
        pairs(&names.collect::<Vec<_>>())
    }
}
