//! Names in scope, and a check that rustc resolves them as they are resolved here.
//!
//! A macro cannot see hygiene, so under a user's `macro_rules!` two variables may share a spelling. The *skeleton* is
//! code that never runs, in which each binding has a marker type of its own and each use asserts that type.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{ExprPath, Item};

use super::slots::unreachable;
use super::{Class, at, hidden, relocated};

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
    items: Items,
    /// The names that have been checked outside the reach of any item.
    checked: HashSet<String>,
    /// The free names that have been seen, with their markers.
    free: Vec<(Ident, u32)>,
    /// The skeleton of the open scope.
    skeleton: TokenStream,
    variables: u32,
}

/// The state to go back to when a scope ends.
pub struct Outer(usize, Items, TokenStream);

/// What the blocks around the code in hand declare and import.
#[derive(Clone, Default)]
struct Items {
    names: Vec<Ident>,
    has_glob: bool,
}

impl Items {
    fn is_empty(&self) -> bool {
        self.names.is_empty() && !self.has_glob
    }
}

impl Visit<'_> for Items {
    fn visit_item_const(&mut self, constant: &syn::ItemConst) {
        self.names.push(constant.ident.clone());
    }

    fn visit_use_name(&mut self, name: &syn::UseName) {
        self.names.push(name.ident.clone());
    }

    fn visit_use_rename(&mut self, name: &syn::UseRename) {
        self.names.push(name.rename.clone());
    }

    fn visit_use_glob(&mut self, _: &syn::UseGlob) {
        self.has_glob = true;
    }
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

impl Scopes {
    pub fn open(&mut self) -> Outer {
        Outer(self.bindings.len(), self.items.clone(), std::mem::take(&mut self.skeleton))
    }

    pub fn close(&mut self, Outer(bindings, items, outer): Outer) {
        self.bindings.truncate(bindings);
        self.items = items;
        let inner = std::mem::replace(&mut self.skeleton, outer);
        if !inner.is_empty() {
            self.skeleton.extend(quote!({ #inner }));
        }
    }

    /// Brings an item into the open scope, and into its skeleton.
    pub fn declare(&mut self, item: &Item) {
        self.items.visit_item(item);
        self.skeleton.extend(quote!(#item));
    }

    /// Whether `name` may be an item of the body's own, which cannot be captured from outside it.
    pub fn is_item(&self, name: &Ident) -> bool {
        self.items.names.iter().any(|item| item.unraw() == name.unraw())
            || (self.items.has_glob && is_capitalised(name))
    }

    fn new_variable(&mut self) -> u32 {
        self.variables += 1;
        self.variables - 1
    }

    pub fn bind(&mut self, name: &Ident, class: Class) -> u32 {
        let (variable, marker) = (self.new_binding(name.unraw().to_string(), class, None), marker());
        self.skeleton.extend(quote!(let #name = #marker::<#variable>;));
        variable
    }

    pub fn bind_self(&mut self, renamed: Option<Ident>) -> u32 {
        self.new_binding("self".into(), Class::Affine, renamed)
    }

    fn new_binding(&mut self, name: String, class: Class, renamed: Option<Ident>) -> u32 {
        let variable = self.new_variable();
        self.bindings.push(Binding { name, variable, class, renamed });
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
        match self.free.iter().find(|(other, _)| other.unraw() == name.unraw()) {
            Some(&(_, variable)) => self.assert(name, variable),
            None => {
                let variable = self.new_variable();
                self.free.push((name.clone(), variable));
                if self.items.has_glob {
                    self.assert(name, variable);
                }
            }
        }
    }

    /// Whether a name has yet to be checked where the code in hand stands.
    fn needs_check(&mut self, name: impl ToTokens) -> bool {
        !self.items.is_empty() || self.checked.insert(name.into_token_stream().to_string())
    }

    /// Records that a kernel reads a path once for all its launches. In an `unsafe` block it could be a `static mut`.
    pub fn use_constant(&mut self, path: impl ToTokens) {
        if self.needs_check(&path) {
            let reason = "a kernel takes this for a constant; copy it into a variable before the launch";
            let borrow = quote_spanned!(path.span()=> &#path);
            self.skeleton.extend(quote!(#[deny(static_mut_refs, reason = #reason)] let _ = #borrow;));
        }
    }

    /// Records a use of `None` or `Some`, which another enum's variants could shadow.
    pub fn use_option(&mut self, name: &Ident) {
        if self.needs_check(name) {
            let (checks, payload) = (checks(), (name == "Some").then(|| quote!((()))));
            self.skeleton.extend(quote!(#checks::assert_option(#name #payload);));
        }
    }

    /// Records a use of a standard macro. Beside a glob import, rustc finds any other macro of its name ambiguous.
    pub fn use_standard_macro(&mut self, name: &Ident, private: &TokenStream) {
        if self.needs_check(name) {
            // The span hides variables of this name. `cfg` is an attribute too, and so cannot be imported.
            let span = at(name.span());
            let name = Ident::new(&name.to_string(), span);
            let mention = if name == "cfg" { quote!(#name!(all());) } else { quote!(use #name as _;) };
            let private = relocated(private, span);
            self.skeleton.extend(quote_spanned!(span=> { use #private::standard_macros::*; #mention }));
        }
    }

    pub fn use_standard_function(&mut self, path: &ExprPath, standard: &TokenStream) {
        let checks = checks();
        self.skeleton.extend(quote!(#checks::same_function(#standard, #path);));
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
        let checks = checks();
        unreachable(quote!(use #private::{self as #checks, Binder as #marker}; #(#free)* #skeleton))
    }
}

fn checks() -> Ident {
    hidden("checks")
}

fn marker() -> Ident {
    hidden("Binder")
}
