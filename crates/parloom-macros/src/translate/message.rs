//! Formatted messages. The kernel computes the arguments, and a closure on the host puts them into words.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, Lit, LitStr, Result};

use super::capture::{pairs, tuple};
use super::{Class, Translated, Translator, hidden, line, refuse, ungrouped};

#[derive(Clone, Copy)]
pub enum Effect {
    Panic,
    Stdout,
    Stderr,
}

/// The names that a format string takes from its surroundings, as values, widths and precisions.
fn captured_names(format: &LitStr) -> Vec<Ident> {
    let (text, mut names) = (format.value().replace("{{", ""), Vec::new());
    for placeholder in text.split('{').skip(1).filter_map(|rest| rest.split('}').next()) {
        let (argument, specification) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let counts = specification.split_inclusive('$').filter_map(|part| part.strip_suffix('$'));
        let counts = counts.filter_map(|part| part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
        for name in counts.map(|count| count.trim_start_matches('0')).chain([argument.trim()]) {
            names.extend(variable(name, format.span()));
        }
    }
    names
}

/// A format string spells even a keyword without `r#`. What is no name is left for `write!` to report.
fn variable(name: &str, span: Span) -> Option<Ident> {
    let is_word = name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric() || (!c.is_ascii() && c.is_alphanumeric()));
    if !is_word
        || !name.starts_with(|c: char| c == '_' || c.is_alphabetic())
        || ["_", "Self", "super", "crate"].contains(&name)
    {
        return None;
    }
    let mut variable: Ident = match name {
        "self" => Ident::new(name, span),
        _ => syn::parse_str(&format!("r#{name}")).ok()?,
    };
    variable.set_span(span);
    Some(variable)
}

/// Text is the same in every iteration, so it stays on the host.
fn is_text(argument: &Expr) -> bool {
    match ungrouped(argument) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Str(_) | Lit::Char(_)),
        Expr::Macro(call) => {
            call.mac.path.segments.last().is_some_and(|last| {
                ["stringify", "concat", "file", "module_path"].iter().any(|name| last.ident == name)
            })
        }
        _ => false,
    }
}

impl Translator {
    /// Each piece is a format string and its arguments, or is empty.
    pub(super) fn message(&mut self, span: Span, effect: Effect, pieces: &[Vec<Expr>]) -> Result<Translated> {
        let (formatter, mut writes, mut values) = (hidden("formatter"), Vec::new(), Vec::new());
        for (format, arguments) in pieces.iter().filter_map(|piece| piece.split_first()) {
            let Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }) = ungrouped(format) else {
                return refuse(format, "a message in a kernel starts with a string literal, such as \"{}\"");
            };
            let arguments = self.format_arguments(format, arguments, &mut values)?;
            writes.push(quote!(::core::write!(#formatter, #format, #(#arguments),*)?;));
        }
        let names: Vec<_> = values.iter().map(|(name, _)| quote!(#name)).collect();
        let hosts: Vec<_> = values.iter().map(|(_, value)| value.host.clone()).collect();
        let trees: Vec<_> = values.iter().map(|(_, value)| value.tree.clone()).collect();
        let (names, hosts) = (pairs(&names, &tuple), pairs(&hosts, &tuple));
        let tree = pairs(&trees, &|items| quote!(Expr::Tuple(&[#(#items),*])));

        let ((entry, slot), private, line) = (self.slot(span, "format", quote!()), &self.private, line(span));
        let (method, stream) = match effect {
            Effect::Panic => ("panic", quote!(None)),
            Effect::Stdout => ("stdout", quote!(Some(Stream::Stdout))),
            Effect::Stderr => ("stderr", quote!(Some(Stream::Stderr))),
        };
        let (method, write) =
            (Ident::new(method, span), quote!(|#names, #formatter| { #(#writes)* ::core::fmt::Result::Ok(()) }));
        let message = quote!(#slot.tie(#private::message(#hosts, #write)));
        Ok(Translated {
            host: quote_spanned!(span=> #message.#method()),
            tree: quote!(Expr::Message { stream: #stream, format: #entry, arguments: &#tree, line: #line }),
            class: Class::Fixed,
        })
    }

    /// Gives what `write!` is passed. Appends each computed value, with the name that it has there.
    fn format_arguments(
        &mut self,
        format: &LitStr,
        written: &[Expr],
        values: &mut Vec<(Ident, Translated)>,
    ) -> Result<Vec<TokenStream>> {
        let mut arguments: Vec<(Option<Ident>, Expr)> = Vec::new();
        for argument in written {
            arguments.push(match argument {
                Expr::Assign(named) => {
                    (Some(syn::parse2(quote::ToTokens::to_token_stream(&named.left))?), (*named.right).clone())
                }
                positional => (None, positional.clone()),
            });
        }
        for name in captured_names(format) {
            if !arguments.iter().any(|(given, _)| given.as_ref().is_some_and(|given| given.unraw() == name.unraw())) {
                arguments.push((Some(name.clone()), syn::parse_quote!(#name)));
            }
        }
        let passed = arguments.into_iter().map(|(name, argument)| {
            let name = name.map(|name| quote!(#name =));
            if is_text(&argument) {
                return Ok(quote!(#name #argument));
            }
            let (Translated { host, tree, class }, span) =
                (self.expr(&argument)?, syn::spanned::Spanned::span(&argument));
            let mut value = self.fresh("shown");
            value.set_span(value.span().located_at(span));
            let (host, tree) = (quote_spanned!(span=> #host.__printed()), quote!(Expr::Deref(&#tree)));
            values.push((value.clone(), Translated { host, tree, class }));
            Ok(quote!(#name #value))
        });
        passed.collect()
    }
}
