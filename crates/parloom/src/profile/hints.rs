//! Habits that the totals give away, each with its remedy.

use std::time::Duration;

use super::ledger::Ledger;
use super::span::Kind;
use super::text::{Plain, size};

/// Fewer repeats than this are not taken for a loop.
const REPEATS: u64 = 10;

/// A GPU kernel this short takes about as long to start as to run.
const SHORT: Duration = Duration::from_micros(10);
const MANY_LAUNCHES: u64 = 1000;

pub fn hints(ledger: &Ledger) -> impl Iterator<Item = String> {
    allocations(ledger).chain(transfers(ledger)).chain(short_launches(ledger))
}

fn allocations(ledger: &Ledger) -> impl Iterator<Item = String> {
    ledger.arrays.rows.iter().filter(|array| array.totals.repeats + 1 >= REPEATS).map(|array| {
        let (times, bytes) = (array.totals.allocations, size(array.totals.bytes));
        let when = match array.group.1.map(|region| &ledger.regions[region]) {
            Some(region) if (REPEATS..=times).contains(&region.totals.calls) => {
                format!("on every `{}`", Plain(&region.label))
            }
            Some(region) => format!("again and again in `{}`", Plain(&region.label)),
            None => "again and again".into(),
        };
        let label = Plain(&array.label);
        format!("array `{label}` is allocated {when} ({times} times, {bytes} in all); make it once, outside the loop")
    })
}

fn transfers(ledger: &Ledger) -> impl Iterator<Item = String> {
    ledger.activities.rows.iter().filter(|row| row.totals.calls >= REPEATS).filter_map(|row| {
        let (way, remedy) = match row.group.0 {
            Kind::Upload => ("from", "fill it with a kernel, or copy more at a time"),
            Kind::Download => ("to", "reduce it on the device, or copy more at a time"),
            _ => return None,
        };
        let (label, times, bytes) = (Plain(&row.label), row.totals.calls, size(row.totals.bytes));
        Some(format!("array `{label}` is copied {way} the host {times} times ({bytes} in all); {remedy}"))
    })
}

fn short_launches(ledger: &Ledger) -> impl Iterator<Item = String> {
    ledger.activities.rows.iter().filter_map(|row| {
        let totals = &row.totals;
        let is_many = row.group.0 == Kind::For && totals.is_asynchronous && totals.timed >= MANY_LAUNCHES;
        (is_many && totals.device < SHORT.mul_f64(totals.timed as f64)).then(|| {
            let (label, times) = (Plain(&row.label), totals.timed);
            format!("kernel `{label}` has {times} launches that average under {SHORT:?}; use a `Recording` or `fused`")
        })
    })
}
