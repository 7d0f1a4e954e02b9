//! Turns what a search has found into orders, each with a token, a stall and its causes.

use std::sync::Arc;

use super::causes::{self, Course};
use super::history::{Actor, History};
use super::state::State;
use super::token::Token;
use super::world::{Alternative, Journal, Plan, Script, with_departure};
use super::{Need, Order, Outcome, Setup, timing};
use crate::event_loop::Step;
use crate::event_loop::process::Launch;
use crate::host::costs::MS;
use crate::source::error::Error;

/// A machine that is too slow for a schedule is tried again at this many times the speed.
const FASTER: u64 = 1000;
/// A guide gives up after this many runs.
const MOST_GUIDED_RUNS: usize = 24;

/// How a search has reached an outcome.
pub(crate) enum Found {
    /// The least unusual schedules from a start, each with its penalty.
    Scripts(Arc<State>, Vec<(u64, Script)>),
    Witness(u64, Box<Followed>),
}

impl Found {
    /// The least unusual come first.
    pub fn rank(&self) -> (u64, &[(u32, u32)]) {
        match self {
            Self::Scripts(_, scripts) => (scripts[0].0, &scripts[0].1),
            Self::Witness(penalty, _) => (*penalty, &[]),
        }
    }
}

pub(crate) struct Followed {
    order: Order,
    course: Course,
}

/// `None` if time ran out first.
pub(crate) fn order_of<P: Launch>(
    found: Found,
    actor: &mut Actor<'_, P>,
    setup: &Setup,
) -> Result<Option<Followed>, Error> {
    let (start, scripts) = match found {
        Found::Scripts(start, scripts) => (start, scripts),
        Found::Witness(_, followed) => return Ok(Some(*followed)),
    };
    let demand = |followed: &Followed| (followed.order.need, followed.order.stall_ms);
    let mut best: Option<Followed> = None;
    for (_, script) in &scripts {
        let Ok(followed) = follow(script, &start, None, actor, setup)? else { break };
        best = [best, Some(followed)].into_iter().flatten().min_by_key(demand);
        if best.as_ref().is_some_and(|best| best.order.need == Need::Nothing) {
            break;
        }
    }
    Ok(best)
}

/// A schedule on the real pool with the same steps as `end`, which was reached from `start` with an unlimited one.
pub(crate) fn witness_of<P: Launch>(
    end: &mut State,
    start: &State,
    actor: &mut Actor<'_, P>,
    setup: &Setup,
) -> Result<Option<Followed>, Error> {
    let goal = end.history.path();
    for lookahead in std::iter::once(1).chain((setup.pool_threads > 1).then_some(setup.pool_threads)) {
        let mut start = start.clone();
        start.world().follow(end.world(), lookahead);
        // The guide makes the pool's choices. The others are tried in turn, the latest first.
        let mut scripts = vec![Script::default()];
        for _ in 0..MOST_GUIDED_RUNS {
            let Some(script) = scripts.pop() else { break };
            match follow(&script, &start, Some(&goal), actor, setup)? {
                Ok(followed) => return Ok(Some(followed)),
                Err(others) => scripts.extend(
                    others.into_iter().map(|other| with_departure(&script, (other.choice, other.option))),
                ),
            }
        }
    }
    Ok(None)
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
///
/// If it leaves `goal` or runs out of time, it gives the options that it has passed over since the end of `script`.
fn follow<P: Launch>(
    script: &Script,
    start: &State,
    goal: Option<&[Arc<History>]>,
    actor: &mut Actor<'_, P>,
    setup: &Setup,
) -> Result<Result<Followed, Vec<Alternative>>, Error> {
    let mut state = start.clone();
    let timeline = &mut state.world().timeline;
    timeline.chooser.script = Arc::clone(script);
    timeline.keep_journal();
    let mut first_turn = 0;
    while state.history.exit.is_none() {
        let wanted = goal.map(|goal| &goal[state.history.steps]);
        // Time can always pass later, so a guide lets none pass until a timer is to fire.
        state.world().timeline.is_hasty =
            wanted.is_some_and(|next| !matches!(next.step, Some(Step::Timer(_))));
        let step = state.next_step();
        let is_new = step != Step::Sleep;
        let mut has_strayed = is_new && wanted.is_some_and(|next| next.step.as_ref() != Some(&step));
        if !has_strayed {
            state = state.take(step, actor)?;
            has_strayed = is_new && wanted.is_some_and(|next| !Arc::ptr_eq(next, &state.history));
        }
        if has_strayed || state.history.is_abandoned || setup.interrupt.is_requested() {
            return Ok(Err(std::mem::take(&mut state.world().timeline.chooser.alternatives)));
        }
        first_turn += usize::from(is_new && state.world().timeline.scene.turn <= 1);
        state.settle();
    }
    state.world().note_undelivered_trips();
    let journal: Box<Journal> = state.world().timeline.journal.take().unwrap_or_default();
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
    Ok(Ok(Followed { order, course: Course::new(&path, first_turn, &journal) }))
}
