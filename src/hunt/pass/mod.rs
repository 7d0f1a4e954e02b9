//! One pass over a command's tests: the search, with the inquiries into its failures in the same runs.

mod effort;
mod triage;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::events::{Cause, Coverage, Event, Finding, Stop, Verdict};
use super::inquiry::{Case, Inquiry, Outcome, judge_calm_failures};
use super::luck::Luck;
use super::runs::Halt;
use super::search::{Round, Search};
use super::tally::Tally;
use super::trial::{Delays, Ending, Failure, Key, ScopeKind, Trial, total};
use crate::steer::Plan;

pub(super) struct Pass<'a> {
    inquiry: Inquiry<'a>,
    search: Search,
    cause: Option<Cause>,
    /// The failures that the hunt is about.
    is_wanted: &'a dyn Fn(&Key, &Failure) -> bool,
    cases: Vec<Case>,
    /// Tests that have failed with no delay of their own. The search gets to try those first. Each has the run in
    /// which it failed.
    deferred: BTreeMap<Key, (Case, u32)>,
    /// The tests that fail calmly, for which a run that passes is the news.
    calm_verdicts: BTreeMap<Key, Verdict>,
    settled: BTreeSet<Key>,
    runs: u32,
    quiet_runs: u32,
    runs_of_other_aims: u32,
    started: Instant,
    /// For the other causes.
    paused: Duration,
    /// Of the latest run.
    run_time: Duration,
    tally: &'a mut Tally,
}

impl<'a> Pass<'a> {
    pub fn new(
        inquiry: Inquiry<'a>,
        search: Search,
        cause: Option<Cause>,
        is_wanted: &'a dyn Fn(&Key, &Failure) -> bool,
        tally: &'a mut Tally,
    ) -> Self {
        let (cases, deferred, calm_verdicts) = Default::default();
        Self {
            inquiry,
            search,
            cause,
            is_wanted,
            cases,
            deferred,
            calm_verdicts,
            settled: tally.settled.clone(),
            runs: 1,
            quiet_runs: 0,
            runs_of_other_aims: 0,
            started: Instant::now(),
            paused: Duration::ZERO,
            run_time: inquiry.calm.real_time,
            tally,
        }
    }

    /// Gives a verdict to each test that has failed in the calm run. The search may yet find a delay that lets it pass.
    pub fn judge_the_calm_run(&mut self) -> Result<(), Halt> {
        let calm = self.inquiry.calm;
        let failing =
            calm.failures.iter().filter(|(key, it)| (self.is_wanted)(key, it) && !self.settled.contains(key));
        let failing: Vec<Key> = failing.map(|(key, _)| key.clone()).collect();
        self.luck().look_at_the_seed(calm, &failing, usize::MAX)?;
        let is_open = |key: &Key| !self.tally.flaky.contains(key) && !calm.failures[key].has_recovered;
        let mut rest: Vec<Key> = failing.into_iter().filter(is_open).collect();
        self.calm_verdicts = judge_calm_failures(&self.inquiry, &rest)?;
        for (key, verdict) in self.calm_verdicts.clone() {
            self.tally.need_real_time.extend((verdict == Verdict::OnlyWhenSkipped).then(|| key.clone()));
            self.settled.extend(matches!(verdict, Verdict::OnlyWhenSkipped | Verdict::Random).then_some(key));
        }
        rest.retain(|key| {
            matches!(self.calm_verdicts.get(key), Some(Verdict::AlwaysFails | Verdict::Random))
        });
        self.luck().try_other_days(&rest)?;
        self.settled.extend(self.tally.flaky.iter().cloned());
        Ok(())
    }

    /// For a token whose fix is to be checked.
    pub fn replay(&mut self, plan: &Plan) -> Result<(), Halt> {
        let Inquiry { runs, command, .. } = self.inquiry;
        let trial = Rc::new(runs.run_all(command, &[runs.request_for(plan)], true)?.remove(0));
        self.runs += 1;
        super::token::tell_of_places(runs, plan, &trial);
        self.open_cases(&trial);
        Ok(())
    }

