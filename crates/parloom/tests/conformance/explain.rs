//! What `PARLOOM_EXPLAIN` prints.

use parloom::Result;
use parloom::prelude::*;

use crate::child::output_of;
use crate::{is_host, vector};

#[test]
#[ignore = "the other tests run this in a process with an environment of its own"]
fn child() -> Result<()> {
    let (dev, n) = (Device::from_env()?, 64_usize);
    let (x, to) = (vector(&dev, "x", &[1.0_f64; 64])?, vector(&dev, "to", &[3_u16; 64])?);
    let mut y = Array::<f64, 1>::zeros(&dev, "y", [n])?;
    for label in ["doubts", "doubts", "again, renamed"] {
        parallel_for!(dev, label, 0..n, |i| {
            let loaded = to[i] as usize;
            y[i] = 2.0 * x[loaded] + 1.0;
            let mut k = 0;
            while x[k] > y[i] {
                k += 1;
            }
            y[i] += x[y[i] as u8];
            y[i] += x[loaded % 8];
            if y[i] < 0.0 {
                y[i] = x[i + 1];
                y[i] -= x[i.wrapping_sub(1)];
                y[i] -= (n / loaded) as f64;
            }
        })?;
    }
    let (from, mut grid) = (Array::<f64, 2>::zeros(&dev, "from", [n, n])?, Array::zeros(&dev, "grid", [n, n])?);
    parallel_for!(dev, "guarded", [0..n, 0..n], |[i, j]| {
        grid[[i, j]] = from[[i, j]] - from[[i, 0]] + if j > 0 { from[[i, j - 1]] } else { 0.0 };
    })?;
    let (column, mut counts) = (from.slice((.., 1)), vector(&dev, "counts", &[0_u32])?);
    let count = counts.atomic();
    parallel_reduce!(dev.reproducible(), "strided", 0..n, Sum, |i| {
        count[0].fetch_add(1);
        column[i]
    })
    .map(drop)
}

/// The reports that a setting gives, each from its label on.
fn reports(setting: &str, specialise: &str) -> Vec<String> {
    let variables = [("PARLOOM_EXPLAIN", setting), ("PARLOOM_SPECIALISE", specialise), ("PARLOOM_REPRODUCIBLE", "0")];
    output_of("explain::child", &variables).split("parloom: kernel ").skip(1).map(String::from).collect()
}

/// Under `PARLOOM_CHECK_COMPILE` there are reports for other targets too.
fn is_for(report: &str, dev: &Device) -> bool {
    report.contains(&format!("for `{}`", dev.name()))
}

/// The file and line on which `code` first stands.
fn place(code: &str) -> String {
    format!("{}:{}", file!(), 1 + include_str!("explain.rs").lines().position(|line| line.contains(code)).unwrap())
}

#[track_caller]
fn assert_says(report: &str, parts: &[&str]) {
    for part in parts {
        assert!(report.contains(part), "{part:?} is missing from: {report}");
    }
}

#[test]
fn each_kernel_that_is_named_is_explained_once() -> Result<()> {
    let dev = Device::from_env()?;
    let labels = |setting| -> Vec<String> {
        let own = reports(setting, "never").into_iter().filter(|report| is_for(report, &dev));
        own.map(|report| report.split('`').nth(1).unwrap().into()).collect()
    };
    assert_eq!(labels("1"), ["doubts", "again, renamed", "guarded", "strided"]);
    assert_eq!(labels("strided, doubts,guard"), ["doubts", "strided"]);
    assert_eq!(labels("again, renamed"), ["again, renamed"]);
    assert!(labels("0").is_empty() && labels("").is_empty());
    Ok(())
}

#[test]
fn each_check_that_remains_has_its_line_and_its_reason() -> Result<()> {
    let (dev, reports) = (Device::from_env()?, reports("doubts", "never"));
    assert!(reports.iter().any(|report| is_for(report, &dev)));
    let element = format!("depends on an element of array `to` read at {}, and may be from 0 to 65535", place("to[i]"));
    let doubts = [
        ("x[loaded]", &*element),
        ("x[k]", "depends on a mutable variable, and may be anything"),
        ("as u8]", "is made from a float"),
        ("x[i + 1]", "may be from 1 to 64, while the extent is 64"),
        ("wrapping_sub", "comes from arithmetic that may wrap"),
    ];
    for report in reports {
        for (code, why) in doubts {
            assert_says(&report, &[&format!("{}, axis 0 of array `x`: the index {why}", place(code))]);
        }
        assert_eq!(report.matches(": the index ").count(), doubts.len(), "{report}");
        if is_for(&report, &dev) && is_host(&dev) {
            let cause = format!("variant: general, because the others lack the check at {}", place("x[i + 1]"));
            let kept = format!("{}, axis 0 of array `x`: it cannot fail, but its syntax", place("loaded % 8"));
            assert_says(&report, &[&cause, &kept, "array `y`: it cannot fail, but the general variant", "rustc"]);
        } else {
            let division = format!("{}: attempt to divide by zero", place("n / loaded"));
            assert_says(&report, &["multiply-adds fused: 1\n", &division, "PL_KERNEL parloom_doubts(", "fma"]);
            assert!(!report.contains("it cannot fail"), "{report}");
        }
    }
    Ok(())
}

#[test]
fn the_passes_are_those_that_the_launch_was_given() -> Result<()> {
    let (dev, reports) = (Device::from_env()?, reports("guarded,strided", "always"));
    let own: Vec<_> = reports.iter().filter(|report| is_for(report, &dev)).collect();
    let [guarded, strided] = own[..] else { panic!("{reports:?}") };
    assert_says(strided, &["in reproducible mode", "the fixed order"]);
    if is_host(&dev) {
        assert_says(strided, &["general, because the last axis of array `from` is strided"]);
    } else {
        assert_says(strided, &["gathered in registers: array `counts`\n", "unit stride: array `counts`\n"]);
        assert_says(guarded, &["tiles 64 wide", "specialised", "steps [0..64, 1..64]", "32-bit offsets: array"]);
        assert!(!guarded.contains("pl_fail") && !guarded.contains("fused"), "{guarded}");
    }
    if !guarded.contains("lacks AVX2") {
        assert_says(guarded, &["bounds checks removed: 8\n", "bounds checks that remain: none"]);
    }
    Ok(())
}
