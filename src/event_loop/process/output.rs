//! The program's standard output, buffered, and evloop's own words, kept in order with it.

use std::io::{self, Write};
use std::time::Duration;

use super::{Flow, Stop};
use crate::system::Instant;

const CAPACITY: usize = 32 * 1024;
/// How long a program that never sleeps may keep a line to itself.
const PATIENCE: Duration = Duration::from_millis(20);
/// Until its next tick, Node keeps all that it could not write, at about this cost for each write.
/// So an endless loop with no reader ends only when memory does. evloop ends it then too, quietly.
const BYTES_PER_LOST_WRITE: usize = 100;
const MOST_BYTES_LOST: usize = 1 << 30;

pub(crate) struct Output {
    buffer: Vec<u8>,
    stdout: Box<dyn Write>,
    stderr: Box<dyn Write>,
    last_flush: Option<Instant>,
    /// Whether the reader of the pipe has gone.
    pub stdout_is_broken: bool,
    pub stderr_is_broken: bool,
    /// Since the program last waited.
    bytes_lost: usize,
    /// `console.log` ignores only the first `EPIPE` that the stream emits.
    has_ignored_epipe: bool,
    failure: Option<io::Error>,
    /// Whether reports for standard error may use colour.
    pub colour: bool,
}

impl Output {
    pub fn new(stdout: Box<dyn Write>, stderr: Box<dyn Write>, colour: bool) -> Self {
        Self {
            buffer: Vec::new(),
            stdout,
            stderr,
            last_flush: None,
            stdout_is_broken: false,
            stderr_is_broken: false,
            bytes_lost: 0,
            has_ignored_epipe: false,
            failure: None,
            colour,
        }
    }

    pub fn print(&mut self, text: &[u8]) -> Flow {
        if !self.stdout_is_broken {
            // The first line after a pause goes out at once, to learn whether the reader is still there.
            let follows_pause = self.buffer.is_empty() && self.is_stale();
            self.buffer.extend_from_slice(text);
            if follows_pause || self.buffer.len() >= CAPACITY {
                self.send()?;
            }
        }
        match (self.stdout_is_broken, self.has_ignored_epipe) {
            (false, _) => Ok(()),
            (true, false) => self.lose(text),
            (true, true) => self.fail_with_epipe(),
        }
    }

    /// Counts a write that has no reader.
    pub fn lose(&mut self, text: &[u8]) -> Flow {
        self.bytes_lost += text.len() + BYTES_PER_LOST_WRITE;
        if self.bytes_lost > MOST_BYTES_LOST { Err(Stop::OutputFailed) } else { Ok(()) }
    }

    #[cold]
    fn fail_with_epipe(&mut self) -> Flow {
        self.failure = Some(io::Error::new(io::ErrorKind::BrokenPipe, "EPIPE, its reader has gone"));
        Err(Stop::OutputFailed)
    }

    pub fn print_error(&mut self, text: impl AsRef<[u8]>) {
        // A failure of stdout is remembered, and one of stderr has nowhere to go.
        _ = self.send();
        self.stderr_is_broken = self.stderr.write_all(text.as_ref()).is_err_and(|error| is_epipe(&error));
    }

    /// For when the program is about to wait.
    pub fn flush(&mut self) -> Flow {
        self.has_ignored_epipe |= std::mem::take(&mut self.bytes_lost) > 0;
        self.send()
    }

    fn send(&mut self) -> Flow {
        if !self.buffer.is_empty() && self.failure.is_none() {
            self.failure = self.stdout.write_all(&self.buffer).and_then(|()| self.stdout.flush()).err();
            self.stdout_is_broken = self.failure.take_if(|error| is_epipe(error)).is_some();
            self.last_flush = Some(Instant::now());
        }
        self.buffer.clear();
        if self.failure.is_some() { Err(Stop::OutputFailed) } else { Ok(()) }
    }

    fn is_stale(&self) -> bool {
        self.last_flush.is_none_or(|then| then.elapsed() > PATIENCE)
    }

    pub(super) fn flush_if_stale(&mut self) -> Flow {
        if !self.buffer.is_empty() && self.is_stale() { self.send() } else { Ok(()) }
    }

    /// Tells whether the output has not failed.
    pub(super) fn close(&mut self) -> bool {
        _ = self.send();
        let Some(error) = &self.failure else { return true };
        _ = writeln!(self.stderr, "error: cannot write to standard output: {error}");
        false
    }
}

fn is_epipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
