//! Copies from and to pinned memory, in turn with `cudaMemcpy`'s. It needs the CUDA toolkit's `libcudart.so`.
//! Prints `test,parloom_gb_per_s,cuda_gb_per_s,ratio,lower_quartile,upper_quartile`, the ratio being the pairs' median.
//!
//! Both are in one process, because the bus is shared and its speed also depends on the socket that a process lands on.
use std::error::Error;
use std::ffi::{c_int, c_void};
use std::time::Instant;

use libloading::Library;
use parloom::Pinned;
use parloom::prelude::*;

const BYTES: usize = 256 << 20;
const PAIRS: usize = 101;
const HOST_TO_DEVICE: c_int = 1;
const DEVICE_TO_HOST: c_int = 2;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
type Allocate = unsafe extern "C" fn(*mut *mut c_void, usize) -> c_int;
type Memcpy = unsafe extern "C" fn(*mut c_void, *const c_void, usize, c_int) -> c_int;

fn check(status: c_int) -> Outcome {
    if status == 0 { Ok(()) } else { Err(format!("the CUDA runtime gave error {status}").into()) }
}

fn compare(test: &str, mut ours: impl FnMut() -> Outcome, mut theirs: impl FnMut() -> Outcome) -> Outcome {
    let speed = |copy: &mut dyn FnMut() -> Outcome| {
        let start = Instant::now();
        copy().map(|()| BYTES as f64 / start.elapsed().as_secs_f64() / 1e9)
    };
    let pairs = (0..PAIRS).map(|_| Ok([speed(&mut ours)?, speed(&mut theirs)?])).collect::<Outcome<Vec<_>>>()?;
    let quartiles = |figure: fn(&[f64; 2]) -> f64| {
        let mut figures: Vec<_> = pairs.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        [1, 2, 3].map(|quarter| figures[quarter * PAIRS / 4])
    };
    let ([_, ours, _], [_, theirs, _]) = (quartiles(|pair| pair[0]), quartiles(|pair| pair[1]));
    let [low, ratio, high] = quartiles(|pair| pair[0] / pair[1]);
    println!("{test},{ours:.1},{theirs:.1},{ratio:.3},{low:.3},{high:.3}");
    Ok(())
}

fn main() -> Outcome {
    let dev = Device::open("cuda:0")?;
    let values: Vec<u32> = (0..BYTES as u32 / 4).collect();
    let mut pinned = Pinned::from_slice(&dev, "pinned", &values)?;
    let mut array = Array::<u32, 1>::zeros(&dev, "array", [values.len()])?;

    // SAFETY: it is NVIDIA's library.
    let runtime = unsafe { Library::new("libcudart.so") }?;
    let (mut host, mut device) = (std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: the functions have these signatures, and the copy fills what was just allocated.
    let memcpy = unsafe {
        check(runtime.get::<Allocate>(b"cudaMallocHost")?(&mut host, BYTES))?;
        check(runtime.get::<Allocate>(b"cudaMalloc")?(&mut device, BYTES))?;
        host.copy_from(values.as_ptr().cast(), BYTES);
        runtime.get::<Memcpy>(b"cudaMemcpy")?
    };
    // SAFETY: each side holds that many bytes, and the calls below name the sides rightly.
    let theirs = |to, from, direction| check(unsafe { memcpy(to, from, BYTES, direction) });

    let upload = || Ok(pinned.copy_to(&dev, .., array.view_mut()).and_then(|()| dev.fence())?);
    compare("upload", upload, || theirs(device, host, HOST_TO_DEVICE))?;
    pinned.as_mut_slice()?.fill(0);
    let download = || Ok(pinned.copy_from(&dev, .., array.view()).and_then(|()| dev.fence())?);
    compare("download", download, || theirs(host, device, DEVICE_TO_HOST))?;
    assert!(pinned.as_slice()? == values, "the copies changed the values");
    Ok(())
}
