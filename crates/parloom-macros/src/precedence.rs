//! Keeps the precedence of an expression that a user's `macro_rules!` has substituted.
//!
//! Such an expression comes in invisible brackets, which rustc ignores in what a procedural macro gives back: `$n * 2`
//! with `1 + 2` would be 5.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};
use syn::Expr;

/// The same tokens, with parentheses for the invisible brackets that matter.
pub fn made_visible(tokens: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let visible = tokens.iter().enumerate().map(|(position, token)| {
        let TokenTree::Group(group) = token else { return token.clone() };
        let (before, after) = (tokens[..position].last(), tokens.get(position + 1));
        let (delimiter, span) = if group.delimiter() == Delimiter::None && could_come_apart(group, before, after) {
            // No lint takes a macro's own parentheses for needless ones.
            (Delimiter::Parenthesis, group.span().resolved_at(Span::mixed_site()))
        } else if has_invisible_brackets(group) {
            (group.delimiter(), group.span())
        } else {
            return token.clone();
        };
        let mut rebuilt = Group::new(delimiter, made_visible(group.stream()));
        rebuilt.set_span(span);
        rebuilt.into()
    });
    visible.collect()
}

fn has_invisible_brackets(group: &Group) -> bool {
    let is_or_has = |inner: &Group| inner.delimiter() == Delimiter::None || has_invisible_brackets(inner);
    group.stream().into_iter().any(|token| matches!(&token, TokenTree::Group(inner) if is_or_has(inner)))
}

/// A type or a pattern that passes for such an expression can stand in parentheses too.
fn could_come_apart(group: &Group, before: Option<&TokenTree>, after: Option<&TokenTree>) -> bool {
    let separates = |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if ",;".contains(mark.as_char()));
    let is_postfix = |token: &TokenTree| match token {
        TokenTree::Punct(mark) => mark.as_char() == '?' || (mark.as_char() == '.' && mark.spacing() == Spacing::Alone),
        TokenTree::Group(next) => matches!(next.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket),
        _ => false,
    };
    if before.is_none_or(separates) && after.is_none_or(separates) {
        return false;
    }
    let mut expr = syn::parse2(group.stream());
    while let Ok(Expr::Group(inner)) = expr {
        expr = Ok(*inner.expr);
    }
    match expr {
        Ok(Expr::Binary(_) | Expr::Cast(_)) => true,
        Ok(Expr::Range(range)) => range.start.is_some() || range.end.is_some(),
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::Closure(_) | Expr::Lit(_)) => after.is_some_and(is_postfix),
        _ => false,
    }
}
