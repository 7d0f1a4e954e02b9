//! Makes the runs of a hunt, within its time, and tells of each.

use std::cell::Cell;
use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::events::{Cause, Event, Finding, Standing, Stop, Verdict};
use super::explanation::Explanation;
use super::trial::{self, Delays, Failure, Input, Key, Request, ScopeKind, Seeding, Trial, total};
use super::{Setup, seeds, traces};
use crate::source::error::Error;
use crate::steer::{Patience, Plan, Settings};

/// What the calm run is given, of which nothing is known yet.
const FIRST_PATIENCE: Patience = Patience {
    real: Duration::from_secs(3600),
    simulated: Duration::from_secs(30 * 24 * 3600),
    is_self_contained: false,
};
/// Longer than any ordinary timeout of a test.
const SPARE_VIRTUAL_TIME: Duration = Duration::from_secs(300);
const SPARE_REAL_TIME: Duration = Duration::from_secs(10);
/// The longest that is waited out only to confirm a result.
const LONGEST_REAL_WAIT: Duration = Duration::from_secs(30);

/// Why a hunt cannot go on.
pub(super) enum Halt {
    Stopped(Stop),
    Failed(Error),
}

#[derive(Clone)]
pub(super) struct Runs<'a> {
    pub setup: &'a Setup,
    pub emit: &'a dyn Fn(Event),
    limit: Limit<'a>,
    /// Skipping time has proved unsafe for the tests that are being hunted.
    pub real_time: bool,
    /// The failure that is being looked into needs this seed.
    seed: Option<u32>,
    patience: Patience,
    /// The calm run's virtual time, and its output.
    usual_time: Duration,
    /// What the latest run of a narrowed command has taken. It starts as nothing, so that the first case finds out.
    narrowed_time: Cell<Duration>,
    usual_output: Option<(String, [u64; 2])>,
}

#[derive(Clone, Copy)]
struct Limit<'a> {
    setup: &'a Setup,
    started: Instant,
}

impl Limit<'_> {
    fn time_left(self) -> Duration {
        self.setup.time_limit.unwrap_or(Duration::MAX).saturating_sub(self.started.elapsed())
    }

    fn stop(self) -> Option<Stop> {
        let by_signal = self.setup.interrupt.is_requested().then_some(Stop::Signal);
        by_signal.or(self.time_left().is_zero().then_some(Stop::Time))
    }
}

impl<'a> Runs<'a> {
    pub fn new(setup: &'a Setup, emit: &'a dyn Fn(Event)) -> Self {
        let (limit, usual_time) = (Limit { setup, started: Instant::now() }, Duration::ZERO);
        Self {
            setup,
            emit,
            limit,
            real_time: false,
            seed: None,
            patience: FIRST_PATIENCE,
            usual_time,
            usual_output: None,
            narrowed_time: Cell::default(),
        }
    }

    /// A run that takes many times as long as this one hangs.
    pub fn learn_from(&mut self, calm: &Trial) {
        self.patience = Patience {
            real: 10 * calm.real_time + SPARE_REAL_TIME,
            simulated: 3 * calm.virtual_time + SPARE_VIRTUAL_TIME,
            ..FIRST_PATIENCE
        };
        self.usual_time = calm.virtual_time;
        self.usual_output = Some((calm.output.text.clone(), calm.output.digests));
    }

    /// Tells whether there has been none.
    pub fn forget_calm_run(&mut self) -> bool {
        self.patience = FIRST_PATIENCE;
        self.usual_output.take().is_none()
    }

