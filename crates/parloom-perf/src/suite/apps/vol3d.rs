//! The volume of each hexahedral zone.

use super::mesh::{Mesh, corners};
use super::vector::{Vector, vector};
use crate::suite::prelude::*;

/// The volume of a trilinear hexahedron is a twelfth of three triple products of the diagonals of its faces.
#[portable]
fn volume(p: [Vector; 8]) -> f64 {
    // Along each axis: the face diagonals that end at the last corner, and that start at the first.
    let upper: [Vector; 3] = std::array::from_fn(|axis| p[7] - p[1 << axis]);
    let lower: [Vector; 3] = std::array::from_fn(|axis| p[7 - (1 << axis)] - p[0]);
    let triple = |a: usize| (upper[a] + lower[a]).dot(upper[(a + 1) % 3].cross(lower[(a + 2) % 3]));
    (triple(0) + triple(1) + triple(2)) * (1.0 / 12.0)
}

pub struct Vol3d {
    mesh: Mesh<3>,
    x: Array<f64, 1>,
    y: Array<f64, 1>,
    z: Array<f64, 1>,
    volumes: Array<f64, 1>,
}

impl Kernel for Vol3d {
    const NAME: &str = "Apps_VOL3D";
    const DEFAULT_REPS: usize = 100;

    fn work(size: usize) -> Work {
        let mesh = Mesh::<3>::of(size);
        let zones = mesh.padded_zones();
        Work {
            problem_size: mesh.zone_count(),
            bytes: 32 * zones.len() + 24 * zones.start,
            flops: 72 * zones.len(),
            memory: 32 * mesh.node_len(),
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let mesh = Mesh::<3>::of(size);
        Ok(Self {
            mesh,
            x: mesh.coordinates(inputs, 0, 0.3)?,
            y: mesh.coordinates(inputs, 1, 0.2)?,
            z: mesh.coordinates(inputs, 2, 0.1)?,
            volumes: inputs.constant("volumes", [mesh.node_len()], 0.0)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read x, y, z; write volumes);
        let strides = self.mesh.strides();
        for zone in self.mesh.padded_zones() {
            volumes[zone] = volume(corners(zone, strides).map(|node| vector(x[node], y[node], z[node])));
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let Self { mesh, x, y, z, volumes } = self;
        let strides = mesh.strides();
        parallel_for!(dev, Self::NAME, mesh.padded_zones(), |zone| {
            volumes[zone] = volume(corners(zone, strides).map(|node| vector(x[node], y[node], z[node])));
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.volumes)
    }
}
