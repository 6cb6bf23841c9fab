//! The C interface of Kokkos Tools. A tool may lack any of its functions.

use std::ffi::{OsStr, c_char, c_int, c_void};

use libloading::Library;

pub const VERSION: u64 = 20_240_906;

#[repr(C)]
pub struct SpaceHandle([u8; 64]);

impl SpaceHandle {
    pub fn new(name: &str) -> Self {
        let mut handle = [0; 64];
        handle[..name.len()].copy_from_slice(name.as_bytes());
        Self(handle)
    }
}

/// What a tool may ask of the program.
#[repr(C)]
pub struct Actions {
    pub fence: extern "C" fn(u32),
    pub reserved: [usize; 31],
}

#[repr(C)]
pub struct Settings {
    /// A C `bool`.
    pub requires_global_fencing: u8,
    pub reserved: [u8; 255],
}

pub type Name = *const c_char;
pub type Data = unsafe extern "C" fn(SpaceHandle, Name, *const c_void, u64);
pub type Begin = unsafe extern "C" fn(Name, u32, *mut u64);
pub type End = unsafe extern "C" fn(u64);

macro_rules! callbacks {
    ($($name:ident: $type:ty,)*) => {
        pub struct Callbacks {
            $(pub $name: Option<$type>,)*
        }

        impl Callbacks {
            /// Gives `None` if the library has none of them.
            fn find(library: &'static Library) -> Option<Self> {
                // SAFETY: each field has the interface's signature, and the library is never unloaded.
                let found = unsafe {
                    Self { $($name: library.get(concat!("kokkosp_", stringify!($name)).as_bytes()).ok().map(|f| *f),)* }
                };
                ($(found.$name.is_some())||*).then_some(found)
            }
        }
    };
}

callbacks! {
    init_library: unsafe extern "C" fn(c_int, u64, u32, *mut c_void),
    request_tool_settings: unsafe extern "C" fn(u32, *mut Settings),
    provide_tool_programming_interface: unsafe extern "C" fn(u32, Actions),
    parse_args: unsafe extern "C" fn(c_int, *mut *mut c_char),
    finalize_library: unsafe extern "C" fn(),
    begin_parallel_for: Begin,
    end_parallel_for: End,
    begin_parallel_reduce: Begin,
    end_parallel_reduce: End,
    begin_parallel_scan: Begin,
    end_parallel_scan: End,
    begin_fence: Begin,
    end_fence: End,
    push_profile_region: unsafe extern "C" fn(Name),
    pop_profile_region: unsafe extern "C" fn(),
    allocate_data: Data,
    deallocate_data: Data,
    begin_deep_copy: unsafe extern "C" fn(SpaceHandle, Name, *const c_void, SpaceHandle, Name, *const c_void, u64),
    end_deep_copy: unsafe extern "C" fn(),
}

impl Callbacks {
    /// As Kokkos does, it opens only the first of the paths. A tool that chains reads the rest for itself.
    pub fn open(paths: &OsStr) -> Result<Self, String> {
        let path = paths.to_str().and_then(|paths| paths.split(';').next()).map_or(paths, OsStr::new);
        let refused = |why: &dyn std::fmt::Display| {
            format!("cannot load the tool {path:?}: {why}; set `KOKKOS_TOOLS_LIBS` to a connector's shared library")
        };
        // SAFETY: the user chose it, so its initialisers are trusted like any linked library's.
        let library = unsafe { open_globally(path) }.map_err(|error| refused(&error))?;
        Self::find(Box::leak(Box::new(library))).ok_or_else(|| refused(&"it has no `kokkosp_` function"))
    }
}

#[cfg(unix)]
unsafe fn open_globally(path: &OsStr) -> Result<Library, libloading::Error> {
    use libloading::os::unix;
    // SAFETY: the caller's promise.
    unsafe { unix::Library::open(Some(path), unix::RTLD_NOW | unix::RTLD_GLOBAL) }.map(Library::from)
}

#[cfg(not(unix))]
unsafe fn open_globally(path: &OsStr) -> Result<Library, libloading::Error> {
    // SAFETY: the caller's promise.
    unsafe { Library::new(path) }
}
