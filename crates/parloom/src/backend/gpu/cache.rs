//! Compiled kernels, kept on disk between runs.
//!
//! An entry is a checksum and then the code, in a file named after its key. The cache only saves time, so whatever
//! goes wrong with it is a miss.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

type Hash = sha2::digest::Output<Sha256>;

/// Far above any kernel's size. It bounds what a stray file can make us read.
const MAX_ENTRY_BYTES: u64 = 64 << 20;

/// A folder that any number of threads and processes may share.
#[derive(Debug)]
pub struct DiskCache {
    /// `None` if the cache is off.
    dir: Option<PathBuf>,
}

impl DiskCache {
    /// The folder that `PARLOOM_CACHE_DIR` names, or else one in the user's cache. An empty name turns it off.
    pub fn from_env() -> Self {
        Self::choose(std::env::var_os("PARLOOM_CACHE_DIR"), dirs::cache_dir())
    }

    fn choose(setting: Option<OsString>, user_cache: Option<PathBuf>) -> Self {
        let dir = match setting {
            Some(dir) => (!dir.is_empty()).then(|| dir.into()),
            None => user_cache.map(|dir| dir.join("parloom").join("kernels")),
        };
        Self { dir }
    }

    #[cfg(test)]
    pub fn at(dir: PathBuf) -> Self {
        Self { dir: Some(dir) }
    }

    /// The code that was stored for this compiler and source, if it is intact.
    pub fn get(&self, identity: &str, source: &str) -> Option<Vec<u8>> {
        let dir = self.dir.as_ref()?;
        let key = key(identity, source);
        let path = entry(dir, &key);
        // Look first: opening a FIFO would block.
        fs::metadata(&path).ok().filter(|found| found.is_file() && found.len() <= MAX_ENTRY_BYTES)?;
        let mut file = File::open(path).ok()?.take(MAX_ENTRY_BYTES);
        let (mut stored, mut code) = (Hash::default(), Vec::new());
        file.read_exact(&mut stored).ok()?;
        file.read_to_end(&mut code).ok()?;
        (stored == checksum(&key, &code)).then_some(code)
    }

    pub fn put(&self, identity: &str, source: &str, code: &[u8]) {
        if let Some(dir) = &self.dir {
            let _ = store(dir, &key(identity, source), code);
        }
    }
}

