//! Follows one schedule from a branch, by the usual choices, until it ends or meets a known state.

use std::hash::Hash;
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::history::{Actor, History};
use super::world::{Alternative, Script, World, Zone};
use super::{Gap, Setup, fingerprint, permutations};
use crate::event_loop::process::Launch;
use crate::event_loop::{Loop, Operation, Scheduler, Step, Task};
use crate::source::error::Error;

/// A dive is handed back after this many steps, so that an endless schedule cannot starve the rest.
const STEPS_AT_ONCE: usize = 2000;
/// Or once its states take this much memory, since the search checks its limit only between dives.
const BYTES_AT_ONCE: usize = 4 << 20;
/// Every departure counts for this many microseconds at least, so that fewer come before more.
pub(super) const LEAST_PENALTY: u64 = 100;

/// A moment between two steps.
#[derive(Clone)]
pub(crate) struct State {
    pub event_loop: Box<Loop<World>>,
    pub history: Arc<History>,
}

/// A schedule that has yet to be followed.
pub(crate) struct Branch {
    pub from: Arc<State>,
    pub script: Script,
    /// The departure that it adds to `script`, if it is not just the rest of a long dive.
    pub departure: Option<(u32, u32)>,
    pub penalty: u64,
    /// The order in which it is to make the requests end, if it is one of the `permutations`.
    pub goal: Vec<Task>,
    pub is_redundant: bool,
}

/// What tells a state from others: a hash, and the bounds on its readings of the clock.
pub(crate) struct Identity(u128, Box<[i64]>);

/// Dives read it while the search adds to it.
pub(crate) struct Visited(DashMap<u128, Vec<Box<[i64]>>, FxBuildHasher>);

impl Default for Visited {
    fn default() -> Self {
        Self(DashMap::with_hasher_and_shard_amount(FxBuildHasher, 256))
    }
}

impl Visited {
    fn covers(&self, key: u128, bounds: &[i64]) -> bool {
        self.0.get(&key).is_some_and(|zones| zones.iter().any(|zone| Zone::includes(zone, bounds)))
    }

    /// Gives the memory that the state takes, or `None` if all that can follow it can follow a known one.
    pub fn insert(&self, Identity(key, bounds): Identity) -> Option<usize> {
        let mut zones = self.0.entry(key).or_default();
        if zones.iter().any(|zone| Zone::includes(zone, &bounds)) {
            return None;
        }
        zones.retain(|zone| !Zone::includes(&bounds, zone));
        // The branches that start from the state hold a second copy of its bounds.
        let bytes = 128 + 2 * size_of_val(&bounds[..]);
        zones.push(bounds);
        Some(bytes)
    }
}

/// In the order in which a dive met them. Whatever follows a state that is not new is dropped.
pub(crate) enum Finding {
    State(Identity),
    Branch(Branch),
    End {
        history: Arc<History>,
        script: Script,
        penalty: u64,
    },
    Gap(Gap),
    MissedGoal,
    /// The program could tell when an inner trip is delivered: by who gets a thread, by an unreferenced immediate
    /// that counts turns, or by the ticks that a throw has left for the next drain.
    EveryTripMatters,
}

impl State {
    /// Takes the next step, and gives it with its effects applied.
    pub fn advance<P: Launch>(mut self, actor: &mut Actor<'_, P>) -> Result<Self, Error> {
        match self.event_loop.next_step(self.history.has_microtasks) {
            Step::Sleep => Ok(self),
            step => actor
                .perform(self.event_loop, &self.history, step)
                .map(|(event_loop, history)| Self { event_loop, history }),
        }
    }

    /// It also forgets the readings that are no longer in use.
    pub fn identify(&mut self) -> (u128, &[i64]) {
        let (event_loop, mut bounds) = (&mut self.event_loop, &[][..]);
        let key = fingerprint(|state| {
            let mut times = Vec::new();
            self.history.fingerprint.hash(state);
            event_loop.summarise(state, &mut times);
            bounds = event_loop.host().summarise(state, times);
        });
        (key, bounds)
    }
}

pub(crate) fn dive<P: Launch>(
    branch: Branch,
    actor: &mut Actor<'_, P>,
    visited: &Visited,
    setup: &Setup,
) -> Result<Vec<Finding>, Error> {
    let branch = if branch.goal.is_empty() { Some(branch) } else { permutations::reach_goal(branch, actor)? };
    let Some(Branch { mut from, script, departure, penalty, .. }) = branch else {
        return Ok(vec![Finding::MissedGoal]);
    };
    if from.history.exit.is_some() {
        let (history, gaps) =
            (Arc::clone(&from.history), from.history.gaps.iter().cloned().map(Finding::Gap));
        return Ok(gaps.chain([Finding::End { history, script, penalty }]).collect());
    }
    let script: Script = departure
        .map_or(Arc::clone(&script), |departure| script.iter().copied().chain([departure]).collect());
    let (mut findings, mut bytes) = (Vec::new(), 0);
    for _ in 0..STEPS_AT_ONCE {
        let mut state = State::clone(&from);
        state.event_loop.host().timeline.chooser.script = Arc::clone(&script);
        let mut state = state.advance(actor)?;
        let alternatives = std::mem::take(&mut state.event_loop.host().timeline.chooser.alternatives);
        for Alternative { choice, option, penalty: more, is_stall, is_redundant } in alternatives {
            if !(is_stall && setup.is_far_beyond_the_longest_stall(more)) {
                let (from, script, penalty) =
                    (Arc::clone(&from), Arc::clone(&script), penalty.saturating_add(more.max(LEAST_PENALTY)));
                findings.push(Finding::Branch(Branch {
                    from,
                    script,
                    departure: Some((choice, option)),
                    penalty,
                    goal: Vec::new(),
                    is_redundant,
                }));
            }
        }
        let history = Arc::clone(&state.history);
        findings.extend(history.gaps.iter().cloned().map(Finding::Gap));
        let mut operations = history.calls.iter().filter_map(|(effect, _)| effect.operation());
        if operations
            .any(|operation| matches!(operation, Operation::RefImmediate(_, false) | Operation::Unwind))
            || state.event_loop.host().has_waiting_trips()
        {
            findings.push(Finding::EveryTripMatters);
        }
        if history.is_abandoned || !setup.allows_output(&history) {
            return Ok(findings);
        }
        if history.exit.is_some() {
            findings.push(Finding::End { history, script, penalty });
            return Ok(findings);
        }
        let (key, bounds) = state.identify();
        if visited.covers(key, bounds) {
            return Ok(findings);
        }
        bytes += size_of_val(bounds);
        findings.push(Finding::State(Identity(key, bounds.into())));
        from = Arc::new(state);
        if bytes > BYTES_AT_ONCE || setup.interrupt.is_requested() {
            break;
        }
    }
    findings.push(Finding::Branch(Branch {
        from,
        script,
        departure: None,
        penalty,
        goal: Vec::new(),
        is_redundant: false,
    }));
    Ok(findings)
}
