//! Copies between two GPUs of one vendor.

use std::sync::PoisonError;

use super::api::{Errors, call};
use super::driver::{Gpu, Vendor, shared};
use crate::backend::gpu::driver::{Address, DriverResult, Peer, Peers, Stream};

impl<V: Vendor> Peers for Gpu<V> {
    fn identity(&self) -> Peer {
        self.vendor.identity()
    }

    unsafe fn copy_from_peer(
        &self,
        stream: Stream,
        to: Address,
        source: Peer,
        from: Address,
        bytes: usize,
    ) -> DriverResult {
        self.vendor.enter()?;
        let (mut met, mut has_path) = (self.met.lock().unwrap_or_else(PoisonError::into_inner), 0);
        // SAFETY: the caller's promise, and the question writes one local.
        unsafe {
            if !met.contains(&source) {
                shared!(self, can_access_peer(&mut has_path, self.vendor.identity().device, source.device))?;
                if has_path != 0 {
                    self.vendor.open_path_to(source);
                }
                met.push(source);
            }
            self.vendor.copy_from_peer(stream.0, to, source, from, bytes)
        }
    }
}
