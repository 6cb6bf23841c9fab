//! `#[portable]` on functions and inherent `impl` blocks.
//!
//! Each function keeps its host form and gains a hidden twin, which kernels call. A free function's twin lives on a
//! braced struct of the same name, so that `use` brings it along.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Block, Error, GenericParam, Generics, ImplItem, Item, ItemImpl, Result, Signature, Visibility};

use crate::operator;
use crate::translate::{Translator, hidden, twin_name};

/// Types whose values exist, or can be used, only inside a kernel.
const KERNEL_TYPES: [&str; 7] = ["View", "ViewMut", "AtomicView", "OffsetsView", "UniqueIndicesView", "Team", "Token"];

/// Whether the host can call the function too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HostForm {
    UnlessItTakesViews,
    None,
}

impl Parse for HostForm {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        match input.parse::<Option<Ident>>()? {
            None => Ok(Self::UnlessItTakesViews),
            Some(option) if option == "kernel_only" => Ok(Self::None),
            Some(option) => Err(Error::new(option.span(), "expected `#[portable]` or `#[portable(kernel_only)]`")),
        }
    }
}

/// A function, free or associated.
struct Function<'a> {
    attributes: &'a [Attribute],
    visibility: &'a Visibility,
    signature: &'a Signature,
    body: &'a Block,
}

pub fn expand(host: HostForm, item: &Item) -> Result<TokenStream> {
    match item {
        Item::Fn(item) => {
            let function =
                Function { attributes: &item.attrs, visibility: &item.vis, signature: &item.sig, body: &item.block };
            let (name, visibility, host_form) = (&item.sig.ident, &item.vis, function.host_form(host));
            let twin = function.twin(&Ident::new("__portable", name.span()), &Generics::default())?;
            Ok(quote! {
                #host_form
                #[doc(hidden)]
                #[allow(non_camel_case_types, dead_code)]
                #visibility struct #name {}
                impl #name { #twin }
            })
        }
        Item::Impl(block) if block.trait_.is_some() => operator::expand(block),
        Item::Impl(block) => inherent(host, block),
        _ => Err(Error::new_spanned(
            item,
            "`#[portable]` goes on a function or an `impl`; derive `Portable` for a struct",
        )),
    }
}

fn inherent(host: HostForm, block: &ItemImpl) -> Result<TokenStream> {
    let mut expanded = block.clone();
    for item in &mut expanded.items {
        if let ImplItem::Fn(method) = item {
            let function = Function {
                attributes: &method.attrs,
                visibility: &method.vis,
                signature: &method.sig,
                body: &method.block,
            };
            let (host_form, twin) =
                (function.host_form(host), function.twin(&twin_name(&method.sig.ident), &block.generics)?);
            *item = ImplItem::Verbatim(quote!(#host_form #twin));
        }
    }
    Ok(expanded.into_token_stream())
}

fn mentions(tokens: TokenStream, names: &[&str]) -> Option<Ident> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Ident(ident) if names.iter().any(|name| ident == name) => Some(ident),
        TokenTree::Group(group) => mentions(group.stream(), names),
        _ => None,
    })
}

impl Function<'_> {
    fn host_form(&self, host: HostForm) -> TokenStream {
        let Self { attributes, visibility, signature, body } = self;
        if host == HostForm::UnlessItTakesViews && mentions(signature.inputs.to_token_stream(), &KERNEL_TYPES).is_none()
        {
            return quote!(#(#attributes)* #[allow(dead_code)] #visibility #signature #body);
        }
        // A bound that nothing meets, so that each call on the host gets the trait's message.
        let mut signature = (*signature).clone();
        let bound = syn::parse_quote!(for<'host> &'host (): ::parloom::__private::CallableOnHost);
        signature.generics.make_where_clause().predicates.push(bound);
        quote! {
            #(#attributes)*
            #[allow(dead_code, unused_variables, unused_mut)]
            #visibility #signature { ::core::unreachable!() }
        }
    }

    fn twin(&self, name: &Ident, outer: &Generics) -> Result<TokenStream> {
        let Self { attributes, visibility, signature, body } = self;
        if let Some(token) = mentions(signature.to_token_stream(), &["impl", "async", "unsafe", "extern"]) {
            let message =
                format!("a portable function cannot use `{token}`; name its generics, and take a closure as `&dyn Fn`");
            return Err(Error::new(token.span(), message));
        }
        let private = quote!(::parloom::__private);
        let mut translator = Translator::for_function(private.clone());
        translator.free_function = (name == "__portable").then(|| signature.ident.clone());
        let translated = translator.function_body(signature, body, None)?;
        let (items, preamble, host, output) =
            (&translated.items, translator.preamble(), &translated.host, &translated.output);
        let definition = translator.definition(translated.receiver.clone(), [&translated.tree]);

        let (context, value) = (hidden("context"), hidden("value"));
        let (first, rest) = (signature.inputs.iter().take(1), signature.inputs.iter().skip(1));
        let (generics, clause) = (&signature.generics, &signature.generics.where_clause);
        // Without the lifetimes, so that a caller's slot can outlive the arguments.
        let captured = outer.params.iter().chain(&generics.params).filter_map(|parameter| match parameter {
            GenericParam::Type(ty) => Some(&ty.ident),
            GenericParam::Const(constant) => Some(&constant.ident),
            GenericParam::Lifetime(_) => None,
        });
        let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        Ok(quote! {
            #(#conditions)*
            #[doc(hidden)]
            #[inline(always)]
            #[allow(warnings, clippy::all, clippy::pedantic, reason = "the host form gets the lints")]
            #visibility fn #name #generics(#(#first,)* #context: #private::Context, #(#rest),*)
                -> #private::Called<#output, impl #private::Describe + use<#(#captured),*>> #clause
            {
                #(#items)*
                #preamble
                let #value: #output = #host;
                #private::called(#value, move || #private::syntax::Callee::Portable(#definition))
            }
        })
    }
}
