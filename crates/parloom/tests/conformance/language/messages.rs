//! Assertions, panics and printing.

use parloom::prelude::*;
use parloom::{ErrorKind, Result};

use crate::assert_error;
use crate::child::output_of;

#[derive(Clone, Copy, Debug, Portable)]
struct Particle {
    at: [f32; 2],
    charge: Option<i8>,
}

#[portable]
fn checked(case: u32, particle: &Particle) -> u32 {
    let (width, huge) = (7, u64::MAX - u64::from(case));
    match case {
        0 => panic!(),
        1 => panic!("{particle:?} is {{lost}} at {:>width$.2} with {huge:#x}, {0}{end}", particle.at[1], end = '!'),
        2 => assert!(case < 2),
        3 => assert!(particle.at[0] > 0.0, "{} is {}", "x", -f64::from(particle.at[0])),
        4 => assert_eq!((case, true), (5, true)),
        5 => assert_ne!(particle.charge, Some(-3), "charge {}", case),
        6 => unreachable!("case {case}"),
        7 => return particle.charge.filter(|charge| *charge > 0).unwrap() as u32,
        8 => return particle.charge.filter(|charge| *charge > 0).expect("it is {positive}") as u32,
        9 => todo!(),
        10 => debug_assert_eq!(case, 0),
        _ => assert_eq!(case, 11, "never {}", 1 / (case - 11)),
    }
    case
}

#[test]
fn a_panic_has_the_words_of_rust_and_its_line() -> Result<()> {
    let dev = Device::from_env()?;
    let particle = Particle { at: [-0.1, 2.5], charge: Some(-3) };
    let first_line = line!() - 20;
    for case in 0..12 {
        let found =
            parallel_reduce!(dev, "checked", 0..100, Max, |i| checked(if i == 70 { case } else { 11 }, &particle));
        match std::panic::catch_unwind(|| checked(case, &particle)) {
            Ok(_) => assert_eq!(found?, 11),
            Err(payload) => {
                let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
                let expected = format!("messages.rs:{}: {}", first_line + case, text.expect("a panic has text"));
                assert_error(found, ErrorKind::KernelPanic, &["`checked`", &expected]);
            }
        }
    }
    Ok(())
}

#[test]
fn a_team_survives_a_panic_in_one_lane_or_in_all() -> Result<()> {
    let dev = Device::from_env()?;
    let mut sums = Array::<usize, 1>::zeros(&dev, "sums", [3])?;
    let mut run = |bad_lane: usize, bad_team: usize| {
        parallel_for!(dev, "teams", Teams::new(3), |team| {
            let sum = team.reduce(0..100_usize, Sum, |k| {
                assert!(k != bad_lane, "lane {k}");
                k
            });
            assert!(team.index() != bad_team, "team {} has {sum}", team.index());
            team.single(|| sums[team.index()] = sum);
        })
        .and_then(|()| dev.fence())
    };
    assert_error(run(77, 9), ErrorKind::KernelPanic, &["lane 77"]);
    assert_error(run(100, 1), ErrorKind::KernelPanic, &["team 1 has 4950"]);
    run(100, 9)?;
    assert_eq!(sums.to_vec()?, [4950; 3]);

    let everyone = parallel_for!(dev, "everyone", Teams::new(3), |team| println!("{}", team.index()));
    assert_error(everyone, ErrorKind::InvalidKernel, &["print", "`team.single`"]);
    Ok(())
}

#[test]
#[ignore = "run by the next test"]
fn prints() -> Result<()> {
    let dev = Device::from_env()?;
    println!();
    parallel_for!(dev, "first", 0..300_i16, |i| {
        println!("> {i:03} a {:e}", f32::from(-i));
        println!("> {i:03} b {:?}", (i % 2 == 0).then_some([i; 2]));
    })?;
    parallel_for!(dev, "same", [0..4, 0..64], |_| println!("> same"))?;
    parallel_scan!(dev, "scan", 1..3, Sum, |i| (println!("> value {i}"), i).1, |_, before, _| eprint!("<{before}>"))?;
    println!("> waited");
    let failed = parallel_reduce!(dev, "last", 0..1, Sum, |i| {
        println!("> before the panic");
        1 / i
    });
    assert_error(failed, ErrorKind::KernelPanic, &["divide by zero"]);
    Ok(())
}

#[test]
fn each_iteration_prints_whole_lines_in_its_own_order() {
    let out = output_of("language::messages::prints", &[]);
    let lines: Vec<_> = out.lines().filter_map(|line| line.strip_prefix("> ")).collect();
    let (mut first, later) = (lines[..600].to_vec(), &lines[600..]);
    first.sort_by_key(|line| &line[..3]);
    let expected = (0..300_i16).flat_map(|i| {
        [format!("{i:03} a {:e}", f32::from(-i)), format!("{i:03} b {:?}", (i % 2 == 0).then_some([i; 2]))]
    });
    assert_eq!(first, expected.collect::<Vec<_>>());
    assert_eq!(later[..256], ["same"; 256]);
    assert!(later[256..258].contains(&"value 1") && later[256..258].contains(&"value 2"), "{:?}", &later[256..]);
    assert_eq!(later[258..], ["waited", "before the panic"]);
    assert!(out.contains("<0><1>") || out.contains("<1><0>"), "{out}");
}

#[test]
#[ignore = "run by the next test"]
fn prints_too_much() -> Result<()> {
    let dev = Device::from_env()?;
    println!();
    parallel_for!(dev, "flood", 0..20_000, |i| println!("> {:?}", [i as u8 % 2; 60]))?;
    dev.fence()?;
    parallel_for!(dev, "after", 0..1, |_| println!("after"))?;
    dev.fence()
}

#[test]
fn a_full_log_says_so_and_is_emptied() {
    let out = output_of("language::messages::prints_too_much", &[]);
    let whole = [0, 1].map(|bit| format!("> {:?}", [bit; 60]));
    let count = out
        .lines()
        .filter(|line| line.starts_with('>'))
        .inspect(|line| assert!(whole.contains(&line.to_string())))
        .count();
    let expected = if out.contains("the rest was dropped") { (1 << 20) / 61 } else { 20_000 };
    assert_eq!(count, expected);
    assert!(out.contains("\nafter\n"));
}
