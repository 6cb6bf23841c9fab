//! Constructs that are rewritten as simpler ones, for the host and the tree alike.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprAssign, ExprIf, ExprPath, ExprTry, Lifetime, LitStr, Local, LocalInit, Pat, Result};

use super::pattern::Names;
use super::{Translator, hidden, ungrouped};

/// A `None` whose type is left to the `Some` that it meets.
pub const UNTYPED_NONE: &str = "__parloom_none";

/// The operands of a chain of `&&`.
pub fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match condition {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            [conjuncts(&both.left), conjuncts(&both.right)].concat()
        }
        _ => vec![condition],
    }
}

/// Whether assigning to `target` takes the value apart.
pub fn is_destructuring(target: &Expr) -> bool {
    matches!(ungrouped(target), Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Call(_) | Expr::Infer(_))
}

impl Translator {
    /// A name that no other part of the body has.
    pub(super) fn fresh(&self, purpose: &str) -> Ident {
        self.fresh_names.set(self.fresh_names.get() + 1);
        hidden(&format!("{purpose}{}", self.fresh_names.get()))
    }

    /// `let else`, and a `let` with alternatives: a `match` gives the variables' values as a tuple.
    pub(super) fn let_as_match(&self, local: &Local, init: &LocalInit, names: &Names) -> Local {
        let (value, whole) = (&init.expr, self.fresh("whole"));
        let (pattern, value) = match &local.pat {
            Pat::Type(syn::PatType { pat, ty, .. }) => (&**pat, quote!({ let #whole: #ty = #value; #whole })),
            pattern => (pattern, value.to_token_stream()),
        };
        let otherwise = init.diverge.as_ref().map(|(_, otherwise)| quote!(_ => #otherwise));
        let idents = names.bound.iter().map(|name| &name.ident);
        let outer = names.bound.iter().map(|syn::PatIdent { by_ref, mutability, ident, .. }| {
            let mutability = mutability.filter(|_| by_ref.is_none());
            quote!(#mutability #ident)
        });
        let attributes = &local.attrs;
        let statement = syn::parse_quote! {
            #(#attributes)*
            #[allow(unused_mut)]
            let (#(#outer,)*) = match (#value) { #pattern => (#(#idents,)*), #otherwise };
        };
        let syn::Stmt::Local(local) = statement else { unreachable!("it starts with `let`") };
        local
    }

    /// An `if` whose condition holds a `let`.
    pub(super) fn if_let(&self, branch: &ExprIf) -> Expr {
        let then = &branch.then_branch;
        let otherwise = branch.else_branch.as_ref().map_or(quote!({}), |(_, otherwise)| otherwise.to_token_stream());
        let guarded = |condition: &Expr, then: TokenStream, otherwise: TokenStream| match condition {
            Expr::Let(syn::ExprLet { pat, expr, .. }) => quote!(match (#expr) { #pat => #then, _ => #otherwise }),
            _ => quote!(if (#condition) #then),
        };
        if let [only] = conjuncts(&branch.cond)[..] {
            return syn::parse2(guarded(only, then.to_token_stream(), otherwise)).expect("it is a `match`");
        }
        let ident = self.fresh("chain");
        let label = Lifetime { apostrophe: ident.span(), ident };
        let nested = conjuncts(&branch.cond)
            .into_iter()
            .rev()
            .fold(quote!(break #label (#then)), |inner, condition| guarded(condition, quote!({ #inner }), quote!({})));
        syn::parse_quote!(#label: { #nested; #otherwise })
    }

    pub(super) fn question_mark(&self, ExprTry { expr, question_token, .. }: &ExprTry) -> Expr {
        let (value, none) = (self.fresh("value"), Ident::new(UNTYPED_NONE, question_token.span));
        syn::parse_quote_spanned!(question_token.span=> match (#expr) { Some(#value) => #value, None => return #none })
    }

    /// Kernels have no text, so the message must become part of the code.
    pub(super) fn expect(&self, span: Span, option: &Expr, message: &LitStr) -> Expr {
        let value = self.fresh("value");
        syn::parse_quote_spanned!(span=> match (#option) { Some(#value) => #value, None => core::panic!("{}", #message) })
    }

    /// `|a, b| function(a, b)`
    pub(super) fn as_closure(&self, function: &ExprPath, arity: usize) -> Expr {
        let parameters: Vec<_> = (0..arity).map(|_| self.fresh("argument")).collect();
        syn::parse_quote_spanned!(function.span()=> |#(#parameters),*| #function(#(#parameters),*))
    }

    pub(super) fn destructuring(&self, ExprAssign { left, right, eq_token, .. }: &ExprAssign) -> Result<Expr> {
        let mut targets = Vec::new();
        let pattern = self.assignee(left, &mut targets);
        let (places, names): (Vec<_>, Vec<_>) = targets.into_iter().unzip();
        syn::parse2(quote!({ let #pattern = #right; #(#places #eq_token #names;)* }))
    }

    fn assignee<'e>(&self, target: &'e Expr, targets: &mut Vec<(&'e Expr, Ident)>) -> TokenStream {
        let mut all = |items: &mut dyn Iterator<Item = &'e Expr>| -> Vec<_> {
            items.map(|item| self.assignee(item, targets)).collect()
        };
        match ungrouped(target) {
            Expr::Infer(_) | Expr::Range(syn::ExprRange { start: None, end: None, .. }) => target.to_token_stream(),
            Expr::Tuple(tuple) => {
                let items = all(&mut tuple.elems.iter());
                quote!((#(#items,)*))
            }
            Expr::Array(array) => {
                let items = all(&mut array.elems.iter());
                quote!([#(#items),*])
            }
            Expr::Call(syn::ExprCall { func, args, .. }) => {
                let items = all(&mut args.iter());
                quote!(#func(#(#items),*))
            }
            Expr::Struct(syn::ExprStruct { path, fields, dot2_token, rest, .. }) => {
                let (members, items) =
                    (fields.iter().map(|field| &field.member), all(&mut fields.iter().map(|f| &f.expr)));
                quote!(#path { #(#members: #items,)* #dot2_token #rest })
            }
            _ => {
                let name = self.fresh("part");
                targets.push((target, name.clone()));
                name.into_token_stream()
            }
        }
    }
}
