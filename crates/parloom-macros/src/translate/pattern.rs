//! Patterns. The host takes them as written.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Lit, Pat, PatIdent, Path, RangeLimits, Result};

use super::scope::is_capitalised;
use super::{Class, Translator, hidden, member_tree, optional, refuse, ungrouped};

/// The most patterns that the alternatives in one arm may multiply out to.
const MAX_ALTERNATIVES: usize = 256;

/// What a pattern binds, where a capitalised name alone is a constant.
#[derive(Default)]
pub struct Names {
    pub bound: Vec<PatIdent>,
    pub has_alternatives: bool,
    pub borrows_mutably: bool,
}

fn is_constant(name: &PatIdent) -> bool {
    is_capitalised(&name.ident) && name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none()
}

impl Names {
    pub fn of(pattern: &Pat) -> Self {
        let mut names = Self::default();
        names.visit_pat(pattern);
        names
    }
}

impl Visit<'_> for Names {
    fn visit_pat_ident(&mut self, name: &PatIdent) {
        self.bound.extend((!is_constant(name)).then(|| name.clone()));
        self.borrows_mutably |= name.by_ref.is_some() && name.mutability.is_some();
        visit::visit_pat_ident(self, name);
    }

    fn visit_pat_or(&mut self, or: &syn::PatOr) {
        self.has_alternatives = true;
        or.cases.iter().take(1).for_each(|first| self.visit_pat(first));
    }

    fn visit_expr(&mut self, _: &Expr) {}
}

/// The slots that are tied to the types of a scrutinee's parts, each with a pattern that binds that part alone.
#[derive(Default)]
pub struct Ties(Vec<(TokenStream, Ident)>);

impl Ties {
    /// Arms that go after the user's, and so never run.
    pub fn arms(&self) -> TokenStream {
        let part = hidden("part");
        let arms = self.0.iter().map(|(pattern, slot)| {
            quote! {
                #[allow(warnings, unreachable_patterns, clippy::all, clippy::pedantic)]
                #pattern if { loop {}; #slot.same(#part.__peeled()); false } => loop {},
            }
        });
        arms.collect()
    }
}

enum Position<'a> {
    /// In a `let`, a loop or a parameter, where every name binds.
    Irrefutable,
    Arm {
        variables: &'a HashMap<String, u32>,
        ties: &'a mut Ties,
        is_guarded: bool,
    },
}

/// Puts a pattern in the place of the one in hand, with wildcards all around it.
type Surround<'a> = &'a dyn Fn(TokenStream) -> TokenStream;

/// One part of a pattern, with what takes its place in a copy of that pattern that matches nothing else.
struct Part<'p> {
    member: TokenStream,
    pattern: &'p Pat,
    class: Class,
    surround: Box<dyn Fn(TokenStream) -> TokenStream + 'p>,
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => matches!(**inner, Pat::Rest(_)),
        _ => matches!(pattern, Pat::Rest(_)),
    }
}

