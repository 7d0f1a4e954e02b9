//! One pass over a command's tests: the search, with the inquiries into its failures in the same runs.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::events::{Coverage, Event, Finding, Standing, Stop, Verdict};
use super::inquiry::{Case, Inquiry, Outcome, judge_calm_failures};
use super::runs::Halt;
use super::search::{Round, Search};
use super::trial::{Delays, Ending, Failure, Key, ScopeKind, Trial, total};

/// Once no needed aim is left, the search goes on with the others for this long in all, or for half of the
/// user's limit. A command that is slow, but within the usual time, still gets a few runs.
const TIME_FOR_OTHER_AIMS: Duration = Duration::from_secs(20);
const FEWEST_RUNS_OF_OTHER_AIMS: u32 = 2;
/// With no limit from the user, it also ends after this long if this many runs in a row have shown nothing new.
const USUAL_TIME: Duration = Duration::from_secs(60);
const QUIET_RUNS: u32 = 3;
const QUIET_RUNS_WITH_LIKELY_AIMS: u32 = 10;
/// About what a run of one test takes, which is mostly the runner's start.
const RUN_OF_ONE_TEST: Duration = Duration::from_millis(1500);
const FEWEST_DEFERRED_RUNS: u32 = 4;
const MOST_DEFERRED_RUNS: u32 = 8;
const RUNS_OF_AN_INQUIRY: u32 = 6;
const LONGEST_SHARED_RUN: Duration = Duration::from_secs(10);

pub(super) struct Pass<'a> {
    inquiry: Inquiry<'a>,
    search: Search,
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
    /// Of the latest run.
    run_time: Duration,
    pub tally: Tally,
}

/// What the passes after this one need to know.
#[derive(Default)]
pub(super) struct Tally {
    pub has_finding: bool,
    pub settled: BTreeSet<Key>,
    /// These have failed only because time was skipped.
    pub need_real_time: BTreeSet<Key>,
}

impl<'a> Pass<'a> {
    pub fn new(
        inquiry: Inquiry<'a>,
        search: Search,
        is_wanted: &'a dyn Fn(&Key, &Failure) -> bool,
        tally: Tally,
    ) -> Self {
        let (cases, deferred, calm_verdicts) = Default::default();
        Self {
            inquiry,
            search,
            is_wanted,
            cases,
            deferred,
            calm_verdicts,
            settled: tally.settled.clone(),
            runs: 1,
            quiet_runs: 0,
            runs_of_other_aims: 0,
            started: Instant::now(),
            run_time: inquiry.calm.real_time,
            tally,
        }
    }

