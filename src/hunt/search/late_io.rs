//! Makes a job, a socket's event or a message late, so that what was under way beside it comes first.
//!
//! One long delay swaps an event with all its rivals at once, so that is tried first. The shorter ones after it stop
//! just past each rival, for a race that only shows between two of them.

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::strategy::{Aim, Strategy, View, first_and_last_turns};
use crate::hunt::trial::{Call, Io, Mark, Rival};
use crate::runtime::DEFAULT_THREADS;
use crate::steer::{Choice, Kind, MS, TRIP, US, WORKER_EXIT};

/// How many of the later calls on its path a job is aimed at, and among how many events they are looked for.
const MOST_CALLS: usize = 3;
const LOOK_AHEAD: usize = 200;

pub(super) struct LateIo;

/// What an event can lose to, from the likeliest to matter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stake {
    Timer,
    /// A rival works on its path. With the next, only some other call of the test does.
    RivalsPath,
    SamePath,
    ChildsExit,
    OtherIo,
}

/// An event that has rivals within reach.
struct Contest<'a> {
    io: &'a Io,
    rivals: Vec<Rival>,
    stake: Stake,
    shares_a_path: bool,
    /// Among the events of its kind at its line.
    is_first: bool,
    is_needed: bool,
    is_likely: bool,
}

impl Strategy for LateIo {
    fn aims(&self, view: &View, _: &mut Rng) -> Vec<Aim> {
        let contested: Vec<(&Io, Vec<Rival>)> = view
            .scope
            .io
            .iter()
            .map(|io| (io, io.rivals.iter().copied().filter(|it| view.is_within_reach(io.time, it.time))))
            .map(|(io, rivals)| (io, rivals.collect::<Vec<_>>()))
            .filter(|(_, rivals)| !rivals.is_empty())
            .collect();
        let is_exit = |io: &Io| io.choice.origin.number == WORKER_EXIT;
        let sort_of = |io: &Io| (call_of(view, io).map(|call| call.id), io.choice.kind, is_exit(io));
        let is_needed = first_and_last_turns(contested.iter().map(|(io, _)| sort_of(io)));
        let shared_paths = shared_paths(view);
        let paths: FxHashMap<_, _> = view.scope.io.iter().map(|io| (Mark::Io(io.choice), &io.path)).collect();
        let (mut ranked, mut turns, mut sorts) =
            (Vec::new(), FxHashMap::<_, u32>::default(), FxHashSet::default());
        for ((io, rivals), is_needed) in contested.into_iter().zip(is_needed) {
            let call = call_of(view, io);
            let shares_a_path = io.path.as_deref().is_some_and(|path| shared_paths.contains(path));
            let stake = match rivals.iter().any(|rival| matches!(rival.mark, Mark::Run(..))) {
                true => Stake::Timer,
                false if shares_a_path && rivals.iter().any(|it| paths.get(&it.mark) == Some(&&io.path)) => {
                    Stake::RivalsPath
                }
                false if shares_a_path => Stake::SamePath,
                false if call.is_some_and(Call::is_pipe_of_a_child) => Stake::ChildsExit,
                false => Stake::OtherIo,
            };
            // What only a library's worker does, or an earlier test has left, comes later.
            let is_remote = call.is_some_and(|call| call.is_left_over)
                || (io.loop_name != view.scope.loop_name
                    && !is_exit(io)
                    && call.is_none_or(|call| call.places.is_empty()));
            // Each chain of steps has one try before any has a second.
            let chain =
                (io.resource.map(|it| view.timeline.resources[it].chain), io.choice.kind, is_exit(io));
            let turn = *turns.entry(chain).and_modify(|turn| *turn += 1).or_default() + u32::from(is_remote);
            let is_first = sorts.insert(sort_of(io));
            let is_likely = stake != Stake::OtherIo && is_first && !is_remote;
            let contest = Contest { io, rivals, stake, shares_a_path, is_first, is_needed, is_likely };
            ranked.extend(contest.aims(view).into_iter().map(|(rank, aim)| ((rank, turn, stake), aim)));
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, aim)| aim).collect()
    }
}

