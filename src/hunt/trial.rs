//! One run of the command. It has a process of its own, so that its orphans are told from those of others.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use rustix::process::{Pid, Signal, kill_process, set_parent_process_death_signal};
use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

use crate::limits::Interrupt;
use crate::source::error::Error;
use crate::steer::{
    self, Choice, Event, Kind, Level, NOTES, Outside, Patience, Plan, Record, Setup, decode_all,
};

const LOOK_EVERY: Duration = Duration::from_millis(20);
/// Of more output than this, the start and the end are kept.
const MOST_OUTPUT: usize = 16 << 20;

/// What to run.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Request {
    /// A token. With none, the command runs on its own timing.
    pub schedule: Option<String>,
    pub real_time: bool,
    /// Also notes where each callback comes from.
    pub explains: bool,
    pub patience: Patience,
}

#[derive(Serialize, Deserialize)]
struct Response {
    /// As `wait` gives it.
    status: Option<i32>,
    refusal: Option<String>,
    unsteered: Vec<String>,
    warnings: Vec<String>,
    ended: Vec<String>,
    outside: Vec<usize>,
    virtual_time: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Exit(i32),
    Signal(i32),
    Hang,
}

#[derive(Clone)]
pub(crate) struct Trial {
    pub ending: Ending,
    /// Both streams.
    pub output: String,
    pub outside: Vec<Outside>,
    /// These three are as in [`steer::Run`].
    pub unsteered: Vec<String>,
    pub warnings: Vec<String>,
    pub ended: Vec<String>,
    /// Why nothing was steered, if so.
    pub(super) refusal: Option<String>,
    pub(super) log: Vec<Record>,
    pub(super) virtual_time: Duration,
    pub(super) real_time: Duration,
}

impl Trial {
    /// Those that it met, in microseconds.
    pub(super) fn delays(&self) -> impl Iterator<Item = (Choice, u32)> {
        self.log.iter().filter_map(|record| match record.event {
            Event::Chose(choice, delay @ 1..) => Some((choice, delay)),
            _ => None,
        })
    }
}

/// By each loop.
pub(super) fn timers_set(log: &[Record]) -> FxHashMap<u32, u32> {
    let count = |record: &Record| match record.event {
        Event::Chose(Choice { loop_name, kind: Kind::Stall, number, .. }, _) => Some((loop_name, number)),
        _ => None,
    };
    log.iter().filter_map(count).collect()
}

/// Gives `None` if the interrupt or the deadline came first.
pub(super) fn run(
    command: &[OsString],
    request: &Request,
    interrupt: &Interrupt,
    deadline: Option<Instant>,
) -> Result<Option<Trial>, Error> {
    let cannot = |error: io::Error| Error::plain(format!("cannot make a run: {error}"));
    let (folder, started) =
        (tempfile::Builder::new().prefix("evloop-").tempdir().map_err(cannot)?, Instant::now());
    let mut child =
        prepare(folder.path(), command, request).and_then(|mut own| own.spawn()).map_err(cannot)?;
    while child.wait_timeout(LOOK_EVERY).map_err(cannot)?.is_none() {
        if interrupt.is_requested() || deadline.is_some_and(|deadline| Instant::now() > deadline) {
            _ = kill_process(Pid::from_child(&child), Signal::TERM);
            return child.wait().map(|_| None).map_err(cannot);
        }
    }
    // Ctrl-C has reached the run too, which is no failure of the command.
    if interrupt.is_requested() {
        return Ok(None);
    }
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap_or_default();
    let mut output = read("output");
    if output.len() > MOST_OUTPUT {
        output.drain(MOST_OUTPUT / 2..output.len() - MOST_OUTPUT / 2);
    }
    let output = String::from_utf8_lossy(&anstream::adapter::strip_bytes(&output).into_vec()).into_owned();
    let response: Response = serde_json::from_slice(&read("response"))
        .map_err(|_| Error::plain(output.trim().trim_start_matches("error: ").to_owned()))?;
    let ending = response.status.map(ExitStatus::from_raw).map_or(Ending::Hang, |status| {
        status.code().map_or_else(|| Ending::Signal(status.signal().unwrap_or_default()), Ending::Exit)
    });
    Ok(Some(Trial {
        ending,
        output,
        outside: response.outside.into_iter().map(|index| Outside::ALL[index]).collect(),
        unsteered: response.unsteered,
        warnings: response.warnings,
        ended: response.ended,
        refusal: response.refusal,
        log: decode_all(&read("log")),
        virtual_time: response.virtual_time,
        real_time: started.elapsed(),
    }))
}

fn prepare(folder: &Path, command: &[OsString], request: &Request) -> io::Result<Command> {
    fs::write(folder.join("request"), serde_json::to_vec(request)?)?;
    let output = File::options().create_new(true).append(true).open(folder.join("output"))?;
    let mut own = Command::new(std::env::current_exe()?);
    own.args(["steer", "--trial"]).arg(folder).arg("--").args(command);
    own.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    if request.explains {
        let script = folder.join("notes.cjs");
        fs::write(
            &script,
            format!(
                "{}start({NOTES});\n",
                include_str!("notes.js").trim_end_matches("module.exports = start;\n")
            ),
        )?;
        let theirs = std::env::var("NODE_OPTIONS").unwrap_or_default();
        own.env("NODE_OPTIONS", format!("--require {} {theirs}", serde_json::to_string(&script)?));
    }
    Ok(own)
}

/// The other side, in the process that [`run`] starts.
pub(crate) fn serve_trial(folder: &Path, command: Vec<OsString>) -> Result<(), Error> {
    let cannot = |error: io::Error| Error::plain(format!("cannot make a run: {error}"));
    _ = set_parent_process_death_signal(Some(Signal::TERM));
    let request = fs::read(folder.join("request")).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    let Request { schedule, real_time, explains, patience } = request.map_err(cannot)?;
    let plan = schedule.map(|token| token.parse::<Plan>()).transpose().map_err(Error::plain)?;
    let log_level = if explains { Level::Everything } else { Level::Choices };
    let setup = Setup { command, plan, real_time, log_level, patience: Some(patience) };
    let run = steer::steer(&setup)?;
    let response = Response {
        status: run.status.map(ExitStatus::into_raw),
        refusal: run.refusal(&setup.command),
        outside: run.outside.iter().map(|&outside| outside as usize).collect(),
        unsteered: run.unsteered,
        warnings: run.warnings,
        ended: run.ended,
        virtual_time: run.virtual_time,
    };
    let write = || {
        fs::write(folder.join("log"), &run.log)?;
        fs::write(folder.join("response"), serde_json::to_vec(&response)?)
    };
    write().map_err(cannot)
}
