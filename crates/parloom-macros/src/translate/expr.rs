//! Expressions that compute a value.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    BinOp, Expr, ExprAssign, ExprBinary, ExprCast, ExprRange, Lit, Member, Path, RangeLimits, Result, Type, UnOp,
};

use super::desugar::is_destructuring;
use super::place::Use;
use super::races::integer_literal;
use super::{
    Class, Translated, Translator, at, line, member_tree, optional, private_at, refuse, ungrouped, ungrouped_type,
};

/// A literal, perhaps signed. rustc types one from the cast around it, so a slot must not come between them.
fn is_literal(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_)),
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr),
        _ => false,
    }
}

enum Kind {
    Arithmetic,
    Update,
    Compare,
}

/// An operator's kind, its name in the IR, and its trait.
fn describe(op: BinOp) -> Option<(Kind, &'static str, &'static str)> {
    use Kind::{Arithmetic, Compare, Update};
    Some(match op {
        BinOp::Add(_) => (Arithmetic, "Add", "Add"),
        BinOp::Sub(_) => (Arithmetic, "Sub", "Sub"),
        BinOp::Mul(_) => (Arithmetic, "Mul", "Mul"),
        BinOp::Div(_) => (Arithmetic, "Div", "Div"),
        BinOp::Rem(_) => (Arithmetic, "Rem", "Rem"),
        BinOp::BitAnd(_) => (Arithmetic, "And", "BitAnd"),
        BinOp::BitOr(_) => (Arithmetic, "Or", "BitOr"),
        BinOp::BitXor(_) => (Arithmetic, "Xor", "BitXor"),
        BinOp::Shl(_) => (Arithmetic, "Shl", "Shl"),
        BinOp::Shr(_) => (Arithmetic, "Shr", "Shr"),
        BinOp::AddAssign(_) => (Update, "Add", "AddAssign"),
        BinOp::SubAssign(_) => (Update, "Sub", "SubAssign"),
        BinOp::MulAssign(_) => (Update, "Mul", "MulAssign"),
        BinOp::DivAssign(_) => (Update, "Div", "DivAssign"),
        BinOp::RemAssign(_) => (Update, "Rem", "RemAssign"),
        BinOp::BitAndAssign(_) => (Update, "And", "BitAndAssign"),
        BinOp::BitOrAssign(_) => (Update, "Or", "BitOrAssign"),
        BinOp::BitXorAssign(_) => (Update, "Xor", "BitXorAssign"),
        BinOp::ShlAssign(_) => (Update, "Shl", "ShlAssign"),
        BinOp::ShrAssign(_) => (Update, "Shr", "ShrAssign"),
        BinOp::Eq(_) => (Compare, "Eq", "Eq"),
        BinOp::Ne(_) => (Compare, "Ne", "Eq"),
        BinOp::Lt(_) => (Compare, "Lt", "Lt"),
        BinOp::Le(_) => (Compare, "Le", "Le"),
        BinOp::Gt(_) => (Compare, "Gt", "Gt"),
        BinOp::Ge(_) => (Compare, "Ge", "Ge"),
        _ => return None,
    })
}

/// The host code, trees and joint class of a list.
pub(super) fn unzip(items: Vec<Translated>) -> (Vec<TokenStream>, Vec<TokenStream>, Class) {
    let class = Class::of_all(items.iter().map(|item| item.class));
    let (hosts, trees) = items.into_iter().map(|item| (item.host, item.tree)).unzip();
    (hosts, trees, class)
}

impl Translator {
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Translated> {
        self.place_or_value(expr, Use::Read)
    }

