//! Portable traits and their `impl`s. Each method's twin is a method of the trait too, so rustc picks the right one.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ImplItem, ItemImpl, ItemTrait, Path, Result, TraitItem, Type, Visibility, parse_quote};

use super::function::{Function, Owner};
use super::{HostForm, refuse_macros};
use crate::translate::{Origin, twin_name};

/// Standard traits that users may try. They cannot be given twins.
const STANDARD: [&str; 16] = [
    "AsRef",
    "Clone",
    "Debug",
    "Default",
    "Deref",
    "Display",
    "Drop",
    "From",
    "Index",
    "IndexMut",
    "Into",
    "Iterator",
    "Ord",
    "PartialOrd",
    "Product",
    "Sum",
];

/// A method that only `#[portable]` supplies. An `impl` without it could replace a method and keep the trait's twin.
fn marker() -> TokenStream {
    quote!(#[doc(hidden)] #[allow(dead_code)] fn __mark_both_the_trait_and_its_impl_portable() where Self: ::core::marker::Sized)
}

pub fn declaration(host: HostForm, declaration: &ItemTrait) -> TokenStream {
    let mut expanded = declaration.clone();
    for item in &mut expanded.items {
        if let TraitItem::Fn(method) = item {
            let function =
                |signature| Function::new(&method.attrs, &Visibility::Inherited, signature, method.default.as_ref());
            // The host may still use the trait as `dyn`.
            let mut sized = method.sig.clone();
            sized.generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Sized));
            let twin =
                function(&sized).twin(&twin_name(&sized.ident), Owner::Trait(&declaration.generics), Origin::User);
            let host_form = function(&method.sig).host_form(host);
            *item = TraitItem::Verbatim(quote!(#host_form #twin));
        }
    }
    let marker = marker();
    expanded.items.push(TraitItem::Verbatim(quote!(#marker;)));
    expanded.into_token_stream()
}

pub fn implementation(host: HostForm, block: &ItemImpl, path: &Path) -> Result<TokenStream> {
    if path.segments.last().is_some_and(|last| STANDARD.iter().any(|name| last.ident == name)) {
        let message = "of the standard traits, only `PartialEq` and the operators can be `#[portable]`; \
                       write a method, or a `#[portable]` trait of another name";
        return Err(Error::new_spanned(path, message));
    }
    let mut expanded = block.clone();
    for item in &mut expanded.items {
        if let ImplItem::Fn(method) = item {
            let (function, owner) = (Function::of_method(method), Owner::Implementation(&block.generics, path));
            let twin = function.twin(&twin_name(&method.sig.ident), owner, Origin::User);
            let host_form = function.host_form_as(host, &method.sig);
            *item = ImplItem::Verbatim(quote!(#host_form #twin));
        }
    }
    let check = match &*block.self_ty {
        Type::Reference(syn::TypeReference { mutability: None, .. }) => None,
        ty => Some(quote_spanned!(ty.span()=> ::parloom::__private::assert_receiver::<Self>();)),
    };
    let marker = marker();
    expanded.items.push(ImplItem::Verbatim(quote!(#marker { #check })));
    let error = refuse_macros(block).err().map(Error::into_compile_error);
    Ok(quote!(#error #expanded))
}

/// Gives a standard type twins of its methods, through a new trait. `header` is that trait's name, generics and bounds.
pub fn extension(header: &TokenStream, block: &ItemImpl) -> Result<TokenStream> {
    let ItemTrait { ident, generics, .. } = &syn::parse2(quote!(trait #header {}))?;
    let (arguments, ty, outer) = (generics.split_for_impl().1, &block.self_ty, &block.generics);
    let (path, mut declared, mut defined) = (parse_quote!(#ident #arguments), Vec::new(), Vec::new());
    for item in &block.items {
        let ImplItem::Fn(method) = item else { return Err(Error::new_spanned(item, "expected a function")) };
        let (name, bare) = (twin_name(&method.sig.ident), Function::new(&[], &method.vis, &method.sig, None));
        declared.push(bare.twin(&name, Owner::Trait(generics), Origin::Library));
        defined.push(Function::of_method(method).twin(&name, Owner::Implementation(outer, &path), Origin::Library));
    }
    Ok(quote! {
        pub trait #header { #(#declared)* }
        impl #outer #path for #ty { #(#defined)* }
    })
}
