//! Runs a command on the user's own Node, with its clock, its pool and its poll under a plan.
//!
//! The library in `preload/` does that inside each Node. This side starts the command, keeps the one clock
//! of the run, and lets the loops take turns.

mod platform;
mod protocol;
mod rest;
mod scheduler;
mod script;
mod shared;
mod supervisor;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::process::{Command, ExitStatus};
use std::time::Duration;

pub(crate) use protocol::log::{Event, Level, Record};
pub(crate) use protocol::memory::Outside;
pub(crate) use protocol::note::{Note, Origin};
pub(crate) use protocol::plan::{Choice, DATES, Kind, Plan, Random};
pub(crate) use protocol::timing::{
    OF_A_PIPE, PIECE, SEND_BUFFER, TRIP, TURN, WALL_LAG, WORKER_EXIT, WORKER_POST,
};
pub(crate) use protocol::{MS, US};
pub(crate) use script::{Settings, Spared, Tracing, without_the_script};
pub(crate) use supervisor::TIME_TO_FINISH;

use crate::source::error::Error;
use protocol::memory::Journal;
use script::Script;
use shared::Shared;
use supervisor::Supervisor;

pub(crate) struct Setup {
    pub command: Vec<OsString>,
    /// With none, the command runs on its own timing.
    pub plan: Option<Plan>,
    /// Waits out every delay and every sleep.
    pub real_time: bool,
    pub log_level: Level,
    /// For the script that tells of tests, which a token of version 2 and a run with no plan load.
    pub script: Settings,
    /// A run that takes longer than this, or that nothing can wake, is ended as a hang. A signal ends it too,
    /// and processes that outlive the command are ended.
    pub patience: Option<Patience>,
}

#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Patience {
    pub real: Duration,
    pub simulated: Duration,
    /// No client from outside is waited for, so a server that is left open is soon seen to hang.
    pub is_self_contained: bool,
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
    /// The scopes that have had a socket to another program.
    pub talkers: BTreeSet<u32>,
    /// As it started, in milliseconds since 1970.
    pub date: u64,
    /// What has most kept time from being skipped, and for how long.
    pub real_wait: Option<(String, Duration)>,
    /// The commands of the processes that outlived the command, and were ended.
    pub ended: Vec<String>,
    pub virtual_time: Duration,
    /// A signal has ended it, as it does only a run with patience.
    pub was_stopped: bool,
    journal: &'static Journal,
}

/// It takes over this process's children and signals, so a process makes one run.
pub(crate) fn steer(setup: &Setup) -> Result<Run, Error> {
    let cannot = |error: std::io::Error| Error::plain(format!("cannot set up steering: {error}"));
    let needs_script =
        setup.plan.as_ref().is_none_or(|plan| plan.is_by_test) || setup.script.tracing.is_some();
    let script = needs_script
        .then(|| Script::write(&setup.script, setup.plan.as_ref()))
        .transpose()
        .map_err(cannot)?;
    let shared = Shared::create(setup, script.as_ref()).map_err(cannot)?;
    let mut supervisor = Supervisor::new(&shared, setup).map_err(cannot)?;
    let mut command = Command::new(&setup.command[0]);
    command.args(&setup.command[1..]);
    if setup.plan.is_some() {
        shared.preload_into(&mut command);
    } else if let Some(script) = &script {
        script.load_into(&mut command);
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
    pub fn log(&self) -> impl Iterator<Item = Record> {
        let mut words = self.journal.log();
        std::iter::from_fn(move || Record::decode(&mut words))
    }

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

impl Plan {
    /// A sentence on the delays that are not among those which a run has `met`.
    pub fn words_on_unmet(&self, met: impl Iterator<Item = Choice>) -> Option<String> {
        let mut unmet = Self { random: None, seed: None, date: None, ..self.clone() };
        met.for_each(|choice| _ = unmet.delays.remove(&choice));
        let which = match (unmet.delays.len(), self.delays.len()) {
            (0, _) => return None,
            (_, 1) => "the delay of this token".to_owned(),
            (count @ ..=4, all) => format!("{count} of the {all} delays of this token ({unmet})"),
            (count, all) => format!("{count} of the {all} delays of this token"),
        };
        Some(format!(
            "{which} found no place in the run. Its test did not run, or the code has changed, so a pass does not show \
             that the race is gone"
        ))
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
