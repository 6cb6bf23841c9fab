//! The NVRTC that suits a GPU and its driver.

use std::ffi::c_int;
use std::path::Path;

use parloom_compiler::emit::Dialect;

use crate::backend::cuda_like::Status;
use crate::backend::cuda_like::library::{self, Places, table};
use crate::backend::cuda_like::rtc::{Rtc, RtcCalls, RtcNames, Search};

const SEARCH: Search = Search {
    name: "NVRTC",
    language: "CUDA",
    variable: "PARLOOM_NVRTC",
    places: if cfg!(windows) {
        Places {
            names: &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"],
            folders: &["bin/x64", "bin", "Library/bin/x64", "Library/bin"],
        }
    } else {
        Places { names: &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"], folders: &["lib64", "lib"] }
    },
    how_to_install: "the CUDA toolkit, conda-forge's `cuda-nvrtc`, or `pip install nvidia-cuda-nvrtc`, \
        which is `nvidia-cuda-nvrtc-cu12` for CUDA 12",
};

const CUBIN_NAMES: RtcNames = RtcNames {
    version: "nvrtcVersion",
    error_text: "nvrtcGetErrorString",
    create: "nvrtcCreateProgram",
    destroy: "nvrtcDestroyProgram",
    compile: "nvrtcCompileProgram",
    log_size: "nvrtcGetProgramLogSize",
    log: "nvrtcGetProgramLog",
    code_size: "nvrtcGetCUBINSize",
    code: "nvrtcGetCUBIN",
};

const PTX_NAMES: RtcNames = RtcNames { code_size: "nvrtcGetPTXSize", code: "nvrtcGetPTX", ..CUBIN_NAMES };

table! {
    /// These came with NVRTC 11.2.
    Architectures {
        fn nvrtcGetNumSupportedArchs(*mut c_int) -> Status;
        fn nvrtcGetSupportedArchs(*mut c_int) -> Status;
    }
}

/// What to compile to, with the number of the architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Target {
    Cubin(c_int),
    /// For a GPU that NVRTC does not know. The driver finishes the job, slowly, at each first load.
    Ptx(c_int),
}

impl Target {
    fn choose(capability: c_int, supported: &[c_int]) -> Option<Self> {
        let nearest = supported.iter().copied().filter(|&known| known <= capability).max()?;
        Some(if nearest == capability { Self::Cubin(nearest) } else { Self::Ptx(nearest) })
    }
}

/// Finds one for `sm_<capability>`, and for a driver of the given major CUDA version if there is a driver.
pub fn find(capability: c_int, driver_major: Option<c_int>) -> Result<Rtc, String> {
    let roots = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().filter_map(library::variable);
    let places = SEARCH.places.usual(roots.chain(cfg!(unix).then(|| "/usr/local/cuda".into())));
    let gives_cubins = |(_, target): &(Rtc, Target)| matches!(target, Target::Cubin(_));
    SEARCH.find(places, |path| open(path, capability, driver_major), gives_cubins).map(|(rtc, _)| rtc)
}

fn open(path: &Path, capability: c_int, driver_major: Option<c_int>) -> Result<Option<(Rtc, Target)>, String> {
    let Some(library) = library::open_if_present(path)? else { return Ok(None) };
    let outdated = |name| format!("{} has no `{name}`, so it is not NVRTC 11.2 or later", path.display());
    let calls = RtcCalls::resolve(library, &CUBIN_NAMES).map_err(outdated)?;
    let architectures = Architectures::resolve(library).map_err(outdated)?;

    let (major, minor) = calls.version()?;
    if let Some(driver) = driver_major.filter(|&driver| driver < major) {
        return Err(format!(
            "a CUDA {driver} driver cannot load the code of NVRTC {major}.{minor} \
                 (it needs NVRTC {driver}, or update the driver)"
        ));
    }

    // NVRTC opens this by name when it first compiles, and PyPI's build does not look beside itself. If it is
    // not there the loader may still find it, and if not, the compiler's log says so.
    if path.is_absolute() {
        let builtins = if cfg!(windows) {
            format!("nvrtc-builtins64_{major}{minor}.dll")
        } else {
            format!("libnvrtc-builtins.so.{major}.{minor}")
        };
        let _ = library::open(&path.with_file_name(builtins));
    }

    let mut count = 0;
    // SAFETY: it writes one local.
    calls.check(unsafe { (architectures.nvrtcGetNumSupportedArchs.call)(&mut count) })?;
    let mut supported = vec![0; count.unsigned_abs() as usize];
    // SAFETY: it writes as many numbers as it has just counted.
    calls.check(unsafe { (architectures.nvrtcGetSupportedArchs.call)(supported.as_mut_ptr()) })?;
    let target = Target::choose(capability, &supported)
        .ok_or_else(|| format!("NVRTC {major}.{minor} no longer supports sm_{capability} (it needs an older one)"))?;

    let (calls, architecture) = match target {
        Target::Cubin(number) => (calls, format!("--gpu-architecture=sm_{number}")),
        Target::Ptx(number) => {
            (RtcCalls::resolve(library, &PTX_NAMES).map_err(outdated)?, format!("--gpu-architecture=compute_{number}"))
        }
    };
    // parloom fuses multiply-adds itself, so that all variants of a kernel round alike. By default NVRTC keeps
    // subnormals, and rounds quotients and square roots correctly.
    let options = [&architecture, "--fmad=false", "--disable-warnings"];
    Ok(Some((Rtc::new(calls, Dialect::Cuda, c"kernel.cu", &format!("nvrtc {major}.{minor}"), &options)?, target)))
}

#[cfg(test)]
mod tests {
    use super::Target;

    #[test]
    fn the_target_is_the_nearest_that_the_gpu_can_run() {
        let choose = |capability| Target::choose(capability, &[75, 80, 86, 90]);
        assert_eq!(choose(86), Some(Target::Cubin(86)));
        assert_eq!(choose(89), Some(Target::Ptx(86)));
        assert_eq!(choose(120), Some(Target::Ptx(90)));
        assert_eq!(choose(70), None);
    }
}
