//! The search: the least unusual branches first, a batch at a time.
//!
//! A batch reads only what earlier batches have found, and its findings are merged in order. So the
//! result does not depend on how many threads there are, nor on which is quicker.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::hash::Hasher;
use std::sync::{Arc, Mutex, PoisonError};

use super::dive::{Branch, Finding, State, Visited, dive};
use super::history::Actor;
use super::world::{Script, Timeline, World};
use super::{Gap, Progress, Setup};
use crate::error::Error;
use crate::event_loop::Loop;
use crate::event_loop::process::Launch;

/// A batch is this share of the work so far, since dives in one batch can repeat each other.
const SHARE_OF_A_BATCH: u64 = 16;
const LARGEST_BATCH: u64 = 8192;
/// Below this, starting threads costs more than it saves.
const SMALLEST_SHARED_BATCH: usize = 8;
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
    visited: Visited,
    queue: BinaryHeap<Reverse<(u64, u64, usize)>>,
    branches: slab::Slab<Branch>,
    queued: u64,
    bytes_of_histories: usize,
}

impl Search {
    pub fn new(setup: &Setup) -> Self {
        let world = World::new(Timeline::for_search(), setup.pool_threads, setup.files());
        let start = State { event_loop: Box::new(Loop::new(world, setup.profile)), history: Arc::default() };
        let (found, gaps, visited, queue, branches) = Default::default();
        let mut search = Self {
            start,
            found,
            gaps,
            schedules: 0,
            visited,
            queue,
            branches,
            queued: 0,
            bytes_of_histories: 0,
        };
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
        progress: &dyn Fn(Progress),
    ) -> Result<(), Error> {
        while !self.queue.is_empty() && (setup.wanted_output.is_none() || self.found.is_empty()) {
            let bytes = self.visited.bytes + self.bytes_of_histories + self.queue.len() * BYTES_PER_BRANCH;
            let limits = [
                (setup.interrupt.is_requested(), Gap::Time),
                (bytes > setup.limits.memory, Gap::Memory),
                (self.found.len() >= MOST_ORDERS, Gap::Orders),
            ];
            if let Some((_, gap)) = limits.into_iter().find(|&(reached, _)| reached) {
                self.note(gap);
                break;
            }
            let size = (self.schedules / SHARE_OF_A_BATCH).clamp(1, LARGEST_BATCH) as usize;
            let batch: Vec<Branch> = std::iter::from_fn(|| self.queue.pop())
                .take(size)
                .map(|Reverse((.., key))| self.branches.remove(key))
                .collect();
            self.schedules += batch.len() as u64;
            let visited = &self.visited;
            let (findings, bytes) =
                in_parallel(program, setup, batch, |branch, actor| match setup.interrupt.is_requested() {
                    true => Ok(vec![Finding::Gap(Gap::Time)]),
                    false => dive(branch, actor, visited, setup),
                })?;
            self.bytes_of_histories += bytes;
            findings.into_iter().for_each(|findings| self.merge(findings));
            progress(Progress { orders: self.found.len(), schedules: self.schedules });
        }
        Ok(())
    }

    fn merge(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            match finding {
                Finding::State(identity) => {
                    if !self.visited.insert(identity) {
                        return;
                    }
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
        self.queue.push(Reverse((branch.penalty, self.queued, self.branches.insert(branch))));
    }

    fn note(&mut self, gap: Gap) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }
}

/// Gives the results in order, and the memory of the histories that were added.
pub(crate) fn in_parallel<P: Launch, T: Send, R: Send>(
    program: &P,
    setup: &Setup,
    items: Vec<T>,
    work: impl Fn(T, &mut Actor<'_, P>) -> Result<R, Error> + Sync,
) -> Result<(Vec<R>, usize), Error> {
    let (count, helpers) =
        (items.len(), if items.len() < SMALLEST_SHARED_BATCH { 0 } else { setup.search_threads - 1 });
    let (share, items) = (count / (16 * setup.search_threads) + 1, Mutex::new(items.into_iter().enumerate()));
    let serve = || {
        let (mut actor, mut results) = (Actor::new(program, setup), Vec::new());
        loop {
            let next: Vec<_> =
                items.lock().unwrap_or_else(PoisonError::into_inner).by_ref().take(share).collect();
            if next.is_empty() {
                return (results, actor.bytes);
            }
            results.extend(next.into_iter().map(|(index, item)| (index, work(item, &mut actor))));
        }
    };
    let (mut results, bytes) = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, || program.with_stack(serve)).ok();
        let threads: Vec<_> = (0..helpers).filter_map(spawn).collect();
        let (mut results, mut bytes) = serve();
        for thread in threads {
            let (more, more_bytes) = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            results.extend(more);
            bytes += more_bytes;
        }
        (results, bytes)
    });
    results.sort_by_key(|&(index, _)| index);
    Ok((results.into_iter().map(|(_, result)| result).collect::<Result<_, _>>()?, bytes))
}
