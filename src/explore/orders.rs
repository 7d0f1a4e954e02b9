//! Turns what a search has found into orders, each with a token, a stall and its causes.

use std::sync::Arc;

use super::causes::Names;
use super::dive::State;
use super::history::Actor;
use super::search::Found;
use super::token::{Plan, Token};
use super::world::{Journal, Script};
use super::{Need, Order, Setup, timing};
use crate::error::Error;
use crate::event_loop::process::Launch;
use crate::host::costs::MS;

/// A machine that is too slow for a schedule is tried again at this many times the speed.
const FASTER: u64 = 1000;

pub(crate) fn order_of<P: Launch>(
    found: &Found,
    start: &State,
    actor: &mut Actor<'_, P>,
    setup: &Setup,
) -> Result<Order, Error> {
    let mut best: Option<Order> = None;
    for (_, script) in &found.scripts {
        let order = follow(script, start, actor, setup)?;
        if best.as_ref().is_none_or(|best| (order.need, order.stall_ms) < (best.need, best.stall_ms)) {
            best = Some(order);
        }
        if best.as_ref().is_some_and(|best| best.need == Need::Nothing) {
            break;
        }
    }
    Ok(best.expect("a result is found by a schedule"))
}

/// Goes through a schedule again, this time with a journal. Every step is known, so no guest runs.
fn follow<P: Launch>(
    script: &Script,
    start: &State,
    actor: &mut Actor<'_, P>,
    setup: &Setup,
) -> Result<Order, Error> {
    let mut state = start.clone();
    let timeline = &mut state.event_loop.host().timeline;
    timeline.chooser.script = Arc::clone(script);
    timeline.keep_journal();
    while state.history.exit.is_none() {
        state = state.advance(actor)?;
        state.identify();
    }
    state.event_loop.host().note_undelivered_trips();
    let journal: Box<Journal> = state.event_loop.host().timeline.journal.take().unwrap_or_default();
    let path = state.history.path();
    let names = Names(
        path.iter().flat_map(|history| &history.names).map(|(task, name)| (*task, name.as_str())).collect(),
    );
    let (need, stall) = match timing::least_stall(&journal, 1) {
        Some(stall) => (if stall < MS { Need::Nothing } else { Need::Stall }, stall),
        None => (Need::FasterMachine, timing::least_stall(&journal, FASTER).unwrap_or(0)),
    };
    let picks = (0..).zip(journal.picks.iter().copied()).filter(|&(_, option)| option > 0).collect();
    let plan = Some(Plan { delays: timing::delays(&journal).into(), picks });
    Ok(Order {
        stdout: path.iter().map(|history| history.output.as_str()).collect(),
        exit: state.history.exit.unwrap_or_default(),
        need,
        stall_ms: stall / MS,
        token: Token { profile: setup.profile, pool_threads: setup.pool_threads, plan },
        causes: names.causes(&journal.departures),
    })
}
