//! The search: the least unusual branches first, a few at a time.
//!
//! Findings are merged in the order in which their branches were handed out, and only a merge hands out
//! more. It drops whatever follows a known state, so a dive that notices such a state sooner only saves
//! work. The result therefore depends neither on how many threads there are, nor on which is quicker.
//!
//! A search that is still going after `PLAIN_SCHEDULES` starts again, reduced: see `world/reduction.rs` for the pool's
//! part, and `Actor::summary_of` for the program's.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem::{discriminant, take};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::dive::{Branch, Finding, Known, dive};
use super::history::Actor;
use super::orders::Found;
use super::parallel::in_parallel;
use super::state::State;
use super::world::{Dependence, Script, SharedPaths, Timeline, World};
use super::{Gap, Progress, Setup};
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
/// With this many outcomes that no guide has reached, the pool's limit matters too much to be lifted.
const MOST_UNREACHED: usize = 1000;

pub(crate) struct Search {
    /// By the key of the outcome.
    pub found: BTreeMap<u64, Found>,
    pub gaps: Vec<Gap>,
    pub schedules: u64,
    /// Before anything has happened. It keeps the histories.
    pub origin: State,
    known: Arc<Known>,
    /// By penalty, oldest first.
    queue: BTreeMap<u64, VecDeque<Branch>>,
    queued: usize,
    merged: u64,
    bytes_of_histories: usize,
    bytes_of_states: usize,
    /// It stops handing out branches after this many schedules.
    most_schedules: u64,
    /// `None` once no trip can be taken for independent.
    shared_paths: Option<SharedPaths>,
    /// The search under way relies on `shared_paths`, as they were when it started.
    assumes_independence: bool,
    /// Outcomes of an unlimited pool that the real one has not given.
    unreached: BTreeSet<u64>,
    /// No outcome is left but those.
    seeks_only_the_unreached: bool,
}

impl Search {
    pub fn new(setup: &Setup) -> Self {
        let mut world = World::new(Timeline::for_search(), setup.pool_threads, setup.files());
        world.yields_after_calls = true;
        Self::from(State { event_loop: Box::new(Loop::new(world, setup.profile)), history: Arc::default() })
    }

    fn from(origin: State) -> Self {
        let (found, gaps, queue, unreached) = Default::default();
        let start = Arc::new(origin.clone());
        let mut search = Self {
            found,
            gaps,
            schedules: 0,
            origin,
            known: Arc::new(Known { start, visited: Default::default(), outcomes: Default::default() }),
            queue,
            queued: 0,
            merged: 0,
            bytes_of_histories: 0,
            bytes_of_states: 0,
            most_schedules: u64::MAX,
            shared_paths: Some(SharedPaths::default()),
            assumes_independence: false,
            unreached,
            seeks_only_the_unreached: false,
        };
        search.push_the_start();
        search
    }

    pub fn run(
        &mut self,
        program: &impl Launch,
        setup: &Setup,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), Error> {
        // The reduction does not find the least stall, nor any one output sooner.
        let may_reduce = setup.longest_stall_ms.is_none() && setup.wanted_output.is_none();
        self.follow_branches(program, setup, if may_reduce { PLAIN_SCHEDULES } else { u64::MAX }, progress)?;
        if may_reduce && !self.queue.is_empty() {
            self.run_reduced(program, setup, progress)?;
        }
        // The guest's own use of these is in its histories.
        let of_jobs = Arc::clone(&self.origin.world().files().varying);
        let gaps = [
            (&of_jobs.clock, Gap::ReadsTheClock(Some("in a `work` job".to_owned()))),
            (&of_jobs.random, Gap::Random),
        ];
        gaps.into_iter().filter(|(used, _)| used.load(Relaxed)).for_each(|(_, gap)| self.note(gap));
        Ok(())
    }

    /// Each round takes fewer trips for independent than the one before, until none has been mistaken.
    fn run_reduced(
        &mut self,
        program: &impl Launch,
        setup: &Setup,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), Error> {
        while !self.has_reached_a_limit() {
            let assumed = self.shared_paths.clone();
            self.start_again();
            self.follow_branches(program, setup, u64::MAX, progress)?;
            if assumed != self.shared_paths {
                self.unreached.clear();
            } else if assumed.is_some() && !self.unreached.is_empty() {
                (self.shared_paths, self.seeks_only_the_unreached) = (None, true);
            } else {
                break;
            }
        }
        Ok(())
    }

