//! One portable function: its host form and its twin.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Error, FnArg, GenericArgument, GenericParam, Generics, ImplItemFn, Lifetime, Path, PathArguments,
    Result, ReturnType, Signature, Type, Visibility, parse_quote,
};

use super::HostForm;
use crate::translate::{Origin, Translator, at, hidden, is_capitalised, relocated, takes_mutably};

/// Types whose values exist, or can be used, only inside a kernel.
const KERNEL_TYPES: [&str; 8] =
    ["View", "ViewMut", "AtomicView", "OffsetsView", "UniqueIndicesView", "Team", "Lanes", "Token"];

/// Whether a type is spelt like one that holds views: it names one, or is a struct with a lifetime.
pub fn holds_views(ty: &Type) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_path_segment(&mut self, segment: &syn::PathSegment) {
            self.0 |= KERNEL_TYPES.iter().any(|name| segment.ident == name);
            visit::visit_path_segment(self, segment);
        }

        fn visit_generic_argument(&mut self, argument: &GenericArgument) {
            self.0 |= matches!(argument, GenericArgument::Lifetime(_));
            visit::visit_generic_argument(self, argument);
        }
    }

    let mut finder = Finder(false);
    finder.visit_type(ty);
    finder.0
}

/// Where a function stands.
#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Module,
    Type(&'a Generics),
    Trait(&'a Generics),
    /// An `impl` with these generics, of the trait at this path.
    Implementation(&'a Generics, &'a Path),
}

pub struct Function<'a> {
    attributes: &'a [Attribute],
    visibility: &'a Visibility,
    signature: &'a Signature,
    body: Option<&'a Block>,
}

/// Replaces each `impl Trait` by a parameter, which a `use<..>` list can name.
#[derive(Default)]
struct NameParameters(Vec<GenericParam>);

impl VisitMut for NameParameters {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = ty {
            let name = format_ident!("__Impl{}", self.0.len());
            self.0.push(GenericParam::Type(syn::TypeParam { bounds: bounds.clone(), ..name.clone().into() }));
            *ty = parse_quote!(#name);
        }
    }
}

fn inside() -> Lifetime {
    Lifetime::new("'__parloom_inside", Span::call_site())
}

/// Makes each `impl Trait` outlive the borrows inside the body.
struct Outlive;

impl VisitMut for Outlive {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::ImplTrait(anonymous) = ty {
            anonymous.bounds.push(inside().into());
            *ty = parse_quote!((#anonymous));
        }
    }
}

impl<'a> Function<'a> {
    pub fn new(
        attributes: &'a [Attribute],
        visibility: &'a Visibility,
        signature: &'a Signature,
        body: Option<&'a Block>,
    ) -> Self {
        Self { attributes, visibility, signature, body }
    }

    pub fn of_method(method: &'a ImplItemFn) -> Self {
        Self::new(&method.attrs, &method.vis, &method.sig, Some(&method.block))
    }

