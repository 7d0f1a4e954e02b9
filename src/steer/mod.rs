//! Runs a command on the user's own Node, with its clock, its pool and its poll under a plan.
//!
//! The library in `preload/` does that inside each Node. This side starts the command, keeps the one clock
//! of the run, and lets the loops take turns.

mod platform;
mod protocol;
mod rest;
mod scheduler;
mod shared;
mod supervisor;

use std::ffi::OsString;
use std::process::{Command, ExitStatus};
use std::time::Duration;

pub(crate) use protocol::log::{Event, Level, NOTES, Record, decode_all};
pub(crate) use protocol::memory::Outside;
pub(crate) use protocol::plan::{Choice, Kind, Plan, Random, Scatter};
pub(crate) use supervisor::TIME_TO_FINISH;

use crate::source::error::Error;
use shared::Shared;
use supervisor::Supervisor;

pub(crate) struct Setup {
    pub command: Vec<OsString>,
    /// With none, the command runs on its own timing.
    pub plan: Option<Plan>,
    /// Waits out every delay and every sleep.
    pub real_time: bool,
    pub log_level: Level,
    /// A run that takes longer than this, or that nothing can wake, is ended as a hang. A signal ends it too,
    /// and processes that outlive the command are ended.
    pub patience: Option<Patience>,
}

#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Patience {
    pub real: Duration,
    pub simulated: Duration,
}

pub(crate) struct Run {
    /// `None` after a hang.
    pub status: Option<ExitStatus>,
    /// How many loops were steered.
    pub loops: usize,
    /// Words on each Node that ran on its own timing.
    pub unsteered: Vec<String>,
    /// Words on each Node that was steered, though evloop does not know it.
    pub warnings: Vec<String>,
    /// What had a part in the run and keeps its own time.
    pub outside: Vec<Outside>,
    /// What has most kept time from being skipped, and for how long.
    pub real_wait: Option<(String, Duration)>,
    /// The commands of the processes that outlived the command, and were ended.
    pub ended: Vec<String>,
    pub virtual_time: Duration,
    /// For [`decode_all`].
    pub log: Vec<u8>,
}

/// It takes over this process's children and signals, so a process makes one run.
pub(crate) fn steer(setup: &Setup) -> Result<Run, Error> {
    let cannot = |error: std::io::Error| Error::plain(format!("cannot set up steering: {error}"));
    let shared = Shared::create(setup).map_err(cannot)?;
    let mut supervisor = Supervisor::new(&shared, setup).map_err(cannot)?;
    let mut command = Command::new(&setup.command[0]);
    command.args(&setup.command[1..]);
    if setup.plan.is_some() {
        shared.preload_into(&mut command);
    }
    let child = command.spawn().map_err(|error| {
        let why = if error.kind() == std::io::ErrorKind::NotFound {
            "no such command".into()
        } else {
            error.to_string()
        };
        Error::plain(format!("cannot run `{}`: {why}", setup.command[0].display()))
    })?;
    // Each loop takes two descriptors here. The command has kept the limit that it was given.
    _ = rlimit::increase_nofile_limit(u64::MAX);
    let status = supervisor.supervise(child.id());
    let run = supervisor.finish(status.as_ref().ok().copied().flatten());
    status.map(|_| run).map_err(cannot)
}

impl Run {
    /// Why nothing was steered, if so.
    pub fn refusal(&self, command: &[OsString]) -> Option<String> {
        let why = self.unsteered.first().cloned().unwrap_or_else(|| {
            format!(
                "`{}` started no Node that evloop can reach. That needs Node 18 to 26, linked with glibc (not \
                 musl, and not fully static)",
                command[0].display()
            )
        });
        (self.loops == 0).then(|| format!("nothing was steered: {why}"))
    }
}

/// As in "a socket to another program, a terminal or a pipe".
pub(crate) fn name_all(outside: &[Outside]) -> String {
    let name = |outside: &Outside| match outside {
        Outside::Socket => "a socket to another program",
        Outside::Input => "a terminal or a pipe",
        Outside::Program => "a program that is not Node",
        Outside::Thread => "a thread that was blocked or runs no JavaScript",
        Outside::Job => "a pool job that blocked or took long",
        Outside::Turn => "a long computation that read the clock or kept others waiting",
        Outside::Server => "a server that a client from outside could reach",
        Outside::FileWatch => "a watch on files",
    };
    outside.iter().map(name).collect::<Vec<_>>().join(", ")
}
