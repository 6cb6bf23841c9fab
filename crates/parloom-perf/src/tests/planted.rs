//! Kernels with faults planted in them, which a run has to show.

use std::fs::read_to_string;
use std::path::Path;

use parloom::Result;
use parloom::prelude::*;

use super::{arguments, assert_holds, assert_refused, command};
use crate::suite::{Checksum, Entry, Inputs, Kernel, Work};
use crate::{Outcome, results, run};

const HONEST: usize = 0;
const ALLOCATES_AND_COPIES: usize = 1;
const BASE_ALLOCATES: usize = 2;
const WRONG: usize = 3;
const STOPS_THE_RUN: usize = 4;
const COMPILES_LATE: usize = 5;

/// The array, and the repetitions so far.
struct Planted<const FAULT: usize>(Array<f64, 1>, usize);

impl<const FAULT: usize> Kernel for Planted<FAULT> {
    const NAME: &str = ["Test_HONEST", "Test_COPIES", "Test_BASE", "Test_WRONG", "Test_STOPS", "Test_LATE"][FAULT];
    const DEFAULT_SIZE: usize = 100;
    const DEFAULT_REPS: usize = 3;

    fn work(n: usize) -> Work {
        Work { problem_size: n, bytes: 8 * n, flops: 0, memory: 8 * n }
    }

    fn new(inputs: &mut Inputs, n: usize) -> Result<Self> {
        assert_ne!(FAULT, STOPS_THE_RUN);
        inputs.constant("a", [n], 0.0).map(|a| Self(a, 0))
    }

    fn base_seq(&mut self) -> Result<()> {
        if FAULT == BASE_ALLOCATES {
            std::hint::black_box(vec![1.0; self.0.len()]);
        }
        self.0.host_mut()?.memory_mut().expect("no gaps").fill(1.0);
        Ok(())
    }

    fn parloom(&mut self, dev: &Device) -> Result<()> {
        if FAULT == ALLOCATES_AND_COPIES {
            Array::zeros(dev, "spare", self.0.shape())?.copy_from(self.0.view())?;
        }
        self.1 += 1;
        if FAULT == COMPILES_LATE && self.1 == 2 {
            return parallel_for!(dev, "late", 0..self.0.len(), |i| self.0[i] = 1.0);
        }
        self.0.fill(if FAULT == WRONG { 1.000001 } else { 1.0 })
    }

    fn checksum(&self, sum: &mut Checksum) -> Result<()> {
        sum.array(&self.0)
    }
}

/// Runs the faulty kernel between two honest ones.
fn run_with<const FAULT: usize>(flags: &str, folder: &Path) -> Outcome<String> {
    let honest = Entry::of::<Planted<HONEST>>();
    let kernels = [honest, Entry::of::<Planted<FAULT>>(), Entry { name: "Test_LAST", ..honest }];
    let mut out = Vec::new();
    run::run(&arguments(&format!("--no-limits -od {{}}{flags}"), folder)?.run, &kernels, &mut out)?;
    Ok(String::from_utf8(out)?)
}

fn flagged(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.contains("UNEVEN")).collect()
}

#[test]
fn an_allocation_and_a_copy_in_the_timed_loop_are_flagged() -> Outcome {
    let folder = tempfile::tempdir()?;
    let printed = run_with::<ALLOCATES_AND_COPIES>("", folder.path())?;
    let compared = command("compare {}/results.csv {}/results.csv --against Base_Seq", folder.path())?;
    for text in [printed, compared, read_to_string(folder.path().join("report.html"))?] {
        let [line] = flagged(&text)[..] else { panic!("one row is uneven in:\n{text}") };
        for part in ["Test_COPIES", "UNEVEN: allocations 1 vs 0", "copies 1 vs 0"] {
            assert_holds(line, part);
        }
    }
    Ok(())
}

#[test]
fn a_vector_in_the_serial_loop_is_flagged() -> Outcome {
    let printed = run_with::<BASE_ALLOCATES>("", tempfile::tempdir()?.path())?;
    assert_holds(&printed, "UNEVEN: heap_allocations 0 vs 1");
    Ok(())
}

#[test]
fn a_compile_after_the_warm_up_stays_out_of_the_timed_loop() -> Outcome {
    let folder = tempfile::tempdir()?;
    run_with::<COMPILES_LATE>(" -v Parloom -k LATE", folder.path())?;
    let row = &results::read(&folder.path().join("results.csv"))?[0];
    assert_eq!((row.launches, row.overheads.map(results::Overheads::compiles)), (3, Some(0)));
    // The CPU compiles nothing at run time.
    assert_eq!(row.compile_us > 0.0, row.device != "serial" && !row.device.starts_with("threads"));
    Ok(())
}

#[test]
fn a_wrong_checksum_fails_the_run_after_the_other_kernels() -> Outcome {
    for flags in ["", " -v Parloom"] {
        let folder = tempfile::tempdir()?;
        assert_refused(run_with::<WRONG>(flags, folder.path()), "Test_WRONG as Parloom");
        let rows = results::read(&folder.path().join("results.csv"))?;
        let verdicts: Vec<_> = rows.iter().filter(|row| !row.is_base()).map(|row| row.check.name()).collect();
        assert_eq!(verdicts, ["passed", "FAILED", "passed"]);
        assert_holds(&read_to_string(folder.path().join("report.html"))?, "<tr class='failed'><td>Test_WRONG");
    }
    Ok(())
}

#[test]
fn an_interrupted_run_keeps_its_rows() -> Outcome {
    let folder = tempfile::tempdir()?;
    assert!(std::panic::catch_unwind(|| run_with::<STOPS_THE_RUN>("", folder.path()).is_ok()).is_err());
    assert_eq!(results::read(&folder.path().join("results.csv"))?.len(), 2);
    command("report {}/results.csv", folder.path())?;
    assert_holds(&read_to_string(folder.path().join("report.html"))?, "Test_HONEST");
    Ok(())
}
