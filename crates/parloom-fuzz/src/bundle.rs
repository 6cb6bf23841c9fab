//! Binaries to carry to a host without Rust.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::campaign::{build, each_batch};
use crate::options::{Building, Selection};

const SCRIPT: &str = r#"#!/bin/sh
# Runs every kernel here on the device that PARLOOM_DEVICE names. It needs xz or Python.
unpack() {
  if command -v xz >/dev/null; then
    xz --decompress
  else
    python3 -c 'import lzma, sys; sys.stdout.buffer.write(lzma.decompress(sys.stdin.buffer.read()))'
  fi
}

binary=$(mktemp) || exit 2
trap 'rm -f "$binary"' EXIT
status=0
for packed in "$(dirname "$0")"/kernels-*.xz; do
  unpack <"$packed" >"$binary" && chmod +x "$binary" || exit 2
  "$binary" || status=1
done
exit $status
"#;

/// Says whether every kernel compiled.
pub fn write(folder: &Path, selection: &Selection, building: &Building) -> io::Result<bool> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(io::Error::other(format!("{} is not empty; remove it, or name another folder", folder.display())));
    }
    fs::create_dir_all(folder)?;
    let batches = each_batch(selection, building, |batch, package| {
        let kernels = batch.kernels(&selection.omitted(), false);
        let packed = folder.join(format!("kernels-{}.xz", kernels[0].seed));
        let built = build(package, kernels, &batch.title())?;
        Ok((built.binary.map_or(Ok(0), |binary| pack(&binary, &packed))?, built.refusals.is_empty()))
    })?;
    fs::write(folder.join("run"), SCRIPT)?;
    fs::set_permissions(folder.join("run"), fs::Permissions::from_mode(0o755))?;
    let bytes: u64 = batches.iter().map(|(bytes, _)| bytes).sum();
    println!("{} holds {:.1} MiB", folder.display(), bytes as f64 / f64::from(1 << 20));
    Ok(batches.iter().all(|(_, whole)| *whole))
}

/// Gives the packed size. Unoptimised code packs to a fifth, whereas optimising for size only halves it, and takes
/// several times as long.
fn pack(binary: &Path, packed: &Path) -> io::Result<u64> {
    let status = Command::new("xz")
        .args(["--x86", "--lzma2"])
        .stdin(File::open(binary)?)
        .stdout(File::create(packed)?)
        .status()
        .map_err(|error| io::Error::new(error.kind(), format!("cannot run xz, which a bundle needs: {error}")))?;
    if !status.success() {
        return Err(io::Error::other(format!("xz could not write {} ({status})", packed.display())));
    }
    Ok(fs::metadata(packed)?.len())
}
