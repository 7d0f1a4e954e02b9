//! A real file's metadata, in the loop's terms.

use std::io;
use std::path::Path;

use crate::event_loop::{FileInfo, Shape};
use crate::system::{self, Metadata, MetadataExt};

/// The kind of a file is in the top four bits of its mode.
pub(super) fn shape_of(mode: impl Into<u32>, size: u64) -> Shape {
    match mode.into() >> 12 {
        0o10 => Shape::Regular { size },
        0o04 => Shape::Directory,
        _ => Shape::Stream,
    }
}

pub(super) fn info_of(metadata: &Metadata) -> FileInfo {
    let modified_ms = (metadata.mtime() * 1000 + metadata.mtime_nsec() / 1_000_000).max(0) as u64;
    FileInfo {
        shape: shape_of(metadata.mode(), metadata.len()),
        size: metadata.len(),
        mode: metadata.mode(),
        modified_ms,
    }
}

pub(super) fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut names: Vec<_> =
        system::names_in(folder)?.iter().map(|name| name.to_string_lossy().into_owned()).collect();
    names.sort();
    Ok(names)
}
