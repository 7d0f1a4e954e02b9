//! File calls as Node makes them: a series of round trips to the thread pool.
//!
//! The number of trips decides in which turn a callback can run, so they are never fused or split.

use std::io;

use super::{Profile, SystemError, Task};

/// How much Node reads at a time from something that does not tell its size.
const UNKNOWN_SIZE_CHUNK: usize = 64 * 1024;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Call {
    /// `promised` is the `fs.promises` form. A file of more than `max_bytes` is refused.
    Read { path: String, promised: bool, max_bytes: usize },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Reply {
    Data(Vec<u8>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Completion {
    pub task: Task,
    pub result: Result<Reply, SystemError>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Regular { size: u64 },
    Directory,
    Stream,
}

/// The system calls that trips are made of. Dropping a file closes it.
pub(crate) trait FileSystem {
    type File;

    fn open(&mut self, path: &str) -> io::Result<Self::File>;
    fn shape(&mut self, file: &Self::File) -> io::Result<Shape>;
    fn read(&mut self, file: &mut Self::File, into: &mut [u8]) -> io::Result<usize>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Trip {
    Open,
    Measure,
    Read,
    Close,
    Done,
}

#[derive(Debug, Clone, Hash)]
pub(crate) struct Request<F> {
    key: usize,
    call: Call,
    profile: Profile,
    next: Trip,
    file: Option<F>,
    /// Zero if it is not known.
    size: usize,
    data: Vec<u8>,
    error: Option<Box<SystemError>>,
}

pub(super) enum Advance<F> {
    Again(Box<Request<F>>),
    Done(usize, Result<Reply, SystemError>),
}

impl<F> Request<F> {
    pub fn new(key: usize, call: Call, profile: Profile) -> Self {
        Self { key, call, profile, next: Trip::Open, file: None, size: 0, data: Vec::new(), error: None }
    }

    /// Does the work of one round trip, on whichever thread the host has for it.
    pub fn run_trip(&mut self, files: &mut impl FileSystem<File = F>) {
        let mut fused = false;
        loop {
            let trip = self.next;
            self.next = self.run_system_call(files, &mut fused).unwrap_or_else(|error| {
                self.error = Some(Box::new(error));
                if self.file.is_some() { Trip::Close } else { Trip::Done }
            });
            fused |= trip == Trip::Open && self.profile.one_trip_limit().is_some();
            if !fused || self.next == Trip::Done {
                return;
            }
        }
    }

    /// Gives the call that follows, and clears `fused` if that one needs a trip of its own.
    fn run_system_call(
        &mut self,
        files: &mut impl FileSystem<File = F>,
        fused: &mut bool,
    ) -> Result<Trip, SystemError> {
        let Call::Read { ref path, promised, max_bytes } = self.call;
        match (self.next, &mut self.file) {
            (Trip::Open, _) => {
                let file = files.open(path).map_err(|error| SystemError::on_file(&error, "open", path))?;
                self.file = Some(file);
                Ok(Trip::Measure)
            }
            (Trip::Measure, Some(file)) => {
                let shape = files.shape(file).map_err(|error| SystemError::new(&error, "fstat"))?;
                if let Shape::Regular { size } = shape {
                    self.size = usize::try_from(size).unwrap_or(usize::MAX);
                }
                *fused &= shape != Shape::Stream && Some(self.size) <= self.profile.one_trip_limit();
                if self.size > max_bytes {
                    return Err(SystemError::file_too_large(self.size, max_bytes));
                }
                Ok(Trip::Read)
            }
            (Trip::Read, Some(file)) => {
                let filled = self.data.len();
                let sized = self.size > 0 && !self.profile.reads_to_the_end(promised);
                let left = if sized { self.size - filled } else { UNKNOWN_SIZE_CHUNK };
                let wanted = left.min(self.profile.chunk_size(promised));
                let failed = |error: io::Error| SystemError::new(&error, "read");
                self.data.try_reserve(left).map_err(|error| failed(error.into()))?;
                self.data.resize(filled + wanted, 0);
                let count = files.read(file, &mut self.data[filled..]).map_err(failed)?;
                self.data.truncate(filled + count);
                if self.data.len() > max_bytes {
                    return Err(SystemError::file_too_large(self.data.len(), max_bytes));
                }
                Ok(if count == 0 || (sized && count == left) { Trip::Close } else { Trip::Read })
            }
            _ => {
                self.file = None;
                Ok(Trip::Done)
            }
        }
    }

    /// Decides, back in the poll phase, whether the caller hears of it yet.
    pub(super) fn advance(self: Box<Self>) -> Advance<F> {
        if self.next != Trip::Done {
            return Advance::Again(self);
        }
        let result = match self.error {
            Some(error) => Err(*error),
            None => Ok(Reply::Data(self.data)),
        };
        Advance::Done(self.key, result)
    }
}
