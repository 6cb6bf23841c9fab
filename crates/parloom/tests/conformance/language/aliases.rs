//! Variables that are assigned while a closure, iterator or reference that was made from them lives on.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::assert_error;

#[test]
fn a_use_that_would_see_the_wrong_value_is_refused() -> Result<()> {
    #[portable]
    fn moved<T>(mut a: T, b: T) -> [T; 2] {
        let get = || a;
        a = b;
        [get(), a]
    }

    let dev = Device::from_env()?;
    let (first, second) = ([1_usize, 2], [3_usize, 4]);
    let results = [
        parallel_reduce!(dev, "moved", 0..2_usize, Sum, |i| moved(i, 100)[0]),
        parallel_reduce!(dev, "closure", 0..2_usize, Sum, |i| {
            let mut row = &first;
            let get = || row[i];
            'found: {
                if i > 0 {
                    row = &second;
                    break 'found;
                }
            }
            get() + row[0]
        }),
        parallel_reduce!(dev, "iterator", 0..2_usize, Sum, |_| {
            let (mut row, mut total) = (&first, 0);
            for item in row.iter().rev() {
                (row, total) = (&second, total + item);
            }
            total + row[0]
        }),
        parallel_reduce!(dev, "reference", 0..2_usize, Sum, |i| {
            let mut row = &first;
            let cursor = &mut row;
            let old: &[usize; 2] = cursor;
            *cursor = &second;
            old[i]
        }),
    ];
    for result in results {
        assert_error(result, ErrorKind::InvalidKernel, &["aliases.rs", "was assigned after", "copy the variable"]);
    }
    Ok(())
}

#[test]
fn a_later_argument_cannot_see_what_the_call_assigns() -> Result<()> {
    #[portable]
    struct Walk<'a> {
        row: &'a [usize; 2],
    }

    #[portable]
    impl<'a> Walk<'a> {
        fn turn(&mut self, next: &'a [usize; 2], old: impl Fn() -> usize) -> usize {
            self.row = next;
            old()
        }
    }

    let dev = Device::from_env()?;
    let (first, second) = ([1_usize, 2], [30_usize, 40]);
    let results = [
        parallel_reduce!(dev, "receiver", 0..2_usize, Sum, |i| {
            let mut walk = Walk { row: &first };
            walk.turn(&second, || walk.row[i])
        }),
        parallel_reduce!(dev, "argument", 0..2_usize, Sum, |i| {
            let walk = &mut Walk { row: &first };
            Walk::turn(walk, &second, || walk.row[i])
        }),
    ];
    for result in results {
        assert_error(result, ErrorKind::InvalidKernel, &["aliases.rs", "was assigned after"]);
    }
    let copied = parallel_reduce!(dev, "copied", 0..2_usize, Sum, |i| {
        let (mut walk, mut total) = (Walk { row: &first }, 0);
        for _ in 0..2 {
            let old = walk.row;
            total += walk.turn(if walk.row[0] == 1 { &second } else { &first }, || old[i]);
        }
        total
    })?;
    assert_eq!(copied, 73);
    Ok(())
}

#[test]
fn a_write_that_no_older_borrow_can_see_is_accepted() -> Result<()> {
    #[portable]
    fn written(n: i32) -> [i32; 5] {
        let (mut pair, mut rows, mut trips) = ((n, 1), [[n, 2], [3, 4]], 0);
        let first = || pair.0;
        pair.1 = 5;
        loop {
            trips += first() + 1;
            if trips > 3 {
                pair.0 = trips;
                break;
            }
        }
        let second = &mut pair.1;
        match n {
            0 => pair.1 = 7,
            _ => *second += 1,
        }
        let [upper, lower] = &mut rows;
        upper.iter_mut().zip(lower.iter_mut()).for_each(|(a, b)| (*b, *a) = (*a, *a + *b));
        let mut span = 0..n;
        span.end += 2;
        [pair.0, pair.1, rows[0][0], rows[1][1], (0..2).map(|k| span.end * k).sum()]
    }

    agree!(written, 0..5);
    Ok(())
}

#[test]
fn an_operator_whose_order_of_evaluation_would_show_is_refused() -> Result<()> {
    #[derive(Clone, Copy, Portable)]
    struct Tally(usize);

    #[portable]
    impl std::ops::AddAssign<usize> for Tally {
        fn add_assign(&mut self, count: usize) {
            self.0 += count;
        }
    }

    let dev = Device::from_env()?;
    let result = parallel_reduce!(dev, "order", 0..2_usize, Sum, |i| {
        let (mut tallies, mut last) = ([Tally(0); 4], i);
        let mut next = || {
            last += 1;
            last
        };
        tallies[next()] += next();
        tallies[1].0
    });
    assert_error(result, ErrorKind::InvalidKernel, &["changes what the other uses", "`let`"]);
    Ok(())
}
