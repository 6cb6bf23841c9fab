//! A struct's words are those of its fields.

use quote::quote;
use syn::Fields;

use super::{Parts, field_tree};

pub fn parts(fields: &Fields) -> Parts {
    let (members, types): (Vec<_>, Vec<_>) = fields.members().zip(fields.iter().map(|field| &field.ty)).unzip();
    let trees = members.iter().zip(&types);
    let trees = trees.map(|(member, ty)| field_tree(member, &quote!(::core::mem::offset_of!(Self, #member)), ty));
    Parts {
        fields: quote!(#(#trees),*),
        write: quote!(#(::parloom::Portable::write_words(&self.#members, __words);)*),
        read: quote!(Self { #(#members: ::parloom::Portable::read_words(__words)),* }),
        zeroable: Some(quote!(#(for<'any> #types: ::parloom::Zeroable,)*)),
        any_bytes: Some(quote!(#(for<'any> #types: ::parloom::AnyBytes,)*)),
    }
}
