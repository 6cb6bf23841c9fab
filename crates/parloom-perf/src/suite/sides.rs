//! How RAJAPerf rounds a size to a square or a cube.

/// The side of a square of about `size` points.
pub fn square_side(size: usize) -> usize {
    ((size as f64).sqrt() + 2_f64.sqrt() - 1.0) as usize
}

/// The side of a cube of about `size` points.
pub fn cube_side(size: usize) -> usize {
    ((size as f64).cbrt() + 3_f64.cbrt() - 1.0) as usize
}
