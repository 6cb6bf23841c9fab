//! Accumulator types, and the functions that fold them across a warp, a block and a grid.

use std::mem::{replace, take};

use super::expression::{binary, c_type, literal};
use super::{Emitter, put};
use crate::ir::{Binary, Combiner, Fold, FoldOp, Operand, accumulator_identity};
use crate::scalar::{Constant, Scalar};

/// The word of each scalar in an accumulator, from the pieces that a device published.
pub fn unpack_accumulator(folds: &[Fold], mut pieces: impl FnMut() -> u32) -> impl Iterator<Item = u64> {
    accumulator_identity(folds).map(move |Constant { ty, .. }| {
        let low = u64::from(pieces());
        match ty.size() {
            8 => low | u64::from(pieces()) << 32,
            _ if ty.is_float() => low,
            _ => Constant::integer(ty, low.into()).word,
        }
    })
}

/// `a op b`, for a fold of one scalar.
pub(super) fn combine(Fold { op, ty }: Fold, a: &str, b: &str) -> String {
    if ty.is_float() && matches!(op, FoldOp::Min | FoldOp::Max) {
        // `fmin` may give either of two zeros. Merging their bits makes the result the same in any order.
        let (name, (beats, merge)) = (c_type(ty), if op == FoldOp::Min { ('<', '|') } else { ('>', '&') });
        let tied = format!("pl_from_bits_{name}(pl_bits_{name}({a}) {merge} pl_bits_{name}({b}))");
        return format!("({a} == {b} ? {tied} : ({b} {beats} {a}) | ({a} != {a}) ? {b} : {a})");
    }
    let op = match op {
        FoldOp::Sum => Binary::Add,
        FoldOp::Product => Binary::Mul,
        FoldOp::Min => Binary::Min,
        FoldOp::Max => Binary::Max,
        FoldOp::And => Binary::And,
        FoldOp::Or => Binary::Or,
        FoldOp::Xor => Binary::Xor,
        FoldOp::MinLoc | FoldOp::MaxLoc | FoldOp::Segment { .. } | FoldOp::Custom { .. } => {
            unreachable!("these take several scalars")
        }
    };
    binary(op, ty, a, b)
}

/// The type `acc$` with `empty$`, `combine$`, `pack$` and `unpack$`. The templates under `c/` build on these.
fn accumulator_definition(folds: &[Fold], steps: &str) -> String {
    let (mut fields, mut empty, mut pack, mut unpack) = (String::new(), String::new(), String::new(), String::new());
    let mut word = 0;
    for (field, identity) in accumulator_identity(folds).enumerate() {
        let name = c_type(identity.ty);
        fields += &format!(" {name} s{field};");
        empty += &format!(" a.s{field} = {};", literal(identity));
        let (bits, value) = if identity.ty.is_float() {
            (format!("pl_bits_{name}(a.s{field})"), format!("pl_from_bits_{name}"))
        } else {
            (format!("a.s{field}"), format!("({name})"))
        };
        pack += &format!(" words[{word}] = (u32){bits};");
        let mut whole = format!("words[{word}]");
        word += 1;
        if identity.ty.size() == 8 {
            pack += &format!(" words[{word}] = (u32)((u64){bits} >> 32);");
            whole += &format!(" | (u64)words[{word}] << 32");
            word += 1;
        }
        unpack += &format!(" a.s{field} = {value}({whole});");
    }
    format!(
        "\n#define WORDS$ {word}\n\
         typedef struct {{{fields} }} acc$;\n\
         PL_FN acc$ empty$(void) {{ acc$ a;{empty} return a; }}\n\
         PL_FN acc$ combine$(acc$ a, acc$ b) {{\n{steps}  return a;\n}}\n\
         PL_FN void pack$(acc$ a, u32* words) {{{pack} }}\n\
         PL_FN acc$ unpack$(const u32* words) {{ acc$ a;{unpack} return a; }}\n"
    )
}

