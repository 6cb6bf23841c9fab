//! The tables that are printed at the end. Labels come last on their lines, so no label can disturb a column.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use super::hints::hints;
use super::ledger::Ledger;
use super::text::{Plain, size};

pub struct Summary<'a>(pub &'a Ledger);

fn milliseconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64() * 1e3)
}

fn or_dash(is_known: bool, cell: String) -> String {
    if is_known { cell } else { "-".into() }
}

fn line<T: fmt::Display>(f: &mut fmt::Formatter<'_>, numbers: &[T], rest: impl fmt::Display) -> fmt::Result {
    numbers.iter().try_for_each(|number| write!(f, " {number:>11}"))?;
    writeln!(f, "  {rest}")
}

impl Summary<'_> {
    fn activities(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows: Vec<_> = self.0.activities.rows.iter().collect();
        rows.sort_by_key(|row| Reverse((row.totals.device, row.totals.host)));
        line(f, &["calls", "device ms", "mean us", "host ms", "bytes"], "kind      device      label")?;
        rows.into_iter().try_for_each(|row| {
            let (totals, (kind, place)) = (&row.totals, row.group);
            let numbers = [
                totals.calls.to_string(),
                or_dash(totals.timed > 0, milliseconds(totals.device)),
                or_dash(totals.timed > 0, format!("{:.1}", totals.device.as_secs_f64() * 1e6 / totals.timed as f64)),
                milliseconds(totals.host),
                or_dash(totals.bytes > 0, size(totals.bytes)),
            ];
            line(f, &numbers, format_args!("{:9} {:11} {}", kind.name(), self.0.places[place].label, Plain(&row.label)))
        })
    }

    fn regions(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut children = HashMap::<_, Vec<usize>>::new();
        for (number, row) in self.0.regions.rows.iter().enumerate().rev() {
            children.entry(row.group).or_default().push(number);
        }
        let Some(outermost) = children.remove(&None) else { return Ok(()) };
        let mut waiting: Vec<_> = outermost.into_iter().map(|number| (number, 0)).collect();
        writeln!(f)?;
        line(f, &["calls", "device ms", "wall ms", "launches", "copied", "peak"], "region")?;
        while let Some((number, indent)) = waiting.pop() {
            let (totals, label) = (&self.0.regions[number].totals, Plain(&self.0.regions[number].label));
            let numbers = [
                totals.calls.to_string(),
                milliseconds(totals.device),
                milliseconds(totals.wall),
                totals.launches.to_string(),
                size(totals.copied),
                size(totals.peak),
            ];
            line(f, &numbers, format_args!("{:indent$}{label}", ""))?;
            waiting.extend(children.remove(&Some(number)).into_iter().flatten().map(|child| (child, indent + 2)));
        }
        Ok(())
    }

    fn memory(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f)?;
        line(f, &["allocations", "peak", "at the end"], "memory")?;
        self.0.places.rows.iter().try_for_each(|row| {
            line(f, &[row.totals.allocations.to_string(), size(row.totals.peak), size(row.totals.live)], &row.label)
        })
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "parloom: profile of process {}, {} ms", std::process::id(), milliseconds(self.0.began.elapsed()))?;
        self.activities(f)?;
        self.regions(f)?;
        self.memory(f)?;
        if self.0.untimed > 0 {
            writeln!(f, "parloom: warning: a driver gave no time for {} calls, which are left out", self.0.untimed)?;
        }
        hints(self.0).try_for_each(|hint| writeln!(f, "parloom: hint: {hint}"))
    }
}
