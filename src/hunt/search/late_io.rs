//! Makes a job, a socket's event or a message late, so that what was under way beside it comes first.
//!
//! One long delay swaps an event with all its rivals at once, so that is tried first. The shorter ones after it stop
//! just past each rival, for a race that only shows between two of them.

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::strategy::{Aim, Strategy, View, first_and_last_turns};
use crate::hunt::trial::{Io, Mark, Rival};
use crate::steer::{Choice, Kind, US};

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
        let is_needed = first_and_last_turns(contested.iter().map(|(io, _)| (call_of(io), io.choice.kind)));
        let (mut ranked, mut turns) = (Vec::new(), FxHashMap::<_, u32>::default());
        for ((io, rivals), is_needed) in contested.into_iter().zip(is_needed) {
            let shares_a_path =
                io.path.as_deref().is_some_and(|path| written.contains(path) && calls_on[path].len() > 1);
            let stake = match rivals.iter().any(|rival| matches!(rival.mark, Mark::Run(..))) {
                true => Stake::Timer,
                false if shares_a_path => Stake::SamePath,
                false => Stake::OtherIo,
            };
            // Each call has one try before any has a second.
            let turn = *turns.entry((call_of(io), io.choice.kind)).and_modify(|turn| *turn += 1).or_default();
            let end = rivals.iter().map(|rival| rival.time).max().unwrap_or_default();
            let aim = |choice: Choice, length: u32, is_needed: bool| Aim {
                delays: vec![(choice, length)],
                pairs: rivals.iter().map(|rival| (Mark::Io(io.choice), rival.mark)).collect(),
                span: Some((io.time, end.max(io.time))),
                is_needed,
                is_likely: stake != Stake::OtherIo,
            };
            let long = view.past_everything(io.time, end);
            let is_crowded = view.scope.is_concurrent && stake == Stake::SamePath;
            let long = if is_crowded { view.delay(POOL_THREADS * u64::from(long) * US) } else { long };
            ranked.push(((0, turn, stake), aim(io.choice, long, is_needed)));
            if io.choice.kind == Kind::JobWaits {
                let mut heard_late =
                    aim(Choice { kind: Kind::JobTakes, ..io.choice }, long, is_needed && shares_a_path);
                // Its effect comes in the usual order, which the pairs do not show.
                heard_late.pairs.clear();
                ranked.push(((1, turn, stake), heard_late));
            }
            let mut lengths: Vec<u32> =
                rivals.iter().map(|rival| view.just_past(io.time, rival.time)).collect();
            lengths.sort_unstable();
            lengths.dedup();
            let shorter =
                lengths.into_iter().filter(|&length| length + view.just_past(0, 1) < long && is_needed);
            ranked.extend(shorter.map(|length| {
                let between = aim(io.choice, length, turn == 0 && stake == Stake::Timer);
                ((2, turn, stake), Aim { pairs: Vec::new(), ..between })
            }));
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, aim)| aim).collect()
    }
}
