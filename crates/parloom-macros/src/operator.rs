//! `#[portable]` on the `impl` of an operator.
//!
//! The host calls the operator as written. Its definition comes from a hidden trait, which rustc resolves for the
//! operands' types.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Error, FnArg, ImplItem, ImplItemFn, ItemImpl, Result};

use crate::translate::{Translator, hidden};

const BINARY: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

pub fn expand(block: &ItemImpl) -> Result<TokenStream> {
    let path = &block.trait_.as_ref().expect("the caller saw a trait").1;
    let operator = path.segments.last().map(|segment| &segment.ident).filter(|name| {
        let name = name.to_string();
        ["Neg", "Not"].contains(&&*name) || BINARY.contains(&name.trim_end_matches("Assign"))
    });
    let methods: Vec<_> = block.items.iter().filter(|item| matches!(item, ImplItem::Fn(_))).collect();
    let (Some(operator), [method]) = (operator, &methods[..]) else {
        let message = "of the traits, only the operators of `std::ops` can be `#[portable]`; use an inherent method";
        return Err(Error::new_spanned(path, message));
    };
    let output =
        block.items.iter().find_map(|item| if let ImplItem::Type(output) = item { Some(&output.ty) } else { None });
    let method: ImplItemFn = syn::parse2(spell_out(method.to_token_stream(), &output.to_token_stream()))?;

    let (private, context, this) = (quote!(::parloom::__private), hidden("context"), hidden("this"));
    let mut translator = Translator::for_function(private.clone());
    let translated = translator.function_body(&method.sig, &method.block, Some(this.clone()))?;
    let (items, preamble, host, output) =
        (&translated.items, translator.preamble(), &translated.host, &translated.output);
    let definition = translator.definition(translated.receiver.clone(), [&translated.tree]);
    let mut right = quote!(());
    let mut parameters = Vec::new();
    for input in &method.sig.inputs {
        parameters.push(match input {
            FnArg::Receiver(receiver) => {
                let ty = &receiver.ty;
                quote!(mut #this: #ty)
            }
            FnArg::Typed(typed) => {
                right = typed.ty.to_token_stream();
                typed.to_token_stream()
            }
        });
    }
    // The host's operator is the standard trait's, so another trait of the same name must not describe it.
    let mut standard = block.clone();
    let arguments = &path.segments.last().expect("it names the operator").arguments;
    standard.trait_.as_mut().expect("it has a trait").1 = syn::parse_quote!(::core::ops::#operator #arguments);
    let (generics, left) = (&block.generics, &block.self_ty);
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    Ok(quote! {
        #standard

        #[doc(hidden)]
        #[allow(warnings, clippy::all, clippy::pedantic, reason = "the host form gets the lints")]
        impl #generics #private::Operator<#private::op::#operator, #right> for #left where Self: #path, #(#predicates,)* {
            fn resolve() -> #private::syntax::Resolved {
                #(#items)*
                #preamble
                let _ = |#context: #private::Context, #(#parameters),*| -> #output { #host };
                #private::syntax::Resolved::Function(#private::syntax::Callee::Portable(#definition))
            }
        }
    })
}

/// Replaces `Self::Output`, which means nothing in the hidden trait.
fn spell_out(tokens: TokenStream, output: &TokenStream) -> TokenStream {
    let mut spelt: Vec<TokenTree> = Vec::new();
    for token in tokens {
        spelt.push(match token {
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), spell_out(group.stream(), output));
                inner.set_span(group.span());
                inner.into()
            }
            other => other,
        });
        let start = spelt.len().saturating_sub(4);
        if spelt[start..].iter().map(ToString::to_string).eq(["Self", ":", ":", "Output"]) {
            spelt.splice(start.., output.clone());
        }
    }
    spelt.into_iter().collect()
}
