//! How a pass spends its time: when its search ends, and which case gets runs of its own.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Pass;
use crate::hunt::DEFAULT_RUNS;
use crate::hunt::events::Cause;
use crate::hunt::inquiry::Case;
use crate::hunt::trial::{Ending, Key};

/// Once no needed aim is left, the search goes on with the others for this long in all, or for half of the
/// user's limit. A command that is slow, but within the usual time, still gets a few runs.
const TIME_FOR_OTHER_AIMS: Duration = Duration::from_secs(20);
const FEWEST_RUNS_OF_OTHER_AIMS: u32 = 2;
/// With no limit from the user, it also ends after this long if this many runs in a row have shown nothing new.
const USUAL_TIME: Duration = Duration::from_secs(60);
const QUIET_RUNS: u32 = 3;
const QUIET_RUNS_WITH_LIKELY_AIMS: u32 = 10;
/// How long the search gets to find a delay of its own for a test that has failed under those of others.
const FEWEST_DEFERRED_RUNS: u32 = 4;
const MOST_DEFERRED_RUNS: u32 = 8;
/// About as many as shrinking and confirming take.
const RUNS_OF_AN_INQUIRY: u32 = 6;
/// Beyond this, a finding would come too late if it waited for the runs of the search.
const LONGEST_SHARED_RUN: Duration = Duration::from_secs(30);

/// With less time than for this many runs, the delays keep it all.
const RUNS_OF_OTHER_CAUSES: u32 = 15;

impl Pass<'_> {
    pub(super) fn is_searching(&self) -> bool {
        let (setup, elapsed) = (self.inquiry.runs.setup, self.started.elapsed() - self.paused);
        if self.cause != Some(Cause::Timing) {
            self.search.has_needed_aims(self.free())
        } else if self.runs >= setup.runs || !self.search.has_choices(self.free()) {
            false
        } else if self.search.has_needed_aims(self.free()) {
            let quiet_enough = if self.search.has_likely_aims(self.free()) {
                QUIET_RUNS_WITH_LIKELY_AIMS
            } else {
                QUIET_RUNS
            };
            setup.is_limited_by_the_user
                || elapsed < USUAL_TIME
                || self.quiet_runs < quiet_enough
                || !self.search.has_tried_all(self.free())
        } else if self.inquiry.calm.ending == Ending::Hang {
            false
        } else {
            let asked_for = setup.time_limit.filter(|_| setup.is_limited_by_the_user).unwrap_or_default() / 2;
            let is_cheap = (elapsed < TIME_FOR_OTHER_AIMS || self.started.elapsed() < asked_for)
                && self.runs < DEFAULT_RUNS;
            setup.makes_all_runs
                || is_cheap
                || (self.runs_of_other_aims < FEWEST_RUNS_OF_OTHER_AIMS && elapsed < USUAL_TIME)
        }
    }

    /// Whether the other causes should come now. What is left is unlikely, has had half of the time, or is a failure
    /// that its own delays do not explain, which can take all of it.
    pub(super) fn has_had_its_turn(&self) -> bool {
        let runs = self.inquiry.runs;
        let is_done =
            self.cases.is_empty() && !(self.is_searching() && self.search.has_needed_aims(self.free()));
        let is_half_over = runs.setup.time_limit.is_some_and(|limit| runs.time_left() < limit / 2);
        is_done
            || ((is_half_over || !self.deferred.is_empty())
                && runs.time_left() > RUNS_OF_OTHER_CAUSES * self.run_time
                && self.search.has_tried_all(self.free()))
    }

    /// The case that should now be taken to its end.
    pub(super) fn take_ready_case(&mut self, is_searching: bool) -> Option<Case> {
        let runs = self.inquiry.runs;
        // A run that the search needs anyway costs an inquiry nothing but the wait.
        let needs_runs = is_searching && self.search.has_needed_aims(self.free());
        let (count, alone) = (self.cases.len() as u32, runs.narrowed_time().min(self.run_time));
        let is_hurried = self.is_hurried();
        let longest_shared_run = match (is_hurried, needs_runs) {
            (true, _) if count > 1 => alone * count,
            (false, true) => LONGEST_SHARED_RUN,
            (false, false) if count > 2 => alone * count,
            _ => Duration::ZERO,
        };
        let goes_alone = self.run_time > longest_shared_run || runs.setup.stops_at_first;
        // With little time, each case gets a verdict before any gets its own command.
        let waits = is_hurried && self.cases.iter().any(|case| case.question().is_some());
        let is_ready = |&index: &usize| goes_alone || (!waits && self.cases[index].question().is_none());
        let ready =
            (0..self.cases.len()).filter(is_ready).min_by_key(|&index| self.cases[index].has_a_verdict());
        let is_due = self.cases.is_empty() && (!needs_runs || is_hurried);
        ready
            .map(|index| self.cases.remove(index))
            .or_else(|| if waits { None } else { self.take_deferred(is_due) })
    }

    /// Whether the time that is left may not do for the cases that are open.
    fn is_hurried(&self) -> bool {
        let runs = self.inquiry.runs;
        let alone = runs.narrowed_time().min(self.run_time) * self.cases.len() as u32;
        runs.time_left() < RUNS_OF_AN_INQUIRY * (self.run_time + alone)
    }

    pub(super) fn should_judge_together(&self) -> bool {
        let mut in_loops = FxHashMap::<_, u32>::default();
        for case in self.cases.iter().filter(|case| case.can_be_judged_with_others()) {
            *in_loops.entry(self.inquiry.loop_of(case)).or_default() += 1;
        }
        // Those of one loop take turns, and each may need two.
        let (open, turns) = (in_loops.values().sum::<u32>(), 2 * in_loops.values().max().unwrap_or(&0));
        let is_last_chance =
            self.inquiry.runs.time_left() < RUNS_OF_AN_INQUIRY.max(turns + 2) * self.run_time;
        let is_shrunk = self.cases.iter().all(|case| case.question().is_none());
        self.is_hurried() && ((open > 1 && is_shrunk) || (open > 0 && is_last_chance))
    }

    fn take_deferred(&mut self, is_due: bool) -> Option<Case> {
        let has_waited = |key: &Key, since: u32| {
            let is_open = self.search.has_likely_aims(|id| id == key.scope);
            self.runs >= since + if is_open { MOST_DEFERRED_RUNS } else { FEWEST_DEFERRED_RUNS }
        };
        let key =
            self.deferred.iter().find(|&(key, &(_, since))| is_due || has_waited(key, since))?.0.clone();
        self.deferred.remove(&key).map(|(case, _)| case)
    }
}
