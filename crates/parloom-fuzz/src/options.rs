//! The command line.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, Parser, value_parser};

use crate::omitted::{Omitted, matches_any_construct};

/// Compares random kernels with plain Rust.
#[derive(Parser)]
pub enum Command {
    /// Builds kernels and runs them
    Run {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        building: Building,
        #[command(flatten)]
        running: Running,
        /// Notes each batch that passes in this file, and skips those that it already holds
        #[arg(long, value_name = "FILE")]
        journal: Option<PathBuf>,
    },
    /// Makes one expression of each kernel wrong on the device alone, and counts how many are noticed
    Plant {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        building: Building,
    },
    /// Builds kernels into binaries that run on a host without Rust
    Bundle {
        /// Receives the binaries, and a script named `run` that runs them all
        folder: PathBuf,
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        building: Building,
    },
    /// Builds and runs a kernel that `show` printed, perhaps after it has been cut down by hand
    Check {
        file: PathBuf,
        /// The kernel's seed, which decides its inputs and whether it has overflow checks
        #[arg(long)]
        seed: u64,
        /// Builds it at `opt-level = 3`
        #[arg(long)]
        optimise: bool,
        #[command(flatten)]
        running: Running,
    },
    /// Prints kernels
    Show(Selection),
    /// Prints how often each construct is generated, and builds nothing
    Count(Selection),
}

#[derive(Args)]
pub struct Selection {
    /// The first kernel's seed. Kernels with odd seeds have overflow checks
    #[arg(long, default_value_t = 0, value_parser = value_parser!(u64).range(..1 << 63))]
    seed: u64,
    /// The number of kernels
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u32).range(1..=10_000_000))]
    kernels: u32,
    /// Constructs to leave out, such as `int.pow,half,int.checked*`
    #[arg(long, value_name = "CONSTRUCTS", value_delimiter = ',', value_parser = construct)]
    without: Vec<String>,
}

impl Selection {
    pub fn omitted(&self) -> Arc<Omitted> {
        Arc::new(Omitted::new(&self.without))
    }

    pub fn seeds(&self) -> Range<u64> {
        self.seed..self.seed + u64::from(self.kernels)
    }
}

#[derive(Args)]
pub struct Building {
    /// The most kernels in one package, which bounds rustc's memory
    #[arg(long, default_value_t = 50, value_parser = value_parser!(u16).range(1..))]
    pub batch: u16,
    /// Builds one batch in this many at `opt-level = 3`, and the rest at 0
    #[arg(long, value_name = "EVERY", value_parser = value_parser!(u16).range(1..))]
    pub optimise: Option<u16>,
    /// Batches in hand at once
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u8).range(1..))]
    pub jobs: u8,
}

#[derive(Args)]
pub struct Running {
    /// A shell command to put before each binary, such as `simulator/run hip64 --`. Repeat it for several devices.
    /// With none, PARLOOM_DEVICE names the device
    #[arg(long = "runner", value_name = "COMMAND", default_value = "exec", hide_default_value = true)]
    pub runners: Vec<String>,
}

fn construct(name: &str) -> Result<String, &'static str> {
    let known = matches_any_construct(name);
    known.then(|| name.to_owned()).ok_or("it is not a construct or a group; `count` lists them")
}
