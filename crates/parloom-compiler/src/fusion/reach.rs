//! Which indices of its views a kernel can reach, as formulas in a launch's inputs.

use std::collections::HashMap;
use std::ops::Range;

use crate::ir::{Binary, InputId, Kernel, Op, Operand, Stmt, ValueId, ViewId, ViewKind};
use crate::scalar::Scalar;
use crate::syntax::Promise;

/// Bound the time that a launch spends here. Beyond them an index may be anything.
const MAX_DEPTH: usize = 5;
const MAX_FORMULAS: usize = 8;

/// An integer that depends only on the inputs and the iteration.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Formula {
    Constant(i128),
    Input(InputId, Scalar),
    Axis { start: InputId, len: InputId, ty: Scalar },
    Cast(Box<Self>, Scalar),
    Binary(Binary, Box<[Self; 2]>, Scalar),
}

impl Formula {
    /// Its least and greatest values, unless it may wrap.
    fn bounds(&self, inputs: &[u64]) -> Option<[i128; 2]> {
        let ([least, most], ty) = match self {
            Self::Constant(value) => return Some([*value; 2]),
            Self::Input(input, ty) => return Some([ty.integer_of(inputs[input.0]); 2]),
            Self::Axis { start, len, ty } => {
                let start = ty.integer_of(inputs[start.0]);
                ([start, start + i128::from(inputs[len.0]) - 1], ty)
            }
            Self::Cast(inner, ty) => (inner.bounds(inputs)?, ty),
            Self::Binary(op, sides, ty) => {
                let ([a, b], [c, d]) = (sides[0].bounds(inputs)?, sides[1].bounds(inputs)?);
                match op {
                    Binary::Add => ([a + c, b + d], ty),
                    Binary::Sub => ([a - d, b - c], ty),
                    _ if a >= 0 && c >= 0 => ([a.checked_mul(c)?, b.checked_mul(d)?], ty),
                    _ => return None,
                }
            }
        };
        (ty.limits().0 <= least && most <= ty.limits().1).then_some([least, most])
    }
}

/// The indices along one axis of a view.
#[derive(Clone, Debug, Default)]
pub(super) enum Along {
    #[default]
    Any,
    Known(Indices),
    /// They are the entries of a list of unique indices, at these positions.
    Listed(ViewId, Indices),
}

#[derive(Clone, Debug)]
pub(super) struct Indices(Vec<Formula>);

impl Indices {
    /// A range within `0..extent` that holds all that lie there.
    pub(super) fn within(&self, inputs: &[u64], extent: u64) -> Range<u64> {
        let hull = self.0.iter().try_fold([i128::MAX, i128::MIN], |[least, most], formula| {
            formula.bounds(inputs).map(|[low, high]| [least.min(low), most.max(high)])
        });
        let clamp = |index: i128| index.clamp(0, extent.into()) as u64;
        hull.map_or(0..extent, |[least, most]| clamp(least)..clamp(most + 1))
    }
}

impl Along {
    fn include(&mut self, other: Self) {
        let (own, more) = match (&mut *self, other) {
            (Self::Known(own), Self::Known(more)) => (own, more),
            (Self::Listed(list, own), Self::Listed(other, more)) if *list == other => (own, more),
            _ => return *self = Self::Any,
        };
        for formula in more.0 {
            if !own.0.contains(&formula) {
                own.0.push(formula);
            }
        }
        if own.0.len() > MAX_FORMULAS {
            *self = Self::Any;
        }
    }
}

/// By view and by axis. A view that the kernel never touches has `None`.
#[derive(Clone, Debug)]
pub struct Reach(pub(super) Vec<Option<Vec<Along>>>);

struct Definitions<'k> {
    kernel: &'k Kernel,
    values: HashMap<ValueId, &'k Op>,
}

impl Reach {
    pub fn of(kernel: &Kernel) -> Self {
        let mut definitions = Definitions { kernel, values: HashMap::new() };
        let mut views = vec![None::<Vec<Along>>; kernel.tables.views.len()];
        kernel.walk(|statement| {
            if let Some(access) = statement.access() {
                let axes = access.indices.iter().map(|index| definitions.along(*index));
                match &mut views[access.view.0] {
                    Some(known) => known.iter_mut().zip(axes).for_each(|(known, along)| known.include(along)),
                    unknown => *unknown = Some(axes.collect()),
                }
            }
            if let Stmt::Let(value, op) = statement {
                definitions.values.insert(*value, op);
            }
        });
        Self(views)
    }
}

impl Definitions<'_> {
    fn along(&self, index: Operand) -> Along {
        let only = |index| self.formula(index, MAX_DEPTH).map(|formula| Indices(vec![formula]));
        let listed = || self.entry(index).and_then(|(list, position)| Some(Along::Listed(list, only(position)?)));
        only(index).map(Along::Known).or_else(listed).unwrap_or_default()
    }

    /// The list of unique indices that `index` is an entry of, and its position there.
    fn entry(&self, index: Operand) -> Option<(ViewId, Operand)> {
        let (Operand::Value(value), tables) = (index, &self.kernel.tables) else { return None };
        match self.values.get(&value)? {
            // No entry is negative, so this keeps its value wherever it is in bounds.
            Op::Cast(inner) if matches!(tables.type_of(index), Scalar::I64 | Scalar::U64) => self.entry(*inner),
            Op::Load(access) => {
                let kind = tables.views[access.view.0].kind;
                matches!(kind, ViewKind::Validated { promise: Promise::Unique, .. })
                    .then(|| (access.view, access.indices[0]))
            }
            _ => None,
        }
    }

    fn formula(&self, operand: Operand, depth: usize) -> Option<Formula> {
        let ty = Some(self.kernel.tables.type_of(operand)).filter(|ty| ty.is_integer())?;
        let value = match operand {
            Operand::Constant(_) => return operand.as_integer().map(Formula::Constant),
            Operand::Input(input) => return Some(Formula::Input(input, ty)),
            Operand::Value(value) => value,
        };
        if let Some(axis) = self.kernel.axes.iter().find(|axis| axis.index == value) {
            return Some(Formula::Axis { start: axis.start, len: axis.len, ty });
        }
        let inner = |operand: &Operand| self.formula(*operand, depth.checked_sub(1)?);
        match self.values.get(&value)? {
            Op::Cast(from) => Some(Formula::Cast(Box::new(inner(from)?), ty)),
            Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul), left, right) => {
                Some(Formula::Binary(*op, Box::new([inner(left)?, inner(right)?]), ty))
            }
            _ => None,
        }
    }
}
