//! Remembers the launches in flight that can fail or print, so that what they leave can be put into words.

use std::ops::Range;
use std::sync::Arc;

use parloom_compiler::emit::FAULT_WORDS;
use parloom_compiler::ir::{Failure, Kernel};

use crate::backend::{Arguments, Indexed, out_of_bounds, panicked, raised};
use crate::error::Error;

/// What the launches in flight may hold between them. Beyond it a launch waits for the queue, and so never allocates.
const MAX_LAUNCHES: usize = 4096;
const MAX_LABEL_BYTES: usize = 32 * MAX_LAUNCHES;
const MAX_ARRAYS: usize = 4 * MAX_LAUNCHES;

struct Fallible {
    kernel: &'static Kernel,
    label: Range<usize>,
    arrays: Range<usize>,
}

pub struct Faults {
    launches: Vec<Fallible>,
    labels: String,
    arrays: Vec<Arc<str>>,
}

impl Default for Faults {
    fn default() -> Self {
        Self {
            launches: Vec::with_capacity(MAX_LAUNCHES),
            labels: String::with_capacity(MAX_LABEL_BYTES),
            arrays: Vec::with_capacity(MAX_ARRAYS),
        }
    }
}

impl Faults {
    pub fn is_empty(&self) -> bool {
        self.launches.is_empty()
    }

    pub fn has_room_for(&self, label: &str, arguments: &Arguments<'_>) -> bool {
        self.launches.len() < MAX_LAUNCHES
            && self.labels.len() + label.len() <= self.labels.capacity()
            && self.arrays.len() + arguments.views.len() <= self.arrays.capacity()
    }

    /// Gives the launch's serial number.
    pub fn record(&mut self, kernel: &'static Kernel, label: &str, arguments: &Arguments<'_>) -> u64 {
        let (first_byte, first_array) = (self.labels.len(), self.arrays.len());
        self.labels.push_str(label);
        self.arrays.extend(arguments.views.iter().map(|view| view.allocation.label.clone()));
        let (label, arrays) = (first_byte..self.labels.len(), first_array..self.arrays.len());
        self.launches.push(Fallible { kernel, label, arrays });
        self.launches.len() as u64
    }

    /// For when no recorded launch can fail any more.
    pub fn clear(&mut self) {
        self.launches.clear();
        self.labels.clear();
        self.arrays.clear();
    }

    pub fn kernel(&self, serial: u64) -> &'static Kernel {
        self.launches[serial as usize - 1].kernel
    }

    pub fn explain(&self, [serial, site, details @ ..]: [u64; FAULT_WORDS]) -> Error {
        let Fallible { kernel, label, arrays } = &self.launches[serial as usize - 1];
        let (label, arrays) = (&self.labels[label.clone()], &self.arrays[arrays.clone()]);
        let site = kernel.tables.sites[site as usize];
        let error = match site.failure {
            Failure::Panic(message) => panicked(message, Some(site.location)),
            Failure::Raised(format) => raised(&format.with(&details), site.location),
            Failure::Bounds { view, axis, index } => {
                let [word, extent, ..] = details;
                let array = view.map_or(Indexed::Local, |view| {
                    arrays.get(view.0).map_or(Indexed::Scratch, |label| Indexed::Array(label))
                });
                out_of_bounds(array, axis, index.integer_of(word), extent, site.location)
            }
        };
        error.in_kernel(label)
    }
}
