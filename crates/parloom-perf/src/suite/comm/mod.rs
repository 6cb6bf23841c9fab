//! The packing of messages for a halo exchange.

mod halo_packing;

use super::Entry;

pub const KERNELS: &[Entry] =
    &[Entry::of::<halo_packing::HaloPacking<false>>(), Entry::of::<halo_packing::HaloPacking<true>>()];
