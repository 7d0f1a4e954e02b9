//! Makes a job, a socket's event or a message late, so that what was under way beside it comes first.
//!
//! One long delay swaps an event with all its rivals at once, so that is tried first. The shorter ones after it stop
//! just past each rival, for a race that only shows between two of them.

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::strategy::{Aim, Strategy, View, first_and_last_turns};
use crate::hunt::trial::{Io, Mark, Rival};
use crate::steer::{Choice, Kind, MS, TRIP, US, WORKER_EXIT};

/// How many of the later calls on its path a job is aimed at, and among how many events they are looked for.
const MOST_CALLS: usize = 3;
const LOOK_AHEAD: usize = 200;

/// Other tests that run at once can hold all threads but one, which makes a rival's jobs this many times as slow.
const POOL_THREADS: u64 = 4;

pub(super) struct LateIo;

/// What an event can lose to, from the likeliest to matter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stake {
    Timer,
    SamePath,
    OtherIo,
}

impl Strategy for LateIo {
    fn aims(&self, view: &View, _: &mut Rng) -> Vec<Aim> {
        let rivals_of = |io: &Io| -> Vec<Rival> {
            io.rivals.iter().copied().filter(|rival| view.is_within_reach(io.time, rival.time)).collect()
        };
        let contested: Vec<(&Io, Vec<Rival>)> = view
            .scope
            .io
            .iter()
            .map(|io| (io, rivals_of(io)))
            .filter(|(_, rivals)| !rivals.is_empty())
            .collect();
        let call_of = |io: &Io| io.resource.map(|resource| view.timeline.resources[resource].call);
        let sort_of = |io: &Io| (call_of(io), io.choice.kind, io.choice.origin.number == WORKER_EXIT);
        let mut calls_on: FxHashMap<&str, Vec<Option<u32>>> = FxHashMap::default();
        let writes = |io: &&Io| {
            io.resource.and_then(|it| view.timeline.call_of(it)).is_some_and(|call| !call.only_reads())
        };
        let written: FxHashSet<&str> =
            view.scope.io.iter().filter(writes).filter_map(|io| io.path.as_deref()).collect();
        for io in &view.scope.io {
            let calls = calls_on.entry(io.path.as_deref().unwrap_or_default()).or_default();
            calls.extend(
                (calls.len() < 2 && io.path.is_some() && !calls.contains(&call_of(io))).then(|| call_of(io)),
            );
        }
        let is_needed = first_and_last_turns(contested.iter().map(|(io, _)| sort_of(io)));
        let (mut ranked, mut turns, mut calls) =
            (Vec::new(), FxHashMap::<_, u32>::default(), FxHashSet::default());
        for ((io, rivals), is_needed) in contested.into_iter().zip(is_needed) {
            let shares_a_path =
                io.path.as_deref().is_some_and(|path| written.contains(path) && calls_on[path].len() > 1);
            let stake = match rivals.iter().any(|rival| matches!(rival.mark, Mark::Run(..))) {
                true => Stake::Timer,
                false if shares_a_path => Stake::SamePath,
                false => Stake::OtherIo,
            };
            let is_first = calls.insert(sort_of(io));
            // Each chain of steps has one try before any has a second. What only a library's worker does comes later.
            let chain =
                (io.resource.map(|it| view.timeline.resources[it].chain), io.choice.kind, sort_of(io).2);
            let is_remote = io.loop_name != view.scope.loop_name
                && !sort_of(io).2
                && !io.resource.is_some_and(|it| view.timeline.has_a_line(it));
            let turn = *turns.entry(chain).and_modify(|turn| *turn += 1).or_default() + u32::from(is_remote);
            let is_likely = stake != Stake::OtherIo && is_first && !is_remote;
            let end = rivals.iter().map(|rival| rival.time).max().unwrap_or_default();
            let aim = |choice: Choice, length: u32, is_needed: bool| Aim {
                delays: vec![(choice, length)],
                pairs: rivals.iter().map(|rival| (Mark::Io(io.choice), rival.mark)).collect(),
                span: Some((io.time, end.max(io.time))),
                is_needed,
                is_likely,
            };
            let long = view.past_everything(io.time, end);
            let is_crowded = view.scope.is_concurrent && stake == Stake::SamePath;
            let long = if is_crowded { view.delay(POOL_THREADS * u64::from(long) * US) } else { long };
            ranked.push(((0, turn, stake), aim(io.choice, long, is_needed)));
            for (index, time) in later_calls_on_its_path(view, io)
                .into_iter()
                .enumerate()
                .filter(|_| shares_a_path && is_needed)
            {
                let between = aim(io.choice, view.delay(time - io.time + TRIP), is_first);
                ranked.push(((u8::from(index > 1), turn, stake), Aim { pairs: Vec::new(), ..between }));
            }
            if io.choice.kind == Kind::JobWaits {
                let mut heard_late =
                    aim(Choice { kind: Kind::JobTakes, ..io.choice }, long, is_needed && shares_a_path);
                // Its effect comes in the usual order, which the pairs do not show.
                heard_late.pairs.clear();
                ranked.push(((1, turn, stake), heard_late));
            }
            let mut lengths: Vec<u32> =
                rivals.iter().map(|rival| view.just_past(io.time, rival.time)).collect();
            // Just short of a timer, that one falls in the midst of what the event leads to.
            let timer = rivals.iter().find(|rival| matches!(rival.mark, Mark::Run(..)));
            lengths.extend(
                timer.map(|timer| view.delay(timer.time.saturating_sub(io.time + MS))).filter(|&it| it > 0),
            );
            lengths.sort_unstable();
            lengths.dedup();
            let shorter =
                lengths.into_iter().filter(|&length| length + view.just_past(0, 1) < long && is_needed);
            ranked.extend(shorter.map(|length| {
                let between =
                    Aim { is_likely: false, ..aim(io.choice, length, is_likely && stake == Stake::Timer) };
                ((2, turn, stake), Aim { pairs: Vec::new(), ..between })
            }));
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, aim)| aim).collect()
    }
}

/// Of other chains than its own. It gives when each has last worked on that path.
fn later_calls_on_its_path(view: &View, io: &Io) -> Vec<u64> {
    let call_of = |io: &Io| io.resource.map(|resource| view.timeline.resources[resource].call);
    let chain_of = |io: &Io| io.resource.map(|resource| view.timeline.resources[resource].chain);
    let later = &view.scope.io[view.scope.io.partition_point(|other| other.time < io.time)..];
    let is_on_it = |other: &&Io| {
        other.path == io.path
            && chain_of(other) != chain_of(io)
            && call_of(other) != call_of(io)
            && view.is_within_reach(io.time, other.time)
    };
    let on_it: Vec<&Io> = later.iter().take(LOOK_AHEAD).filter(is_on_it).collect();
    let calls = on_it.chunk_by(|one, other| call_of(one) == call_of(other));
    calls.filter_map(|jobs| Some(jobs.last()?.time)).take(MOST_CALLS).collect()
}
