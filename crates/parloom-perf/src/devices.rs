//! `parloom-perf devices`

use std::io::{Result, Write};

use parloom::Device;

pub fn list(out: &mut dyn Write) -> Result<()> {
    let mut show = |heading: &str, device: &parloom::Result<Device>| match device {
        Ok(device) => writeln!(out, "{heading:8} {device}"),
        Err(error) => writeln!(out, "{heading:8} none: {error}"),
    };
    for name in ["serial", "threads"] {
        show(name, &Device::open(name))?;
    }
    for backend in ["cuda", "hip", "opencl"] {
        // Devices are numbered from zero without gaps.
        for ordinal in 0.. {
            let device = Device::open(&format!("{backend}:{ordinal}"));
            if device.is_ok() || ordinal == 0 {
                show(backend, &device)?;
            }
            if device.is_err() {
                break;
            }
        }
    }
    show("default", &Device::from_env())
}
