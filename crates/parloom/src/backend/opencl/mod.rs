use crate::backend::gpu::driver::{Driver, Unavailable};
pub fn open(_: usize) -> Result<Box<dyn Driver>, Unavailable> {
    Err(Unavailable::Absent(String::new()))
}
