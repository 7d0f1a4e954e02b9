//! Checks a fix: what a token from an earlier hunt does now.

use super::events::{Event, Finding, Verdict};
use super::runs::{Halt, Runs};
use super::trial::{Delays, Key, Request, Trial};
use crate::limits::Count;
use crate::steer::Plan;

/// Says of each delay whether it has found its place.
pub(super) fn tell_of_places(runs: &Runs, plan: &Plan, trial: &Trial) {
    if plan.delays.is_empty() {
        return;
    }
    match plan.words_on_unmet(trial.timeline.delays.iter().map(|&(choice, _)| choice)) {
        Some(words) => (runs.emit)(Event::Warning(words)),
        None => {
            let count = if plan.delays.len() == 1 {
                "the delay".to_owned()
            } else {
                format!("each of the {} delays", Count(plan.delays.len() as u64))
            };
            (runs.emit)(Event::Note(format!("{count} of the token still finds its place")));
        }
    }
}

/// A token of version 1 names no test, so it is replayed on the whole command. Should it still fail, that stands
/// until the search has found the race by test.
pub(super) fn replay_whole(runs: &Runs, plan: &Plan) -> Result<bool, Halt> {
    let command = &runs.setup.command;
    let trial =
        runs.run(command, &Request { schedule: Some(plan.to_string()), ..runs.request(&Delays::new()) })?;
    tell_of_places(runs, plan, &trial);
    let Some(key) = trial.failures.keys().next() else { return Ok(false) };
    let finding = runs.finding(Verdict::Unsettled, key, &trial, &Delays::new(), command);
    runs.judge(&Key::COMMAND, Finding { plan: plan.clone(), ..finding });
    Ok(true)
}
