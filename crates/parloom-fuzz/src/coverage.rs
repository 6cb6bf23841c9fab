//! How often each construct was generated.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::generate::{self, Counts, constructs};
use crate::omitted::Omitted;

/// The number of kernels that must hold every construct between them.
pub const ENOUGH: u64 = 2000;

pub struct Coverage {
    counts: Counts,
    kernels: u64,
    omitted: usize,
}

impl Coverage {
    pub fn of(seeds: Range<u64>, omitted: &Arc<Omitted>) -> Self {
        let wanted = constructs().into_iter().filter(|name| !omitted.contains(name));
        let mut counts: Counts = wanted.map(|name| (name, 0)).collect();
        for seed in seeds.clone() {
            for (name, count) in generate::kernel(seed, omitted).counts {
                *counts.entry(name).or_default() += count;
            }
        }
        Self { counts, kernels: seeds.end - seeds.start, omitted: omitted.count() }
    }

    fn missing(&self) -> Vec<&str> {
        self.counts.iter().filter(|(_, count)| **count == 0).map(|(name, _)| *name).collect()
    }

    pub fn is_acceptable(&self) -> bool {
        self.kernels < ENOUGH || self.missing().is_empty()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (name, count) in &self.counts {
            let (group, member) = name.split_once('.').unwrap_or((name, ""));
            groups.entry(group).or_default().push(format!("{member} {count}"));
        }
        for (group, members) in groups {
            writeln!(f, "{group}: {}", members.join(", "))?;
        }
        let (all, missing) = (self.counts.len(), self.missing());
        write!(f, "{} kernels hold {} of {all} constructs", self.kernels, all - missing.len())?;
        write!(f, ", and {} more are left out", self.omitted)?;
        if !self.is_acceptable() {
            write!(f, "\nFAULT: {ENOUGH} kernels should hold them all, but none has {}", missing.join(", "))?;
        }
        Ok(())
    }
}
