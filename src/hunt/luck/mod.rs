//! The luck that holds for a whole run: the seed of `Math.random`, and the date.

mod chance;
mod confirm;
mod date;
mod probes;

use std::ffi::OsString;

use rustc_hash::FxHashSet;

use super::events::{Finding, Verdict};
use super::inquiry::Inquiry;
use super::narrow;
use super::runs::Halt;
use super::tally::Tally;
use super::trial::{Delays, Failure, Key, Reading, ScopeKind, Test, Timeline, Trial};
use crate::steer::Plan;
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
                    None => still_open.extend((!may_follow(self.inquiry.calm, first, &key)).then_some(key)),
                }
            }
            open = still_open;
        }
        Ok(open)
    }

    /// For failures that a plan has brought about, and that have no better verdict.
    fn leave_unsettled(&mut self, verdict: Verdict, keys: &[Key], trial: &Trial, plan: &Plan) {
        let Inquiry { runs, command, .. } = self.inquiry;
        for key in keys {
            if !self.tally.settled.contains(key) {
                let finding = runs.finding(verdict, key, trial, &Delays::new(), command);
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

/// Whether the same luck has failed an earlier test of its loop, which may be all there is to its own failure.
fn may_follow(calm: &Trial, trial: &Trial, key: &Key) -> bool {
    let scopes = &trial.timeline.scopes;
    let Some(own) = scopes.get(&key.scope) else { return false };
    let is_before = |(other, failure): (&Key, &Failure)| {
        scopes
            .get(&other.scope)
            .is_some_and(|it| it.kind == ScopeKind::Test && own.may_follow(it, failure.time))
    };
    trial.failures.iter().filter(|(other, _)| !calm.failures.contains_key(other)).any(is_before)
}
