//! Runs a command under one schedule after another until it fails, and then finds out why.

mod callbacks;
mod diagnosis;
mod explanation;
mod shrink;
mod shrink_runs;
mod strategy;
mod symptom;
mod trial;

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

pub(crate) use explanation::{Delay, Explanation, Racer};
pub(crate) use symptom::Symptom;
pub(crate) use trial::{Ending, Trial, serve_trial};

use crate::limits::Interrupt;
use crate::source::error::Error;
use crate::steer::{Patience, Plan};
use strategy::Strategies;
use trial::Request;

/// What the calm run is given, of which nothing is known yet.
const FIRST_PATIENCE: Patience =
    Patience { real: Duration::from_secs(3600), simulated: Duration::from_secs(30 * 24 * 3600) };
/// After this many failures that did not come again, the command is taken to fail at random.
const MOST_UNREPEATED: usize = 5;

pub(crate) struct Setup {
    pub command: Vec<OsString>,
    pub runs: u32,
    pub time_limit: Option<Duration>,
    pub seed: u64,
    pub longest_delay: Duration,
    pub jobs: u32,
    /// Output that differs from the calm run's is a failure too.
    pub same_output: bool,
    pub interrupt: Interrupt,
}

pub(crate) struct Report {
    /// Up to the first failure, without those that look into it.
    pub runs: u32,
    /// Until the last of those had ended.
    pub search_time: Duration,
    pub finding: Option<Finding>,
    /// Failures that were not taken for races, and why.
    pub set_aside: Vec<Finding>,
    pub calm: Trial,
}

pub(crate) struct Finding {
    pub verdict: Verdict,
    pub plan: Plan,
    pub trial: Trial,
    pub symptom: Symptom,
    /// How many replays failed, and how many were made.
    pub replays: (u32, u32),
    pub explanation: Option<Explanation>,
    /// It was found, and has to be replayed, with real waiting.
    pub needs_real_time: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It depends on the schedule, and also happens with real waiting.
    Race,
    /// The calm schedule fails, and a slower run passes.
    ReliesOnSlowness,
    AlwaysFails,
    /// One schedule both passes and fails.
    Random,
    OnlyWhenSkipped,
    /// Its delays add up to more than is allowed.
    TooUnlucky,
}

/// A hunt under way.
struct Hunt<'a> {
    setup: &'a Setup,
    progress: &'a (dyn Fn(&str) + Sync),
    patience: Patience,
    /// Skipping time has proved unsafe for this command.
    real_time: bool,
    /// Of a run that passes.
    usual_output: String,
    usual_timers: FxHashMap<u32, u32>,
}

/// `progress` is told, in a few words, what is being done.
pub(crate) fn hunt(setup: &Setup, progress: &(dyn Fn(&str) + Sync)) -> Result<Report, Error> {
    let started = Instant::now();
    let deadline = setup.time_limit.and_then(|limit| started.checked_add(limit));
    let (usual_output, usual_timers) = Default::default();
    let mut hunt =
        Hunt { setup, progress, patience: FIRST_PATIENCE, real_time: false, usual_output, usual_timers };
    progress("run 1, on the calm schedule");
    let unfinished = || Error::plain("the command had not ended even once when the hunt was stopped");
    let mut calm = hunt.run(&hunt.request(&Plan::default()), deadline)?.ok_or_else(unfinished)?;
    if let Some(refusal) = calm.refusal.take() {
        return Err(Error::plain(refusal));
    }
    let (mut finding, mut set_aside, mut search_time) = (None, Vec::new(), started.elapsed());
    if let Some((failure, passing)) = hunt.check_calm(&calm)? {
        match (failure.verdict, passing) {
            (Verdict::OnlyWhenSkipped, Some(passing)) => {
                (calm, hunt.real_time) = (passing, true);
                set_aside.push(failure);
            }
            _ => finding = Some(failure),
        }
    }
    hunt.learn_from(&calm);
    let longest = u32::try_from(setup.longest_delay.as_micros()).unwrap_or(u32::MAX);
    let (mut strategies, mut runs) = (Strategies::new(setup.seed, longest, std::mem::take(&mut calm.log)), 1);
    let mut unrepeated = Vec::new();
    'search: while finding.is_none() && runs < setup.runs && unrepeated.len() < MOST_UNREPEATED {
        progress(&format!("run {} of {}", runs + 1, setup.runs));
        let plans: Vec<Plan> = (0..setup.jobs.min(setup.runs - runs)).map(|_| strategies.next()).collect();
        for trial in hunt.run_all(&plans, deadline) {
            let Some(trial) = trial? else { break 'search };
            (runs, search_time) = (runs + 1, started.elapsed());
            if !hunt.fails(&trial) {
                strategies.learn(trial.log);
                continue;
            }
            if let Some(known) = set_aside.iter().find(|known| hunt.is_as_unlucky(known, &trial)) {
                strategies.ease_off(known.plan.kinds());
                continue;
            }
            let failure = hunt.diagnose(trial, longest)?;
            match failure.verdict {
                Verdict::TooUnlucky => strategies.ease_off(failure.plan.kinds()),
                Verdict::OnlyWhenSkipped => hunt.real_time = true,
                // The collector or a part that keeps its own time may have moved the delays. Others may stay in place.
                Verdict::Random if !failure.plan.delays.is_empty() => {
                    unrepeated.push((failure, runs, search_time));
                    continue;
                }
                _ => {
                    finding = Some(failure);
                    break 'search;
                }
            }
            set_aside.push(failure);
        }
    }
    if let Some((failure, runs, search_time)) = unrepeated.into_iter().next().filter(|_| finding.is_none()) {
        return Ok(Report { runs, search_time, finding: Some(failure), set_aside, calm });
    }
    Ok(Report { runs, search_time, finding, set_aside, calm })
}

