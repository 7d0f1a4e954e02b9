//! The search: the least unusual branches first, a few at a time.
//!
//! Findings are merged in the order in which their branches were handed out, and only a merge hands out
//! more. It drops whatever follows a known state, so a dive that notices such a state sooner only saves
//! work. The result therefore depends neither on how many threads there are, nor on which is quicker.

use std::collections::{BTreeMap, VecDeque};
use std::hash::Hasher;
use std::sync::Arc;

use super::dive::{Branch, Finding, State, Visited, dive};
use super::history::Actor;
use super::parallel::in_parallel;
use super::world::{Script, Timeline, World};
use super::{Gap, Progress, Setup};
use crate::error::Error;
use crate::event_loop::Loop;
use crate::event_loop::process::Launch;

/// One in this many of the schedules so far may be under way, since what they find has to wait behind them.
const SHARE_UNDER_WAY: u64 = 16;
const MOST_UNDER_WAY: u64 = 8192;
/// Small enough that a batch's findings are still in the cache when they are merged.
const LARGEST_BATCH: u64 = 32;
/// Batches are smaller until there are this many to share out.
const BATCHES_UNDER_WAY: u64 = 64;
pub(crate) const MOST_ORDERS: usize = 20_000;
/// Of the schedules with one result, the least stall is looked for among this many.
const CANDIDATES: usize = 3;
/// Roughly, with the state that it holds on to.
const BYTES_PER_BRANCH: usize = 1024;

/// A result, and the least unusual schedules that give it.
pub(crate) struct Found {
    pub scripts: Vec<(u64, Script)>,
}

pub(crate) struct Search {
    pub start: State,
    /// By the hash of the output, and the exit code.
    pub found: BTreeMap<(u64, Option<i32>), Found>,
    pub gaps: Vec<Gap>,
    pub schedules: u64,
    visited: Arc<Visited>,
    /// By penalty, oldest first.
    queue: BTreeMap<u64, VecDeque<Branch>>,
    queued: usize,
    merged: u64,
    /// Of the histories and the visited states.
    bytes: usize,
}

impl Search {
    pub fn new(setup: &Setup) -> Self {
        let world = World::new(Timeline::for_search(), setup.pool_threads, setup.files());
        let start = State { event_loop: Box::new(Loop::new(world, setup.profile)), history: Arc::default() };
        let (found, gaps, visited, queue) = Default::default();
        let mut search =
            Self { start, found, gaps, schedules: 0, visited, queue, queued: 0, merged: 0, bytes: 0 };
        search.push(Branch {
            from: Arc::new(search.start.clone()),
            script: Script::default(),
            departure: None,
            penalty: 0,
        });
        search
    }

    pub fn run(
        &mut self,
        program: &impl Launch,
        setup: &Setup,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), Error> {
        let visited = Arc::clone(&self.visited);
        let follow = |batch: Vec<Branch>, actor: &mut Actor<'_, _>| {
            let dives = batch.into_iter().map(|branch| match setup.interrupt.is_requested() {
                true => Ok(vec![Finding::Gap(Gap::Time)]),
                false => dive(branch, actor, &visited, setup),
            });
            Ok((dives.collect::<Result<Vec<_>, Error>>()?, std::mem::take(&mut actor.bytes)))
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
        if self.queue.is_empty() || (setup.wanted_output.is_some() && !self.found.is_empty()) {
            return Vec::new();
        }
        let limits = [
            (setup.interrupt.is_requested(), Gap::Time),
            (self.bytes + self.queued * BYTES_PER_BRANCH > setup.limits.memory, Gap::Memory),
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
                Finding::End { history, script, penalty } => {
                    let key = (history.output_hash.finish(), history.exit);
                    let found = self.found.entry(key).or_insert_with(|| Found { scripts: Vec::new() });
                    let place = found.scripts.partition_point(|&(other, _)| other <= penalty);
                    found.scripts.insert(place, (penalty, script));
                    found.scripts.truncate(CANDIDATES);
                }
            }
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

    fn note(&mut self, gap: Gap) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }
}
