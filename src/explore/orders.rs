//! Turns what a search has found into orders, each with a token, a stall and its causes.

use std::sync::Arc;

use super::causes::Names;
use super::dive::State;
use super::history::Actor;
use super::search::Found;
use super::token::Token;
use super::world::{Journal, Plan, Script};
use super::{Need, Order, Outcome, Setup, timing};
use crate::event_loop::process::Launch;
use crate::host::costs::MS;
use crate::source::error::Error;

/// A machine that is too slow for a schedule is tried again at this many times the speed.
const FASTER: u64 = 1000;

pub(crate) struct Followed {
    order: Order,
    /// What holds instead where this schedule first departs from the search's own usual one.
    contrary: Option<String>,
}

/// `None` if time ran out first.
pub(crate) fn order_of<P: Launch>(
    found: &Found,
    start: &State,
    actor: &mut Actor<'_, P>,
    setup: &Setup,
) -> Result<Option<Followed>, Error> {
    let demand = |followed: &Followed| (followed.order.need, followed.order.stall_ms);
    let mut best: Option<Followed> = None;
    for (_, script) in &found.scripts {
        let Some(followed) = follow(script, start, actor, setup)? else { break };
        best = [best, Some(followed)].into_iter().flatten().min_by_key(demand);
        if best.as_ref().is_some_and(|best| best.order.need == Need::Nothing) {
            break;
        }
    }
    Ok(best)
}

/// Marks or adds the usual order, and sees that each other has a cause.
///
/// The search's own usual schedule may give another order than `--virtual` does. That order departs from
/// nothing, and comes about because what the usual order needs does not happen.
pub(crate) fn beside_the_usual(followed: Vec<Followed>, mut usual: Option<Order>) -> Vec<Order> {
    let is_usual = |order: &Order| usual.as_ref().is_some_and(|usual| usual.outcome == order.outcome);
    let contrary = (followed.iter().find(|followed| is_usual(&followed.order)))
        .and_then(|followed| followed.contrary.clone())
        .unwrap_or_else(|| "things take a little more or less time than usual".to_owned());
    let mut orders: Vec<Order> = followed.into_iter().map(|followed| followed.order).collect();
    for order in &mut orders {
        if let Some(usual) = usual.take_if(|usual| usual.outcome == order.outcome) {
            *order = Order { token: order.token.clone(), ..usual };
        } else if order.causes.is_empty() {
            order.causes.push(contrary.clone());
        }
    }
    orders.extend(usual);
    orders
}

/// Goes through a schedule again, this time with a journal. Every step is known, so no guest runs.
fn follow<P: Launch>(
    script: &Script,
    start: &State,
    actor: &mut Actor<'_, P>,
    setup: &Setup,
) -> Result<Option<Followed>, Error> {
    let mut state = start.clone();
    let timeline = &mut state.event_loop.host().timeline;
    timeline.chooser.script = Arc::clone(script);
    timeline.keep_journal();
    while state.history.exit.is_none() {
        state = state.advance(actor)?;
        if state.history.is_abandoned || setup.interrupt.is_requested() {
            return Ok(None);
        }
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
    let early_timer = journal.early_timer;
    let plan = Some(Plan { delays: timing::delays(&journal).into(), picks, early_timer });
    let order = Order {
        outcome: Outcome {
            transcript: path.iter().map(|history| &history.output).collect(),
            exit: state.history.exit.unwrap_or_default(),
            error: state.history.error.as_deref().cloned(),
        },
        need,
        stall_ms: stall / MS,
        token: Token { profile: setup.profile, pool_threads: setup.pool_threads, plan },
        causes: names.causes(&journal.departures),
    };
    let contrary = journal.departures.first().map(|&departure| names.contrary_of(departure));
    Ok(Some(Followed { order, contrary }))
}
