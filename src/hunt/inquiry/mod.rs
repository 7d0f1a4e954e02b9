//! Looks into a failure: shrinks its delays, and then judges it beside a control.

mod calm;
mod confirm;
mod shrink;
mod widen;

use std::ffi::OsString;
use std::rc::Rc;

pub(super) use calm::judge_calm_failures;

use super::events::{Finding, Verdict};
use super::leftovers::Files;
use super::narrow;
use super::runs::{Halt, Runs};
use super::trial::{Delays, Key, Mark, Test, Trial};
use crate::steer::{Kind, US};
use shrink::{Question, Shrinking};

/// What an inquiry has to go by.
#[derive(Clone, Copy)]
pub(super) struct Inquiry<'a> {
    pub runs: &'a Runs<'a>,
    /// The command that is being hunted, and its calm run.
    pub command: &'a [OsString],
    pub calm: &'a Trial,
    /// In microseconds.
    pub longest: u32,
    pub files: &'a Files,
}

/// A test whose result some delays have changed.
pub(super) struct Case {
    pub key: Key,
    /// The run that showed it.
    first: Rc<Trial>,
    /// It fails calmly, and the delays have let it pass.
    is_inverted: bool,
    /// An earlier test had failed in that run, which may be all there is to it.
    may_follow: bool,
    shrinking: Shrinking,
    /// The latest run in which delays have left its result as it is.
    nearest: Option<Rc<Trial>>,
    /// How many shared runs have ended before they got to it. One with an unexpected result counts for all.
    misses: u32,
    /// How many controls and replays in shared runs have all gone as they should.
    checks: usize,
    /// Its own delays have not repeated the result.
    is_not_its_own: bool,
    /// How often delays of its own have turned out not to be the cause.
    failed_tries: u32,
}

pub(super) enum Outcome {
    Judged(Box<Finding>),
    /// Its own delays do not bring it about. If the search finds none that do, it is settled once more.
    NotItsOwn(Box<Case>),
    /// It only follows from another test's failure.
    Follows,
    /// It fails calmly, and nothing is sure to make it pass.
    StillBroken,
}

const MOST_MISSES: u32 = 2;
const MOST_FAILED_TRIES: u32 = 3;
/// With this many answers, a result has not come about by chance. Shrinking gives most of them.
const FEWEST_ANSWERS: usize = 4;

impl Case {
    /// For a run that it shares with others. `None` once it is ready to be judged.
    pub fn question(&self) -> Option<Delays> {
        match self.shrinking.result() {
            _ if self.misses > MOST_MISSES || self.is_not_its_own => None,
            _ if self.should_repeat() => Some(self.shrinking.first().clone()),
            Err(Question(delays)) => Some(delays),
            Ok(_) if !self.is_in_doubt() => None,
            Ok(delays) => Some(if self.checks.is_multiple_of(2) { Delays::new() } else { delays }),
        }
    }

    pub fn may_be_tried_again(&self) -> bool {
        self.failed_tries < MOST_FAILED_TRIES
    }

    /// Takes the place of an earlier case of the same test.
    pub fn after(self, earlier: Option<Self>) -> Self {
        Self { failed_tries: earlier.map_or(0, |case| case.failed_tries), ..self }
    }

    /// Two answers in, with nothing to show for them, it is time to see if its own delays matter at all.
    fn should_repeat(&self) -> bool {
        !self.shrinking.has_repeated() && self.shrinking.answer_count() >= 2
    }

    fn is_in_doubt(&self) -> bool {
        self.shrinking.answer_count() + self.checks < FEWEST_ANSWERS
            || (self.nearest.is_none() && self.checks == 0)
    }

    pub fn answer(&mut self, delays: Delays, trial: &Rc<Trial>) {
        let Some(has_changed) = self.has_changed_in(trial) else { return self.misses += 1 };
        if delays == *self.shrinking.first() && self.should_repeat() {
            self.is_not_its_own = !has_changed;
        } else if self.shrinking.result().is_ok() {
            let is_as_expected = has_changed != delays.is_empty();
            (self.checks, self.misses) =
                if is_as_expected { (self.checks + 1, self.misses) } else { (0, MOST_MISSES + 1) };
            return;
        }
        self.note(delays, has_changed, trial);
    }

    fn note(&mut self, delays: Delays, has_changed: bool, trial: &Rc<Trial>) {
        if trial.fails(&self.key) == Some(self.is_inverted) {
            self.nearest = Some(Rc::clone(trial));
        }
        self.shrinking.answer(delays, has_changed);
    }

    /// Whether its result is as in the first run. `None` if the run did not get to it.
    fn has_changed_in(&self, trial: &Trial) -> Option<bool> {
        let fails = trial.fails(&self.key)?;
        let is_alike = || trial.failures[&self.key].is_like(&self.first.failures[&self.key]);
        Some(if self.is_inverted { !fails } else { fails && is_alike() })
    }

    fn is_shown_by(&self, trial: &Trial) -> bool {
        self.has_changed_in(trial) == Some(true)
    }
}

