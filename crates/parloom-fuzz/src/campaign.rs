//! What the commands that build do with each batch. Each says whether all was well.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Instant;
use std::{fs, io, thread};

use crate::batch::Batch;
use crate::generate::has_overflow_checks;
use crate::journal::Journal;
use crate::options::{Building, Selection};
use crate::package::{Built, Kernel, Package};

/// Some planted faults lie in a branch that no input takes, or in a value that the next operation discards.
/// The limit is low enough that a dozen kernels do not miss it by chance.
const PERCENT_OF_PLANTS_TO_NOTICE: usize = 25;

/// Gives each batch, with its package, to `work`.
pub fn each_batch<R: Send>(
    selection: &Selection,
    building: &Building,
    work: impl Fn(&Batch, &Package) -> io::Result<R> + Sync,
) -> io::Result<Vec<R>> {
    let batches = Mutex::new(Batch::all(selection, building).into_iter());
    let next = || batches.lock().expect("no thread panics with the lock").next();
    let job = |number: u8| -> io::Result<Vec<R>> {
        let package = |batch: &Batch| batch.package(format!("kernels{number}"), &selection.omitted());
        std::iter::from_fn(next).map(|batch| work(&batch, &package(&batch))).collect()
    };
    thread::scope(|scope| {
        let jobs: Vec<_> = (0..building.jobs).map(|number| scope.spawn(move || job(number))).collect();
        let results = jobs.into_iter().map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        Ok(results.collect::<io::Result<Vec<_>>>()?.into_iter().flatten().collect())
    })
}

pub fn build(package: &Package, kernels: Vec<Kernel>, title: &str) -> io::Result<Built> {
    let started = Instant::now();
    let built = package.build(kernels)?;
    built.refusals.iter().for_each(|refusal| println!("{refusal}"));
    println!("{title}: built in {:.1?}, with {} refused", started.elapsed(), built.refusals.len());
    Ok(built)
}

/// Whether the binary passed, and what it printed.
fn execute(binary: &Path, runner: &str) -> io::Result<(bool, String)> {
    let mut command = Command::new("sh");
    let output = command.args(["-c", &format!("{runner} \"$0\"")]).arg(binary).stderr(Stdio::inherit()).output()?;
    Ok((output.status.success(), String::from_utf8_lossy(&output.stdout).trim_end().to_owned()))
}

fn test(
    package: &Package,
    kernels: Vec<Kernel>,
    title: &str,
    runners: &[String],
    journal: &Journal,
) -> io::Result<bool> {
    let mut hasher = DefaultHasher::new();
    kernels.iter().for_each(|kernel| kernel.text.hash(&mut hasher));
    let device = std::env::var_os("PARLOOM_DEVICE").unwrap_or_default();
    let mut due = Vec::new();
    for runner in runners {
        let key = format!("{title}, text {:016x}, device {device:?}, runner {runner:?}", hasher.finish());
        match journal.find(&key) {
            Some(totals) => println!("{title}, in an earlier run: {totals}"),
            None => due.push((key, runner)),
        }
    }
    if due.is_empty() {
        return Ok(true);
    }
    let Built { binary: Some(binary), refusals } = build(package, kernels, title)? else { return Ok(false) };
    let mut all_passed = refusals.is_empty();
    for (key, runner) in due {
        let started = Instant::now();
        let (passed, printed) = execute(&binary, runner)?;
        println!("{title}, in {:.1?}: {printed}", started.elapsed());
        if passed && refusals.is_empty() {
            journal.note(&key, &printed)?;
        }
        all_passed &= passed;
    }
    Ok(all_passed)
}

pub fn run(selection: &Selection, building: &Building, runners: &[String], journal: &Journal) -> io::Result<bool> {
    let verdicts = each_batch(selection, building, |batch, package| {
        test(package, batch.kernels(&selection.omitted(), false), &batch.title(), runners, journal)
    })?;
    let passed = verdicts.iter().filter(|passed| **passed).count();
    println!("{passed} of {} batches passed", verdicts.len());
    Ok(passed == verdicts.len())
}

pub fn check(file: &Path, seed: u64, optimised: bool, runners: &[String]) -> io::Result<bool> {
    let title = file.display().to_string();
    let text = fs::read_to_string(file).map_err(|error| io::Error::new(error.kind(), format!("{title}: {error}")))?;
    let reproduce =
        format!("cargo run -p parloom-fuzz -- check {title}{} --seed", if optimised { " --optimise" } else { "" });
    let package = Package { name: "checked".into(), overflow_checks: has_overflow_checks(seed), optimised, reproduce };
    test(&package, vec![Kernel { seed, device_text: text.clone(), text }], &title, runners, &Journal::open(None)?)
}

pub fn plant(selection: &Selection, building: &Building) -> io::Result<bool> {
    let noticed = each_batch(selection, building, |batch, package| {
        let built = build(package, batch.kernels(&selection.omitted(), true), &batch.title())?;
        let binary = built.binary.filter(|_| built.refusals.is_empty());
        let (_, printed) =
            execute(&binary.ok_or_else(|| io::Error::other("a planted kernel does not compile"))?, "exec")?;
        Ok(printed.lines().filter(|line| line.starts_with("FAULT in kernel")).count())
    })?;
    let (noticed, planted) = (noticed.iter().sum::<usize>(), selection.seeds().count());
    println!("{noticed} of {planted} planted faults were noticed, and {PERCENT_OF_PLANTS_TO_NOTICE}% must be");
    Ok(noticed * 100 >= planted * PERCENT_OF_PLANTS_TO_NOTICE)
}
