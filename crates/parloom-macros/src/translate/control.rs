//! Blocks, branches, loops and jumps.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprIf, ExprMatch, Label, Lifetime, Local, Pat, Result, Stmt};

use super::{Class, Translated, Translator, hidden, optional, refuse, ungrouped};

/// What a jump can leave.
pub enum Exit {
    Closure,
    /// A function's body is a block with this label.
    Function(Lifetime),
    Labelled {
        name: Option<Lifetime>,
        number: u32,
        is_loop: bool,
    },
}

const NO_MACROS: &str = "a kernel cannot call a macro; write the code out, or move it into a `#[portable]` function";

fn opaque(host: TokenStream, tree: TokenStream) -> Result<Translated> {
    Ok(Translated { host: quote!((#host)), tree, class: Class::Opaque })
}

impl Translator {
    pub(super) fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.scopes.open();
        let result = translate(self);
        self.scopes.close(outer);
        result
    }

    /// Translates code that not every iteration need run.
    pub(super) fn uncertain<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.races.uncertainty += 1;
        let result = translate(self);
        self.races.uncertainty -= 1;
        result
    }

    pub(super) fn control(&mut self, expr: &Expr) -> Result<Translated> {
        match expr {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => {
                let Translated { host, tree, class } = self.statements(&block.stmts, None)?;
                Ok(Translated { host: quote!((#host)), tree, class })
            }
            Expr::Block(syn::ExprBlock { label, block, .. }) => {
                let (name, Translated { host, tree, .. }) =
                    self.labelled(label.as_ref(), false, |this, number| this.statements(&block.stmts, Some(number)))?;
                opaque(quote!(#name: #host), tree)
            }
            Expr::If(branch) => self.branch(branch),
            Expr::Match(choice) => self.choice(choice),
            Expr::ForLoop(each) => {
                let (range, private, pattern) = (self.expr(&each.expr)?, self.private.clone(), &each.pat);
                let (name, (pattern_tree, body, number)) =
                    self.labelled(each.label.as_ref(), true, |this, number| {
                        Ok((
                            this.binding_pattern(pattern, range.class.with(Class::Affine))?,
                            this.block(&each.body)?,
                            number,
                        ))
                    })?;
                let (range_host, range, host, tree) = (range.host, range.tree, body.host, body.tree);
                let counted = quote_spanned!(each.expr.span()=> counted);
                let tree = quote!(Expr::For { label: #number, pattern: &#pattern_tree, range: &#range, body: &#tree });
                opaque(quote!(#name: for #pattern in #private::#counted(#range_host) #host), tree)
            }
            Expr::While(syn::ExprWhile { label, cond, body, .. }) => {
                self.control(&syn::parse_quote!(#label loop { if #cond #body else { break } }))
            }
            Expr::Loop(endless) => {
                let (name, (Translated { host, tree, .. }, number)) =
                    self.labelled(endless.label.as_ref(), true, |this, number| {
                        Ok((this.block(&endless.body)?, number))
                    })?;
                opaque(quote!(#name: loop #host), quote!(Expr::Loop { label: #number, body: &#tree }))
            }
            Expr::Break(jump) => {
                let ((name, number), (host, tree)) =
                    (self.target(expr, jump.label.as_ref())?, self.carried(jump.expr.as_deref())?);
                opaque(quote!(break #name #host), quote!(Expr::Break { label: #number, value: #tree }))
            }
            Expr::Continue(jump) => {
                let (name, number) = self.target(expr, jump.label.as_ref())?;
                opaque(quote!(continue #name), quote!(Expr::Continue { label: #number }))
            }
            Expr::Return(jump) => {
                let (host, tree) = self.carried(jump.expr.as_deref())?;
                self.races.uncertainty += 1;
                let leave = match self.exits.iter().rfind(|exit| !matches!(exit, Exit::Labelled { .. })) {
                    Some(Exit::Function(label)) => quote!(break #label),
                    _ => quote!(return),
                };
                opaque(quote!(#leave #host), quote!(Expr::Return(#tree)))
            }
            Expr::Macro(_) => refuse(expr, NO_MACROS),
            Expr::Let(_) => refuse(expr, "a kernel cannot chain `let` conditions; nest the `if`s"),
            Expr::Try(attempt) => refuse(attempt.question_token, "a kernel cannot use `?`; use `match` or `if let`"),
            Expr::Unsafe(block) => {
                refuse(block.unsafe_token, "a kernel cannot hold `unsafe` code; use views and atomics")
            }
            _ => refuse(expr, "a kernel cannot hold this expression; compute it before the launch"),
        }
    }

    /// The label gets a name of its own on the host, so that rustc and the tree agree whatever the hygiene.
    fn labelled<T>(
        &mut self,
        label: Option<&Label>,
        is_loop: bool,
        translate: impl FnOnce(&mut Self, u32) -> Result<T>,
    ) -> Result<(Lifetime, T)> {
        self.labels += 1;
        let number = self.labels;
        self.exits.push(Exit::Labelled { name: label.map(|label| label.name.clone()), number, is_loop });
        let inner = self.uncertain(|this| this.scoped(|this| translate(this, number)))?;
        self.exits.pop();
        Ok((host_label(number), inner))
    }

    fn target(&self, jump: &Expr, label: Option<&Lifetime>) -> Result<(Lifetime, u32)> {
        let mut reachable = self.exits.iter().rev().map_while(|exit| match exit {
            Exit::Labelled { name, number, is_loop } => Some((name, *number, *is_loop)),
            _ => None,
        });
        match reachable.find(|(name, _, is_loop)| label.map_or(*is_loop, |label| name.as_ref() == Some(label))) {
            Some((_, number, _)) => Ok((host_label(number), number)),
            None => refuse(jump, "there is no such loop inside this closure; use `return` to end the iteration"),
        }
    }

    /// The value that a jump or a block may carry.
    fn carried(&mut self, value: Option<&Expr>) -> Result<(Option<TokenStream>, TokenStream)> {
        let (host, tree) =
            value.map(|value| self.expr(value)).transpose()?.map(|value| (value.host, value.tree)).unzip();
        Ok((host, optional(tree.map(|tree| quote!(&#tree)))))
    }

    fn block(&mut self, block: &Block) -> Result<Translated> {
        self.statements(&block.stmts, None)
    }

    /// The host code is a block in braces.
    pub(super) fn statements(&mut self, statements: &[Stmt], label: Option<u32>) -> Result<Translated> {
        self.scoped(|this| {
            let (mut hosts, mut trees, mut value) = (Vec::new(), Vec::new(), None);
            for (number, statement) in statements.iter().enumerate() {
                let (host, tree) = match statement {
                    Stmt::Expr(expr, None) if number + 1 == statements.len() => {
                        value = Some(this.expr(expr)?);
                        break;
                    }
                    Stmt::Expr(expr, _) => {
                        this.expr(expr).map(|Translated { host, tree, .. }| (host, quote!(Statement::Expr(#tree))))?
                    }
                    Stmt::Local(local) => this.local(local)?,
                    Stmt::Item(item) => return refuse(item, "a kernel cannot declare items; move this outside it"),
                    Stmt::Macro(call) => return refuse(call, NO_MACROS),
                };
                hosts.push(host);
                trees.push(tree);
            }
            let (host, class) =
                (value.as_ref().map(|value| &value.host), value.as_ref().map_or(Class::Fixed, |value| value.class));
            let (label, tree) =
                (optional(label), optional(value.as_ref().map(|Translated { tree, .. }| quote!(&#tree))));
            let tree = quote!(Expr::Block { label: #label, statements: &[#(#trees),*], value: #tree });
            Ok(Translated { host: quote!({ #(#hosts;)* #host }), tree, class })
        })
    }

    fn local(&mut self, Local { attrs, let_token, pat, init, .. }: &Local) -> Result<(TokenStream, TokenStream)> {
        let Some(init) = init else {
            let Pat::Ident(name) = (if let Pat::Type(typed) = pat { &*typed.pat } else { pat }) else {
                return refuse(pat, "give this pattern a value, or declare one variable at a time");
            };
            let variable = self.scopes.bind(&name.ident, Class::Opaque);
            return Ok((quote!(#(#attrs)* #let_token #pat), quote!(Statement::Declare(#variable))));
        };
        if let Some((keyword, _)) = &init.diverge {
            return refuse(keyword, "a kernel cannot use `let else`; use `match` or `if let`");
        }
        let Translated { host, tree, class } = self.expr(&init.expr)?;
        let pattern = self.binding_pattern(pat, class)?;
        Ok((quote!(#(#attrs)* #let_token #pat = #host), quote!(Statement::Let { pattern: #pattern, value: #tree })))
    }

    fn branch(&mut self, branch: &ExprIf) -> Result<Translated> {
        let (then, otherwise) = (&branch.then_branch, branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise));
        if let Expr::Let(syn::ExprLet { pat, expr, .. }) = ungrouped(&branch.cond) {
            let otherwise = otherwise.map_or(quote!({}), ToTokens::to_token_stream);
            return self.choice(&syn::parse_quote!(match (#expr) { #pat => #then, _ => #otherwise }));
        }
        let condition = self.expr(&branch.cond)?;
        let then = self.uncertain(|this| this.block(then))?;
        let otherwise = otherwise.map(|otherwise| self.uncertain(|this| this.expr(otherwise))).transpose()?;
        let class = condition.class.with(then.class).with(otherwise.as_ref().map_or(Class::Fixed, |other| other.class));
        let other_host = otherwise.as_ref().map(|Translated { host, .. }| quote!(else { #host }));
        let other_tree = optional(otherwise.map(|Translated { tree, .. }| quote!(&#tree)));
        let (keyword, test, test_tree, then, then_tree) =
            (branch.if_token, condition.host, condition.tree, then.host, then.tree);
        Ok(Translated {
            host: quote!((#keyword #test #then #other_host)),
            tree: quote!(Expr::If { condition: &#test_tree, then: &#then_tree, otherwise: #other_tree }),
            class,
        })
    }

    fn choice(&mut self, choice: &ExprMatch) -> Result<Translated> {
        let Translated { host, tree, .. } = self.expr(&choice.expr)?;
        let (mut hosts, mut trees) = (Vec::new(), Vec::new());
        for arm in &choice.arms {
            self.uncertain(|this| {
                this.scoped(|this| {
                    let (pattern, pattern_tree) = (&arm.pat, this.refutable_pattern(&arm.pat)?);
                    let guard = arm.guard.as_ref().map(|(_, guard)| this.expr(guard)).transpose()?;
                    let (guard, guard_tree) =
                        guard.map(|Translated { host, tree, .. }| (quote!(if #host), tree)).unzip();
                    let (Translated { host, tree, .. }, guard_tree) = (this.expr(&arm.body)?, optional(guard_tree));
                    hosts.push(quote!(#pattern #guard => #host));
                    trees.push(quote!(Arm { pattern: #pattern_tree, guard: #guard_tree, body: #tree }));
                    Ok(())
                })
            })?;
        }
        opaque(quote!(match #host { #(#hosts),* }), quote!(Expr::Match { scrutinee: &#tree, arms: &[#(#trees),*] }))
    }
}

fn host_label(number: u32) -> Lifetime {
    let ident = hidden(&format!("label{number}"));
    Lifetime { apostrophe: ident.span(), ident }
}
