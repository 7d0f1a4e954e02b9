//! The luck that holds for a whole run: the seed of `Math.random`, and the date.

mod chance;
mod date;
mod probes;

use std::ffi::OsString;
use std::time::Instant;

use rustc_hash::FxHashSet;

use super::events::{Cause, Finding, Verdict};
use super::explanation::Explanation;
use super::inquiry::{Inquiry, REPLAYING_TIME, REPLAYS, ROUNDS_IN_DOUBT};
use super::narrow;
use super::runs::Halt;
use super::tally::Tally;
use super::trial::{Delays, Failure, Key, Reading, Request, ScopeKind, Test, Timeline, Trial};
use crate::steer::{Kind, Plan, Settings};
use probes::Probes;

pub(super) struct Luck<'a> {
    pub inquiry: Inquiry<'a>,
    /// The failures that the hunt is about.
    pub is_wanted: &'a dyn Fn(&Key, &Failure) -> bool,
    pub tally: &'a mut Tally,
}

/// Two plans that differ only in their luck, and what is to be said of the failing one.
struct Lead {
    failing: Plan,
    passing: Plan,
    when: Option<String>,
    remarks: Vec<String>,
}

impl Luck<'_> {
    /// Those of a run's failures that the hunt has no answer to yet.
    fn news_in(&self, trial: &Trial) -> Vec<Key> {
        let is_new =
            |key: &Key| !self.tally.flaky.contains(key) && !self.inquiry.calm.failures.contains_key(key);
        let failures = trial.failures.iter().filter(|(key, it)| is_new(key) && (self.is_wanted)(key, it));
        failures.map(|(key, _)| key.clone()).collect()
    }

    /// From the one that runs only those tests to the hunt's own.
    fn commands_for(&self, keys: &[Key]) -> Vec<Vec<OsString>> {
        let scopes = &self.inquiry.calm.timeline.scopes;
        let tests: Option<Vec<&Test>> = keys.iter().map(|key| Some(&scopes.get(&key.scope)?.test)).collect();
        self.inquiry.commands_for(&tests.unwrap_or_default())
    }

    /// Looks into the failures of `first`, each on the first of `commands` for which `lead_to` finds a lead.
    /// Gives those that are still open.
    fn look_into(
        &mut self,
        first: &Trial,
        keys: &[Key],
        commands: &[Vec<OsString>],
        mut lead_to: impl FnMut(&Probes, &Key) -> Result<Option<Lead>, Halt>,
    ) -> Result<Vec<Key>, Halt> {
        let (runs, mut open) = (self.inquiry.runs, keys.to_vec());
        for command in commands {
            let (probes, mut still_open) = (Probes::new(runs, command, first, keys), Vec::new());
            for key in open {
                if self.tally.is_enough(runs.setup) {
                    return Ok(Vec::new());
                }
                runs.tell("looking into a failure");
                match lead_to(&probes, &key)?
                    .map(|lead| self.confirm(&probes, first, &key, lead))
                    .transpose()?
                    .flatten()
                {
                    Some(finding) => self.tally.judge(runs, &key, finding),
                    None => still_open.extend((!may_follow(first, &key)).then_some(key)),
                }
            }
            open = still_open;
        }
        Ok(open)
    }

    /// `None` unless every replay fails and every control passes.
    fn confirm(
        &self,
        probes: &Probes,
        first: &Trial,
        key: &Key,
        lead: Lead,
    ) -> Result<Option<Finding>, Halt> {
        let (runs, started, Lead { failing, passing, when, remarks }) =
            (self.inquiry.runs, Instant::now(), lead);
        // The search for the right words has made many controls already.
        let rounds = if when.is_some() { ROUNDS_IN_DOUBT / 2 } else { ROUNDS_IN_DOUBT };
        for round in 0..rounds {
            if probes.ask(key, &failing, round, false)? != Some(true)
                || probes.ask(key, &passing, round, false)? != Some(false)
            {
                return Ok(None);
            }
        }
        runs.tell("finding the lines");
        let explaining = Request {
            script: Settings { explains: true, ..Settings::default() },
            ..runs.request_for(&failing)
        };
        let alone = self.commands_for(std::slice::from_ref(key)).remove(0);
        let (mut command, mut shown) = (&alone[..], runs.run(&alone, &explaining)?);
        if probes.result_in(&shown, key) != Some(true) && alone != probes.command && !may_follow(first, key) {
            (command, shown) = (probes.command, runs.run(probes.command, &explaining)?);
        }
        if probes.result_in(&shown, key) != Some(true) {
            return Ok(None);
        }
        let mut replays = rounds + 1;
        while replays + 1 < REPLAYS && started.elapsed() + shown.real_time < REPLAYING_TIME {
            if probes.ask(key, &failing, replays, false)? != Some(true) {
                return Ok(None);
            }
            replays += 1;
        }
        let is_waited_out = !runs.real_time && runs.can_wait_out(&shown);
        if is_waited_out && probes.ask(key, &failing, 0, true)? != Some(true) {
            return Ok(None);
        }
        replays += u32::from(is_waited_out);
        Ok(Some(Finding {
            cause: if when.is_some() { Cause::Date } else { Cause::Random },
            explanation: explain(key, &failing, when, &shown.timeline),
            passing_plan: Some(passing)
                .filter(|plan| plan.date.is_some() && self.inquiry.calm.failures.contains_key(key)),
            plan: failing,
            replays: (replays, replays),
            is_confirmed_by_waiting: is_waited_out || runs.real_time,
            remarks,
            ..runs.finding(Verdict::Race, key, &shown, &Delays::new(), command)
        }))
    }

    /// For failures that a plan has brought about once, and not again.
    fn leave_unsettled(&mut self, keys: &[Key], trial: &Trial, plan: &Plan) {
        let Inquiry { runs, command, .. } = self.inquiry;
        for key in keys {
            if !self.tally.settled.contains(key) {
                let finding = runs.finding(Verdict::Random, key, trial, &Delays::new(), command);
                self.tally.judge(runs, key, Finding { plan: plan.clone(), ..finding });
            }
        }
    }

    /// Those of `tests` that have no finding, and on which any of `readings` can bear.
    fn readers<'t>(
        &self,
        tests: &'t [(u32, Test)],
        run: &Timeline,
        readings: &[Reading],
    ) -> Vec<&'t (u32, Test)> {
        let scopes: FxHashSet<u32> = readings.iter().map(|reading| reading.origin.scope).collect();
        let is_of_a_test = |it: &Reading| {
            run.scopes.get(&it.origin.scope).is_some_and(|scope| scope.kind == ScopeKind::Test)
        };
        let files: FxHashSet<_> =
            readings.iter().filter(|it| !is_of_a_test(it)).map(|it| run.file_of(it)).collect();
        let reads = |(id, test): &(u32, Test)| {
            scopes.contains(id) || files.contains(&None) || files.contains(&test.file.as_deref())
        };
        tests.iter().filter(|it| reads(it) && !self.tally.flaky.contains(&Key::of(it.0))).collect()
    }

    /// A command for only the files of `tests`, if that saves much and they do as well in it as in `whole`.
    fn narrowed(
        &self,
        tests: &[&(u32, Test)],
        plan: &Plan,
        whole: &Trial,
    ) -> Result<Option<Vec<OsString>>, Halt> {
        let (runs, own) = (self.inquiry.runs, one_for_each_file(tests.iter().map(|(_, test)| test)));
        let all =
            one_for_each_file(whole.timeline.scopes.values().filter(|it| it.is_counted).map(|it| &it.test));
        let command =
            narrow::command_for(&whole.timeline, &own, false).filter(|_| 2 * own.len() <= all.len());
        let Some(command) = command else { return Ok(None) };
        let trial = runs.run(&command, &runs.request_for(plan))?;
        let is_as_good = |&&(id, _): &&(u32, Test)| {
            [Some(false), whole.fails(&Key::of(id))].contains(&trial.fails(&Key::of(id)))
        };
        Ok(tests.iter().all(is_as_good).then_some(command))
    }
}

