//! Accumulator types, and the functions that fold them across a warp, a block and a grid.

use super::Emitter;
use super::expression::{binary, c_type, literal};
use crate::ir::{Binary, Fold, FoldOp, Operand, accumulator_identity};
use crate::scalar::{Constant, Scalar};

/// Accumulators travel as 32-bit words: two for a 64-bit scalar, low half first, and one for any other.
pub fn accumulator_words(folds: &[Fold]) -> usize {
    accumulator_identity(folds).map(|scalar| scalar.ty.size().div_ceil(4)).sum()
}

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

/// `a op b`, for every fold but `MinLoc`.
pub(super) fn combine(Fold { op, ty }: Fold, a: &str, b: &str) -> String {
    if ty.is_float() && matches!(op, FoldOp::Min | FoldOp::Max) {
        // `fmin` may give either of two zeros. Merging their bits makes the result the same in any order.
        let (name, (beats, merge)) = (c_type(ty), if op == FoldOp::Min { ('<', '|') } else { ('>', '&') });
        let tied = format!("pl_from_bits_{name}(pl_bits_{name}({a}) {merge} pl_bits_{name}({b}))");
        return format!("({a} == {b} ? {tied} : ({b} {beats} {a}) | ({a} != {a}) ? {b} : {a})");
    }
    let op = match op {
        FoldOp::Sum => Binary::Add,
        FoldOp::Min | FoldOp::MinLoc => Binary::Min,
        FoldOp::Max => Binary::Max,
        FoldOp::And => Binary::And,
        FoldOp::Or => Binary::Or,
        FoldOp::Xor => Binary::Xor,
    };
    binary(op, ty, a, b)
}

/// The type `acc$` with `empty$`, `combine$`, `pack$` and `unpack$`. The templates under `c/` build on these.
fn accumulator_definition(folds: &[Fold]) -> String {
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
    let (mut steps, mut field) = (String::new(), 0);
    for &fold in folds {
        let (a, b) = (format!("a.s{field}"), format!("b.s{field}"));
        field += 1;
        if fold.op == FoldOp::MinLoc {
            let (at_a, at_b) = (format!("a.s{field}"), format!("b.s{field}"));
            steps +=
                &format!(" if (({b} < {a}) | (({b} == {a}) & ({at_b} < {at_a}))) {{ {a} = {b}; {at_a} = {at_b}; }}");
            field += 1;
        } else {
            steps += &format!(" {a} = {};", combine(fold, &a, &b));
        }
    }
    format!(
        "\n#define WORDS$ {word}\n\
         typedef struct {{{fields} }} acc$;\n\
         PL_FN acc$ empty$(void) {{ acc$ a;{empty} return a; }}\n\
         PL_FN acc$ combine$(acc$ a, acc$ b) {{{steps} return a; }}\n\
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
        self.instantiate(&accumulator_definition(folds), id);
        self.instantiate(include_str!("c/fold.h"), id);
        id
    }

    /// The same, with the functions that fold it across a block and their shared array `cells`.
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
        super::put!(self, "const acc{id} {name} = {{{}}};", fields.join(", "));
        name
    }
}
