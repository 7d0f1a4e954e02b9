//! What a pool thread needs from its host.

use std::io;

use super::{Job, Opaque};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Regular { size: u64 },
    Directory,
    Stream,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FileInfo {
    pub shape: Shape,
    pub size: u64,
    pub mode: u32,
    /// Since 1970.
    pub modified_ms: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OpenFor {
    Reading,
    Writing,
    Appending,
}

/// The system calls that trips are made of. Dropping a file closes it.
pub(crate) trait FileSystem {
    type File;

    fn open(&mut self, path: &str, purpose: OpenFor) -> io::Result<Self::File>;
    fn shape(&mut self, file: &Self::File) -> io::Result<Shape>;
    fn read(&mut self, file: &mut Self::File, into: &mut [u8]) -> io::Result<usize>;
    fn write(&mut self, file: &mut Self::File, data: &[u8]) -> io::Result<usize>;
    fn stat(&mut self, path: &str) -> io::Result<FileInfo>;
    fn remove(&mut self, path: &str) -> io::Result<()>;
    fn access(&mut self, path: &str, mode: u32) -> io::Result<()>;
    /// In order.
    fn list(&mut self, path: &str) -> io::Result<Vec<String>>;
    fn run_job(&mut self, job: &Job) -> io::Result<Opaque>;
}
