//! The embedder's files, for the search for a module.

use std::io;
use std::path::{Path, PathBuf};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};

use super::files::{self, Metadata};

pub(crate) struct Disk;

fn kind_of(metadata: Metadata) -> FileMetadata {
    FileMetadata::new(metadata.is_file(), metadata.is_dir(), metadata.is_symlink())
}

impl FileSystem for Disk {
    fn new() -> Self {
        Self
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        files::read(path)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(files::read(path)?).map_err(|_| io::ErrorKind::InvalidData.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        files::metadata(path).map(kind_of)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        files::symlink_metadata(path).map(kind_of)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(files::read_link(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        files::canonicalize(path)
    }
}
