//! Follows one schedule from a branch, by the usual choices, until it ends or meets a known state.

use std::sync::Arc;

use dashmap::DashSet;
use rustc_hash::FxBuildHasher;

use super::history::Actor;
use super::orders::{self, Followed};
use super::state::{Identity, State, Visited};
use super::world::{Alternative, Dependence, Script, with_departure};
use super::{Gap, Setup};
use crate::event_loop::process::Launch;
use crate::source::error::Error;

/// A dive is handed back after this many steps, so that an endless schedule cannot starve the rest.
const STEPS_AT_ONCE: usize = 2000;
/// Or once its states take this much memory, since the search checks its limit only between dives.
const BYTES_AT_ONCE: usize = 4 << 20;
/// Every departure counts for this many microseconds at least, so that fewer come before more.
const LEAST_PENALTY: u64 = 100;

/// A schedule that has yet to be followed.
pub(crate) struct Branch {
    pub from: Arc<State>,
    pub script: Script,
    /// The departure that it adds to `script`, if it is not just the rest of a long dive.
    pub departure: Option<(u32, u32)>,
    pub penalty: u64,
}

/// What dives read while the search adds to it.
pub(crate) struct Known {
    pub start: Arc<State>,
    pub visited: Visited,
    /// The keys of the outcomes that have been found.
    pub outcomes: DashSet<u64, FxBuildHasher>,
}

/// In the order in which a dive met them. Whatever follows a state that is not new is dropped.
pub(crate) enum Finding {
    State(Identity),
    Branch(Branch),
    End {
        key: u64,
        script: Script,
        penalty: u64,
    },
    Gap(Gap),
    Dependence(Dependence),
    /// These two were met with an unlimited pool. An end comes with a schedule for the real pool, if one was found.
    PossibleEnd {
        key: u64,
        witness: Option<Box<Followed>>,
        penalty: u64,
    },
    PossibleGap(Gap),
}

pub(crate) fn dive<P: Launch>(
    Branch { mut from, script, departure, penalty }: Branch,
    actor: &mut Actor<'_, P>,
    known: &Known,
    setup: &Setup,
) -> Result<Vec<Finding>, Error> {
    let script = departure.map_or(Arc::clone(&script), |departure| with_departure(&script, departure));
    let (mut findings, mut bytes) = (Vec::new(), 0);
    for _ in 0..STEPS_AT_ONCE {
        let mut state = State::clone(&from);
        state.world().timeline.chooser.script = Arc::clone(&script);
        let step = state.next_step();
        let mut state = state.take(step, actor)?;
        let alternatives = std::mem::take(&mut state.world().timeline.chooser.alternatives);
        for Alternative { choice, option, penalty: more, is_stall } in alternatives {
            if !(is_stall && setup.is_far_beyond_the_longest_stall(more)) {
                let (from, script, penalty) =
                    (Arc::clone(&from), Arc::clone(&script), penalty.saturating_add(more.max(LEAST_PENALTY)));
                findings.push(Finding::Branch(Branch {
                    from,
                    script,
                    departure: Some((choice, option)),
                    penalty,
                }));
            }
        }
        let (history, is_unlimited) = (Arc::clone(&state.history), state.world().is_unlimited());
        findings.extend(history.gaps.iter().cloned().map(|gap| match gap {
            Gap::Time | Gap::Memory => Finding::Gap(gap),
            gap if is_unlimited => Finding::PossibleGap(gap),
            gap => Finding::Gap(gap),
        }));
        findings.extend(state.world().take_dependences().into_iter().map(Finding::Dependence));
        findings.extend(history.notices_wake_ups().then_some(Finding::Dependence(Dependence::OnEveryTrip)));
        if history.is_abandoned || !setup.allows_output(&history) {
            return Ok(findings);
        }
        if history.exit.is_some() {
            let key = history.outcome_key();
            if !is_unlimited {
                findings.push(Finding::End { key, script, penalty });
            } else if !known.outcomes.contains(&key) {
                let witness = orders::witness_of(&mut state, &known.start, actor, setup)?.map(Box::new);
                findings.push(Finding::PossibleEnd { key, witness, penalty });
            }
            return Ok(findings);
        }
        let (key, bounds) = state.identify(actor)?;
        if known.visited.covers(key, bounds) {
            return Ok(findings);
        }
        bytes += size_of_val(bounds);
        findings.push(Finding::State(Identity(key, bounds.into())));
        from = Arc::new(state);
        if bytes > BYTES_AT_ONCE || setup.interrupt.is_requested() {
            break;
        }
    }
    findings.push(Finding::Branch(Branch { from, script, departure: None, penalty }));
    Ok(findings)
}
