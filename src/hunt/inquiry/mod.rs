//! Looks into a failure: shrinks its delays, and then judges it beside a control.

mod calm;
mod case;
mod confirm;
mod shrink;
mod together;
mod widen;

use std::ffi::OsString;
use std::rc::Rc;

pub(super) use calm::judge_calm_failures;
pub(super) use case::Case;
pub(super) use confirm::{REPLAYING_TIME, REPLAYS, ROUNDS_IN_DOUBT};

use super::events::{Finding, Verdict};
use super::leftovers::Files;
use super::narrow;
use super::runs::{Halt, Runs};
use super::trial::{Delays, Key, Mark, Test, Trial};
use crate::steer::{Choice, Kind, MS, US};
pub(super) use shrink::{Question, Shrinking};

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

pub(super) enum Outcome {
    Judged(Box<Finding>),
    /// Its own delays do not bring it about. If the search finds none that do, it is settled once more.
    NotItsOwn(Box<Case>),
    /// It only follows from another test's failure.
    Follows,
    /// It fails calmly, and nothing is sure to make it pass.
    StillBroken,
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
            joint_verdict: None,
        };
        self.tell_of(&case);
        case
    }

    /// Should the hunt be stopped now, this is what it reports.
    pub fn tell_of(&self, case: &Case) {
        if !case.is_inverted && !case.has_a_verdict() {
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
                .find(|io| io.choice == Choice { kind, ..choice })
                .map(|io| (io.time, &io.rivals));
            let timers = scope.timers.iter().map(|(index, rivals)| (&timeline.resources[*index], rivals));
            let of_timer = timers
                .filter(|_| kind == Kind::Stall)
                .find(|(timer, _)| timer.origin == choice.origin)
                .map(|(timer, rivals)| {
                    (timer.made + if choice.step == 0 { u64::from(timer.length) * MS } else { 0 }, rivals)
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
            let mut found = is_worth_it.then(|| self.confirm(&mut case)).transpose()?.flatten();
            if !found.as_ref().is_some_and(Finding::has_always_replayed) {
                found = self.confirm_with_its_seed(&mut case)?.or(found);
            }
            if let Some(finding) = found {
                return Ok(Outcome::Judged(Box::new(finding)));
            }
            case.joint_verdict = Some(false);
            self.tell_of(&case);
            if case.may_follow {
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
    pub fn commands_for(&self, tests: &[&Test]) -> Vec<Vec<OsString>> {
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
