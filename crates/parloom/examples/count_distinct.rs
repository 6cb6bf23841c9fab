//! Counts the visits of each user in a log, with a hash map that starts too small and grows to the size that it asks for.

use std::collections::HashMap;

use parloom::ErrorKind;
use parloom::container::Map;
use parloom::prelude::*;
use parloom::random::Random;

fn main() -> parloom::Result<()> {
    let dev = Device::from_env()?;
    let n: usize = 1_000_000;
    let mut log = Array::<u64, 1>::unfilled(&dev, "log", [n])?;
    parallel_for!(dev, "visit", 0..n, |i| {
        // Users with low numbers come far more often.
        let mut random = Random::new(7, i);
        let among = 1 << random.range(4..20_u32);
        log[i] = random.range(0..among);
    })?;

    let mut visits = Map::<u64, u32>::with_capacity(&dev, "visits", 1000)?;
    while let Err(error) = visits.accumulate_with(|visits| parallel_for!(dev, "count", 0..n, |i| visits.add(log[i], 1)))
    {
        let ErrorKind::Full { needed } = error.kind() else { return Err(error) };
        visits.set_capacity(needed)?;
    }
    let (once, most) = parallel_reduce!(dev, "summary", 0..visits.slots(), (Sum, Max), |slot| {
        let count = visits.entry(slot).map_or(0, |(_, count)| count);
        ((count == 1) as usize, count)
    })?;

    let mut expected = HashMap::new();
    log.to_vec()?.into_iter().for_each(|user| *expected.entry(user).or_insert(0) += 1);
    assert!(HashMap::from_iter(visits.to_vec()?) == expected, "the counts differ from the host's");
    println!("{n} visits by {} users: {once} came once, and the keenest {most} times", visits.len());
    Ok(())
}
