//! Calls and closures. A call goes to the callee's twin, which rustc resolves.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprClosure, ExprMethodCall, ExprPath, Lit, Member, Result};

use super::control::Exit;
use super::expr::unzip;
use super::place::Use;
use super::scope::is_capitalised;
use super::{Class, Translated, Translator, at, hidden, hints, line, private_at, refuse, twin_name, ungrouped};

const PRIMITIVES: [&str; 15] =
    ["bool", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize", "f16", "bf16", "f32", "f64"];

/// Types are told from modules by their spelling; a wrong guess does not compile.
pub(super) fn is_associated(function: &ExprPath) -> bool {
    let owner = function.path.segments.iter().nth_back(1).map(|segment| &segment.ident);
    function.qself.is_some() || owner.is_some_and(|ty| is_capitalised(ty) || PRIMITIVES.iter().any(|name| ty == name))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Function,
    Method,
    /// On a place that the host's code has borrowed only for reading.
    ReadingMethod,
}

/// Makes the host's two last closures one, so that both may borrow one array. The tree keeps them apart.
fn join_halves(arguments: &mut [Translated]) {
    let ([.., first, second], step) = (arguments, hidden("step")) else { return };
    let (value, body) = (&first.host, std::mem::take(&mut second.host));
    first.host = quote!(#[inline(always)] |#step| #step.first(#value).second(#body));
}

impl Translator {
    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Translated> {
        let function = match ungrouped(&call.func) {
            Expr::Path(function) if !self.is_variable(function) => function,
            closure => {
                let Translated { host, tree, .. } = self.expr(closure)?;
                let (hosts, trees, _) = unzip(self.exprs(&call.args)?);
                let tree = quote!(Expr::CallClosure { closure: &#tree, arguments: &[#(#trees),*] });
                return Ok(Translated { host: quote!((#host)(#(#hosts),*)), tree, class: Class::Opaque });
            }
        };
        let name = function.path.get_ident().filter(|_| function.qself.is_none());
        if let (Some(some), Some(payload), 1) =
            (name.filter(|name| *name == "Some"), call.args.first(), call.args.len())
        {
            self.scopes.use_option(some);
            let Translated { host, tree, class } = self.expr(payload)?;
            return Ok(Translated {
                host: quote!(#some(#host)),
                tree: quote!(Expr::Some(&#tree)),
                class: class.with(Class::Fixed),
            });
        }
        let last = &function.path.segments.last().expect("a path has a segment").ident;
        if function.qself.is_none() && is_capitalised(last) {
            let members = (0..).map(|index| Member::Unnamed(syn::Index { index, span: last.span() }));
            return self.construct(&function.path, members.zip(&call.args), None);
        }
        if name.is_some() && name == self.free_function.as_ref() {
            return refuse(function, "a portable function cannot call itself, because calls are inlined; use a loop");
        }
        let (twin, arguments) = (self.twin_path(function), self.arguments(last, None, call.args.iter())?);
        // What a helper returns may have been loaded.
        Ok(Translated { class: Class::Opaque, ..self.twin_call(last.span(), &twin, Form::Function, arguments) })
    }

    pub(super) fn is_variable(&self, path: &ExprPath) -> bool {
        path.qself.is_none() && path.path.get_ident().is_some_and(|name| self.scopes.is_bound(name))
    }

    fn twin_path(&mut self, function: &ExprPath) -> TokenStream {
        let mut path = function.clone();
        let last = path.path.segments.last_mut().expect("a path has a segment");
        let (span, twin) = (last.ident.span(), twin_name(&last.ident));
        if is_associated(function) {
            last.ident = self.expect_twin(twin);
            return path.into_token_stream();
        }
        let generics = std::mem::take(&mut last.arguments);
        if let Some(standard) = hints::standard_function(function) {
            self.scopes.use_standard_function(&path, &standard);
            let private = &self.private;
            return quote!(#private::Standard::#twin #generics);
        }
        // The import hides the library's `__ParloomCallee` only if the function has a twin. rustc refuses it where a
        // variable outside the kernel shadows the function, but not its twin.
        quote_spanned!(span=> ({ #[allow(unused_imports)] use #path as __ParloomCallee; __ParloomCallee::__portable #generics }))
    }

    fn expect_twin(&mut self, twin: Ident) -> Ident {
        self.twins.insert(twin.to_string());
        twin
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Translated> {
        let (method, generics) = (&call.method, &call.turbofish);
        if let (Some(Expr::Lit(syn::ExprLit { lit: Lit::Str(message), .. })), 1, true) =
            (call.args.first().map(ungrouped), call.args.len(), method == "expect")
        {
            return self.expr(&self.expect(method.span(), &call.receiver, message));
        }
        let usage = match hints::receiver_use(method, call.args.len()) {
            Use::Call if !self.is_local(&call.receiver) => Use::Read,
            usage => usage,
        };
        let receiver = self.place_or_value(&call.receiver, usage)?;
        let only_reads = usage != Use::Modify && self.is_captured(&call.receiver);
        let form = if only_reads { Form::ReadingMethod } else { Form::Method };
        let (twin, kept) = (self.expect_twin(twin_name(method)), receiver.class);
        let mut arguments = self.arguments(method, Some(receiver), call.args.iter())?;
        if hints::is_team_scan(call) {
            join_halves(&mut arguments);
        }
        let called = self.twin_call(method.span(), &quote!(#twin #generics), form, arguments);
        Ok(if method == "filter" { Translated { class: kept.with(Class::Affine), ..called } } else { called })
    }

    /// A closure's parameters are guessed to be as provable as the arguments before it, such as a team's range.
    fn arguments<'e>(
        &mut self,
        callee: &Ident,
        receiver: Option<Translated>,
        written: impl ExactSizeIterator<Item = &'e Expr>,
    ) -> Result<Vec<Translated>> {
        let (count, is_standard) = (written.len(), receiver.is_some() || callee == "from_fn");
        let mut all = Vec::from_iter(receiver);
        for (position, argument) in written.enumerate() {
            let expanded = match ungrouped(argument) {
                Expr::Path(path) if is_standard && position + 1 == count => {
                    self.function_as_closure(path, callee, count)
                }
                _ => None,
            };
            all.push(match ungrouped(expanded.as_ref().unwrap_or(argument)) {
                Expr::Closure(closure) => {
                    // A fold's first value says nothing of its items.
                    let earlier = all.iter().take(if callee == "fold" { 1 } else { all.len() });
                    let class = Class::of_all(earlier.map(|earlier| earlier.class)).with(Class::Affine);
                    let Translated { host, tree, class } = self.closure(closure, class)?;
                    Translated { host: quote!(#[inline(always)] #host), tree, class }
                }
                _ => self.expr(argument)?,
            });
        }
        Ok(all)
    }

    fn function_as_closure(&self, path: &ExprPath, callee: &Ident, arguments: usize) -> Option<Expr> {
        let could_be_captured = self.captures.is_some() && path.path.get_ident().is_some();
        let arity = hints::function_arity(callee, arguments, could_be_captured)?;
        (hints::looks_like_function(path) && !self.is_variable(path)).then(|| self.as_closure(path, arity))
    }

    /// A method's receiver is the first of the arguments.
    fn twin_call(&mut self, span: Span, twin: &TokenStream, form: Form, arguments: Vec<Translated>) -> Translated {
        let method = form != Form::Function;
        let (hosts, trees, class) = unzip(arguments);
        let ((context, checking), line) = (class.checking(), line(span));
        let slot = self.declare_opaque_slot(span);
        let number = self.entry(span, &slot, "callee", quote!());
        // The context comes second, so that `x.sqrt()` and `f64::sqrt(x)` reach one twin.
        let (first, rest) = hosts.split_at(hosts.len().min(1));
        let (receiver, first) = if method { (first, &[][..]) } else { (&[][..], first) };
        let call = quote_spanned!(span=> #(#receiver.)* #twin(#(#first,)* #context, #(#rest),*));
        let tree = quote! {
            Expr::Call { callee: #number, method: #method, arguments: &[#(#trees),*], checking: #checking, line: #line }
        };
        // rustc points at an argument only where it has the same origin as the call, and a capture's is the macro.
        let (unwrap, span) = if form == Form::ReadingMethod { ("call_reading", at(span)) } else { ("call", span) };
        let (private, unwrap, slot) = (private_at(span), Ident::new(unwrap, span), self.erased(&slot));
        Translated { host: quote_spanned!(span=> #private::#unwrap(#slot, #call)), tree, class }
    }

    pub(super) fn local_closure(&mut self, closure: &ExprClosure) -> Result<Translated> {
        let Translated { host, tree, class } = self.closure(closure, Class::Opaque)?;
        Ok(Translated { host: quote!((#host)), tree, class })
    }

    fn closure(&mut self, closure: &ExprClosure, parameters: Class) -> Result<Translated> {
        if let Some(keyword) = closure.capture {
            return refuse(keyword, "a closure inside a kernel cannot be `move`; remove the keyword");
        }
        self.slots.closures += 1;
        let Translated { host, tree, .. } =
            self.uncertain(|this| this.closure_parts(closure, std::iter::repeat(parameters)))?;
        self.slots.closures -= 1;
        let (inputs, output) = (&closure.inputs, &closure.output);
        let host = quote_spanned!(closure.span().resolved_at(Span::mixed_site())=> |#inputs| #output { #host });
        Ok(Translated { host, tree, class: Class::Opaque })
    }

    /// The host code of a closure's body, and the tree of the whole closure.
    pub(super) fn closure_parts(
        &mut self,
        closure: &ExprClosure,
        classes: impl Iterator<Item = Class>,
    ) -> Result<Translated> {
        if closure.asyncness.is_some() || closure.constness.is_some() || closure.lifetimes.is_some() {
            return refuse(closure, "a kernel's closures are plain ones; remove what stands before the parameters");
        }
        self.scoped(|this| {
            let parameters =
                closure.inputs.iter().zip(classes).map(|(input, class)| this.binding_pattern(input, class));
            let parameters = parameters.collect::<Result<Vec<_>>>()?;
            this.exits.push(Exit::Closure);
            let Translated { host, tree, class } = this.expr(&closure.body)?;
            this.exits.pop();
            Ok(Translated {
                host,
                tree: quote!(Expr::Closure { parameters: &[#(#parameters),*], body: &#tree }),
                class,
            })
        })
    }
}