    pub fn with_seed(&self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self.clone() }
    }

    pub fn plan(&self, delays: &Delays) -> Plan {
        Plan { seed: self.seed, ..Plan::by_test(delays.iter().copied()) }
    }

    pub fn request(&self, delays: &Delays) -> Request {
        self.request_for(&self.plan(delays))
    }

    pub fn request_for(&self, plan: &Plan) -> Request {
        let simulated =
            self.patience.simulated + Duration::from_nanos(total(&plan.delays.clone().into_iter().collect()));
        let otherwise =
            if self.setup.causes.contains(&Cause::Random) { Seeding::Fresh } else { Seeding::None };
        Request {
            schedule: Some(plan.to_string()),
            seeding: plan.seed.map_or(otherwise, Seeding::Fixed),
            real_time: self.real_time,
            script: Settings::default(),
            patience: Patience { simulated, ..self.patience },
            // Output that shows the date is bound to differ.
            compares_output: self.setup.same_output && plan.date.is_none(),
            input: Input::Nothing,
        }
    }

    pub fn narrowed_time(&self) -> Duration {
        self.narrowed_time.get()
    }

    pub fn time_left(&self) -> Duration {
        self.limit.time_left()
    }

    /// Whether there is time to run `trial` again without skipping.
    pub fn can_wait_out(&self, trial: &Trial) -> bool {
        trial.virtual_time < LONGEST_REAL_WAIT
            && trial.virtual_time + trial.real_time < self.limit.time_left() / 2
    }

    /// For a run that looks into a failure.
    pub fn run(&self, command: &[OsString], request: &Request) -> Result<Trial, Halt> {
        self.run_all(command, std::slice::from_ref(request), false).map(|mut all| all.remove(0))
    }

    /// For a run that searches with other luck than delays. Those come on top of `--runs`.
    pub fn try_luck(&self, command: &[OsString], plan: &Plan) -> Result<Trial, Halt> {
        self.run_all(command, &[self.request_for(plan)], !self.setup.makes_all_runs)
            .map(|mut all| all.remove(0))
    }

    /// All at once.
    pub fn run_all(
        &self,
        command: &[OsString],
        requests: &[Request],
        is_of_the_search: bool,
    ) -> Result<Vec<Trial>, Halt> {
        self.reset()?;
        let (limit, usual_time) = (self.limit, self.usual_time);
        let seeded = |request: &Request| match request.seeding {
            Seeding::Fresh => Request { seeding: Seeding::Fixed(seeds::plain()), ..request.clone() },
            _ => request.clone(),
        };
        let run = |mut request: Request| {
            if request.real_time || request.schedule.is_none() {
                request.patience.real += 3 * usual_time;
            }
            trial::run(command, &request, || limit.stop().is_some())
        };
        let results: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> =
                requests.iter().map(seeded).map(|request| scope.spawn(|| run(request))).collect();
            threads
                .into_iter()
                .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let finish = |(result, request): (Result<Option<Trial>, Error>, &Request)| {
            // A command that Ctrl-C has ended has not failed.
            let trial = result.map_err(Halt::Failed)?.filter(|_| !self.setup.interrupt.is_requested());
            let mut trial = trial.ok_or_else(|| Halt::Stopped(limit.stop().unwrap_or(Stop::Signal)))?;
            if request.compares_output {
                self.compare_output(&mut trial);
            }
            if !is_of_the_search && (command != self.setup.command || self.narrowed_time.get().is_zero()) {
                self.narrowed_time.set(trial.real_time);
            }
            (self.emit)(Event::Ran { is_of_the_search, after: limit.started.elapsed() });
            Ok(trial)
        };
        results.into_iter().zip(requests).map(finish).collect()
    }

    fn reset(&self) -> Result<(), Halt> {
        self.limit.stop().map_or(Ok(()), |stop| Err(Halt::Stopped(stop)))?;
        let Some(script) = &self.setup.reset else { return Ok(()) };
        let failed =
            |why: String| Halt::Failed(Error::plain(format!("`--reset {}` {why}", script.display())));
        let cannot = |error: std::io::Error| failed(format!("cannot be run: {error}"));
        let mut child = Command::new("sh")
            .arg("-c")
            .arg(script)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .spawn()
            .map_err(cannot)?;
        loop {
            match (child.wait_timeout(Duration::from_millis(20)).map_err(cannot)?, self.limit.stop()) {
                (_, Some(stop)) => {
                    return child.kill().and(child.wait()).map_err(cannot).and(Err(Halt::Stopped(stop)));
                }
                (Some(status), _) if status.success() => return Ok(()),
                (Some(status), _) => return Err(failed(format!("failed with {status}"))),
                (None, None) => {}
            }
        }
    }

    /// Makes a failure of output that differs from the calm run's.
    fn compare_output(&self, trial: &mut Trial) {
        let Some((usual, digests)) = &self.usual_output else { return };
        // A runner tells how long each test took.
        let has_a_runner = trial.timeline.scopes.values().any(|scope| scope.kind == ScopeKind::Test)
            || trial.output.text.contains("TAP version");
        let index = usize::from(has_a_runner);
        if trial.failures.is_empty() && trial.output.digests[index] != digests[index] {
            let mut lines = trial.output.text.lines().zip(usual.lines().chain([""]));
            let line =
                lines.find(|(own, usual)| own != usual).map_or("some is missing", |(own, _)| own.trim());
            let error = Some(format!("Its output differs: {line}"));
            trial.failures.insert(Key::COMMAND, Failure { error, time: u64::MAX, ..Failure::default() });
        }
    }

    /// What `trial` shows of a test that has failed in it, with nothing confirmed.
    pub fn finding(
        &self,
        verdict: Verdict,
        key: &Key,
        trial: &Trial,
        delays: &Delays,
        command: &[OsString],
    ) -> Finding {
        Finding {
            verdict,
            cause: if delays.iter().any(|(choice, _)| choice.kind.makes_pieces()) {
                Cause::Network
            } else {
                Cause::Timing
            },
            failure: trial.failures.get(key).cloned().unwrap_or_default(),
            plan: self.plan(delays),
            needs_real_time: self.real_time,
            command: command.to_vec(),
            ending: trial.ending,
            output: trial.output.text.clone(),
            outside: trial.outside.clone(),
            replays: (0, 0),
            is_confirmed_by_waiting: false,
            passing_plan: None,
            explanation: Explanation::default(),
            traces: Cell::default(),
            remarks: Vec::new(),
        }
    }

    pub fn judge(&self, key: &Key, finding: Finding) {
        if self.setup.traces && finding.verdict.standing() == Standing::Flaky {
            finding.traces.set(traces::of(self, key, &finding));
        }
        (self.emit)(Event::Judged(key.clone(), Box::new(finding)));
    }

    pub fn tell(&self, doing: impl Into<String>) {
        (self.emit)(Event::Doing(doing.into()));
    }
}