fn key(identity: &str, source: &str) -> Hash {
    let mut hasher = Sha256::new();
    for part in [identity, source] {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()
}

/// It covers the key, so that a sound entry under another's name does not pass.
fn checksum(key: &Hash, code: &[u8]) -> Hash {
    Sha256::new().chain_update(key).chain_update(code).finalize()
}

fn entry(dir: &Path, key: &Hash) -> PathBuf {
    dir.join(format!("{key:x}"))
}

/// The rename shows readers a whole entry or none. Nothing is flushed: the checksum catches what a crash leaves.
fn store(dir: &Path, key: &Hash, code: &[u8]) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    let path = entry(dir, key);
    // Process ids alone repeat across the nodes and containers that share a folder.
    let temporary = path.with_extension(format!("{:016x}.tmp", RandomState::new().hash_one(std::process::id())));
    let mut file = File::create_new(&temporary)?;
    let written = file.write_all(&checksum(key, code)).and_then(|()| file.write_all(code));
    drop(file);
    written.and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| {
        let _ = fs::remove_file(&temporary);
    })
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::path::PathBuf;

    use tempfile::TempDir;

    use super::{DiskCache, entry, key};

    /// An empty cache, and where it would keep the entry for `("id", "source")`.
    fn fresh() -> (TempDir, DiskCache, PathBuf) {
        let dir = TempDir::new().unwrap();
        let (cache, path) = (DiskCache::at(dir.path().into()), entry(dir.path(), &key("id", "source")));
        (dir, cache, path)
    }

    fn round_trips(cache: &DiskCache) -> bool {
        cache.put("id", "source", b"code");
        cache.get("id", "source").is_some_and(|code| code == b"code")
    }

    fn files_in(dir: &TempDir) -> usize {
        fs::read_dir(dir).unwrap().count()
    }

    #[test]
    fn the_setting_chooses_the_folder() {
        let dir = |setting: Option<&str>, user: Option<&str>| {
            DiskCache::choose(setting.map(From::from), user.map(From::from)).dir
        };
        assert_eq!(dir(Some("mine"), Some("user")), Some("mine".into()));
        assert_eq!(dir(None, Some("user")), Some("user/parloom/kernels".into()));
        assert_eq!(dir(Some(""), Some("user")), None);
        assert_eq!(dir(None, None), None);
        assert!(!round_trips(&DiskCache { dir: None }));
    }

    #[test]
    fn an_entry_belongs_to_one_compiler_and_source() {
        let dir = TempDir::new().unwrap();
        let cache = DiskCache::at(dir.path().join("not/yet/made"));
        assert!(round_trips(&cache));
        for (identity, source) in [("other", "source"), ("id", "other"), ("ids", "ource")] {
            assert_eq!(cache.get(identity, source), None);
        }
    }

    #[test]
    fn a_damaged_entry_misses_and_is_replaced() {
        let (_dir, cache, path) = fresh();
        assert!(round_trips(&cache));
        let sound = fs::read(&path).unwrap();
        for at in 0..sound.len() {
            let mut flipped = sound.clone();
            flipped[at] ^= 1;
            for damaged in [&sound[..at], &flipped, &[&sound[..], &[0]].concat()] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.get("id", "source"), None);
            }
        }
        assert!(round_trips(&cache));
    }

    #[test]
    fn a_misnamed_entry_misses() {
        let (dir, cache, path) = fresh();
        assert!(round_trips(&cache));
        fs::rename(path, entry(dir.path(), &key("id", "other"))).unwrap();
        assert_eq!(cache.get("id", "other"), None);
    }

    #[test]
    fn a_file_in_place_of_the_folder_misses() {
        let (_dir, _, file) = fresh();
        fs::write(&file, "mine").unwrap();
        assert!(!round_trips(&DiskCache::at(file.clone())));
        assert!(!round_trips(&DiskCache::at(file.join("below"))));
        assert_eq!(fs::read(file).unwrap(), b"mine");
    }

    #[test]
    fn a_folder_in_place_of_the_entry_misses_and_leaves_no_litter() {
        let (dir, cache, path) = fresh();
        fs::create_dir(path).unwrap();
        assert!(!round_trips(&cache));
        assert_eq!(files_in(&dir), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_fifo_in_place_of_the_entry_does_not_block() {
        let (_dir, cache, path) = fresh();
        assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
        assert_eq!(cache.get("id", "source"), None);
        assert!(round_trips(&cache));
    }

    #[cfg(unix)]
    #[test]
    fn a_huge_entry_is_not_read() {
        let (_dir, cache, path) = fresh();
        File::create(path).unwrap().set_len(1 << 36).unwrap();
        assert_eq!(cache.get("id", "source"), None);
        assert!(round_trips(&cache));
    }

    #[cfg(unix)]
    #[test]
    fn a_read_only_folder_still_serves() {
        use std::os::unix::fs::PermissionsExt;

        let (dir, cache, _) = fresh();
        assert!(round_trips(&cache));
        fs::set_permissions(&dir, fs::Permissions::from_mode(0o555)).unwrap();
        // Root may write there all the same.
        let writable = File::create(dir.path().join("probe")).is_ok();
        cache.put("id", "other", b"more");
        assert_eq!(cache.get("id", "other").is_some(), writable);
        assert_eq!(cache.get("id", "source").unwrap(), b"code");
        fs::set_permissions(&dir, fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[test]
    fn racing_writers_leave_one_whole_entry() {
        let (dir, cache, _) = fresh();
        std::thread::scope(|scope| {
            for writer in 0..4u8 {
                let cache = &cache;
                scope.spawn(move || {
                    for _ in 0..25 {
                        cache.put("id", "source", &[writer; 10_000]);
                        let code = cache.get("id", "source").unwrap();
                        assert_eq!(code, [code[0]; 10_000]);
                    }
                });
            }
        });
        assert_eq!(files_in(&dir), 1);
    }
}
