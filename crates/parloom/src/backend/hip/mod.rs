use crate::backend::gpu::driver::{Compiler, Driver, Unavailable};
pub fn open(_: usize) -> Result<Box<dyn Driver>, Unavailable> {
    Err(Unavailable::Absent(String::new()))
}
pub fn compiler(_: &str) -> Result<Box<dyn Compiler>, String> {
    Err(String::new())
}
