//! The system itself.

pub(crate) use std::env::{args_os, current_dir, current_exe, var, vars_os};
use std::ffi::OsString;
use std::fs::File;
pub(crate) use std::fs::{Metadata, canonicalize, metadata, read, read_link, symlink_metadata, write};
use std::io;
pub(crate) use std::io::{stdin, stdout};
use std::os::fd::AsFd;
pub(crate) use std::os::unix::fs::MetadataExt;
use std::path::Path;
pub(crate) use std::path::absolute;
pub(crate) use std::process::id as process_id;
pub(crate) use std::time::Instant;
use std::time::{Duration, SystemTime};

#[cfg(feature = "javascript")]
pub(crate) use oxc_resolver::FileSystemOs as Disk;

/// For a reader who stops after `_most_bytes`.
pub(crate) fn open(path: &Path, _most_bytes: usize) -> io::Result<File> {
    File::open(path)
}

pub(crate) fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
}

pub(crate) fn metadata_of(stream: impl AsFd) -> io::Result<Metadata> {
    File::from(stream.as_fd().try_clone_to_owned()?).metadata()
}

/// Standard input, unless that is a terminal.
pub(crate) fn piped_input() -> Option<impl io::Read> {
    (!io::IsTerminal::is_terminal(&stdin())).then(|| super::Blocking(stdin()))
}

/// The processor's architecture, and how many threads it runs at once.
pub(crate) fn machine() -> (String, usize) {
    (std::env::consts::ARCH.to_owned(), std::thread::available_parallelism().map_or(1, usize::from))
}

pub(crate) fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

#[cfg(feature = "javascript")]
pub(crate) fn fill_randomly(bytes: &mut [u8]) -> io::Result<()> {
    getrandom::fill(bytes).map_err(|error| io::Error::other(error.to_string()))
}

pub(crate) fn kind_of(error: &io::Error) -> io::ErrorKind {
    error.kind()
}

pub(crate) fn describe(error: &io::Error) -> String {
    error.to_string()
}
