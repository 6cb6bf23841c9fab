//! From a launch to a GPU's code, by way of the disk cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use parloom_compiler::emit::{self, Options, Source};
use parloom_compiler::fusion;
use parloom_compiler::schedule::{Launch, Schedule};

use super::cache::DiskCache;
use super::driver::Compiler;
use crate::error::{Error, ErrorKind, Result};

pub fn generate(
    compiler: &dyn Compiler,
    label: &str,
    launch: Launch<'_>,
    schedule: Schedule,
    specialise: bool,
) -> Source {
    dumped(emit::generate(launch, &Options { dialect: compiler.dialect(), schedule, specialise, label }))
}

pub fn fuse(compiler: &dyn Compiler, source: Source) -> Source {
    dumped(fusion::fuse(source, compiler.dialect()))
}

fn dumped(source: Source) -> Source {
    if let Some(folder) = std::env::var_os("PARLOOM_DUMP_DIR").filter(|folder| !folder.is_empty()) {
        let mut hasher = DefaultHasher::new();
        source.text.hash(&mut hasher);
        let path = Path::new(&folder).join(format!("{}-{:016x}.c", source.entry, hasher.finish()));
        if let Err(error) = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, &source.text)) {
            eprintln!("parloom: warning: cannot write {}: {error}", path.display());
        }
    }
    source
}

/// Hands the source's code to `load`. Cached code that does not load is compiled again.
pub fn build<T>(compiler: &dyn Compiler, source: &Source, load: impl Fn(&[u8]) -> Result<T>) -> Result<T> {
    let (cache, identity) = (DiskCache::from_env(), compiler.identity());
    if let Some(loaded) = cache.get(identity, &source.text).and_then(|code| load(&code).ok()) {
        return Ok(loaded);
    }
    let code = compiler.compile(&source.text).map_err(|log| {
        let message = format!(
            "the device's compiler refused it; set `PARLOOM_DUMP_DIR` to see its source, and report both:\n{log}"
        );
        Error::new(ErrorKind::Driver, message)
    })?;
    cache.put(identity, &source.text, &code);
    load(&code)
}
