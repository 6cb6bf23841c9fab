//! `#[portable]` on a struct that holds views. A kernel captures its fields, and each iteration puts them together.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericParam, ItemStruct, Result, parse_quote};

use crate::translate::{hidden, member_tree, pairs, tuple};

pub fn expand(record: &ItemStruct) -> Result<TokenStream> {
    let (name, private) = (&record.ident, quote!(::parloom::__private));
    let members: Vec<_> = record.fields.members().collect();
    let names: Vec<_> =
        (0..members.len()).map(|position| hidden(&format!("field{position}")).into_token_stream()).collect();
    let parts = members.iter().zip(&record.fields).map(|(member, field)| {
        let span = Span::call_site().located_at(field.ty.span());
        quote_spanned!(span=> ::parloom::__private::part(&self.#member))
    });
    let (parts, pattern) = (pairs(&parts.collect::<Vec<_>>(), &tuple), pairs(&names, &tuple));
    let trees = members.iter().map(member_tree);
    let captured = record.generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
        GenericParam::Type(syn::TypeParam { ident, .. }) | GenericParam::Const(syn::ConstParam { ident, .. }) => {
            quote!(#ident)
        }
    });

    let (generics, arguments, clause) = record.generics.split_for_impl();
    let mut portable = record.generics.clone();
    for syn::TypeParam { ident, .. } in record.generics.type_params() {
        portable.make_where_clause().predicates.push(parse_quote!(#ident: ::parloom::Portable));
    }
    let portable = portable.where_clause;
    Ok(quote! {
        #record

        #[allow(warnings, clippy::all, clippy::pedantic)]
        impl #generics #private::Part for #name #arguments #portable {
            #[inline]
            fn __part(&self) -> impl #private::Capture<Open = Self> + use<#(#captured),*> {
                #private::record(#parts, |#pattern| Self { #(#members: #names),* }, || &[#(#private::syntax::#trees),*])
            }
        }

        impl #generics #private::Bundle for #name #arguments #portable {}
        #[diagnostic::do_not_recommend]
        impl #generics #private::Aggregate for #name #arguments #clause {}
        impl #generics #private::PortableTypesCannotImplementDeref for #name #arguments #clause {}
        impl #generics #private::PortableTypesCannotImplementDrop for #name #arguments #clause {}
    })
}
