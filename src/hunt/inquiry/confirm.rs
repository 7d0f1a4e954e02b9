//! The evidence for a verdict: the delays change the result, a control has the usual one, and real waiting agrees.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use super::shrink::WHOLE_MS;
use super::{Case, Inquiry};
use crate::hunt::events::{Finding, Verdict};
use crate::hunt::explanation::{Act, Explanation, Source};
use crate::hunt::runs::Halt;
use crate::hunt::trial::{Delays, Request, ScopeKind, Trial, total};
use crate::steer::{Kind, MS, Settings, US};

/// A quick command gets this many replays, and a slow one those that fit in this time.
pub(in crate::hunt) const REPLAYS: u32 = 10;
/// Each has another seed, and all must fail if the token is to go without one.
const REPLAYS_OF_A_TEST_THAT_DRAWS: u32 = 6;
pub(in crate::hunt) const REPLAYING_TIME: Duration = Duration::from_millis(1500);
/// They take at most one part in this many of the time that is left.
const SHARE_OF_REPLAYS: u32 = 60;
/// Rounds of a replay and a control. A test that fails by chance gets through this many at most one time in 256.
pub(in crate::hunt) const ROUNDS_IN_DOUBT: u32 = 4;
/// For a run that should fail again, in case it has parts that keep their own time.
const TRIES: u32 = 3;
/// The delays of a race may add up to this many times the longest that one may be.
const MOST_BAD_LUCK: u64 = 2;
/// The script lifts a timeout to five times its length. A test that ends within four has only been slow.
const ONLY_SLOW: u64 = 4;

