//! Chooses the delays of each run. Every run is an experiment on every test, so a larger suite needs no more of them.

mod clock;
mod late_io;
mod nearby;
mod pieces;
mod scatter;
mod slowness;
mod stalls;
mod strategy;
mod target;

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::events::Cause;
use super::trial::{Delays, Scope, Trial, total};
use crate::steer::{Choice, Kind, MS, US};
use clock::Clock;
use late_io::LateIo;
use nearby::Nearby;
use pieces::Pieces;
use slowness::Slowness;
use stalls::Stalls;
use strategy::{Aim, Strategy};
use target::{Taken, Target};

/// Tests that run at once share libuv's four threads, and a late job holds one. These leave one free.
const MOST_HELD_THREADS: u32 = 3;
const LONG_HOLD: u64 = 5 * MS;
/// They share their stalls too, so after this many runs the aims that have no rival have reached them all.
const RUNS_OF_A_GROUP: u32 = 6;

pub(super) struct Search {
    targets: BTreeMap<u32, Target>,
    /// Those that have failed under the delays of others. They go first.
    urgent: FxHashSet<u32>,
    /// For all delays of a run together, where they have to be waited out.
    quota: u64,
    /// For those of each loop, where the runner has a timeout for a whole file.
    quotas_of_loops: FxHashMap<u32, u64>,
    longest: u64,
    /// Only a search for delays goes on at random.
    is_for_delays: bool,
    rng: Rng,
    rounds: u32,
}

/// The search's part of one run.
#[derive(Default)]
pub(super) struct Round(Vec<(u32, Taken)>);

/// What the tests that run at once in one loop have been given in a run.
#[derive(Default)]
struct Group {
    stalled: u64,
    /// It has delays that a stall would undo.
    is_exact: bool,
    held: u64,
    held_threads: u32,
}

impl Group {
    fn admit(&mut self, aim: &Aim, longest: u64) -> bool {
        let of = |wanted: fn(Kind) -> bool| {
            total(&aim.delays.iter().copied().filter(|(it, _)| wanted(it.kind)).collect())
        };
        let held = of(|kind| matches!(kind, Kind::JobWaits | Kind::JobTakes));
        let stalled = of(|kind| !matches!(kind, Kind::JobWaits | Kind::JobTakes | Kind::Ready));
        let (is_long, is_busy) = (held > LONG_HOLD, self.stalled > 0 || self.is_exact);
        // A stall lets every timer and every job of the loop fall due at once, which would undo the other delays.
        let fits = match stalled {
            0 if self.stalled > 0 => false,
            0 if is_long => self.held_threads < MOST_HELD_THREADS,
            0 => self.held + held <= longest.max(held),
            _ => !is_busy || (!self.is_exact && self.stalled + stalled <= longest),
        };
        if fits {
            (self.stalled, self.is_exact) = (self.stalled + stalled, stalled == 0);
            self.held += if is_long { 0 } else { held };
            self.held_threads += u32::from(is_long);
        }
        fits
    }
}

impl Round {
    pub fn delays(&self) -> impl Iterator<Item = (Choice, u32)> {
        self.0.iter().flat_map(|(_, taken)| taken).flat_map(|(_, aim)| aim.delays.iter().copied())
    }
}

impl Search {
    /// With no `cause` it has nothing to try. `near` are the delays of a token to search around.
    pub fn new(
        calm: &Trial,
        wanted: impl Fn(u32, &Scope) -> bool,
        cause: Option<Cause>,
        longest: Duration,
        near: &Delays,
        seed: u64,
    ) -> Self {
        let (longest, mut rng) = (longest.as_nanos() as u64, Rng::with_seed(seed));
        let scopes =
            calm.timeline.scopes.iter().filter(|&(&id, scope)| !scope.is_skipped && wanted(id, scope));
        let target = |(&id, scope)| {
            let is_own =
                |(choice, _): &(Choice, u32)| choice.origin.scope == id && !choice.kind.makes_pieces();
            let nearby = Nearby(near.iter().copied().filter(is_own).collect());
            let strategies: &[&dyn Strategy] = match cause {
                Some(Cause::Timing) => &[&nearby, &LateIo, &Stalls, &Clock, &Slowness],
                Some(Cause::Network) => &[&Pieces],
                _ => &[],
            };
            (id, Target::new(&calm.timeline, scope, longest, strategies, &mut rng))
        };
        let targets = scopes.map(target).collect();
        let is_waited_out = calm.real_wait > calm.real_time / 10;
        let quota = if is_waited_out { 2 * calm.real_time.as_nanos() as u64 + 8 * longest } else { u64::MAX };
        let mut quotas_of_loops = FxHashMap::default();
        for (scope, timeout) in
            calm.timeline.scopes.values().filter_map(|it| Some((it, calm.timeline.file_timeout?)))
        {
            let spare = timeout.saturating_sub(scope.end.map_or(0, |end| end - scope.start)) / 2;
            quotas_of_loops
                .entry(scope.loop_name)
                .and_modify(|least: &mut u64| *least = spare.min(*least))
                .or_insert(spare);
        }
        Self {
            targets,
            quotas_of_loops,
            urgent: FxHashSet::default(),
            quota,
            longest,
            is_for_delays: cause == Some(Cause::Timing),
            rng,
            rounds: 0,
        }
    }

    pub fn hurry(&mut self, scope: u32) {
        self.urgent.insert(scope);
    }

