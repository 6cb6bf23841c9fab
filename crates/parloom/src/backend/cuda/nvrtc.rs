//! The NVRTC that suits a GPU and its driver, as a [`Compiler`].

use std::env;
use std::ffi::{CString, c_char, c_int};
use std::path::{Path, PathBuf};
use std::ptr;

use parloom_compiler::emit::Dialect;

use super::api::{self, Handle, NvrtcApi, Status};
use crate::backend::gpu::driver::Compiler;

const NAMES: &[&str] = if cfg!(windows) {
    &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else {
    &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"]
};

const FOLDERS: &[&str] =
    if cfg!(windows) { &["bin/x64", "bin", "Library/bin/x64", "Library/bin"] } else { &["lib64", "lib"] };

const REMEDY: &str = "install one (the CUDA toolkit, conda-forge's `cuda-nvrtc`, or `pip install nvidia-cuda-nvrtc`, \
    which is `nvidia-cuda-nvrtc-cu12` for CUDA 12), then set `PARLOOM_NVRTC` to the library or its folder";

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

    fn options(self) -> [String; 3] {
        let architecture = match self {
            Self::Cubin(number) => format!("--gpu-architecture=sm_{number}"),
            Self::Ptx(number) => format!("--gpu-architecture=compute_{number}"),
        };
        // Rust never fuses a multiply with an add unasked, and the device has to round as the host does.
        [architecture, "--fmad=false".into(), "--disable-warnings".into()]
    }
}

pub struct Nvrtc {
    api: NvrtcApi,
    target: Target,
    identity: String,
}

impl Nvrtc {
    /// Finds one for `sm_<capability>`, and for a driver of the given major CUDA version if there is a driver.
    pub fn find(capability: c_int, driver_major: Option<c_int>) -> Result<Self, String> {
        let chosen = variable("PARLOOM_NVRTC");
        let candidates = chosen.as_deref().map_or_else(usual_places, chosen_places);
        let mut fallback = None;
        let mut reasons = Vec::new();
        for path in &candidates {
            match Self::open(path, capability, driver_major) {
                Ok(Some(nvrtc)) if matches!(nvrtc.target, Target::Cubin(_)) => return Ok(nvrtc),
                Ok(found) => fallback = fallback.or(found),
                // One library usually has several names.
                Err(reason) if reasons.contains(&reason) => {}
                Err(reason) => reasons.push(reason),
            }
        }
        fallback.ok_or_else(|| {
            let place = chosen.map_or_else(String::new, |path| format!(" at `PARLOOM_NVRTC` ({})", path.display()));
            if reasons.is_empty() {
                format!("the CUDA kernel compiler, NVRTC, was not found{place}; {REMEDY}")
            } else {
                format!("no usable NVRTC was found{place}: {}; {REMEDY}", reasons.join(", and "))
            }
        })
    }

    /// Gives `None` if nothing is there, and the reason if what is there will not do.
    fn open(path: &Path, capability: c_int, driver_major: Option<c_int>) -> Result<Option<Self>, String> {
        let library = match api::open_library(path.as_os_str()) {
            Ok(library) => library,
            Err(error) if path.is_absolute() && path.exists() => return Err(format!("it does not load ({error})")),
            Err(_) => return Ok(None),
        };
        let api = NvrtcApi::resolve(library)
            .map_err(|name| format!("{} has no `{name}`, so it is not NVRTC 11.2 or later", path.display()))?;

        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: it writes two locals.
        api.check(unsafe { (api.nvrtcVersion)(&mut major, &mut minor) })?;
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
            let _ = api::open_library(path.with_file_name(builtins).as_os_str());
        }

