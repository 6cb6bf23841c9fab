//! Profiling. Each test runs one of these programs in a process of its own, and reads what that leaves.

mod reports;
mod tools;

use parloom::prelude::*;
use parloom::profile::{self, Region, Timer};
use parloom::{ErrorKind, Pinned, Result};

use crate::child::output_of;
use crate::{assert_error, assert_same, is_host, vector};

const ODD_LABEL: &str = "\"a\\b\"\n\0\u{1b}[2J</script> é";
const ODD_LABEL_AS_TEXT: &str = r#""a\b"\n\u{0}\u{1b}[2J</script> é"#;

/// What a program printed, with no other profiling on than `variables` ask for.
fn run(program: &str, variables: &[(&str, &str)]) -> String {
    let off = ["PARLOOM_PROFILE", "PARLOOM_TRACE", "KOKKOS_TOOLS_LIBS", "KOKKOS_TOOLS_ARGS"].map(|name| (name, ""));
    output_of(&format!("profiling::{program}"), &[&off, variables].concat())
}

#[test]
#[ignore = "the other tests run this in a process with an environment of its own"]
fn steps() -> Result<()> {
    let outermost = Region::new("run");
    let dev = Device::from_env()?;
    let (mut u, timer) = (vector(&dev, "u", &[1_u64; 100])?, Timer::start(&dev)?);
    let _empty = [Array::<u8, 1>::zeros(&dev, "empty", [0])?, Array::zeros(&dev, "empty", [0])?];
    for _ in 0..12 {
        let _step = Region::new("step");
        let mut work = Array::<u64, 1>::zeros(&dev, "work", [100])?;
        parallel_scan!(dev, "prefix", 0..100, Sum, |i| u[i], |i, before, _| work[i] = before)?;
        assert_eq!(work.get([99])?, 99);
        let _inner = Region::new("check");
        assert_eq!(parallel_reduce!(dev, "total", 0..100, Sum, |i| work[i])?, 4950);
    }
    timer.elapsed()?;
    // Dropping the outer region closes this one, which must then close no other.
    let inner = Region::new(ODD_LABEL);
    drop(outermost);
    let last = Region::new("last");
    drop(inner);
    for label in ["", ODD_LABEL] {
        bump(&dev, label, &mut u, 0..100)?;
    }
    let mut pinned = Pinned::<u64>::zeros(&dev, "staging", 100)?;
    pinned.copy_from(&dev, .., u.view())?;
    assert_same(pinned.as_slice()?, [3; 100]);
    std::mem::forget(Region::new("never closed"));
    std::mem::forget(last);
    Ok(())
}

/// The harness never runs a test on its main thread, but the thread that forks is the child's.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "as above"]
fn steps_on_a_main_thread() {
    let mut status = -1;
    // SAFETY: the only other thread is the harness's, which waits for this test and holds no lock that `steps` takes.
    match unsafe { libc::fork() } {
        0 => std::process::exit(i32::from(!matches!(std::panic::catch_unwind(steps), Ok(Ok(()))))),
        // SAFETY: `status` is valid for a write.
        child => assert_eq!(unsafe { libc::waitpid(child, &mut status, 0) }, child),
    }
    assert_eq!(status, 0);
}

fn bump(dev: &Device, label: &str, u: &mut Array<u64, 1>, part: std::ops::Range<usize>) -> Result<()> {
    parallel_for!(dev, label, part, |i| u[i] += 1)
}

#[test]
#[ignore = "as above"]
fn held() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut u, mut recording) = (vector(&dev, "u", &[0; 100])?, Recording::new(&dev));
    let before = dev.counts();
    for _ in 0..20 {
        recording.run(|dev| ["kick", "drift"].into_iter().try_for_each(|label| bump(dev, label, &mut u, 0..100)))?;
        dev.fused(|dev| (0..4).try_for_each(|part| bump(dev, "part", &mut u, 25 * part..25 * (part + 1))))?;
    }
    println!("{:?}", dev.counts().since(before));
    assert_same(&u.to_vec()?, [60; 100]);
    // The profiler's own waits must leave a failure for the program to find.
    let failed = bump(&dev, "beyond", &mut u, 0..101);
    drop(Region::new("between"));
    assert_error(failed.and_then(|()| dev.fence()), ErrorKind::OutOfBounds, &["beyond"]);
    // The queue outlives the program, with work in it.
    bump(&dev, "pending", &mut u, 0..100)?;
    std::mem::forget(u);
    Ok(())
}

#[test]
#[ignore = "as above"]
fn threads() -> Result<()> {
    let dev = Device::from_env()?;
    let work = || -> Result<()> {
        let dev = dev.new_queue()?;
        let mut u = vector(&dev, "u", &[0; 100])?;
        for _ in 0..25 {
            let _region = Region::new("worker");
            bump(&dev, "shared", &mut u, 0..100)?;
        }
        u.to_vec().map(|u| assert_same(&u, [25; 100]))
    };
    std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(work)).into_iter().try_for_each(|one| one.join().unwrap())
    })?;
    let _open = Region::new("open");
    profile::finish();
    profile::finish();
    work()
}

#[test]
#[ignore = "as above"]
fn refused() {
    let _region = Region::new("before any device");
    let error = Device::from_env().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidSetting);
    println!("{error}");
}

#[test]
fn bad_settings_are_errors_that_name_the_variable() {
    let folder = tempfile::tempdir().unwrap();
    let absent = folder.path().join("absent/file");
    for (name, value, cause) in [
        ("PARLOOM_PROFILE", "summary,sumary", "\"sumary\"; use `summary`"),
        ("PARLOOM_TRACE", absent.to_str().unwrap(), "cannot write the trace"),
        ("PARLOOM_TRACE", "1", "a file's name"),
        ("KOKKOS_TOOLS_LIBS", absent.to_str().unwrap(), "cannot load the tool"),
        ("KOKKOS_TOOLS_LIBS", "libm.so.6", "no `kokkosp_` function"),
    ] {
        let printed = run("refused", &[(name, value)]);
        assert!(printed.contains(name) && printed.contains(cause), "{printed}");
    }
    let earlier = folder.path().join("earlier.json");
    std::fs::write(&earlier, "[]").unwrap();
    run("refused", &[("PARLOOM_TRACE", earlier.to_str().unwrap()), ("KOKKOS_TOOLS_LIBS", "libm.so.6")]);
    assert_eq!(std::fs::read_to_string(earlier).unwrap(), "[]");
}

fn is_on_host() -> bool {
    is_host(&Device::from_env().unwrap())
}
