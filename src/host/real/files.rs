//! The file system calls that worker threads make.

use std::fs::File;
use std::io::{self, Read};

use crate::event_loop::{FileSystem, Shape};

pub(super) struct Disk;

impl FileSystem for Disk {
    type File = File;

    fn open(&mut self, path: &str) -> io::Result<File> {
        File::open(path)
    }

    fn shape(&mut self, file: &File) -> io::Result<Shape> {
        let metadata = file.metadata()?;
        Ok(match metadata.file_type() {
            kind if kind.is_file() => Shape::Regular { size: metadata.len() },
            kind if kind.is_dir() => Shape::Directory,
            _ => Shape::Stream,
        })
    }

    fn read(&mut self, file: &mut File, into: &mut [u8]) -> io::Result<usize> {
        file.read(into)
    }
}
