//! `parloom-perf`: tells which devices parloom can use here.

#[allow(dead_code, unused_imports)]
mod suite;

use clap::{Parser, Subcommand};
use parloom::Device;

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Lists every backend with its devices, or why it has none
    Devices,
}

fn devices() {
    for name in ["serial", "threads"] {
        show(name, &Device::open(name));
    }
    for backend in ["cuda", "hip", "opencl"] {
        // Devices are numbered from zero without gaps.
        for ordinal in 0.. {
            let device = Device::open(&format!("{backend}:{ordinal}"));
            if device.is_ok() || ordinal == 0 {
                show(backend, &device);
            }
            if device.is_err() {
                break;
            }
        }
    }
    show("default", &Device::from_env());
}

fn show(heading: &str, device: &parloom::Result<Device>) {
    match device {
        Ok(device) => println!("{heading:8} {device}"),
        Err(error) => println!("{heading:8} none: {error}"),
    }
}

fn main() {
    match Arguments::parse().command {
        Command::Devices => devices(),
    }
}
