//! The real disk as a simulated run sees it: each thing is looked at once, and never changed.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::event_loop::FileInfo;
use crate::host::metadata::{info_of, names_in};

/// Its clones share what they have seen.
#[derive(Debug, Clone, Default)]
pub(super) struct Disk(Arc<Mutex<FxHashMap<String, Arc<Entry>>>>);

#[derive(Debug)]
pub(super) struct Entry {
    /// The same for every spelling of the path.
    pub place: PathBuf,
    pub info: Result<FileInfo, i32>,
    /// Whether a file could be made here.
    pub has_folder: bool,
    names: OnceLock<Result<Vec<String>, i32>>,
    contents: OnceLock<Result<Arc<Vec<u8>>, i32>>,
}

impl Disk {
    pub fn look_up(&self, path: &str) -> Arc<Entry> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(entries.entry(path.to_owned()).or_insert_with(|| Arc::new(Entry::new(path))))
    }
}

impl Entry {
    fn new(name: &str) -> Self {
        // A fuzzer makes up paths, and must neither wander over the disk nor depend on it.
        let path = Path::new(if cfg!(fuzzing) && name != "." { "no such file" } else { name });
        let in_folder = || {
            let whole = std::path::absolute(path).ok()?;
            let folder = whole.parent()?.canonicalize().ok().filter(|folder| folder.is_dir())?;
            Some(folder.join(whole.file_name()?))
        };
        let place = path.canonicalize().ok().or_else(in_folder);
        Self {
            info: path.metadata().map(|metadata| info_of(&metadata)).map_err(number_of),
            has_folder: place.is_some(),
            place: place.unwrap_or_else(|| path.to_owned()),
            names: OnceLock::new(),
            contents: OnceLock::new(),
        }
    }

    pub fn names(&self) -> Result<Vec<String>, i32> {
        self.names.get_or_init(|| names_in(&self.place).map_err(number_of)).clone()
    }

    pub fn contents(&self) -> Result<Arc<Vec<u8>>, i32> {
        self.contents.get_or_init(|| std::fs::read(&self.place).map(Arc::new).map_err(number_of)).clone()
    }
}

fn number_of(error: io::Error) -> i32 {
    error.raw_os_error().unwrap_or(libc::EINVAL)
}
