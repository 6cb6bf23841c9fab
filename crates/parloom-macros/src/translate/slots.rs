//! Slots, and the entries of the definition that are read from them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::{Translator, at, hidden};

/// Past this many, the next statement opens a group of its own.
const GROUP_SLOTS: usize = 48;

/// Slots that are declared together, and read by one closure that stands beside them.
#[derive(Default)]
pub struct Group {
    pub declarations: Vec<TokenStream>,
    pub reads: Vec<TokenStream>,
}

pub struct Slots {
    /// Innermost last. The first is the definition's own.
    groups: Vec<Group>,
    /// How many closures of the body's own are open.
    pub closures: u32,
    names: u32,
    entries: u32,
}

impl Default for Slots {
    fn default() -> Self {
        Self { groups: vec![Group::default()], closures: 0, names: 0, entries: 0 }
    }
}

impl Slots {
    pub fn current(&self) -> &Group {
        self.groups.last().expect("the first group is never closed")
    }

    fn current_mut(&mut self) -> &mut Group {
        self.groups.last_mut().expect("the first group is never closed")
    }

    pub fn is_full(&self) -> bool {
        self.current().reads.len() >= GROUP_SLOTS
    }

    pub fn open_group(&mut self) {
        self.groups.push(Group::default());
    }
}

/// A statement that rustc checks the types of, and neither borrow-checks nor runs.
pub fn unreachable(code: impl ToTokens) -> TokenStream {
    quote_spanned! {Span::mixed_site()=>
        #[allow(warnings, unreachable_code, clippy::all, clippy::pedantic)]
        '__parloom_skip: { break '__parloom_skip; #code };
    }
}

impl Translator {
    pub(super) fn declare_slot(&mut self, span: Span, kind: TokenStream) -> Ident {
        self.declare_in(self.slots.groups.len() - 1, span, kind)
    }

    /// For a slot whose type holds a callee's. If a closure captured one from a later group, rustc could not show that
    /// its type outlives a borrow of the closure.
    pub(super) fn declare_opaque_slot(&mut self, span: Span) -> Ident {
        let group = if self.slots.closures > 0 { 0 } else { self.slots.groups.len() - 1 };
        self.declare_in(group, span, quote!(Slot))
    }

    fn declare_in(&mut self, group: usize, span: Span, kind: TokenStream) -> Ident {
        self.slots.names += 1;
        let (mut name, private) = (hidden(&format!("slot{}", self.slots.names)), &self.private);
        name.set_span(name.span().located_at(span));
        self.slots.groups[group].declarations.push(quote!(let #name = #private::#kind::New;));
        name
    }

    /// An entry that `slot.method(table, entry, more)` fills. An unmet bound is reported at `span`.
    pub(super) fn entry(&mut self, span: Span, slot: impl ToTokens, method: &str, more: impl ToTokens) -> u32 {
        let span = at(span);
        let (entry, method, table) = (self.slots.entries, Ident::new(method, span), hidden("table"));
        self.slots.entries += 1;
        self.slots.current_mut().reads.push(quote_spanned!(span=> #slot.#method(#table, #entry, #more);));
        entry
    }

    /// A new slot and its entry.
    pub(super) fn slot(&mut self, span: Span, method: &str, more: impl ToTokens) -> (u32, Ident) {
        let slot = self.declare_slot(span, quote!(Slot));
        (self.entry(span, &slot, method, more), slot)
    }

    /// The entry of a constant whose type needs no inference.
    pub(super) fn plain_constant(&mut self, span: Span, value: impl ToTokens) -> u32 {
        let private = self.private.clone();
        self.entry(span, quote!(#private::Slot::New), "constant", value)
    }

    /// The entry for what `path` names in a value of the slot's type.
    pub(super) fn constructor(&mut self, span: Span, slot: &Ident, path: impl ToTokens) -> u32 {
        let value = hidden("value");
        let is_it = quote!(|#value| match #value { #path { .. } => true, #[allow(unreachable_patterns)] _ => false });
        self.entry(span, slot, "constructor", is_it)
    }

    /// A slot that has the type of `slot`, but lifetimes of its own.
    pub(super) fn erased(&self, slot: &Ident) -> TokenStream {
        let private = &self.private;
        quote_spanned!(Span::mixed_site()=> '__parloom_erase: { break '__parloom_erase #private::Slot::New; #slot })
    }

    /// Gives the statements that must precede the group's code.
    pub(super) fn close_group(&mut self) -> TokenStream {
        let Group { declarations, reads } = self.slots.groups.pop().expect("it was opened");
        if reads.is_empty() {
            return quote!(#(#declarations)*);
        }
        let (slot, table) = (self.declare_opaque_slot(Span::mixed_site()), hidden("table"));
        self.slots.current_mut().reads.push(quote!(#slot.group(#table);));
        let private = &self.private;
        let tie = unreachable(quote!(#slot.tie_group(move |#table: &mut #private::Table| { #(#reads)* });));
        quote!(#(#declarations)* #tie)
    }
}
