//! Finds the flaky tests of a command: runs it under one schedule after another, and looks into each failure.

mod baseline;
mod causes;
mod events;
mod explanation;
mod inquiry;
mod leftovers;
mod luck;
mod narrow;
mod pass;
mod paths;
mod report;
mod runs;
mod sample;
mod search;
mod seeds;
mod tally;
mod token;
mod traces;
mod trial;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::time::{Duration, Instant};

pub(crate) use baseline::Baseline;
pub(crate) use events::{Cause, Event, Finding, Standing, Stop, Verdict};
pub(crate) use explanation::{Act, Delay, Race, RaceKind, Racer, Source};
pub(crate) use report::Report;
pub(crate) use sample::{Bounds, Effort, Order, Program, Sample, sample};
pub(crate) use traces::TracedTest;
pub(crate) use trial::{Ending, Key, Place, Test, serve_trial};

use crate::limits::Interrupt;
use crate::source::error::Error;
use crate::steer::{Plan, TIME_TO_FINISH};
use causes::Hunted;
use leftovers::Files;
use runs::{Halt, Runs};
use tally::Tally;
use trial::{Delays, Scope, ScopeKind, Trial};

pub(crate) const DEFAULT_RUNS: u32 = 100;
/// A user who names a test or an error knows that it fails, so delays grow to these if shorter ones find nothing.
const LONGER_DELAYS: [Duration; 2] = [Duration::from_millis(750), Duration::from_secs(2)];

pub(crate) struct Setup {
    pub command: Vec<OsString>,
    /// Of the search. Those that only look into a failure do not count.
    pub runs: u32,
    /// The search goes on at random once its aims are used up.
    pub makes_all_runs: bool,
    pub time_limit: Option<Duration>,
    pub is_limited_by_the_user: bool,
    /// With none, the delays are those of 0, and `Math.random` has seeds that no earlier hunt has had.
    pub seed: Option<u64>,
    pub causes: BTreeSet<Cause>,
    pub longest_delay: Duration,
    pub jobs: u32,
    /// Output that differs from the calm run's is a failure too.
    pub same_output: bool,
    /// Texts that a test's name and a failure's error must have.
    pub test: Option<String>,
    pub error: Option<String>,
    pub stops_at_first: bool,
    /// A token to search around.
    pub schedule: Option<Plan>,
    pub baseline: Baseline,
    /// A script for the shell, to run before each run.
    pub reset: Option<OsString>,
    /// Each flaky test is traced, for the page.
    pub traces: bool,
    pub interrupt: Interrupt,
}

/// Gives all its results to `emit`. An error means that there is nothing to hunt.
pub(crate) fn hunt(setup: &Setup, emit: &dyn Fn(Event)) -> Result<(), Error> {
    let started = Instant::now();
    setup.seed.into_iter().for_each(fastrand::seed);
    let stop = match make_passes(&mut Runs::new(setup, emit)) {
        Err(Halt::Failed(error)) => return Err(error),
        Err(Halt::Stopped(stop)) => Some(stop),
        Ok(()) => None,
    };
    emit(Event::Ended { stop, after: started.elapsed() });
    Ok(())
}

fn make_passes(runs: &mut Runs) -> Result<(), Halt> {
    let (setup, files) = (runs.setup, Files::now());
    let mut calm = run_calmly(runs, &setup.command)?;
    tell_of_the_command(runs, &calm)?;
    let near: Delays =
        setup.schedule.iter().filter(|plan| plan.is_by_test).flat_map(|plan| plan.delays.clone()).collect();
    let tests = choose_tests(setup, &calm, &near)?;
    (runs.emit)(Event::Listed(tests.clone()));
    let mut command = setup.command.clone();
    if tests.len() < calm.timeline.scopes.values().filter(|scope| scope.is_counted).count() {
        narrow_down(runs, &mut command, &mut calm, &tests, false)?;
    }
    let whole = setup.schedule.as_ref().filter(|plan| !plan.is_by_test && calm.failures.is_empty());
    let still_fails = whole.map(|plan| token::replay_whole(runs, plan)).transpose()? == Some(true);

    let of_the_token = near.iter().filter(|(choice, _)| choice.kind.has_length()).map(|&(_, us)| us).max();
    let mut longest = setup.longest_delay.max(Duration::from_micros(of_the_token.unwrap_or(0).into()));
    let (mut tally, has_delays) = (Tally::default(), setup.causes.contains(&Cause::Timing));
    let hunted = Hunted { runs, command: &command, calm: &calm, files: &files, tests: &tests };
    hunted.try_all_causes(longest, setup.schedule.as_ref().filter(|plan| plan.is_by_test), &mut tally)?;
    for longer in
        LONGER_DELAYS.into_iter().filter(|_| has_delays && (setup.test.is_some() || setup.error.is_some()))
    {
        if tally.settled.is_empty() && longer > longest {
            longest = longer;
            hunted.try_delays(longest, &mut tally)?;
        }
    }
    let keys = std::mem::take(&mut tally.need_real_time);
    if !(keys.is_empty() || tally.is_enough(setup)) {
        let is_one = |id: u32| {
            keys.iter().any(|key| {
                key.scope == id || calm.timeline.scopes.get(&key.scope).is_none_or(|it| !it.is_counted)
            })
        };
        let tests: Vec<_> = tests.into_iter().filter(|&(id, _)| is_one(id)).collect();
        runs.real_time = true;
        if !narrow_down(runs, &mut command, &mut calm, &tests, true)? {
            calm = run_calmly(runs, &command)?;
        }
        let hunted = Hunted { runs, command: &command, calm: &calm, files: &files, tests: &tests };
        hunted.try_all_causes(longest, None, &mut tally)?;
    }
    if still_fails && tally.has_finding {
        (runs.emit)(Event::Withdrawn(Key::COMMAND));
    }
    Ok(())
}

