//! A kernel that computes one number for each zone of a padded mesh, from the positions of its corners.

use std::marker::PhantomData;

use super::mesh::{Mesh, corners};
use super::vector::{Vector, vector};
use crate::suite::prelude::*;

#[portable]
pub trait ZoneFunction: 'static {
    const NAME: &str;
    const DEFAULT_REPS: usize;
    /// For one zone.
    const FLOPS: usize;

    fn of(corners: [Vector; 8]) -> f64;
}

pub struct PerZone<F> {
    mesh: Mesh<3>,
    x: Array<f64, 1>,
    y: Array<f64, 1>,
    z: Array<f64, 1>,
    values: Array<f64, 1>,
    function: PhantomData<F>,
}

impl<F: ZoneFunction> Kernel for PerZone<F> {
    const NAME: &str = F::NAME;
    const DEFAULT_REPS: usize = F::DEFAULT_REPS;

    fn work(size: usize) -> Work {
        let mesh = Mesh::<3>::of(size);
        let zones = mesh.padded_zones();
        Work {
            problem_size: mesh.zone_count(),
            bytes: 32 * zones.len() + 24 * zones.start,
            flops: F::FLOPS * zones.len(),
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
            values: inputs.constant("values", [mesh.node_len()], 0.0)?,
            function: PhantomData,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read x, y, z; write values);
        let strides = self.mesh.strides();
        for zone in self.mesh.padded_zones() {
            values[zone] = F::of(corners(zone, strides).map(|node| vector(x[node], y[node], z[node])));
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let Self { mesh, x, y, z, values, .. } = self;
        let strides = mesh.strides();
        parallel_for!(dev, Self::NAME, mesh.padded_zones(), |zone| {
            values[zone] = F::of(corners(zone, strides).map(|node| vector(x[node], y[node], z[node])));
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.values)
    }
}
