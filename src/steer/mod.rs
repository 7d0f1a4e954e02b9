//! Runs a command on the user's own Node, with its clock, its pool and its poll under a plan.
//!
//! The library in `preload/` does that inside each Node. This side starts the command, tells the loops when
//! they may skip time, and sees that nothing is left behind.

mod descendants;
mod protocol;
mod rest;
mod shared;
mod supervisor;

use std::ffi::OsString;
use std::process::{Command, ExitStatus};
use std::time::Duration;

pub(crate) use protocol::layout::Outside;
pub(crate) use protocol::log::{Event, Level, NOTES, Record, decode_all};
pub(crate) use protocol::plan::{Choice, Kind, Plan, Random, Scatter};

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
    /// A run that takes longer than this, or that nothing can wake, is ended as a hang. A signal ends it too.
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
    /// Words on each Node that evloop does not know, whether or not it was steered.
    pub doubts: Vec<String>,
    /// What had a part in the run and keeps its own time.
    pub outside: Vec<Outside>,
    pub virtual_time: Duration,
    /// For [`decode_all`].
    pub log: Vec<u8>,
}

/// It takes over this process's children and signals, so a process makes one run.
pub(crate) fn steer(setup: &Setup) -> Result<Run, Error> {
    let cannot = |error: std::io::Error| Error::plain(format!("cannot set up steering: {error}"));
    let shared = Shared::create(setup).map_err(cannot)?;
    let mut supervisor = Supervisor::new(&shared, setup.patience).map_err(cannot)?;
    let mut command = Command::new(&setup.command[0]);
    command.args(&setup.command[1..]);
    if setup.plan.is_some() {
        shared.invite(&mut command, supervisor.socket());
    }
    let child = command.spawn().map_err(|error| {
        let why = if error.kind() == std::io::ErrorKind::NotFound {
            "no such command".into()
        } else {
            error.to_string()
        };
        Error::plain(format!("cannot run `{}`: {why}", setup.command[0].display()))
    })?;
    let status = supervisor.supervise(child.id());
    descendants::end_all();
    let (loops, doubts) = supervisor.summary();
    let (outside, virtual_time, log) = (shared.outside(), shared.virtual_time(), shared.log());
    Ok(Run { status: status.map_err(cannot)?, loops, doubts, outside, virtual_time, log })
}

impl Run {
    /// Why nothing was steered, if so.
    pub fn refusal(&self, command: &[OsString]) -> Option<String> {
        let why = self.doubts.first().cloned().unwrap_or_else(|| {
            format!(
                "`{}` started no Node that evloop can reach. That needs Node 18 to 26, linked with glibc (not \
                 musl, and not fully static), with `LD_PRELOAD` passed on to it",
                command[0].display()
            )
        });
        (self.loops == 0).then(|| format!("nothing was steered: {why}"))
    }
}

/// As in "a socket to another program and a child process".
pub(crate) fn name_all(outside: &[Outside]) -> String {
    let name = |outside: &Outside| match outside {
        Outside::Socket => "a socket to another program",
        Outside::Input => "a terminal or a pipe",
        Outside::Child => "messages between processes",
        Outside::Thread => "a worker thread",
        Outside::Job => "a pool job that blocked or took long",
        Outside::Turn => "a long computation that read the clock",
    };
    outside.iter().map(name).collect::<Vec<_>>().join(", ")
}
