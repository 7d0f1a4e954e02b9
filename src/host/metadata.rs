//! A real file's metadata, in the loop's terms.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{FileType, RawMode};

use crate::event_loop::{FileInfo, Shape};

pub(super) fn shape_of(mode: RawMode, size: u64) -> Shape {
    match FileType::from_raw_mode(mode) {
        FileType::RegularFile => Shape::Regular { size },
        FileType::Directory => Shape::Directory,
        _ => Shape::Stream,
    }
}

pub(super) fn info_of(metadata: &Metadata) -> FileInfo {
    let modified_ms = (metadata.mtime() * 1000 + metadata.mtime_nsec() / 1_000_000).max(0) as u64;
    FileInfo {
        shape: shape_of(metadata.mode() as RawMode, metadata.len()),
        size: metadata.len(),
        mode: metadata.mode(),
        modified_ms,
    }
}

pub(super) fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let names = folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