    pub(super) fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Translated>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// An expression that is not a place.
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Translated> {
        match expr {
            Expr::Lit(syn::ExprLit { lit: Lit::Float(_), .. }) => Ok(self.constant(expr, Class::Opaque)),
            _ if is_literal(expr) => Ok(self.constant(expr, Class::Fixed)),
            Expr::Lit(_) => refuse(expr, "kernels have no text; use a number, an enum, or a byte such as `b'x'`"),
            Expr::Unary(unary) => self.unary(unary.op, &unary.expr),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Assign(assign) => self.assign(assign),
            Expr::Reference(reference) if reference.mutability.is_some() => {
                let Translated { host, tree, class } = self.place_or_value(&reference.expr, Use::Modify)?;
                Ok(Translated {
                    host: quote_spanned!(at(reference.and_token.span)=> (&mut #host)),
                    tree: quote!(Expr::BorrowMut(&#tree)),
                    class,
                })
            }
            Expr::Reference(reference) => {
                let Translated { host, tree, class } = self.expr(&reference.expr)?;
                Ok(Translated { host: quote_spanned!(at(reference.and_token.span)=> (&#host)), tree, class })
            }
            Expr::Tuple(tuple) => {
                let (hosts, trees, class) = unzip(self.exprs(&tuple.elems)?);
                // With a span of its own, so that clippy does not take the body `()` for a needless `{ () }`.
                let host = quote_spanned!(at(tuple.paren_token.span.join())=> (#(#hosts,)*));
                Ok(Translated { host, tree: quote!(Expr::Tuple(&[#(#trees),*])), class })
            }
            Expr::Array(array) => {
                let (hosts, trees, class) = unzip(self.exprs(&array.elems)?);
                let host = quote_spanned!(at(array.bracket_token.span.join())=> [#(#hosts),*]);
                Ok(Translated { host, tree: quote!(Expr::Array(&[#(#trees),*])), class })
            }
            Expr::Repeat(syn::ExprRepeat { len, .. }) if matches!(ungrouped(len), Expr::Infer(_)) => {
                refuse(len, "a kernel cannot infer this length; write it out")
            }
            Expr::Repeat(syn::ExprRepeat { expr, len, .. }) => {
                let Translated { host, tree, class } = self.expr(expr)?;
                let slot = self.plain_constant(len.span(), quote!(const { let len: usize = #len; len }));
                Ok(Translated {
                    host: quote_spanned!(at(len.span())=> [#host; #len]),
                    tree: quote!(Expr::Repeat { element: &#tree, len: #slot }),
                    class,
                })
            }
            Expr::Struct(literal) if literal.qself.is_none() => {
                let fields = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
                self.construct(&literal.path, fields, literal.rest.as_deref())
            }
            Expr::Struct(syn::ExprStruct { qself: Some(qself), .. }) => {
                refuse(&qself.ty, "a kernel cannot build a struct through a qualified path; write the type's name")
            }
            Expr::Const(_) => Ok(self.constant(expr, Class::Fixed)),
            Expr::Range(range) => self.range(range),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Closure(closure) => self.local_closure(closure),
            _ => self.control(expr),
        }
    }

    /// rustc evaluates the tokens a second time for the definition, with the same type.
    pub(super) fn constant(&mut self, tokens: impl ToTokens, class: Class) -> Translated {
        let span = tokens.span();
        let (number, slot) = self.slot(span, "constant", &tokens);
        Translated { host: quote_spanned!(at(span)=> #slot.tie(#tokens)), tree: quote!(Expr::Constant(#number)), class }
    }

    fn operator_slot(&mut self, span: Span, right: &TokenStream, trait_name: &str) -> (u32, Ident) {
        let (private, marker) = (self.private.clone(), format_ident!("{trait_name}"));
        let slot = self.declare_slot(span, quote!(Operands::<#private::op::#marker, _, #right>));
        (self.entry(span, &slot, if trait_name == "Eq" { "equality" } else { "operator" }, quote!()), slot)
    }

    fn unary(&mut self, op: UnOp, operand: &Expr) -> Result<Translated> {
        let Translated { host, tree, class } = self.expr(operand)?;
        let name = format_ident!("{}", if matches!(op, UnOp::Neg(_)) { "Neg" } else { "Not" });
        let ((number, slot), line) = (self.operator_slot(op.span(), &quote!(()), &name.to_string()), line(op.span()));
        Ok(Translated {
            host: quote_spanned!(at(op.span())=> (#op #slot.left(#host))),
            tree: quote!(Expr::Unary { op: Unary::#name, slot: #number, operand: &#tree, line: #line }),
            class: class.with(Class::Fixed),
        })
    }

    fn binary(&mut self, expr: &ExprBinary) -> Result<Translated> {
        let (op, span) = (expr.op, expr.op.span());
        let Some((kind, name, trait_name)) = describe(op) else { return self.short_circuit(expr) };
        let left =
            self.place_or_value(&expr.left, if matches!(kind, Kind::Update) { Use::Assign } else { Use::Read })?;
        let right = self.expr(&expr.right)?;
        let class = match (left.class, op, integer_literal(&expr.right)) {
            (Class::Index { axis, offset }, BinOp::Add(_), Some(by)) => {
                Class::Index { axis, offset: offset.saturating_add(by) }
            }
            (Class::Index { axis, offset }, BinOp::Sub(_), Some(by)) => {
                Class::Index { axis, offset: offset.saturating_sub(by) }
            }
            _ => left.class.with(right.class),
        };
        let (number, slot) = self.operator_slot(span, &quote!(_), trait_name);
        let (a, b, a_tree, b_tree, line) = (left.host, right.host, left.tree, right.tree, line(span));
        // A literal's type is inferred from the other operand's only by the operator itself.
        let compares_parts = trait_name == "Eq" && !is_literal(&expr.left) && !is_literal(&expr.right);
        let b = match name {
            "Div" | "Rem" => quote_spanned!(span=> #slot.divisor(#b)),
            _ if compares_parts => b,
            _ => quote_spanned!(at(span)=> #slot.right(#b)),
        };
        let host = match name {
            "Eq" if compares_parts => quote_spanned!(at(span)=> #slot.equal(#a, #b)),
            "Ne" if compares_parts => quote_spanned!(at(span)=> #slot.unequal(#a, #b)),
            _ => quote_spanned!(at(span)=> (#slot.left(#a) #op #b)),
        };
        let name = format_ident!("{name}");
        let operator = match kind {
            Kind::Arithmetic => quote!(Operator::Arithmetic(Binary::#name)),
            Kind::Compare => quote!(Operator::Compare(Compare::#name)),
            // The value comes first, as it does for primitives, so that it may read the place.
            Kind::Update => {
                let value = Ident::new("__parloom_operand", at(span));
                return Ok(Translated {
                    host: quote_spanned!(at(span)=> ({ let #value = #b; *#slot.target(&mut #a) #op #value })),
                    tree: quote!(Expr::Update { op: Binary::#name, slot: #number, place: &#a_tree, value: &#b_tree, line: #line }),
                    class: Class::Fixed,
                });
            }
        };
        Ok(Translated {
            host,
            tree: quote!(Expr::Binary { op: #operator, slot: #number, left: &#a_tree, right: &#b_tree, line: #line }),
            class,
        })
    }

    fn short_circuit(&mut self, ExprBinary { left, op, right, .. }: &ExprBinary) -> Result<Translated> {
        let (hosts, trees, class) = unzip(vec![self.expr(left)?, self.uncertain(|this| this.expr(right))?]);
        let node = if matches!(op, BinOp::And(_)) { quote!(And) } else { quote!(Or) };
        let [a, b] = [&hosts[0], &hosts[1]];
        Ok(Translated { host: quote!((#a #op #b)), tree: quote!(Expr::#node(#(&#trees),*)), class })
    }

    fn cast(&mut self, cast: &ExprCast) -> Result<Translated> {
        let to_float = ["f32", "f64"].contains(&&*cast.ty.to_token_stream().to_string());
        if is_literal(&cast.expr) {
            return Ok(self.constant(cast, if to_float { Class::Opaque } else { Class::Fixed }));
        }
        let Translated { host, tree, class } = self.expr(&cast.expr)?;
        let (span, keyword, ty) = (cast.ty.span(), cast.as_token, &cast.ty);
        // A reference can become a pointer without a cast, and the IR would take its address for its value.
        let private = private_at(at(keyword.span));
        let host = quote_spanned!(private.span()=> #private::castable(#host) #keyword #ty);
        let (number, host) = if let Type::Infer(_) = ungrouped_type(ty) {
            let (number, slot) = self.slot(span, "ty", quote!());
            (number, quote_spanned!(at(span)=> #slot.tie(#host)))
        } else {
            (self.entry(span, quote!(#private::Slot::<#ty>::New), "ty", quote!()), quote!((#host)))
        };
        Ok(Translated {
            host,
            tree: quote!(Expr::Cast { operand: &#tree, to: #number }),
            class: if to_float {
                Class::Opaque
            } else if let Class::Index { .. } = class {
                Class::Affine
            } else {
                class
            },
        })
    }

    fn assign(&mut self, assign: &ExprAssign) -> Result<Translated> {
        let ExprAssign { left, right, eq_token, .. } = assign;
        if is_destructuring(left) {
            return self.expr(&self.destructuring(assign)?);
        }
        let Translated { host: value, tree: value_tree, .. } = self.expr(right)?;
        let Some(Translated { host, tree, .. }) = self.place(left, Use::Assign)? else {
            return refuse(left, "a kernel can assign to a variable, a field, an element or a pattern of them");
        };
        let line = line(eq_token.span);
        Ok(Translated {
            host: quote!((#host #eq_token #value)),
            tree: quote!(Expr::Assign { place: &#tree, value: &#value_tree, line: #line }),
            class: Class::Fixed,
        })
    }

    /// Always a struct literal on the host, so that a function with a capitalised name cannot pass for a constructor.
    pub(super) fn construct<'e>(
        &mut self,
        path: &Path,
        fields: impl Iterator<Item = (Member, &'e Expr)>,
        rest: Option<&Expr>,
    ) -> Result<Translated> {
        let (members, values): (Vec<_>, Vec<_>) = fields.unzip();
        let (hosts, trees, class) = unzip(self.exprs(values)?);
        let rest = rest.map(|rest| self.expr(rest)).transpose()?;
        let rest_host = rest.as_ref().map(|Translated { host, .. }| quote!(..#host));
        let rest_tree = optional(rest.as_ref().map(|Translated { tree, .. }| quote!(&#tree)));
        let (span, member_trees) = (path.span(), members.iter().map(member_tree));
        let slot = self.declare_slot(span, quote!(Slot));
        let (entry, slot, private) = (self.constructor(span, &slot, path), self.erased(&slot), private_at(at(span)));
        Ok(Translated {
            host: quote_spanned!(at(span)=> #private::Slot::tie(#slot, #path { #(#members: #hosts,)* #rest_host })),
            tree: quote!(Expr::Construct { constructor: #entry, fields: &[#((#member_trees, #trees)),*], rest: #rest_tree }),
            class: rest.map_or(class, |rest| class.with(rest.class)),
        })
    }

    fn range(&mut self, range: &ExprRange) -> Result<Translated> {
        let (Some(start), Some(end)) = (&range.start, &range.end) else {
            return refuse(range, "a range in a kernel needs both of its ends; write `start..end`");
        };
        let (start, end, limits) = (self.expr(start)?, self.expr(end)?, range.limits);
        let (class, inclusive) = (start.class.with(end.class), matches!(limits, RangeLimits::Closed(_)));
        let (a, b, a_tree, b_tree) = (start.host, end.host, start.tree, end.tree);
        let tree = quote!(Expr::Range { start: &#a_tree, end: &#b_tree, inclusive: #inclusive });
        Ok(Translated { host: quote!((#a #limits #b)), tree, class })
    }
}
