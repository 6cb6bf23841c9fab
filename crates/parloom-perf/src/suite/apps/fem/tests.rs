//! RAJAPerf's inputs are all ones, so its checksums would pass a wrong index. These tests use uneven values, and
//! compare with each operator's definition.

use super::tensor::Basis;
use super::*;
use crate::suite::Variant;
use crate::suite::entry::Instance;
use crate::suite::prelude::*;

const ELEMENTS: usize = 2;

/// Small whole numbers, so that every sum is exact in any order.
fn uneven(at: usize) -> f64 {
    (at * (at + 3) % 11) as f64 - 4.0
}

fn value(point: usize, node: usize) -> f64 {
    uneven(5 * point + node)
}

fn slope(point: usize, node: usize) -> f64 {
    uneven(point + 7 * node + 2)
}

fn scramble<const N: usize>(array: &mut Array<f64, N>) -> Result<()> {
    array.copy_from_slice(&(0..array.len()).map(uneven).collect::<Vec<_>>())
}

/// By node and point: the derivatives of the node's shape function along x, y and z, and then its value.
fn shapes(d: usize, q: usize) -> Vec<Vec<[f64; 4]>> {
    let shape = |node: usize, point: usize| {
        [0, 1, 2, 3].map(|differentiated| {
            let factor = |axis| {
                let function = if axis == differentiated { slope } else { value };
                function(point / q.pow(axis) % q, node / d.pow(axis) % d)
            };
            (0..3).map(factor).product()
        })
    };
    (0..d.pow(3)).map(|node| (0..q.pow(3)).map(|point| shape(node, point)).collect()).collect()
}

/// Each cube of unknowns times the matrix of `form`, which takes the cube, a point, and the test and trial functions.
fn products(d: usize, q: usize, cubes: usize, form: impl Fn(usize, usize, [f64; 4], [f64; 4]) -> f64) -> Vec<f64> {
    let (shapes, nodes) = (shapes(d, q), d.pow(3));
    let mut products = vec![0.0; cubes * nodes];
    for (cube, product) in products.chunks_mut(nodes).enumerate() {
        for point in 0..q.pow(3) {
            let trial = [0, 1, 2, 3].map(|c| (0..nodes).map(|j| shapes[j][point][c] * uneven(cube * nodes + j)).sum());
            product.iter_mut().zip(&shapes).for_each(|(sum, test)| *sum += form(cube, point, test[point], trial));
        }
    }
    products
}

fn check<K: Kernel>(
    size: usize,
    prepare: impl Fn(&mut K, &Inputs) -> Result<()>,
    output: impl Fn(&K) -> Result<Vec<f64>>,
    expected: &[f64],
) -> Result<()> {
    for (variant, dev) in [(Variant::BaseSeq, Device::open("serial")?), (Variant::Parloom, Device::from_env()?)] {
        let mut inputs = Inputs::new(&dev, 1);
        let mut kernel = K::new(&mut inputs, size)?;
        prepare(&mut kernel, &inputs)?;
        kernel.repeat(variant, &dev, 1)?;
        assert_eq!(output(&kernel)?, expected, "{} as {variant:?}", K::NAME);
    }
    Ok(())
}

#[test]
fn mass_operators_follow_their_definition() -> Result<()> {
    let prepare = |kernel: &mut Mass, inputs: &Inputs| {
        kernel.basis = Basis::new(inputs, value)?;
        scramble(&mut kernel.weights).and(scramble(&mut kernel.u))
    };
    let expected = products(4, 5, ELEMENTS, |e, q, test, trial| uneven(e * 125 + q) * test[3] * trial[3]);
    check(ELEMENTS * 64, prepare, |kernel| kernel.product.to_vec(), &expected)?;

    let prepare = |kernel: &mut MassAssembly, inputs: &Inputs| {
        kernel.basis = Basis::new(inputs, value)?;
        scramble(&mut kernel.weights)
    };
    let apply = |(i, row): (usize, &[f64])| (0..64).map(|j| row[j] * uneven(i / 64 * 64 + j)).sum();
    let output = |kernel: &MassAssembly| Ok(kernel.matrices.to_vec()?.chunks(64).enumerate().map(apply).collect());
    check(ELEMENTS * 64 * 64, prepare, output, &expected)?;

    let prepare = |kernel: &mut MassVector, inputs: &Inputs| {
        kernel.basis = Basis::new(inputs, value)?;
        scramble(&mut kernel.weights).and(scramble(&mut kernel.u))
    };
    let expected = products(3, 4, 3 * ELEMENTS, |part, q, test, trial| uneven(part / 3 * 64 + q) * test[3] * trial[3]);
    check(ELEMENTS * 3 * 64, prepare, |kernel| kernel.product.to_vec(), &expected)?;

    // One element, whose unknowns are those of the whole mesh.
    let prepare = |kernel: &mut MassAtomic, inputs: &Inputs| {
        kernel.basis = Basis::new(inputs, value)?;
        scramble(&mut kernel.weights).and(scramble(&mut kernel.u))
    };
    check(1, prepare, |kernel| kernel.product.to_vec(), &expected[..27])
}

#[test]
fn convection_and_diffusion_follow_their_definitions() -> Result<()> {
    let prepare = |kernel: &mut Convection, inputs: &Inputs| {
        (kernel.basis, kernel.slopes) = (Basis::new(inputs, value)?, Basis::new(inputs, slope)?);
        scramble(&mut kernel.velocity).and(scramble(&mut kernel.u))
    };
    let expected = products(3, 4, ELEMENTS, |e, q, test, trial| {
        (0..3).map(|c| test[3] * uneven((e * 3 + c) * 64 + q) * trial[c]).sum()
    });
    check(ELEMENTS * 27, prepare, |kernel| kernel.product.to_vec(), &expected)?;

    let prepare = |kernel: &mut Diffusion, inputs: &Inputs| {
        (kernel.basis, kernel.slopes) = (Basis::new(inputs, value)?, Basis::new(inputs, slope)?);
        scramble(&mut kernel.conductivity).and(scramble(&mut kernel.u))
    };
    let expected = products(3, 4, ELEMENTS, |e, q, test, trial| {
        let upper = [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)].into_iter().enumerate();
        let both = |a: usize, b: usize| test[a] * trial[b] + if a == b { 0.0 } else { test[b] * trial[a] };
        upper.map(|(entry, (a, b))| uneven((e * 6 + entry) * 64 + q) * both(a, b)).sum()
    });
    check(ELEMENTS * 27, prepare, |kernel| kernel.product.to_vec(), &expected)
}
