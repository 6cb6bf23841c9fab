//! `parloom-perf devices`

use std::process::Command;

#[test]
fn every_backend_has_a_device_or_a_reason() {
    let output = Command::new(env!("CARGO_BIN_EXE_parloom-perf")).arg("devices").output().expect("it starts");
    assert!(output.status.success());
    let listing = String::from_utf8(output.stdout).expect("it prints text");
    for backend in ["serial", "threads", "cuda", "hip", "opencl"] {
        let entry = listing.lines().find_map(|line| line.strip_prefix(backend)).map(str::trim);
        let entry = entry.unwrap_or_else(|| panic!("`{backend}` is missing from:\n{listing}"));
        let reason = entry.strip_prefix(&format!("none: cannot open `{backend}:0`: "));
        assert!(entry.starts_with(backend) || reason.is_some_and(|reason| !reason.is_empty()), "{entry}");
    }
}
