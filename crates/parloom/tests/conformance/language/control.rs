//! The order of evaluation, branches and jumps.

use parloom::Result;
use parloom::prelude::*;

use crate::vector;

#[test]
fn operands_are_evaluated_in_order_and_only_when_needed() -> Result<()> {
    #[portable]
    fn counted(calls: &mut i32) -> bool {
        *calls += 1;
        *calls % 2 == 0
    }

    #[portable]
    fn order(n: i32) -> [i32; 7] {
        let (mut calls, mut hits, mut first, mut second) = (0, 0, 2, 5);
        for i in 0..n {
            hits += (i < 3 || counted(&mut calls)) as i32;
        }
        for _ in 0..3 {
            (first, second) = (second, first + second);
        }
        let mut x = n;
        let sum = x + (counted(&mut x) && counted(&mut x)) as i32 * 100 + x;
        let (mut items, mut at) = ([0; 3], 0);
        items[at as usize] = counted(&mut at) as i32 + 7;
        [calls, hits, first, second, sum, items[0], items[1]]
    }

    assert_eq!(order(8)[..4], [5, 5, 12, 19]);
    agree!(order, 0..10);
    Ok(())
}

#[test]
fn every_list_is_evaluated_from_left_to_right() -> Result<()> {
    #[derive(Clone, Copy, Portable)]
    struct Pair {
        first: i32,
        second: i32,
    }

    #[portable]
    impl Pair {
        fn digits(self, third: i32, fourth: i32) -> i32 {
            ((self.first * 100 + self.second) * 100 + third) * 100 + fourth
        }
    }

    #[portable]
    fn lists(start: i32) -> ([i32; 7], [[i32; 2]; 2]) {
        let mut count = start;
        let mut next = || {
            count += 1;
            count
        };
        let (tuple, array, repeated) = ((next(), next()), [next(), next()], [next(); 3]);
        let called = Pair { second: next(), first: next() }.digits(next(), next());
        let mut grid = [[0; 2]; 2];
        grid[next() as usize % 2][next() as usize / 2 % 2] = next();
        grid[next() as usize % 2][0] += next();
        let looped: i32 = (next()..next() + 2).sum();
        ([tuple.0 - tuple.1, array[0] - array[1], repeated[2], called, looped, next() - next(), next()], grid)
    }

    agree!(lists, 0..4);
    Ok(())
}

#[test]
fn what_a_condition_skips_cannot_fail() -> Result<()> {
    let dev = Device::from_env()?;
    let a = vector(&dev, "a", &[0, 4, 2])?;
    let counts = parallel_reduce!(dev, "guarded", 0..6_usize, (Sum, Sum, Sum), |i| {
        let arm = match i {
            0..3 if a[i] > 0 && 8 / a[i] == 2 => 1,
            _ => 0,
        };
        (i32::from(i < a.len() && a[i] != 0 && 8 / a[i] > 1), i32::from(i >= a.len() || a[i] == 0), arm)
    })?;
    assert_eq!(counts, (2, 4, 1));
    Ok(())
}

#[test]
fn matches_choose_the_first_arm_that_fits() -> Result<()> {
    const SPECIAL: i32 = 17;

    #[portable]
    fn halved(n: i32) -> Option<i32> {
        if n % 2 == 0 { Some(n / 2) } else { None }
    }

    #[portable]
    fn choose(n: i32) -> [i32; 3] {
        let kind = match n {
            i32::MIN..-5 => 0,
            -5 | -3 | 1..=3 => 1,
            SPECIAL => 2,
            other if other % 5 == 0 => other,
            20.. => 3,
            _ => return [-1; 3],
        };
        let pair = match (halved(n), n > 2, [n % 3, 1]) {
            (Some(0), _, _) => 10,
            (Some(h), true, [0, one]) => h + one,
            (None, false, _) => 30,
            _ => 40,
        };
        let (mut rest, mut twos) = (n.abs() + 1, 0);
        while let Some(next) = halved(rest) {
            (rest, twos) = (next, twos + 1);
        }
        [kind, pair, twos]
    }

    agree!(choose, -9..40);
    Ok(())
}

#[test]
fn jumps_leave_the_loops_that_they_name() -> Result<()> {
    #[portable]
    fn jumps(n: u32) -> [u32; 4] {
        let mut sum = 0;
        'rows: for i in 0..n {
            for j in 0..=i {
                if j == 2 {
                    continue;
                }
                if i + j == 9 {
                    continue 'rows;
                }
                if sum > 900 {
                    break 'rows;
                }
                if n == 13 && i == 7 {
                    return [sum; 4];
                }
                sum += i * j;
            }
            sum += 1;
        }
        let mut k = n;
        let square = loop {
            k += 1;
            if k % 7 == 3 {
                break k * k;
            }
        };
        let block = 'found: {
            while k > 0 {
                k -= 1;
                if k * k < n {
                    break 'found k;
                }
            }
            99
        };
        let mut top = 0;
        for byte in 250 + (n % 6) as u8..=u8::MAX {
            top += byte as u32;
        }
        [sum, square, block, top]
    }

    agree!(jumps, 0..70);
    Ok(())
}

#[test]
fn an_inclusive_loop_ends_at_the_greatest_value_of_its_type() -> Result<()> {
    macro_rules! last_few {
        ($($ty:ident)*) => {$({
            #[portable]
            fn last_few(n: u8) -> u64 {
                let mut hash = 0_u64;
                for k in $ty::MAX - (n & 3) as $ty..=$ty::MAX {
                    hash = hash.wrapping_mul(31).wrapping_add(k as u64) ^ u64::from(k < 1);
                }
                hash
            }

            agree!(last_few, 0..8);
        })*};
    }

    last_few!(i16 i32 i64 u64);
    Ok(())
}
