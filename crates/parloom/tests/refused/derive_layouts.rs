//! Must not compile. Devices cannot use these layouts.
use parloom::prelude::*;

#[derive(Clone, Copy, Portable)]
#[repr(C, packed)]
struct Packed(u8, f64);

#[derive(Clone, Copy, Portable)]
#[repr(align(8))]
enum Aligned {
    Only,
}

#[derive(Clone, Copy, Portable)]
union Bits {
    float: f32,
    integer: u32,
}

#[derive(Clone, Copy, Portable)]
enum Never {}

#[derive(Clone, Copy, Portable)]
#[repr(u8)]
enum Numbered {
    Wall(f64) = 4,
}

#[derive(Clone, Copy, Portable)]
struct Named {
    name: &'static str,
}

fn main() {}
