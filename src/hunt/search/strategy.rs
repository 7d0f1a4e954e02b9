//! What a strategy is given, and what it gives back.

use fastrand::Rng;

use crate::hunt::trial::{Delays, Mark, Scope, Timeline};
use crate::steer::{MS, US};

/// A timer can be a millisecond off, and what it leads to takes a moment.
const MARGIN: u64 = 2 * MS;
/// A call in a loop has this many of its first turns aimed at before the search may end, and its last.
const FIRST_TURNS: usize = 3;

pub(super) trait Strategy {
    /// The most promising first.
    fn aims(&self, view: &View, rng: &mut Rng) -> Vec<Aim>;
}

/// One test, in a run that it has passed.
pub(super) struct View<'a> {
    pub timeline: &'a Timeline,
    pub scope: &'a Scope,
    /// The longest delay that it may have, in nanoseconds.
    pub longest: u64,
}

/// Two events in their usual order, of which a delay may let the second come first.
pub(super) type Pair = (Mark, Mark);

/// One experiment on one test.
#[derive(Clone, Default)]
pub(super) struct Aim {
    pub delays: Delays,
    pub pairs: Vec<Pair>,
    /// From when to when its pairs are under way. Aims whose times are apart can share a run. One with none cannot.
    pub span: Option<(u64, u64)>,
    /// The search does not end before it has been tried, or it is not likely and its pairs have been seen both ways.
    pub is_needed: bool,
    /// It is the first at its line, and its rival is a timer, works on the same file or is the exit of its child.
    /// Most races are of those kinds.
    pub is_likely: bool,
}

impl View<'_> {
    /// The delay that takes an event at `time` just past `rival`.
    pub fn just_past(&self, time: u64, rival: u64) -> u32 {
        self.delay(rival.saturating_sub(time).next_multiple_of(MS) + MS)
    }

    /// The delay that takes it past all that the test does or awaits within reach.
    pub fn past_everything(&self, time: u64, last_rival: u64) -> u32 {
        let times = |&index: &usize| self.timeline.callbacks[index].time;
        let within_reach = self.scope.callbacks.partition_point(|index| times(index) < time + self.longest);
        let last = self.scope.callbacks[..within_reach].last().map(times);
        self.delay(last.unwrap_or(time).max(last_rival).saturating_sub(time).next_multiple_of(MS) + MARGIN)
    }

    pub fn delay(&self, length: u64) -> u32 {
        u32::try_from(length.min(self.longest) / US).unwrap_or(u32::MAX)
    }

    pub fn is_within_reach(&self, time: u64, rival: u64) -> bool {
        rival < time + self.longest
    }
}

/// For each of `calls`, whether it is among the first turns of its call, or the last.
pub(super) fn first_and_last_turns<Call: std::hash::Hash + Eq>(
    calls: impl Iterator<Item = Call>,
) -> Vec<bool> {
    let (mut turns, mut count) = (rustc_hash::FxHashMap::<Call, Vec<usize>>::default(), 0);
    for call in calls {
        turns.entry(call).or_default().push(count);
        count += 1;
    }
    let mut chosen = vec![false; count];
    for own in turns.values() {
        own.iter().take(FIRST_TURNS).chain(own.last()).for_each(|&index| chosen[index] = true);
    }
    chosen
}