impl Contest<'_> {
    /// Each with its rank, of which the lowest is tried first.
    fn aims(&self, view: &View) -> Vec<(u8, Aim)> {
        let &Self { io, ref rivals, stake, shares_a_path, is_first, is_needed, is_likely } = self;
        let end = rivals.iter().map(|rival| rival.time).max().unwrap_or_default();
        let aim = |choice: Choice, length: u32, is_needed: bool| Aim {
            delays: vec![(choice, length)],
            pairs: Vec::new(),
            span: Some((io.time, end.max(io.time))),
            is_needed,
            is_likely,
        };
        let mut long = view.past_everything(io.time, end);
        // Other tests that run at once can hold all threads but one, which slows a rival's jobs.
        if view.scope.is_concurrent && matches!(stake, Stake::RivalsPath | Stake::SamePath) {
            long = view.delay(DEFAULT_THREADS as u64 * u64::from(long) * US);
        }
        let pairs = rivals.iter().map(|rival| (Mark::Io(io.choice), rival.mark)).collect();
        let mut aims = vec![(0, Aim { pairs, ..aim(io.choice, long, is_needed) })];
        if shares_a_path && is_needed {
            aims.extend(later_calls_on_its_path(view, io).into_iter().enumerate().map(|(index, time)| {
                (u8::from(index > 1), aim(io.choice, view.delay(time - io.time + TRIP), is_first))
            }));
        }
        if io.choice.kind == Kind::JobWaits {
            aims.push((
                1,
                aim(Choice { kind: Kind::JobTakes, ..io.choice }, long, is_needed && shares_a_path),
            ));
        }
        let shorter = self.lengths_between_rivals(view).into_iter();
        aims.extend(shorter.filter(|&length| length + view.just_past(0, 1) < long && is_needed).map(
            |length| {
                (2, Aim { is_likely: false, ..aim(io.choice, length, is_likely && stake == Stake::Timer) })
            },
        ));
        aims
    }

    fn lengths_between_rivals(&self, view: &View) -> Vec<u32> {
        let time = self.io.time;
        let mut lengths: Vec<u32> =
            self.rivals.iter().map(|rival| view.just_past(time, rival.time)).collect();
        // Just short of a timer, that one falls in the midst of what the event leads to.
        let timer = self.rivals.iter().find(|rival| matches!(rival.mark, Mark::Run(..)));
        lengths
            .extend(timer.map(|timer| view.delay(timer.time.saturating_sub(time + MS))).filter(|&it| it > 0));
        lengths.sort_unstable();
        lengths.dedup();
        lengths
    }
}

fn call_of<'a>(view: &View<'a>, io: &Io) -> Option<&'a Call> {
    view.timeline.call_of(io.resource?)
}

/// Those that several calls work on, of which one writes.
fn shared_paths<'a>(view: &View<'a>) -> FxHashSet<&'a str> {
    let mut uses = FxHashMap::<&str, (Option<u32>, bool, bool)>::default();
    for (io, path) in view.scope.io.iter().filter_map(|io| Some((io, io.path.as_deref()?))) {
        let call = call_of(view, io);
        let (first, is_shared, is_written) = uses.entry(path).or_insert((call.map(|it| it.id), false, false));
        *is_shared |= *first != call.map(|it| it.id);
        *is_written |= call.is_some_and(|call| !call.only_reads());
    }
    uses.into_iter()
        .filter(|&(_, (_, is_shared, is_written))| is_shared && is_written)
        .map(|it| it.0)
        .collect()
}

/// Of other chains than its own. It gives when each has last worked on that path.
fn later_calls_on_its_path(view: &View, io: &Io) -> Vec<u64> {
    let call_of = |io: &Io| call_of(view, io).map(|call| call.id);
    let chain_of = |io: &Io| io.resource.map(|resource| view.timeline.resources[resource].chain);
    let later = &view.scope.io[view.scope.io.partition_point(|other| other.time < io.time)..];
    let is_on_it = |other: &&Io| {
        other.path == io.path
            && chain_of(other) != chain_of(io)
            && call_of(other) != call_of(io)
            && view.is_within_reach(io.time, other.time)
    };
    let on_it: Vec<&Io> = later.iter().take(LOOK_AHEAD).filter(is_on_it).collect();
    let calls = on_it.chunk_by(|one, other| call_of(one) == call_of(other));
    calls.filter_map(|jobs| Some(jobs.last()?.time)).take(MOST_CALLS).collect()
}
