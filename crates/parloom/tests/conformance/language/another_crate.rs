//! Portable items that another crate defines, over fields and helpers that are private to it.

use another_crate::{Decay, Law, Mesh, damped};
use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, vector};

#[derive(Clone, Copy, Portable)]
struct Constant;

#[portable]
impl Law for Constant {
    fn at(&self, _: i32) -> i32 {
        7
    }
}

#[test]
fn functions_methods_operators_and_traits_cross_crates() -> Result<()> {
    #[portable]
    fn foreign(n: i32) -> ([i32; 4], f32) {
        let decay = Decay::new(n) + Decay::new(1);
        ([decay.at(3), decay.twice(2), Constant.twice(n), another_crate::damped(n)], damped(n as f32))
    }

    assert_eq!(foreign(5), ([2, 6, 14, 2], 2.5));
    agree!(foreign, -3..9);
    Ok(())
}

#[test]
fn a_failure_names_the_file_of_the_other_crate() -> Result<()> {
    let dev = Device::from_env()?;
    let nodes = vector(&dev, "nodes", &[1.0, 3.0, 7.0])?;
    let mesh = Mesh::new(nodes.view());
    let length = |cells: usize| parallel_reduce!(dev, "length", 0..cells, Sum, |cell| mesh.width(cell));
    assert_eq!(length(2)?, 6.0);
    assert_error(length(3), ErrorKind::OutOfBounds, &["`nodes`", "another-crate/lib.rs"]);
    Ok(())
}
