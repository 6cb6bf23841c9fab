//! The sequence of glibc's `rand`, on which RAJAPerf's checksums depend.

/// The additive generator `r[i] = r[i - 31] + r[i - 3]`, whose outputs drop the lowest bit.
pub struct Rand {
    state: [u32; 31],
    oldest: usize,
}

impl Rand {
    const MAX: u32 = i32::MAX as u32;

    /// As after `srand(seed)`, for a seed from 1 to 2^31 - 1.
    pub fn new(seed: u32) -> Self {
        let mut state = [seed; 31];
        for i in 1..31 {
            state[i] = (u64::from(state[i - 1]) * 16807 % u64::from(Self::MAX)) as u32;
        }
        let mut rand = Self { state, oldest: 3 };
        for _ in 0..310 {
            rand.integer();
        }
        rand
    }

    /// From 0 to 2^31 - 1.
    pub fn integer(&mut self) -> u32 {
        let next = self.state[self.oldest].wrapping_add(self.state[(self.oldest + 28) % 31]);
        self.state[self.oldest] = next;
        self.oldest = (self.oldest + 1) % 31;
        next >> 1
    }

    /// From 0 to 1, both included.
    pub fn fraction(&mut self) -> f64 {
        f64::from(self.integer()) / f64::from(Self::MAX)
    }

    /// -1 or 1.
    pub fn sign(&mut self) -> i32 {
        if self.fraction() < 0.5 { -1 } else { 1 }
    }
}
