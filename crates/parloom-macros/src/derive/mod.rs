//! `#[derive(Portable)]`

mod enums;
mod structs;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, Result};

/// What a struct and an enum each supply to their `impl Portable`.
struct Parts {
    /// The `Field`s of its type.
    fields: TokenStream,
    /// The bodies of the methods, in which `__words` is the parameter.
    write: TokenStream,
    read: TokenStream,
    /// The bounds under which zero bytes are a value, unless they never are.
    zeroable: Option<TokenStream>,
    /// Likewise for any bytes.
    any_bytes: Option<TokenStream>,
}

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let mut representations = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let is_enum = matches!(input.data, Data::Enum(_));
    let unfit = if is_enum { "align" } else { "packed" };
    if let Some(repr) = representations.find(|repr| repr.meta.to_token_stream().to_string().contains(unfit)) {
        return Err(Error::new_spanned(repr, format!("devices cannot use this layout; remove `{unfit}`")));
    }
    let (Parts { fields, write, read, zeroable, any_bytes }, all, more): (_, Vec<&Field>, _) = match &input.data {
        Data::Struct(data) => (structs::parts(&data.fields), data.fields.iter().collect(), None),
        Data::Enum(data) => {
            let all = data.variants.iter().flat_map(|variant| &variant.fields);
            (enums::parts(input, data)?, all.collect(), enums::equality(input, data))
        }
        Data::Union(data) => {
            return Err(Error::new(data.union_token.span, "a union cannot be `Portable`; use an enum, or `to_bits`"));
        }
    };
    let (name, private) = (&input.ident, quote!(::parloom::__private));
    let (generics, arguments, clause) = input.generics.split_for_impl();
    let predicates = clause.iter().flat_map(|clause| &clause.predicates);
    let portable = all.iter().map(|Field { ty, .. }| quote_spanned!(ty.span()=> #ty: ::parloom::Portable));
    let bounds = quote!(#(#predicates,)* #(#portable,)*);
    let validity = [(quote!(Zeroable), zeroable), (quote!(AnyBytes), any_bytes)].map(|(bound, conditions)| {
        conditions.map(|conditions| {
            quote! {
                // SAFETY: the conditions say so. `for<'any>` lets one be false without an error here.
                #[automatically_derived]
                unsafe impl #generics ::parloom::#bound for #name #arguments where #bounds #conditions {}
            }
        })
    });
    Ok(quote! {
        // SAFETY: the layout is rustc's own, and the words come in the order of the fields.
        #[automatically_derived]
        #[allow(unused_variables, unreachable_patterns)]
        unsafe impl #generics ::parloom::Portable for #name #arguments where #bounds {
            const TYPE: #private::syntax::Type = #private::syntax::Type::Record {
                size: ::core::mem::size_of::<Self>(),
                align: ::core::mem::align_of::<Self>(),
                fields: &[#fields],
            };

            #[inline]
            fn write_words(&self, __words: &mut #private::Words) {
                #write
            }

            fn read_words(__words: &mut dyn ::core::iter::Iterator<Item = u64>) -> Self {
                #read
            }
        }

        #(#validity)*
        #more

        #[automatically_derived]
        impl #generics #private::PortableTypesCannotImplementDeref for #name #arguments #clause {}
    })
}

fn field_tree(member: &syn::Member, offset: &TokenStream, ty: &syn::Type) -> TokenStream {
    let member = crate::translate::member_tree(member);
    quote! {
        ::parloom::__private::syntax::Field {
            member: ::parloom::__private::syntax::#member,
            offset: #offset,
            ty: <#ty as ::parloom::Portable>::TYPE,
        }
    }
}
