//! Structs and arrays of views.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::{assert_error, assert_same, vector};

#[portable]
#[derive(Clone, Copy)]
struct Table<'a, T> {
    values: View<'a, T, 1>,
    scale: T,
}

#[portable]
struct Fields<'a> {
    table: Table<'a, i32>,
    out: [ViewMut<'a, i32, 1>; 2],
    visits: AtomicView<'a, u32, 1>,
}

#[portable]
trait Lookup<T> {
    fn at(&self, i: usize) -> T;
}

#[portable]
impl<T: Number> Lookup<T> for Table<'_, T> {
    fn at(&self, i: usize) -> T {
        self.values[i] * self.scale
    }
}

#[portable]
impl Fields<'_> {
    fn both(&self, i: usize) -> i32 {
        self.out[0][i] + self.out[1][i]
    }

    fn update(&mut self, i: usize, to: usize) {
        self.out[i % 2][to] = self.table.at(i);
        self.visits[i % 2].fetch_add(1);
    }
}

#[portable(kernel_only)]
fn neighbours<L: Lookup<i32>>(table: &L, i: usize) -> i32 {
    table.at(i) + table.at(i + 1)
}

#[test]
fn a_struct_of_views_is_captured_built_and_passed() -> Result<()> {
    fn borrowed(dev: &Device, table: &Table<'_, i32>) -> Result<i32> {
        parallel_reduce!(dev, "borrowed", 0..3_usize, Sum, |i| neighbours(table, i))
    }

    let dev = Device::from_env()?;
    let values = vector(&dev, "values", &[1, 2, 3, 4])?;
    let table = Table { values: values.view(), scale: 10 };
    assert_eq!(borrowed(&dev, &table)?, 150);
    let sum = parallel_reduce!(dev, "built", 0..3_usize, Sum, |i| {
        let local = Table { scale: i as i32, ..table };
        let Table { values: inner, scale } = Table { values: values.view(), scale: 100 };
        neighbours(&local, i) + inner[i] * scale
    })?;
    assert_eq!(sum, 19 + 600);
    let beyond = parallel_reduce!(dev, "beyond", 0..4_usize, Sum, |i| neighbours(&table, i));
    assert_error(beyond, ErrorKind::OutOfBounds, &["index 4", "`values`"]);
    Ok(())
}

#[test]
fn writes_through_a_struct_are_owned_or_refused() -> Result<()> {
    let dev = Device::from_env()?;
    let values = vector(&dev, "values", &[1, 2, 3, 4])?;
    let [mut even, mut odd] = [vector(&dev, "even", &[0; 4])?, vector(&dev, "odd", &[0; 4])?];
    let mut visits = vector(&dev, "visits", &[0; 2])?;
    let table = Table { values: values.view(), scale: 10 };
    let mut fields = Fields { table, out: [even.view_mut(), odd.view_mut()], visits: visits.atomic() };

    let mut update =
        |spread: usize| parallel_for!(dev, "update", 0..4_usize, |i| Fields::update(&mut fields, i, i * spread));
    assert_error(update(0), ErrorKind::Race, &["`even`"]);
    update(1)?;
    parallel_for!(dev, "part and whole", 0..4_usize, |i| fields.out[0][i] = fields.both(i) + 1)?;
    assert_eq!(parallel_reduce!(dev, "read", 0..4_usize, Sum, |i| fields.both(i))?, 164);
    let shifted = parallel_for!(dev, "shifted", 0..3_usize, |i| fields.out[1][i] = fields.both(i + 1));
    assert_error(shifted, ErrorKind::Race, &["`odd`"]);
    assert_eq!(
        (even.to_vec()?, odd.to_vec()?, visits.to_vec()?),
        (vec![11, 21, 31, 41], vec![0, 20, 0, 40], vec![2, 2])
    );
    Ok(())
}

#[test]
fn a_method_changes_an_element_of_a_view_that_was_passed_mutably() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, Portable)]
    struct Count(u32);

    #[portable]
    impl Count {
        fn raise(&mut self, by: u32) {
            self.0 += by;
        }
    }

    #[portable]
    fn raise(counts: &mut ViewMut<Count, 1>, steps: View<u32, 1>, i: usize) {
        counts[i].raise(steps[i].min(5));
    }

    let dev = Device::from_env()?;
    let (mut counts, steps) = (vector(&dev, "counts", &[Count(1); 3])?, vector(&dev, "steps", &[2, 9])?);
    let mut run = |end: usize, spread: usize| {
        parallel_for!(dev, "raise", 0..end, |i| raise(&mut counts, steps.view(), i * spread)).and_then(|()| dev.fence())
    };
    run(2, 1)?;
    assert_error(run(2, 0), ErrorKind::Race, &["`counts`"]);
    assert_eq!(counts.to_vec()?, [Count(3), Count(6), Count(1)]);
    let beyond = parallel_for!(dev, "beyond", 2..3_usize, |i| raise(&mut counts, steps.view(), i));
    assert_error(
        beyond.and_then(|()| dev.fence()),
        ErrorKind::OutOfBounds,
        &["`steps`", &format!(":{}", line!() - 15)],
    );
    Ok(())
}

#[test]
fn arrays_of_arrays_and_of_views_are_indexed_and_iterated() -> Result<()> {
    let dev = Device::from_env()?;
    let column = |k: i32| vector(&dev, &format!("column {k}"), &[k, 10 * k, 100 * k]);
    let mut columns = [column(1)?, column(2)?, column(3)?];
    parallel_for!(dev, "scale", 0..3_usize, |i| {
        for axis in 0..3 {
            columns[axis][i] += axis as i32;
        }
        for column in &mut columns {
            column[i] *= 2;
        }
    })?;
    assert_same(&columns[2].to_vec()?, [10, 64, 604]);

    let (views, borrowed) = (columns.each_ref().map(Array::view), [&columns[0], &columns[2]]);
    let sum = parallel_reduce!(dev, "sum", 0..3_usize, Sum, |i| {
        views.iter().map(|view| view[i]).sum::<i32>() + borrowed[i % 2][0]
    })?;
    assert_eq!(sum, 2 * (666 + 9) + 14);
    let beyond = parallel_reduce!(dev, "beyond", 0..3_usize, Sum, |i| views[i][2 * i]);
    assert_error(beyond, ErrorKind::OutOfBounds, &["index 4", "`column 3`"]);
    Ok(())
}
