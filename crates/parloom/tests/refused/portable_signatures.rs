//! Must not compile. A portable function is a plain one. Its callers get no errors of their own.
use parloom::prelude::*;

#[portable]
unsafe fn trusted(x: f64) -> f64 {
    x
}

#[portable]
fn scaler(by: f64) -> impl Fn(f64) -> f64 {
    move |x| by * x
}

#[portable]
#[allow(non_snake_case)]
fn Energy(mass: f64) -> f64 {
    mass
}

#[derive(Clone, Copy, Portable)]
struct Counter(u32);

type Borrowed<'a> = &'a mut Counter;

#[portable]
impl Counter {
    fn bump(self: Borrowed<'_>) {
        self.0 += 1;
    }

    extern "C" fn get(self) -> u32 {
        self.0
    }
}

fn launch(dev: &Device) -> parloom::Result<f64> {
    parallel_reduce!(dev, "call", 0..9, Sum, |i| trusted(Counter(i).get() as f64) + scaler(2.0)(1.0))
}

fn main() {}
