//! Makes a run in a process of its own, so that its orphans are told from those of others.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, set_parent_process_death_signal};
use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

use super::observer::Observer;
use super::output::Reader;
use super::{Ending, Input, Trial};
use crate::source::error::Error;
use crate::steer::{self, Event, Level, Note, Origin, Outside, Patience, Plan, Record, Settings, Setup};
use crate::trace::steered::Streams;

const LOOK_EVERY: Duration = Duration::from_millis(20);
/// Of each stream of a run that is traced as a whole. One that prints more is ended.
const MOST_OUTPUT_BYTES: u64 = 16 << 20;

const STREAMS: [&str; 2] = ["stdout", "stderr"];

/// How to run a command.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Request {
    /// A token. With none, the command runs on its own timing.
    pub schedule: Option<String>,
    pub seeding: Seeding,
    pub real_time: bool,
    pub script: Settings,
    pub patience: Patience,
    pub compares_output: bool,
    #[serde(skip)]
    pub input: Input,
}

impl Request {
    /// Such a run keeps all of its output, and is worth having even if it is stopped.
    fn is_traced_whole(&self) -> bool {
        self.script.tracing.as_ref().is_some_and(|tracing| tracing.scopes.is_none())
    }
}

/// What becomes of `Math.random`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Seeding {
    None,
    /// A new seed for each run, since tests name their files and ports by chance.
    Fresh,
    Fixed(u32),
}

impl Seeding {
    fn seed(self) -> Option<u32> {
        if let Self::Fixed(seed) = self { Some(seed) } else { None }
    }
}

#[derive(Serialize, Deserialize)]
struct Response {
    date: u64,
    talkers: BTreeSet<u32>,
    /// As `wait` gives it.
    status: Option<i32>,
    was_stopped: bool,
    refusal: Option<String>,
    unsteered: Vec<String>,
    warnings: Vec<String>,
    ended: Vec<String>,
    outside: Vec<usize>,
    virtual_time: Duration,
    real_wait: Duration,
}

fn cannot(error: io::Error) -> Error {
    Error::plain(format!("cannot make a run: {error}"))
}

/// Gives `None` if it was stopped, by a signal or because it `must_stop`.
pub(crate) fn run(
    command: &[OsString],
    request: &Request,
    must_stop: impl Fn() -> bool,
) -> Result<Option<Trial>, Error> {
    let (folder, started) =
        (tempfile::Builder::new().prefix("evloop-").tempdir().map_err(cannot)?, Instant::now());
    let path = |name: &str| folder.path().join(name);
    let mut child =
        prepare(folder.path(), command, request).and_then(|mut own| own.spawn()).map_err(cannot)?;
    let file = File::options().read(true).write(true).open(path("output")).map_err(cannot)?;
    let (mut reader, mut pause) = (Reader::new(file, request.compares_output), LOOK_EVERY);
    let is_too_loud =
        || STREAMS.iter().flat_map(|name| fs::metadata(path(name))).any(|it| it.len() > MOST_OUTPUT_BYTES);
    while child.wait_timeout(pause).map_err(cannot)?.is_none() {
        if must_stop() || is_too_loud() {
            _ = kill_process(Pid::from_child(&child), Signal::TERM);
            child.wait().map_err(cannot)?;
            if !request.is_traced_whole() {
                return Ok(None);
            }
        }
        pause = if reader.read_on().map_err(cannot)? { LOOK_EVERY } else { Duration::ZERO };
    }
    let (real_time, output) = (started.elapsed(), reader.finish().map_err(cannot)?);
    let streams = Streams(STREAMS.map(|name| stream_in(&path(name)).unwrap_or_default()));
    let response = serde_json::from_slice::<Response>(&fs::read(path("response")).unwrap_or_default());
    // Ctrl-C has reached the run too, which is no failure of the command.
    if response.as_ref().map_or_else(|_| must_stop(), |response| response.was_stopped) {
        return Ok(None);
    }
    let complaint = if request.is_traced_whole() { &streams.0[1] } else { &output.text };
    let response =
        response.map_err(|_| Error::plain(complaint.trim().trim_start_matches("error: ").to_owned()))?;
    let ending = response.status.map(ExitStatus::from_raw).map_or(Ending::Hang, |status| {
        status.code().map_or_else(|| Ending::Signal(status.signal().unwrap_or_default()), Ending::Exit)
    });
    let (timeline, failures) = observe(folder.path()).map_err(cannot)?.finish();
    Ok(Some(Trial {
        failures: failures.conclude(&timeline, ending, &output),
        ending,
        output,
        streams,
        is_too_loud: is_too_loud(),
        timeline,
        explains: request.script.explains,
        seed: request.seeding.seed(),
        date: response.date,
        talkers: response.talkers,
        outside: response.outside.into_iter().map(|index| Outside::ALL[index]).collect(),
        unsteered: response.unsteered,
        warnings: response.warnings,
        ended: response.ended,
        refusal: response.refusal,
        virtual_time: response.virtual_time,
        real_time,
        real_wait: response.real_wait,
    }))
}

