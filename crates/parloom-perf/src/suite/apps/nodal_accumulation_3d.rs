//! Each zone adds an eighth of its value to each of its nodes.

use super::mesh::{Mesh, Zones, corners};
use crate::suite::prelude::*;

pub struct NodalAccumulation3d {
    zones: Zones,
    strides: [usize; 3],
    nodal: Array<f64, 1>,
    zonal: Array<f64, 1>,
}

impl Kernel for NodalAccumulation3d {
    const NAME: &str = "Apps_NODAL_ACCUMULATION_3D";
    const DEFAULT_REPS: usize = 100;

    fn work(size: usize) -> Work {
        let mesh = Mesh::<3>::of(size);
        let zones = mesh.zone_count();
        Work {
            problem_size: zones,
            bytes: 16 * (zones + mesh.node_count()),
            flops: 9 * zones,
            memory: mesh.zones_bytes() + 8 * (mesh.node_len() + mesh.padded_zones().end),
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let mesh = Mesh::<3>::of(size);
        Ok(Self {
            zones: mesh.zones(inputs.dev)?,
            strides: mesh.strides(),
            nodal: inputs.constant("nodal", [mesh.node_len()], 0.0)?,
            zonal: inputs.constant("zonal", [mesh.padded_zones().end], 1.0)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read zonal; write nodal);
        for &zone in &self.zones.on_host {
            let share = zonal[zone] / 8.0;
            for node in corners(zone, self.strides) {
                nodal[node] += share;
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let nodal = self.nodal.atomic();
        parallel_for!(dev, Self::NAME, self.zones.list.view(), |zone| {
            let share = self.zonal[zone] / 8.0;
            for node in corners(zone, self.strides) {
                nodal[node].fetch_add(share);
            }
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.nodal)
    }
}
