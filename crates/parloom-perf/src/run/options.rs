//! The flags of a run. Those that RAJAPerf has mean the same here.

use std::path::PathBuf;

use clap::Args;

use crate::Outcome;
use crate::selection::Selection;
use crate::suite::{Entry, MAX_SIZE, Variant};

const MAX_REPS: usize = 1_000_000_000;

#[derive(Args)]
#[group(id = "run")]
pub struct Options {
    #[command(flatten)]
    pub selection: Selection,
    /// The variants to time: Base_Seq, Parloom
    #[arg(short, long, value_name = "NAME", num_args = 1.., value_delimiter = ',', value_parser = variant)]
    #[arg(default_values = ["Base_Seq", "Parloom"])]
    pub variants: Vec<Variant>,
    /// The devices for the Parloom variant [default: PARLOOM_DEVICE, or the best present]
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    pub devices: Vec<String>,
    /// The problem size [default: each kernel's own]
    #[arg(long, value_name = "N", value_parser = positive, allow_negative_numbers = true)]
    size: Option<f64>,
    /// Multiplies the problem size
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = positive, allow_negative_numbers = true)]
    sizefact: f64,
    /// Multiplies each kernel's own number of repetitions
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = positive, allow_negative_numbers = true)]
    repfact: f64,
    /// How many passes to make over the kernels
    #[arg(long, value_name = "N", default_value = "1", value_parser = count, allow_negative_numbers = true)]
    pub npasses: usize,
    /// Runs this many repetitions of every kernel, or one
    #[arg(long, value_name = "REPS", num_args = 0..=1, default_missing_value = "1", value_parser = count)]
    #[arg(allow_negative_numbers = true)]
    checkrun: Option<usize>,
    /// Shows what would run, and runs nothing
    #[arg(long)]
    pub dryrun: bool,
    /// Lists the kernels (-pk)
    #[arg(long)]
    pub print_kernels: bool,
    /// The folder for results.csv and report.html (-od)
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    pub outdir: PathBuf,
    /// Leaves a checksum unchecked where checking it would take a run of Base_Seq that was not asked for
    #[arg(long)]
    pub no_reference: bool,
    /// Skips measuring each device's bandwidth and arithmetic rate
    #[arg(long)]
    pub no_limits: bool,
}

fn variant(word: &str) -> Result<Variant, &'static str> {
    let known =
        [Variant::BaseSeq, Variant::Parloom].into_iter().find(|variant| variant.name().eq_ignore_ascii_case(word));
    known.ok_or("the variants are Base_Seq and Parloom, and --devices says where Parloom runs")
}

fn positive(word: &str) -> Result<f64, &'static str> {
    let number = word.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("give a number above zero, such as 50000, 1e6 or 0.5")
}

fn count(word: &str) -> Result<usize, String> {
    let number = word.parse().ok().filter(|number| (1..=MAX_REPS).contains(number));
    number.ok_or_else(|| format!("give a whole number from 1 to {MAX_REPS}"))
}

/// A kernel at a size.
#[derive(Clone, Copy)]
pub struct Job {
    pub entry: Entry,
    pub size: usize,
    pub reps: usize,
}

impl Job {
    /// The most bytes that it holds in arrays, with a sort's working copy.
    pub fn memory(&self) -> usize {
        let copies = if self.entry.memory_grows_with_reps { self.reps + 1 } else { 1 };
        (self.entry.work)(self.size).memory.saturating_mul(copies)
    }
}

impl Options {
    pub fn job(&self, entry: Entry) -> Outcome<Job> {
        let size = (self.size.map_or(entry.default_size as f64, f64::trunc) * self.sizefact).trunc();
        if !(1.0..=MAX_SIZE as f64).contains(&size) {
            Err(format!("{} cannot run at size {size:e}; keep --size times --sizefact from 1 to 2^36", entry.name))?;
        }
        let reps = self.checkrun.unwrap_or((entry.default_reps as f64 * self.repfact) as usize).max(1);
        if reps > MAX_REPS {
            Err(format!("{} would run more than {MAX_REPS} repetitions; lower --repfact", entry.name))?;
        }
        Ok(Job { entry, size: size as usize, reps })
    }
}