    fn start_again(&mut self) {
        let mut start = self.origin.clone();
        start.world().reduce(self.shared_paths.clone());
        self.assumes_independence = self.shared_paths.is_some();
        let outcomes = self.found.keys().copied().collect();
        self.known = Arc::new(Known { start: Arc::new(start), visited: Default::default(), outcomes });
        (self.queue, self.queued, self.bytes_of_states) = (BTreeMap::new(), 0, 0);
        self.push_the_start();
    }

    fn push_the_start(&mut self) {
        let from = Arc::clone(&self.known.start);
        self.push(Branch { from, script: Script::default(), departure: None, penalty: 0 });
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
        let known = Arc::clone(&self.known);
        let follow = |batch: Vec<Branch>, actor: &mut Actor<'_, _>| {
            let dives = batch.into_iter().map(|branch| match setup.interrupt.is_requested() {
                true => Ok(vec![Finding::Gap(Gap::Time)]),
                false => dive(branch, actor, &known, setup),
            });
            Ok((dives.collect::<Result<Vec<_>, Error>>()?, take(&mut actor.bytes)))
        };
        in_parallel(program, setup, self.next_batches(setup), follow, |(dives, bytes_of_histories)| {
            self.bytes_of_histories += bytes_of_histories;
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
        let has_all_it_seeks = (setup.wanted_output.is_some() && !self.found.is_empty())
            || (self.seeks_only_the_unreached && self.unreached.is_empty());
        if self.queue.is_empty() || has_all_it_seeks {
            return Vec::new();
        }
        let limits = [
            (setup.interrupt.is_requested(), Gap::Time),
            (
                self.bytes_of_histories + self.bytes_of_states + self.queued * BYTES_PER_BRANCH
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
                    let Some(bytes) = self.known.visited.insert(identity) else { return };
                    self.bytes_of_states += bytes;
                }
                Finding::Branch(branch) => self.push(branch),
                Finding::Gap(gap) => self.note(gap),
                Finding::End { key, script, penalty } => self.add_script(key, script, penalty),
                Finding::Dependence(dependence) => self.learn(dependence),
                Finding::PossibleEnd { key, .. } if self.found.contains_key(&key) => {}
                Finding::PossibleEnd { key, witness: Some(witness), penalty } => {
                    self.add_outcome(key, Found::Witness(penalty, witness));
                }
                Finding::PossibleEnd { key, .. } => {
                    self.unreached.insert(key);
                    if self.unreached.len() >= MOST_UNREACHED {
                        self.learn(Dependence::OnEveryTrip);
                    }
                }
                Finding::PossibleGap(gap) if self.gaps.contains(&gap) => {}
                // Only a search of the real pool can tell.
                Finding::PossibleGap(_) => self.learn(Dependence::OnEveryTrip),
            }
        }
    }

    fn add_script(&mut self, key: u64, script: Script, penalty: u64) {
        match self.found.get_mut(&key) {
            None => {
                self.add_outcome(key, Found::Scripts(Arc::clone(&self.known.start), vec![(penalty, script)]))
            }
            Some(Found::Scripts(start, scripts)) if Arc::ptr_eq(start, &self.known.start) => {
                scripts.insert(scripts.partition_point(|&(other, _)| other <= penalty), (penalty, script));
                scripts.truncate(CANDIDATES);
            }
            Some(_) => {}
        }
    }

    fn add_outcome(&mut self, key: u64, found: Found) {
        self.found.insert(key, found);
        self.known.outcomes.insert(key);
        self.unreached.remove(&key);
    }

    /// Ends a round that has assumed otherwise.
    fn learn(&mut self, dependence: Dependence) {
        match (dependence, &mut self.shared_paths) {
            (Dependence::OnFile(path), Some(shared)) => _ = Arc::make_mut(shared).insert(path),
            _ => self.shared_paths = None,
        }
        if self.assumes_independence {
            self.most_schedules = 0;
        }
    }

    fn push(&mut self, branch: Branch) {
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
