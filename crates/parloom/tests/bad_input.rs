//! Each kind of bad input is an `Err` that names the cause and the remedy, and leaves the device usable.

#[path = "support/child.rs"]
mod child;

use std::fmt::Debug;

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

#[track_caller]
fn assert_error<T: Debug>(result: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let error = result.expect_err("this must fail");
    assert_eq!(error.kind(), kind, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "{part:?} is missing from: {error}");
    }
}

fn assert_usable(dev: &Device) -> Result<()> {
    let a = Array::from_slice(dev, "a", [3], &[1, 2, 3])?;
    assert_eq!(parallel_reduce!(dev, "sum", 0..3, Sum, |i| a[i])?, 6);
    Ok(())
}

#[test]
#[ignore = "the other tests run this in a process with an environment of its own"]
fn child() {
    match Device::from_env().and_then(|dev| assert_usable(&dev).map(|()| dev)) {
        Ok(dev) => println!("ran on {}, reproducible: {}", dev.name(), dev.is_reproducible()),
        Err(error) => println!("failed: {error:?}"),
    }
}

/// Runs [`child`] with some variables set, and looks for `parts` in what it prints.
#[track_caller]
fn assert_child_prints(variables: &[(&str, &str)], parts: &[&str]) {
    let printed = child::output_of("child", variables);
    assert!(parts.iter().all(|part| printed.contains(part)), "{parts:?} in: {printed}");
}

#[test]
fn an_unknown_device_lists_the_known_ones() {
    for name in ["", "gpu", "serial:2", "cuda:", "cuda:-1", "cuda:0:0", "thréads"] {
        assert_error(Device::open(name), ErrorKind::InvalidSetting, &[name, "`serial`", "`threads", "`cuda"]);
    }
    for name in ["threads:0", "threads:many", "threads:4097", "threads:99999999999999999999"] {
        assert_error(Device::open(name), ErrorKind::InvalidSetting, &[name, "1 to 4096"]);
    }
}

#[test]
fn an_absent_gpu_is_an_error() {
    assert_error(Device::open("cuda:999"), ErrorKind::DeviceUnavailable, &["`cuda:999`"]);
}

#[test]
fn the_device_that_the_environment_names_is_never_replaced() {
    assert_child_prints(&[("PARLOOM_DEVICE", "threads:3")], &["ran on threads:3"]);
    assert_child_prints(&[("PARLOOM_DEVICE", "abacus")], &["abacus", "InvalidSetting"]);
    assert_child_prints(&[("PARLOOM_DEVICE", "cuda"), ("CUDA_VISIBLE_DEVICES", "")], &["DeviceUnavailable"]);
}

#[test]
fn reproducible_mode_is_on_off_or_an_error() {
    assert_child_prints(&[("PARLOOM_REPRODUCIBLE", "1")], &["reproducible: true"]);
    assert_child_prints(&[("PARLOOM_REPRODUCIBLE", "0")], &["reproducible: false"]);
    assert_child_prints(&[("PARLOOM_REPRODUCIBLE", "yes")], &["InvalidSetting", "\"yes\"", "`1` or `0`"]);
}

#[test]
fn without_a_compiler_only_an_unnamed_gpu_gives_way_to_threads() {
    let empty = tempfile::tempdir().unwrap();
    let [compiler, check] = [("PARLOOM_NVRTC", empty.path().to_str().unwrap()), ("PARLOOM_CHECK_COMPILE", "")];
    let warning: &[_] = if Device::open("cuda").is_ok() { &["warning", "NVRTC", "install"] } else { &[] };
    assert_child_prints(&[compiler, check, ("PARLOOM_DEVICE", "")], &[&["ran on threads"], warning].concat());
    assert_child_prints(&[compiler, check, ("PARLOOM_DEVICE", "cuda")], &["DeviceUnavailable"]);
}

#[test]
fn a_compile_check_that_cannot_run_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let junk = folder.path().join("junk.so");
    std::fs::write(&junk, "not a library").unwrap();
    let (serial, check) = (("PARLOOM_DEVICE", "serial"), ("PARLOOM_CHECK_COMPILE", "sm_90"));
    for path in [folder.path(), &junk] {
        let compiler = ("PARLOOM_NVRTC", path.to_str().unwrap());
        assert_child_prints(&[serial, check, compiler], &["DeviceUnavailable", "NVRTC", "install"]);
    }
    assert_child_prints(&[serial, ("PARLOOM_CHECK_COMPILE", "hopper")], &["failed", "hopper", "sm_90"]);
}

