//! The divergence of a velocity in each zone of an axisymmetric mesh, in which y is the radius.

use super::mesh::{Mesh, Zones};
use crate::suite::prelude::*;

/// Keeps a collapsed zone finite.
const LEAST_AREA: f64 = 1e-20;

/// The derivatives of a bilinear function at the centre of the unit square, from its values at the corners.
#[portable]
fn slopes(f: [f64; 4]) -> [f64; 2] {
    [0.5 * (f[1] - f[0] + (f[3] - f[2])), 0.5 * (f[2] - f[0] + (f[3] - f[1]))]
}

#[portable]
fn jacobian(f: [f64; 2], g: [f64; 2]) -> f64 {
    f[0] * g[1] - f[1] * g[0]
}

/// ∂u/∂x + ∂v/∂y + v/y
#[portable]
fn zone_divergence(x: [f64; 4], y: [f64; 4], u: [f64; 4], v: [f64; 4]) -> f64 {
    let (dx, dy) = (slopes(x), slopes(y));
    let planar = (jacobian(slopes(u), dy) + jacobian(dx, slopes(v))) / (jacobian(dx, dy) + LEAST_AREA);
    planar + v.iter().sum::<f64>() / y.iter().sum::<f64>()
}

pub struct DelDotVec2d {
    zones: Zones,
    row: usize,
    x: Array<f64, 1>,
    y: Array<f64, 1>,
    u: Array<f64, 1>,
    v: Array<f64, 1>,
    divergence: Array<f64, 1>,
}

impl Kernel for DelDotVec2d {
    const NAME: &str = "Apps_DEL_DOT_VEC_2D";
    const DEFAULT_REPS: usize = 100;

    fn work(size: usize) -> Work {
        let mesh = Mesh::<2>::of(size);
        let zones = mesh.zone_count();
        Work {
            problem_size: zones,
            bytes: 16 * zones + 32 * mesh.node_count(),
            flops: 54 * zones,
            memory: mesh.zones_bytes() + 40 * mesh.node_len(),
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let mesh = Mesh::<2>::of(size);
        let shape = [mesh.node_len()];
        Ok(Self {
            zones: mesh.zones(inputs.dev)?,
            row: mesh.strides()[1],
            x: mesh.coordinates(inputs, 0, 0.2)?,
            y: mesh.coordinates(inputs, 1, 0.1)?,
            divergence: inputs.constant("divergence", shape, 0.0)?,
            u: inputs.ramp("u", shape)?,
            v: inputs.ramp("v", shape)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read x, y, u, v; write divergence);
        for &zone in &self.zones.on_host {
            let nodes = [zone, zone + 1, zone + self.row, zone + self.row + 1];
            let [x, y, u, v] = [x, y, u, v].map(|field| nodes.map(|node| field[node]));
            divergence[zone] = zone_divergence(x, y, u, v);
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let Self { zones, row, x, y, u, v, divergence } = self;
        parallel_for!(dev, Self::NAME, zones.list.view(), |zone| {
            let nodes = [zone, zone + 1, zone + *row, zone + *row + 1];
            let gather = |field: View<f64, 1>| nodes.map(|node| field[node]);
            divergence[zone] = zone_divergence(gather(x.view()), gather(y.view()), gather(u.view()), gather(v.view()));
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.divergence)
    }
}
