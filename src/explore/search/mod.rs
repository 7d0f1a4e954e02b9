//! The search: the least unusual branches first, a few at a time.
//!
//! Findings are merged in the order in which their branches were handed out, and only a merge hands out
//! more. It drops whatever follows a known state, so a dive that notices such a state sooner only saves
//! work. The result therefore depends neither on how many threads there are, nor on which is quicker.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{Hash, Hasher};
use std::mem::{discriminant, take};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::dive::{Branch, Finding, State, Visited, dive};
use super::history::Actor;
use super::parallel::in_parallel;
use super::world::{Script, Timeline, World};
use super::{Gap, Progress, Setup, permutations};
use crate::event_loop::Loop;
use crate::event_loop::process::Launch;
use crate::source::error::Error;

/// One in this many of the schedules so far may be under way, since what they find has to wait behind them.
const SHARE_UNDER_WAY: u64 = 16;
const MOST_UNDER_WAY: u64 = 8192;
/// Small enough that a batch's findings are still in the cache when they are merged.
const LARGEST_BATCH: u64 = 32;
/// Batches are smaller until there are this many to share out.
const BATCHES_UNDER_WAY: u64 = 64;
pub(crate) const MOST_ORDERS: usize = 50_000;
const MOST_GAPS_OF_A_KIND: usize = 3;
/// Of the schedules with one result, the least stall is looked for among this many.
const CANDIDATES: usize = 3;
/// Roughly, with the state that it holds on to.
const BYTES_PER_BRANCH: usize = 1024;

/// The plain search finds the least unusual schedule for each result, so it goes first for this many.
const PLAIN_SCHEDULES: u64 = 30_000;

/// A result, and the least unusual schedules that give it.
pub(crate) struct Found {
    pub scripts: Vec<(u64, Script)>,
}

pub(crate) struct Search {
    pub start: State,
    /// By the hash of the outcome.
    pub found: BTreeMap<u64, Found>,
    pub gaps: Vec<Gap>,
    pub schedules: u64,
    visited: Arc<Visited>,
    /// By penalty, oldest first.
    queue: BTreeMap<u64, VecDeque<Branch>>,
    queued: usize,
    merged: u64,
    /// Of the histories and the visited states.
    bytes: usize,
    /// It stops handing out branches after this many schedules, or once a goal has been missed.
    most_schedules: u64,
    /// While this is `Some`, redundant branches are put here and not followed.
    set_aside: Option<Vec<Branch>>,
    every_trip_matters: bool,
}

impl Search {
    pub fn new(setup: &Setup) -> Self {
        Self::yielding(setup, true)
    }

    fn yielding(setup: &Setup, after_calls: bool) -> Self {
        let mut world = World::new(Timeline::for_search(), setup.pool_threads, setup.files());
        world.yields_after_calls = after_calls;
        let start = State { event_loop: Box::new(Loop::new(world, setup.profile)), history: Arc::default() };
        let (found, gaps, visited, queue) = Default::default();
        let mut search = Self {
            start,
            found,
            gaps,
            schedules: 0,
            visited,
            queue,
            queued: 0,
            merged: 0,
            bytes: 0,
            most_schedules: u64::MAX,
            set_aside: None,
            every_trip_matters: false,
        };
        search.push(Branch {
            from: Arc::new(search.start.clone()),
            script: Script::default(),
            departure: None,
            penalty: 0,
            goal: Vec::new(),
            is_redundant: false,
        });
        search
    }

    pub fn run(
        &mut self,
        program: &impl Launch,
        setup: &Setup,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), Error> {
        // The shortcuts do not find the least stall, nor any one output sooner.
        if setup.longest_stall_ms.is_none() && setup.wanted_output.is_none() {
            self.follow_branches(program, setup, PLAIN_SCHEDULES, progress)?;
            if !self.queue.is_empty() && !self.has_reached_a_limit() {
                self.try_permutations(program, setup, progress)?;
                self.start_setting_aside();
            }
        }
        self.follow_branches(program, setup, u64::MAX, progress)?;
        // The guest's own use of these is in its histories.
        let of_jobs = Arc::clone(&self.start.event_loop.host().files().varying);
        let gaps = [
            (&of_jobs.clock, Gap::ReadsTheClock(Some("in a `work` job".to_owned()))),
            (&of_jobs.random, Gap::Random),
        ];
        gaps.into_iter().filter(|(used, _)| used.load(Relaxed)).for_each(|(_, gap)| self.note(gap));
        Ok(())
    }

