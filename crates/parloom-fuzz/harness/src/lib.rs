//! What a package of generated kernels links to: inputs, plain Rust stand-ins for parloom's types, and the comparison.
//!
//! Its binary takes the seeds of the kernels to run, and runs them all if given none.

mod case;
mod check;
mod output;
pub mod plain;
mod sample;
mod supervisor;
mod worker;

use std::process::ExitCode;

pub use case::Case;
pub use sample::Sampler;

/// One text, compiled twice.
pub struct Kernel {
    /// The seed that it was generated from.
    pub seed: u64,
    /// The text.
    pub source: &'static str,
    /// Through parloom's macros.
    pub device: fn(&parloom::Device, &mut Case) -> parloom::Result<()>,
    /// By rustc alone.
    pub plain: fn(&plain::Device, &mut Case) -> plain::Result<()>,
}

/// Checks the kernels on the device that `PARLOOM_DEVICE` names. `reproduce` is the command that, with a seed after
/// it, builds and runs one kernel alone.
pub fn main(kernels: &[Kernel], reproduce: &str) -> ExitCode {
    let mut chosen = Vec::new();
    for argument in std::env::args().skip(1) {
        let Some(kernel) = kernels.iter().find(|kernel| argument.parse() == Ok(kernel.seed)) else {
            let seeds: Vec<_> = kernels.iter().map(|kernel| kernel.seed).collect();
            eprintln!("there is no kernel `{argument}` here; give no arguments, or some of these seeds: {seeds:?}");
            return ExitCode::from(2);
        };
        chosen.push(kernel);
    }
    if chosen.is_empty() {
        chosen.extend(kernels);
    }
    let passed = if std::env::var_os(worker::VARIABLE).is_some() {
        worker::run(&chosen).map(|()| true).map_err(|error| error.to_string())
    } else {
        supervisor::run(&chosen, reproduce).map_err(|error| error.to_string())
    };
    match passed {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}
