//! Compares random kernels with plain Rust.

mod batch;
mod bundle;
mod campaign;
mod coverage;
mod generate;
mod journal;
mod omitted;
mod options;
mod package;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use coverage::Coverage;
use journal::Journal;
use options::{Command, Selection};

fn main() -> ExitCode {
    match perform(Command::parse()) {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("parloom-fuzz: {error}");
            ExitCode::from(2)
        }
    }
}

/// Says whether all was well.
fn perform(command: Command) -> io::Result<bool> {
    match command {
        Command::Run { selection, building, running, journal } => {
            let journal = Journal::open(journal.as_deref())?;
            Ok(count(&selection)? & campaign::run(&selection, &building, &running.runners, &journal)?)
        }
        Command::Plant { selection, building } => campaign::plant(&selection, &building),
        Command::Bundle { folder, selection, building } => {
            Ok(count(&selection)? & bundle::write(&folder, &selection, &building)?)
        }
        Command::Check { file, seed, optimise, running } => campaign::check(&file, seed, optimise, &running.runners),
        Command::Show(selection) => {
            let omitted = selection.omitted();
            for seed in selection.seeds() {
                writeln!(io::stdout(), "{}", generate::kernel(seed, &omitted).text)?;
            }
            Ok(true)
        }
        Command::Count(selection) => count(&selection),
    }
}

fn count(selection: &Selection) -> io::Result<bool> {
    let coverage = Coverage::of(selection.seeds(), &selection.omitted());
    writeln!(io::stdout(), "{coverage}")?;
    Ok(coverage.is_acceptable())
}
