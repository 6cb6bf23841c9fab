//! Runs the kernels in a second process, so that what they print can be compared, and a crash or a hang is laid to the
//! kernel that caused it.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use crate::Kernel;
use crate::worker::{self, Event};

/// Far longer than any device's compiler takes over one kernel.
const PATIENCE: Duration = Duration::from_secs(300);

struct Worker {
    process: Child,
    lines: Receiver<String>,
    device: String,
}

/// What became of one kernel.
#[derive(Default)]
struct Verdict {
    agreed: usize,
    failed_rightly: usize,
    faults: Vec<String>,
    ended_worker: bool,
}

impl Worker {
    fn start(kernels: &[&Kernel]) -> io::Result<Self> {
        let mut process = Command::new(std::env::current_exe()?)
            .args(kernels.iter().map(|kernel| kernel.seed.to_string()))
            .envs([(worker::VARIABLE, "1"), ("PARLOOM_REPRODUCIBLE", "1")])
            .stdout(Stdio::piped())
            .spawn()?;
        let (output, (sender, lines)) = (process.stdout.take().expect("it is piped"), channel());
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        match lines.iter().find_map(|line| Event::parse(&line)) {
            Some(Event::Opened(device)) => Ok(Self { process, lines, device }),
            _ => Err(io::Error::other(format!("no kernel was run, for want of a device ({})", process.wait()?))),
        }
    }

    fn next_verdict(&mut self) -> io::Result<Verdict> {
        let (mut verdict, mut expected, mut printed) = (Verdict::default(), Vec::new(), Vec::new());
        let death = loop {
            let line = match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => line,
                Err(RecvTimeoutError::Disconnected) => break format!("the process died ({})", self.process.wait()?),
                Err(RecvTimeoutError::Timeout) => {
                    self.process.kill()?;
                    break format!("the process hung for {PATIENCE:?}");
                }
            };
            match Event::parse(&line) {
                None | Some(Event::Opened(_)) => printed.push(line),
                Some(Event::PlainPrints) => printed.clear(),
                Some(Event::DevicePrints) => expected = std::mem::take(&mut printed),
                Some(Event::PrintsEnd) => verdict.faults.extend(misprint(&mut expected, &mut printed)),
                Some(Event::Agreed) => verdict.agreed += 1,
                Some(Event::FailedRightly) => verdict.failed_rightly += 1,
                Some(Event::Fault(line)) => verdict.faults.push(line),
                Some(Event::Finished) => return Ok(verdict),
            }
        };
        verdict.faults.push(death);
        Ok(Verdict { ended_worker: true, ..verdict })
    }
}

/// Iterations print in any order.
fn misprint(expected: &mut [String], found: &mut [String]) -> Option<String> {
    expected.sort();
    found.sort();
    let at = (0..expected.len().max(found.len())).find(|&at| expected.get(at) != found.get(at))?;
    let (count, wanted) = (found.len(), expected.len());
    Some(format!("it printed {count} lines of {wanted}, with {:?} in place of {:?}", found.get(at), expected.get(at)))
}

/// Prints each fault and then one line of totals, and says whether there were no faults.
pub fn run(kernels: &[&Kernel], reproduce: &str) -> io::Result<bool> {
    let mut worker = Worker::start(kernels)?;
    let (mut faulty, mut agreed, mut failed_rightly, mut never_agreed) = (0, 0, 0, 0);
    for (position, Kernel { seed, source, .. }) in kernels.iter().enumerate() {
        let verdict = worker.next_verdict()?;
        agreed += verdict.agreed;
        failed_rightly += verdict.failed_rightly;
        if verdict.faults.is_empty() {
            never_agreed += usize::from(verdict.agreed == 0);
        } else {
            faulty += 1;
            println!("FAULT in kernel {seed} on {}: {}", worker.device, verdict.faults.join("\n"));
            println!("{source}To run it alone: {reproduce} {seed}\n");
        }
        if verdict.ended_worker && position + 1 < kernels.len() {
            worker.process.wait()?;
            worker = Worker::start(&kernels[position + 1..])?;
        }
    }
    let status = worker.process.wait()?;
    if faulty == 0 && !status.success() {
        return Err(io::Error::other(format!("the process died after its last kernel ({status})")));
    }
    println!(
        "{}: {} kernels, {faulty} faulty, {never_agreed} that always panic; \
         {agreed} launches agreed, and {failed_rightly} failed as they should",
        worker.device,
        kernels.len(),
    );
    Ok(faulty == 0)
}
