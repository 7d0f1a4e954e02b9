//! A shortcut for requests that start together and cannot affect each other.
//!
//! Their round trips interleave in far more ways than their callbacks can be ordered. If nothing else waits in
//! the loop, and the callbacks before the last schedule nothing, the program can tell only the order in which the
//! requests end. So one schedule for each such order covers all. If any order cannot be reached that way, or a
//! callback does schedule something, the shortcut proves nothing and the plain search goes on.

use std::sync::Arc;

use super::dive::{Branch, LEAST_PENALTY, State};
use super::history::{Actor, History};
use super::world::Script;
use crate::event_loop::process::Launch;
use crate::event_loop::{Operation, Step, Task};
use crate::source::error::Error;

/// One more would have more orders than a search lists.
const MOST_REQUESTS: usize = 8;

/// A branch for each order of the requests of the main script. `None` if it leaves anything else to do.
pub(super) fn branches<P: Launch>(
    start: &State,
    actor: &mut Actor<'_, P>,
) -> Result<Option<Vec<Branch>>, Error> {
    let mut state = start.clone();
    while state.history.step.is_none() || state.history.has_microtasks {
        state = state.advance(actor)?;
        let only_requests =
            |operation: &Operation| matches!(operation, Operation::Request(..) | Operation::Perform(_));
        let has_choices = !state.event_loop.host().timeline.chooser.alternatives.is_empty();
        if state.history.is_abandoned
            || state.history.exit.is_some()
            || has_choices
            || !only_does(&state.history, only_requests)
        {
            return Ok(None);
        }
    }
    let tasks = state
        .event_loop
        .host()
        .independent_requests()
        .filter(|tasks| (2..=MOST_REQUESTS).contains(&tasks.len()));
    let from = Arc::new(state);
    let branch = |(goal, swaps): (Vec<Task>, u64)| Branch {
        from: Arc::clone(&from),
        script: Script::default(),
        departure: None,
        penalty: swaps * LEAST_PENALTY,
        goal,
        is_redundant: false,
    };
    Ok(tasks.map(|tasks| permutations(&tasks).into_iter().map(branch).collect()))
}

/// Each with how many pairs it has out of order.
fn permutations(tasks: &[Task]) -> Vec<(Vec<Task>, u64)> {
    let Some((&last, earlier)) = tasks.split_last() else { return vec![(Vec::new(), 0)] };
    let with_last = |(order, swaps): (Vec<Task>, u64)| {
        (0..=order.len()).map(move |place| {
            ([&order[..place], &[last], &order[place..]].concat(), swaps + (order.len() - place) as u64)
        })
    };
    permutations(earlier).into_iter().flat_map(with_last).collect()
}

/// Apart from taking time.
fn only_does(history: &History, allowed: impl Fn(&Operation) -> bool) -> bool {
    let is_allowed = |operation: &Operation| {
        matches!(operation, Operation::Spend(_) | Operation::Busy(_)) || allowed(operation)
    };
    history.calls.iter().all(|(effect, _)| effect.operation().is_some_and(is_allowed))
}

/// Follows a branch until one request of its goal is left, or the process has ended. `None` if that fails.
pub(super) fn reach_goal<P: Launch>(
    branch: Branch,
    actor: &mut Actor<'_, P>,
) -> Result<Option<Branch>, Error> {
    let mut state = State::clone(&branch.from);
    state.event_loop.host().goal = branch.goal.into();
    while state.history.exit.is_none()
        && (state.event_loop.host().goal.len() > 1 || state.history.has_microtasks)
    {
        let before = Arc::clone(&state.history);
        state = state.advance(actor)?;
        let (history, world) = (&state.history, state.event_loop.host());
        let is_in_turn = match &history.step {
            Some(Step::Completion(ended)) if !Arc::ptr_eq(&before, history) => {
                world.goal.pop_front() == Some(ended.task)
            }
            _ => true,
        };
        let is_idle =
            Arc::ptr_eq(&before, history) || history.exit.is_some() || only_does(history, |_| false);
        if history.is_abandoned || !is_in_turn || !is_idle || !world.timeline.chooser.alternatives.is_empty()
        {
            return Ok(None);
        }
    }
    let world = state.event_loop.host();
    world.goal.clear();
    let script = std::mem::take(&mut world.timeline.chooser.insisted).into();
    Ok(Some(Branch {
        from: Arc::new(state),
        script,
        departure: None,
        penalty: branch.penalty,
        goal: Vec::new(),
        is_redundant: false,
    }))
}
