//! The real disk as a simulated run sees it: each thing is looked at once, and never changed.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::event_loop::FileInfo;
use crate::host::metadata::{info_of, names_in};
use crate::system;

/// Its clones share what they have seen.
#[derive(Debug, Clone, Default)]
pub(super) struct Disk(Arc<Seen>);

#[derive(Debug, Default)]
struct Seen {
    entries: Mutex<FxHashMap<String, Arc<Entry>>>,
    bytes: AtomicUsize,
}

#[derive(Debug)]
pub(super) struct Entry {
    /// The same for every spelling of the path, if it exists.
    pub place: PathBuf,
    pub info: Result<FileInfo, i32>,
    /// If it is a symbolic link: that of the link itself, and where it points.
    pub link: Option<(FileInfo, PathBuf)>,
    names: OnceLock<Result<Vec<String>, i32>>,
    contents: OnceLock<Result<Arc<Vec<u8>>, i32>>,
}

impl Disk {
    pub fn look_up(&self, path: &str) -> Arc<Entry> {
        let mut entries = self.0.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = entries.get(path) {
            return Arc::clone(known);
        }
        let entry = Arc::new(Entry::new(path));
        self.count(size_of::<Entry>() + path.len() + entry.place.as_os_str().len());
        entries.insert(path.to_owned(), Arc::clone(&entry));
        entry
    }

    pub fn contents(&self, entry: &Entry) -> Result<Arc<Vec<u8>>, i32> {
        let read = || system::read(&entry.place).inspect(|data| self.count(data.len()));
        entry.contents.get_or_init(|| read().map(Arc::new).map_err(number_of)).clone()
    }

    /// The memory that all it has seen takes.
    pub fn bytes(&self) -> usize {
        self.0.bytes.load(Ordering::Relaxed)
    }

    fn count(&self, bytes: usize) {
        self.0.bytes.fetch_add(bytes, Ordering::Relaxed);
    }
}

impl Entry {
    fn new(name: &str) -> Self {
        // A fuzzer makes up paths, and must neither wander over the disk nor depend on it.
        let path = Path::new(if cfg!(fuzzing) && name != "." { "no such file" } else { name });
        let link = system::symlink_metadata(path).ok().filter(|metadata| metadata.is_symlink());
        Self {
            info: system::metadata(path).map(|metadata| info_of(&metadata)).map_err(number_of),
            link: link.map(|metadata| info_of(&metadata)).zip(system::read_link(path).ok()),
            place: system::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
            names: OnceLock::new(),
            contents: OnceLock::new(),
        }
    }

    pub fn names(&self) -> Result<Vec<String>, i32> {
        self.names.get_or_init(|| names_in(&self.place).map_err(number_of)).clone()
    }
}

fn number_of(error: io::Error) -> i32 {
    error.raw_os_error().unwrap_or(libc::EINVAL)
}
