//! Fused launches give what they would one by one, and are one launch where they are independent.

use std::ops::Range;

use parloom::prelude::*;
use parloom::{Counts, ErrorKind, Recording, Result};

use super::{mix, ramp, spent, stir, stir_on_host};
use crate::{assert_error, assert_same, is_host, noise, vector};

/// A GPU takes at most that many calls. There can be one for each variant of the kernel.
#[track_caller]
fn assert_fused(dev: &Device, counts: Counts, launches: u64, most: u64) {
    assert_eq!(counts.launches, launches);
    assert!(if is_host(dev) { counts.submissions == launches } else { counts.submissions <= most }, "{counts:?}");
}

#[test]
fn slices_of_one_buffer_become_one_launch_with_one_table() -> Result<()> {
    let dev = Device::from_env()?;
    let lens: Vec<_> = noise(40, 600).map(|len| len as usize + 2).collect();
    let (source, mut expected) = (ramp(700), ramp(lens.iter().sum()));
    let (from, mut buffer) = (vector(&dev, "from", &source)?, vector(&dev, "buffer", &expected)?);
    let mut pack = |dev: &Device, salt: u32| {
        let mut start = 0;
        for (number, len) in lens.iter().enumerate() {
            stir(dev, "pack", buffer.slice_mut(start..start + len), from.slice(number..), salt)?;
            stir_on_host(&mut expected[start..start + len], &source[number..], salt);
            start += len;
        }
        Ok(())
    };
    assert_fused(&dev, spent(&dev, || dev.fused(|dev| pack(dev, 0)))?, 40, 1);
    let again = spent(&dev, || dev.fused(|dev| pack(dev, 0)))?;
    assert_eq!([again.allocations, again.copies, again.waits, again.compiles], [0; 4]);
    // More tables than a queue keeps, first one at a time and then all in one recording.
    (0..40).try_for_each(|salt| dev.fused(|dev| pack(dev, salt)))?;
    let mut recording = Recording::new(&dev);
    for _ in 0..2 {
        let run = || recording.run(|dev| dev.fused(|dev| (0..40).try_for_each(|salt| pack(dev, salt))));
        assert_fused(&dev, spent(&dev, run)?, 1600, 40);
    }
    assert_same(&buffer.to_vec()?, expected);
    Ok(())
}

#[test]
fn more_arrays_and_launches_than_one_call_takes_are_split() -> Result<()> {
    let dev = Device::from_env()?;
    let from = vector(&dev, "from", &[5, 6])?;
    let mut arrays = (0..130).map(|_| vector(&dev, "small", &[1; 20])).collect::<Result<Vec<_>>>()?;
    let launches = |dev: &Device| {
        (0..1300).try_for_each(|k| {
            stir(dev, "pair", arrays[k / 10].slice_mut(k % 10 * 2..k % 10 * 2 + 2), from.view(), k as u32)
        })
    };
    assert_fused(&dev, spent(&dev, || dev.fused(launches))?, 1300, 5);
    for (number, array) in (0..).zip(&arrays) {
        assert_same(&array.to_vec()?, (0..20).map(|at| mix(1, 5 + at % 2 + 10 * number + at / 2)));
    }
    Ok(())
}

#[test]
fn dependent_launches_keep_their_order() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut expected, names) = ([ramp(400), ramp(400), ramp(400)], ["a", "b", "c"]);
    let mut arrays = names.iter().map(|name| vector(&dev, name, &ramp(400))).collect::<Result<Vec<_>>>()?;
    let mut step = |dev: &Device, [to, from]: [usize; 2], at: usize, source: usize, len: usize| {
        let ([target, origin], [wanted, given]) =
            (arrays.get_disjoint_mut([to, from]).unwrap(), expected.get_disjoint_mut([to, from]).unwrap());
        stir_on_host(&mut wanted[at..at + len], &given[source..], 1);
        stir(dev, "step", target.slice_mut(at..at + len), origin.slice(source..), 1)
    };
    // The second launch writes the first's last written element, reads it, or writes its last read one.
    for (pair, at, source) in [([0, 2], 19, 100), ([2, 0], 100, 19), ([1, 2], 39, 100)] {
        for gap in [0, 1] {
            let both =
                |dev: &Device| step(dev, [0, 1], 10, 30, 10).and_then(|()| step(dev, pair, at + gap, source + gap, 10));
            let counts = spent(&dev, || dev.fused(both))?;
            assert_eq!(counts.submissions, if gap == 0 || is_host(&dev) { 2 } else { 1 });
        }
    }
    let draws: Vec<_> = noise(1500, 360).map(|draw| draw as usize).collect();
    dev.fused(|dev| {
        draws.as_chunks().0.iter().try_for_each(|&[to, from, at, source, len]| {
            step(dev, [to % 3, (to + 1 + from % 2) % 3], at, source, len % 40)
        })
    })?;
    arrays
        .iter()
        .zip(expected)
        .try_for_each(|(array, expected)| array.to_vec().map(|found| assert_same(&found, expected)))
}