impl Inquiry<'_> {
    /// `None` if the delays of the case do not change its result by themselves.
    pub(super) fn confirm(&self, case: &mut Case) -> Result<Option<Finding>, Halt> {
        self.confirm_on_the_narrowest(case, usize::MAX)
    }

    /// For a failure that needs certain numbers from `Math.random` beside its delays.
    pub(super) fn confirm_with_its_seed(&self, case: &mut Case) -> Result<Option<Finding>, Halt> {
        let Some(seed) = case.first.seed_for(&case.key).filter(|_| !case.is_inverted) else {
            return Ok(None);
        };
        case.shrinking = self.shrinking_of(case.shrinking.first().clone());
        let found =
            Inquiry { runs: &self.runs.with_seed(seed), ..*self }.confirm_on_the_narrowest(case, 1)?;
        Ok(found.filter(Finding::has_always_replayed))
    }

    fn confirm_on_the_narrowest(&self, case: &mut Case, most: usize) -> Result<Option<Finding>, Halt> {
        let tests = self.tests_of(case, case.shrinking.best()).unwrap_or_default();
        let commands = self.commands_for(&tests);
        for (index, command) in commands.iter().enumerate().take(most) {
            self.runs.tell("confirming a failure");
            let is_last = index + 1 == commands.len();
            let Some((delays, shown)) = self.reproduce(case, command, is_last)? else { continue };
            let Some(mut finding) = self.weigh(case, command, delays, shown)? else { continue };
            let own =
                self.calm.timeline.scopes.get(&case.key.scope).filter(|scope| scope.kind == ScopeKind::Test);
            if own.is_some() && index == 1 && commands.len() == 3 {
                finding.remarks.push(
                    "This schedule needs the earlier tests of its file, and passes if the test runs alone."
                        .to_owned(),
                );
            }
            return Ok(Some(finding));
        }
        Ok(None)
    }

    pub(super) fn explaining(&self, delays: &Delays) -> Request {
        Request { script: Settings { explains: true, ..Settings::default() }, ..self.runs.request(delays) }
    }

    fn showing(
        &self,
        case: &Case,
        command: &[OsString],
        request: &Request,
        tries: u32,
    ) -> Result<Option<Trial>, Halt> {
        let mut trials = (0..tries).map(|_| self.runs.run(command, request));
        trials.find(|trial| trial.as_ref().map_or(true, |trial| case.is_shown_by(trial))).transpose()
    }

    /// The least delays that change the result of `command`, and a run of theirs.
    fn reproduce(
        &self,
        case: &mut Case,
        command: &[OsString],
        is_last: bool,
    ) -> Result<Option<(Delays, Trial)>, Halt> {
        let tries = if is_last && !case.first.outside.is_empty() { TRIES } else { 1 };
        let showing = |case: &Case, delays: Delays| {
            Ok(self.showing(case, command, &self.runs.request(&delays), tries)?.map(|trial| (delays, trial)))
        };
        let first = case.shrinking.first().clone();
        if let Ok(shrunk) = case.shrinking.result() {
            let delays = self.with_margin(&shrunk);
            let found =
                self.showing(case, command, &self.explaining(&delays), tries)?.map(|trial| (delays, trial));
            if found.is_some() {
                return Ok(found);
            }
        }
        // Other tests may have had a part in the runs that it was shrunk in.
        let Some(unshrunk) = showing(case, first.clone())? else { return Ok(None) };
        case.shrinking = self.shrinking_of(first);
        if self.is_only_slow(case, command, &unshrunk.0, &unshrunk.1)? {
            return Ok(Some(unshrunk));
        }
        let shrunk = self.shrink_on(case, command)?;
        match showing(case, self.with_margin(&shrunk))? {
            None => Ok(showing(case, shrunk)?.or(Some(unshrunk))),
            found => Ok(found),
        }
    }

    /// On the very edge, the runner's own work beside a test could tip it.
    pub(super) fn with_margin(&self, delays: &Delays) -> Delays {
        // A part that keeps its own time moves the edge much further.
        let margin = |us: u32| {
            if self.calm.outside.is_empty() { 0 } else { us / 2 }.next_multiple_of(WHOLE_MS).max(WHOLE_MS)
        };
        let longer = |us: u32| us.max(us.saturating_add(margin(us)).min(self.longest));
        // A fraction of a millisecond is aimed between two jobs.
        let is_exact = |kind: Kind, us: u32| {
            !kind.has_length() || kind == Kind::StallAtDate || !us.is_multiple_of(WHOLE_MS)
        };
        delays
            .iter()
            .map(|&(choice, us)| (choice, if is_exact(choice.kind, us) { us } else { longer(us) }))
            .collect()
    }

    pub(super) fn is_too_unlucky(&self, delays: &Delays) -> bool {
        total(delays) > MOST_BAD_LUCK * u64::from(self.longest) * US
    }

    /// Whether the runner has given up on a test that would have ended.
    fn is_only_slow(
        &self,
        case: &Case,
        command: &[OsString],
        delays: &Delays,
        shown: &Trial,
    ) -> Result<bool, Halt> {
        let Some(timeout) = shown.failures.get(&case.key).and_then(|failure| failure.timeout) else {
            return Ok(false);
        };
        let script = Settings { lifted_timeout: Some(timeout), ..Settings::default() };
        let lifted = self.runs.run(command, &Request { script, ..self.runs.request(delays) })?;
        let Some(scope) = lifted.timeline.scopes.get(&case.key.scope) else { return Ok(false) };
        let failure = lifted.failures.get(&case.key);
        let length =
            failure.map(|failure| failure.time).or(scope.end).map(|end| end.saturating_sub(scope.start));
        Ok(failure.is_none() || length.is_some_and(|length| length < ONLY_SLOW * u64::from(timeout) * MS))
    }

    /// `None` if the control has the changed result too, or the replays do not.
    fn weigh(
        &self,
        case: &Case,
        command: &[OsString],
        delays: Delays,
        shown: Trial,
    ) -> Result<Option<Finding>, Halt> {
        let (runs, started, calm) = (self.runs, Instant::now(), Delays::new());
        let mut control = runs.run(command, &self.explaining(&calm))?;
        if !case.is_as_usual_in(&control) {
            control = runs.run(command, &runs.request(&calm))?;
        }
        if !case.is_as_usual_in(&control) {
            return Ok(None);
        }
        let (failing, failing_delays) = if case.is_inverted { (&control, &calm) } else { (&shown, &delays) };
        let mut finding = runs.finding(Verdict::TooUnlucky, &case.key, failing, failing_delays, command);
        // A delay can hide the part that it is measured against.
        finding.outside.extend(control.outside.iter().filter(|part| !failing.outside.contains(part)));
        if !case.is_inverted
            && (self.is_too_unlucky(&delays) || self.is_only_slow(case, command, &delays, &shown)?)
        {
            return Ok(Some(finding));
        }

        runs.tell("finding the lines");
        let explained =
            if shown.explains { None } else { self.showing(case, command, &self.explaining(&delays), 1)? };
        let is_explained = shown.explains || explained.is_some();
        finding.replays = if explained.is_some() { (2, 2) } else { (1, 1) };
        let nearest = case.nearest.as_ref().map(|trial| &trial.timeline);
        let changed = &explained.as_ref().unwrap_or(&shown).timeline;
        finding.explanation =
            Explanation::new(case.key.scope, &delays, &control.timeline, changed, nearest, case.is_inverted);
        if finding.plan.seed.is_some() {
            let (scope, sources) = (case.key.scope, &mut finding.explanation.sources);
            sources.extend(Source::all(
                Act::Draws,
                changed.bearing_on(scope, &changed.draws),
                changed.test_file(scope),
            ));
        }
        let doubt = if case.nearest.is_some() { 1 } else { ROUNDS_IN_DOUBT / 2 };
        let rounds = if is_explained { doubt * u32::from(case.is_in_doubt()) } else { ROUNDS_IN_DOUBT };
        let replaying_time = REPLAYING_TIME.min(runs.time_left() / SHARE_OF_REPLAYS);
        let has_time = || started.elapsed() + shown.real_time < replaying_time;
        if !self.holds_on_replays(case, &delays, &mut finding, rounds, has_time)? {
            return Ok(None);
        }

        let is_of_a_pair = finding.explanation.race.is_some();
        finding.verdict =
            if case.is_inverted && !is_of_a_pair { Verdict::ReliesOnSlowness } else { Verdict::Race };
        finding.passing_plan = case.is_inverted.then(|| runs.plan(&delays));
        finding.is_confirmed_by_waiting = runs.real_time;
        self.name_the_other_test(case, &delays, &mut finding);
        if !runs.real_time && !case.is_inverted && runs.can_wait_out(&shown) {
            self.wait_out(case, &delays, &mut finding)?;
        }
        Ok(Some(finding))
    }

    /// The first `rounds` have a control each, and a replay that passes leads to more of those.
    fn holds_on_replays(
        &self,
        case: &Case,
        delays: &Delays,
        Finding { replays: (failed, made), command, .. }: &mut Finding,
        mut rounds: u32,
        has_time: impl Fn() -> bool,
    ) -> Result<bool, Halt> {
        let runs = self.runs;
        let has_drawn = case.first.timeline.draws.iter().any(|draw| draw.origin.scope == case.key.scope);
        let fewest = if has_drawn { REPLAYS_OF_A_TEST_THAT_DRAWS } else { 0 };
        while rounds > 0 || *made < fewest || (*made + 1 < REPLAYS && has_time()) {
            runs.tell(format!("replay {}", *made + 1));
            let is_shown = self.showing(case, command, &runs.request(delays), 1)?.is_some();
            if !is_shown && failed == made {
                rounds = ROUNDS_IN_DOUBT;
            }
            (*failed, *made) = (*failed + u32::from(is_shown), *made + 1);
            if rounds > 0 && !case.is_as_usual_in(&runs.run(command, &runs.request(&Delays::new()))?) {
                return Ok(false);
            }
            rounds = rounds.saturating_sub(1);
        }
        Ok(2 * *failed > *made)
    }

    fn name_the_other_test(&self, case: &Case, delays: &Delays, finding: &mut Finding) {
        let Some(&[one, other]) = self.tests_of(case, delays).as_deref() else { return };
        let owner = if *one == finding.failure.test { other } else { one };
        // The error of a whole file says less than the name of the test that has the delays.
        if finding.failure.test.names.is_empty() && !owner.is_suite {
            finding.failure.test = owner.clone();
        } else if let Some(name) = owner.name().filter(|_| !owner.is_suite) {
            finding.remarks.push(format!("The delay is in another test: {name}."));
        }
    }

    fn wait_out(&self, case: &Case, delays: &Delays, finding: &mut Finding) -> Result<(), Halt> {
        self.runs.tell("confirming it with real waiting");
        let request = Request { real_time: true, ..self.runs.request(delays) };
        finding.is_confirmed_by_waiting = self.showing(case, &finding.command, &request, TRIES)?.is_some();
        if finding.is_confirmed_by_waiting {
            finding.replays = (finding.replays.0 + 1, finding.replays.1 + 1);
        } else {
            finding.verdict = Verdict::OnlyWhenSkipped;
        }
        Ok(())
    }
}
