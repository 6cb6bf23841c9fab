//! Graphs in compressed sparse rows.

use crate::array::{Array, View};
use crate::error::{Error, ErrorKind, Result};
use crate::irregular::Offsets;
use crate::parallel_for;
use crate::value::{Integer, Zeroable};

/// Rows of varying length in compressed sparse row (CSR) form, such as each vertex's neighbours.
///
/// A kernel names the two fields. The iteration that takes `graph.offsets.row(i)` may write those `graph.entries`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Graph<I, T = I> {
    /// Where each row's entries are.
    pub offsets: Offsets<I>,
    /// The entries of all the rows.
    pub entries: Array<T, 1>,
}

impl<I: Integer, T: Zeroable> Graph<I, T> {
    /// Rows of these lengths, on their device, with every entry zero. `label` names the entries in errors.
    ///
    /// # Errors
    /// As for [`Offsets::from_counts`] and [`Array::zeros`].
    pub fn from_counts(label: &str, counts: View<'_, I, 1>) -> Result<Self> {
        let offsets = Offsets::from_counts(counts)?;
        Ok(Self { entries: Array::zeros(&counts.device(), label, [offsets.end()])?, offsets })
    }

    /// A graph of `rows` rows, in which row `sources[k]` has the entry `targets[k]`. A row's entries are in any order.
    ///
    /// # Errors
    /// The two lengths differ or do not fit `I`, a source is not below `rows`, or memory is short.
    pub fn from_edges(label: &str, rows: usize, sources: View<'_, I, 1>, targets: View<'_, T, 1>) -> Result<Self> {
        let (device, edges) = (sources.device(), sources.paired_len(targets)?);
        if edges > I::MAX.cast() {
            let message = format!("graph `{label}`: its offsets cannot reach {edges}; give sources of a wider type");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let mut counts = Array::<I, 1>::zeros(&device, label, [rows])?;
        let tally = counts.atomic();
        parallel_for!(device, "parloom::from_edges", 0..edges, |edge| {
            tally[sources[edge]].fetch_add(I::ONE);
        })?;
        let mut graph = Self::from_counts(label, counts.view())?;
        let (vacant, entries) = (counts.atomic(), graph.entries.atomic());
        parallel_for!(device, "parloom::from_edges", 0..edges, |edge| {
            let row = sources[edge];
            let at = graph.offsets[row.cast::<usize>() + 1] - vacant[row].fetch_sub(I::ONE);
            entries[at].store_parts(targets[edge]);
        })?;
        Ok(graph)
    }
}
