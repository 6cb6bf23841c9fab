//! The process that runs kernels. It reports on standard output, among the lines that the kernels print.

use std::cell::RefCell;

use parloom::Device;

use crate::Kernel;
use crate::check::check;

/// Set in the worker's environment.
pub const VARIABLE: &str = "PARLOOM_FUZZ_WORKER";

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Opened(String),
    /// The lines that follow are the plain kernel's.
    PlainPrints,
    /// The lines that follow are the device's, and must be the same in some order.
    DevicePrints,
    PrintsEnd,
    Agreed,
    FailedRightly,
    /// One line of what is wrong.
    Fault(String),
    /// The kernel is done, and the next begins.
    Finished,
}

impl Event {
    const PLAIN: [Self; 6] =
        [Self::PlainPrints, Self::DevicePrints, Self::PrintsEnd, Self::Agreed, Self::FailedRightly, Self::Finished];

    pub fn send(&self) {
        match self {
            Self::Opened(device) => println!("#Opened {device}"),
            Self::Fault(line) => println!("#Fault {line}"),
            _ => println!("#{self:?}"),
        }
    }

    pub fn parse(line: &str) -> Option<Self> {
        let line = line.strip_prefix('#')?;
        match line.split_once(' ') {
            Some(("Opened", device)) => Some(Self::Opened(device.to_owned())),
            Some(("Fault", line)) => Some(Self::Fault(line.to_owned())),
            _ => Self::PLAIN.into_iter().find(|event| format!("{event:?}") == line),
        }
    }
}

thread_local! {
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// The place of this thread's latest panic on one line, and then its message.
pub fn last_panic() -> String {
    LAST_PANIC.take()
}

pub fn run(kernels: &[&Kernel]) -> parloom::Result<()> {
    let device = Device::from_env()?;
    Event::Opened(device.to_string()).send();
    std::panic::set_hook(Box::new(|panic| LAST_PANIC.set(panic.to_string())));
    for kernel in kernels {
        if let Err(fault) = check(kernel, &device) {
            fault.lines().for_each(|line| Event::Fault(line.to_owned()).send());
        }
        Event::Finished.send();
    }
    Ok(())
}
