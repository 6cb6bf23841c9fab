//! `parloom-perf compare`

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use crate::Outcome;
use crate::results::{self, Check, Row, all_series, geometric_mean, times, unfairness};
use crate::selection::Selection;

#[derive(Args)]
pub struct Options {
    /// A results.csv
    first: PathBuf,
    /// Another, or RAJAPerf's kernel-run-data.csv, or a table with the columns base_cuda_us and raja_cuda_us
    second: PathBuf,
    /// Uses only those rows of the second file whose variant or device holds this word
    #[arg(long, value_name = "WORD")]
    against: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

/// The same variant and device if the other run has those anywhere, or else the fastest row that is correct.
fn partner<'a>(row: &Row, others: &'a [Row], like_with_like: bool) -> Option<&'a Row> {
    let candidates = others.iter().filter(|other| other.is_same_problem(row));
    let candidates = candidates.filter(|other| !like_with_like || other.series() == row.series());
    let failed = |row: &Row| row.check == Check::Failed;
    candidates.min_by(|a, b| failed(a).cmp(&failed(b)).then(a.time_us.total_cmp(&b.time_us)))
}

/// Gives how many rows it could pair.
fn compare_series(series: &str, rows: &[Row], others: &[Row], out: &mut dyn Write) -> Outcome<usize> {
    let like_with_like = others.iter().any(|other| other.series() == series);
    let (mut ratios, mut even, mut unpaired, mut paired) = (Vec::new(), Vec::new(), Vec::new(), 0);
    writeln!(out, "{series}")?;
    writeln!(out, "{:28}{:>12}{:>14}{:>14}{:>10}  against", "kernel", "size", "first µs", "second µs", "speed-up")?;
    for row in rows.iter().filter(|row| row.series() == series) {
        let Some(other) = partner(row, others, like_with_like) else {
            unpaired.push(format!("{} ({})", row.kernel, row.problem_size));
            continue;
        };
        paired += 1;
        write!(out, "{:28}{:12}{:14.3}{:14.3}", row.kernel, row.problem_size, row.time_us, other.time_us)?;
        if row.check.max(other.check) == Check::Failed {
            writeln!(out, "{:>10}  {}  FAILED its checksum", "-", other.series())?;
            continue;
        }
        let (ratio, flag) = (other.time_us / row.time_us, unfairness(row, Some(other)));
        ratios.push(ratio);
        even.extend(flag.is_none().then_some(ratio));
        writeln!(
            out,
            "{:>9}x  {}{}",
            times(ratio),
            other.series(),
            flag.map_or(String::new(), |flag| format!("  {flag}"))
        )?;
    }
    if let Some(mean) = geometric_mean(&ratios).map(times) {
        let faster = ratios.iter().filter(|ratio| **ratio > 1.0).count();
        writeln!(out, "geometric mean: {mean}x over {} rows; the first is faster in {faster}", ratios.len())?;
    }
    if let Some(mean) = geometric_mean(&even).filter(|_| even.len() < ratios.len()).map(times) {
        writeln!(out, "without the uneven rows: {mean}x over {}", even.len())?;
    }
    if !unpaired.is_empty() {
        writeln!(out, "not in the second file at this size: {}", unpaired.join(", "))?;
    }
    writeln!(out)?;
    Ok(paired)
}

pub fn compare(options: &Options, out: &mut dyn Write) -> Outcome {
    let (mut rows, mut others) = (results::read(&options.first)?, results::read(&options.second)?);
    options.selection.retain(&mut rows, |row| &row.kernel)?;
    if let Some(word) = &options.against {
        let known = all_series(&others).join(", ");
        others.retain(|other| other.series().to_lowercase().contains(&word.to_lowercase()));
        if others.is_empty() {
            Err(format!("no variant or device of the second file holds `{word}`; it has {known}"))?;
        }
    }
    // Base_Seq is there as a yardstick, which says little against another file's GPU.
    if rows.iter().any(|row| !row.is_base()) && !others.iter().any(|other| other.series() == "Base_Seq serial") {
        rows.retain(|row| !row.is_base());
    }
    let mut paired = 0;
    for series in all_series(&rows) {
        paired += compare_series(&series, &rows, &others, out)?;
    }
    if paired == 0 {
        Err("the files have no kernel at the same size; run both with the same --size")?;
    }
    Ok(())
}
