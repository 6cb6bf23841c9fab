//! `#[portable]`
//!
//! Each function keeps its host form and gains a hidden twin, which kernels call. A free function's twin lives on a
//! braced struct of the same name, so that `use` brings it along.

mod bundle;
mod function;
mod operator;
mod traits;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Error, ImplItem, Item, ItemImpl, Result};

use crate::translate::{Origin, twin_name};
use function::{Function, Owner, holds_views};
pub use traits::extension;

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

impl HostForm {
    /// For the functions of `block`, any of which may reach the views in its type.
    fn inside(self, block: &ItemImpl) -> Self {
        if holds_views(&block.self_ty) { Self::None } else { self }
    }
}

pub fn expand(host: HostForm, item: &Item) -> Result<TokenStream> {
    match item {
        Item::Fn(syn::ItemFn { sig, .. }) if sig.receiver().is_some() || mentions_self(sig.to_token_stream()) => Err(
            Error::new(sig.ident.span(), "put `#[portable]` on the whole `impl` or trait, not on one of its methods"),
        ),
        Item::Fn(item) => {
            let function = Function::new(&item.attrs, &item.vis, &item.sig, Some(&item.block));
            let (name, visibility, host_form) = (&item.sig.ident, &item.vis, function.host_form(host));
            let twin = function.twin(&Ident::new("__portable", name.span()), Owner::Module, Origin::User);
            let conditions = function.conditions();
            Ok(quote! {
                #host_form
                #conditions
                #[doc(hidden)]
                #[allow(non_camel_case_types, dead_code)]
                #visibility struct #name {}
                #conditions
                impl #name { #twin }
            })
        }
        Item::Impl(block) => match &block.trait_ {
            Some((_, path, _)) if operator::is_operator(path) => operator::expand(block, path),
            Some((_, path, _)) => traits::implementation(host.inside(block), block, path),
            None => Ok(inherent(host.inside(block), block)),
        },
        Item::Trait(declaration) => Ok(traits::declaration(host, declaration)),
        Item::Struct(record) => bundle::expand(record),
        Item::Enum(item) => {
            Err(Error::new(item.enum_token.span, "write `#[derive(Clone, Copy, Portable)]` on an enum"))
        }
        _ => Err(Error::new_spanned(item, "`#[portable]` goes on a function, an `impl`, a trait or a struct of views")),
    }
}

/// In the `impl` of a trait, a macro could replace a method on the host and leave kernels the trait's own.
fn refuse_macros(block: &ItemImpl) -> Result<()> {
    let call = block.items.iter().find_map(|item| if let ImplItem::Macro(call) = item { Some(call) } else { None });
    let message =
        "`#[portable]` cannot see into this macro; have it write the whole `impl`, with `#[portable]` on that";
    call.map_or(Ok(()), |call| Err(Error::new_spanned(&call.mac.path, message)))
}

/// Whether a signature could only be that of a method or an associated function.
fn mentions_self(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => name == "Self",
        TokenTree::Group(group) => mentions_self(group.stream()),
        _ => false,
    })
}

fn inherent(host: HostForm, block: &ItemImpl) -> TokenStream {
    let mut expanded = block.clone();
    for item in &mut expanded.items {
        if let ImplItem::Fn(method) = item {
            let function = Function::of_method(method);
            let twin = function.twin(&twin_name(&method.sig.ident), Owner::Type(&block.generics), Origin::User);
            let host_form = function.host_form(host);
            *item = ImplItem::Verbatim(quote!(#host_form #twin));
        }
    }
    expanded.into_token_stream()
}
