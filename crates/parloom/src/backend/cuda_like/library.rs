//! Finding a vendor's library at run time, and its functions.

use std::env;
use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};

use libloading::Library;

/// Opens a library for good: they start threads and exit handlers that would outlive their code.
pub fn open(name: &Path) -> Result<&'static Library, libloading::Error> {
    // SAFETY: the name is the vendor's or the user's choice, so its initialisers are trusted like any linked library's.
    unsafe { Library::new(name.as_os_str()) }.map(|library| &*Box::leak(Box::new(library)))
}

/// Gives `None` if nothing is there, and the reason if what is there does not load.
pub fn open_if_present(path: &Path) -> Result<Option<&'static Library>, String> {
    match open(path) {
        Ok(library) => Ok(Some(library)),
        Err(error) if path.is_absolute() && path.exists() => Err(format!("it does not load ({error})")),
        Err(_) => Ok(None),
    }
}

/// Copies a text that a library owns.
///
/// # Safety
/// `text` is null or a C string.
pub unsafe fn owned(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise, with null ruled out.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// The text that a library left in a buffer of ours.
pub fn text(buffer: &[u8]) -> String {
    CStr::from_bytes_until_nul(buffer).unwrap_or_default().to_string_lossy().into_owned()
}

/// The path in an environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// What a library is called, best first, and the folders of an installation that may hold it.
pub struct Places {
    pub names: &'static [&'static str],
    pub folders: &'static [&'static str],
}

impl Places {
    /// The file, or the names in the folder. Absolute, so that the loader does not search for it elsewhere.
    pub fn at(&self, path: &Path) -> Vec<PathBuf> {
        let Ok(path) = std::path::absolute(path) else { return Vec::new() };
        if path.is_dir() { self.names.iter().map(|name| path.join(name)).collect() } else { vec![path] }
    }

    /// Bare names for the loader to search for, then the installations' folders.
    pub fn usual(&self, roots: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
        let mut places: Vec<_> = self.names.iter().map(PathBuf::from).collect();
        for root in roots {
            places.extend(self.folders.iter().flat_map(|folder| self.at(&root.join(folder))));
        }
        places
    }
}

/// A function of a library, with the name to report when it fails.
pub struct Symbol<F> {
    pub name: &'static str,
    pub call: F,
}

impl<F: Copy> Symbol<F> {
    /// # Safety
    /// `F` is the function's type.
    pub unsafe fn find(library: &'static Library, name: &'static str) -> Result<Self, &'static str> {
        // SAFETY: the caller's promise, and the library is never unloaded.
        unsafe { library.get::<F>(name.as_bytes()) }.map(|found| Self { name, call: *found }).map_err(|_| name)
    }
}

/// Declares a table of functions. Its `resolve` gives the table, or the name of a function that the library lacks.
///
/// The fields are named as the functions are, unless the table is `named by` a struct that each vendor fills in.
macro_rules! table {
    ($(#[$doc:meta])* $table:ident $(named by $names:ident)? { $($functions:tt)* }) => {
        $crate::backend::cuda_like::library::table!(@struct $(#[$doc])* $table { $($functions)* });
        $crate::backend::cuda_like::library::table!(@resolve $table $($names)? { $($functions)* });
    };
    (@struct $(#[$doc:meta])* $table:ident { $(fn $name:ident($($parameter:ty),*) -> $result:ty;)* }) => {
        $(#[$doc])*
        #[allow(non_snake_case)]
        pub struct $table {
            $(pub $name: $crate::backend::cuda_like::library::Symbol<
                unsafe extern "C" fn($($parameter),*) -> $result
            >,)*
        }
    };
    (@resolve $table:ident { $(fn $name:ident $parameters:tt -> $result:ty;)* }) => {
        impl $table {
            pub fn resolve(library: &'static libloading::Library) -> Result<Self, &'static str> {
                use $crate::backend::cuda_like::library::Symbol;
                // SAFETY: each field has the header's signature.
                unsafe { Ok(Self { $($name: Symbol::find(library, stringify!($name))?,)* }) }
            }
        }
    };
    (@resolve $table:ident $names:ident { $(fn $name:ident $parameters:tt -> $result:ty;)* }) => {
        /// What one vendor calls each function. It has to have the table's signature.
        pub struct $names {
            $(pub $name: &'static str,)*
        }

        impl $table {
            pub fn resolve(library: &'static libloading::Library, names: &$names) -> Result<Self, &'static str> {
                use $crate::backend::cuda_like::library::Symbol;
                // SAFETY: each field has the signature in both vendors' headers.
                unsafe { Ok(Self { $($name: Symbol::find(library, names.$name)?,)* }) }
            }
        }
    };
}
pub(in crate::backend) use table;
