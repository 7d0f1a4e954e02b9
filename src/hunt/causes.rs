//! Gives each cause its turn on the tests that are being hunted.

use std::ffi::OsString;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::events::{Cause, Event};
use super::inquiry::Inquiry;
use super::leftovers::Files;
use super::luck::Luck;
use super::pass::Pass;
use super::runs::{Halt, Runs};
use super::search::Search;
use super::tally::Tally;
use super::trial::{Delays, Failure, Key, Scope, Test, Trial};
use crate::steer::Plan;

pub(super) struct Hunted<'a> {
    pub runs: &'a Runs<'a>,
    pub command: &'a [OsString],
    pub calm: &'a Trial,
    pub files: &'a Files,
    pub tests: &'a [(u32, Test)],
}

impl Hunted<'_> {
    /// `token` is replayed first.
    pub fn try_all_causes(
        &self,
        longest: Duration,
        token: Option<&Plan>,
        tally: &mut Tally,
    ) -> Result<(), Halt> {
        self.make_pass(longest, token, tally, |pass| {
            pass.run_around(|tally| self.try_other_causes(longest, tally))
        })
    }

    pub fn try_delays(&self, longest: Duration, tally: &mut Tally) -> Result<(), Halt> {
        self.make_pass(longest, None, tally, |pass| pass.run())
    }

    /// It judges the calm run and replays `token` even if delays are not to be tried.
    fn make_pass(
        &self,
        longest: Duration,
        token: Option<&Plan>,
        tally: &mut Tally,
        run: impl FnOnce(&mut Pass) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let cause = self.runs.setup.causes.get(&Cause::Timing).copied();
        // The search for dates starts from a token that has one.
        let token = token.filter(|plan| plan.date.is_none() && **plan != Plan::by_test([]));
        let near: Delays = token.iter().flat_map(|plan| plan.delays.clone()).collect();
        let (scopes, seed) = (self.scopes(), self.runs.setup.seed.unwrap_or(0));
        let is_wanted = |key: &Key, failure: &Failure| self.is_wanted(&scopes, key, failure);
        let search = Search::new(self.calm, |id, _| scopes.contains(&id), cause, longest, &near, seed);
        let mut pass = Pass::new(self.inquiry(longest), search, cause, &is_wanted, tally);
        pass.judge_the_calm_run()?;
        token.into_iter().try_for_each(|plan| pass.replay(plan))?;
        run(&mut pass)
    }

    fn try_other_causes(&self, longest: Duration, tally: &mut Tally) -> Result<(), Halt> {
        let (setup, scopes, inquiry) = (self.runs.setup, self.scopes(), self.inquiry(longest));
        let is_wanted = |key: &Key, failure: &Failure| self.is_wanted(&scopes, key, failure);
        for &cause in &setup.causes {
            let has_applied = match cause {
                _ if tally.is_enough(setup) => return Ok(()),
                Cause::Timing => continue,
                Cause::Network => {
                    let is_hunted = |id: u32, _: &Scope| {
                        scopes.contains(&id) && !self.calm.failures.contains_key(&Key::of(id))
                    };
                    let search = Search::new(self.calm, is_hunted, Some(cause), longest, &Delays::new(), 0);
                    let has_choices = search.has_choices(|_| true);
                    Pass::new(inquiry, search, Some(cause), &is_wanted, tally).run()?;
                    has_choices
                }
                Cause::Random => Luck { inquiry, is_wanted: &is_wanted, tally }.try_seeds(self.tests)?,
                Cause::Date => Luck { inquiry, is_wanted: &is_wanted, tally }.try_dates(self.tests)?,
            };
            (self.runs.emit)(Event::Tried(cause, has_applied));
        }
        if !setup.causes.contains(&Cause::Timing) {
            (self.runs.emit)(Event::Hunted(self.tests.iter().map(|&(id, _)| id).collect()));
        }
        Ok(())
    }

    fn inquiry(&self, longest: Duration) -> Inquiry<'_> {
        let &Self { runs, command, calm, files, .. } = self;
        Inquiry {
            runs,
            command,
            calm,
            longest: u32::try_from(longest.as_micros()).unwrap_or(u32::MAX),
            files,
        }
    }

    /// Hooks and the rest of a file's code belong to each of its tests.
    fn scopes(&self) -> FxHashSet<u32> {
        let all = &self.calm.timeline.scopes;
        let is_all = self.tests.len() == all.values().filter(|scope| scope.is_counted).count();
        let files: FxHashSet<_> = self.tests.iter().map(|(_, test)| &test.file).collect();
        let is_around = |scope: &Scope| {
            !scope.is_counted && (is_all || scope.test.file.is_none() || files.contains(&scope.test.file))
        };
        let around = all.iter().filter(|(_, scope)| is_around(scope)).map(|(&id, _)| id);
        self.tests.iter().map(|&(id, _)| id).chain(around).collect()
    }

    fn is_wanted(&self, scopes: &FxHashSet<u32>, key: &Key, failure: &Failure) -> bool {
        let setup = self.runs.setup;
        let has_error = |text: &String| failure.error.as_ref().is_some_and(|error| has_words(error, text));
        let is_named = setup.names(&failure.test) || failure.test.is_suite || failure.test.names.is_empty();
        (scopes.contains(&key.scope) || !self.calm.timeline.scopes.contains_key(&key.scope))
            && is_named
            && setup.error.as_ref().is_none_or(has_error)
    }
}

/// A log wraps and indents an error, and Node adds its code.
fn has_words(error: &str, text: &str) -> bool {
    let plain = |text: &str| {
        text.split_whitespace()
            .filter(|word| !word.starts_with("[ERR_"))
            .map(|word| word.trim_end_matches(':'))
            .collect::<Vec<_>>()
            .join(" ")
    };
    plain(error).contains(&plain(text))
}
