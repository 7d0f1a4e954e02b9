//! What a guest can ask of the thread pool, and what it gets back.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{FileInfo, OpenFor};
use crate::event_loop::{Scheduler, SystemError, Task};
use crate::limits::Interrupt;

#[derive(Debug, Clone, Hash)]
pub(crate) enum Call {
    /// `promised` is the `fs.promises` form. A file of more than `max_bytes` is refused.
    Read {
        path: String,
        promised: bool,
        max_bytes: usize,
        /// For the data of all unfinished requests.
        memory_limit: usize,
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
    /// As `Stat`, but of a symbolic link itself.
    StatLink {
        path: String,
    },
    MakeFolder {
        path: String,
        mode: u32,
        /// The guest has made the name up, for `mkdtemp`.
        temporary: bool,
    },
    RemoveFolder {
        path: String,
    },
    Rename {
        path: String,
        dest: String,
    },
    /// On a file that stays open between calls, one at a time. The guest picks the `descriptor`.
    OnFile {
        descriptor: u32,
        /// By which it was opened.
        path: String,
        action: FileAction,
    },
    /// The next piece of standard input, after `earlier_pieces` of them.
    ReadInput {
        earlier_pieces: usize,
    },
    /// Only takes its round trip, as the look-up of `localhost` does.
    Nothing,
    Work(Work),
}

/// Without a `position`, reading and writing go on from where the last ended.
#[derive(Debug, Clone, Hash)]
pub(crate) enum FileAction {
    Open(OpenFor),
    Read { length: usize, position: Option<u64> },
    Write { data: Arc<[u8]>, position: Option<u64> },
    Close,
}

impl Call {
    /// Whether it can change a file or a folder.
    pub fn changes_files(&self) -> bool {
        match self {
            Self::OnFile { action: FileAction::Open(purpose), .. } => *purpose != OpenFor::Reading,
            Self::OnFile { action, .. } => matches!(action, FileAction::Write { .. }),
            Self::Write { .. } | Self::Remove { .. } | Self::Rename { .. } => true,
            Self::MakeFolder { .. } | Self::RemoveFolder { .. } => true,
            _ => false,
        }
    }

    pub fn looks_up_path(&self) -> bool {
        match self {
            Self::OnFile { action, .. } => matches!(action, FileAction::Open(_)),
            _ => self.path().is_some(),
        }
    }

    pub fn descriptor(&self) -> Option<u32> {
        if let Self::OnFile { descriptor, .. } = *self { Some(descriptor) } else { None }
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Read { path, .. }
            | Self::Write { path, .. }
            | Self::Stat { path }
            | Self::Remove { path }
            | Self::Access { path, .. }
            | Self::StatLink { path }
            | Self::MakeFolder { path, .. }
            | Self::RemoveFolder { path }
            | Self::Rename { path, .. }
            | Self::OnFile { path, .. }
            | Self::List { path } => Some(path),
            Self::ReadInput { .. } | Self::Nothing | Self::Work(_) => None,
        }
    }

    /// The data that it holds, with the result of a job that has run.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Write { path, data, .. }
            | Self::OnFile { path, action: FileAction::Write { data, .. }, .. } => path.len() + data.len(),
            Self::OnFile { path, action: FileAction::Read { length, .. }, .. } => path.len() + length,
            Self::Work(job) => job.0.bytes + job.0.finished.get().map_or(0, |finished| finished.bytes),
            _ => self.path().map_or(0, str::len),
        }
    }

    /// What people call it.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Read { .. } => "read",
            Self::Write { append: false, .. } => "write",
            Self::Write { .. } => "append",
            Self::Stat { .. } | Self::StatLink { .. } => "stat",
            Self::Remove { .. } | Self::RemoveFolder { .. } => "removal",
            Self::MakeFolder { .. } => "mkdir",
            Self::Rename { .. } => "rename",
            Self::OnFile { action: FileAction::Open(_), .. } => "open",
            Self::OnFile { action: FileAction::Read { .. }, .. } => "read",
            Self::OnFile { action: FileAction::Write { .. }, .. } => "write",
            Self::OnFile { action: FileAction::Close, .. } => "close",
            Self::Access { .. } => "access check",
            Self::List { .. } => "listing",
            Self::ReadInput { .. } => "read of standard input",
            Self::Nothing => "look-up",
            Self::Work(_) => "job",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Reply {
    Done,
    Data(Vec<u8>),
    Info(FileInfo),
    Names(Vec<String>),
    /// It is empty at the end. Only a regular file is sure to give the same pieces each time.
    Input {
        data: Vec<u8>,
        may_vary: bool,
    },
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

pub(crate) struct Finished {
    pub outcome: Opaque,
    /// How long it took by its own clock.
    pub ms: f64,
    /// The memory that the outcome takes, unless the job has counted that from the start.
    pub bytes: usize,
}

/// Gets a clock of its own. It fails if it is interrupted.
type Computation = dyn Fn(Box<dyn Scheduler>, &Interrupt) -> io::Result<Finished> + Send + Sync;

/// A computation that holds one of the pool's threads. It finishes once, however often it is copied.
#[derive(Clone)]
pub(crate) struct Work(Arc<Shared>);

struct Shared {
    computation: Box<Computation>,
    bytes: usize,
    memory_limit: usize,
    running: Mutex<()>,
    finished: OnceLock<Finished>,
}

impl Work {
    /// It holds `bytes` while it waits. `memory_limit` is for the data of all unfinished requests.
    pub fn new(
        bytes: usize,
        memory_limit: usize,
        computation: impl Fn(Box<dyn Scheduler>, &Interrupt) -> io::Result<Finished> + Send + Sync + 'static,
    ) -> Self {
        let (running, finished) = Default::default();
        Self(Arc::new(Shared { computation: Box::new(computation), bytes, memory_limit, running, finished }))
    }

    /// A failure is not remembered, so a job that was interrupted starts again.
    pub fn run(
        &self,
        clock: impl FnOnce() -> Box<dyn Scheduler>,
        interrupt: &Interrupt,
    ) -> io::Result<&Finished> {
        let _alone = self.0.running.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(finished) = self.0.finished.get() {
            return Ok(finished);
        }
        let finished = (self.0.computation)(clock(), interrupt)?;
        Ok(self.0.finished.get_or_init(|| finished))
    }

    pub(super) fn memory_limit(&self) -> usize {
        self.0.memory_limit
    }
}

impl fmt::Debug for Work {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Work")
    }
}

impl Hash for Work {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