    pub fn has_needed_aims(&self, is_free: impl Fn(u32) -> bool) -> bool {
        self.targets.iter().any(|(&id, target)| is_free(id) && target.has_needed_aims())
    }

    /// Its delays have added up to too much.
    pub fn ease_off(&mut self, scope: u32) {
        self.targets.entry(scope).and_modify(Target::ease_off);
    }

    pub fn has_tried_all(&self, is_free: impl Fn(u32) -> bool) -> bool {
        self.targets.iter().all(|(&id, target)| target.is_hunted || !is_free(id))
    }

    pub fn has_likely_aims(&self, is_free: impl Fn(u32) -> bool) -> bool {
        self.targets.iter().any(|(&id, target)| is_free(id) && target.has_likely_aims())
    }

    pub fn has_choices(&self, is_free: impl Fn(u32) -> bool) -> bool {
        self.targets.iter().any(|(&id, target)| is_free(id) && target.has_choices)
    }

    /// The tests that have been tried.
    pub fn hunted(&self) -> impl Iterator<Item = u32> {
        self.targets.iter().filter(|(_, target)| target.is_counted && target.is_hunted).map(|(&id, _)| id)
    }

    /// How many pairs have been seen both ways, and how many may be able to swap.
    pub fn coverage(&self) -> (usize, usize) {
        self.targets.values().map(Target::coverage).fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1))
    }

    /// For the tests that are free of any inquiry. `given` are the delays that the run has already.
    pub fn next(&mut self, is_free: impl Fn(u32) -> bool, given: &Delays) -> Round {
        self.rounds += 1;
        let (mut groups, mut left) = (FxHashMap::<u32, Group>::default(), self.quota);
        // Any other delay in their loop would blur the answer.
        let asked = given.iter().filter_map(|(choice, _)| self.targets.get(&choice.origin.scope));
        let busy: FxHashSet<u32> = asked.filter(|it| it.is_concurrent).map(|it| it.loop_name).collect();
        let mut of_loops = self.quotas_of_loops.clone();
        let is_needed_anywhere = self.has_needed_aims(&is_free);
        let mut targets: Vec<_> = self.targets.iter_mut().filter(|(id, _)| is_free(**id)).collect();
        self.rng.shuffle(&mut targets);
        targets.sort_by_cached_key(|(id, it)| {
            (!self.urgent.contains(id), !it.has_likely_aims(), it.is_hunted, !it.has_needed_aims())
        });
        let mut round = Round::default();
        for (&id, target) in targets {
            let is_concurrent = target.is_concurrent;
            if is_concurrent && busy.contains(&target.loop_name) {
                continue;
            }
            if is_concurrent
                && self.rounds > RUNS_OF_A_GROUP
                && target.is_hunted
                && !self.urgent.contains(&id)
            {
                target.drop_plain_aims();
            }
            // Where tests share a loop or real time, an aim that is not needed would be in the way of one that is.
            let is_in_the_way = (is_concurrent || self.quota != u64::MAX) && is_needed_anywhere;
            if (is_in_the_way || !self.is_for_delays) && !target.has_needed_aims() {
                continue;
            }
            let group = groups.entry(target.loop_name).or_default();
            let of_its_loop = of_loops.entry(target.loop_name).or_insert(u64::MAX);
            let admit = |aim: &Aim| {
                let fits = left > 0 && *of_its_loop > 0 && (!is_concurrent || group.admit(aim, self.longest));
                let taken = if fits { total(&aim.delays) } else { 0 };
                (left, *of_its_loop) = (left.saturating_sub(taken), of_its_loop.saturating_sub(taken));
                fits
            };
            let taken = target.take(self.rounds.is_multiple_of(3), admit);
            round.0.extend((!taken.is_empty()).then_some((id, taken)));
        }
        round
    }

    /// `is_spoilt` tells of a test whose result is that of another's failure.
    pub fn learn(&mut self, round: Round, trial: &Trial, is_spoilt: impl Fn(u32) -> bool) {
        let (timeline, mut met) = (&trial.timeline, FxHashMap::<u32, Delays>::default());
        timeline.delays.iter().for_each(|&delay| met.entry(delay.0.origin.scope).or_default().push(delay));
        for (id, taken) in round.0 {
            let Some(target) = self.targets.get_mut(&id) else { continue };
            match timeline.scopes.get(&id).filter(|scope| !scope.is_skipped && !is_spoilt(id)) {
                Some(scope) => target.learn(
                    timeline,
                    scope,
                    &taken,
                    met.get(&id).unwrap_or(&Delays::new()),
                    &mut self.rng,
                ),
                None => target.give_back(taken),
            }
        }
        // A stall holds up every test that is under way in its loop.
        let is_long_stall =
            |&(choice, us): &(Choice, u32)| choice.kind == Kind::Stall && u64::from(us) * US >= self.longest;
        let stalled: FxHashSet<u32> = met
            .iter()
            .filter(|(_, own)| own.iter().any(is_long_stall))
            .filter_map(|(id, _)| Some(timeline.scopes.get(id)?.loop_name))
            .collect();
        for (id, target) in self.targets.iter_mut().filter(|(_, target)| target.is_concurrent) {
            target.is_hunted |=
                timeline.scopes.get(id).is_some_and(|it| it.end.is_some() && stalled.contains(&it.loop_name));
        }
    }
}