    pub fn conditions(&self) -> TokenStream {
        let conditions = self.attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        quote!(#(#conditions)*)
    }

    fn is_kernel_only(&self, host: HostForm) -> bool {
        let takes_views = |input: &FnArg| matches!(input, FnArg::Typed(typed) if holds_views(&typed.ty));
        host == HostForm::None || self.signature.inputs.iter().any(takes_views)
    }

    pub fn host_form(&self, host: HostForm) -> TokenStream {
        let mut signature = self.signature.clone();
        if self.is_kernel_only(host) {
            // A bound that nothing meets, so that each call on the host gets the trait's message.
            let bound = parse_quote!(for<'host> &'host (): ::parloom::__private::CallableOnHost);
            signature.generics.make_where_clause().predicates.push(bound);
        }
        self.host_form_as(host, &signature)
    }

    /// The `impl` of a trait cannot add a bound, so there a call that must not happen can only panic.
    pub fn host_form_as(&self, host: HostForm, signature: &Signature) -> TokenStream {
        let Self { attributes, visibility, .. } = self;
        match self.body {
            None => quote!(#(#attributes)* #[allow(dead_code)] #signature;),
            Some(_) if self.is_kernel_only(host) => quote! {
                #(#attributes)*
                #[allow(dead_code, unused_variables, unused_mut)]
                #visibility #signature {
                    ::core::panic!("this `#[portable]` function uses views, so it can only be called from a kernel")
                }
            },
            Some(body) => quote!(#(#attributes)* #[allow(dead_code)] #visibility #signature #body),
        }
    }

    /// A twin stays where its function is refused, so that its callers add no errors of their own.
    pub fn twin(&self, name: &Ident, owner: Owner<'_>, origin: Origin) -> TokenStream {
        let (conditions, visibility, signature) =
            (self.conditions(), self.visibility, self.twin_signature(name, owner));
        let lints = quote!(#[allow(warnings, unreachable_code, clippy::all, clippy::pedantic, reason = "the host form gets the lints")]);
        let accepted = self.refuse_unportable_signature(owner);
        let Some(body) = self.body else {
            let error = accepted.err().map(Error::into_compile_error);
            return quote!(#conditions #[doc(hidden)] #lints #signature; #error);
        };
        let is_tracked = self.attributes.iter().any(|attribute| attribute.path().is_ident("track_caller"));
        let origin = if is_tracked && origin == Origin::User { Origin::Tracked } else { origin };
        let body = accepted.and_then(|()| self.twin_body(body, owner, origin)).unwrap_or_else(|error| {
            let error = error.into_compile_error();
            quote!({ #error })
        });
        let blames_caller = (origin != Origin::User).then(|| quote!(#[track_caller]));
        quote! {
            #conditions
            #[doc(hidden)]
            #[inline(always)]
            #blames_caller
            #lints
            #visibility #signature { #body }
        }
    }

    fn twin_body(&self, body: &Block, owner: Owner<'_>, origin: Origin) -> Result<TokenStream> {
        let (private, value) = (quote!(::parloom::__private), hidden("value"));
        let mut translator = Translator::for_function(private.clone(), origin);
        translator.free_function = matches!(owner, Owner::Module).then(|| self.signature.ident.clone());
        let translated = translator.function_body(self.signature, body, None)?;
        let (preamble, host, output) = (translator.preamble(), &translated.host, &translated.output);
        let definition = translator.definition(translated.receiver.clone(), [&translated.tree]);
        Ok(quote! {
            #preamble
            let #value: #output = #host;
            #private::called(#value, move || #private::syntax::Callee::Portable(#definition))
        })
    }

    fn refuse_unportable_signature(&self, owner: Owner<'_>) -> Result<()> {
        let Signature { asyncness, unsafety, abi, ident, output, .. } = self.signature;
        if matches!(owner, Owner::Module) && is_capitalised(ident) {
            let message = "a kernel would take this name for a struct's; start it with a lower-case letter";
            return Err(Error::new(ident.span(), message));
        }
        let keyword = [asyncness.to_token_stream(), unsafety.to_token_stream(), abi.to_token_stream()];
        if let Some(keyword) = keyword.into_iter().find(|keyword| !keyword.is_empty()) {
            return Err(Error::new_spanned(
                &keyword,
                format!("a portable function cannot be `{keyword}`; remove this"),
            ));
        }
        let mut returned = NameParameters::default();
        returned.visit_return_type_mut(&mut output.clone());
        if !returned.0.is_empty() {
            let message = "a portable function cannot return `impl Trait`; return a value, or take a closure to call";
            return Err(Error::new_spanned(output, message));
        }
        Ok(())
    }

    /// The type that describes the callee may mention borrows inside the body. They are all given one lifetime of its
    /// own, which is tied to no argument.
    fn twin_signature(&self, name: &Ident, owner: Owner<'_>) -> Signature {
        let (constness, asyncness, unsafety, abi) = (None, None, None, None);
        let mut twin = Signature { ident: name.clone(), constness, asyncness, unsafety, abi, ..self.signature.clone() };
        let (mut named, mut inputs) = (NameParameters::default(), twin.inputs.clone());
        inputs.iter_mut().for_each(|input| named.visit_fn_arg_mut(input));
        // More parameters would break a call that spells out the others.
        let lists_captures =
            named.0.is_empty() || twin.generics.params.iter().all(|p| matches!(p, GenericParam::Lifetime(_)));
        if lists_captures {
            twin.inputs = inputs;
            twin.generics.params.extend(named.0);
        }
        twin.inputs.iter_mut().for_each(|input| Outlive.visit_fn_arg_mut(input));
        if self.body.is_none() {
            twin.inputs.iter_mut().for_each(forget_pattern);
        }
        let context = hidden("context");
        twin.inputs.insert(twin.inputs.len().min(1), parse_quote!(#context: ::parloom::__private::Context));

        let inside = inside();
        let none = Generics::default();
        let (outer, mut captured, mut outliving) = match owner {
            Owner::Module => (&none, Vec::new(), Vec::new()),
            Owner::Type(outer) => (outer, Vec::new(), vec![quote!(Self)]),
            Owner::Trait(outer) => {
                let lifetimes = outer.lifetimes().map(|parameter| parameter.lifetime.to_token_stream());
                (outer, lifetimes.chain([quote!(Self)]).collect(), vec![quote!(Self)])
            }
            Owner::Implementation(outer, path) => {
                (outer, Vec::new(), type_arguments(path, outer).chain([quote!(Self)]).collect())
            }
        };
        for (generics, is_own) in [(outer, false), (&twin.generics, true)] {
            let types = || generics.type_params().map(|parameter| parameter.ident.to_token_stream());
            captured.extend(types().chain(generics.const_params().map(|constant| constant.ident.to_token_stream())));
            // An `impl` may not ask for more than its trait does.
            outliving.extend(types().filter(|_| is_own || !matches!(owner, Owner::Implementation(..))));
        }
        twin.generics.params.insert(0, parse_quote!(#inside));
        twin.generics
            .make_where_clause()
            .predicates
            .extend(outliving.iter().map(|ty| -> syn::WherePredicate { parse_quote!(#ty: #inside) }));

        let output = if let ReturnType::Type(_, ty) = &twin.output { ty.to_token_stream() } else { quote!(()) };
        let captures = lists_captures.then(|| quote!(+ use<#inside, #(#captured),*>));
        let (private, changes) = (quote!(::parloom::__private), twin.receiver().is_some_and(takes_mutably));
        let receiver = changes.then(|| quote!(#private::ChangesSelf));
        // rustc reports mutual recursion at this type.
        let span = at(name.span());
        let describe = relocated(&quote!(impl #private::Describe #captures), span);
        twin.output = parse_quote!(-> #private::Called<#output, #describe, #receiver>);
        twin
    }
}

/// A function without a body cannot have patterns.
fn forget_pattern(input: &mut FnArg) {
    match input {
        FnArg::Typed(typed) => *typed.pat = parse_quote!(_),
        FnArg::Receiver(own) if own.reference.is_none() => own.mutability = None,
        FnArg::Receiver(_) => {}
    }
}

/// The type parameters of an `impl` that it passes to its trait.
fn type_arguments(path: &Path, generics: &Generics) -> impl Iterator<Item = TokenStream> {
    let passed: Vec<_> = match path.segments.last().map(|last| &last.arguments) {
        Some(PathArguments::AngleBracketed(list)) => {
            list.args.iter().map(|it| it.to_token_stream().to_string()).collect()
        }
        _ => Vec::new(),
    };
    let names = generics.type_params().map(|parameter| parameter.ident.to_token_stream());
    names.filter(move |name| passed.contains(&name.to_string()))
}
