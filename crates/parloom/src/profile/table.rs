//! Totals by label, in bounded memory.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::{Index, IndexMut};

/// Beyond this many rows, new labels of one group share a row.
const MAX_ROWS: usize = 10_000;
const OTHERS: &str = "(other labels)";

pub struct Row<G, T> {
    pub group: G,
    pub label: Box<str>,
    pub totals: T,
}

/// Rows in the order of their first use. Each is known by its group and its label.
pub struct Table<G, T> {
    pub rows: Vec<Row<G, T>>,
    numbers: HashMap<G, HashMap<Box<str>, usize>>,
}

impl<G, T> Default for Table<G, T> {
    fn default() -> Self {
        Self { rows: Vec::new(), numbers: HashMap::new() }
    }
}

impl<G: Copy + Eq + Hash, T: Default> Table<G, T> {
    /// The row's number. It is added if it is new.
    pub fn find(&mut self, group: G, label: &str) -> usize {
        let numbers = self.numbers.entry(group).or_default();
        let label = if self.rows.len() < MAX_ROWS || numbers.contains_key(label) { label } else { OTHERS };
        numbers.get(label).copied().unwrap_or_else(|| {
            numbers.insert(label.into(), self.rows.len());
            self.rows.push(Row { group, label: label.into(), totals: T::default() });
            self.rows.len() - 1
        })
    }
}

impl<G, T> Index<usize> for Table<G, T> {
    type Output = Row<G, T>;

    fn index(&self, number: usize) -> &Self::Output {
        &self.rows[number]
    }
}

impl<G, T> IndexMut<usize> for Table<G, T> {
    fn index_mut(&mut self, number: usize) -> &mut Self::Output {
        &mut self.rows[number]
    }
}