/// The items of a tuple or array. `bracket` encloses a list of them.
fn listed<'p>(
    items: &[&'p Pat],
    class: Class,
    bracket: impl Clone + Fn(TokenStream) -> TokenStream + 'p,
) -> Vec<Part<'p>> {
    let rest = items.iter().position(|item| is_rest(item));
    let part = |(position, pattern): (usize, &&'p Pat)| {
        let from_end = rest.is_some_and(|rest| position > rest);
        let (skipped, bracket) = (if from_end { items.len() - 1 - position } else { position } as u32, bracket.clone());
        let wild = vec![quote!(_); skipped as usize];
        Part {
            member: if from_end { quote!(Member::FromEnd(#skipped)) } else { quote!(Member::Index(#skipped)) },
            pattern,
            class,
            surround: Box::new(move |it| {
                bracket(if from_end { quote!(.., #it, #(#wild),*) } else { quote!(#(#wild,)* #it, ..) })
            }),
        }
    };
    items.iter().enumerate().map(part).collect()
}

impl Translator {
    /// Binds the pattern's names to parts of a value of `class`, and gives its tree.
    pub(super) fn binding_pattern(&mut self, pattern: &Pat, class: Class) -> Result<TokenStream> {
        Ok(self.pattern(pattern, class, &mut Position::Irrefutable, &|it| it)?.remove(0))
    }

    /// Binds the names of an arm's pattern, and gives the tree of each alternative.
    pub(super) fn arm_patterns(
        &mut self,
        pattern: &Pat,
        is_guarded: bool,
        ties: &mut Ties,
    ) -> Result<Vec<TokenStream>> {
        let mut variables = HashMap::new();
        for PatIdent { ident, .. } in Names::of(pattern).bound {
            if variables.insert(ident.unraw().to_string(), self.scopes.bind(&ident, Class::Opaque)).is_some() {
                return refuse(ident, "this pattern binds the name twice; rename one of them");
            }
        }
        self.pattern(pattern, Class::Opaque, &mut Position::Arm { variables: &variables, ties, is_guarded }, &|it| it)
    }

    /// Alternatives are multiplied out where it matters which of them matched.
    fn pattern(
        &mut self,
        pattern: &Pat,
        class: Class,
        at: &mut Position<'_>,
        surround: Surround<'_>,
    ) -> Result<Vec<TokenStream>> {
        let inner = class.with(Class::Fixed);
        let (variant, parts) = match pattern {
            Pat::Wild(_) | Pat::Rest(_) => return Ok(vec![quote!(Pattern::Wild)]),
            Pat::Type(syn::PatType { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
                return self.pattern(pat, class, at, surround);
            }
            Pat::Reference(syn::PatReference { mutability, pat, .. }) => {
                let referents = self.pattern(pat, class, at, &|it| surround(quote!(&#mutability #it)))?;
                return Ok(referents.iter().map(|referent| quote!(Pattern::Deref(&#referent))).collect());
            }
            Pat::Ident(name) => return self.name(name, class, at, surround),
            Pat::Or(or) => return self.alternatives(or, at, surround),
            Pat::Slice(array) => return self.array(array, class, at, surround),
            Pat::Path(path) => return Ok(vec![self.constant_pattern(path, &path.path, at, surround)]),
            Pat::Lit(literal) => {
                let bound = self.bound(&Expr::Lit(literal.clone()))?;
                return Ok(vec![quote!(Pattern::Equal(#bound))]);
            }
            Pat::Range(syn::PatRange { start, end, limits, .. }) => {
                let mut bound =
                    |end: &Option<Box<Expr>>| end.as_deref().map(|end| self.bound(end)).transpose().map(optional);
                let (start, end, inclusive) = (bound(start)?, bound(end)?, matches!(limits, RangeLimits::Closed(_)));
                return Ok(vec![quote!(Pattern::Range { start: #start, end: #end, inclusive: #inclusive })]);
            }
            Pat::Tuple(tuple) => {
                (quote!(Variant::Only), listed(&Vec::from_iter(&tuple.elems), inner, |items| quote!((#items))))
            }
            Pat::TupleStruct(syn::PatTupleStruct { qself: None, path, elems, .. }) => {
                let parts = listed(&Vec::from_iter(elems), inner, move |items| quote!(#path(#items)));
                (self.variant(path, at, surround), parts)
            }
            Pat::Struct(syn::PatStruct { qself: None, path, fields, .. }) => {
                let parts = fields.iter().map(|syn::FieldPat { member, pat, .. }| Part {
                    member: member_tree(member),
                    pattern: pat,
                    class: inner,
                    surround: Box::new(move |it| quote!(#path { #member: #it, .. })),
                });
                (self.variant(path, at, surround), parts.collect())
            }
            _ => {
                return refuse(pattern, "a kernel cannot use this pattern; write it out, or test the value in an `if`");
            }
        };
        let parts: Vec<_> = parts.into_iter().filter(|part| !matches!(part.pattern, Pat::Rest(_))).collect();
        let each = self.combinations(&parts, at, surround)?.into_iter().map(|patterns| {
            let members = parts.iter().map(|part| &part.member);
            quote!(Pattern::Record { variant: #variant, fields: &[#((#members, #patterns)),*] })
        });
        Ok(each.collect())
    }

    /// Every way to pick one alternative for each part, in the order in which Rust tries them.
    fn combinations(
        &mut self,
        parts: &[Part<'_>],
        at: &mut Position<'_>,
        surround: Surround<'_>,
    ) -> Result<Vec<Vec<TokenStream>>> {
        let mut rows = vec![Vec::new()];
        for part in parts {
            let choices = self.pattern(part.pattern, part.class, at, &|it| surround((part.surround)(it)))?;
            if rows.len() * choices.len() > MAX_ALTERNATIVES {
                return refuse(
                    part.pattern,
                    "this arm has more than 256 alternatives; split it, or nest the `match`es",
                );
            }
            let longer = |row: &Vec<TokenStream>| {
                choices.iter().map(|choice| [&row[..], std::slice::from_ref(choice)].concat()).collect::<Vec<_>>()
            };
            rows = rows.iter().flat_map(longer).collect();
        }
        Ok(rows)
    }

    fn array(
        &mut self,
        array: &syn::PatSlice,
        class: Class,
        at: &mut Position<'_>,
        surround: Surround<'_>,
    ) -> Result<Vec<TokenStream>> {
        let items = Vec::from_iter(&array.elems);
        let (mut parts, rest) = (
            listed(&items, class.with(Class::Fixed), |items| quote!([#items])),
            items.iter().position(|item| is_rest(item)),
        );
        // The parts of a box's index are the indices along its axes.
        if let Class::Index { .. } = class {
            let first = parts.iter_mut().take(rest.unwrap_or(items.len()));
            first.enumerate().for_each(|(axis, part)| part.class = Class::Index { axis, offset: 0 });
        }
        let each = self.combinations(&parts, at, surround)?.into_iter().map(|patterns| {
            let (first, later) = patterns.split_at(rest.unwrap_or(patterns.len()));
            let (rest, last) = (optional(later.first().map(|rest| quote!(&#rest))), later.iter().skip(1));
            quote!(Pattern::Array { first: &[#(#first),*], rest: #rest, last: &[#(#last),*] })
        });
        Ok(each.collect())
    }

    fn alternatives(
        &mut self,
        or: &syn::PatOr,
        at: &mut Position<'_>,
        surround: Surround<'_>,
    ) -> Result<Vec<TokenStream>> {
        let Position::Arm { is_guarded, .. } = *at else {
            return refuse(or, "a kernel cannot have alternatives here; bind a name, and take it apart in a `let`");
        };
        let cases = or.cases.iter().map(|case| self.pattern(case, Class::Opaque, at, surround));
        let cases = cases.collect::<Result<Vec<_>>>()?.concat();
        let binds = or.cases.first().is_some_and(|first| !Names::of(first).bound.is_empty());
        Ok(if binds || is_guarded { cases } else { vec![quote!(Pattern::Or(&[#(#cases),*]))] })
    }

    fn name(
        &mut self,
        name: &PatIdent,
        class: Class,
        at: &mut Position<'_>,
        surround: Surround<'_>,
    ) -> Result<Vec<TokenStream>> {
        let mode = match (name.by_ref, name.mutability) {
            (None, None) => quote!(Plain),
            (None, Some(_)) => quote!(Mutable),
            (Some(_), None) => quote!(Ref),
            (Some(_), Some(_)) => quote!(RefMut),
        };
        let variable = match at {
            Position::Irrefutable => {
                self.scopes.bind(&name.ident, if name.mutability.is_some() { Class::Opaque } else { class })
            }
            Position::Arm { .. } if name.ident == "None" && is_constant(name) => {
                self.scopes.use_option(&name.ident);
                return Ok(vec![quote!(Pattern::Record { variant: Variant::None, fields: &[] })]);
            }
            Position::Arm { .. } if is_constant(name) => {
                return Ok(vec![self.constant_pattern(name, &name.ident.clone().into(), at, surround)]);
            }
            Position::Arm { variables, .. } => match variables.get(&name.ident.unraw().to_string()) {
                Some(variable) => *variable,
                None => {
                    return refuse(name, "the first alternative does not bind this name; bind it in all, or use `_`");
                }
            },
        };
        let binding = quote!(Pattern::Bind { variable: #variable, mode: Binding::#mode });
        let Some((_, inner)) = &name.subpat else { return Ok(vec![binding]) };
        let each = self.pattern(inner, class, at, surround)?;
        Ok(each.iter().map(|inner| quote!(Pattern::Both(&[#binding, #inner]))).collect())
    }

    /// The slot of the type that the pattern in hand is matched with, where it can fail. A path may leave that open.
    fn matched_type(&mut self, span: Span, at: &mut Position<'_>, surround: Surround<'_>) -> Option<Ident> {
        let Position::Arm { ties: Ties(ties), .. } = at else { return None };
        let pattern = surround(hidden("part").into_token_stream());
        let known = ties.iter().find(|(other, _)| other.to_string() == pattern.to_string());
        Some(known.map(|(_, slot)| slot.clone()).unwrap_or_else(|| {
            ties.push((pattern, self.declare_slot(span, quote!(Slot))));
            ties[ties.len() - 1].1.clone()
        }))
    }

    fn variant(&mut self, path: &Path, at: &mut Position<'_>, surround: Surround<'_>) -> TokenStream {
        if let Some(some) = path.get_ident().filter(|name| *name == "Some") {
            self.scopes.use_option(some);
            return quote!(Variant::Some);
        }
        let Some(slot) = self.matched_type(path.span(), at, surround) else { return quote!(Variant::Only) };
        let entry = self.constructor(path.span(), &slot, path);
        quote!(Variant::Constructor(#entry))
    }

    /// A variant without fields, or a constant. One that is spelt in capitals alone has no type left to infer.
    fn constant_pattern(
        &mut self,
        tokens: impl ToTokens,
        path: &Path,
        at: &mut Position<'_>,
        surround: Surround<'_>,
    ) -> TokenStream {
        let is_variant = path.segments.last().is_some_and(|last| last.ident.to_string().contains(char::is_lowercase));
        let (span, value) = (path.span(), quote!(const { #tokens }));
        let entry = match is_variant.then(|| self.matched_type(span, at, surround)).flatten() {
            Some(slot) => self.entry(span, slot, "constant", value),
            None => self.plain_constant(span, value),
        };
        quote!(Pattern::Equal(Bound::Constant(#entry)))
    }

    fn bound(&mut self, bound: &Expr) -> Result<TokenStream> {
        let float = |digits: &str| {
            let (single, double) = (digits.parse::<f32>().ok()?.to_bits(), digits.parse::<f64>().ok()?.to_bits());
            Some(quote!(Bound::Float(<f32>::from_bits(#single), <f64>::from_bits(#double))))
        };
        let integer = |value: i128| Some(quote!(Bound::Integer(#value)));
        let tree = match ungrouped(bound) {
            Expr::Lit(syn::ExprLit { lit, .. }) => match lit {
                Lit::Int(int) if int.suffix().starts_with('f') => float(int.base10_digits()),
                Lit::Int(int) => integer(int.base10_parse()?),
                Lit::Float(number) => float(number.base10_digits()),
                Lit::Bool(truth) => integer(truth.value.into()),
                Lit::Byte(byte) => integer(byte.value().into()),
                _ => None,
            },
            Expr::Path(path) => {
                let entry = self.plain_constant(path.span(), quote!(const { #path }));
                Some(quote!(Bound::Constant(#entry)))
            }
            _ => None,
        };
        tree.map_or_else(|| refuse(bound, "kernels have no text; match numbers, `bool`s and enums"), Ok)
    }
}
