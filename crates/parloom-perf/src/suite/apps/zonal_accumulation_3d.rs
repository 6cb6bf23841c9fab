//! Each zone takes the mean of the values at its nodes.

use super::mesh::{Mesh, Zones, corners};
use crate::suite::prelude::*;

pub struct ZonalAccumulation3d {
    zones: Zones,
    strides: [usize; 3],
    nodal: Array<f64, 1>,
    zonal: Array<f64, 1>,
}

impl Kernel for ZonalAccumulation3d {
    const NAME: &str = "Apps_ZONAL_ACCUMULATION_3D";
    const DEFAULT_REPS: usize = 100;

    fn work(size: usize) -> Work {
        let mesh = Mesh::<3>::of(size);
        let zones = mesh.zone_count();
        Work {
            problem_size: zones,
            bytes: 16 * zones + 8 * mesh.node_count(),
            flops: 8 * zones,
            memory: mesh.zones_bytes() + 8 * (mesh.node_len() + mesh.padded_zones().end),
        }
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        let mesh = Mesh::<3>::of(size);
        Ok(Self {
            zones: mesh.zones(inputs.dev)?,
            strides: mesh.strides(),
            nodal: inputs.constant("nodal", [mesh.node_len()], 1.0)?,
            zonal: inputs.constant("zonal", [mesh.padded_zones().end], 0.0)?,
        })
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self; read nodal; write zonal);
        for &zone in &self.zones.on_host {
            zonal[zone] = corners(zone, self.strides).iter().map(|&node| nodal[node]).sum::<f64>() / 8.0;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        parallel_for!(dev, Self::NAME, self.zones.list.view(), |zone| {
            self.zonal[zone] = corners(zone, self.strides).iter().map(|&node| self.nodal[node]).sum::<f64>() / 8.0;
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.zonal)
    }
}
