//! What CUDA and HIP have in common. HIP's module API and hipRTC mirror CUDA's driver API and NVRTC under other names,
//! so each vendor supplies the names, and the few calls that do differ.

pub mod api;
pub mod driver;
mod graphs;
pub mod library;
mod peers;
pub mod rtc;

use std::ffi::c_int;

/// What the functions of either library return.
pub type Status = c_int;

/// One of the libraries' opaque pointers. Nothing here follows it, so it is held as an integer.
pub type Handle = usize;

pub const SUCCESS: Status = 0;
