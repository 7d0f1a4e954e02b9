//! Keeps the tests that talk to the outside from being run at another date, which the outside would not share.

use std::ffi::OsString;

use rustc_hash::FxHashSet;

use crate::hunt::luck::one_for_each_file;
use crate::hunt::narrow::{MOST_TESTS, command_for};
use crate::hunt::trial::{ScopeKind, Test, Trial};

/// A command, and the tests that it runs.
type Part = (Vec<OsString>, Vec<(u32, Test)>);

/// The commands that run the others of `tests`, and how many tests are in none of them.
pub(super) fn parts(calm: &Trial, command: &[OsString], tests: &[(u32, Test)]) -> (Vec<Part>, usize) {
    let talkers = || calm.talkers.iter().filter_map(|id| calm.timeline.scopes.get(id));
    // A runner's own process has no file. The tests that use a socket of its are talkers themselves.
    if talkers().all(|scope| !scope.is_counted && scope.test.file.is_none()) {
        return (vec![(command.to_vec(), tests.to_vec())], 0);
    }
    let files: FxHashSet<_> = talkers().map(|scope| &scope.test.file).collect();
    let is_with_a_talker = |test: &Test| {
        let is_around =
            |talker: &Test| test.names.starts_with(&talker.names) || talker.names.starts_with(&test.names);
        talkers().any(|it| it.test.file == test.file && (it.kind != ScopeKind::Test || is_around(&it.test)))
    };
    let (beside, apart): (Vec<_>, Vec<_>) =
        tests.iter().cloned().partition(|(_, test)| files.contains(&test.file));
    let beside: Vec<_> = beside.into_iter().filter(|(_, test)| !is_with_a_talker(test)).collect();
    let firsts = one_for_each_file(apart.iter().map(|(_, test)| test));
    let by_file = firsts.chunks(MOST_TESTS).filter_map(|firsts| {
        let own = apart.iter().filter(|(_, test)| firsts.iter().any(|first| first.file == test.file));
        Some((command_for(&calm.timeline, firsts, false)?, own.cloned().collect()))
    });
    let by_name = beside.chunks(MOST_TESTS).filter_map(|own| {
        let tests: Vec<&Test> = own.iter().map(|(_, test)| test).collect();
        Some((command_for(&calm.timeline, &tests, true)?, own.to_vec()))
    });
    let parts: Vec<Part> = by_file.chain(by_name).collect();
    let covered: usize = parts.iter().map(|(_, tests)| tests.len()).sum();
    (parts, tests.len() - covered)
}
