//! The mass plus stiffness matrix of each hexahedron's twelve Nédélec edge elements, by Gauss's rule of 2 × 2 × 2
//! points. The sum of its entries is kept.

use super::per_zone::ZoneFunction;
use super::vector::{Vector, vector};
use crate::suite::prelude::*;

const EDGES: usize = 12;
/// The tangents, the gradients, the shape functions, and the upper triangle of the matrix.
const FLOPS_PER_POINT: usize = 12 * 10 + 45 + EDGES * 17 + 78 * 13;

/// (1 ∓ 1/√3) / 2
const GAUSS: [f64; 2] = [0.211_324_865_405_187_1, 0.788_675_134_594_812_9];

/// RAJAPerf takes the nodes of a face as if they went round it, so each element is twisted.
const TWIST: [usize; 8] = [0, 1, 3, 2, 4, 5, 7, 6];

/// The linear function that is 1 at one end of the unit interval and 0 at the other, and its slope.
#[portable]
fn hat(end: usize, at: f64) -> (f64, f64) {
    if end == 0 { (1.0 - at, -1.0) } else { (at, 1.0) }
}

/// The derivative of position along one axis of the unit cube.
#[portable]
fn tangent(nodes: &[Vector; 8], axis: usize, point: [f64; 3]) -> Vector {
    let (b, c) = ((axis + 1) % 3, (axis + 2) % 3);
    (0..4_usize).fold(vector(0.0, 0.0, 0.0), |sum, edge| {
        let start = ((edge % 2) << b) + ((edge / 2) << c);
        sum + (nodes[start + (1 << axis)] - nodes[start]) * (hat(edge % 2, point[b]).0 * hat(edge / 2, point[c]).0)
    })
}

/// Adds one point's share of ∫ Nᵢ · Nⱼ + curl Nᵢ · curl Nⱼ to the upper triangle.
#[portable]
fn integrate(matrix: &mut [[f64; EDGES]; EDGES], nodes: &[Vector; 8], point: [f64; 3]) {
    let tangents: [Vector; 3] = std::array::from_fn(|axis| tangent(nodes, axis, point));
    let normals: [Vector; 3] = std::array::from_fn(|axis| tangents[(axis + 1) % 3].cross(tangents[(axis + 2) % 3]));
    let jacobian = tangents[0].dot(normals[0]);
    // The offset keeps a collapsed element finite.
    let inverse = 1.0 / (jacobian + 1e-50);
    // Piola's maps take a shape function along the normals, and its curl along the tangents.
    let shapes: [(Vector, Vector); EDGES] = std::array::from_fn(|edge| {
        let (axis, b, c) = (edge / 4, (edge / 4 + 1) % 3, (edge / 4 + 2) % 3);
        let ((f, df), (g, dg)) = (hat(edge % 2, point[b]), hat(edge / 2 % 2, point[c]));
        (normals[axis] * (f * g * inverse), (tangents[b] * (f * dg) - tangents[c] * (df * g)) * inverse)
    });
    let weight = 0.125 * jacobian.abs();
    for (i, (value, curl)) in shapes.into_iter().enumerate() {
        for j in i..EDGES {
            matrix[i][j] += weight * (value.dot(shapes[j].0) + curl.dot(shapes[j].1));
        }
    }
}

#[derive(Clone, Copy, Portable)]
pub struct Edge3d;

#[portable]
impl ZoneFunction for Edge3d {
    const NAME: &str = "Apps_EDGE3D";
    const DEFAULT_REPS: usize = 10;
    const FLOPS: usize = 8 * FLOPS_PER_POINT + EDGES * EDGES;

    fn of(nodes: [Vector; 8]) -> f64 {
        let nodes = TWIST.map(|corner| nodes[corner]);
        let mut matrix = [[0.0; EDGES]; EDGES];
        for point in 0..8_usize {
            integrate(&mut matrix, &nodes, [GAUSS[point % 2], GAUSS[point / 2 % 2], GAUSS[point / 4]]);
        }
        (0..EDGES).map(|i| matrix[i][i] + 2.0 * (i + 1..EDGES).map(|j| matrix[i][j]).sum::<f64>()).sum()
    }
}
