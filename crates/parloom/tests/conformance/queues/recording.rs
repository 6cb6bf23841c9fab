//! A recording gives what its closure alone would, whatever changes between runs.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parloom::prelude::*;
use parloom::{ErrorKind, Recording, Result};

use super::{is_cuda_or_hip, ramp, spent, stir, stir_on_host, total};
use crate::{assert_error, assert_same, noise, vector};

/// Two arrays, and what they should hold.
struct Pair {
    arrays: [Array<u32, 1>; 2],
    expected: [Vec<u32>; 2],
}

impl Pair {
    fn new(dev: &Device, len: usize) -> Result<Self> {
        Ok(Self {
            arrays: [vector(dev, "a", &ramp(len))?, vector(dev, "b", &ramp(len))?],
            expected: [ramp(len), ramp(len)],
        })
    }

    /// Stirs the second into the first, and swaps them.
    fn step(&mut self, dev: &Device, len: usize, salt: u32) -> Result<()> {
        let ([to, from], [expected, source]) = (&mut self.arrays, &mut self.expected);
        stir(dev, "step", to.slice_mut(..len), from.view(), salt)?;
        stir_on_host(&mut expected[..len], source, salt);
        self.arrays.swap(0, 1);
        self.expected.swap(0, 1);
        Ok(())
    }

    #[track_caller]
    fn check(&self) -> Result<()> {
        for (array, expected) in self.arrays.iter().zip(&self.expected) {
            assert_same(&array.to_vec()?, expected.iter().copied());
        }
        Ok(())
    }
}

#[test]
fn scalars_sizes_and_swapped_arrays_change_without_a_new_graph() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut pair, mut recording) = (Pair::new(&dev, 600)?, Recording::new(&dev));
    // An odd number of steps, so that the arrays have changed places at the next run.
    let mut run =
        |len, salt: u32| spent(&dev, || recording.run(|dev| (0..201).try_for_each(|k| pair.step(dev, len, salt * k))));
    let first = [run(600, 0)?, run(600, 0)?];
    assert_eq!(first.map(|counts| counts.graphs > 0), [is_cuda_or_hip(&dev); 2]);
    for (len, salt) in [(600, 0), (600, 7), (100, 7), (300, 0), (600, 0)] {
        let counts = run(len, salt)?;
        assert_eq!(
            [counts.launches, counts.graphs, counts.allocations, counts.copies, counts.waits],
            [201, 0, 0, 0, 0]
        );
        assert_eq!(counts.submissions, if is_cuda_or_hip(&dev) { first[0].graphs } else { 201 });
    }
    pair.check()
}

#[test]
fn the_launches_may_differ_at_every_run() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut pair, mut recording) = (Pair::new(&dev, 50)?, Recording::new(&dev));
    for steps in 0..40 {
        recording.run(|dev| (0..steps).try_for_each(|salt| pair.step(dev, 50, salt)))?;
    }
    assert!(dev.counts().graphs < 15, "a recording that never repeats stops building");
    // More arrays than it keeps graphs for.
    let mut pairs = (0..7).map(|_| Pair::new(&dev, 50)).collect::<Result<Vec<_>>>()?;
    for which in noise(60, 7) {
        recording.run(|dev| (0..4).try_for_each(|salt| pairs[which as usize].step(dev, 50, salt)))?;
    }
    drop(recording);
    pairs.iter().chain([&pair]).try_for_each(Pair::check)
}

