//! What a guest can ask of the thread pool, and what it gets back.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use super::FileInfo;
use crate::event_loop::{Scheduler, SystemError, Task};
use crate::interrupt::Interrupt;

#[derive(Debug, Clone, Hash)]
pub(crate) enum Call {
    /// `promised` is the `fs.promises` form. A file of more than `max_bytes` is refused.
    Read {
        path: String,
        promised: bool,
        max_bytes: usize,
    },
    Write {
        path: String,
        data: Arc<[u8]>,
        append: bool,
        promised: bool,
    },
    Stat {
        path: String,
    },
    Remove {
        path: String,
    },
    /// `mode` is as for the system call.
    Access {
        path: String,
        mode: u32,
    },
    List {
        path: String,
    },
    /// Only takes its round trip, as the look-up of `localhost` does.
    Nothing,
    Job(Job),
}

impl Call {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Read { path, .. }
            | Self::Write { path, .. }
            | Self::Stat { path }
            | Self::Remove { path }
            | Self::Access { path, .. }
            | Self::List { path } => Some(path),
            Self::Nothing | Self::Job(_) => None,
        }
    }

    /// What people call it.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Read { .. } => "read",
            Self::Write { append: false, .. } => "write",
            Self::Write { .. } => "append",
            Self::Stat { .. } => "stat",
            Self::Remove { .. } => "removal",
            Self::Access { .. } => "access check",
            Self::List { .. } => "listing",
            Self::Nothing => "look-up",
            Self::Job(_) => "job",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Reply {
    Done,
    Data(Vec<u8>),
    Info(FileInfo),
    Names(Vec<String>),
    Outcome(Opaque),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Completion {
    pub task: Task,
    pub result: Result<Reply, SystemError>,
}

/// The result of a job, which only its guest understands. All are equal, since a job's result
/// follows from the job and never from the schedule.
#[derive(Debug, Clone)]
pub(crate) struct Opaque(pub Arc<dyn Any + Send + Sync>);

impl PartialEq for Opaque {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Opaque {}

impl Hash for Opaque {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// Gets a clock of its own, and gives its result and how many milliseconds it took by that clock.
type Computation = dyn Fn(Box<dyn Scheduler>, Interrupt) -> (Opaque, f64) + Send + Sync;

/// A computation that holds one of the pool's threads. It runs once, however often it is copied.
#[derive(Clone)]
pub(crate) struct Job {
    computation: Arc<Computation>,
    finished: Arc<OnceLock<(Opaque, f64)>>,
}

impl Job {
    pub fn new(
        computation: impl Fn(Box<dyn Scheduler>, Interrupt) -> (Opaque, f64) + Send + Sync + 'static,
    ) -> Self {
        Self { computation: Arc::new(computation), finished: Arc::default() }
    }

    pub fn run(&self, clock: impl FnOnce() -> Box<dyn Scheduler>, interrupt: &Interrupt) -> &(Opaque, f64) {
        self.finished.get_or_init(|| (self.computation)(clock(), interrupt.clone()))
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Job")
    }
}

impl Hash for Job {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
