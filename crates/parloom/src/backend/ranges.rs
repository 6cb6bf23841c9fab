//! Named ranges on the timelines of NVIDIA's and AMD's profilers.

use std::ffi::{CStr, c_char, c_int};
use std::path::PathBuf;

use super::cuda_like::library::{self, Places, Symbol};

pub struct Ranges {
    push: Symbol<unsafe extern "C" fn(*const c_char) -> c_int>,
    pop: Symbol<unsafe extern "C" fn() -> c_int>,
}

impl Ranges {
    pub fn nvtx() -> Result<Self, String> {
        let names = &["libnvtx3interop.so.1", "libnvToolsExt.so.1"];
        let places = Places { names, folders: &["lib64", "lib", "targets/x86_64-linux/lib"] };
        Self::open(&places, ("CUDA_PATH", "/usr/local/cuda"), ["nvtxRangePushA", "nvtxRangePop"])
    }

    pub fn roctx() -> Result<Self, String> {
        let places = Places { names: &["librocprofiler-sdk-roctx.so.1", "libroctx64.so.4"], folders: &["lib"] };
        Self::open(&places, ("ROCM_PATH", "/opt/rocm"), ["roctxRangePushA", "roctxRangePop"])
    }

    fn open(places: &Places, (variable, usual): (&str, &str), [push, pop]: [&'static str; 2]) -> Result<Self, String> {
        let refused = |why: String| format!("`PARLOOM_PROFILE` asks for ranges, but {why}");
        for path in places.usual(library::variable(variable).into_iter().chain([PathBuf::from(usual)])) {
            let faulty = |why: String| refused(format!("{} is faulty: {why}; install it again", path.display()));
            if let Some(library) = library::open_if_present(&path).map_err(faulty)? {
                let lacks = |name| faulty(format!("it lacks `{name}`"));
                // SAFETY: both vendors' headers have these signatures.
                let (push, pop) = unsafe { (Symbol::find(library, push), Symbol::find(library, pop)) };
                return Ok(Self { push: push.map_err(lacks)?, pop: pop.map_err(lacks)? });
            }
        }
        let names = places.names.join(" or ");
        Err(refused(format!("there is no {names}; add its folder to `LD_LIBRARY_PATH`, or set `{variable}`")))
    }

    /// Each thread has its own stack of ranges.
    pub fn push(&self, name: &CStr) {
        // SAFETY: it copies the name, and any thread may call it.
        unsafe { (self.push.call)(name.as_ptr()) };
    }

    pub fn pop(&self) {
        // SAFETY: any thread may call it, even with no range open.
        unsafe { (self.pop.call)() };
    }
}
