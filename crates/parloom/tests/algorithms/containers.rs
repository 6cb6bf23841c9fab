//! Lists, bitsets, graphs and scatter-add.

use std::collections::BTreeSet;

use parloom::container::{Bitset, Graph, List, Set};
use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::inputs::{LENGTHS, assert_error, assert_same, cases, vector};

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items
}

#[test]
fn a_list_takes_every_push_or_says_how_many_there_were() -> Result<()> {
    let dev = Device::from_env()?;
    let push_odd = |list: &mut List<[i32; 2]>, values: &[i32], end: usize| {
        let values = vector(&dev, "values", values)?;
        list.push_with(|list| {
            parallel_for!(dev, "push", 0..end, |i| {
                if values[i] % 2 != 0 {
                    list.push([i as i32, values[i]]);
                }
            })
        })
    };
    for values in cases(&LENGTHS) {
        let mut list = List::with_capacity(&dev, "odd", 1)?;
        push_odd(&mut list, &[i32::MIN + 1], 1)?;
        let pushed = (0..).zip(&values).filter(|(_, value)| *value % 2 != 0).map(|(at, value)| [at, *value]);
        let expected: Vec<_> = [[0, i32::MIN + 1]].into_iter().chain(pushed).collect();
        if expected.len() > 1 {
            list.set_capacity(expected.len() - 1)?;
            let full = ErrorKind::Full { needed: expected.len() };
            assert_error(push_odd(&mut list, &values, values.len()), full, "list `odd`");
            list.set_capacity(expected.len())?;
        }
        assert_error(push_odd(&mut list, &values, values.len() + 1), ErrorKind::OutOfBounds, "`values`");
        assert_eq!(list.to_vec()?, expected[..1]);
        push_odd(&mut list, &values, values.len())?;
        parallel_for!(dev, "later", 0..list.len(), |k| list[k][0] += 1)?;
        assert_same(sorted(list.to_vec()?), expected.iter().map(|[at, value]| [at + 1, *value]));
        list.clear();
        assert_eq!((list.to_vec()?, list.capacity()), (vec![], expected.len()));
    }
    Ok(())
}

#[test]
fn a_search_in_teams_fills_a_set_and_a_list_and_either_may_overflow() -> Result<()> {
    let (dev, cells) = (Device::from_env()?, 1000_u32);
    let neighbour = |cell: u32, step: u32| (cell * cell + 7 * step) % cells;
    let (mut seen, mut depths) = (Set::<u32>::with_capacity(&dev, "seen", 3)?, Vec::new());
    let (mut frontier, mut model) = (vec![0], BTreeSet::new());
    let mut next = List::<u32>::with_capacity(&dev, "next", 0)?;
    while !frontier.is_empty() {
        let from = vector(&dev, "frontier", &frontier)?;
        let mut list_is_full = false;
        while let Err(error) = seen.insert_with(|seen| {
            next.truncate(0);
            let pushed = next.push_with(|next| {
                parallel_for!(dev, "expand", Teams::new(from.len()), |team| {
                    let cell = from[team.index()];
                    team.for_each(1..6_u32, |step| {
                        let reached = (cell * cell + 7 * step) % cells;
                        if seen.insert_key(reached) {
                            next.push(reached);
                        }
                    });
                })
            });
            list_is_full = pushed.is_err();
            pushed
        }) {
            let ErrorKind::Full { needed } = error.kind() else { return Err(error) };
            if list_is_full { next.set_capacity(needed) } else { seen.set_capacity(needed) }?;
        }
        let reached = frontier.iter().flat_map(|cell| (1..6).map(|step| neighbour(*cell, step)));
        frontier = sorted(reached.filter(|cell| model.insert(*cell)).collect());
        assert_eq!((sorted(next.to_vec()?), seen.len()), (frontier.clone(), model.len()));
        depths.push(frontier.len());
    }
    assert!(depths[..3].is_sorted(), "the list had to grow while the set had keys");
    Ok(())
}

