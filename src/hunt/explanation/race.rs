//! Finds the two callbacks whose order decides a result.
//!
//! A delay swaps many pairs. Those that a slightly shorter delay swaps too, with no change in the result, are
//! harmless. The deciding one is among the rest.

use rustc_hash::FxHashSet;

use super::sequence::{Sequence, Step};
use crate::hunt::trial::{Place, Timeline};
use crate::steer::{Note, Origin};
use crate::trace;

/// Of each run, this many callbacks are compared, from where the two part, and as many before its end.
const MOST_COMPARED: usize = 300;

pub(crate) struct Race {
    /// In their passing order.
    pub racers: [Racer; 2],
    pub kind: RaceKind,
    /// The file or the socket that both work on.
    pub shared: Option<String>,
}

pub(crate) struct Racer {
    pub name: String,
    pub place: Option<Place>,
    /// The line of the test that has led there, if that is in another file.
    pub from: Option<Place>,
    /// A timer's.
    pub length_ms: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RaceKind {
    IoAndTimer,
    /// The timer's own work lands in the midst of other code's.
    StrayTimer,
    Timers,
    SameFile,
    OtherIo,
    /// The test does not wait for it.
    EndOfTheTest,
}

/// `held` is the call that a delay holds up. `nearest` has shorter delays, and the result of `usual`.
pub(super) fn find(
    scopes: &FxHashSet<u32>,
    [usual, changed]: [&Timeline; 2],
    nearest: Option<&Timeline>,
    held: Option<u32>,
    test_file: Option<&str>,
) -> Option<Race> {
    let [usual, changed] = [usual, changed].map(|timeline| Sequence::of(timeline, scopes));
    let nearest = nearest.map(|timeline| Sequence::of(timeline, scopes));
    let start = usual.steps.iter().zip(&changed.steps).take_while(|(one, other)| one.0 == other.0).count();
    let [victims, overtakers] = [&usual, &changed].map(|it| {
        (start..it.steps.len())
            .filter(|at| at - start < MOST_COMPARED || it.steps.len() - at <= MOST_COMPARED)
            .map(|at| it.step(at))
            .collect::<Vec<_>>()
    });
    let has_swapped = |victim: &Step, overtaker: &Step| {
        // What only one of the runs has at all is an effect of the swap.
        let is_common = changed.positions.contains_key(&victim.name)
            || usual.resources.contains_key(&overtaker.resource_name);
        victim.name != overtaker.name
            && is_common
            && usual.has_first(victim.name, overtaker.name)
            && changed.has_first(overtaker.name, victim.name)
    };
    let all = overtakers.iter().flat_map(|overtaker| victims.iter().map(move |victim| (*victim, *overtaker)));
    let swaps: Vec<(Step, Step)> = all.filter(|(victim, overtaker)| has_swapped(victim, overtaker)).collect();
    let is_harmless = |(victim, overtaker): &(Step, Step)| {
        nearest.as_ref().is_some_and(|it| {
            it.has_first(overtaker.name, victim.name) && it.positions.contains_key(&victim.name)
        })
    };
    let mut new: Vec<(Step, Step)> = swaps.iter().filter(|swap| !is_harmless(swap)).copied().collect();
    // Two turns of one loop, such as the exits of two workers, matter only if nothing else has swapped.
    let differ = |(one, other): &(Step, Step)| {
        one.call.id != other.call.id || one.callback.listener != other.callback.listener
    };
    if new.iter().any(differ) {
        new.retain(differ);
    }

    // A temporary file has another name in each run.
    let shares_a_file = |(victim, overtaker): &&(Step, Step)| {
        let path =
            changed.positions.get(&victim.name).and_then(|&at| changed.step(at).resource.path.as_ref());
        path.is_some()
            && path == overtaker.resource.path.as_ref()
            && !(victim.call.only_reads() && overtaker.call.only_reads())
    };
    let is_of_both = |(victim, overtaker): &&(Step, Step)| {
        changed.positions.contains_key(&victim.name) && !overtaker.is_timer()
    };
    let parent_of = |step: &Step| {
        step.resource.parent.and_then(|parent| overtakers.iter().find(|it| it.index == parent).copied())
    };
    let is_overtaker = |step: &Step| new.iter().any(|(_, overtaker)| overtaker.name == step.name);
    // The delay is just long enough, so the last to get ahead decides, or what has led to that one. A timer that gets
    // ahead has effects that are not seen to come from it, as through a socket.
    let held_back = new
        .iter()
        .filter_map(|(victim, _)| changed.positions.get(&victim.name))
        .min()
        .copied()
        .unwrap_or(usize::MAX);
    let ahead =
        || new.iter().map(|&(_, overtaker)| overtaker).filter(|it| changed.positions[&it.name] < held_back);
    let timers = || ahead().filter(|it| it.resource.note == Note::Timer);
    let is_in_the_test =
        |step: &Step| changed.timeline.scopes.values().any(|it| it.loop_name == step.callback.loop_name);
    let last =
        timers().rfind(is_in_the_test).or_else(|| timers().next_back()).or_else(|| ahead().next_back());
    let first =
        std::iter::successors(last, |step| parent_of(step).filter(is_overtaker)).last().map(|step| step.name);
    let of_the_first = || new.iter().filter(|(_, overtaker)| Some(overtaker.name) == first);
    let has_cleared = |(victim, overtaker): &&(Step, Step)| {
        usual
            .resources
            .get(&overtaker.resource_name)
            .is_some_and(|&it| usual.timeline.resources[it].cleared_in == Some(victim.index))
    };
    // A worker's exit takes up its last messages too, so those only seem to change places with it.
    let is_past_an_exit = |(victim, overtaker): &&(Step, Step)| {
        victim.call.is_worker() && Some(victim.call.id) == held && overtaker.is_timer()
    };
    let is_guard = of_the_first()
        .any(|(_, overtaker)| overtaker.is_timer() && !usual.positions.contains_key(&overtaker.name));
    let &(victim, overtaker) = new
        .iter()
        .filter(is_of_both)
        .rfind(shares_a_file)
        .or_else(|| new.iter().find(is_past_an_exit))
        .or_else(|| of_the_first().find(has_cleared).filter(|_| is_guard))
        .or_else(|| {
            of_the_first().rfind(|(victim, _)| {
                victim.call.queue() == trace::Kind::Socket
                    && victim.callback.listener.is_some()
                    && changed
                        .timeline
                        .calls
                        .get(&held.unwrap_or_default())
                        .is_none_or(|it| it.queue() != trace::Kind::Pool)
            })
        })
        .or_else(|| of_the_first().rfind(|(victim, _)| Some(victim.resource.call) == held))
        .or_else(|| of_the_first().next())?;

    let is_same_socket =
        victim.call.queue() == trace::Kind::Socket && victim.resource_name == overtaker.resource_name;
    let socket = victim
        .call
        .places
        .first()
        .filter(|_| is_same_socket)
        .map(|it| format!("the stream from {}:{}", it.file, it.line));
    let file = overtaker.resource.path.clone().filter(|_| shares_a_file(&&(victim, overtaker)));
    // Work that a timer has started is that timer's doing.
    let timer = std::iter::successors(parent_of(&overtaker), parent_of)
        .find(|it| it.resource.note == Note::Timer && has_swapped(&victim, it));
    let kind = match (victim.is_timer(), overtaker.is_timer()) {
        (true, true) => RaceKind::Timers,
        (true, _) | (_, true) => RaceKind::IoAndTimer,
        _ if timer.is_some() && file.is_some() => RaceKind::StrayTimer,
        _ if timer.is_some() => RaceKind::IoAndTimer,
        _ if file.is_some() => RaceKind::SameFile,
        _ => RaceKind::OtherIo,
    };
    let overtaker = timer.filter(|_| !overtaker.is_timer()).unwrap_or(overtaker);
    Some(Race { racers: racers_of([victim, overtaker], test_file), kind, shared: file.or(socket) })
}

/// For a job whose callback comes within its test, and with the delay after it. Cleaning up is often not a callback.
pub(super) fn find_with_the_end(id: u32, [usual, changed]: [&Timeline; 2], held: Origin) -> Option<Race> {
    let last_in = |timeline: &'_ Timeline| {
        let scope = timeline.scopes.get(&id).filter(|scope| scope.end.is_some())?;
        scope
            .callbacks
            .iter()
            .map(|&it| timeline.callbacks[it].resource)
            .rfind(|&it| timeline.resources[it].origin == held)
    };
    let call = usual.call_of(last_in(usual).filter(|_| last_in(changed).is_none())?)?;
    let from = super::line_in(usual.scopes[&id].test.file.as_deref(), &call.places);
    let job = Racer { name: call.callback(), place: call.places.first().cloned(), from, length_ms: None };
    let end = Racer { name: "the end of the test".to_owned(), place: None, from: None, length_ms: None };
    Some(Race { racers: [job, end], kind: RaceKind::EndOfTheTest, shared: None })
}

/// Two that one helper has set up, such as `sleep`, are named by its callers.
fn racers_of(steps: [Step; 2], test_file: Option<&str>) -> [Racer; 2] {
    let [(_, one), (_, other)] = [steps[0].describe(), steps[1].describe()];
    let depth = one.iter().zip(other).position(|(one, other)| one != other).unwrap_or(0);
    steps.map(|step| {
        let (name, places) = step.describe();
        Racer {
            name,
            place: places.get(depth).cloned(),
            from: super::line_in(test_file, &places[depth.min(places.len())..]),
            length_ms: (step.resource.note == Note::Timer).then_some(step.resource.length),
        }
    })
}
