//! Must not compile. The method that the macro writes would be the host's alone.
use parloom::prelude::*;

#[portable]
trait Potential {
    fn energy(&self) -> f64 {
        0.0
    }
}

macro_rules! energy {
    ($value:expr) => {
        fn energy(&self) -> f64 {
            $value
        }
    };
}

#[portable]
impl Potential for f64 {
    energy!(1.0);
}

fn main() {}