    fn luck(&mut self) -> Luck<'_> {
        Luck { inquiry: self.inquiry, is_wanted: self.is_wanted, tally: self.tally }
    }

    pub fn run(&mut self) -> Result<(), Halt> {
        self.run_until(|_| false)
    }

    /// Lets the other causes have their turn once the delays have had theirs, and then goes on.
    pub fn run_around(&mut self, others: impl FnOnce(&mut Tally) -> Result<(), Halt>) -> Result<(), Halt> {
        self.run_until(Self::has_had_its_turn)?;
        let started = Instant::now();
        others(self.tally)?;
        self.paused = started.elapsed();
        let flaky = &self.tally.flaky;
        self.cases.retain(|case| !flaky.contains(&case.key));
        self.deferred.retain(|key, _| !flaky.contains(key));
        self.settled.extend(flaky.iter().cloned());
        self.run()
    }

    fn run_until(&mut self, must_pause: impl Fn(&Self) -> bool) -> Result<(), Halt> {
        self.tell_progress();
        while !self.tally.is_enough(self.inquiry.runs.setup) && !must_pause(self) {
            let is_searching = self.is_searching();
            if self.should_judge_together() {
                self.inquiry.judge_together(&mut self.cases)?;
            } else if let Some(case) = self.take_ready_case(is_searching) {
                self.settle(case)?;
            } else if is_searching || !self.cases.is_empty() {
                self.runs_of_other_aims += u32::from(!self.search.has_needed_aims(self.free()));
                self.make_round(is_searching)?;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Whether the search may delay a scope.
    fn free(&self) -> impl Fn(u32) -> bool + use<> {
        // TAP tells of several tests in one scope, and the others there are still to be tried.
        let settled = self.settled.iter().filter(|key| key.label.is_empty());
        let taken: FxHashSet<u32> =
            settled.chain(self.cases.iter().map(|case| &case.key)).map(|key| key.scope).collect();
        // Nothing more can be told of a command that fails as a whole.
        let is_over = taken.contains(&Key::COMMAND.scope)
            && !self.inquiry.calm.timeline.scopes.values().any(|it| it.kind == ScopeKind::Test);
        move |scope| !is_over && !taken.contains(&scope)
    }

    fn make_round(&mut self, is_searching: bool) -> Result<(), Halt> {
        let mut asked = FxHashSet::default();
        let question = |case: &Case| case.question().filter(|_| asked.insert(case.key.scope));
        let questions: Vec<Option<Delays>> = self.cases.iter().map(question).collect();
        let given: Delays = questions.iter().flatten().flatten().copied().collect();
        let (setup, free) = (self.inquiry.runs.setup, self.free());
        let is_for_delays = is_searching && self.cause == Some(Cause::Timing);
        let count = if is_for_delays { setup.jobs.min(setup.runs - self.runs) } else { 1 };
        let next = |_| if is_searching { self.search.next(&free, &given) } else { Round::default() };
        let rounds: Vec<Round> = (0..count).map(next).collect();
        let mut plans: Vec<Delays> = rounds.iter().map(|round| round.delays().collect()).collect();
        plans[0].extend(given);
        let trials = self.make_runs(&plans, is_for_delays || (is_searching && !setup.makes_all_runs))?;
        for (case, delays) in self.cases.iter_mut().zip(questions).filter_map(|(case, it)| Some((case, it?)))
        {
            case.answer(delays, &trials[0]);
            self.inquiry.tell_of(case);
        }
        for (round, trial) in rounds.into_iter().zip(&trials) {
            self.open_cases(trial);
            let is_cut_off = |id: u32| {
                let scope = &trial.timeline.scopes[&id];
                scope.kind == ScopeKind::Test
                    && scope.end.is_none()
                    && self.cases.iter().all(|case| case.key.scope != id)
            };
            self.search.learn(round, trial, is_cut_off);
        }
        self.tell_progress();
        Ok(())
    }

    fn make_runs(&mut self, plans: &[Delays], is_of_the_search: bool) -> Result<Vec<Rc<Trial>>, Halt> {
        let (Inquiry { runs, command, calm, .. }, started) = (self.inquiry, Instant::now());
        runs.tell(format!("run {}", self.runs + 1));
        let requests: Vec<_> = plans.iter().map(|delays| runs.request(delays)).collect();
        let trials = runs.run_all(command, &requests, is_of_the_search);
        // A run that is cut off long after it should have ended was on its way to some failure.
        let expected = 3 * calm.real_time + Duration::from_nanos(total(&plans[0])) + Duration::from_secs(1);
        if matches!(trials, Err(Halt::Stopped(Stop::Time))) && started.elapsed() > expected {
            let remarks = vec![format!(
                "The time limit cut it off after {} s, far longer than the calm run takes.",
                started.elapsed().as_secs()
            )];
            let finding = runs.finding(Verdict::Unsettled, &Key::COMMAND, calm, &plans[0], command);
            runs.judge(
                &Key::COMMAND,
                Finding {
                    remarks,
                    ending: Ending::Hang,
                    output: String::new(),
                    failure: Failure::default(),
                    ..finding
                },
            );
        }
        self.run_time = started.elapsed();
        let count = if is_of_the_search { plans.len() as u32 } else { 0 };
        (self.runs, self.quiet_runs) = (self.runs + count, self.quiet_runs + count);
        Ok(trials?.into_iter().map(Rc::new).collect())
    }

    fn settle(&mut self, case: Case) -> Result<(), Halt> {
        let (key, runs) = (case.key.clone(), self.inquiry.runs);
        let (first, is_inverted) = (Rc::clone(&case.first), case.is_inverted);
        // Running it alone is cheap, and spares the inquiry into delays that have no part.
        if !is_inverted && self.is_by_chance(&first, &key, 1)? {
            return Ok(());
        }
        match self.inquiry.settle(case)? {
            Outcome::Judged(finding)
                if finding.verdict == Verdict::Random
                    && !is_inverted
                    && self.is_by_chance(&first, &key, usize::MAX)? => {}
            Outcome::NotItsOwn(case) => {
                self.search.hurry(key.scope);
                self.deferred.insert(key, (*case, self.runs));
            }
            Outcome::Follows => (runs.emit)(Event::Withdrawn(key)),
            Outcome::StillBroken => _ = self.settled.insert(key),
            Outcome::Judged(finding) => {
                let verdict = finding.verdict;
                self.tally.judge(runs, &key, *finding);
                if verdict == Verdict::TooUnlucky {
                    self.search.ease_off(key.scope);
                } else {
                    self.settled.insert(key);
                }
            }
        }
        Ok(())
    }

    fn is_by_chance(&mut self, first: &Trial, key: &Key, most_commands: usize) -> Result<bool, Halt> {
        self.luck().look_at_the_seed(first, std::slice::from_ref(key), most_commands)?;
        let is_flaky = self.tally.flaky.contains(key);
        self.settled.extend(is_flaky.then(|| key.clone()));
        Ok(is_flaky)
    }

    fn tell_progress(&self) {
        if self.cause != Some(Cause::Timing) {
            return;
        }
        let emit = self.inquiry.runs.emit;
        emit(Event::Hunted(self.search.hunted().collect()));
        let longest_delay = Duration::from_micros(self.inquiry.longest.into());
        emit(Event::Covered(Coverage {
            pairs: self.search.coverage(),
            has_choices: self.search.has_choices(|_| true),
            longest_delay,
        }));
    }
}
