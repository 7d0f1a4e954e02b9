//! What is left to try on one test, and which of its pairs have been seen both ways.

use std::collections::VecDeque;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scatter::Scatter;
use super::strategy::{Aim, Pair, Strategy, View};
use crate::hunt::trial::{Delays, Scope, ScopeKind, Timeline, total};
use crate::steer::MS;

/// How many of the longest delays a test may have in one run. A whole process stands for many tests.
const DELAYS_OF_A_TEST: u64 = 8;
const DELAYS_OF_A_PROCESS: u64 = 40;
/// What follows more closely than this is often where the result of the events before is decided.
const GAP_BETWEEN_EPISODES: u64 = 5 * MS;
/// How far down a strategy's list a run looks for more aims that fit.
const LOOK_AHEAD: usize = 256;
/// A run can end before it reaches a test, which then has its aims back, but only this often.
const MOST_MISSES: u32 = 5;

pub(super) struct Target {
    pub loop_name: u32,
    pub is_concurrent: bool,
    pub is_counted: bool,
    /// It has passed or failed under some delay, or has nothing to delay.
    pub is_hunted: bool,
    pub has_choices: bool,
    longest: u64,
    /// For all its delays in one run, which leaves it half of the time to its timeout.
    allowance: u64,
    /// For each strategy, its aims and how many runs it has led.
    queues: Vec<(VecDeque<Aim>, u32)>,
    /// When the pairs of one aim are under way with those of another, a delay for the one could undo the other.
    episodes: Vec<u64>,
    pairs: FxHashMap<Pair, Swap>,
    random: Option<Aim>,
    misses: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Swap {
    Untried,
    Seen,
    /// A delay that was aimed at it has left it in its order, so the one leads to the other.
    Impossible,
}

/// The aims of one run, each with its strategy.
pub(super) type Taken = Vec<(usize, Aim)>;

impl Target {
    pub fn new(
        timeline: &Timeline,
        scope: &Scope,
        longest: u64,
        strategies: &[&dyn Strategy],
        rng: &mut Rng,
    ) -> Self {
        let duration =
            if scope.kind == ScopeKind::Test { scope.end.map_or(0, |end| end - scope.start) } else { 0 };
        let spare = scope.timeout.map_or(u64::MAX, |ms| (u64::from(ms) * MS).saturating_sub(duration) / 2);
        let most = if scope.kind == ScopeKind::Process { DELAYS_OF_A_PROCESS } else { DELAYS_OF_A_TEST };
        let (allowance, longest) = (spare.min(most * longest), spare.min(longest));
        let view = View { timeline, scope, longest };
        let queue_of = |strategy: &dyn Strategy| {
            let aims = strategy.aims(&view, rng).into_iter();
            (aims.filter(|aim| aim.delays.iter().all(|&(_, us)| us > 0)).collect::<VecDeque<_>>(), 0)
        };
        let queues: Vec<_> = strategies.iter().copied().map(queue_of).collect();
        let aims = || queues.iter().flat_map(|(aims, _)| aims);
        let mut spans: Vec<(u64, u64)> = aims().filter_map(|aim| aim.span).collect();
        spans.sort_unstable();
        spans.dedup_by(|later, earlier| {
            let overlaps = later.0 <= earlier.1 + GAP_BETWEEN_EPISODES;
            earlier.1 = if overlaps { earlier.1.max(later.1) } else { earlier.1 };
            overlaps
        });
        Self {
            loop_name: scope.loop_name,
            is_concurrent: scope.is_concurrent,
            is_counted: scope.is_counted,
            is_hunted: aims().next().is_none(),
            has_choices: aims().next().is_some(),
            longest,
            allowance,
            episodes: spans.into_iter().map(|(start, _)| start).collect(),
            pairs: aims().flat_map(|aim| &aim.pairs).map(|&pair| (pair, Swap::Untried)).collect(),
            random: Scatter.aims(&view, rng).pop(),
            queues,
            misses: 0,
        }
    }

    fn is_open(&self, aim: &Aim) -> bool {
        aim.is_needed
            && (aim.is_likely
                || aim.pairs.is_empty()
                || aim.pairs.iter().any(|pair| self.pairs[pair] == Swap::Untried))
    }

    pub fn has_needed_aims(&self) -> bool {
        self.queues.iter().flat_map(|(aims, _)| aims).any(|aim| self.is_open(aim))
    }

    pub fn has_likely_aims(&self) -> bool {
        self.queues.iter().flat_map(|(aims, _)| aims).any(|aim| aim.is_likely && self.is_open(aim))
    }

