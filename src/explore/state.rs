//! A moment between two steps of a schedule, and the set of those that a search has been to.

use std::hash::Hash;
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHasher};

use super::history::{Actor, History};
use super::world::{World, Zone};
use crate::event_loop::process::Launch;
use crate::event_loop::{Loop, Scheduler, Step, Task, fingerprint};
use crate::source::error::Error;

#[derive(Clone)]
pub(crate) struct State {
    pub event_loop: Box<Loop<World>>,
    pub history: Arc<History>,
}

impl State {
    pub fn world(&mut self) -> &mut World {
        self.event_loop.host()
    }

    pub fn next_step(&mut self) -> Step {
        self.event_loop.host().steps = self.history.steps;
        self.event_loop.next_step(self.history.has_microtasks)
    }

    /// Gives the state with the effects of `step` applied.
    pub fn take<P: Launch>(self, step: Step, actor: &mut Actor<'_, P>) -> Result<Self, Error> {
        match step {
            Step::Sleep => Ok(self),
            step => actor
                .perform(self.event_loop, &self.history, step)
                .map(|(event_loop, history)| Self { event_loop, history }),
        }
    }

    /// Forgets the readings of the clock that are no longer in use.
    pub fn settle(&mut self) {
        let mut times = Vec::new();
        self.event_loop.summarise(&mut FxHasher::default(), &mut times, &|_| 0);
        self.world().settle(times);
    }

    /// Settles it, and gives what tells it from others. In the plain search, that includes the order of its steps.
    pub fn identify<P: Launch>(&mut self, actor: &mut Actor<'_, P>) -> Result<(u128, &[i64]), Error> {
        let (event_loop, mut bounds) = (&mut self.event_loop, &[][..]);
        let summary = match event_loop.host().is_reduced() {
            true => actor.summary_of(&self.history, event_loop)?,
            false => None,
        };
        let name = |task: Task| summary.map_or(task.0.into(), |summary| summary.name_of(task));
        let key = fingerprint(|state| {
            let mut times = Vec::new();
            summary.map_or(self.history.fingerprint, |summary| summary.fingerprint).hash(state);
            event_loop.summarise(state, &mut times, &name);
            bounds = event_loop.host().summarise(state, times, &name);
        });
        Ok((key, bounds))
    }
}

/// A hash of a state, and the bounds on its readings of the clock.
pub(crate) struct Identity(pub u128, pub Box<[i64]>);

/// Dives read it while the search adds to it.
pub(crate) struct Visited(DashMap<u128, Vec<Box<[i64]>>, FxBuildHasher>);

impl Default for Visited {
    fn default() -> Self {
        Self(DashMap::with_hasher_and_shard_amount(FxBuildHasher, 256))
    }
}

impl Visited {
    pub fn covers(&self, key: u128, bounds: &[i64]) -> bool {
        self.0.get(&key).is_some_and(|zones| zones.iter().any(|zone| Zone::includes(zone, bounds)))
    }

    /// Gives the memory that the state takes, or `None` if all that can follow it can follow a known one.
    pub fn insert(&self, Identity(key, bounds): Identity) -> Option<usize> {
        let mut zones = self.0.entry(key).or_default();
        if zones.iter().any(|zone| Zone::includes(zone, &bounds)) {
            return None;
        }
        zones.retain(|zone| !Zone::includes(&bounds, zone));
        // The branches that start from the state hold a second copy of its bounds.
        let bytes = 128 + 2 * size_of_val(&bounds[..]);
        zones.push(bounds);
        Some(bytes)
    }
}
