//! Loop nests from PolyBench: dense linear algebra and stencils.

mod adi;
mod atax;
mod fdtd_2d;
mod floyd_warshall;
mod gemm;
mod gemver;
mod gesummv;
mod heat_3d;
mod jacobi_1d;
mod jacobi_2d;
mod matrix_product;
mod mvt;
mod three_mm;
mod two_mm;
mod vector_product;

use super::Entry;

pub const KERNELS: &[Entry] = &[
    Entry::of::<two_mm::TwoMm>(),
    Entry::of::<three_mm::ThreeMm>(),
    Entry::of::<adi::Adi>(),
    Entry::of::<atax::Atax>(),
    Entry::of::<fdtd_2d::Fdtd2d>(),
    Entry::of::<floyd_warshall::FloydWarshall>(),
    Entry::of::<gemm::Gemm>(),
    Entry::of::<gemver::Gemver>(),
    Entry::of::<gesummv::Gesummv>(),
    Entry::of::<heat_3d::Heat3d>(),
    Entry::of::<jacobi_1d::Jacobi1d>(),
    Entry::of::<jacobi_2d::Jacobi2d>(),
    Entry::of::<mvt::Mvt>(),
];
