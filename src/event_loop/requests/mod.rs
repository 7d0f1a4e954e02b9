//! Calls as Node makes them: a series of round trips to the thread pool.
//!
//! The number of trips decides in which turn a callback can run, so they are never fused or split.

mod call;
mod files;
mod open_files;
mod tally;

use std::hash::{Hash, Hasher};
use std::io;

pub(crate) use call::{Call, Completion, FileAction, Finished, Opaque, Reply, Work};
pub(crate) use files::{FileInfo, FileSystem, OpenFor, Shape};
pub(super) use open_files::OpenFiles;
pub(super) use tally::{Share, Tally};

use super::{Profile, SystemError};

/// How much Node reads at a time from something that does not tell its size.
pub(crate) const UNKNOWN_SIZE_CHUNK: usize = 64 * 1024;

/// The codes of a request that was interrupted, and of one whose result would pass the memory limit.
pub(super) const INTERRUPTED: &str = "ECANCELED";
pub(super) const NO_ROOM: &str = "ERR_MEMORY_LIMIT";

/// The system call that comes next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Trip {
    /// Opens the file, or is the whole of a call that has only one.
    First,
    Measure,
    Move,
    Close,
    Done,
}

#[derive(Debug, Clone)]
pub(crate) struct Request<F> {
    key: usize,
    call: Call,
    profile: Profile,
    next: Trip,
    /// The next system call needs no trip of its own.
    fused: bool,
    file: Option<F>,
    /// The size of a file being read, or zero if it is not known; or how much has been written.
    size: usize,
    data: Vec<u8>,
    result: Result<Reply, SystemError>,
    share: Share,
}

/// The key is left out, since it only tells the loop whose request this is.
impl<F: Hash> Hash for Request<F> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.call, self.next, self.fused, &self.file, self.size, &self.data, &self.result).hash(state);
    }
}

pub(super) enum Advance<F> {
    Again(Box<Request<F>>),
    Done(usize, Result<Reply, SystemError>),
}

impl<F> Request<F> {
    pub(super) fn new(key: usize, call: Call, profile: Profile, mut share: Share) -> Self {
        share.grow_to(call.bytes());
        Self {
            key,
            call,
            profile,
            next: Trip::First,
            fused: profile.one_trip_limit().is_some(),
            file: None,
            size: 0,
            data: Vec::new(),
            result: Ok(Reply::Done),
            share,
        }
    }

    /// For a host that runs a job ahead of its round trip.
    pub fn count_result(&mut self) {
        self.share.grow_to(self.call.bytes());
    }

    pub(super) fn key(&self) -> usize {
        self.key
    }

    pub fn has_begun(&self) -> bool {
        self.next != Trip::First
    }

    pub fn is_done(&self) -> bool {
        self.next == Trip::Done
    }

    pub fn only_closes(&self) -> bool {
        self.next == Trip::Close
    }

    pub fn call(&self) -> &Call {
        &self.call
    }

    /// Does the work of one round trip, on whichever thread the host has for it.
    pub fn run_trip(&mut self, files: &mut impl FileSystem<File = F>) {
        while !self.run_part_of_trip(files) {}
    }

    /// Makes one system call, and tells whether that ends the round trip.
    pub fn run_part_of_trip(&mut self, files: &mut impl FileSystem<File = F>) -> bool {
        let mut fused = self.fused;
        self.next = self.run_system_call(files, &mut fused).unwrap_or_else(|error| {
            self.result = Err(error);
            if self.file.is_some() { Trip::Close } else { Trip::Done }
        });
        self.fused = fused;
        !fused || self.next == Trip::Done
    }

    /// Makes all the system calls at once, as a synchronous call does.
    pub fn run_whole(mut self, files: &mut impl FileSystem<File = F>) -> Result<Reply, SystemError> {
        while self.next != Trip::Done {
            self.run_trip(files);
        }
        self.result
    }

