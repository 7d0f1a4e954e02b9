//! What worker threads do: calls to the file system, and jobs.

use std::fs::{self, File};
use std::io::{self, Read, Write};

use super::RealHost;
use crate::event_loop::{FileInfo, FileSystem, Job, Loop, Opaque, OpenFor, Profile, Shape};
use crate::host::metadata::{info_of, names_in, shape_of};
use crate::interrupt::Interrupt;

pub(super) struct Disk {
    /// Ends the jobs that are still running when the loop is gone.
    pub abandoned: Interrupt,
}

impl FileSystem for &Disk {
    type File = File;

    fn open(&mut self, path: &str, purpose: OpenFor) -> io::Result<File> {
        match purpose {
            OpenFor::Reading => File::open(path),
            OpenFor::Writing => File::create(path),
            OpenFor::Appending => File::options().append(true).create(true).open(path),
        }
    }

    fn shape(&mut self, file: &File) -> io::Result<Shape> {
        // The standard library asks by an empty path, which the kernel must first copy.
        let status = rustix::fs::fstat(file)?;
        Ok(shape_of(status.st_mode, status.st_size as u64))
    }

    fn read(&mut self, file: &mut File, into: &mut [u8]) -> io::Result<usize> {
        file.read(into)
    }

    fn write(&mut self, file: &mut File, data: &[u8]) -> io::Result<usize> {
        file.write(data)
    }

    fn stat(&mut self, path: &str) -> io::Result<FileInfo> {
        fs::metadata(path).map(|metadata| info_of(&metadata))
    }

    fn remove(&mut self, path: &str) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn access(&mut self, path: &str, mode: u32) -> io::Result<()> {
        Ok(rustix::fs::access(path, rustix::fs::Access::from_bits_truncate(mode as _))?)
    }

    fn list(&mut self, path: &str) -> io::Result<Vec<String>> {
        names_in(path.as_ref())
    }

    fn run_job(&mut self, job: &Job) -> io::Result<Opaque> {
        let host = RealHost::new(1, self.abandoned.clone())?;
        Ok(job.run(|| Box::new(Loop::new(host, Profile::default())), &self.abandoned).0.clone())
    }
}