#[test]
fn a_bitset_agrees_with_a_standard_set() -> Result<()> {
    let (dev, bound) = (Device::from_env()?, 1001);
    let mut bits = Bitset::new(&dev, "bits", bound)?;
    let change = |bits: &mut Bitset, indices: &[usize], inserts: bool| {
        let (bits, indices) = (bits.atomic(), vector(&dev, "indices", indices)?);
        parallel_reduce!(dev, "change", 0..indices.len(), (Sum, All), |i| {
            let changed = if inserts { bits.insert(indices[i]) } else { bits.remove(indices[i]) };
            (changed as usize, bits.contains(indices[i]) == inserts)
        })
    };
    let place = format!("containers.rs:{}", line!() - 4);
    for values in cases(&LENGTHS) {
        let indices: Vec<_> = values.iter().map(|value| value.rem_euclid(1001) as usize).collect();
        let (mut model, gone) = (BTreeSet::from_iter(indices.clone()), &indices[..indices.len() / 8]);
        bits.clear()?;
        assert_eq!(change(&mut bits, &indices, true)?, (model.len(), true));
        assert_eq!(change(&mut bits, gone, false)?, (gone.iter().filter(|index| model.remove(index)).count(), true));
        let total = parallel_reduce!(dev, "members", 0..bound, Sum, |i| if bits.contains(i) { i } else { 0 })?;
        assert_eq!((bits.count()?, total), (model.len(), model.iter().sum()));
        assert_same(bits.to_vec()?, model);
    }
    let beyond = change(&mut bits, &[bound], true);
    assert_error(beyond.clone(), ErrorKind::KernelPanic, "index 1001 is outside a bitset whose bound is 1001");
    assert_error(beyond, ErrorKind::KernelPanic, &place);
    assert_eq!(Bitset::new(&dev, "none", 0)?.count()?, 0);
    Ok(())
}

#[test]
fn a_graph_has_the_rows_that_its_counts_or_edges_give() -> Result<()> {
    let (dev, rows) = (Device::from_env()?, 300);
    for targets in cases(&LENGTHS) {
        let sources: Vec<_> = targets.iter().map(|target| target.rem_euclid(300)).collect();
        let (from, to) = (vector(&dev, "sources", &sources)?, vector(&dev, "targets", &targets)?);
        let graph = Graph::from_edges("graph", rows, from.view(), to.view())?;
        let offsets = graph.offsets.values().to_vec()?;
        let counts = vector(&dev, "counts", &Vec::from_iter(offsets.windows(2).map(|ends| ends[1] - ends[0])))?;
        let mut owners = Graph::<i32>::from_counts("owners", counts.view())?;
        parallel_for!(dev, "owners", 0..rows, |row| {
            for k in owners.offsets.row(row) {
                owners.entries[k] = row as i32;
            }
        })?;
        let edges = owners.entries.to_vec()?.into_iter().zip(graph.entries.to_vec()?);
        assert_same(sorted(edges.collect()), sorted(sources.into_iter().zip(targets).collect()));
    }

    let of_counts = |counts: &[i32]| Offsets::from_counts(vector(&dev, "counts", counts)?.view());
    assert_eq!(of_counts(&[])?.values().to_vec()?, [0]);
    assert_error(of_counts(&[4, 0, -1, 9]), ErrorKind::InvalidIndices, "position 2 is -1; give counts that are not");
    assert_error(of_counts(&[i32::MAX, 0, 2, i32::MAX]), ErrorKind::InvalidIndices, "position 2 is 2; that takes");
    let ends = vector(&dev, "ends", &[0, 3])?;
    assert_error(Graph::from_edges("graph", 3, ends.view(), ends.view()), ErrorKind::OutOfBounds, "index 3");
    assert_error(Graph::from_edges("graph", 4, ends.view(), ends.slice(0..1)), ErrorKind::ShapeMismatch, "has 1");
    Ok(())
}

#[test]
fn a_scatter_add_lands_in_its_target_whether_or_not_it_is_copied() -> Result<()> {
    let dev = Device::from_env()?;
    // Few updates, a small array, a large one that is worth copying on the CPU, and one that is not.
    for (updates, len) in [(90, 4), (100_000, 4), (250_000, 2100), (100_000, 90_000_usize)] {
        let mut target = vector(&dev, "target", &vec![[0.0, 0.5_f32]; len])?;
        let bins = target.atomic();
        parallel_for!(dev, "scatter", 0..updates, |i| _ = bins[i % len][0].fetch_add(1.0))?;
        assert_same(target.to_vec()?, (0..len).map(|bin| [(updates - bin).div_ceil(len) as f32, 0.5]));
    }
    Ok(())
}
