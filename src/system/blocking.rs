//! Standard streams that another process may have made non-blocking.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;

use rustix::event::{PollFd, PollFlags};

/// A stream that waits until it is ready, even if another process has set `O_NONBLOCK` on it. Clearing
/// that flag would clear it for the other process too.
pub(crate) struct Blocking<S>(pub S);

impl<S: AsFd> Blocking<S> {
    fn retry<T>(&mut self, ready: PollFlags, mut call: impl FnMut(&mut S) -> io::Result<T>) -> io::Result<T> {
        loop {
            match call(&mut self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    rustix::io::retry_on_intr(|| {
                        rustix::event::poll(&mut [PollFd::new(&self.0, ready)], None)
                    })?;
                }
                result => return result,
            }
        }
    }
}

impl<S: AsFd + Read> Read for Blocking<S> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.retry(PollFlags::IN, |stream| stream.read(into))
    }
}

impl<S: AsFd + Write> Write for Blocking<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(PollFlags::OUT, |stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.retry(PollFlags::OUT, S::flush)
    }
}
