//! An enum's words are its tag, and then the fields of every variant.
//!
//! Without fields the tag is the discriminant, which is all that memory holds. With them it is the variant's position.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DataEnum, DeriveInput, Error, Fields, Result, Variant};

use super::{Parts, field_tree};

fn is_plain(data: &DataEnum) -> bool {
    data.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit))
}

pub fn parts(input: &DeriveInput, data: &DataEnum) -> Result<Parts> {
    if data.variants.is_empty() {
        return Err(Error::new(input.ident.span(), "an enum without variants has no values to be `Portable`"));
    }
    if is_plain(data) {
        return Ok(plain(input, data));
    }
    match data.variants.iter().find_map(|variant| variant.discriminant.as_ref()) {
        Some((_, value)) => {
            Err(Error::new_spanned(value, "a portable enum with fields cannot number its variants; remove this"))
        }
        None => Ok(with_fields(data)),
    }
}

fn plain(input: &DeriveInput, data: &DataEnum) -> Parts {
    let (name, enums) = (&input.ident, quote!(::parloom::__private::enums));
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let first = variants[0];
    let has_zero = quote!(for<'any> #enums::HasZero<{ #(#name::#variants as i128 == 0)||* }>: #enums::Holds,);
    Parts {
        fields: quote! {
            // SAFETY: an enum without fields or `align` has no padding.
            unsafe { #enums::stored_tag(&[#((Self::#variants, Self::#variants as i128)),*]) },
            #(#enums::variant(Self::#variants as i128 as u64, &[])),*
        },
        write: quote!(::parloom::Portable::write_words(&(*self as i128 as u64), __words);),
        read: quote! {
            match <u64 as ::parloom::Portable>::read_words(__words) {
                #(__tag if __tag == Self::#variants as i128 as u64 => Self::#variants,)*
                _ => Self::#first,
            }
        },
        zeroable: input.generics.params.is_empty().then_some(has_zero),
        any_bytes: None,
    }
}

fn with_fields(data: &DataEnum) -> Parts {
    let enums = quote!(::parloom::__private::enums);
    let (mut trees, mut tags, mut writes, mut reads) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (tag, Variant { ident, fields, .. }) in (0_u64..).zip(&data.variants) {
        let (members, types): (Vec<_>, Vec<_>) = fields.members().zip(fields.iter().map(|field| &field.ty)).unzip();
        let names: Vec<_> = (0..members.len()).map(|position| format_ident!("__field{position}")).collect();
        let parts = members.iter().zip(&types).map(|(member, ty)| field_tree(member, &quote!(0), ty));
        trees.push(quote!(#enums::variant(#tag, &[#(#parts),*])));
        tags.push(quote!(Self::#ident { .. } => #tag));
        writes.push(quote! {
            match self {
                Self::#ident { #(#members: #names),* } => { #(::parloom::Portable::write_words(#names, __words);)* }
                _ => { #(#enums::pad::<#types>(__words);)* }
            }
        });
        reads.push(quote!(Self::#ident { #(#members: ::parloom::Portable::read_words(__words)),* }));
    }
    Parts {
        fields: quote!(#enums::tag(::parloom::__private::Scalar::U32), #(#trees),*),
        write: quote! {
            ::parloom::Portable::write_words(&match self { #(#tags),* }, __words);
            #(#writes)*
        },
        read: quote! {
            let (__tag, __variants) = (<usize as ::parloom::Portable>::read_words(__words), [#(#reads),*]);
            *__variants.get(__tag).unwrap_or(&__variants[0])
        },
        zeroable: None,
        any_bytes: None,
    }
}

/// Kernels compare an enum without fields by its tags, if it has `PartialEq` at all.
pub fn equality(input: &DeriveInput, data: &DataEnum) -> Option<TokenStream> {
    let (name, private) = (&input.ident, quote!(::parloom::__private));
    (is_plain(data) && input.generics.params.is_empty()).then(|| {
        quote! {
            #[automatically_derived]
            impl #private::Equality for #name where for<'any> #name: ::core::cmp::PartialEq {
                fn __resolve() -> ::core::option::Option<#private::syntax::Callee> {
                    #private::resolve_enum_equality::<Self>()
                }

                #[inline(always)]
                fn __equals(&self, other: &Self) -> bool {
                    *self as i128 == *other as i128
                }
            }

            #[automatically_derived]
            impl #private::Structural for #name where for<'any> #name: ::core::cmp::PartialEq {}
        }
    })
}