    /// Leaves no branch if they cover all.
    fn try_permutations(
        &mut self,
        program: &impl Launch,
        setup: &Setup,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<bool, Error> {
        let Some(branches) = permutations::branches(&self.start, &mut Actor::new(program, setup))? else {
            return Ok(false);
        };
        let plain = (take(&mut self.queue), take(&mut self.queued), take(&mut self.visited));
        branches.into_iter().for_each(|branch| self.push(branch));
        self.follow_branches(program, setup, u64::MAX, progress)?;
        let has_missed = self.most_schedules == 0;
        if has_missed {
            (self.queue, self.queued, self.visited) = plain;
        }
        Ok(!has_missed)
    }

    fn start_setting_aside(&mut self) {
        if !self.every_trip_matters {
            (self.set_aside, self.queued) = (Some(Vec::new()), 0);
            take(&mut self.queue).into_values().flatten().for_each(|branch| self.push(branch));
        }
    }

    fn has_reached_a_limit(&self) -> bool {
        self.gaps.iter().any(|gap| matches!(gap, Gap::Time | Gap::Memory | Gap::Orders))
    }

    fn follow_branches(
        &mut self,
        program: &impl Launch,
        setup: &Setup,
        most_schedules: u64,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), Error> {
        self.most_schedules = most_schedules;
        let visited = Arc::clone(&self.visited);
        let follow = |batch: Vec<Branch>, actor: &mut Actor<'_, _>| {
            let dives = batch.into_iter().map(|branch| match setup.interrupt.is_requested() {
                true => Ok(vec![Finding::Gap(Gap::Time)]),
                false => dive(branch, actor, &visited, setup),
            });
            Ok((dives.collect::<Result<Vec<_>, Error>>()?, take(&mut actor.bytes)))
        };
        in_parallel(program, setup, self.next_batches(setup), follow, |(dives, bytes_of_histories)| {
            self.bytes += bytes_of_histories;
            self.merged += dives.len() as u64;
            dives.into_iter().for_each(|findings| self.merge(findings));
            progress(Progress { orders: self.found.len(), schedules: self.merged });
            self.next_batches(setup)
        })
    }

    fn next_batches(&mut self, setup: &Setup) -> Vec<Vec<Branch>> {
        // Every other schedule would run into the same wall, and as slowly.
        if self.gaps.contains(&Gap::Memory) || self.schedules >= self.most_schedules {
            return Vec::new();
        }
        if self.queue.is_empty() || (setup.wanted_output.is_some() && !self.found.is_empty()) {
            return Vec::new();
        }
        let limits = [
            (setup.interrupt.is_requested(), Gap::Time),
            (
                self.bytes + (self.queued + self.set_aside.as_ref().map_or(0, Vec::len)) * BYTES_PER_BRANCH
                    > setup.limits.memory,
                Gap::Memory,
            ),
            (self.found.len() >= MOST_ORDERS, Gap::Orders),
        ];
        if let Some((_, gap)) = limits.into_iter().find(|&(reached, _)| reached) {
            self.note(gap);
            return Vec::new();
        }
        let under_way = (self.merged / SHARE_UNDER_WAY).clamp(1, MOST_UNDER_WAY);
        let size = (under_way / BATCHES_UNDER_WAY).clamp(1, LARGEST_BATCH) as usize;
        let mut batches = Vec::new();
        while self.schedules < self.merged + under_way && !self.queue.is_empty() {
            let batch: Vec<Branch> = std::iter::from_fn(|| self.pop()).take(size).collect();
            self.schedules += batch.len() as u64;
            batches.push(batch);
        }
        batches
    }

    fn merge(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            match finding {
                Finding::State(identity) => {
                    let Some(bytes) = self.visited.insert(identity) else { return };
                    self.bytes += bytes;
                }
                Finding::Branch(branch) => self.push(branch),
                Finding::Gap(gap) => self.note(gap),
                Finding::EveryTripMatters => {
                    self.every_trip_matters = true;
                    self.set_aside.take().into_iter().flatten().for_each(|branch| self.push(branch));
                }
                Finding::MissedGoal => self.most_schedules = 0,
                Finding::End { history, script, penalty } => {
                    let mut key = history.output_hash.clone();
                    (history.exit, &history.error).hash(&mut key);
                    let found =
                        self.found.entry(key.finish()).or_insert_with(|| Found { scripts: Vec::new() });
                    let place = found.scripts.partition_point(|&(other, _)| other <= penalty);
                    found.scripts.insert(place, (penalty, script));
                    found.scripts.truncate(CANDIDATES);
                }
            }
        }
    }

    fn push(&mut self, branch: Branch) {
        if let Some(set_aside) = self.set_aside.as_mut().filter(|_| branch.is_redundant) {
            return set_aside.push(branch);
        }
        self.queued += 1;
        self.queue.entry(branch.penalty).or_default().push_back(branch);
    }

    fn pop(&mut self) -> Option<Branch> {
        let mut least = self.queue.first_entry()?;
        let branch = least.get_mut().pop_front();
        if least.get().is_empty() {
            least.remove();
        }
        self.queued -= 1;
        branch
    }

    pub fn note(&mut self, gap: Gap) {
        let same_kind = self.gaps.iter().filter(|known| discriminant(*known) == discriminant(&gap));
        if !self.gaps.contains(&gap) && same_kind.count() < MOST_GAPS_OF_A_KIND {
            self.gaps.push(gap);
        }
    }
}

#[cfg(test)]
mod tests;
