//! Patterns. The host takes them as written.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Lit, Member, Pat, RangeLimits, Result};

use super::scope::is_capitalised;
use super::{Class, Translator, member_tree, optional, refuse, ungrouped};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// In a `let`, a loop or a parameter, where every name binds.
    Irrefutable,
    /// In a `match`, where a capitalised name is a constant.
    Refutable,
    Alternative,
}

impl Translator {
    /// Binds the pattern's names to parts of a value of `class`, and gives its tree.
    pub(super) fn binding_pattern(&mut self, pattern: &Pat, class: Class) -> Result<TokenStream> {
        self.pattern(pattern, class, Position::Irrefutable)
    }

    pub(super) fn refutable_pattern(&mut self, pattern: &Pat) -> Result<TokenStream> {
        self.pattern(pattern, Class::Opaque, Position::Refutable)
    }

    fn pattern(&mut self, pattern: &Pat, class: Class, position: Position) -> Result<TokenStream> {
        let part = class.with(Class::Fixed);
        Ok(match pattern {
            Pat::Wild(_) => quote!(Pattern::Wild),
            Pat::Type(typed) => self.pattern(&typed.pat, class, position)?,
            Pat::Paren(paren) => self.pattern(&paren.pat, class, position)?,
            Pat::Reference(reference) if reference.mutability.is_none() => {
                let referent = self.pattern(&reference.pat, class, position)?;
                quote!(Pattern::Deref(&#referent))
            }
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => match (&name.ident, position) {
                (name, _) if name == "None" => quote!(Pattern::None),
                (name, Position::Refutable | Position::Alternative) if is_capitalised(name) => {
                    self.constant_pattern(name)
                }
                (name, Position::Alternative) => {
                    return refuse(name, "alternatives in a kernel cannot bind; split the arm");
                }
                (ident, _) => {
                    let mutable = name.mutability.is_some();
                    let variable = self.scopes.bind(ident, if mutable { Class::Opaque } else { class });
                    quote!(Pattern::Bind { variable: #variable, mutable: #mutable })
                }
            },
            Pat::Path(path) => self.constant_pattern(path),
            Pat::Lit(literal) => {
                let slot = self.bound(&Expr::Lit(literal.clone()))?;
                quote!(Pattern::Constant(#slot))
            }
            Pat::Range(range) => {
                let mut bound =
                    |end: &Option<Box<Expr>>| end.as_deref().map(|end| self.bound(end)).transpose().map(optional);
                let (start, end, inclusive) =
                    (bound(&range.start)?, bound(&range.end)?, matches!(range.limits, RangeLimits::Closed(_)));
                quote!(Pattern::Range { start: #start, end: #end, inclusive: #inclusive })
            }
            Pat::Or(or) => {
                let cases = or.cases.iter().map(|case| self.pattern(case, class, Position::Alternative));
                let cases = cases.collect::<Result<Vec<_>>>()?;
                quote!(Pattern::Or(&[#(#cases),*]))
            }
            Pat::Slice(array) => {
                // The parts of a box's index are the indices along its axes.
                let class =
                    |axis| if let Class::Index { .. } = class { Class::Index { axis, offset: 0 } } else { part };
                let items =
                    array.elems.iter().enumerate().map(|(axis, item)| self.pattern(item, class(axis), position));
                let items = items.collect::<Result<Vec<_>>>()?;
                quote!(Pattern::Array(&[#(#items),*]))
            }
            Pat::TupleStruct(some) if some.path.is_ident("Some") && some.elems.len() == 1 => {
                let payload = self.pattern(&some.elems[0], part, position)?;
                quote!(Pattern::Some(&#payload))
            }
            Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                self.record((0..).map(Member::from).zip(elems), part, position)?
            }
            Pat::Struct(record) => {
                self.record(record.fields.iter().map(|field| (field.member.clone(), &*field.pat)), part, position)?
            }
            Pat::Rest(_) => return refuse(pattern, "a kernel cannot skip items with `..`; write `_` for each"),
            _ => {
                return refuse(
                    pattern,
                    "a kernel cannot use this pattern; bind a plain name, and borrow it where needed",
                );
            }
        })
    }

    fn record<'p>(
        &mut self,
        fields: impl Iterator<Item = (Member, &'p Pat)>,
        class: Class,
        position: Position,
    ) -> Result<TokenStream> {
        let fields = fields.map(|(member, pattern)| {
            let (member, pattern) = (member_tree(&member), self.pattern(pattern, class, position)?);
            Ok(quote!((#member, #pattern)))
        });
        let fields = fields.collect::<Result<Vec<_>>>()?;
        Ok(quote!(Pattern::Record(&[#(#fields),*])))
    }

    fn constant_pattern(&mut self, name: impl quote::ToTokens) -> TokenStream {
        let slot = self.plain_constant(quote!(const { #name }));
        quote!(Pattern::Constant(#slot))
    }

    /// The slot of a literal or constant in a pattern. An integer is kept as 64 bits, to be cut to the matched type.
    fn bound(&mut self, bound: &Expr) -> Result<u32> {
        match ungrouped(bound) {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) => {
                let word = int.base10_parse::<i128>()? as u64;
                Ok(self.plain_constant(word))
            }
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(_) | Lit::Byte(_), .. }) | Expr::Path(_) => {
                Ok(self.plain_constant(bound))
            }
            _ => refuse(bound, "a kernel can match integers and `bool`s; compare this in an `if`"),
        }
    }
}