/// The cache is used on a GPU, and under `PARLOOM_CHECK_COMPILE`.
#[test]
fn a_shared_corrupt_or_unwritable_cache_costs_only_a_recompile() {
    let cache = tempfile::tempdir().unwrap();
    let run =
        |path: &std::path::Path| assert_child_prints(&[("PARLOOM_CACHE_DIR", path.to_str().unwrap())], &["ran on"]);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| run(cache.path()));
        }
    });
    for entry in std::fs::read_dir(cache.path()).unwrap() {
        std::fs::write(entry.unwrap().path(), "corrupt").unwrap();
    }
    run(cache.path());
    let file = cache.path().join("file");
    std::fs::write(&file, "").unwrap();
    run(&file.join("below"));
}

#[test]
fn a_shape_that_overflows_is_refused() -> Result<()> {
    let dev = Device::from_env()?;
    for shape in [[usize::MAX, 1, 1], [1 << 32, 1 << 32, 1], [1 << 60, 1, 1], [0, 1 << 40, 1 << 40]] {
        let parts = ["`vast`", &format!("{shape:?}"), "check its extents"];
        assert_error(Array::<f64, 3>::zeros(&dev, "vast", shape), ErrorKind::TooLarge, &parts);
        assert_error(Array::from_slice(&dev, "vast", shape, &[0.0]), ErrorKind::TooLarge, &parts);
    }
    assert_usable(&dev)
}

#[test]
fn an_allocation_that_cannot_be_met_is_an_error() -> Result<()> {
    let dev = Device::from_env()?;
    for len in [1 << 46, isize::MAX as usize] {
        let parts = ["`huge`", &len.to_string(), "smaller shape"];
        assert_error(Array::<u8, 1>::zeros(&dev, "huge", [len]), ErrorKind::OutOfMemory, &parts);
    }
    let mut out = Array::<u64, 1>::zeros(&dev, "out", [2])?;
    for side in [1 << 22, 1 << 31, 1 << 32, usize::MAX] {
        let launch = parallel_for!(dev, "greedy", Teams::new(2), |team| {
            let work = team.scratch::<u64, 2>([side, side]);
            team.single(|| out[team.index()] = work[[side - 1, side - 1]]);
        });
        let error = launch.expect_err("no device has that much scratch");
        assert!(error.to_string().contains("`greedy`") && error.to_string().contains("scratch"), "{error}");
    }
    assert_usable(&dev)
}

#[test]
fn a_shape_mismatch_writes_nothing() -> Result<()> {
    let dev = Device::from_env()?;
    assert_error(Array::from_slice(&dev, "few", [2, 3], &[1; 5]), ErrorKind::ShapeMismatch, &["`few`", "[2, 3]", "5"]);
    let mut wide = Array::<i32, 2>::zeros(&dev, "wide", [2, 3])?;
    let tall = Array::from_slice(&dev, "tall", [3, 2], &[1; 6])?;
    assert_error(wide.copy_from(tall.view()), ErrorKind::ShapeMismatch, &["`wide`", "`tall`", "[2, 3]", "[3, 2]"]);
    assert_error(wide.slice_mut((.., 0)).copy_from_slice(&[1; 3]), ErrorKind::ShapeMismatch, &["`wide`", "3 values"]);
    assert_eq!(wide.to_vec()?, [0; 6]);
    assert_usable(&dev)
}

#[test]
fn a_bad_index_on_the_host_is_an_error() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<i32, 2>::zeros(&dev, "grid", [2, 3])?;
    assert_error(a.get([0, 3]), ErrorKind::OutOfBounds, &["`grid`", "[0, 3]", "[2, 3]"]);
    assert_error(a.set([usize::MAX, 0], 1), ErrorKind::OutOfBounds, &["`grid`", "[2, 3]"]);
    assert_error(a.slice((..=usize::MAX, usize::MAX)).to_vec(), ErrorKind::OutOfBounds, &["`grid`", "0..2"]);
    assert_usable(&dev)
}

#[test]
fn bad_and_overlapping_writes_name_their_remedies() -> Result<()> {
    let dev = Device::from_env()?;
    let mut a = Array::<i32, 1>::zeros(&dev, "cells", [4])?;
    let overlapping = parallel_for!(dev, "pairs", 0..8, |i| a[i / 2] = i);
    assert_error(overlapping, ErrorKind::Race, &["`pairs`", "`cells`", "second array", "atomic()"]);
    let beyond = parallel_for!(dev, "beyond", 0..5, |i| a[i] = i).and_then(|()| dev.fence());
    assert_error(beyond, ErrorKind::OutOfBounds, &["`beyond`", "`cells`", "index 4", "narrow the range"]);
    assert_usable(&dev)
}
