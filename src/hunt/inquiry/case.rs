//! One test's failure while it is looked into, and the questions that it puts to shared runs.

use std::rc::Rc;

use super::shrink::{Question, Shrinking};
use crate::hunt::trial::{Delays, Key, Trial};

const MOST_MISSES: u32 = 2;
const MOST_FAILED_TRIES: u32 = 3;
/// With this many answers, a result has not come about by chance. Shrinking gives most of them.
const FEWEST_ANSWERS: usize = 4;

/// A test whose result some delays have changed.
pub(in crate::hunt) struct Case {
    pub key: Key,
    /// The run that showed it.
    pub first: Rc<Trial>,
    /// It fails calmly, and the delays have let it pass.
    pub is_inverted: bool,
    /// An earlier test had failed in that run, which may be all there is to it.
    pub(super) may_follow: bool,
    pub(super) shrinking: Shrinking,
    /// The latest run in which delays have left its result as it is.
    pub(super) nearest: Option<Rc<Trial>>,
    /// How many shared runs have ended before they got to it. One with an unexpected result counts for all.
    pub(super) misses: u32,
    /// How many controls and replays in shared runs have all gone as they should.
    pub(super) checks: usize,
    /// Its own delays have not repeated the result.
    pub(super) is_not_its_own: bool,
    /// It has been in a run that judges several at once, and whether that has found it flaky.
    pub(super) joint_verdict: Option<bool>,
    /// How often delays of its own have turned out not to be the cause.
    pub(super) failed_tries: u32,
}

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

    pub fn can_be_judged_with_others(&self) -> bool {
        let is_plain = !self.is_inverted && self.first.failures[&self.key].timeout.is_none();
        is_plain && self.joint_verdict.is_none() && self.shrinking.has_repeated() && self.key.label.is_empty()
    }

    pub fn has_a_verdict(&self) -> bool {
        self.joint_verdict == Some(true)
    }

    pub fn may_be_tried_again(&self) -> bool {
        self.failed_tries < MOST_FAILED_TRIES
    }

    /// Takes the place of an earlier case of the same test.
    pub fn after(self, earlier: Option<Self>) -> Self {
        Self { failed_tries: earlier.map_or(0, |case| case.failed_tries), ..self }
    }

    /// Two answers in, with nothing to show for them, it is time to see if its own delays matter at all.
    pub(super) fn should_repeat(&self) -> bool {
        !self.shrinking.has_repeated() && self.shrinking.answer_count() >= 2
    }

    pub(super) fn is_in_doubt(&self) -> bool {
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

    pub(super) fn note(&mut self, delays: Delays, has_changed: bool, trial: &Rc<Trial>) {
        if self.is_as_usual_in(trial) {
            self.nearest = Some(Rc::clone(trial));
        }
        self.shrinking.answer(delays, has_changed);
    }

    /// Whether its result is as in the first run. `None` if the run did not get to it.
    pub(super) fn has_changed_in(&self, trial: &Trial) -> Option<bool> {
        let fails = trial.fails(&self.key)?;
        let is_alike = || trial.failures[&self.key].is_like(&self.first.failures[&self.key]);
        Some(if self.is_inverted { !fails } else { fails && is_alike() })
    }

    pub(super) fn is_as_usual_in(&self, trial: &Trial) -> bool {
        trial.fails(&self.key) == Some(self.is_inverted)
    }

    pub(super) fn is_shown_by(&self, trial: &Trial) -> bool {
        self.has_changed_in(trial) == Some(true)
    }
}
