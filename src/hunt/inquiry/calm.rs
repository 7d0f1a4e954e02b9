//! For the tests that fail with no delay: whether they are broken, or steering itself is what fails them.

use std::collections::BTreeMap;
use std::ffi::OsString;

use super::Inquiry;
use crate::hunt::events::{Finding, Verdict};
use crate::hunt::explanation::keeping_alive;
use crate::hunt::runs::Halt;
use crate::hunt::trial::{Delays, Ending, Key, Request, Seeding, Trial};

/// A test that fails one plain run in two is not taken for broken more often than one time in four.
const PLAIN_RUNS: u32 = 2;

/// Tells of each, and gives their verdicts. The search may yet find a delay that lets one pass.
pub(in crate::hunt) fn judge_calm_failures(
    inquiry: &Inquiry,
    keys: &[Key],
) -> Result<BTreeMap<Key, Verdict>, Halt> {
    let &Inquiry { runs, calm, command, .. } = inquiry;
    let mut verdicts = BTreeMap::new();
    let mut judge = |keys: &[Key], verdict: Verdict, command: &[OsString]| {
        for key in keys {
            let remarks =
                keeping_alive(&calm.timeline).filter(|_| calm.ending == Ending::Hang).into_iter().collect();
            runs.judge(key, Finding { remarks, ..runs.finding(verdict, key, calm, &Delays::new(), command) });
            verdicts.insert(key.clone(), verdict);
        }
    };
    // With real waiting, a hang would take all the time there is.
    if keys.is_empty() || calm.ending == Ending::Hang {
        judge(keys, Verdict::AlwaysFails, command);
        return Ok(verdicts);
    }
    judge(keys, Verdict::Unsettled, command);
    runs.tell("the calm run failed; trying other ways to run it");
    // So that a seed which an earlier hunt has had is not taken for the cause.
    let request = Request { seeding: Seeding::None, ..runs.request(&Delays::new()) };
    let tests: Option<Vec<_>> =
        keys.iter().map(|key| calm.timeline.scopes.get(&key.scope).map(|it| &it.test)).collect();
    let commands = inquiry.commands_for(&tests.unwrap_or_default());
    let split = |keys: Vec<Key>, trial: &Trial| -> (Vec<Key>, Vec<Key>) {
        keys.into_iter().partition(|key| trial.fails(key) == Some(false))
    };
    for narrowed in &commands {
        let again = runs.run(narrowed, &request)?;
        let is_last = std::ptr::eq(narrowed, &commands[commands.len() - 1]);
        if !is_last && keys.iter().any(|key| again.fails(key) != Some(true)) {
            continue;
        }
        let (random, mut failing) = split(keys.to_vec(), &again);
        judge(&random, Verdict::Random, command);
        let mut passing = Vec::new();
        let plain_runs = if runs.can_wait_out(&again) {
            if again.real_time.as_millis() < 500 { PLAIN_RUNS } else { 1 }
        } else {
            0
        };
        for _ in 0..plain_runs {
            if !failing.is_empty() {
                let (passed, rest) =
                    split(failing, &runs.run(narrowed, &Request { schedule: None, ..request.clone() })?);
                (passing, failing) = ([passing, passed].concat(), rest);
            }
        }
        judge(&failing, Verdict::AlwaysFails, narrowed);
        if !passing.is_empty() && !runs.real_time {
            let (skipped, rest) =
                split(passing, &runs.run(narrowed, &Request { real_time: true, ..request.clone() })?);
            judge(&skipped, Verdict::OnlyWhenSkipped, narrowed);
            passing = rest;
        }
        for key in &passing {
            let own =
                calm.timeline.scopes.get(&key.scope).map(|it| inquiry.commands_for(&[&it.test]).remove(0));
            let own = own.filter(|own| own != narrowed);
            let fails_alone = own
                .as_ref()
                .map(|own| runs.run(own, &request))
                .transpose()?
                .is_some_and(|it| it.fails(key) == Some(true));
            judge(
                std::slice::from_ref(key),
                Verdict::ReliesOnSlowness,
                own.as_ref().filter(|_| fails_alone).unwrap_or(narrowed),
            );
        }
        break;
    }
    Ok(verdicts)
}
