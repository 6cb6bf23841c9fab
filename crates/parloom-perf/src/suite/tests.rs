//! Every kernel against RAJAPerf's checksums, on the device that `PARLOOM_DEVICE` names.

use parloom::{Array, Device};

use super::entry::Instance;
use super::reference::Reference;
use super::{Entry, Inputs, Kernel, Tolerance, Variant, references};

fn check(
    entry: &Entry,
    reference: Reference,
    variant: Variant,
    dev: &Device,
) -> Result<(), Box<dyn std::error::Error>> {
    let before = dev.counts();
    let mut instance = (entry.new)(&mut Inputs::new(dev, reference.reps), reference.size)?;
    let made = dev.counts().since(before).array_bytes as f64;
    instance.repeat(variant, dev, reference.reps)?;
    let (checksum, work) = (instance.checksum()?, (entry.work)(reference.size));
    let stated = (work.memory * if entry.memory_grows_with_reps { reference.reps } else { 1 }) as f64;
    if work.problem_size != reference.problem_size {
        Err(format!("the problem size is {}, not {}", work.problem_size, reference.problem_size))?;
    }
    if entry.tolerance.relative() != reference.tolerance.max(1e-14) {
        Err(format!("the tolerance is {:?}, not {:e}", entry.tolerance, reference.tolerance))?;
    }
    if !entry.tolerance.accepts(checksum, reference.checksum) {
        Err(format!("the checksum is {checksum}, not {}", reference.checksum))?;
    }
    if made > 1.1 * stated + 65536.0 {
        Err(format!("its arrays take {made} bytes, and it states {stated}"))?;
    }
    Ok(())
}

/// `KERNELS=Stream,DAXPY` keeps only the kernels whose names hold one of those words.
fn check_all(pick: fn(&Entry) -> Option<Reference>, variant: Variant, dev: &Device) {
    let words = std::env::var("KERNELS").unwrap_or_default();
    let chosen: Vec<_> = super::all().filter(|entry| words.split(',').any(|word| entry.name.contains(word))).collect();
    assert!(!chosen.is_empty(), "no kernel matches `{words}`");
    let failures = chosen.iter().filter_map(|entry| {
        let reference = pick(entry).unwrap_or_else(|| panic!("{} has no reference", entry.name));
        check(entry, reference, variant, dev).err().map(|error| format!("{}: {error}\n", entry.name))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{variant:?} on {dev}:\n{failures}");
}

#[test]
fn base_seq_matches_in_the_shorter_run() -> parloom::Result<()> {
    // That is the small one for all but INTSC_HEXHEX, which would take as long as the rest together.
    let shorter = |entry: &Entry| references(entry).min_by_key(|run| run.size * run.reps);
    Device::open("serial").map(|dev| check_all(shorter, Variant::BaseSeq, &dev))
}

#[test]
fn parloom_matches_at_the_small_size() -> parloom::Result<()> {
    Device::from_env().map(|dev| check_all(|entry| references(entry).next(), Variant::Parloom, &dev))
}

#[test]
fn long_serial_sums_are_accurate_enough_to_judge_others() -> parloom::Result<()> {
    let (serial, dev) = (Device::open("serial")?, Device::from_env()?);
    for entry in super::all().filter(|entry| ["Stream_DOT", "Algorithm_REDUCE_SUM"].contains(&entry.name)) {
        let checksum = |variant, dev| {
            let mut instance = (entry.new)(&mut Inputs::new(dev, 1), 1 << 24)?;
            instance.repeat(variant, dev, 1)?;
            instance.checksum()
        };
        let (base, ours) = (checksum(Variant::BaseSeq, &serial)?, checksum(Variant::Parloom, &dev)?);
        assert!(entry.tolerance.accepts(ours, base), "{}: {ours} and {base}", entry.name);
    }
    Ok(())
}

#[test]
#[ignore = "slow without --release"]
fn both_match_at_the_default_size() -> parloom::Result<()> {
    check_all(|entry| references(entry).last(), Variant::BaseSeq, &Device::open("serial")?);
    Device::from_env().map(|dev| check_all(|entry| references(entry).last(), Variant::Parloom, &dev))
}

pub const MIXED_LEN: usize = 200;

/// Values of both signs, in another order for each `number`.
pub fn mixed(inputs: &Inputs, number: usize) -> parloom::Result<Array<f64, 1>> {
    inputs.array("mixed", [MIXED_LEN], |i| ((i * i * (number + 2) + 3 * i + 5 * number) % 211) as f64 / 80.0 - 0.8)
}

/// Holds both variants to a checksum, on inputs other than RAJAPerf's.
pub fn check_on<K: Kernel>(new: impl Fn(&mut Inputs) -> parloom::Result<K>, expected: f64) -> parloom::Result<()> {
    for (variant, dev) in [(Variant::BaseSeq, Device::open("serial")?), (Variant::Parloom, Device::from_env()?)] {
        let mut kernel = new(&mut Inputs::new(&dev, 1))?;
        kernel.repeat(variant, &dev, 1)?;
        let checksum = Instance::checksum(&kernel)?;
        assert!(Tolerance::Normal.accepts(checksum, expected), "{variant:?} gives {checksum}");
    }
    Ok(())
}