    /// Gives the call that follows, and clears `fused` if that one needs a trip of its own.
    fn run_system_call(
        &mut self,
        files: &mut impl FileSystem<File = F>,
        fused: &mut bool,
    ) -> Result<Trip, SystemError> {
        let limit = self.profile.one_trip_limit();
        match (self.next, &self.call, &mut self.file) {
            (Trip::First, &Call::Read { ref path, max_bytes, memory_limit, .. }, file) => {
                *file = Some(files.open(path, OpenFor::Reading).map_err(failed_on("open", path))?);
                // The rest would be part of this same trip.
                let Some(data) = fused.then(|| files.read_at_once(file, max_bytes)).flatten() else {
                    return Ok(Trip::Measure);
                };
                if self.share.grow_to(data.len()) > memory_limit {
                    return Err(no_room());
                }
                self.result = Ok(Reply::Data(data));
                Ok(Trip::Done)
            }
            (Trip::First, Call::Write { path, data, append, promised }, _) => {
                let purpose = if *append { OpenFor::Appending } else { OpenFor::Writing };
                self.file = Some(files.open(path, purpose).map_err(failed_on("open", path))?);
                *fused &= !promised || Some(data.len()) <= limit;
                Ok(if *promised && data.is_empty() { Trip::Close } else { Trip::Move })
            }
            (Trip::First, Call::OnFile { path, action, .. }, file) => {
                self.result = open_files::act(files, file, path, action);
                Ok(Trip::Done)
            }
            (Trip::First, call, _) => {
                let reply = run_single_call(call, files)?;
                match (call, &reply) {
                    (Call::Work(job), _) if self.share.grow_to(call.bytes()) > job.memory_limit() => {
                        // The job keeps its outcome.
                        self.call = Call::Nothing;
                        return Err(no_room());
                    }
                    (_, Reply::Names(names)) => {
                        self.share.grow_to(names.iter().map(|name| size_of::<String>() + name.len()).sum());
                    }
                    _ => {}
                }
                self.result = Ok(reply);
                Ok(Trip::Done)
            }
            (Trip::Measure, &Call::Read { max_bytes, .. }, Some(file)) => {
                let shape = files.shape(file).map_err(failed("fstat"))?;
                if let Shape::Regular { size } = shape {
                    self.size = usize::try_from(size).unwrap_or(usize::MAX);
                }
                *fused &= shape != Shape::Stream && Some(self.size) <= limit;
                if self.size > max_bytes {
                    return Err(SystemError::file_too_large(self.size, max_bytes));
                }
                Ok(Trip::Move)
            }
            (Trip::Move, &Call::Read { promised, max_bytes, memory_limit, .. }, Some(file)) => {
                let filled = self.data.len();
                let sized = self.size > 0 && !self.profile.reads_to_the_end(promised);
                let left = if sized { self.size - filled } else { UNKNOWN_SIZE_CHUNK };
                let wanted = left.min(self.profile.chunk_size(promised));
                if self.share.grow_to(self.size.max(filled)) > memory_limit {
                    self.data = Vec::new();
                    return Err(no_room());
                }
                self.data.try_reserve(left).map_err(|error| failed("read")(error.into()))?;
                self.data.resize(filled + wanted, 0);
                let count = files.read(file, &mut self.data[filled..]).map_err(failed("read"))?;
                self.data.truncate(filled + count);
                // Many small reads in progress must not each hold a whole chunk.
                if !sized && self.data.len() < UNKNOWN_SIZE_CHUNK {
                    self.data.shrink_to_fit();
                }
                if self.data.len() > max_bytes {
                    return Err(SystemError::file_too_large(self.data.len(), max_bytes));
                }
                if count > 0 && !(sized && count == left) {
                    return Ok(Trip::Move);
                }
                self.result = Ok(Reply::Data(std::mem::take(&mut self.data)));
                Ok(Trip::Close)
            }
            (Trip::Move, Call::Write { data, promised, .. }, Some(file)) => {
                let rest = &data[self.size..];
                let wanted =
                    if *promised { rest.len().min(self.profile.chunk_size(true)) } else { rest.len() };
                self.size += files.write(file, &rest[..wanted]).map_err(failed("write"))?;
                Ok(if self.size == data.len() { Trip::Close } else { Trip::Move })
            }
            _ => {
                self.file = None;
                Ok(Trip::Done)
            }
        }
    }

    /// Decides, back in the poll phase, whether the caller hears of it yet.
    pub(super) fn advance(mut self: Box<Self>, open_files: &mut OpenFiles<F>) -> Advance<F> {
        if self.next != Trip::Done {
            return Advance::Again(self);
        }
        open_files.take_back(&mut self);
        Advance::Done(self.key, self.result)
    }
}

fn run_single_call(call: &Call, files: &mut impl FileSystem) -> Result<Reply, SystemError> {
    Ok(match call {
        Call::Stat { path } => Reply::Info(files.stat(path).map_err(failed_on("stat", path))?),
        Call::Remove { path } => {
            files.remove(path).map(|()| Reply::Done).map_err(failed_on("unlink", path))?
        }
        Call::Access { path, mode } => {
            files.access(path, *mode).map(|()| Reply::Done).map_err(failed_on("access", path))?
        }
        Call::List { path } => Reply::Names(files.list(path).map_err(failed_on("scandir", path))?),
        Call::StatLink { path } => Reply::Info(files.stat_link(path).map_err(failed_on("lstat", path))?),
        Call::MakeFolder { path, mode, temporary } => {
            let name = if *temporary { "mkdtemp" } else { "mkdir" };
            files.make_folder(path, *mode).map(|()| Reply::Done).map_err(failed_on(name, path))?
        }
        Call::RemoveFolder { path } => {
            files.remove_folder(path).map(|()| Reply::Done).map_err(failed_on("rmdir", path))?
        }
        Call::Rename { path, dest } => {
            let failed = |error| SystemError::on_files(&error, "rename", Some(path), Some(dest));
            files.rename(path, dest).map(|()| Reply::Done).map_err(failed)?
        }
        Call::ReadInput { earlier_pieces } => files.read_input(*earlier_pieces).map_err(failed("read"))?,
        Call::Nothing => Reply::Done,
        Call::Work(job) => Reply::Outcome(files.run_work(job).map_err(failed("work"))?),
        Call::Read { .. } | Call::Write { .. } | Call::OnFile { .. } => {
            unreachable!("{call:?} needs an open file")
        }
    })
}

fn no_room() -> SystemError {
    SystemError::of_node(NO_ROOM, "the result would pass the memory limit")
}

fn failed(call: &str) -> impl Fn(io::Error) -> SystemError {
    move |error| SystemError::new(&error, call)
}

fn failed_on(call: &str, path: &str) -> impl Fn(io::Error) -> SystemError {
    move |error| SystemError::on_files(&error, call, Some(path), None)
}
