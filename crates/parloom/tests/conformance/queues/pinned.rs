//! Copies of pinned memory keep their place among the work of several queues.

use parloom::prelude::*;
use parloom::{ErrorKind, Pinned, Result};

use super::{ramp, slow_add, stir};
use crate::{assert_error, assert_same, vector};

#[test]
fn a_pipeline_of_three_queues_never_holds_the_host() -> Result<()> {
    let dev = Device::from_env()?;
    let (up, down, ones) = (dev.new_queue()?, dev.new_queue()?, vector(&dev, "ones", &[1; 50])?);
    let (sent, mut received) = (Pinned::from_slice(&dev, "sent", &ramp(4000))?, Pinned::zeros(&dev, "received", 4000)?);
    let mut buffers = [vector(&dev, "even", &[0; 50])?, vector(&dev, "odd", &[0; 50])?];
    let before = dev.counts();
    for chunk in 0..80 {
        let (buffer, range) = (&mut buffers[chunk % 2], 50 * chunk..50 * chunk + 50);
        sent.copy_to(&up, range.clone(), buffer.view_mut())?;
        slow_add(&dev, buffer, &ones)?;
        received.copy_from(&down, range, buffer.view())?;
    }
    assert_eq!([up.counts(), dev.counts().since(before), down.counts()].map(|counts| counts.waits), [0; 3]);
    assert_same(received.as_slice()?, 1..=4000);
    Ok(())
}

#[test]
fn pinned_memory_may_be_reused_dropped_or_leaked_during_a_copy() -> Result<()> {
    let dev = Device::from_env()?;
    let (other, ones) = (dev.new_queue()?, vector(&dev, "ones", &[1; 500])?);
    let (mut sums, mut copy) = (vector(&dev, "sums", &[0; 500])?, vector(&other, "copy", &[0; 500])?);
    for ending in 0..3 {
        let mut relay = Pinned::zeros(&dev, "relay", 500)?;
        slow_add(&dev, &mut sums, &ones)?;
        relay.copy_from(&dev, .., sums.view())?;
        relay.copy_to(&other, .., copy.view_mut())?;
        match ending {
            0 => relay.as_mut_slice()?.fill(99),
            1 => drop(relay),
            _ => std::mem::forget(relay),
        }
        assert_same(&copy.to_vec()?, [ending + 1; 500]);
    }
    Ok(())
}

#[test]
fn reading_a_download_reports_the_kernel_that_failed_before_it() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut a, short) = (vector(&dev, "a", &[0; 4])?, vector(&dev, "short", &[0; 3])?);
    let mut received = Pinned::zeros(&dev, "received", 4)?;
    let queued =
        stir(&dev, "beyond", a.view_mut(), short.view(), 0).and_then(|()| received.copy_from(&dev, .., a.view()));
    assert_error(queued.and_then(|()| received.as_slice().map(drop)), ErrorKind::OutOfBounds, &["`beyond`"]);
    dev.fence()
}

#[test]
fn memory_pinned_for_one_device_serves_any_other() -> Result<()> {
    let mut devices = Device::all_from_env()?;
    devices.push(Device::open("serial")?);
    for (owner, user) in devices.iter().flat_map(|owner| devices.iter().map(move |user| (owner, user))) {
        let (mut relay, mut there) = (Pinned::zeros(owner, "relay", 9)?, vector(user, "there", &[0; 9])?);
        relay.copy_from(owner, .., vector(owner, "here", &ramp(9))?.view())?;
        relay.copy_to(user, .., there.view_mut())?;
        relay.copy_from(user, ..8, there.slice(1..))?;
        assert_same(relay.as_slice()?, (1..9).chain([8]));
    }
    Ok(())
}
