//! The embedder's files.

use std::ffi::OsString;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::embedder::{ask, ask_for};
use super::{Stream, current_dir};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Metadata {
    mode: u32,
    size: u64,
    modified_ms: i64,
    device: u64,
    inode: u64,
}

impl Metadata {
    pub fn len(&self) -> u64 {
        self.size
    }

    pub fn is_file(&self) -> bool {
        self.mode >> 12 == 0o10
    }

    pub fn is_dir(&self) -> bool {
        self.mode >> 12 == 0o04
    }

    pub fn is_symlink(&self) -> bool {
        self.mode >> 12 == 0o12
    }
}

pub(crate) trait MetadataExt {
    fn mode(&self) -> u32;
    fn mtime(&self) -> i64;
    fn mtime_nsec(&self) -> i64;
    fn dev(&self) -> u64;
    fn ino(&self) -> u64;
}

impl MetadataExt for Metadata {
    fn mode(&self) -> u32 {
        self.mode
    }

    fn mtime(&self) -> i64 {
        self.modified_ms.div_euclid(1000)
    }

    fn mtime_nsec(&self) -> i64 {
        self.modified_ms.rem_euclid(1000) * 1_000_000
    }

    fn dev(&self) -> u64 {
        self.device
    }

    fn ino(&self) -> u64 {
        self.inode
    }
}

fn bytes_of(path: &impl AsRef<Path>) -> &[u8] {
    path.as_ref().as_os_str().as_encoded_bytes()
}

pub(crate) fn metadata(path: impl AsRef<Path>) -> io::Result<Metadata> {
    ask_for("stat", bytes_of(&path), 0)
}

pub(crate) fn symlink_metadata(path: &Path) -> io::Result<Metadata> {
    ask_for("lstat", bytes_of(&path), 0)
}

pub(crate) fn metadata_of(stream: Stream) -> io::Result<Metadata> {
    ask_for("fstat", &[], stream as usize)
}

pub(crate) fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    ask_for::<String>("realpath", bytes_of(&path), 0).map(PathBuf::from)
}

pub(crate) fn read_link(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    ask_for::<String>("readlink", bytes_of(&path), 0).map(PathBuf::from)
}

pub(crate) fn absolute(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    if bytes_of(&path).is_empty() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    Ok(current_dir()?.join(path).components().collect())
}

pub(crate) fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    Ok(ask_for::<Vec<String>>("readdir", bytes_of(&folder), 0)?.into_iter().map(OsString::from).collect())
}

pub(crate) fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    open(path.as_ref(), isize::MAX as usize).map(Cursor::into_inner)
}

/// For a reader who stops after `most_bytes`.
pub(crate) fn open(path: &Path, most_bytes: usize) -> io::Result<Cursor<Vec<u8>>> {
    ask("readFile", bytes_of(&path), &[], most_bytes).map(Cursor::new)
}

pub(crate) fn write(path: &Path, text: &str) -> io::Result<()> {
    ask("writeFile", bytes_of(&path), text.as_bytes(), 0).map(drop)
}
