//! hipRTC, set up for one architecture.

use std::ffi::{CString, c_char};
use std::path::{Path, PathBuf};

use parloom_compiler::emit::Dialect;

use crate::backend::cuda_like::library::{self, Places, table};
use crate::backend::cuda_like::rtc::{Rtc, RtcCalls, RtcNames, Search};
use crate::backend::cuda_like::{SUCCESS, Status};

const SEARCH: Search = Search {
    name: "hipRTC",
    language: "HIP",
    variable: "PARLOOM_HIPRTC",
    places: Places { names: &["libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so"], folders: &["lib", "lib64"] },
    how_to_install: "ROCm 6 or 7, or conda-forge's `hip-runtime-amd` and `rocm-device-libs`",
};

const NAMES: RtcNames = RtcNames {
    version: "hiprtcVersion",
    error_text: "hiprtcGetErrorString",
    create: "hiprtcCreateProgram",
    destroy: "hiprtcDestroyProgram",
    compile: "hiprtcCompileProgram",
    log_size: "hiprtcGetProgramLogSize",
    log: "hiprtcGetProgramLog",
    code_size: "hiprtcGetCodeSize",
    code: "hiprtcGetCode",
};

table! {
    /// The compiler behind hipRTC. A node of its metadata is one 64-bit handle.
    Comgr {
        fn amd_comgr_get_isa_metadata(*const c_char, *mut u64) -> Status;
        fn amd_comgr_destroy_metadata(u64) -> Status;
    }
}

/// `architecture` keeps its features, as in `gfx90a:sramecc+:xnack-`: code that leaves them open can be slower.
pub fn find(architecture: &str) -> Result<Rtc, String> {
    SEARCH.find(SEARCH.places.usual(super::roots()), |path| open(path, architecture), |_| true)
}

fn open(path: &Path, architecture: &str) -> Result<Option<Rtc>, String> {
    let Some(library) = library::open_if_present(path)? else { return Ok(None) };
    let calls = RtcCalls::resolve(library, &NAMES)
        .map_err(|name| format!("{} has no `{name}`, so it is not hipRTC", path.display()))?;
    let (major, minor) = calls.version()?;
    // That version is the interface's: ROCm 6.3 says 9.0. The release is in the name of the file behind the links.
    let file = loaded_from(&calls).unwrap_or_else(|| path.into());
    if knows(&file, architecture) == Some(false) {
        return Err(format!("{} does not know `{architecture}` (check the name, or update ROCm)", file.display()));
    }
    let release = format!("hiprtc {major}.{minor} {}", file.display());
    let options = [
        &format!("--offload-arch={architecture}"),
        "-O3",
        // parloom fuses multiply-adds itself, so that all variants of a kernel round alike.
        "-ffp-contract=off",
        // The device has to divide, and keep small numbers, as the host does.
        "-fhip-fp32-correctly-rounded-divide-sqrt",
        "-fno-gpu-flush-denormals-to-zero",
        "-w",
    ];
    Rtc::new(calls, Dialect::Hip, c"kernel.hip", &release, &options).map(Some)
}

/// hipRTC crashes on an architecture that it does not know, so this asks the compiler beside it, if there is one.
fn knows(hiprtc: &Path, architecture: &str) -> Option<bool> {
    let beside = |name| library::open(&hiprtc.with_file_name(name)).ok();
    let comgr = Comgr::resolve(["libamd_comgr.so.3", "libamd_comgr.so.2"].into_iter().find_map(beside)?).ok()?;
    let name = CString::new(format!("amdgcn-amd-amdhsa--{architecture}")).ok()?;
    let mut node = 0;
    // SAFETY: the first call reads a C string and writes one local, which is a live node if it succeeds.
    unsafe {
        let known = (comgr.amd_comgr_get_isa_metadata.call)(name.as_ptr(), &mut node) == SUCCESS;
        if known {
            (comgr.amd_comgr_destroy_metadata.call)(node);
        }
        Some(known)
    }
}

/// The file that the loader took the functions from.
#[cfg(unix)]
fn loaded_from(calls: &RtcCalls) -> Option<PathBuf> {
    use std::ffi::{c_int, c_void};

    unsafe extern "C" {
        /// `Dl_info` is four pointers, and the first is the file's name.
        fn dladdr(address: *const c_void, info: *mut [*const c_char; 4]) -> c_int;
    }

    let mut info = [std::ptr::null(); 4];
    // SAFETY: it writes one local, whose name is then null or a C string that lasts as long as the library.
    let name = unsafe {
        dladdr(calls.compile.call as *const c_void, &mut info);
        library::owned(info[0])
    };
    std::fs::canonicalize(name?).ok()
}

#[cfg(not(unix))]
fn loaded_from(_: &RtcCalls) -> Option<PathBuf> {
    None
}