impl Hunt<'_> {
    fn request(&self, plan: &Plan) -> Request {
        Request {
            schedule: Some(plan.to_string()),
            real_time: self.real_time,
            explains: false,
            patience: self.patience,
        }
    }

    fn run(&self, request: &Request, deadline: Option<Instant>) -> Result<Option<Trial>, Error> {
        let mut request = request.clone();
        if request.real_time || request.schedule.is_none() {
            // The allowance for skipped time is generous, since it costs little to use up.
            request.patience.real += request.patience.simulated.saturating_sub(SPARE_VIRTUAL_TIME);
        }
        trial::run(&self.setup.command, &request, &self.setup.interrupt, deadline)
    }

    fn run_all(&self, plans: &[Plan], deadline: Option<Instant>) -> Vec<Result<Option<Trial>, Error>> {
        std::thread::scope(|scope| {
            let threads: Vec<_> = plans
                .iter()
                .map(|plan| scope.spawn(move || self.run(&self.request(plan), deadline)))
                .collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    }

    /// A run that takes many times as long as this one hangs.
    fn learn_from(&mut self, passing: &Trial) {
        let delays = self.setup.longest_delay.saturating_mul(passing.log.len() as u32) / 4;
        self.usual_output.clone_from(&passing.output);
        self.usual_timers = trial::timers_set(&passing.log);
        self.patience = Patience {
            real: 10 * passing.real_time
                + Duration::from_secs(10)
                + if passing.outside.is_empty() { Duration::ZERO } else { delays },
            simulated: 3 * passing.virtual_time + delays + SPARE_VIRTUAL_TIME,
        };
    }

    fn fails(&self, trial: &Trial) -> bool {
        trial.ending != Ending::Exit(0)
            || (self.setup.same_output && !symptom::is_same_output(&trial.output, &self.usual_output))
    }

    /// Delays of another kind may give the same failure with far less bad luck.
    fn is_as_unlucky(&self, known: &Finding, trial: &Trial) -> bool {
        let kinds = known.plan.kinds();
        known.verdict == Verdict::TooUnlucky
            && trial.delays().any(|(choice, _)| kinds & choice.kind.bit() != 0)
            && self.is_like(&known.trial, trial)
    }

    /// Whether `trial` has a failure that `first` had.
    fn is_like(&self, first: &Trial, trial: &Trial) -> bool {
        // Some runners exit with the number of tests that failed.
        let ends_alike = match (first.ending, trial.ending) {
            (Ending::Exit(first), Ending::Exit(code)) => (first == 0) == (code == 0),
            (first, ending) => first == ending,
        };
        let only_by_ending = matches!(trial.ending, Ending::Hang | Ending::Exit(0));
        self.fails(trial)
            && ends_alike
            && (only_by_ending || Symptom::of(&trial.output, &self.usual_output).is_among(&first.output))
    }
}

/// Longer than any ordinary timeout of a test.
const SPARE_VIRTUAL_TIME: Duration = Duration::from_secs(300);

/// From the current folder, if it is inside that.
fn relative(file: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    Path::new(file).strip_prefix(here).map_or(file.to_owned(), |inside| inside.display().to_string())
}
