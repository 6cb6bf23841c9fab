//! Calls and closures. A call goes to the callee's twin, which rustc resolves: no name is matched here.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprClosure, ExprMethodCall, ExprPath, Member, PathSegment, Result};

use super::control::Exit;
use super::expr::unzip;
use super::scope::is_capitalised;
use super::{Class, Translated, Translator, line, refuse, twin_name, ungrouped};

const PRIMITIVES: [&str; 13] =
    ["bool", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize", "f32", "f64"];

/// The path of a function's twin. Types are told from modules by their spelling; a wrong guess does not compile.
fn twin_path(function: &ExprPath) -> ExprPath {
    let mut twin = function.clone();
    let segments = &mut twin.path.segments;
    let owner = segments.iter().nth_back(1).map(|segment| &segment.ident);
    let associated =
        function.qself.is_some() || owner.is_some_and(|ty| is_capitalised(ty) || PRIMITIVES.iter().any(|p| ty == p));
    let last = segments.last_mut().expect("a path has a segment");
    if associated {
        last.ident = twin_name(&last.ident);
    } else {
        let (ident, arguments) = (Ident::new("__portable", last.ident.span()), std::mem::take(&mut last.arguments));
        segments.push(PathSegment { ident, arguments });
    }
    twin
}

impl Translator {
    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Translated> {
        let Expr::Path(function) = ungrouped(&call.func) else {
            return refuse(&call.func, "a kernel calls functions by name; mark this one `#[portable]` and name it");
        };
        let name = function.path.get_ident().filter(|_| function.qself.is_none());
        if let Some(closure) = name.and_then(|name| self.scopes.resolve(name)) {
            let ((hosts, trees, _), closure) = (unzip(self.exprs(&call.args)?), closure.variable);
            let tree = quote!(Expr::CallClosure { closure: #closure, arguments: &[#(#trees),*] });
            return Ok(Translated { host: quote!(#name(#(#hosts),*)), tree, class: Class::Opaque });
        }
        if let (true, Some(payload), 1) = (name.is_some_and(|name| name == "Some"), call.args.first(), call.args.len())
        {
            let Translated { host, tree, class } = self.expr(payload)?;
            let host = quote!(::core::option::Option::Some(#host));
            return Ok(Translated { host, tree: quote!(Expr::Some(&#tree)), class: class.with(Class::Fixed) });
        }
        let last = &function.path.segments.last().expect("a path has a segment").ident;
        if function.qself.is_none() && is_capitalised(last) {
            return self.construct(&function.path, (0..).map(Member::from).zip(&call.args), None);
        }
        if name.is_some() && name == self.free_function.as_ref() {
            return refuse(function, "a portable function cannot call itself, because calls are inlined; use a loop");
        }
        name.into_iter().for_each(|name| self.scopes.use_function(name));
        let (twin, arguments) = (twin_path(function), self.arguments(Vec::new(), &call.args)?);
        // What a helper returns may have been loaded.
        Ok(Translated { class: Class::Opaque, ..self.twin_call(last.span(), &quote!(#twin), false, arguments) })
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Translated> {
        let receiver = self.expr(&call.receiver)?;
        let (twin, generics) = (twin_name(&call.method), &call.turbofish);
        let arguments = self.arguments(vec![receiver], &call.args)?;
        Ok(self.twin_call(call.method.span(), &quote!(#twin #generics), true, arguments))
    }

    /// A closure's parameters are guessed to be as provable as the arguments before it, such as a team's range.
    fn arguments<'e>(
        &mut self,
        mut all: Vec<Translated>,
        more: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<Translated>> {
        for argument in more {
            all.push(match ungrouped(argument) {
                Expr::Closure(closure) => {
                    let class = Class::of_all(all.iter().map(|earlier| earlier.class)).with(Class::Affine);
                    let Translated { host, tree, class } = self.closure(closure, class)?;
                    Translated { host: quote!(#[inline(always)] #host), tree, class }
                }
                _ => self.expr(argument)?,
            });
        }
        Ok(all)
    }

    /// A method's receiver is the first of the arguments.
    fn twin_call(&mut self, span: Span, twin: &TokenStream, method: bool, arguments: Vec<Translated>) -> Translated {
        let (hosts, trees, class) = unzip(arguments);
        let ((context, checking), line) = (class.checking(), line(span));
        let (number, slot) = self.slot(span, quote!(Slot), quote!(callee()));
        // The context comes second, so that `x.sqrt()` and `f64::sqrt(x)` reach one twin.
        let (first, rest) = hosts.split_at(hosts.len().min(1));
        let (receiver, first) = if method { (first, &[][..]) } else { (&[][..], first) };
        let call = quote_spanned!(span=> #(#receiver.)* #twin(#(#first,)* #context, #(#rest),*));
        let tree = quote! {
            Expr::Call { callee: #number, method: #method, arguments: &[#(#trees),*], checking: #checking, line: #line }
        };
        Translated { host: quote!(#slot.call(#call)), tree, class }
    }

    pub(super) fn local_closure(&mut self, closure: &ExprClosure) -> Result<Translated> {
        let Translated { host, tree, class } = self.closure(closure, Class::Opaque)?;
        Ok(Translated { host: quote!((#host)), tree, class })
    }

    fn closure(&mut self, closure: &ExprClosure, parameters: Class) -> Result<Translated> {
        if let Some(keyword) = closure.capture {
            return refuse(keyword, "a closure inside a kernel cannot be `move`; remove the keyword");
        }
        let Translated { host, tree, .. } =
            self.uncertain(|this| this.closure_parts(closure, std::iter::repeat(parameters)))?;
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
