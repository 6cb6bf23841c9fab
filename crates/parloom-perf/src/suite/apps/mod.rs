//! Loops from physics applications.

mod accumulation;
mod del_dot_vec_2d;
mod edge3d;
mod energy;
mod fem;
mod femsweep;
mod fir;
mod intsc_hexhex;
mod intsc_hexrect;
mod ltimes;
mod matvec_3d_stencil;
mod mesh;
mod per_zone;
mod polygon;
mod pressure;
mod sweep_order;
mod vector;
mod vol3d;

use self::per_zone::PerZone;
use super::Entry;

pub const KERNELS: &[Entry] = &[
    Entry::of::<fem::Convection>(),
    Entry::of::<del_dot_vec_2d::DelDotVec2d>(),
    Entry::of::<fem::Diffusion>(),
    Entry::of::<PerZone<edge3d::Edge3d>>(),
    Entry::of::<energy::Energy>(),
    Entry::of::<femsweep::Femsweep>(),
    Entry::of::<fir::Fir>(),
    Entry::of::<intsc_hexhex::IntscHexhex>(),
    Entry::of::<intsc_hexrect::IntscHexrect>(),
    Entry::of::<ltimes::Ltimes<true>>(),
    Entry::of::<ltimes::Ltimes<false>>(),
    Entry::of::<fem::MassAssembly>(),
    Entry::of::<fem::Mass>(),
    Entry::of::<fem::MassAtomic>(),
    Entry::of::<fem::MassVector>(),
    Entry::of::<matvec_3d_stencil::Matvec3dStencil>(),
    Entry::of::<accumulation::Nodal>(),
    Entry::of::<pressure::Pressure>(),
    Entry::of::<PerZone<vol3d::Vol3d>>(),
    Entry::of::<accumulation::Zonal>(),
];
