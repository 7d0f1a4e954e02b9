//! The embedder's clock, standard streams, arguments and environment.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::embedder::{ask, ask_for, now};
use super::{describe, kind_of};

/// Asked for afresh each time, since one instance may perform many commands.
#[derive(Default, Deserialize)]
struct Process {
    arguments: Vec<String>,
    variables: Vec<(String, String)>,
    executable: String,
    id: u32,
    machine: (String, usize),
}

fn process() -> Process {
    ask_for("process", &[], 0).unwrap_or_default()
}

pub(crate) fn args_os() -> impl Iterator<Item = OsString> {
    process().arguments.into_iter().map(OsString::from)
}

pub(crate) fn vars_os() -> impl Iterator<Item = (String, String)> {
    process().variables.into_iter()
}

pub(crate) fn var(name: &str) -> Result<String, std::env::VarError> {
    vars_os().find(|(own, _)| own == name).map(|(_, value)| value).ok_or(std::env::VarError::NotPresent)
}

pub(crate) fn current_dir() -> io::Result<PathBuf> {
    super::canonicalize(".")
}

pub(crate) fn current_exe() -> io::Result<PathBuf> {
    Ok(process().executable.into())
}

pub(crate) fn process_id() -> u32 {
    process().id
}

pub(crate) fn machine() -> (String, usize) {
    process().machine
}

/// Only the real host asks for true randomness.
pub(crate) fn fill_randomly(_: &mut [u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn since_epoch() -> Duration {
    Duration::from_secs_f64(now() / 1000.0)
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(since_epoch())
    }

    pub fn elapsed(&self) -> Duration {
        since_epoch().saturating_sub(self.0)
    }
}

/// By its descriptor.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Stdin,
    Stdout,
    Stderr,
}

pub(crate) fn stdin() -> Stream {
    Stream::Stdin
}

/// Standard input, unless that is a terminal.
pub(crate) fn piped_input() -> Option<impl Read> {
    stdin().columns().is_none().then(stdin)
}

pub(crate) fn stdout() -> Stream {
    Stream::Stdout
}

pub(crate) fn stderr() -> Stream {
    Stream::Stderr
}

impl Stream {
    /// `None` unless it is a terminal.
    pub fn columns(self) -> Option<usize> {
        ask_for("columns", &[], self as usize).ok()?
    }
}

/// Whoever uses a stream looks at the kind of an error, and shows its words.
fn spelled_out(error: io::Error) -> io::Error {
    io::Error::new(kind_of(&error), describe(&error))
}

impl Read for Stream {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        ask("readInput", &[], &[], into.len()).map_err(spelled_out)?.as_slice().read(into)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ask("print", &[], bytes, *self as usize).map(|_| bytes.len()).map_err(spelled_out)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