fn run_calmly(runs: &mut Runs, command: &[OsString]) -> Result<Trial, Halt> {
    runs.tell("a run on the calm schedule");
    let is_first = runs.forget_calm_run();
    let calm = runs.run_all(command, &[runs.request(&Delays::new())], is_first)?.remove(0);
    runs.learn_from(&calm);
    Ok(calm)
}

fn tell_of_the_command(runs: &Runs, calm: &Trial) -> Result<(), Halt> {
    calm.refusal.as_ref().map_or(Ok(()), |refusal| Err(Halt::Failed(Error::plain(refusal))))?;
    calm.unsteered.iter().cloned().map(Event::Unsteered).for_each(runs.emit);
    calm.warnings.iter().cloned().map(Event::Warning).for_each(runs.emit);
    if !calm.ended.is_empty() && calm.ending != Ending::Hang {
        let (seconds, all) = (TIME_TO_FINISH.as_secs(), calm.ended.join("`, `"));
        (runs.emit)(Event::Note(format!(
            "still running {seconds} s after the command, and so ended: `{all}`"
        )));
    }
    Ok(())
}

fn choose_tests(setup: &Setup, calm: &Trial, near: &Delays) -> Result<Vec<(u32, Test)>, Halt> {
    let counted = || calm.timeline.scopes.iter().filter(|(_, scope)| scope.is_counted);
    let has_delay = |id: u32| near.iter().any(|(choice, _)| choice.origin.scope == id);
    let is_token_in_tests = !near.is_empty()
        && near.iter().all(|(choice, _)| counted().any(|(&id, _)| id == choice.origin.scope));
    // The tests of a process that has no adapter are known only once they fail.
    let is_named = |scope: &Scope| scope.kind == ScopeKind::Process || setup.names(&scope.test);
    let mut chosen: Vec<_> =
        counted().filter(|&(&id, scope)| is_named(scope) && (!is_token_in_tests || has_delay(id))).collect();
    chosen.sort_by_key(|(_, scope)| (&scope.test.file, scope.start));
    match &setup.test {
        Some(text) if chosen.is_empty() => {
            Err(Halt::Failed(Error::plain(format!("no test that ran has `{text}` in its name"))))
        }
        _ => Ok(chosen.into_iter().map(|(&id, scope)| (id, scope.test.clone())).collect()),
    }
}

/// Has the runner leave out other files, or `by_name` all other tests. Tells whether `tests` then still run.
fn narrow_down(
    runs: &mut Runs,
    command: &mut Vec<OsString>,
    calm: &mut Trial,
    tests: &[(u32, Test)],
    by_name: bool,
) -> Result<bool, Halt> {
    let all: Vec<&Test> = tests.iter().map(|(_, test)| test).collect();
    let Some(narrowed) = narrow::command_for(&calm.timeline, &all, by_name) else { return Ok(false) };
    let trial = run_calmly(runs, &narrowed)?;
    let is_as_good = |&(id, _): &(u32, Test)| {
        let own = trial.fails(&Key::of(id));
        trial.timeline.scopes.contains_key(&id) && (own == Some(false) || own == calm.fails(&Key::of(id)))
    };
    let holds = tests.iter().all(is_as_good);
    if holds {
        (*command, *calm) = (narrowed, trial);
    }
    runs.learn_from(calm);
    Ok(holds)
}

impl Setup {
    /// Runners print a test's full name in different ways.
    fn names(&self, test: &Test) -> bool {
        let has = |text: &String| {
            [" > ", " ", " › "].iter().any(|separator| test.names.join(separator).contains(text))
        };
        self.test.as_ref().is_none_or(has)
    }
}
