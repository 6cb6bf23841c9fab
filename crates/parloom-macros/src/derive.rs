//! `#[derive(Portable)]`

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Result};

use crate::translate::member_tree;

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new(input.ident.span(), "only structs can be `Portable`; store an integer tag in a struct"));
    };
    let mut representations = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    if let Some(packed) = representations.find(|repr| repr.meta.to_token_stream().to_string().contains("packed")) {
        return Err(Error::new_spanned(packed, "devices need aligned fields; remove `packed`"));
    }
    let name = &input.ident;
    let (generics, arguments, clause) = input.generics.split_for_impl();
    let predicates: Vec<_> = clause.iter().flat_map(|clause| &clause.predicates).collect();
    let members: Vec<_> = data.fields.members().collect();
    let trees = members.iter().map(member_tree);
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();
    let portable: Vec<_> = types.iter().map(|ty| quote_spanned!(ty.span()=> #ty: ::parloom::Portable)).collect();
    Ok(quote! {
        // SAFETY: the layout is rustc's own, and the words come in the order of the fields.
        #[automatically_derived]
        unsafe impl #generics ::parloom::Portable for #name #arguments where #(#predicates,)* #(#portable,)* {
            const TYPE: ::parloom::__private::syntax::Type = ::parloom::__private::syntax::Type::Record {
                size: ::core::mem::size_of::<Self>(),
                align: ::core::mem::align_of::<Self>(),
                fields: &[#(::parloom::__private::syntax::Field {
                    member: ::parloom::__private::syntax::#trees,
                    offset: ::core::mem::offset_of!(Self, #members),
                    ty: <#types as ::parloom::Portable>::TYPE,
                }),*],
            };

            #[inline]
            fn write_words(&self, _words: &mut ::parloom::__private::Words) {
                #(::parloom::Portable::write_words(&self.#members, _words);)*
            }

            fn read_words(_words: &mut dyn ::core::iter::Iterator<Item = u64>) -> Self {
                Self { #(#members: ::parloom::Portable::read_words(_words)),* }
            }
        }

        // SAFETY: every field is valid when zeroed. `for<'any>` lets the bound be false without an error here.
        #[automatically_derived]
        unsafe impl #generics ::parloom::Zeroable for #name #arguments
        where #(#predicates,)* #(#portable,)* #(for<'any> #types: ::parloom::Zeroable,)* {}

        #[automatically_derived]
        impl #generics ::parloom::__private::PortableTypesCannotImplementDeref for #name #arguments #clause {}
    })
}
