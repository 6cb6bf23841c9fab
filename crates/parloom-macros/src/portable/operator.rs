//! `#[portable]` on the `impl` of an operator.
//!
//! Kernels apply operators natively, so the operator itself is given the translated body. Its definition comes from a
//! hidden trait, which rustc resolves for the operands' types, and whose slots are tied in the same tokens.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Error, FnArg, ImplItem, ImplItemFn, ItemImpl, Path, Result, Type};

use crate::translate::{Origin, Translator, hidden};

const BINARY: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

pub fn is_operator(path: &Path) -> bool {
    path.segments.last().is_some_and(|last| {
        let name = last.ident.to_string();
        ["Neg", "Not", "PartialEq"].contains(&&*name) || BINARY.contains(&name.trim_end_matches("Assign"))
    })
}

pub fn expand(block: &ItemImpl, path: &Path) -> Result<TokenStream> {
    super::refuse_macros(block)?;
    let operator = &path.segments.last().expect("it names the operator").ident;
    let methods: Vec<_> = block.items.iter().filter(|item| matches!(item, ImplItem::Fn(_))).collect();
    let [method] = methods[..] else {
        return Err(Error::new_spanned(
            path,
            "a portable operator defines only its required method; remove the others",
        ));
    };
    let output =
        block.items.iter().find_map(|item| if let ImplItem::Type(output) = item { Some(&output.ty) } else { None });
    let method: ImplItemFn = syn::parse2(spell_out(method.to_token_stream(), &output.to_token_stream()))?;

    let (private, context, this) = (quote!(::parloom::__private), hidden("context"), hidden("this"));
    let mut translator = Translator::for_function(private.clone(), Origin::User);
    let translated = translator.function_body(&method.sig, &method.block, Some(this.clone()))?;
    let (preamble, host, output) = (translator.preamble(), &translated.host, &translated.output);
    let definition = translator.definition(translated.receiver.clone(), [&translated.tree]);
    let (mut signature, mut right) = (method.sig.clone(), quote!(()));
    let (mut parameters, mut arguments, mut operands) =
        (Vec::new(), Vec::new(), vec![referent(&block.self_ty).clone()]);
    for input in &mut signature.inputs {
        match input {
            FnArg::Receiver(syn::Receiver { ty, self_token, .. }) => {
                parameters.push(quote!(mut #this: #ty));
                arguments.push(quote!(#self_token));
            }
            FnArg::Typed(typed) => {
                let name = hidden("other");
                right = typed.ty.to_token_stream();
                operands.push(referent(&typed.ty).clone());
                parameters.push(typed.to_token_stream());
                arguments.push(quote!(#name));
                *typed.pat = syn::parse_quote!(#name);
            }
        }
    }
    let body = hidden("body");
    let define_body = quote! {
        #preamble
        let #body = #private::inlined(#[inline(always)] |#context: #private::Context, #(#parameters),*| -> #output { #host });
    };
    let inline =
        (!method.attrs.iter().any(|attribute| attribute.path().is_ident("inline"))).then(|| quote!(#[inline(always)]));
    let (attributes, others) = (&method.attrs, block.items.iter().filter(|item| !matches!(item, ImplItem::Fn(_))));
    let (outer, generics, left, clause) = (&block.attrs, &block.generics, &block.self_ty, &block.generics.where_clause);
    let mut bare_path = path.clone();
    let trait_arguments = std::mem::take(&mut bare_path.segments.last_mut().expect("it names the operator").arguments);
    let resolve = quote! {
        fn __resolve() -> ::core::option::Option<#private::syntax::Callee> {
            #define_body
            ::core::option::Option::Some(#private::syntax::Callee::Portable(#definition))
        }
    };
    let (module, hidden_trait, equals) = if operator == "PartialEq" {
        let (right, other) = (operands.last(), hidden("other"));
        let equals = quote!(#[inline(always)] fn __equals(&self, #other: &#right) -> bool { *self == *#other });
        (quote!(cmp), quote!(Equality<#right>), Some(equals))
    } else {
        (quote!(ops), quote!(Operator<#private::op::#operator, #right>), None)
    };
    // The standard trait by its full path, so that another of the same name cannot describe the host's operator.
    Ok(quote! {
        #(#outer)*
        impl #generics ::core::#module::#operator #trait_arguments for #left #clause {
            #(#others)*

            #(#attributes)*
            #inline
            #[allow(unused_mut, unused_imports, unused_labels, unused_braces, unreachable_code)]
            #signature {
                use #bare_path as _;
                #define_body
                #(#private::assert_portable::<#operands>();)*
                // SAFETY: the operands are portable, so the body can reach no view and no team.
                #body(unsafe { #private::Context::detached() }, #(#arguments),*)
            }
        }

        #[doc(hidden)]
        #[allow(warnings, unreachable_code, clippy::all, clippy::pedantic, reason = "the operator itself gets the lints")]
        impl #generics #private::#hidden_trait for #left #clause {
            #resolve
            #equals
        }
    })
}

fn referent(ty: &Type) -> &Type {
    if let Type::Reference(reference) = ty { &reference.elem } else { ty }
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
