//! Random launches. Most numbers are small, and some lie at the limits of a type.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;

use super::frame::Case;
use crate::ir::{InputId, Kernel, Operand, ViewId, ViewKind};
use crate::scalar::Scalar;
use crate::syntax::{Promise, Space, Stride};

/// The greatest index that a launch compared with each extent of a plain view.
pub(super) type Reach = BTreeMap<InputId, i128>;

#[derive(Clone, Debug)]
pub(super) struct Launch {
    pub inputs: Vec<u64>,
    /// The contents of the validated views.
    pub tables: BTreeMap<ViewId, Vec<i128>>,
    /// Decides the tokens, and what other views hold.
    pub salt: u64,
}

/// A number that is close to some limit, and within those of `ty`.
fn extreme(ty: Scalar, rng: &mut Rng) -> i128 {
    let (least, most) = ty.limits();
    let limits = [least, most, most / 2, 1 << 7, 1 << 8, 1 << 31, -1 << 31, 1 << 32, 1 << 40];
    (limits[rng.usize(..limits.len())] + rng.i128(-4..4)).clamp(least, most)
}

/// Usually a number in `small`.
pub(super) fn number(ty: Scalar, small: Range<i128>, rng: &mut Rng) -> i128 {
    match rng.u8(..16) {
        0 => extreme(ty, rng),
        1 if ty.is_signed() => rng.i128(-4..0),
        _ => rng.i128(small),
    }
}

/// The first index, the length and the gap of an axis, all of whose indices fit `ty`.
fn axis(ty: Scalar, stride: Stride, rank: usize, rng: &mut Rng) -> [i128; 3] {
    let gap = if stride.stepped { number(ty.unsigned(), 1..5, rng).max(1) } else { 1 };
    let len = if rank < 3 && rng.u8(..6) == 0 { rng.i128(8..11) } else { rng.i128(1..6) };
    let lowest = if rng.bool() { 0 } else { number(ty, 0..4, rng) };
    let len = len.min((ty.limits().1 - lowest) / gap + 1);
    [if stride.reversed { lowest + (len - 1) * gap } else { lowest }, len, gap]
}

/// The inputs of a space that is not empty.
fn space_inputs(space: Space, rng: &mut Rng) -> Vec<i128> {
    match space {
        Space::Teams => vec![0, rng.i128(1..5), 0, 0],
        Space::List(..) | Space::Plane(..) | Space::Hinted(_) => {
            unreachable!("these lower to a box and plain statements")
        }
        Space::Range(ty, stride) => space_inputs(Space::Box(ty, stride, 1), rng),
        Space::Box(ty, stride, rank) => {
            let inputs = |[first, len, gap]: [i128; 3]| match stride.is_unit() {
                true => vec![first, len],
                false => vec![0, len, first, gap],
            };
            (0..rank).flat_map(|_| inputs(axis(ty, stride, rank, rng))).collect()
        }
        Space::Checkerboard(ty, rank) => {
            let axes: Vec<_> = (0..rank).map(|_| axis(ty, Stride::UNIT, rank, rng)).collect();
            let (points, corner) =
                axes.iter().fold((1, 0), |(points, sum), [first, len, _]| (points * len, sum + first));
            let miss = i128::from(points > 1 && rng.bool());
            let ends = axes.iter().flat_map(|[first, len, _]| [*first, first + len - 1]);
            [0, (points + 1 - miss) / 2].into_iter().chain(ends).chain([(corner + miss).rem_euclid(2)]).collect()
        }
    }
}

fn validated(promise: Promise, ty: Scalar, rng: &mut Rng) -> Vec<i128> {
    let (len, first) =
        (rng.usize(usize::from(promise == Promise::Offsets)..20), number(ty, 0..3, rng).clamp(0, ty.limits().1 - 60));
    let least_gap = i128::from(promise == Promise::Unique);
    let widest = rng.i128(1..4);
    let next = |value: &i128| Some(value + rng.i128(least_gap..=widest));
    let mut values: Vec<_> = std::iter::successors(Some(first), next).take(len).collect();
    if promise == Promise::Unique {
        rng.shuffle(&mut values);
    }
    values
}

impl Launch {
    pub fn random(case: &Case, rng: &mut Rng) -> Self {
        let tables = &case.kernel.tables;
        let mut this = Self { inputs: vec![1; tables.inputs.len()], tables: BTreeMap::new(), salt: rng.u64(..) };
        this.draw_space(case, rng);
        case.names.parameters.iter().for_each(|parameter| this.draw_parameter(case, *parameter, rng));
        (0..tables.views.len()).for_each(|view| this.draw_view(case, ViewId(view), rng));
        this.inputs[case.names.tokens.0] = rng.u64(1..5);
        this
    }

    /// Changes one thing. An extent may become just too short for the last launch, or just long enough.
    pub fn vary(&mut self, case: &Case, reach: &Reach, rng: &mut Rng) {
        self.salt = rng.u64(..);
        let parameter = case.names.parameters[rng.usize(..case.names.parameters.len())];
        match (rng.u8(..8), rng.choice(reach)) {
            (0..2, Some((extent, index))) => self.inputs[extent.0] = (index + rng.i128(0..2)).clamp(0, 1 << 62) as u64,
            (0..4, _) => self.draw_space(case, rng),
            (4..7, _) => self.draw_parameter(case, parameter, rng),
            _ => self.draw_view(case, ViewId(rng.usize(..case.kernel.tables.views.len())), rng),
        }
    }

    /// The launch over only these steps along each counter.
    pub fn restricted(&self, kernel: &Kernel, steps: &[Range<u64>]) -> Self {
        let mut inner = self.clone();
        for (axis, steps) in kernel.axes.iter().zip(steps) {
            inner.inputs[axis.start.0] = self.inputs[axis.start.0].wrapping_add(steps.start);
            inner.inputs[axis.len.0] = steps.end - steps.start;
        }
        inner
    }

    fn draw_space(&mut self, case: &Case, rng: &mut Rng) {
        self.inputs.iter_mut().zip(space_inputs(case.space, rng)).for_each(|(word, input)| *word = input as u64);
    }

    fn draw_parameter(&mut self, case: &Case, parameter: InputId, rng: &mut Rng) {
        self.inputs[parameter.0] = number(case.names.ty, 0..9, rng) as u64;
    }

    fn draw_view(&mut self, case: &Case, id: ViewId, rng: &mut Rng) {
        let view = &case.kernel.tables.views[id.0];
        let mut set = |operand: Operand, value: i128| {
            if let Operand::Input(input) = operand {
                self.inputs[input.0] = value as u64;
            }
        };
        if let ViewKind::Validated { promise, least, most } = view.kind {
            let values = validated(promise, case.names.ty, rng);
            set(view.extents[0], values.len() as i128);
            set(Operand::Input(least), values.iter().copied().min().unwrap_or(0));
            set(Operand::Input(most), values.iter().copied().max().unwrap_or(0));
            self.tables.insert(id, values);
            return;
        }
        for (extent, stride) in view.extents.iter().zip(&view.strides) {
            set(*extent, [rng.i128(0..12), 60, 300, extreme(Scalar::I64, rng).max(0)][rng.usize(..4)]);
            set(*stride, number(Scalar::U32, 1..3, rng));
        }
    }
}