    /// `first` are delays to try before any others.
    pub fn run(&mut self, first: &Delays) -> Result<(), Halt> {
        self.tell_progress();
        let failures = self.inquiry.calm.failures.iter();
        let failing = failures.filter(|(key, it)| {
            !it.has_recovered && (self.is_wanted)(key, it) && !self.settled.contains(key)
        });
        self.calm_verdicts =
            judge_calm_failures(&self.inquiry, &failing.map(|(key, _)| key.clone()).collect::<Vec<_>>())?;
        for (key, verdict) in self.calm_verdicts.clone() {
            self.tally.need_real_time.extend((verdict == Verdict::OnlyWhenSkipped).then(|| key.clone()));
            self.settled.extend(matches!(verdict, Verdict::OnlyWhenSkipped | Verdict::Random).then_some(key));
        }
        if !first.is_empty() {
            let trial = self.make_runs(std::slice::from_ref(first), true)?.remove(0);
            super::token::tell_of_places(self.inquiry.runs, first, &trial);
            self.open_cases(&trial);
        }
        while !(self.tally.has_finding && self.inquiry.runs.setup.stops_at_first) {
            let (is_searching, has_needed_aims) =
                (self.is_searching(), self.search.has_needed_aims(self.free()));
            let shares_runs = is_searching && has_needed_aims || self.cases.len() > 2;
            // A run that the search needs anyway costs an inquiry nothing but the wait.
            let is_hurried = self.inquiry.runs.time_left() < RUNS_OF_AN_INQUIRY * 2 * self.run_time;
            let is_alone_quicker = match has_needed_aims && !is_hurried {
                true => self.run_time > LONGEST_SHARED_RUN,
                false => {
                    self.run_time
                        > RUN_OF_ONE_TEST
                            * (self.cases.len() as u32).min(if is_hurried { 2 } else { u32::MAX })
                }
            };
            let is_ready = |case: &Case| {
                case.question().is_none()
                    || !shares_runs
                    || is_alone_quicker
                    || self.inquiry.runs.setup.stops_at_first
            };
            if let Some(case) = self.cases.iter().position(is_ready).map(|index| self.cases.remove(index)) {
                self.settle(case)?;
            } else if let Some(case) = self.take_deferred(!is_searching || !has_needed_aims || is_hurried) {
                self.settle(case)?;
            } else if is_searching || !self.cases.is_empty() {
                self.runs_of_other_aims += u32::from(!has_needed_aims);
                self.make_round(is_searching)?;
            } else {
                break;
            }
        }
        Ok(())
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

    fn is_searching(&self) -> bool {
        let (setup, elapsed) = (self.inquiry.runs.setup, self.started.elapsed());
        if self.runs >= setup.runs || !self.search.has_choices(self.free()) {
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
            let is_cheap = elapsed < TIME_FOR_OTHER_AIMS.max(asked_for) && self.runs < super::DEFAULT_RUNS;
            setup.makes_all_runs
                || is_cheap
                || (self.runs_of_other_aims < FEWEST_RUNS_OF_OTHER_AIMS && elapsed < USUAL_TIME)
        }
    }

    fn make_round(&mut self, is_searching: bool) -> Result<(), Halt> {
        let mut asked = FxHashSet::default();
        let question = |case: &Case| case.question().filter(|_| asked.insert(case.key.scope));
        let questions: Vec<Option<Delays>> = self.cases.iter().map(question).collect();
        let given: Delays = questions.iter().flatten().flatten().copied().collect();
        let (setup, free) = (self.inquiry.runs.setup, self.free());
        let count = if is_searching { setup.jobs.min(setup.runs - self.runs) } else { 1 };
        let next = |_| if is_searching { self.search.next(&free, &given) } else { Round::default() };
        let rounds: Vec<Round> = (0..count).map(next).collect();
        let mut plans: Vec<Delays> = rounds.iter().map(|round| round.delays().collect()).collect();
        plans[0].extend(given);
        let trials = self.make_runs(&plans, is_searching)?;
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

    fn open_cases(&mut self, trial: &Rc<Trial>) {
        let (calm, scopes) = (self.inquiry.calm, &trial.timeline.scopes);
        let is_new = |key: &Key, cases: &[Case]| {
            !self.settled.contains(key) && cases.iter().all(|case| case.key != *key)
        };
        let own_delays = |key: &Key| trial.delays(|id| id == key.scope || key.scope == Key::COMMAND.scope);
        // What lets a file pass is a delay in one of its tests.
        let helping_delays = |key: &Key| {
            let (own, scope) =
                (own_delays(key), scopes.get(&key.scope).filter(|it| it.kind != ScopeKind::Test));
            scope.map_or(own, |scope| {
                trial.delays(|id| scopes.get(&id).is_some_and(|it| it.loop_name == scope.loop_name))
            })
        };
        for key in self.calm_verdicts.keys().filter(|key| trial.fails(key) == Some(false)) {
            // A process that has failed in another way has not passed.
            if is_new(key, &self.cases)
                && !helping_delays(key).is_empty()
                && (key.label.is_empty() || !trial.failures.contains_key(&Key::of(key.scope)))
            {
                self.cases.push(self.inquiry.open(key.clone(), trial, helping_delays(key), true, false));
            }
        }
        let is_provoked = |key: &Key, it: &Failure| {
            calm.failures.get(key).is_none_or(|usual| usual.has_recovered && !it.has_recovered)
        };
        let provoked: Vec<_> = trial.failures.iter().filter(|(key, it)| is_provoked(key, it)).collect();
        for &(key, failure) in provoked.iter().filter(|(key, it)| (self.is_wanted)(key, it)) {
            if !is_new(key, &self.cases) {
                continue;
            }
            let (own, scope) = (own_delays(key), scopes.get(&key.scope));
            let is_before = |&(other_key, other): &(&Key, &Failure)| {
                let (Some(scope), Some(other_scope)) = (scope, scopes.get(&other_key.scope)) else {
                    return false;
                };
                let is_cause = match other.time {
                    u64::MAX => {
                        failure.time == u64::MAX && !own_delays(other_key).is_empty() && own.is_empty()
                    }
                    time => time <= scope.start || scope.kind != ScopeKind::Test,
                };
                other_key.scope != key.scope && other_scope.loop_name == scope.loop_name && is_cause
            };
            let may_follow = provoked.iter().any(is_before);
            if !own.is_empty() && self.deferred.get(key).is_none_or(|(case, _)| case.may_be_tried_again()) {
                let earlier = self.deferred.remove(key).map(|(case, _)| case);
                self.cases.push(self.inquiry.open(key.clone(), trial, own, false, may_follow).after(earlier));
                self.quiet_runs = 0;
            } else if own.is_empty() && !may_follow && !self.deferred.contains_key(key) {
                self.deferred.insert(
                    key.clone(),
                    (self.inquiry.open(key.clone(), trial, own, false, false), self.runs),
                );
                self.search.hurry(key.scope);
            }
        }
    }

    fn settle(&mut self, case: Case) -> Result<(), Halt> {
        let (key, runs) = (case.key.clone(), self.inquiry.runs);
        match self.inquiry.settle(case)? {
            Outcome::NotItsOwn(case) => {
                self.search.hurry(key.scope);
                self.deferred.insert(key, (*case, self.runs));
            }
            Outcome::Follows => (runs.emit)(Event::Withdrawn(key)),
            Outcome::StillBroken => _ = self.settled.insert(key),
            Outcome::Judged(finding) => {
                let (verdict, is_flaky) = (finding.verdict, finding.verdict.standing() == Standing::Flaky);
                self.tally.has_finding |= is_flaky && !runs.setup.baseline.contains(&finding.failure.test);
                self.tally.need_real_time.extend((verdict == Verdict::OnlyWhenSkipped).then(|| key.clone()));
                self.tally.settled.extend((verdict.standing() != Standing::SetAside).then(|| key.clone()));
                runs.judge(&key, *finding);
                if verdict == Verdict::TooUnlucky {
                    self.search.ease_off(key.scope);
                } else {
                    self.settled.insert(key);
                }
            }
        }
        Ok(())
    }

    fn tell_progress(&self) {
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
