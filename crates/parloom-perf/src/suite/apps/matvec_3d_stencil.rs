//! The product of a vector and a symmetric matrix with a 27-point stencil, of which the lower half is stored.

use super::mesh::{Mesh, Zones};
use crate::suite::prelude::*;

const BANDS: usize = 13;

pub struct Matvec3dStencil {
    zones: Zones,
    /// How far each band lies below the diagonal.
    distances: [usize; BANDS],
    /// The bands, and then the diagonal.
    matrix: Array<f64, 2>,
    x: Array<f64, 1>,
    product: Array<f64, 1>,
}

impl Kernel for Matvec3dStencil {
    const NAME: &str = "Apps_MATVEC_3D_STENCIL";
    const DEFAULT_REPS: usize = 100;

    fn work(size: usize) -> Work {
        let mesh = Mesh::<3>::of(size);
        let zones = mesh.zone_count();
        // The bands are also read in a layer of zones above the mesh.
        let values = 3 * zones + (mesh.side + 2).pow(3) + BANDS * mesh.node_count();
        Work {
            problem_size: zones,
            bytes: 8 * values,
            flops: 53 * zones,
            memory: mesh.zones_bytes() + 8 * ((BANDS + 3) * mesh.padded_zones().end),
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let mesh = Mesh::<3>::of(size);
        let (len, [_, row, plane]) = (mesh.padded_zones().end, mesh.strides());
        let (product, x) = (inputs.constant("product", [len], 0.0)?, inputs.ramp("x", [len])?);
        let bands: [_; BANDS + 1] = std::array::from_fn(|_| inputs.ramp_values());
        Ok(Self {
            zones: mesh.zones(inputs.dev)?,
            distances: std::array::from_fn(|band| plane + row + 1 - (band / 9 * plane + band / 3 % 3 * row + band % 3)),
            matrix: inputs.array("matrix", [BANDS + 1, len], |at| bands[at / len](at % len))?,
            x,
            product,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read matrix, x; write product);
        let (bands, diagonal) = matrix.split_at(BANDS * x.len());
        for &i in &self.zones.on_host {
            let mut sum = diagonal[i] * x[i];
            for (band, distance) in bands.chunks(x.len()).zip(self.distances) {
                sum += band[i] * x[i - distance] + band[i + distance] * x[i + distance];
            }
            product[i] = sum;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let Self { zones, distances, matrix, x, product } = self;
        parallel_for!(dev, Self::NAME, zones.list.view(), |i| {
            let mut sum = matrix[[BANDS, i]] * x[i];
            for (band, distance) in (*distances).into_iter().enumerate() {
                sum += matrix[[band, i]] * x[i - distance] + matrix[[band, i + distance]] * x[i + distance];
            }
            product[i] = sum;
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.product)
    }
}
