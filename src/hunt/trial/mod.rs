//! One run of a command, and what it shows of each test.

mod failures;
mod input;
mod names;
mod notes;
mod observer;
mod output;
mod process;
mod tap;
mod timeline;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub(crate) use failures::{Failure, Key};
pub(crate) use input::Input;
pub(crate) use notes::{Call, Invocation, Place, Reading, Runner};
pub(crate) use process::{Request, Seeding, run, serve_trial};
pub(crate) use timeline::{Callback, Io, Mark, Resource, Rival, Scope, ScopeKind, Test, Timeline};

use crate::steer::{Choice, Outside, US};
use crate::trace::steered::Streams;

/// In the order in which they came, and in microseconds.
pub(crate) type Delays = Vec<(Choice, u32)>;

/// In nanoseconds.
pub(crate) fn total(delays: &Delays) -> u64 {
    delays.iter().filter(|(choice, _)| choice.kind.has_length()).map(|&(_, us)| u64::from(us) * US).sum()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Exit(i32),
    Signal(i32),
    Hang,
}

pub(crate) struct Trial {
    pub ending: Ending,
    pub output: output::Output,
    /// Only a run that is traced as a whole has them apart.
    pub streams: Streams,
    /// They are cut off.
    pub is_too_loud: bool,
    pub timeline: Timeline,
    /// Its lines are those of the sources.
    pub explains: bool,
    pub failures: BTreeMap<Key, Failure>,
    /// That of `Math.random`.
    pub seed: Option<u32>,
    /// These are as in [`crate::steer::Run`].
    pub date: u64,
    pub talkers: BTreeSet<u32>,
    pub outside: Vec<Outside>,
    pub unsteered: Vec<String>,
    pub warnings: Vec<String>,
    pub ended: Vec<String>,
    /// Why nothing was steered, if so.
    pub refusal: Option<String>,
    pub virtual_time: Duration,
    pub real_time: Duration,
    /// How much of that could not be skipped.
    pub real_wait: Duration,
}

impl Trial {
    /// `None` if the run did not get to the end of that test.
    pub fn fails(&self, key: &Key) -> Option<bool> {
        let has_passed = match self.timeline.scopes.get(&key.scope) {
            // Which process has failed may not be known, as in a run that is not steered.
            Some(scope) if scope.kind == ScopeKind::Process => {
                self.failures.keys().all(|other| other.scope != Key::COMMAND.scope)
            }
            Some(scope) => scope.end.is_some() && !scope.is_skipped,
            None => key.scope == Key::COMMAND.scope,
        };
        if self.failures.contains_key(key) { Some(true) } else { has_passed.then_some(false) }
    }

    /// Its seed, if that can have had a part in the result of a test.
    pub fn seed_for(&self, key: &Key) -> Option<u32> {
        self.seed.filter(|_| !self.timeline.bearing_on(key.scope, &self.timeline.draws).is_empty())
    }

    /// The delays that found their place, in the scopes that are `wanted`.
    pub fn delays(&self, wanted: impl Fn(u32) -> bool) -> Delays {
        self.timeline.delays.iter().copied().filter(|(choice, _)| wanted(choice.origin.scope)).collect()
    }
}