    pub fn ease_off(&mut self) {
        self.allowance /= 4;
    }

    /// Lets go of the long delays that have no rival.
    pub fn drop_plain_aims(&mut self) {
        let aims = self.queues.iter_mut().flat_map(|(aims, _)| aims);
        aims.filter(|aim| aim.span.is_none() && total(&aim.delays) > 0).for_each(|aim| aim.is_needed = false);
    }

    /// How many pairs have been seen both ways, and how many may be able to swap.
    pub fn coverage(&self) -> (usize, usize) {
        let count = |wanted: Swap| self.pairs.values().filter(|&&swap| swap == wanted).count();
        (count(Swap::Seen), self.pairs.len() - count(Swap::Impossible))
    }

    /// The aims for one run. Strategies take turns to lead, and `admit` may turn an aim down.
    pub fn take(&mut self, prefers_random: bool, mut admit: impl FnMut(&Aim) -> bool) -> Taken {
        let only_needed = self.has_needed_aims();
        if !only_needed && (prefers_random || self.queues.iter().all(|(aims, _)| aims.is_empty())) {
            return self.random.take_if(|aim| admit(aim)).map(|aim| (usize::MAX, aim)).into_iter().collect();
        }
        let mut order: Vec<usize> = (0..self.queues.len()).collect();
        // Aims with a rival are the likelier ones, and lead three times as often.
        let weight =
            |aims: &VecDeque<Aim>| if aims.front().is_some_and(|aim| aim.span.is_some()) { 1 } else { 3 };
        order.sort_by_key(|&index| (self.queues[index].1 + 1) * weight(&self.queues[index].0));
        let (mut taken, mut episodes, mut left) = (Taken::new(), FxHashSet::default(), self.allowance);
        for strategy in order {
            let mut aims = std::mem::take(&mut self.queues[strategy].0);
            let (mut index, mut passed_over) = (0, 0);
            while index < aims.len()
                && passed_over < LOOK_AHEAD
                && taken.first().is_none_or(|(_, it)| it.span.is_some())
            {
                let aim = &aims[index];
                if only_needed && !self.is_open(aim) {
                    index += 1;
                    continue;
                }
                let episode =
                    aim.span.map(|(start, _)| self.episodes.partition_point(|&first| first <= start));
                let fits = taken.is_empty()
                    || (total(&aim.delays) <= left && episode.is_some_and(|it| !episodes.contains(&it)));
                if fits && admit(aim) {
                    episodes.extend(episode);
                    left = left.saturating_sub(total(&aim.delays));
                    self.queues[strategy].1 += u32::from(taken.is_empty());
                    taken.extend(aims.remove(index).map(|aim| (strategy, aim)));
                } else {
                    (index, passed_over) = (index + 1, passed_over + 1);
                }
            }
            self.queues[strategy].0 = aims;
        }
        taken
    }

    /// The run has not shown what they do.
    pub fn give_back(&mut self, taken: Taken) {
        self.misses += 1;
        for (strategy, aim) in taken.into_iter().rev().filter(|_| self.misses <= MOST_MISSES) {
            self.queues.get_mut(strategy).into_iter().for_each(|(aims, _)| aims.push_front(aim.clone()));
        }
    }

    /// `met` are the delays that found their place.
    pub fn learn(&mut self, timeline: &Timeline, scope: &Scope, taken: &Taken, met: &Delays, rng: &mut Rng) {
        for ((first, second), swap) in &mut self.pairs {
            let (first, second) = (scope.marks.get(first), scope.marks.get(second));
            if second.is_some_and(|second| first.is_none_or(|first| second < first)) {
                *swap = Swap::Seen;
            }
        }
        for pair in taken.iter().flat_map(|(_, aim)| &aim.pairs) {
            self.pairs
                .entry(*pair)
                .and_modify(|swap| *swap = if *swap == Swap::Seen { *swap } else { Swap::Impossible });
        }
        self.is_hunted |= !met.is_empty() || !self.has_needed_aims();
        // This run's delays may have led to events that the calm run lacks, so now and then they stay.
        let kept = if total(met) < self.longest && rng.u8(..3) == 0 { met.clone() } else { Delays::new() };
        let view = View { timeline, scope, longest: self.longest - total(&kept) };
        self.random =
            Scatter.aims(&view, rng).pop().map(|aim| Aim { delays: [kept, aim.delays].concat(), ..aim });
    }
}
