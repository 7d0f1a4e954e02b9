//! A test's callbacks in one run, in a form that can be compared with another run's.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::hunt::trial::{Call, Callback, Place, Resource, Timeline};
use crate::steer::Note;
use crate::trace;

/// The callbacks of some scopes, under names that other runs give them too.
pub(super) struct Sequence<'a> {
    pub timeline: &'a Timeline,
    /// Each with its index among all callbacks.
    pub steps: Vec<(u64, usize)>,
    pub positions: FxHashMap<u64, usize>,
    /// The name of each resource, and the reverse.
    pub names: Vec<u64>,
    pub resources: FxHashMap<u64, usize>,
}

impl<'a> Sequence<'a> {
    /// A resource is named by the callback that made it, since a delay changes the order in which a call makes them.
    pub fn of(timeline: &'a Timeline, scopes: &FxHashSet<u32>) -> Self {
        let (mut names, mut siblings) = (Vec::<u64>::new(), FxHashMap::<_, u32>::default());
        let name_of =
            |names: &[u64], it: &Callback| FxBuildHasher.hash_one((names[it.resource], it.occurrence));
        for resource in &timeline.resources {
            let parent = resource.parent.map(|parent| name_of(&names, &timeline.callbacks[parent]));
            let key = (parent.unwrap_or(resource.origin.scope.into()), resource.origin.site);
            names.push(
                FxBuildHasher
                    .hash_one((key, *siblings.entry(key).and_modify(|count| *count += 1).or_default())),
            );
        }
        let mut own = timeline.callbacks_in(scopes);
        own.retain(|&index| {
            timeline.call_of(timeline.callbacks[index].resource).is_some_and(|it| !it.is_housekeeping())
        });
        let steps: Vec<_> =
            own.into_iter().map(|index| (name_of(&names, &timeline.callbacks[index]), index)).collect();
        let positions = steps.iter().enumerate().map(|(position, &(name, _))| (name, position)).collect();
        let resources = names.iter().enumerate().map(|(index, &name)| (name, index)).collect();
        Self { timeline, steps, positions, names, resources }
    }

    /// Whether `one` runs, and `other` does so later or never.
    pub fn has_first(&self, one: u64, other: u64) -> bool {
        self.positions.get(&one).is_some_and(|one| self.positions.get(&other).is_none_or(|other| one < other))
    }

    pub fn step(&self, position: usize) -> Step<'a> {
        let (name, index) = self.steps[position];
        let (timeline, callback) = (self.timeline, &self.timeline.callbacks[index]);
        let resource = &timeline.resources[callback.resource];
        Step {
            name,
            index,
            callback,
            resource,
            call: &timeline.calls[&resource.call],
            resource_name: self.names[callback.resource],
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub name: u64,
    pub index: usize,
    pub callback: &'a Callback,
    pub resource: &'a Resource,
    pub resource_name: u64,
    pub call: &'a Call,
}

impl Step<'_> {
    pub fn is_timer(&self) -> bool {
        matches!(self.resource.note, Note::Timer | Note::Immediate)
    }

    /// With the user's calls that led to it, from the innermost out.
    pub fn describe(&self) -> (String, &[Place]) {
        match (&self.callback.listener, self.resource.note) {
            (_, Note::Timer) => {
                (format!("{} of {} ms", self.call.callback(), self.resource.length), &self.call.places)
            }
            (Some((event, places)), _)
                if self.call.queue() == trace::Kind::Socket || self.call.places.is_empty() =>
            {
                (format!("the `{event}` event"), places)
            }
            _ => (self.call.callback(), &self.call.places),
        }
    }
}
