//! Gives buffers the addresses that OpenCL 1.2 hides, so that the runtime can point into them.

use std::collections::BTreeMap;

use super::api::{Handle, NONE};
use crate::backend::gpu::driver::Address;

const PAGE: u64 = 4096;

/// The buffers by their first address, each with its length.
#[derive(Default)]
pub struct Buffers(BTreeMap<Address, (Handle, u64)>);

impl Buffers {
    /// Leaves a gap, so that an empty view at the end of one buffer is not taken for the start of the next.
    pub fn insert(&mut self, buffer: Handle, bytes: usize) -> Address {
        let end = self.0.last_key_value().map_or(0, |(start, (_, bytes))| start + bytes);
        let start = end.next_multiple_of(PAGE) + PAGE;
        self.0.insert(start, (buffer, bytes as u64));
        start
    }

    pub fn remove(&mut self, address: Address) -> Option<Handle> {
        self.0.remove(&address).map(|(buffer, _)| buffer)
    }

    /// The buffer and the offset in bytes. An address outside every buffer is an empty view's, and gets the null one.
    pub fn locate(&self, address: Address) -> (Handle, usize) {
        match self.0.range(..=address).next_back() {
            Some((start, &(buffer, bytes))) if address - start <= bytes => (buffer, (address - start) as usize),
            _ => (NONE, 0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Buffers, NONE};

    #[test]
    fn an_address_leads_back_to_its_buffer() {
        let mut buffers = Buffers::default();
        let (first, second) = (buffers.insert(1, 4096), buffers.insert(2, 10));
        assert_eq!(buffers.locate(first + 4096), (1, 4096));
        assert_eq!(buffers.locate(second + 3), (2, 3));
        assert_eq!(buffers.locate(0), (NONE, 0));
        assert_eq!(buffers.remove(second), Some(2));
        assert_eq!(buffers.locate(second), (NONE, 0));
    }
}
