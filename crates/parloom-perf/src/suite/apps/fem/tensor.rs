//! Sum factorisation: a tensor product of matrices is applied one axis at a time.
//!
//! A contraction sums over a tensor's last axis and puts the new axis first. So three restore the order z, y, x.

use std::array::from_fn;

use crate::suite::prelude::*;

pub type Tensor<const A: usize, const B: usize, const C: usize> = [[[f64; C]; B]; A];

/// The `D` shape functions of an interval, or their derivatives, at `Q` points.
pub struct Basis<const D: usize, const Q: usize> {
    pub to_points: Array<f64, 2>,
    pub to_nodes: Array<f64, 2>,
}

/// A basis on the host.
pub struct Matrices<const D: usize, const Q: usize> {
    pub to_points: [[f64; D]; Q],
    pub to_nodes: [[f64; Q]; D],
}

impl<const D: usize, const Q: usize> Basis<D, Q> {
    /// The FLOPs of each contraction on the way to the points. The way back has the same, reversed.
    pub const FLOPS: [usize; 3] = [2 * D * D * D * Q, 2 * D * D * Q * Q, 2 * D * Q * Q * Q];
    pub const MASS_FLOPS: usize = 2 * (Self::FLOPS[0] + Self::FLOPS[1] + Self::FLOPS[2]) + Q * Q * Q;

    /// From the value for each point and node.
    pub fn new(inputs: &Inputs, value: impl Fn(usize, usize) -> f64) -> Result<Self> {
        Ok(Self {
            to_points: inputs.array("to_points", [Q, D], |at| value(at / D, at % D))?,
            to_nodes: inputs.array("to_nodes", [D, Q], |at| value(at % Q, at / Q))?,
        })
    }

    pub fn on_host(&self) -> Result<Matrices<D, Q>> {
        slices!(self; read to_points, to_nodes);
        Ok(Matrices {
            to_points: from_fn(|q| from_fn(|d| to_points[q * D + d])),
            to_nodes: from_fn(|d| from_fn(|q| to_nodes[d * Q + q])),
        })
    }
}

/// A cube of values, by their position in row-major order.
pub fn cube<const N: usize>(value: impl Fn(usize) -> f64) -> Tensor<N, N, N> {
    from_fn(|i| from_fn(|j| from_fn(|k| value((i * N + j) * N + k))))
}

pub fn flat<const N: usize>(cube: &Tensor<N, N, N>) -> &[f64] {
    cube.as_flattened().as_flattened()
}

pub fn contract<const A: usize, const B: usize, const C: usize, const M: usize>(
    matrix: &[[f64; C]; M],
    tensor: &Tensor<A, B, C>,
) -> Tensor<M, A, B> {
    let mut result = [[[0.0; B]; A]; M];
    for (plane, row) in result.iter_mut().zip(matrix) {
        for (sum, line) in plane.as_flattened_mut().iter_mut().zip(tensor.as_flattened()) {
            *sum = row.iter().zip(line).map(|(a, b)| a * b).sum();
        }
    }
    result
}

/// Applies one matrix along x, one along y and one along z.
pub fn transform<const N: usize, const M: usize>(
    [x, y, z]: [&[[f64; N]; M]; 3],
    cube: &Tensor<N, N, N>,
) -> Tensor<M, M, M> {
    contract(z, &contract(y, &contract(x, cube)))
}

impl<const D: usize, const Q: usize> Matrices<D, Q> {
    /// An element's mass matrix, times its unknowns.
    pub fn mass(&self, weights: &[f64], u: &Tensor<D, D, D>) -> Tensor<D, D, D> {
        let values = transform([&self.to_points; 3], u);
        transform([&self.to_nodes; 3], &cube(|q| weights[q] * flat(&values)[q]))
    }

    /// The derivatives along x, y and z at the points.
    pub fn gradient(&self, slopes: &Self, u: &Tensor<D, D, D>) -> [Tensor<Q, Q, Q>; 3] {
        let (b, g) = (&self.to_points, &slopes.to_points);
        let (bu, gu) = (contract(b, u), contract(g, u));
        [contract(b, &contract(b, &gu)), contract(b, &contract(g, &bu)), contract(g, &contract(b, &bu))]
    }
}

/// One element of a contraction over `N` values, in a kernel.
#[portable]
pub fn contracted<const N: usize>(matrix: View<f64, 2>, tensor: View<f64, 3>, [m, i, j]: [usize; 3]) -> f64 {
    (0..N).map(|k| matrix[[m, k]] * tensor[[i, j, k]]).sum()
}

/// The first two contractions from `N`³ values to `M`³, in scratch. The caller takes the third with [`contracted`].
#[portable]
pub fn along_x_and_y<const N: usize, const M: usize>(
    team: Team,
    matrix: View<f64, 2>,
    cube: View<f64, 3>,
) -> ViewMut<'static, f64, 3> {
    let mut once = team.unfilled_scratch::<f64, 3>([M, N, N]);
    let mut twice = team.unfilled_scratch::<f64, 3>([M, M, N]);
    team.for_each([0..M, 0..N, 0..N], |at| once[at] = contracted::<N>(matrix, cube, at));
    team.for_each([0..M, 0..M, 0..N], |at| twice[at] = contracted::<N>(matrix, once.view(), at));
    twice
}

/// A team's product with the mass matrix, all but the last contraction with `to_nodes`.
#[portable]
pub fn nearly_mass<const D: usize, const Q: usize>(
    team: Team,
    to_points: View<f64, 2>,
    to_nodes: View<f64, 2>,
    weights: View<f64, 3>,
    u: View<f64, 3>,
) -> ViewMut<'static, f64, 3> {
    let partial = along_x_and_y::<D, Q>(team, to_points, u);
    let mut values = team.unfilled_scratch::<f64, 3>([Q, Q, Q]);
    team.for_each([0..Q, 0..Q, 0..Q], |at| values[at] = weights[at] * contracted::<D>(to_points, partial.view(), at));
    along_x_and_y::<Q, D>(team, to_nodes, values.view())
}

/// The first two contractions of a gradient, in scratch: a row for each of its components.
#[portable]
pub fn nearly_gradient<const D: usize, const Q: usize>(
    team: Team,
    b: View<f64, 2>,
    g: View<f64, 2>,
    u: View<f64, 3>,
) -> ViewMut<'static, f64, 4> {
    let mut once = team.unfilled_scratch::<f64, 4>([2, Q, D, D]);
    let mut twice = team.unfilled_scratch::<f64, 4>([3, Q, Q, D]);
    team.for_each([0..Q, 0..D, 0..D], |[m, i, j]| {
        once[[0, m, i, j]] = contracted::<D>(b, u, [m, i, j]);
        once[[1, m, i, j]] = contracted::<D>(g, u, [m, i, j]);
    });
    team.for_each([0..Q, 0..Q, 0..D], |[m, i, j]| {
        twice[[0, m, i, j]] = contracted::<D>(b, once.row(1), [m, i, j]);
        twice[[1, m, i, j]] = contracted::<D>(g, once.row(0), [m, i, j]);
        twice[[2, m, i, j]] = contracted::<D>(b, once.row(0), [m, i, j]);
    });
    twice
}

/// The gradient at one point, from what [`nearly_gradient`] gave.
#[portable]
pub fn gradient_at<const D: usize>(
    b: View<f64, 2>,
    g: View<f64, 2>,
    partial: View<f64, 4>,
    at: [usize; 3],
) -> [f64; 3] {
    [
        contracted::<D>(b, partial.row(0), at),
        contracted::<D>(b, partial.row(1), at),
        contracted::<D>(g, partial.row(2), at),
    ]
}