impl Emitter<'_> {
    /// The number that ends the names of the type and functions for `folds`.
    pub(super) fn accumulator_type(&mut self, folds: &[Fold]) -> usize {
        if let Some(known) = self.accumulators.iter().position(|other| other == folds) {
            return known;
        }
        let id = self.accumulators.len();
        self.accumulators.push(folds.to_vec());
        let steps = self.combining(folds);
        self.instantiate(&accumulator_definition(folds, &steps), id);
        self.instantiate(include_str!("c/fold.h"), id);
        id
    }

    /// The statements that take the accumulator `b` into `a`.
    fn combining(&mut self, folds: &[Fold]) -> String {
        let outer = (take(&mut self.body), take(&mut self.declarations), replace(&mut self.depth, 1));
        let field_of = |fold: usize| accumulator_identity(&folds[..fold]).count();
        for (number, &fold) in folds.iter().enumerate() {
            let field = field_of(number);
            let [a, b, at_a, at_b] =
                [("a", 0), ("b", 0), ("a", 1), ("b", 1)].map(|(of, k)| format!("{of}.s{}", field + k));
            match fold.op {
                FoldOp::MinLoc | FoldOp::MaxLoc => {
                    let beats = if fold.op == FoldOp::MinLoc { '<' } else { '>' };
                    put!(
                        self,
                        "if (({b} {beats} {a}) | (({b} == {a}) & ({at_b} < {at_a}))) {{ {a} = {b}; {at_a} = {at_b}; }}"
                    );
                }
                FoldOp::Custom { combiner, .. } => {
                    let is_part =
                        |fold: &Fold| matches!(fold.op, FoldOp::Custom { combiner: own, .. } if own == combiner);
                    if !folds[..number].last().is_some_and(is_part) {
                        self.run_combiner(combiner, field, field_of(folds.len()) - 1);
                    }
                }
                FoldOp::Segment { folds: covered } => {
                    let empty = accumulator_identity(&folds[number + 1..][..covered]).zip(field + 1..);
                    let resets: String =
                        empty.map(|(empty, field)| format!(" a.s{field} = {};", literal(empty))).collect();
                    put!(self, "if ({b}) {{ {a} = true;{resets} }}");
                }
                _ => put!(self, "{a} = {};", combine(fold, &a, &b)),
            }
        }
        let variables: String = self.declarations.iter().map(|declaration| format!("  {declaration}\n")).collect();
        let steps = variables + &self.body;
        (self.body, self.declarations, self.depth) = outer;
        steps
    }

    fn run_combiner(&mut self, combiner: usize, first_field: usize, last_field: usize) {
        let Combiner { earlier, later, body } = self.kernel.combiners[combiner].clone();
        for (field, (earlier, later)) in (first_field..).zip(earlier.into_iter().zip(later)) {
            self.define(earlier, &format!("a.s{field}"));
            self.define(later, &format!("b.s{field}"));
        }
        self.in_combiner = true;
        self.abandonable(&body, Some(format!("a.s{last_field}")), |this, yields| {
            (first_field..).zip(yields).for_each(|(field, value)| put!(this, "a.s{field} = {};", this.operand(*value)));
        });
        self.in_combiner = false;
    }

    /// As `accumulator_type`, with the functions that fold it across a block and their shared array `cells`.
    pub(super) fn accumulator(&mut self, folds: &[Fold]) -> usize {
        let (id, schedule) = (self.accumulator_type(folds), self.options.schedule);
        self.instantiate(if schedule.shuffles { include_str!("c/shuffled.h") } else { include_str!("c/shared.h") }, id);
        self.declare(format!("PL_DECLARE_SHARED acc{id} cells{id}[{}];", schedule.fold_cells()));
        id
    }

    pub(super) fn instantiate(&mut self, template: &str, id: usize) {
        self.need_helper(template.replace('$', &id.to_string()));
    }

    /// Declares an accumulator that holds `scalars`, and gives its name.
    pub(super) fn accumulator_of(&mut self, id: usize, scalars: &[Operand]) -> String {
        let types: Vec<Scalar> = accumulator_identity(&self.accumulators[id]).map(|scalar| scalar.ty).collect();
        let fields: Vec<_> = scalars.iter().zip(types).map(|(scalar, ty)| self.operand_as(*scalar, ty)).collect();
        let name = self.fresh_name("item");
        put!(self, "const acc{id} {name} = {{{}}};", fields.join(", "));
        name
    }
}