fn one_for_each_file<'t>(tests: impl Iterator<Item = &'t Test>) -> Vec<&'t Test> {
    let mut files = FxHashSet::default();
    tests.filter(|test| files.insert(&test.file)).collect()
}

/// Whether another test has failed before it in its loop, which may be all there is to its own failure.
fn may_follow(trial: &Trial, key: &Key) -> bool {
    let scopes = &trial.timeline.scopes;
    let Some(own) = scopes.get(&key.scope) else { return false };
    let is_before = |(other, failure): (&Key, &Failure)| {
        let is_beside = scopes
            .get(&other.scope)
            .is_some_and(|it| it.loop_name == own.loop_name && it.kind == ScopeKind::Test);
        other.scope != key.scope && is_beside && (failure.time <= own.start || own.kind != ScopeKind::Test)
    };
    trial.failures.iter().any(is_before)
}

fn explain(key: &Key, plan: &Plan, when: Option<String>, run: &Timeline) -> Explanation {
    let mut readings = if when.is_some() { run.date_readings.clone() } else { run.draws.clone() };
    // Where the token sets the date, the last such reading and the one after it are those that matter.
    let is_set = |it: &Reading| {
        plan.delays.keys().any(|choice| choice.kind == Kind::Date && choice.origin == it.origin)
    };
    if let Some(last) = readings.iter().rposition(is_set) {
        let first = readings[..last].iter().rposition(is_set).unwrap_or(last);
        readings[..=last].rotate_left(first);
    }
    let mut explanation = Explanation { when, ..Explanation::default() };
    explanation.name_readings(key.scope, run, &readings);
    explanation
}
