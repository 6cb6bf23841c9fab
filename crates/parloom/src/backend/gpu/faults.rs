//! Remembers the launches that can fail or print, so that what they leave can be put into words.
//!
//! Launches of one kernel with the same label and arrays share a serial number. So a loop of them does not fill the
//! table, and a recorded one passes the same parameters at every replay.

use std::ops::Range;
use std::sync::Arc;

use parloom_compiler::emit::FAULT_WORDS;
use parloom_compiler::ir::{Failure, Kernel};

use super::order::Ticket;
use crate::backend::arguments::ViewArgument;
use crate::backend::{Indexed, out_of_bounds, panicked, raised};
use crate::error::Error;

/// What the table holds. Beyond it a launch waits for the queue, and so never allocates.
const MAX_LAUNCHES: usize = 4096;
const MAX_LABEL_BYTES: usize = 32 * MAX_LAUNCHES;
const MAX_ARRAYS: usize = 4 * MAX_LAUNCHES;

const BUCKETS: usize = 2 * MAX_LAUNCHES;

struct Fallible {
    kernel: &'static Kernel,
    label: Range<usize>,
    arrays: Range<usize>,
}

pub struct Faults {
    launches: Vec<Fallible>,
    labels: String,
    arrays: Vec<Arc<str>>,
    /// An open hash table of serial numbers, in which zero is none.
    buckets: Vec<u16>,
    oldest: Option<Ticket>,
}

impl Default for Faults {
    fn default() -> Self {
        Self {
            launches: Vec::with_capacity(MAX_LAUNCHES),
            labels: String::with_capacity(MAX_LABEL_BYTES),
            arrays: Vec::with_capacity(MAX_ARRAYS),
            buckets: vec![0; BUCKETS],
            oldest: None,
        }
    }
}

impl Faults {
    /// The first launch that may have failed unseen.
    pub fn oldest(&self) -> Option<Ticket> {
        self.oldest
    }

    /// If not, there is room once the table has [settled](Self::settle).
    pub fn has_room_for(&self, label: &str, views: &[ViewArgument<'_>]) -> bool {
        self.launches.len() < MAX_LAUNCHES
            && self.labels.len() + label.len() <= self.labels.capacity()
            && self.arrays.len() + views.len() <= self.arrays.capacity()
    }

    /// Gives the launch's serial number.
    pub fn record(&mut self, kernel: &'static Kernel, label: &str, views: &[ViewArgument<'_>], ticket: Ticket) -> u64 {
        self.oldest.get_or_insert(ticket);
        let arrays = || views.iter().map(|view| &view.allocation.label);
        let text = label.bytes().fold(0_usize, |hash, byte| hash.rotate_left(5) ^ usize::from(byte));
        let words = arrays().map(|array| array.as_ptr().addr()).chain([std::ptr::from_ref(kernel).addr(), text]);
        let hash = words.fold(0_usize, |hash, word| (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut bucket = hash >> (usize::BITS - BUCKETS.ilog2());
        while let serial @ 1.. = self.buckets[bucket] {
            let known = &self.launches[usize::from(serial) - 1];
            if std::ptr::eq(known.kernel, kernel)
                && self.labels.as_bytes()[known.label.clone()] == *label.as_bytes()
                && self.arrays[known.arrays.clone()].iter().zip(arrays()).all(|(a, b)| Arc::ptr_eq(a, b))
            {
                return serial.into();
            }
            bucket = (bucket + 1) % BUCKETS;
        }
        let (first_byte, first_array) = (self.labels.len(), self.arrays.len());
        self.labels.push_str(label);
        self.arrays.extend(arrays().cloned());
        let (label, arrays) = (first_byte..self.labels.len(), first_array..self.arrays.len());
        self.launches.push(Fallible { kernel, label, arrays });
        self.buckets[bucket] = self.launches.len() as u16;
        self.launches.len() as u64
    }

    /// For when no recorded launch can fail any more. Serial numbers are kept unless the table is half full.
    pub fn settle(&mut self) {
        self.oldest = None;
        if 2 * self.launches.len() > MAX_LAUNCHES
            || 2 * self.labels.len() > self.labels.capacity()
            || 2 * self.arrays.len() > self.arrays.capacity()
        {
            self.launches.clear();
            self.labels.clear();
            self.arrays.clear();
            self.buckets.fill(0);
        }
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
                let [word, extent, start, ..] = details;
                let array = view.map_or(Indexed::Local, |view| {
                    arrays.get(view.0).map_or(Indexed::Scratch, |label| Indexed::Array(label))
                });
                if view.is_some_and(|view| !kernel.tables.views[view.0].starts.is_empty()) {
                    // A signed word counts from the start of its axis.
                    let word = if index.is_signed() { word.wrapping_add(start) } else { word };
                    array.outside(axis, index.integer_of(word), start as isize, extent as usize, site.location)
                } else {
                    out_of_bounds(array, axis, index.integer_of(word), extent, site.location)
                }
            }
        };
        error.in_kernel(label)
    }
}
