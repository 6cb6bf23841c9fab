//! Kernel calls that have not been given to the driver yet.

use super::driver::{Call, Function, Grid};

/// Calls in order. It allocates nothing once it has held as many before.
#[derive(Clone, Default)]
pub struct Calls {
    /// Each with the end of its parameters.
    heads: Vec<(Function, Grid, usize)>,
    words: Vec<u64>,
}

impl Calls {
    #[inline]
    pub fn push(&mut self, call: Call<'_>) {
        self.words.extend_from_slice(call.parameters);
        self.heads.push((call.function, call.grid, self.words.len()));
    }

    pub fn len(&self) -> usize {
        self.heads.len()
    }

    pub fn clear(&mut self) {
        self.heads.clear();
        self.words.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = Call<'_>> {
        self.heads.iter().scan(0, |start, &(function, grid, end)| {
            Some(Call { function, grid, parameters: &self.words[std::mem::replace(start, end)..end] })
        })
    }

    pub fn has_functions_of(&self, other: &Self) -> bool {
        self.len() == other.len() && self.heads.iter().zip(&other.heads).all(|(own, other)| own.0 == other.0)
    }

    /// Both have the same functions.
    pub fn copy_from(&mut self, other: &Self) {
        self.heads.copy_from_slice(&other.heads);
        self.words.copy_from_slice(&other.words);
    }
}
