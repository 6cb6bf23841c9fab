//! The package's manifest and sources.

use std::fs;
use std::io;

use super::{Kernel, Package, checkout};
use crate::generate::{ENTRY, LIBRARY_MARK};

/// Helpers that every kernel may call.
const SUPPORT: &str = include_str!("support.txt");

const COMMON_IMPORTS: &str = "pub use {half::{bf16, f16}, harness::Case, num_complex::Complex, std::cmp::Ordering};";

/// Generated code is full of what lints look for, and two of those that deny are about panics that it means to have.
const LINTS: &str = "#![allow(warnings, arithmetic_overflow, unconditional_panic)]";

/// The same text with no trace of parloom's macros.
fn plain(text: &str) -> String {
    let lines = text.lines().map(|line| if line.trim() == "#[portable]" { "" } else { line });
    lines.collect::<Vec<_>>().join("\n").replace(", Portable)]", ")]").replace("parallel_", "plain_")
}

/// The text for the library and for the binary.
fn split(text: &str) -> (&str, &str) {
    text.split_at(text.find(ENTRY).filter(|_| text.starts_with(LIBRARY_MARK)).unwrap_or(0))
}

impl Package {
    pub(super) fn write(&self, kernels: &[Kernel]) -> io::Result<()> {
        let (folder, sources) = (self.folder(), self.folder().join("src"));
        if sources.exists() {
            fs::remove_dir_all(&sources)?;
        }
        fs::create_dir_all(&sources)?;
        fs::write(folder.join("Cargo.toml"), self.manifest())?;
        fs::copy(checkout().join("Cargo.lock"), folder.join("Cargo.lock"))?;

        let mut library = format!(
            "{LINTS}\npub mod device {{\n{COMMON_IMPORTS}\npub use parloom::{{Result, math, prelude::*}};\n{SUPPORT}}}\n\
             pub mod plain {{\n{COMMON_IMPORTS}\npub use harness::plain::*;\n{}\n}}\n",
            plain(SUPPORT)
        );
        let (mut binary, mut table) = (format!("{LINTS}\n"), String::new());
        for Kernel { seed, text, device_text } in kernels {
            fs::write(sources.join(format!("k{seed}.txt")), text)?;
            for (side, text) in [("device", device_text.clone()), ("plain", plain(text))] {
                // The imports share the first line, so that line numbers are those of the text.
                let (module, (items, rest)) = (format!("k{seed}_{side}"), split(&text));
                let mut imports = format!("use library::{side}::*;");
                if !items.is_empty() {
                    fs::write(sources.join(format!("{module}_items.rs")), format!("use crate::{side}::*; {items}"))?;
                    library += &format!("pub mod {module}_items;\n");
                    imports += &format!(" use library::{module}_items::*;{}", "\n".repeat(items.lines().count()));
                }
                fs::write(sources.join(format!("{module}.rs")), format!("{imports} {rest}"))?;
                binary += &format!("mod {module};\n");
            }
            table += &format!(
                "harness::Kernel {{ seed: {seed}, source: include_str!(\"k{seed}.txt\"), \
                 device: k{seed}_device::kernel, plain: k{seed}_plain::kernel }},\n"
            );
        }
        binary +=
            &format!("fn main() -> std::process::ExitCode {{\nharness::main(&[\n{table}], {:?})\n}}\n", self.reproduce);
        fs::write(sources.join("lib.rs"), library)?;
        fs::write(sources.join("main.rs"), binary)
    }

    /// Dependencies get the checkout's own profiles, so that they are built once and shared with it.
    fn manifest(&self) -> String {
        let (name, checks) = (&self.name, self.overflow_checks);
        let [parloom, harness] = ["crates/parloom", "crates/parloom-fuzz/harness"].map(|path| checkout().join(path));
        let level = if self.optimised { 3 } else { 0 };
        format!(
            r#"[package]
name = "{name}"
edition = "2024"

[workspace]

[lib]
name = "library"

[dependencies]
half = "2"
harness = {{ package = "parloom-fuzz-harness", path = {harness:?} }}
num-complex = "0.4"
parloom = {{ path = {parloom:?}, features = ["half", "num-complex"] }}

[profile.dev]
opt-level = 1
debug = "line-tables-only"

[profile.dev.package.{name}]
opt-level = {level}
overflow-checks = {checks}
debug-assertions = {checks}
incremental = false
debug = false
strip = true
"#
        )
    }
}