/// A queue steps through an old batch for as long as the launches are the same.
#[test]
fn a_sequence_may_repeat_in_part_and_then_go_another_way() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut buffer, from, mut expected) =
        (vector(&dev, "buffer", &ramp(24))?, vector(&dev, "from", &[3, 4])?, ramp(24));
    let draws: Vec<_> = noise(400, 12).map(|draw| draw as usize).collect();
    for &[changed, other, len, salt] in draws.as_chunks().0 {
        // Part `changed` may give way to one that comes earlier or later, or have another scalar.
        let parts = (0..len.max(2)).map(|part| if part == changed { (other, salt as u32 % 2) } else { (part, 0) });
        let counts = spent(&dev, || {
            dev.fused(|dev| {
                parts.clone().try_for_each(|(part, salt)| {
                    stir_on_host(&mut expected[2 * part..2 * part + 2], &[3, 4], salt);
                    stir(dev, "part", buffer.slice_mut(2 * part..2 * part + 2), from.view(), salt)
                })
            })
        })?;
        let repeats = parts.filter(|(part, _)| *part == other).count() > 1;
        assert_eq!(counts.submissions, if is_host(&dev) { counts.launches } else { 1 + u64::from(repeats) });
    }
    assert_same(&buffer.to_vec()?, expected);
    Ok(())
}

#[test]
fn boxes_that_interleave_in_memory_fuse_unless_they_meet() -> Result<()> {
    const SIDE: usize = 24;
    let dev = Device::from_env()?;
    let (mut grid, mut expected) = (Array::<u32, 2>::zeros(&dev, "grid", [SIDE, SIDE])?, [[0; SIDE]; SIDE]);
    // The box is a slice that starts at `corner`, and a space that starts within it. Its last row is the space's too.
    let mut paint = |dev: &Device, corner: [usize; 2], [rows, columns]: [Range<usize>; 2], colour: u32| {
        for (i, j) in rows.clone().flat_map(|i| columns.clone().map(move |j| (i, j))) {
            expected[i][j] = mix(expected[i][j], colour);
        }
        let mut part = grid.slice_mut((corner[0].., corner[1]..));
        let space = [rows.start - corner[0]..rows.end - corner[0], columns.start - corner[1]..columns.end - corner[1]];
        parallel_for!(dev, "paint", space, |[i, j]| part[[i, j]] = mix(part[[i, j]], colour))
    };
    let columns = |dev: &Device| (0..SIDE).try_for_each(|j| paint(dev, [0, j / 2], [0..SIDE, j..j + 1], j as u32));
    assert_fused(&dev, spent(&dev, || dev.fused(columns))?, SIDE as u64, 6);
    let draws: Vec<_> = noise(1200, 18).map(|draw| draw as usize).collect();
    for (colour, [first, second]) in (0..).zip(draws.as_chunks::<6>().0.as_chunks::<2>().0) {
        let [a, b] = [first, second].map(|&[i, j, height, width, up, left]| {
            ([i - up.min(i), j - left.min(j)], [i..i + 1 + height % 7, j..j + 1 + width % 7])
        });
        let meet = (0..2).all(|axis| a.1[axis].start < b.1[axis].end && b.1[axis].start < a.1[axis].end);
        let both = |dev: &Device| paint(dev, a.0, a.1, colour).and_then(|()| paint(dev, b.0, b.1, !colour));
        let counts = spent(&dev, || dev.fused(both))?;
        assert!(!meet || counts.submissions == 2);
    }
    assert_same(&grid.to_vec()?, expected.into_iter().flatten());
    Ok(())
}

