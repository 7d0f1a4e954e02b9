//! The program's standard output, buffered, and evloop's own words, kept in order with it.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::{Flow, Stop};

const CAPACITY: usize = 32 * 1024;
/// How long a program that never sleeps may keep a line to itself.
const PATIENCE: Duration = Duration::from_millis(20);

pub(crate) struct Output {
    buffer: Vec<u8>,
    stdout: Box<dyn Write>,
    stderr: Box<dyn Write>,
    last_flush: Instant,
    failure: Option<io::Error>,
    /// Whether reports for standard error may use colour.
    pub colour: bool,
}

impl Output {
    pub fn new(stdout: Box<dyn Write>, stderr: Box<dyn Write>, colour: bool) -> Self {
        Self { buffer: Vec::new(), stdout, stderr, last_flush: Instant::now(), failure: None, colour }
    }

    pub fn print(&mut self, text: &[u8]) -> Flow {
        self.buffer.extend_from_slice(text);
        if self.buffer.len() >= CAPACITY { self.flush() } else { Ok(()) }
    }

    pub fn print_error(&mut self, text: &str) {
        // A failure of stdout is remembered, and one of stderr has nowhere to go.
        _ = self.flush();
        _ = self.stderr.write_all(text.as_bytes());
    }

    pub fn flush(&mut self) -> Flow {
        if !self.buffer.is_empty() && self.failure.is_none() {
            self.failure = self.stdout.write_all(&self.buffer).and_then(|()| self.stdout.flush()).err();
            self.last_flush = Instant::now();
        }
        self.buffer.clear();
        if self.failure.is_some() { Err(Stop::OutputFailed) } else { Ok(()) }
    }

    pub(super) fn flush_if_stale(&mut self) -> Flow {
        if !self.buffer.is_empty() && self.last_flush.elapsed() > PATIENCE { self.flush() } else { Ok(()) }
    }

    /// Tells whether all output arrived. A reader that has had enough is no failure.
    pub(super) fn close(&mut self) -> bool {
        _ = self.flush();
        let failure = self.failure.as_ref().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        let Some(error) = failure else { return true };
        _ = writeln!(self.stderr, "error: cannot write to standard output: {error}");
        false
    }
}
