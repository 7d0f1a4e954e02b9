//! Decides which loop has the turn, and when time is skipped. It is handed events and the real time.
//!
//! One loop has the turn at a time, and the clock never goes back. It gets ahead of real time only if the world is
//! known to be at rest and no loop awaits anything real.

use std::collections::BTreeMap;

use super::protocol::timing::{QUANTUM, WAKING, at_usual_phase};
use super::protocol::{HORIZON, MS, NEVER};

/// Real time that has passed unseen pays for later waits, up to this much. Short ones then need no sleep.
const MOST_CREDIT: u64 = 2 * MS;

pub(super) type LoopId = u64;

/// All of the run that does not take turns: other programs, the threads of addons, and loops that were overtaken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum World {
    /// It will do nothing until a loop acts.
    AtRest,
    /// It is about to come to rest. Holding the clock until then makes a run repeat.
    Settling,
    /// It may act at any real moment.
    Active,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Decision {
    Grant(Grant),
    /// The clock is the real one plus `offset`, until it gets to `limit`.
    Run {
        offset: i64,
        limit: u64,
    },
    Hold,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Grant {
    pub id: LoopId,
    pub now: u64,
    pub lease: u64,
    pub is_only_loop: bool,
    pub has_drifted: bool,
}

#[derive(Debug, Clone, Copy)]
enum State {
    /// `rank` orders those that start together.
    Starting {
        rank: (u32, u32),
        takes: u64,
    },
    Waiting(Waiting),
    HasTurn,
    /// It has lost the turn without giving it up, and goes on as a part of the world until it waits.
    Overtaken,
}

#[derive(Debug, Clone, Copy)]
struct Waiting {
    until: u64,
    /// Earlier than that, once it has been woken.
    due: u64,
    /// Of two that are due together, the one that has waited longer goes first.
    order: u64,
    awaits_outside: bool,
    is_woken: bool,
}

pub(super) struct Scheduler {
    now: u64,
    skips_before: u64,
    loops: BTreeMap<LoopId, State>,
    waits: u64,
    /// Unless time is skipped, no turn begins later than the real time plus this.
    offset: i64,
    /// Set while the clock runs.
    limit: Option<u64>,
    has_drifted: bool,
}

impl Scheduler {
    pub fn new(start: u64, skips_time: bool) -> Self {
        let skips_before = if skips_time { start + HORIZON } else { 0 };
        Self {
            now: start,
            skips_before,
            loops: BTreeMap::new(),
            waits: 0,
            offset: 0,
            limit: None,
            has_drifted: false,
        }
    }

    pub fn skips_time(&self) -> bool {
        self.now < self.skips_before
    }

    pub fn add(&mut self, id: LoopId, rank: (u32, u32), takes: u64) {
        self.loops.insert(id, State::Starting { rank, takes });
    }

    pub fn remove(&mut self, id: LoopId) {
        self.loops.remove(&id);
    }

    /// The loop that has the turn moves the clock itself.
    pub fn advance_to(&mut self, time: u64) {
        self.now = self.now.max(time);
    }

    pub fn wait(&mut self, id: LoopId, until: u64, awaits_outside: bool) {
        self.waits += 1;
        let waiting =
            Waiting { until, due: until.max(self.now), order: self.waits, awaits_outside, is_woken: false };
        self.loops.insert(id, State::Waiting(waiting));
    }

    pub fn wake(&mut self, id: LoopId) {
        if let Some(State::Waiting(waiting)) = self.loops.get_mut(&id) {
            waiting.is_woken = true;
        }
    }

    pub fn overtake(&mut self, id: LoopId) {
        self.loops.insert(id, State::Overtaken);
    }

    pub fn holder(&self) -> Option<LoopId> {
        self.loops.iter().find(|(_, state)| matches!(state, State::HasTurn)).map(|(&id, _)| id)
    }

    fn waiting(&self) -> impl Iterator<Item = (LoopId, Waiting)> {
        self.loops
            .iter()
            .filter_map(|(&id, state)| if let State::Waiting(it) = state { Some((id, *it)) } else { None })
    }

    /// Whether any loop would get a turn if time went on.
    pub fn is_anything_due(&self) -> bool {
        self.loops.values().any(|state| matches!(state, State::Starting { .. }))
            || self.waiting().any(|(_, waiting)| waiting.is_woken || waiting.due != NEVER)
    }

    /// Whether the next turn would begin with a jump of the clock, as against a step.
    pub fn would_jump(&self) -> bool {
        self.waiting().all(|(_, waiting)| !waiting.is_woken && waiting.due > self.now + QUANTUM)
    }

    pub fn awaits_outside(&self) -> bool {
        self.waiting().any(|(_, waiting)| waiting.awaits_outside)
    }

    pub fn decide(&mut self, real: u64, world: World) -> Decision {
        let has_run = self.stop_clock(real);
        if world == World::Settling || self.holder().is_some() {
            return Decision::Hold;
        }
        self.admit();
        // A wake-up that has come in real time has taken its time already.
        let waking = self.now + if has_run { 0 } else { WAKING };
        for state in self.loops.values_mut() {
            if let State::Waiting(waiting @ Waiting { is_woken: true, .. }) = state {
                waiting.due = waiting.due.min(waking);
            }
        }
        let first = self.waiting().min_by_key(|(_, waiting)| (waiting.due, waiting.order));
        let due = first.map_or(NEVER, |(_, waiting)| waiting.due);
        let even = self.now as i64 - real as i64;
        self.offset = if world == World::AtRest && !self.awaits_outside() && due < self.skips_before {
            due.max(self.now) as i64 - real as i64
        } else {
            // A loop owes the real time of the lease that it has used, but not of what it has skipped by itself.
            self.offset.clamp(even - QUANTUM as i64, even + MOST_CREDIT as i64)
        };
        match first.filter(|_| self.paced(real) >= due) {
            Some((id, waiting)) => Decision::Grant(self.grant(id, waiting)),
            None => Decision::Run { offset: self.offset, limit: *self.limit.insert(due) },
        }
    }

    fn paced(&self, real: u64) -> u64 {
        real.saturating_add_signed(self.offset)
    }

    fn stop_clock(&mut self, real: u64) -> bool {
        let Some(limit) = self.limit.take() else { return false };
        self.advance_to(self.paced(real).min(limit));
        self.has_drifted = true;
        true
    }

    fn admit(&mut self) {
        let starting = |(&id, state): (&LoopId, &State)| match *state {
            State::Starting { rank, takes } => Some((rank, id, takes)),
            _ => None,
        };
        let mut all: Vec<_> = self.loops.iter().filter_map(starting).collect();
        all.sort_unstable();
        // With nobody to see it, a start takes no time.
        let is_seen = all.len() < self.loops.len();
        for (_, id, takes) in all {
            self.wait(id, at_usual_phase(self.now + if is_seen { takes } else { 0 }), false);
        }
    }

    fn grant(&mut self, id: LoopId, waiting: Waiting) -> Grant {
        self.advance_to(waiting.due);
        self.has_drifted &= self.now != waiting.until;
        self.loops.insert(id, State::HasTurn);
        let lease = self.waiting().map(|(_, other)| other.due).fold(self.now + QUANTUM, u64::min);
        let (now, has_drifted) = (self.now, self.has_drifted);
        Grant { id, now, lease: lease.max(now), is_only_loop: self.loops.len() == 1, has_drifted }
    }
}

#[cfg(test)]
mod tests;
