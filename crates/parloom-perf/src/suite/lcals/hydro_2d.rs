//! A step of explicit Lagrangian hydrodynamics in r and z: forces on a grid's links, velocities, and positions.

use crate::suite::prelude::*;
use crate::suite::sides::square_side;

const KICK_TIME: f64 = 0.0041;
const DRIFT_TIME: f64 = 0.0037;

/// From the pressure, viscosity and mass of the cells on either side of a link.
#[portable]
fn force([p, q, mass]: [f64; 3], [other_p, other_q, other_mass]: [f64; 3], diameter: f64) -> f64 {
    ((p + q) - (other_p + other_q)) * diameter / (mass + other_mass)
}

/// The change of a node's speed, from its links and neighbours to the east, west, south and north.
#[portable]
fn kick(links: [f64; 4], here: f64, around: [f64; 4]) -> f64 {
    let [east, west, south, north]: [f64; 4] = std::array::from_fn(|k| links[k] * (here - around[k]));
    KICK_TIME * (east - west - south + north)
}

pub struct Hydro2d {
    /// On the links from each node to the east, and to the south.
    east: Array<f64, 2>,
    south: Array<f64, 2>,
    mass: Array<f64, 2>,
    pressure: Array<f64, 2>,
    viscosity: Array<f64, 2>,
    r: Array<f64, 2>,
    z: Array<f64, 2>,
    r_speed: Array<f64, 2>,
    z_speed: Array<f64, 2>,
    new_r: Array<f64, 2>,
    new_z: Array<f64, 2>,
}

impl Kernel for Hydro2d {
    const NAME: &str = "Lcals_HYDRO_2D";
    const DEFAULT_REPS: usize = 100;

    fn work(size: usize) -> Work {
        let n = square_side(size);
        let inner = n.saturating_sub(2).pow(2);
        Work { problem_size: n * n, bytes: 8 * (6 + 8 + 6) * inner, flops: 44 * inner, memory: 88 * n * n }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let shape = [square_side(size); 2];
        Ok(Self {
            new_r: inputs.constant("new_r", shape, 0.0)?,
            new_z: inputs.constant("new_z", shape, 0.0)?,
            east: inputs.ramp("east", shape)?,
            south: inputs.ramp("south", shape)?,
            mass: inputs.ramp("mass", shape)?,
            pressure: inputs.ramp("pressure", shape)?,
            viscosity: inputs.ramp("viscosity", shape)?,
            r: inputs.ramp("r", shape)?,
            r_speed: inputs.ramp("r_speed", shape)?,
            z_speed: inputs.ramp("z_speed", shape)?,
            z: inputs.ramp("z", shape)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        let [n, _] = self.r.shape();
        slices!(self; read mass, pressure, viscosity, r, z; write east, south, r_speed, z_speed, new_r, new_z);
        let rows = || (1..n - 1).map(|i| i * n + 1..(i + 1) * n - 1);
        for row in rows() {
            for at in row {
                let cell = |at: usize| [pressure[at], viscosity[at], mass[at]];
                east[at] = force(cell(at + n - 1), cell(at - 1), r[at] + r[at - 1]);
                south[at] = force(cell(at - 1), cell(at), r[at] + r[at - n]);
            }
        }
        for row in rows() {
            for at in row {
                let links = [east[at], east[at - 1], south[at], south[at + n]];
                let around = [at + 1, at - 1, at - n, at + n];
                r_speed[at] += kick(links, z[at], around.map(|at| z[at]));
                z_speed[at] += kick(links, r[at], around.map(|at| r[at]));
            }
        }
        for row in rows() {
            for at in row {
                new_r[at] = r[at] + DRIFT_TIME * r_speed[at];
                new_z[at] = z[at] + DRIFT_TIME * z_speed[at];
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let Self { east, south, mass, pressure, viscosity, r, z, r_speed, z_speed, new_r, new_z } = self;
        let inner = r.shape().map(|n| 1..n - 1);
        parallel_for!(dev, "Lcals_HYDRO_2D forces", inner.clone(), |[i, j]| {
            let cell = |at: [usize; 2]| [pressure[at], viscosity[at], mass[at]];
            east[[i, j]] = force(cell([i + 1, j - 1]), cell([i, j - 1]), r[[i, j]] + r[[i, j - 1]]);
            south[[i, j]] = force(cell([i, j - 1]), cell([i, j]), r[[i, j]] + r[[i - 1, j]]);
        })?;
        parallel_for!(dev, "Lcals_HYDRO_2D velocities", inner.clone(), |[i, j]| {
            let links = [east[[i, j]], east[[i, j - 1]], south[[i, j]], south[[i + 1, j]]];
            let around = [[i, j + 1], [i, j - 1], [i - 1, j], [i + 1, j]];
            r_speed[[i, j]] += kick(links, z[[i, j]], around.map(|at| z[at]));
            z_speed[[i, j]] += kick(links, r[[i, j]], around.map(|at| r[at]));
        })?;
        parallel_for!(dev, "Lcals_HYDRO_2D positions", inner, |at| {
            new_r[at] = r[at] + DRIFT_TIME * r_speed[at];
            new_z[at] = z[at] + DRIFT_TIME * z_speed[at];
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.new_z)?;
        sum.array(&self.new_r)
    }
}