/// Each of these has to see, or to come after, the launches that are being held.
#[test]
fn anything_may_happen_between_held_launches() -> Result<()> {
    let dev = Device::from_env()?;
    let (other, mut pair, mut recording) = (dev.new_queue()?, Pair::new(&dev, 300)?, Recording::new(&dev));
    let mut inner = Recording::new(&dev);
    let mut program = |dev: &Device| {
        for interruption in 0..10 {
            (0..3).try_for_each(|salt| pair.step(dev, 300, salt))?;
            let ([a, _], [expected, _]) = (&mut pair.arrays, &mut pair.expected);
            match interruption {
                0 => assert_eq!(total(dev, a)?, expected.iter().copied().map(u64::from).sum::<u64>()),
                1 => assert_eq!(a.get([299])?, expected[299]),
                2 => a.set([5], 55).map(|()| expected[5] = 55)?,
                3 => {
                    let (ones, mut reuser) = (vector(dev, "ones", &[1; 300])?, vector(&other, "reuser", &[0; 300])?);
                    stir(dev, "before the drop", a.view_mut(), ones.view(), 0)?;
                    stir_on_host(expected, &[1; 300], 0);
                    drop(ones);
                    reuser.copy_from(vector(&other, "nines", &[9; 300])?.view())?;
                }
                4 => pair.step(&other, 300, 4)?,
                5 => std::thread::scope(|scope| scope.spawn(|| pair.step(dev, 300, 5)).join().unwrap())?,
                6 => inner.run(|dev| (0..2).try_for_each(|_| pair.step(dev, 300, 6)))?,
                7 => dev.fused(|dev| (0..2).try_for_each(|_| pair.step(dev, 300, 7)))?,
                8 => a.host_mut().map(|mut host| (host[7], expected[7]) = (77, 77))?,
                _ => dev.event()?.wait()?,
            }
        }
        Ok(())
    };
    for _ in 0..3 {
        recording.run(&mut program)?;
        dev.fused(&mut program)?;
        dev.fused(|_| recording.run(&mut program))?;
    }
    pair.check()
}

#[test]
fn launches_before_an_error_or_a_panic_are_queued() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut pair, mut recording) = (Pair::new(&dev, 10)?, Recording::new(&dev));
    let failed = recording.run(|dev| {
        (0..2).try_for_each(|_| pair.step(dev, 10, 1))?;
        Array::from_slice(dev, "few", [2], &[1])
    });
    assert_error(failed, ErrorKind::ShapeMismatch, &["`few`"]);
    let panicking = |dev: &Device| -> Result<()> {
        (0..2).try_for_each(|_| pair.step(dev, 10, 2))?;
        std::panic::resume_unwind(Box::new(()))
    };
    assert!(catch_unwind(AssertUnwindSafe(|| recording.run(|dev| dev.fused(panicking)))).is_err());
    assert_eq!(spent(&dev, || pair.step(&dev, 10, 3))?.submissions, 1, "nothing is held any more");
    pair.check()
}

#[test]
fn a_failure_in_a_replay_names_its_kernel_array_and_line() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut a, mut recording) = (vector(&dev, "a", &ramp(20))?, Recording::new(&dev));
    let (values, mut picks) = (vector(&dev, "values", &ramp(20))?, vector(&dev, "picks", &ramp(20))?);
    let line = line!() + 4;
    let mut run = |picks: &Array<u32, 1>| {
        recording.run(|dev| {
            let mut gather =
                |label: &str, from: &Array<u32, 1>| parallel_for!(dev, label, 0..20, |i| a[i] = values[from[i]]);
            gather("harmless", &values).and_then(|()| gather("picking", picks))
        })
    };
    for bad in [20, 77] {
        (0..3).try_for_each(|_| run(&picks))?;
        dev.fence()?;
        picks.set([3], bad)?;
        let parts = ["`picking`", "`values`", &format!("index {bad}"), &format!("recording.rs:{line}")];
        assert_error(run(&picks).and_then(|()| dev.fence()), ErrorKind::OutOfBounds, &parts);
        picks.set([3], 3)?;
    }
    assert_eq!(dev.counts().graphs, u64::from(is_cuda_or_hip(&dev)));
    Ok(())
}

#[test]
#[ignore = "the next test runs this with a setting"]
fn refused_graphs() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut pair, mut made) = (Pair::new(&dev, 50)?, None);
    let outcome = Recording::new(&dev).run(|dev| {
        dev.fused(|dev| (0..3).try_for_each(|salt| pair.step(dev, 50, salt)))?;
        made = Some(Array::from_slice(dev, "flags", Layout::column_major([40, 40]), &[true; 1600])?);
        Ok(())
    });
    assert_eq!(outcome.is_err(), dev.to_string().contains("simulator"));
    made.map_or(Ok(()), |flags| flags.to_vec().map(|flags| assert_same(&flags, [true; 1600])))?;
    dev.fence()
}

#[test]
fn launches_that_the_driver_refuses_are_an_error_and_leave_no_array_unwritten() {
    crate::child::output_of("queues::recording::refused_graphs", &[("SIMULATOR_GRAPHS", "refused")]);
}
