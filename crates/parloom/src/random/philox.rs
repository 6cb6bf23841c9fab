//! Philox4x32-10, from "Parallel random numbers: as easy as 1, 2, 3" by Salmon, Moraes, Dror and Shaw.

use parloom_macros::portable;

const ROUNDS: u32 = 10;
const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];

/// The block for a key and the two halves of a counter. In each `u64` the earlier 32-bit word is the low one.
#[portable]
#[inline]
pub(super) fn block_of(key: u64, low: u64, high: u64) -> (u64, u64) {
    let (mut a, mut b, mut c, mut d) = (low as u32, (low >> 32) as u32, high as u32, (high >> 32) as u32);
    let (mut left_key, mut right_key) = (key as u32, (key >> 32) as u32);
    for _ in 0..ROUNDS {
        let (left, right) = (MULTIPLIERS[0].wrapping_mul(a as u64), MULTIPLIERS[1].wrapping_mul(c as u64));
        (a, b) = ((right >> 32) as u32 ^ b ^ left_key, right as u32);
        (c, d) = ((left >> 32) as u32 ^ d ^ right_key, left as u32);
        (left_key, right_key) = (left_key.wrapping_add(KEY_STEPS[0]), right_key.wrapping_add(KEY_STEPS[1]));
    }
    (a as u64 | ((b as u64) << 32), c as u64 | ((d as u64) << 32))
}
