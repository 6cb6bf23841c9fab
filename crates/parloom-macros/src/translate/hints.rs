//! What the name of a standard method or function suggests. rustc still resolves the call, so a wrong guess is a
//! compile error or a slower check, never another meaning.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprMethodCall, ExprPath, Ident};

use super::place::Use;
use super::scope::is_capitalised;
use super::ungrouped;

/// What a method with this many arguments does to its receiver.
pub fn receiver_use(method: &Ident, arguments: usize) -> Use {
    match (&*method.to_string(), arguments) {
        ("iter_mut" | "as_mut" | "take", 0) | ("fill" | "replace" | "row_mut", 1) | ("swap", 2) => Use::Modify,
        // An atomic view's element is a temporary, which Rust's own indexing cannot give.
        ("load", 0) | ("store" | "store_parts" | "swap", 1) | ("compare_exchange", 2) => Use::Atomic,
        (name, _) if name.starts_with("fetch_") => Use::Atomic,
        _ => Use::Call,
    }
}

/// How many parameters a function has that is passed by name as the last of this many arguments. Where the name could
/// be a captured variable's, only methods that users seldom define themselves count.
pub fn function_arity(method: &Ident, arguments: usize, could_be_captured: bool) -> Option<usize> {
    match (&*method.to_string(), arguments) {
        ("map" | "and_then" | "for_each" | "from_fn" | "is_some_and" | "is_none_or", 1)
        | ("min_by_key" | "max_by_key", 1)
        | ("map_or" | "map_or_else", 2) => Some(1),
        ("reduce" | "min_by" | "max_by", 1) | ("fold", 2) => Some(2),
        ("unwrap_or_else" | "or_else" | "then_with", 1) => Some(0),
        ("filter" | "any" | "all" | "find" | "position", 1) if !could_be_captured => Some(1),
        _ => None,
    }
}

/// Whether a call is spelt like `team.scan(space, reducer, |..| value, |..| body)`.
pub fn is_team_scan(call: &ExprMethodCall) -> bool {
    let is_closure = |argument| matches!(ungrouped(argument), Expr::Closure(_));
    call.method == "scan" && call.args.len() == 4 && call.args.iter().skip(2).all(is_closure)
}

/// Whether a path is spelt like a function or `Some`, and not like a constant.
pub fn looks_like_function(path: &ExprPath) -> bool {
    path.path.segments.last().is_some_and(|last| !is_capitalised(&last.ident) || last.ident == "Some")
}

/// For a path that ends like a standard function's: an instance of that function.
pub fn standard_function(path: &ExprPath) -> Option<TokenStream> {
    let mut names = path.path.segments.iter().rev().map(|segment| segment.ident.to_string());
    let (name, module) = (names.next()?, names.next().filter(|_| path.qself.is_none())?);
    Some(match (&*module, &*name) {
        ("mem", "swap") => quote!(::core::mem::swap::<()>),
        ("mem", "replace") => quote!(::core::mem::replace::<()>),
        ("cmp", "min") => quote!(::core::cmp::min::<()>),
        ("cmp", "max") => quote!(::core::cmp::max::<()>),
        ("array", "from_fn") => quote!(::core::array::from_fn::<(), 0, fn(usize)>),
        _ => return None,
    })
}
