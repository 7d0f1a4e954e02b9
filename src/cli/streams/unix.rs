//! The process's own streams.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;

use anstream::{AutoStream, ColorChoice};
use rustix::event::{PollFd, PollFlags};

/// A stream that waits until it is ready, even if another process has set `O_NONBLOCK` on it. Clearing
/// that flag would clear it for the other process too.
pub(in crate::cli) struct Blocking<S>(S);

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

pub(in crate::cli) fn stdin() -> Blocking<io::Stdin> {
    Blocking(io::stdin())
}

pub(in crate::cli) fn stdout() -> Blocking<io::Stdout> {
    Blocking(io::stdout())
}

pub(in crate::cli) fn stderr() -> Blocking<io::Stderr> {
    Blocking(io::stderr())
}

/// Follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
pub(in crate::cli) fn errors_have_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

pub(super) fn output_has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

pub(super) fn terminal_width() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0))
}