impl Inquiry<'_> {
    pub fn open(
        &self,
        key: Key,
        first: &Rc<Trial>,
        delays: Delays,
        is_inverted: bool,
        may_follow: bool,
    ) -> Case {
        let shrinking = self.shrinking_of(delays);
        let case = Case {
            key,
            first: Rc::clone(first),
            is_inverted,
            may_follow,
            shrinking,
            nearest: None,
            misses: 0,
            checks: 0,
            is_not_its_own: false,
            failed_tries: 0,
        };
        self.tell_of(&case);
        case
    }

    /// Should the hunt be stopped now, this is what it reports.
    pub fn tell_of(&self, case: &Case) {
        if !case.is_inverted {
            let finding = self.runs.finding(
                Verdict::Unsettled,
                &case.key,
                &case.first,
                case.shrinking.best(),
                self.command,
            );
            self.runs.judge(&case.key, finding);
        }
    }

    fn shrinking_of(&self, delays: Delays) -> Shrinking {
        let (timeline, mut edges) = (&self.calm.timeline, Delays::new());
        for &(choice, _) in &delays {
            let Some(scope) = timeline.scopes.get(&choice.origin.scope) else { continue };
            let kind = if matches!(choice.kind, Kind::JobTakes | Kind::StallAtSubmit) {
                Kind::JobWaits
            } else {
                choice.kind
            };
            let of_io = scope
                .io
                .iter()
                .find(|io| io.choice == crate::steer::Choice { kind, ..choice })
                .map(|io| (io.time, &io.rivals));
            let timers = scope.timers.iter().map(|(index, rivals)| (&timeline.resources[*index], rivals));
            let of_timer = timers
                .filter(|_| kind == Kind::Stall)
                .find(|(timer, _)| timer.origin == choice.origin)
                .map(|(timer, rivals)| {
                    (
                        timer.made
                            + if choice.step == 0 { u64::from(timer.length) * crate::steer::MS } else { 0 },
                        rivals,
                    )
                });
            let Some((time, rivals)) = of_io.or(of_timer) else { continue };
            let timers = rivals.iter().filter(|rival| matches!(rival.mark, Mark::Run(..)));
            edges.extend(
                timers.filter_map(|rival| {
                    Some((choice, u32::try_from(rival.time.checked_sub(time)? / US).ok()?))
                }),
            );
        }
        Shrinking::new(delays, self.longest, edges)
    }

    /// Takes a case to its end, in runs of its own.
    pub fn settle(&self, mut case: Case) -> Result<Outcome, Halt> {
        if !case.shrinking.first().is_empty() {
            // Among tests that run at once, the others' delays may have undone its own.
            let is_concurrent =
                self.calm.timeline.scopes.get(&case.key.scope).is_some_and(|it| it.is_concurrent);
            let is_worth_it = !case.is_not_its_own || is_concurrent || !case.first.outside.is_empty();
            if let Some(finding) = is_worth_it.then(|| self.confirm(&mut case)).transpose()?.flatten() {
                return Ok(Outcome::Judged(Box::new(finding)));
            } else if case.may_follow {
                return Ok(Outcome::Follows);
            } else if !case.is_inverted && case.first.timeline.delays.len() > case.shrinking.first().len() {
                (case.shrinking, case.failed_tries) =
                    (self.shrinking_of(Delays::new()), case.failed_tries + 1);
                return Ok(Outcome::NotItsOwn(Box::new(case)));
            }
        }
        self.widen(case)
    }

    /// The test of a case, and those that have its delays.
    fn tests_of<'a>(&'a self, case: &Case, delays: &Delays) -> Option<Vec<&'a Test>> {
        let mut scopes: Vec<u32> =
            delays.iter().map(|(choice, _)| choice.origin.scope).chain([case.key.scope]).collect();
        scopes.sort_unstable();
        scopes.dedup();
        scopes.iter().map(|id| self.calm.timeline.scopes.get(id).map(|scope| &scope.test)).collect()
    }

    /// From the one that runs only those tests to the hunt's own.
    fn commands_for(&self, tests: &[&Test]) -> Vec<Vec<OsString>> {
        // The hooks around a test run with it.
        let is_named = |test: &&&Test| !test.is_suite && !test.names.is_empty();
        let named: Vec<&Test> = tests.iter().filter(is_named).copied().collect();
        let is_covered = tests.iter().all(|test| named.iter().any(|it| it.file == test.file));
        let with_runner: Vec<&Test> =
            tests.iter().filter(|test| test.runner.is_some() || named.is_empty()).copied().collect();
        let by_name = narrow::command_for(&self.calm.timeline, if is_covered { &named } else { tests }, true);
        let by_file = narrow::command_for(&self.calm.timeline, &with_runner, false);
        let mut all: Vec<_> = by_name.into_iter().chain(by_file).chain([self.command.to_vec()]).collect();
        all.dedup();
        all
    }

    fn shrink_on(&self, case: &mut Case, command: &[OsString]) -> Result<Delays, Halt> {
        loop {
            let delays = match case.shrinking.result() {
                Ok(delays) => return Ok(delays),
                Err(Question(delays)) => delays,
            };
            self.runs.tell(format!(
                "shrinking: trying {} of {} delays",
                delays.len(),
                case.shrinking.first().len()
            ));
            let trial = Rc::new(self.runs.run(command, &self.runs.request(&delays))?);
            match case.has_changed_in(&trial) {
                Some(has_changed) => case.note(delays, has_changed, &trial),
                None => case.shrinking.answer(delays, false),
            }
            self.tell_of(case);
        }
    }
}
