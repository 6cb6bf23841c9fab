//! Kokkos Tools, NVTX and ROCTx, against `connector.c`.

use std::process::Command;

use tempfile::TempDir;

use super::{ODD_LABEL_AS_TEXT, run};

/// Builds `connector.so` in a new folder, with the C compiler that links Rust programs, and copies it to `names`.
fn connector(names: &[&str]) -> Option<TempDir> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("connector.c"), include_str!("connector.c")).unwrap();
    let mut build = Command::new("cc");
    match build.args(["-shared", "-fPIC", "connector.c", "-o", "connector.so"]).current_dir(&folder).status() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            eprintln!("skipped: this host has no `cc` to build the connector with");
            return None;
        }
        status => assert!(status.unwrap().success()),
    }
    names
        .iter()
        .for_each(|name| _ = std::fs::copy(folder.path().join("connector.so"), folder.path().join(name)).unwrap());
    Some(folder)
}

fn heard(program: &str, variables: &[(&str, &str)]) -> Vec<String> {
    run(program, variables).lines().filter_map(|line| line.strip_prefix("tool: ")).map(String::from).collect()
}

#[track_caller]
fn assert_counts(heard: &[String], expected: &[(&str, usize)]) {
    for (line, times) in expected {
        assert_eq!(heard.iter().filter(|heard| heard == line).count(), *times, "{line:?} in {heard:#?}");
    }
}

#[test]
fn a_kokkos_tool_hears_of_everything_one_call_at_a_time() {
    let Some(folder) = connector(&[]) else { return };
    let paths = format!("{}/connector.so;one that it would chain to", folder.path().display());
    let tool = ("KOKKOS_TOOLS_LIBS", &*paths);

    let lines = heard("steps", &[tool, ("KOKKOS_TOOLS_ARGS", " first\t--second=2 ")]);
    assert_eq!(lines[..4], ["init 0 20240906", "argument first", "argument --second=2", "push run"]);
    let step = "push step,allocate work 800,for zero work,scan prefix,copy work to host 8,push check,reduce total,pop,\
                free work 800,pop,";
    assert!(lines.join(",").contains(&step.repeat(12)), "{lines:#?}");
    let odd = format!("for {ODD_LABEL_AS_TEXT}");
    assert_counts(&lines, &[("for (unnamed)", 1), (&odd, 1), ("copy u to pinned 800", 1), ("allocate empty 0", 0)]);
    assert_eq!(lines.iter().filter(|line| line.starts_with("wait ")).count(), 2);
    assert_eq!(lines[lines.len() - 3..], ["pop", "pop", "finalize"]);

    for variables in [&[tool][..], &[tool, ("CONNECTOR_FENCES_FOR_ITSELF", "1")]] {
        assert_counts(&heard("held", variables), &[("for kick", 20), ("for part", 80), ("finalize", 1)]);
    }
    assert_counts(&heard("threads", &[tool]), &[("for shared", 100), ("push open", 1), ("finalize", 1)]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_tool_gets_kokkoss_names_for_places_and_ends_before_its_thread_locals() {
    let Some(folder) = connector(&[]) else { return };
    let path = format!("{}/connector.so", folder.path().display());
    let lines = heard("steps_on_a_main_thread", &[("KOKKOS_TOOLS_LIBS", &path), ("CONNECTOR_TELLS_WHERE", "1")]);
    assert_eq!(lines[lines.len() - 2..], ["finalize", "destroyed"]);

    let (number, memory, pinned) = match parloom::Device::from_env().unwrap().name().split(':').next().unwrap() {
        "serial" => (0, "Host", "Host"),
        "threads" => (6, "Host", "Host"),
        "cuda" => (2, "Cuda", "CudaHostPinned"),
        "hip" => (3, "HIP", "HIPHostPinned"),
        _ => (7, "SYCLDeviceUSM", "SYCLHostUSM"),
    };
    assert_counts(&lines, &[(&format!("work is in {memory}"), 12), (&format!("staging is in {pinned}"), 1)]);
    assert_eq!(lines.windows(2).filter(|pair| *pair == ["reduce total", &format!("on type {number}")]).count(), 12);
}

#[test]
fn ranges_nest() {
    let Some(folder) = connector(&["libnvtx3interop.so.1", "librocprofiler-sdk-roctx.so.1"]) else { return };
    let others = std::env::var("LD_LIBRARY_PATH").map(|others| format!(":{others}")).unwrap_or_default();
    let path = format!("{}{others}", folder.path().display());
    let lines = heard("steps", &[("PARLOOM_PROFILE", "nvtx, roctx"), ("LD_LIBRARY_PATH", &path)]);
    for vendor in ["nvtx", "roctx"] {
        for (range, times) in [("0 run", 1), ("1 step", 12), ("2 download work", 12), ("3 total", 12), ("0 last", 1)] {
            assert_counts(&lines, &[(&format!("{vendor} {range}"), times)]);
        }
    }
}
