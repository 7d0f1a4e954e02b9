//! What a pool thread needs from its host.

use std::io;

use super::{Opaque, Reply, Work};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum OpenFor {
    Reading,
    Writing,
    Appending,
    /// Writing a file that must not exist yet.
    Creating,
    /// Writing into a file that must exist, and keeps its contents.
    Updating,
}

/// The system calls that trips are made of. Dropping a file closes it.
pub(crate) trait FileSystem {
    type File;

    fn open(&mut self, path: &str, purpose: OpenFor) -> io::Result<Self::File>;
    fn shape(&mut self, file: &Self::File) -> io::Result<Shape>;
    /// Takes a file that has just been opened and gives all of it, if it is small and can be had in one call.
    fn read_at_once(&mut self, _file: &mut Option<Self::File>, _max_bytes: usize) -> Option<Vec<u8>> {
        None
    }
    fn read(&mut self, file: &mut Self::File, into: &mut [u8]) -> io::Result<usize>;
    fn write(&mut self, file: &mut Self::File, data: &[u8]) -> io::Result<usize>;
    fn seek(&mut self, file: &mut Self::File, position: u64) -> io::Result<()>;
    fn stat_link(&mut self, path: &str) -> io::Result<FileInfo>;
    fn make_folder(&mut self, path: &str, mode: u32) -> io::Result<()>;
    fn remove_folder(&mut self, path: &str) -> io::Result<()>;
    fn rename(&mut self, path: &str, dest: &str) -> io::Result<()>;
    fn stat(&mut self, path: &str) -> io::Result<FileInfo>;
    fn remove(&mut self, path: &str) -> io::Result<()>;
    fn access(&mut self, path: &str, mode: u32) -> io::Result<()>;
    /// In order.
    fn list(&mut self, path: &str) -> io::Result<Vec<String>>;
    /// Gives [`Reply::Input`].
    fn read_input(&mut self, earlier_pieces: usize) -> io::Result<Reply>;
    fn run_work(&mut self, job: &Work) -> io::Result<Opaque>;
}
