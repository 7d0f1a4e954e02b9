//! Turns what a search has found into orders, each with a token, a stall and its causes.

use std::sync::Arc;

use super::causes::{self, Course};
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
    course: Course,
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

/// Marks or adds the usual order, and gives each other its causes.
pub(crate) fn beside_the_usual(
    mut followed: Vec<Followed>,
    usual: Option<Order>,
    setup: &Setup,
) -> Vec<Order> {
    let is_usual = |order: &Order| usual.as_ref().is_some_and(|usual| usual.outcome == order.outcome);
    followed.retain(|Followed { order, .. }| {
        is_usual(order) || setup.longest_stall_ms.is_none_or(|longest| order.stall_ms <= longest)
    });
    let (mut orders, courses): (Vec<_>, Vec<_>) =
        followed.into_iter().map(|Followed { order, course }| (order, course)).unzip();
    let place = orders.iter().position(is_usual);
    orders.iter_mut().zip(causes::of(&courses, place)).for_each(|(order, causes)| order.causes = causes);
    match (usual, place) {
        (Some(usual), Some(place)) => orders[place] = Order { token: orders[place].token.clone(), ..usual },
        (usual, _) => orders.extend(usual),
    }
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
    let mut first_turn = 0;
    while state.history.exit.is_none() {
        let before = Arc::clone(&state.history);
        state = state.advance(actor)?;
        let is_new = !Arc::ptr_eq(&before, &state.history);
        first_turn += usize::from(is_new && state.event_loop.host().timeline.scene.turn <= 1);
        if state.history.is_abandoned || setup.interrupt.is_requested() {
            return Ok(None);
        }
        state.identify();
    }
    state.event_loop.host().note_undelivered_trips();
    let journal: Box<Journal> = state.event_loop.host().timeline.journal.take().unwrap_or_default();
    let path = state.history.path();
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
        causes: Vec::new(),
    };
    Ok(Some(Followed { order, course: Course::new(&path, first_turn, &journal) }))
}