        // SAFETY: it writes one local.
        api.check(unsafe { (api.nvrtcGetNumSupportedArchs)(&mut count) })?;
        let mut supported = vec![0; count.unsigned_abs() as usize];
        // SAFETY: it writes as many numbers as it has just counted.
        api.check(unsafe { (api.nvrtcGetSupportedArchs)(supported.as_mut_ptr()) })?;
        let target = Target::choose(capability, &supported).ok_or_else(|| {
            format!("NVRTC {major}.{minor} no longer supports sm_{capability} (it needs an older one)")
        })?;

        let identity = format!("nvrtc {major}.{minor} {}", target.options().join(" "));
        Ok(Some(Self { api, target, identity }))
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The file, or NVRTC's names in the folder. Absolute, so that the loader does not search for it elsewhere.
fn chosen_places(path: &Path) -> Vec<PathBuf> {
    let Ok(path) = std::path::absolute(path) else { return Vec::new() };
    if path.is_dir() { NAMES.iter().map(|name| path.join(name)).collect() } else { vec![path] }
}

/// Bare names for the loader to search for, then the toolkits' folders.
fn usual_places() -> Vec<PathBuf> {
    let roots = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().filter_map(variable);
    let mut places: Vec<_> = NAMES.iter().map(PathBuf::from).collect();
    for root in roots.chain(cfg!(unix).then(|| "/usr/local/cuda".into())) {
        places.extend(FOLDERS.iter().flat_map(|folder| chosen_places(&root.join(folder))));
    }
    places
}

impl Compiler for Nvrtc {
    fn dialect(&self) -> Dialect {
        Dialect::Cuda
    }

    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>, String> {
        let api = &self.api;
        let program = Program::new(api, source)?;
        let options = self.target.options().map(|option| option + "\0");
        let pointers = options.each_ref().map(|option| option.as_ptr().cast::<c_char>());
        // SAFETY: the program is live, and the options are that many C strings.
        let status = unsafe { (api.nvrtcCompileProgram)(program.handle, pointers.len() as c_int, pointers.as_ptr()) };
        // SAFETY: each pair of functions measures and copies the same output.
        unsafe {
            if let Err(reason) = api.check(status) {
                let log = program.output(api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog).unwrap_or_default();
                let log = String::from_utf8_lossy(&log);
                return Err(format!("{reason}\n{}", log.trim_end_matches('\0')).trim_end().into());
            }
            match self.target {
                Target::Cubin(_) => program.output(api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN),
                Target::Ptx(_) => program.output(api.nvrtcGetPTXSize, api.nvrtcGetPTX),
            }
        }
    }
}

/// One compilation. NVRTC lets threads work on separate programs at once.
struct Program<'a> {
    api: &'a NvrtcApi,
    handle: Handle,
}

impl<'a> Program<'a> {
    fn new(api: &'a NvrtcApi, source: &str) -> Result<Self, String> {
        let source = CString::new(source).map_err(|error| format!("kernel source: {error}"))?;
        let (name, none) = (c"kernel.cu", ptr::null());
        let mut handle = 0;
        // SAFETY: it copies the two C strings, and is told that there are no headers.
        api.check(unsafe { (api.nvrtcCreateProgram)(&mut handle, source.as_ptr(), name.as_ptr(), 0, none, none) })?;
        Ok(Self { api, handle })
    }

    /// # Safety
    /// `copy` writes no more bytes than `measure` reports.
    unsafe fn output(
        &self,
        measure: unsafe extern "C" fn(Handle, *mut usize) -> Status,
        copy: unsafe extern "C" fn(Handle, *mut c_char) -> Status,
    ) -> Result<Vec<u8>, String> {
        let mut size = 0;
        // SAFETY: the program is live.
        self.api.check(unsafe { measure(self.handle, &mut size) })?;
        let mut bytes = vec![0u8; size];
        // SAFETY: the buffer has the size that was asked for.
        self.api.check(unsafe { copy(self.handle, bytes.as_mut_ptr().cast()) })?;
        Ok(bytes)
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is live, and not used again.
        unsafe { (self.api.nvrtcDestroyProgram)(&mut self.handle) };
    }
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
