//! More than one device in a process, and which one a rank gets.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use super::{is_cuda_or_hip, ramp, slow_add, spent};
use crate::{assert_error, assert_same, child, is_host, vector};

/// Its two GPUs make the simulator the one place where these tests are sure to have a pair.
#[test]
fn an_array_goes_round_all_the_devices() -> Result<()> {
    let mut devices = Device::all_from_env()?;
    assert!(devices.iter().any(|dev| Device::from_env().is_ok_and(|chosen| chosen.name() == dev.name())));
    assert!(devices.windows(2).all(|pair| pair[0].name() != pair[1].name()));
    assert!(devices.len() == 2 || !devices[0].to_string().contains("simulator"));
    devices.extend([Device::open("serial")?, Device::from_env()?]);
    let mut carried = vector(&devices[0], "carried", &[0; 700])?;
    for dev in &devices {
        let (mut next, ones) = (Array::<u32, 1>::zeros(dev, "next", [700])?, vector(dev, "ones", &[1; 700])?);
        let copy = spent(dev, || next.copy_from(carried.view()))?;
        if is_cuda_or_hip(dev) && is_cuda_or_hip(&carried.device()) {
            assert_eq!((copy.copies, copy.waits), (1, 0));
        }
        // The copy has to read the old values, though it may not have started.
        carried.copy_from_slice(&ramp(700))?;
        slow_add(dev, &mut next, &ones)?;
        carried = next;
    }
    assert_same(&carried.to_vec()?, [devices.len() as u32; 700]);
    Ok(())
}

#[test]
fn a_queue_waits_for_an_event_of_any_device_but_cannot_time_it() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut sums, ones) = (vector(&dev, "sums", &[0; 500])?, vector(&dev, "ones", &[1; 500])?);
    let cpu = Device::open(if dev.name() == "serial" { "threads:2" } else { "serial" })?;
    for other in Device::all_from_env()?.iter().filter(|other| other.name() != dev.name()).chain([&cpu]) {
        slow_add(&dev, &mut sums, &ones)?;
        let added = dev.event()?;
        other.wait_for(&added)?;
        other.fence()?;
        assert!(added.is_done()?);
        assert_error(other.event()?.since(&added), ErrorKind::WrongDevice, &[dev.name(), other.name()]);
        assert_error(slow_add(other, &mut sums, &ones), ErrorKind::WrongDevice, &["copy_from"]);
    }
    Ok(())
}

#[test]
#[ignore = "the next test runs this under a launcher's variables"]
fn chosen() {
    match Device::from_env() {
        Ok(dev) => println!("chose <{}>", dev.name()),
        Err(error) => println!("failed: {error:?}"),
    }
}

#[test]
fn ranks_take_the_gpus_in_turn() -> Result<()> {
    let (dev, all) = (Device::from_env()?, Device::all_from_env()?);
    let under = |variables: &[(&str, &str)]| child::output_of("queues::devices::chosen", variables);
    let assert_chooses = |variables: &[(&str, &str)], rank: usize| {
        let printed = under(variables);
        assert!(printed.contains(&format!("<{}>", all[rank % all.len()].name())), "{variables:?}: {printed}");
    };
    let mpi = ["OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID"];
    for launcher in mpi.into_iter().chain(["PMI_LOCAL_RANK", "FLUX_TASK_LOCAL_ID"]) {
        assert_chooses(&[(launcher, "3"), ("SLURM_LOCALID", "0")], 3);
    }
    assert_chooses(&[("SLURM_LOCALID", "5"), (mpi[0], "")], 5);
    assert!(under(&[("PARLOOM_DEVICE", dev.name()), (mpi[0], "first")]).contains(&format!("<{}>", dev.name())));
    let backend = if is_host(&dev) { "" } else { dev.name().split(':').next().unwrap() };
    let printed = under(&[("PARLOOM_DEVICE", backend), (mpi[0], "-1")]);
    assert!(["InvalidSetting", mpi[0], "\"-1\"", "cuda:0"].iter().all(|part| printed.contains(part)), "{printed}");
    Ok(())
}
