//! A Cargo package that holds a batch of kernels, each compiled through parloom and as plain Rust.

mod build;
mod files;

use std::path::{Path, PathBuf};

pub use build::Built;

/// One kernel's text.
pub struct Kernel {
    pub seed: u64,
    pub text: String,
    /// What parloom gets. It differs from `text` only where a fault has been planted.
    pub device_text: String,
}

pub struct Package {
    /// Also the name of its folder and binary. Packages of different names can be in use at once.
    pub name: String,
    pub overflow_checks: bool,
    /// Whether its kernels are optimised fully, or not at all.
    pub optimised: bool,
    /// The command that, with a seed after it, runs one kernel alone.
    pub reproduce: String,
}

/// The checkout that this tool was built from, whose parloom it tests.
fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is two folders down")
}

fn target_folder() -> PathBuf {
    let named = std::env::var_os("CARGO_TARGET_DIR").and_then(|folder| std::path::absolute(folder).ok());
    named.unwrap_or_else(|| checkout().join("target"))
}

impl Package {
    fn folder(&self) -> PathBuf {
        target_folder().join("fuzz").join(&self.name)
    }
}