fn stream_in(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(steer::without_the_script(&String::from_utf8_lossy(&bytes)))
}

fn observe(folder: &Path) -> io::Result<Observer> {
    let (mut log, mut word) = (BufReader::new(File::open(folder.join("log"))?), [0; 8]);
    let mut words = std::iter::from_fn(|| log.read_exact(&mut word).ok().map(|()| u64::from_ne_bytes(word)));
    let of_a_line = |line: &str| {
        let [loop_name, scope, text] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
        let event = Event::Note(Note::Text, Origin { scope: scope.parse().ok()?, ..Origin::default() }, 0);
        Some(Record { loop_name: loop_name.parse().ok()?, time: 0, event, text: text.into() })
    };
    let (mut observer, unsteered) =
        (Observer::default(), fs::read_to_string(folder.join("notes")).unwrap_or_default());
    let records =
        std::iter::from_fn(|| Record::decode(&mut words)).chain(unsteered.lines().filter_map(of_a_line));
    records.for_each(|record| observer.take(record));
    Ok(observer)
}

fn prepare(folder: &Path, command: &[OsString], request: &Request) -> io::Result<Command> {
    fs::write(folder.join("request"), serde_json::to_vec(request)?)?;
    let output = File::options().create_new(true).append(true).open(folder.join("output"))?;
    let mut own = Command::new(std::env::current_exe()?);
    own.args(["steer", "--trial"]).arg(folder).arg("--").args(command);
    // npm keeps the logs with the latest dates in their names, and asks for updates once a week has passed.
    if request.schedule.iter().flat_map(|token| token.parse::<Plan>()).any(|plan| plan.date.is_some()) {
        own.env("npm_config_logs_dir", folder).env("npm_config_update_notifier", "false");
    }
    own.stdin(request.input.open()?).stdout(output.try_clone()?).stderr(output);
    if request.is_traced_whole() {
        let [stdout, stderr] =
            STREAMS.map(|name| File::options().create_new(true).append(true).open(folder.join(name)));
        own.stdout(stdout?).stderr(stderr?);
    }
    Ok(own)
}

/// The other side, in the process that [`run`] starts.
pub(crate) fn serve_trial(folder: &Path, command: Vec<OsString>) -> Result<(), Error> {
    _ = set_parent_process_death_signal(Some(Signal::TERM));
    let request = fs::read(folder.join("request")).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    let request: Request = request.map_err(cannot)?;
    let is_traced_whole = request.is_traced_whole();
    let Request { schedule, seeding, real_time, mut script, patience, .. } = request;
    if let Some(tracing) = &mut script.tracing {
        tracing.inodes =
            STREAMS.iter().flat_map(|name| fs::metadata(folder.join(name))).map(|it| it.ino()).collect();
    }
    let plan = schedule.map(|token| token.parse::<Plan>()).transpose().map_err(Error::plain)?;
    let plan = plan.map(|plan| Plan { seed: seeding.seed().filter(|_| plan.is_by_test), ..plan });
    script.notes_file = plan.is_none().then(|| folder.join("notes"));
    let log_level = match &plan {
        Some(plan) if !plan.is_by_test && script.tracing.is_none() => Level::Delays,
        _ => Level::Choices,
    };
    let setup = Setup { command, plan, real_time, log_level, script, patience: Some(patience) };
    let run = steer::steer(&setup)?;
    let was_stopped = run.was_stopped && !is_traced_whole;
    let mut log = BufWriter::new(File::create(folder.join("log")).map_err(cannot)?);
    let mut words = run.log().take_while(|_| !was_stopped).flat_map(|record| record.encode());
    words
        .try_for_each(|word| log.write_all(&word.to_ne_bytes()))
        .and_then(|()| log.flush())
        .map_err(cannot)?;
    drop(words);
    let response = Response {
        status: run.status.map(ExitStatus::into_raw),
        date: run.date,
        was_stopped,
        refusal: run.refusal(&setup.command),
        outside: run.outside.iter().map(|&outside| outside as usize).collect(),
        talkers: run.talkers,
        unsteered: run.unsteered,
        warnings: run.warnings,
        ended: run.ended,
        virtual_time: run.virtual_time,
        real_wait: run.real_wait.map(|(_, length)| length).unwrap_or_default(),
    };
    serde_json::to_vec(&response)
        .map_err(io::Error::from)
        .and_then(|it| fs::write(folder.join("response"), it))
        .map_err(cannot)
}
