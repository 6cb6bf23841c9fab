//! Names in scope, and a check that rustc resolves them as they are resolved here.
//!
//! A macro cannot see hygiene, so under a user's `macro_rules!` two variables may share a spelling. The *skeleton* is
//! code that never runs, in which each binding has a marker type of its own and each use asserts that type.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::{Class, hidden};

#[derive(Clone)]
pub struct Binding {
    name: String,
    pub variable: u32,
    pub class: Class,
    /// What the host code calls it, where that differs.
    pub renamed: Option<Ident>,
}

#[derive(Default)]
pub struct Scopes {
    bindings: Vec<Binding>,
    /// The free names that have been seen, with their markers.
    free: Vec<(Ident, u32)>,
    /// The skeleton of the open scope.
    skeleton: TokenStream,
    variables: u32,
}

/// The state to go back to when a scope ends.
pub struct Outer(usize, TokenStream);

pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

impl Scopes {
    pub fn open(&mut self) -> Outer {
        Outer(self.bindings.len(), std::mem::take(&mut self.skeleton))
    }

    pub fn close(&mut self, Outer(bindings, outer): Outer) {
        self.bindings.truncate(bindings);
        let inner = std::mem::replace(&mut self.skeleton, outer);
        if !inner.is_empty() {
            self.skeleton.extend(quote!({ #inner }));
        }
    }

    fn new_variable(&mut self) -> u32 {
        self.variables += 1;
        self.variables - 1
    }

    pub fn bind(&mut self, name: &Ident, class: Class) -> u32 {
        let (variable, marker) = (self.new_variable(), marker());
        self.bindings.push(Binding { name: name.unraw().to_string(), variable, class, renamed: None });
        self.skeleton.extend(quote!(let #name = #marker::<#variable>;));
        variable
    }

    pub fn bind_self(&mut self, renamed: Option<Ident>) -> u32 {
        let variable = self.new_variable();
        self.bindings.push(Binding { name: "self".into(), variable, class: Class::Affine, renamed });
        variable
    }

    fn find(&self, name: &Ident) -> Option<&Binding> {
        let name = name.unraw().to_string();
        self.bindings.iter().rev().find(|binding| binding.name == name)
    }

    pub fn is_bound(&self, name: &Ident) -> bool {
        self.find(name).is_some()
    }

    /// Records a use of `name`.
    pub fn resolve(&mut self, name: &Ident) -> Option<Binding> {
        let binding = self.find(name).cloned()?;
        self.assert(name, binding.variable);
        Some(binding)
    }

    /// Records a use of a captured variable. Uses with one spelling share a capture, so they must be one variable.
    pub fn use_free(&mut self, name: &Ident) {
        // A constant cannot be shadowed, and needs no check: items have no hygiene.
        if name == "self" || is_capitalised(name) {
            return;
        }
        match self.free.iter().find(|(other, _)| other == name) {
            Some(&(_, variable)) => self.assert(name, variable),
            None => {
                let variable = self.new_variable();
                self.free.push((name.clone(), variable));
            }
        }
    }

    /// Records a call. A closure of that name outside the kernel would shadow the function but not its twin, and
    /// rustc refuses to import a name that a variable shadows.
    pub fn use_function(&mut self, name: &Ident) {
        let import = quote_spanned!(name.span()=> use #name as _;);
        self.skeleton.extend(quote!({ #import }));
    }

    fn assert(&mut self, name: &Ident, variable: u32) {
        if name != "self" {
            let marker = marker();
            self.skeleton.extend(quote_spanned!(name.span()=> #marker::<#variable>::names(&#name);));
        }
    }

    pub fn skeleton(&self, private: &TokenStream) -> TokenStream {
        let (marker, skeleton) = (marker(), &self.skeleton);
        let free = self.free.iter().map(|(name, variable)| quote!(let #name = #marker::<#variable>;));
        quote! {
            #[allow(warnings, clippy::all, clippy::pedantic)]
            if false {
                use #private::Binder as #marker;
                #(#free)*
                #skeleton
            }
        }
    }
}

fn marker() -> Ident {
    hidden("Binder")
}