#[test]
fn scatters_fuse_through_different_parts_of_one_unique_list() -> Result<()> {
    let dev = Device::from_env()?;
    let cells = [1, 2].map(|step| (0..500_u32).map(|k| k * 7 * step % 501).collect::<Vec<_>>());
    let lists =
        [UniqueIndices::from_slice(&dev, "one", &cells[0])?, UniqueIndices::from_slice(&dev, "other", &cells[1])?];
    let (mut field, mut expected) = (Array::<f64, 1>::zeros(&dev, "field", [501])?, vec![0.0; 501]);
    // Every kind of scalar has to come through the table.
    let mut scatter = |dev: &Device, which: usize, first: usize, len: usize| {
        let (list, wide, narrow, small, flag) =
            (&lists[which], first as f64, len as f32, -(len as i8), first.is_multiple_of(20));
        for &cell in &cells[which][first..first + len] {
            expected[cell as usize] =
                2.0 * expected[cell as usize] + if flag { wide } else { f64::from(narrow * 0.5) } - len as f64;
        }
        parallel_for!(dev, "scatter", 0..len, |k| {
            let old = field[list[first + k]];
            field[list[first + k]] = 2.0 * old + if flag { wide } else { f64::from(narrow * 0.5) } + f64::from(small);
        })
    };
    let parts = |dev: &Device| (0..50).try_for_each(|part| scatter(dev, 0, 10 * part, 2 + part % 9));
    assert_fused(&dev, spent(&dev, || dev.fused(parts))?, 50, 1);
    for (which, first) in [(0, 29), (1, 10)] {
        let both = |dev: &Device| scatter(dev, 0, 20, 10).and_then(|()| scatter(dev, which, first, 10));
        assert_eq!(spent(&dev, || dev.fused(both))?.submissions, 2);
    }
    assert_same(&field.to_vec()?, expected);
    Ok(())
}

#[test]
fn teams_and_gathered_atomics_fuse() -> Result<()> {
    let dev = Device::from_env()?;
    let (mut sums, mut bins) =
        (Array::<u32, 1>::zeros(&dev, "sums", [24])?, Array::<u32, 1>::zeros(&dev, "bins", [24])?);
    let both = |dev: &Device| {
        for part in 0..8_usize {
            let (mut own, mut counts) =
                (sums.slice_mut(3 * part..3 * part + 3), bins.slice_mut(3 * part..3 * part + 3));
            parallel_for!(dev, "teams", Teams::new(3), |team| {
                let mut work = team.scratch::<u32, 1>([40]);
                team.for_each(0..40, |k| work[k] = (k + team.index()) as u32);
                let sum = team.reduce(0..40, Sum, |k| work[39 - k]);
                team.single(|| own[team.index()] = sum);
            })?;
            let counts = counts.atomic();
            parallel_for!(dev, "bins", 0..3000 * (part + 1), |i| {
                counts[i % 3].fetch_add(1);
            })?;
        }
        Ok(())
    };
    assert_fused(&dev, spent(&dev, || dev.fused(both))?, 16, 3);
    assert_same(&sums.to_vec()?, (0..24).map(|at| 780 + 40 * (at % 3)));
    assert_same(&bins.to_vec()?, (0..24).map(|at| 1000 * (at / 3 + 1)));
    Ok(())
}

#[test]
fn a_failure_among_fused_launches_names_its_own_label_and_array() -> Result<()> {
    let dev = Device::from_env()?;
    let mut buffer = vector(&dev, "buffer", &[0; 40])?;
    let (values, short) = (vector(&dev, "values", &ramp(20))?, vector(&dev, "short", &ramp(9))?);
    // Only the label changes, so the second round would otherwise repeat the first.
    for name in ["third", "renamed"] {
        let launches = dev.fused(|dev| {
            (0..4).try_for_each(|part| {
                let (label, from) = if part == 2 { (name, &short) } else { ("others", &values) };
                let mut own = buffer.slice_mut(10 * part..10 * part + 10);
                parallel_for!(dev, label, 0..10, |i| own[i] = from[values[i]])
            })
        });
        let parts = [&format!("`{name}`"), "`short`", "index 9", "fusion.rs"];
        assert_error(launches.and_then(|()| dev.fence()), ErrorKind::OutOfBounds, &parts);
    }
    assert_same(&buffer.slice(..20).to_vec()?, (0..20).map(|at| at % 10));
    Ok(())
}
