//! Values move between the zones of a 3-D mesh and their nodes.

use super::mesh::{Mesh, Zones, corners};
use crate::suite::prelude::*;

struct Fields {
    zones: Zones,
    strides: [usize; 3],
    nodal: Array<f64, 1>,
    zonal: Array<f64, 1>,
}

impl Fields {
    fn new(inputs: &mut Inputs, size: usize, nodal: f64, zonal: f64) -> Result<Self> {
        let mesh = Mesh::<3>::of(size);
        Ok(Self {
            zones: mesh.zones(inputs.dev)?,
            strides: mesh.strides(),
            nodal: inputs.constant("nodal", [mesh.node_len()], nodal)?,
            zonal: inputs.constant("zonal", [mesh.padded_zones().end], zonal)?,
        })
    }

    fn work(size: usize, bytes_per_node: usize, flops_per_zone: usize) -> Work {
        let mesh = Mesh::<3>::of(size);
        let zones = mesh.zone_count();
        Work {
            problem_size: zones,
            bytes: 16 * zones + bytes_per_node * mesh.node_count(),
            flops: flops_per_zone * zones,
            memory: mesh.zones_bytes() + 8 * (mesh.node_len() + mesh.padded_zones().end),
        }
    }
}

/// Each zone adds an eighth of its value to each of its nodes.
pub struct Nodal(Fields);

impl Kernel for Nodal {
    const NAME: &str = "Apps_NODAL_ACCUMULATION_3D";
    const DEFAULT_REPS: usize = 100;

    fn work(size: usize) -> Work {
        Fields::work(size, 16, 9)
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        Fields::new(inputs, size, 0.0, 1.0).map(Self)
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self.0; read zonal; write nodal);
        for &zone in &self.0.zones.on_host {
            let share = zonal[zone] / 8.0;
            for node in corners(zone, self.0.strides) {
                nodal[node] += share;
            }
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let Fields { zones, strides, nodal, zonal } = &mut self.0;
        let nodal = nodal.atomic();
        parallel_for!(dev, Self::NAME, zones.list.view(), |zone| {
            let share = zonal[zone] / 8.0;
            for node in corners(zone, *strides) {
                nodal[node].fetch_add(share);
            }
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.0.nodal)
    }
}

/// Each zone takes the mean of the values at its nodes.
pub struct Zonal(Fields);

impl Kernel for Zonal {
    const NAME: &str = "Apps_ZONAL_ACCUMULATION_3D";
    const DEFAULT_REPS: usize = 100;

    fn work(size: usize) -> Work {
        Fields::work(size, 8, 8)
    }

    fn new(inputs: &mut Inputs, size: usize) -> Result<Self> {
        Fields::new(inputs, size, 1.0, 0.0).map(Self)
    }

    fn base_seq(&mut self) -> Result<()> {
        slices!(self.0; read nodal; write zonal);
        for &zone in &self.0.zones.on_host {
            zonal[zone] = corners(zone, self.0.strides).iter().map(|&node| nodal[node]).sum::<f64>() / 8.0;
        }
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        let Fields { zones, strides, nodal, zonal } = &mut self.0;
        parallel_for!(dev, Self::NAME, zones.list.view(), |zone| {
            zonal[zone] = corners(zone, *strides).iter().map(|&node| nodal[node]).sum::<f64>() / 8.0;
        })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.0.zonal)
    }
}
