//! The outside of a random kernel: its space, which the real lowering gives, and its views and parameters.

use fastrand::Rng;

use super::Feature;
use super::statements::Generator;
use crate::ir::{Block, FoldOp, InputId, Kernel, Operand, Pattern, ScanHalf, Tables, View, ViewId, ViewKind};
use crate::lower::lower;
use crate::scalar::Scalar;
use crate::syntax::{self, Definition, Expr, Function, Parallel, Promise, Reducer, Signature, Space, Stride, Type};

/// `|index| index`, so that a reduction yields its indices.
static IDENTITY: Function = Function {
    file: "random",
    line: 0,
    overflow_checks: false,
    receiver: syntax::Receiver::Value,
    origin: syntax::Origin::User,
    bodies: &[Expr::Closure {
        parameters: &[syntax::Pattern::Bind { variable: 0, mode: syntax::Binding::Plain }],
        body: &Expr::Variable(0),
    }],
};

pub(super) struct Case {
    pub kernel: Kernel,
    pub space: Space,
    pub names: Names,
    pub features: Vec<Feature>,
}

/// What a random body can refer to.
pub(super) struct Names {
    /// The type of the indices, the parameters and every element.
    pub ty: Scalar,
    pub parameters: Vec<InputId>,
    pub tokens: InputId,
    pub written: Vec<ViewId>,
    pub read: ViewId,
    pub offsets: [ViewId; 2],
    pub unique: [ViewId; 2],
}

impl Case {
    pub fn random(rng: &mut Rng) -> Self {
        use Scalar::{I8, I32, I64, U8, U32, U64};
        let ty = [I64, I64, I64, U64, U64, U64, I32, U32, I8, U8][rng.usize(..10)];
        let rank = [1, 1, 2, 2, 3][rng.usize(..5)];
        let stride = Stride { stepped: rng.u8(..4) > 0, reversed: rng.bool() };
        let (space, feature) = match rng.u8(..10) {
            0..3 => (Space::Range(ty, Stride::UNIT), Feature::Plain),
            3 => (Space::Box(ty, Stride::UNIT, rank), Feature::Plain),
            4 => (Space::Range(ty, stride), Feature::Stepped),
            5 => (Space::Box(ty, stride, rank), Feature::Stepped),
            6..8 => (Space::Checkerboard(ty, rank), Feature::Checkerboard),
            _ => (Space::Teams, Feature::Teams),
        };
        let (mut kernel, indices) = empty_kernel(space);
        let names = Names::declare(&mut kernel.tables, ty, rng);
        let prologue = std::mem::take(&mut kernel.body.statements);
        let mut generator = Generator::new(rng.fork(), &mut kernel.tables, &names, feature);
        kernel.body = generator.body(&prologue, &indices);
        let scans = space != Space::Teams && rng.u8(..8) == 0;
        let consume = scans.then(|| generator.body(&prologue, &indices));
        let mut features = generator.features;
        features.extend(scans.then_some(Feature::Scan));
        features.sort_unstable();
        features.dedup();
        let scan =
            |consume: Block| Pattern::Scan(Vec::new(), ScanHalf { before: Vec::new(), own: Vec::new(), consume });
        kernel.pattern = consume.map_or(Pattern::For, scan);
        Self { kernel, space, names, features }
    }
}

/// A kernel that only computes its indices, and those.
fn empty_kernel(space: Space) -> (Kernel, Vec<Operand>) {
    let summing = |index| Parallel::Reduce(Reducer::Each(FoldOp::Sum, index));
    let parallel = match space {
        Space::Range(ty, _) => summing(Type::Scalar(ty)),
        Space::Box(ty, _, len) | Space::Checkerboard(ty, len) => {
            summing(Type::Array { element: Box::leak(Box::new(Type::Scalar(ty))), len })
        }
        _ => Parallel::For,
    };
    let definition = Definition { function: &IDENTITY, resolved: Vec::new() };
    let kernel =
        lower(&Signature { parallel, space, total: syntax::Total::Returned, captures: Vec::new(), definition })
            .expect("it breaks no rule");
    let team = vec![Operand::Value(kernel.axes[0].index)];
    let indices = if space == Space::Teams { team } else { kernel.body.yields().to_vec() };
    (kernel, indices)
}

fn input(tables: &mut Tables, ty: Scalar) -> InputId {
    tables.inputs.push(ty);
    InputId(tables.inputs.len() - 1)
}

fn view(tables: &mut Tables, kind: ViewKind, ty: Scalar, rank: usize) -> ViewId {
    let [extents, strides] = [(); 2].map(|()| (0..rank).map(|_| Operand::Input(input(tables, Scalar::U64))).collect());
    tables.views.push(View { kind, element: Type::Scalar(ty), extents, strides, starts: Vec::new() });
    ViewId(tables.views.len() - 1)
}

impl Names {
    fn declare(tables: &mut Tables, ty: Scalar, rng: &mut Rng) -> Self {
        let [offsets, unique] = [Promise::Offsets, Promise::Unique].map(|promise| {
            [(); 2].map(|()| {
                let kind = ViewKind::Validated { promise, least: input(tables, ty), most: input(tables, ty) };
                view(tables, kind, ty, 1)
            })
        });
        let rank = [1, 1, 1, 2, 2, 3][rng.usize(..6)];
        let mut written = vec![view(tables, ViewKind::Plain, ty, rank)];
        let second = [ViewKind::Plain, ViewKind::Unsafe].get(rng.usize(..12)).copied();
        written.extend(second.map(|kind| view(tables, kind, ty, rank)));
        Self {
            ty,
            parameters: (0..3).map(|_| input(tables, ty)).collect(),
            tokens: input(tables, Scalar::U64),
            written,
            read: view(tables, ViewKind::Plain, ty, 1),
            offsets,
            unique,
        }
    }
}
