//! What worker threads do: calls to the file system, and jobs.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::DirBuilderExt;
use std::sync::mpsc::channel;

use super::{BUSY_SLICE, RealHost};
use crate::event_loop::{
    Call, FileInfo, FileSystem, Loop, Opaque, OpenFor, Profile, Reply, Request, Shape, SystemError,
    UNKNOWN_SIZE_CHUNK, Work,
};
use crate::host::metadata::{info_of, names_in, shape_of};
use crate::limits::Interrupt;
use crate::system::Blocking;

pub(super) struct Disk {
    /// Ends the jobs and reads that are still running when the loop is gone.
    abandoned: Interrupt,
    /// A worker closes this once it has handed over the result.
    pub finished_with: Cell<Option<File>>,
}

impl Disk {
    pub fn new(abandoned: Interrupt) -> Self {
        Self { abandoned, finished_with: Cell::new(None) }
    }
}

/// Makes a synchronous call. A pipe or a device may block for ever, so another thread waits for it,
/// and is left behind at an interrupt.
pub(super) fn perform(request: Request<File>, interrupt: &Interrupt) -> Result<Reply, SystemError> {
    let is_stream = |path| fs::metadata(path).is_ok_and(|metadata| info_of(&metadata).shape == Shape::Stream);
    if !matches!(request.call(), Call::Read { path, .. } | Call::Write { path, .. } if is_stream(path)) {
        return request.run_whole(&mut &Disk::new(interrupt.clone()));
    }
    let (noun, abandoned, (sender, results)) = (request.call().noun(), Interrupt::default(), channel());
    let failed = |error| SystemError::new(&error, noun);
    let disk = Disk::new(abandoned.clone());
    let call = move || _ = sender.send(request.run_whole(&mut &disk));
    std::thread::Builder::new().name("evloop-blocking".to_owned()).spawn(call).map_err(failed)?;
    loop {
        if let Ok(result) = results.recv_timeout(BUSY_SLICE) {
            return result;
        }
        interrupt.check().inspect_err(|_| abandoned.request()).map_err(failed)?;
    }
}

impl FileSystem for &Disk {
    type File = File;

    fn open(&mut self, path: &str, purpose: OpenFor) -> io::Result<File> {
        match purpose {
            OpenFor::Reading => File::open(path),
            OpenFor::Writing => File::create(path),
            OpenFor::Appending => File::options().append(true).create(true).open(path),
            OpenFor::Creating => File::create_new(path),
            OpenFor::Updating => File::options().read(true).write(true).open(path),
        }
    }

    fn shape(&mut self, file: &File) -> io::Result<Shape> {
        // The standard library asks by an empty path, which the kernel must first copy.
        let status = rustix::fs::fstat(file)?;
        Ok(shape_of(status.st_mode, status.st_size as u64))
    }

    /// It saves asking for the size. With a position and `NOWAIT`, a pipe, a terminal and a file in `/proc` all
    /// refuse the call. A file that is only partly in the cache gives whole pages, so any other count is all of it.
    #[cfg(target_os = "linux")]
    fn read_at_once(&mut self, file: &mut Option<File>, max_bytes: usize) -> Option<Vec<u8>> {
        const SMALLEST_PAGE: usize = 4096;
        thread_local!(static BUFFER: std::cell::RefCell<Vec<u8>> = vec![0; 4 * SMALLEST_PAGE].into());
        let data = BUFFER.with_borrow_mut(|buffer| {
            let flags = rustix::io::ReadWriteFlags::NOWAIT;
            let count =
                rustix::io::preadv2(file.as_ref()?, &mut [io::IoSliceMut::new(buffer)], 0, flags).ok()?;
            (count % SMALLEST_PAGE != 0 && count <= max_bytes).then(|| buffer[..count].to_vec())
        })?;
        self.finished_with.set(file.take());
        Some(data)
    }

    fn read(&mut self, file: &mut File, into: &mut [u8]) -> io::Result<usize> {
        self.abandoned.check()?;
        file.read(into)
    }

    fn write(&mut self, file: &mut File, data: &[u8]) -> io::Result<usize> {
        file.write(data)
    }

    fn seek(&mut self, file: &mut File, position: u64) -> io::Result<()> {
        file.seek(SeekFrom::Start(position)).map(drop)
    }

    fn stat_link(&mut self, path: &str) -> io::Result<FileInfo> {
        fs::symlink_metadata(path).map(|metadata| info_of(&metadata))
    }

    fn make_folder(&mut self, path: &str, mode: u32) -> io::Result<()> {
        fs::DirBuilder::new().mode(mode).create(path)
    }

    fn remove_folder(&mut self, path: &str) -> io::Result<()> {
        fs::remove_dir(path)
    }

    fn rename(&mut self, path: &str, dest: &str) -> io::Result<()> {
        fs::rename(path, dest)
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

    fn read_input(&mut self, _: usize) -> io::Result<Reply> {
        let mut data = vec![0; UNKNOWN_SIZE_CHUNK];
        let count = Blocking(io::stdin()).read(&mut data)?;
        data.truncate(count);
        Ok(Reply::Input { data, may_vary: true })
    }

    fn run_work(&mut self, job: &Work) -> io::Result<Opaque> {
        let host = RealHost::beside_the_loop(1, self.abandoned.clone())?;
        Ok(job.run(|| Box::new(Loop::new(host, Profile::default())), &self.abandoned)?.outcome.clone())
    }
}
