//! Builds a package. Kernels that do not compile are reported and left out, so that they do not hide the rest.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use super::{Kernel, Package, target_folder};

pub struct Built {
    /// Absent if no kernel compiled.
    pub binary: Option<PathBuf>,
    /// A report for each kernel that did not.
    pub refusals: Vec<String>,
}

impl Package {
    pub fn build(&self, mut kernels: Vec<Kernel>) -> io::Result<Built> {
        let mut refusals = Vec::new();
        while !kernels.is_empty() {
            self.write(&kernels)?;
            let Some(messages) = self.compile()? else {
                let binary = target_folder().join("debug").join(&self.name);
                return Ok(Built { binary: Some(binary), refusals });
            };
            let before = refusals.len();
            kernels.retain(|kernel| self.refusal(kernel, &messages).map(|report| refusals.push(report)).is_none());
            if refusals.len() == before {
                return Err(io::Error::other(format!("{} does not build:\n{messages}", self.folder().display())));
            }
        }
        Ok(Built { binary: None, refusals })
    }

    /// Gives Cargo's messages if it fails.
    fn compile(&self) -> io::Result<Option<String>> {
        let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["build", "--quiet", "--color=never", "--bin", &self.name])
            .env("CARGO_TARGET_DIR", target_folder())
            .current_dir(self.folder())
            .output()
            .map_err(|error| io::Error::new(error.kind(), format!("cannot run cargo: {error}")))?;
        Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()))
    }

    fn refusal(&self, Kernel { seed, text, .. }: &Kernel, messages: &str) -> Option<String> {
        let about = |side| messages.split("\n\n").find(|message| message.contains(&format!("src/k{seed}_{side}")));
        let (blame, message) = match about("plain") {
            Some(message) => ("the generator is wrong, for it is not valid Rust", message),
            None => ("it is valid Rust, but does not compile with parloom", about("device")?),
        };
        Some(format!(
            "FAULT in kernel {seed}: {blame}\n{message}\n{text}To build it alone: {} {seed}\n",
            self.reproduce
        ))
    }
}
