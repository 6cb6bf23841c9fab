//! Remembers the launches in flight that can fail, so that a fault record can be put into words.

use std::sync::Arc;

use parloom_compiler::emit::FAULT_WORDS;
use parloom_compiler::ir::{Failure, Kernel};

use crate::backend::{Arguments, Indexed, out_of_bounds, panicked};
use crate::error::Error;

/// With this many in flight, a launch waits for the queue, so that memory stays bounded.
const MAX_IN_FLIGHT: usize = 4096;

struct Fallible {
    kernel: &'static Kernel,
    label: String,
    arrays: Vec<Arc<str>>,
}

/// Entries beyond `in_flight` are kept for their allocations.
#[derive(Default)]
pub struct Faults {
    launches: Vec<Fallible>,
    in_flight: usize,
}

impl Faults {
    pub fn is_empty(&self) -> bool {
        self.in_flight == 0
    }

    pub fn is_full(&self) -> bool {
        self.in_flight == MAX_IN_FLIGHT
    }

    /// Gives the launch's serial number.
    pub fn record(&mut self, kernel: &'static Kernel, label: &str, arguments: &Arguments<'_>) -> u64 {
        if self.in_flight == self.launches.len() {
            self.launches.push(Fallible { kernel, label: String::new(), arrays: Vec::new() });
        }
        let entry = &mut self.launches[self.in_flight];
        entry.kernel = kernel;
        label.clone_into(&mut entry.label);
        entry.arrays.clear();
        entry.arrays.extend(arguments.views.iter().map(|view| view.allocation.label.clone()));
        self.in_flight += 1;
        self.in_flight as u64
    }

    /// For when no recorded launch can fail any more.
    pub fn clear(&mut self) {
        self.in_flight = 0;
    }

    pub fn explain(&self, [serial, site, word, extent]: [u64; FAULT_WORDS]) -> Error {
        let Fallible { kernel, label, arrays } = &self.launches[serial as usize - 1];
        let site = kernel.tables.sites[site as usize];
        let error = match site.failure {
            Failure::Panic(message) => panicked(message, Some(site.location)),
            Failure::Bounds { view, axis, index } => {
                let array = view.map_or(Indexed::Local, |view| {
                    arrays.get(view.0).map_or(Indexed::Scratch, |label| Indexed::Array(label))
                });
                out_of_bounds(array, axis, index.integer_of(word), extent, site.location)
            }
        };
        error.in_kernel(label)
    }
}
