//! The macros of the standard library that a kernel can call.

use proc_macro2::Span;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, Macro, Pat, Result, Token, parse_quote_spanned};

use super::message::Effect;
use super::{Class, Translated, Translator, refuse, refuse_attributes};

/// `panic!` with several formats, each in a tuple with its arguments.
const PANIC_IN_PIECES: &str = "__parloom_panic";

const UNKNOWN: &str = "a kernel cannot call this macro; write the code out, or make it a `#[portable]` function. \
    It can call `assert!`, `debug_assert!`, `panic!`, `println!`, `matches!`, `cfg!` and their kin";

fn arguments(call: &Macro) -> Result<Vec<Expr>> {
    let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
    refuse_attributes(|finder| arguments.iter().for_each(|argument| finder.visit_expr(argument)))?;
    Ok(arguments.into_iter().collect())
}

impl Translator {
    pub(super) fn standard_macro(&mut self, call: &Macro) -> Result<Translated> {
        let segments: Vec<_> = call.path.segments.iter().map(|segment| &segment.ident).collect();
        let name = match segments[..] {
            [name] => name,
            [library, name] if library == "std" || library == "core" => name,
            _ => return refuse(&call.path, UNKNOWN),
        };
        let (span, spelling) = (name.span(), name.to_string());
        let translated = self.named_macro(call, span, &spelling)?;
        if segments.len() == 1 && spelling != PANIC_IN_PIECES {
            self.scopes.use_standard_macro(name, &self.private);
        }
        Ok(translated)
    }

    fn named_macro(&mut self, call: &Macro, span: Span, spelling: &str) -> Result<Translated> {
        let text = |text: &str| vec![parse_quote_spanned!(span=> #text)];
        match spelling {
            "cfg" | "line" | "column" => {
                let (name, tokens) = (format_ident!("{spelling}", span = span), &call.tokens);
                Ok(self.constant(quote_spanned!(span=> ::core::#name!(#tokens)), Class::Fixed))
            }
            "matches" => {
                let rewritten = call.parse_body_with(matches)?;
                refuse_attributes(|finder| finder.visit_expr(&rewritten))?;
                self.expr(&rewritten)
            }
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let (always, tokens) = (format_ident!("{}", &spelling["debug_".len()..], span = span), &call.tokens);
                self.expr(&parse_quote_spanned!(span=> if ::core::cfg!(debug_assertions) { core::#always!(#tokens); }))
            }
            "assert" | "assert_eq" | "assert_ne" => self.expr(&self.assertion(call, span, spelling)?),
            "print" | "println" | "eprint" | "eprintln" => {
                let effect = if spelling.starts_with('e') { Effect::Stderr } else { Effect::Stdout };
                let end = if spelling.ends_with("ln") { text("\n") } else { Vec::new() };
                self.message(span, effect, &[arguments(call)?, end])
            }
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                let own = arguments(call)?;
                let heading = match spelling {
                    "panic" if !own.is_empty() => return self.message(span, Effect::Panic, &[own]),
                    "panic" => "explicit panic",
                    "unreachable" => "internal error: entered unreachable code",
                    "todo" => "not yet implemented",
                    _ => "not implemented",
                };
                let heading = text(&if own.is_empty() { heading.into() } else { format!("{heading}: ") });
                self.message(span, Effect::Panic, &[heading, own])
            }
            PANIC_IN_PIECES => {
                let pieces = arguments(call)?.into_iter().map(|piece| match piece {
                    Expr::Tuple(tuple) => tuple.elems.into_iter().collect(),
                    other => vec![other],
                });
                self.message(span, Effect::Panic, &pieces.collect::<Vec<_>>())
            }
            _ => refuse(&call.path, UNKNOWN),
        }
    }

    fn assertion(&self, call: &Macro, span: Span, name: &str) -> Result<Expr> {
        let panic = format_ident!("{PANIC_IN_PIECES}", span = span);
        match (name, &arguments(call)?[..]) {
            ("assert", [condition, own @ ..]) => {
                let message = match own {
                    [] => quote!("assertion failed: {}", ::core::stringify!(#condition)),
                    _ => quote!(#(#own),*),
                };
                Ok(parse_quote_spanned!(span=> if (#condition) {} else { #panic!((#message,)) }))
            }
            (_, [left, right, own @ ..]) => {
                let op = if name == "assert_eq" { quote_spanned!(span=> ==) } else { quote_spanned!(span=> !=) };
                let heading = format!("assertion `left {op} right` failed{}", if own.is_empty() { "" } else { ": " });
                let (a, b) = (self.fresh("left"), self.fresh("right"));
                Ok(parse_quote_spanned! {span=>
                    match (&(#left), &(#right)) {
                        (#a, #b) => if #a #op #b {} else {
                            #panic!(#heading, (#(#own,)*), ("\n  left: {:?}\n right: {:?}", #a, #b))
                        }
                    }
                })
            }
            _ => refuse(call, "this assertion lacks an argument; write `assert!(condition)` or `assert_eq!(a, b)`"),
        }
    }
}

fn matches(input: ParseStream<'_>) -> Result<Expr> {
    let (value, _, pattern): (Expr, Token![,], _) =
        (input.parse()?, input.parse()?, Pat::parse_multi_with_leading_vert(input)?);
    let guard = match input.parse::<Option<Token![if]>>()? {
        Some(keyword) => Some([keyword.into_token_stream(), input.parse::<Expr>()?.into_token_stream()]),
        None => None,
    };
    input.parse::<Option<Token![,]>>()?;
    let guard = guard.iter().flatten();
    Ok(syn::parse_quote!(match (#value) { #pattern #(#guard)* => true, #[allow(unreachable_patterns)] _ => false }))
}
