//! Operators of high-order finite elements on hexahedra, from MFEM.
//!
//! An element has `D`³ unknowns and `Q`³ quadrature points. Every input that RAJAPerf gives these kernels is 1.

mod convection;
mod diffusion;
mod mass;
mod mass_assembly;
mod mass_atomic;
mod mass_vector;
mod tensor;
#[cfg(test)]
mod tests;

pub use convection::Convection;
pub use diffusion::Diffusion;
pub use mass::Mass;
pub use mass_assembly::MassAssembly;
pub use mass_atomic::MassAtomic;
pub use mass_vector::MassVector;

/// The nearest number of elements to a size, and at least one.
fn elements(size: usize, per_element: usize) -> usize {
    ((size + per_element / 2) / per_element).max(1)
}
