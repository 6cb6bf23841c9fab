//! Cuts a range of seeds into packages.

use std::ops::Range;
use std::sync::Arc;

use crate::generate::{self, has_overflow_checks};
use crate::omitted::Omitted;
use crate::options::{Building, Selection};
use crate::package::{Kernel, Package};

/// Every other seed of a range, because overflow checks go by a seed's parity and are set for a whole package.
pub struct Batch {
    seeds: Range<u64>,
    optimised: bool,
}

impl Batch {
    pub fn all(selection: &Selection, building: &Building) -> Vec<Self> {
        let (Range { start, end }, stride) = (selection.seeds(), 2 * u64::from(building.batch));
        let mut batches = Vec::new();
        for (pair, first) in (start..end).step_by(stride as usize).enumerate() {
            let optimised = building.optimise.is_some_and(|every| pair % usize::from(every) == 0);
            let end = end.min(first + stride);
            batches.extend((first..end).take(2).map(|start| Self { seeds: start..end, optimised }));
        }
        batches
    }

    /// Tells it from any other batch.
    pub fn title(&self) -> String {
        let checks = if has_overflow_checks(self.seeds.start) { "odd" } else { "even" };
        format!("{checks} seeds in {:?}{}", self.seeds, if self.optimised { ", optimised" } else { "" })
    }

    pub fn kernels(&self, omitted: &Arc<Omitted>, planted: bool) -> Vec<Kernel> {
        let kernel = |seed| {
            let text = generate::kernel(seed, omitted).text;
            Kernel { seed, device_text: if planted { generate::planted(seed, omitted) } else { text.clone() }, text }
        };
        self.seeds.clone().step_by(2).map(kernel).collect()
    }

    pub fn package(&self, name: String, omitted: &Omitted) -> Package {
        let mut reproduce = String::from("cargo run -p parloom-fuzz -- run");
        if self.optimised {
            reproduce += " --optimise 1";
        }
        reproduce += &omitted.options;
        let overflow_checks = has_overflow_checks(self.seeds.start);
        Package { name, overflow_checks, optimised: self.optimised, reproduce: reproduce + " --kernels 1 --seed" }
    }
}
