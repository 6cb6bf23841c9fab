//! Assembles the stiffness matrix of a triangle mesh in CSR form, wholly on the device.
//!
//! Scans turn counts into `Offsets`, whose rows an iteration may write without atomics. Triangles share nodes, so their
//! contributions to the matrix are added atomically.

use std::collections::BTreeMap;

use parloom::prelude::*;

/// The nodes along each side of the mesh.
const SIDE: u32 = 60;
const NODES: usize = (SIDE * SIDE) as usize;

/// A grid, distorted so that the triangles differ.
#[portable]
fn position(node: u32) -> [f64; 2] {
    let wobble = (node * node % 17) as f64 / 64.0;
    [(node % SIDE) as f64 + wobble, (node / SIDE) as f64 - 0.5 * wobble]
}

/// The integral over a triangle of the product of the gradients of two of its corners' hat functions.
#[portable]
fn stiffness(triangle: [u32; 3], a: usize, b: usize) -> f64 {
    let opposite_edge = |corner: usize| {
        let (from, to) = (position(triangle[(corner + 1) % 3]), position(triangle[(corner + 2) % 3]));
        [to[0] - from[0], to[1] - from[1]]
    };
    let (p, q, r, s) = (opposite_edge(a), opposite_edge(b), opposite_edge(0), opposite_edge(1));
    (p[0] * q[0] + p[1] * q[1]) / (2.0 * (r[0] * s[1] - r[1] * s[0]).abs())
}

/// Each square is cut along one diagonal or the other, so that nodes have from 2 to 8 neighbours.
fn mesh() -> Vec<[u32; 3]> {
    let corners = (0..SIDE * (SIDE - 1)).filter(|node| node % SIDE + 1 < SIDE);
    let squares = corners.map(|a| [a, a + 1, a + SIDE + 1, a + SIDE]);
    squares.flat_map(|[a, b, c, d]| if a % 7 < 3 { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }).collect()
}

/// `counts` has one element more than there are rows, and becomes the running total.
fn offsets_from(dev: &Device, counts: &mut Array<u32, 1>) -> parloom::Result<Offsets<u32>> {
    parallel_scan!(dev, "offsets", 0..counts.len(), Sum, |i| counts[i], |i, before, _| counts[i] = before)?;
    Offsets::from_view(counts.view())
}

/// The triangles around each node.
#[portable]
struct Incidence<'a> {
    offsets: OffsetsView<'a, u32>,
    triangles: View<'a, u32, 2>,
}

#[portable]
impl Incidence<'_> {
    /// The least node from `least` on that shares a triangle with `node`, or `u32::MAX`.
    fn next_column(&self, node: usize, least: u32) -> u32 {
        let mut best = u32::MAX;
        for k in self.offsets.row(node) {
            for corner in 0..3 {
                let other = self.triangles[[k, corner]];
                if other >= least {
                    best = best.min(other);
                }
            }
        }
        best
    }
}

/// Lists each triangle once under each of its corners.
fn group_by_node(dev: &Device, mesh: View<[u32; 3], 1>) -> parloom::Result<(Offsets<u32>, Array<u32, 2>)> {
    let corners = [0..mesh.len(), 0..3];
    let mut counts = Array::<u32, 1>::zeros(dev, "triangle_offsets", [NODES + 1])?;
    let tally = counts.atomic();
    parallel_for!(dev, "count_triangles", corners.clone(), |[t, a]| _ = tally[mesh[t][a]].fetch_add(1))?;
    let offsets = offsets_from(dev, &mut counts)?;

    let mut grouped = Array::<u32, 2>::unfilled(dev, "grouped", [offsets.end(), 3])?;
    let (cursors, slots) = (counts.atomic(), grouped.atomic());
    parallel_for!(dev, "list_triangles", corners, |[t, a]| {
        let slot = cursors[mesh[t][a]].fetch_add(1);
        for b in 0..3 {
            slots[[slot, b]].store(mesh[t][b]);
        }
    })?;
    Ok((offsets, grouped))
}

/// The rows' offsets, and each row's columns in ascending order.
fn sparsity(dev: &Device, mesh: View<[u32; 3], 1>) -> parloom::Result<(Offsets<u32>, Array<u32, 1>)> {
    let (offsets, triangles) = group_by_node(dev, mesh)?;
    let around = Incidence { offsets: offsets.view(), triangles: triangles.view() };
    let mut lengths = Array::<u32, 1>::zeros(dev, "row_offsets", [NODES + 1])?;
    parallel_for!(dev, "count_columns", 0..NODES, |node| {
        let mut column = around.next_column(node, 0);
        while column != u32::MAX {
            lengths[node] += 1;
            column = around.next_column(node, column + 1);
        }
    })?;
    let rows = offsets_from(dev, &mut lengths)?;

    let mut columns = Array::<u32, 1>::unfilled(dev, "columns", [rows.end()])?;
    parallel_for!(dev, "list_columns", 0..NODES, |node| {
        let mut least = 0;
        for k in rows.row(node) {
            columns[k] = around.next_column(node, least);
            least = columns[k] + 1;
        }
    })?;
    Ok((rows, columns))
}

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let triangles = mesh();
    let mesh = Array::from_slice(&dev, "mesh", [triangles.len()], &triangles)?;
    let (rows, columns) = sparsity(&dev, mesh.view())?;

    let mut values = Array::<f64, 1>::zeros(&dev, "values", [rows.end()])?;
    let sums = values.atomic();
    parallel_for!(dev, "assemble", [0..mesh.len(), 0..3, 0..3], |[t, a, b]| {
        let triangle = mesh[t];
        for k in rows.row(triangle[a]) {
            if columns[k] == triangle[b] {
                sums[k].fetch_add(stiffness(triangle, a, b));
            }
        }
    })?;

    let mut expected = BTreeMap::<(u32, u32), f64>::new();
    for (triangle, pair) in triangles.iter().flat_map(|triangle| (0..9).map(move |pair| (*triangle, pair))) {
        let (a, b) = (pair / 3, pair % 3);
        *expected.entry((triangle[a], triangle[b])).or_default() += stiffness(triangle, a, b);
    }
    let (starts, columns, values) = (rows.values().to_vec()?, columns.host()?, values.host()?);
    assert_eq!(rows.end(), expected.len());
    for (k, ((row, column), value)) in expected.into_iter().enumerate() {
        let entries = starts[row as usize] as usize..starts[row as usize + 1] as usize;
        assert!(entries.contains(&k) && columns[k] == column, "entry {k} is not at ({row}, {column})");
        assert!((values[k] - value).abs() < 1e-12, "entry ({row}, {column}) is {}, not {value}", values[k]);
    }
    println!("{} entries from {} triangles on {dev} match the serial assembly", rows.end(), triangles.len());
    Ok(())
}
