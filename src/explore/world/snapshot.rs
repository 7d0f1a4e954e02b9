//! One poll phase. Its snapshot is chosen an event at a time, so that schedules meet again sooner.
//!
//! The order of the options is part of the format of tokens.

use std::collections::VecDeque;

use super::journal::{Act, Departure, PointKind};
use super::timeline::{Moment, Timeline};
use super::{Mode, World};
use crate::event_loop::{Event, Wait};
use crate::host::OpenFile;

#[derive(Debug, Clone, Copy)]
pub(super) struct Snapshot {
    /// `Wait::No` once something has been delivered.
    wait: Wait<Moment>,
    pool: Block,
    point: u32,
    /// When it would usually be taken.
    taken: u64,
}

/// All that the pool has finished is delivered together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Block {
    Ahead,
    Open,
    Over,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    Trip(usize),
    Socket(usize),
    End,
    /// A request makes one system call, and is not delivered yet.
    Touch(usize),
}

impl Snapshot {
    pub fn new(wait: Wait<Moment>, timeline: &mut Timeline) -> Self {
        Self { wait, pool: Block::Ahead, point: timeline.mark(PointKind::Snapshot), taken: timeline.now }
    }

    pub fn summary(self) -> (Block, bool) {
        (self.pool, matches!(self.wait, Wait::No))
    }

    pub fn sleep(self) -> Option<[Moment; 2]> {
        if let Wait::Timed { wake, loop_time } = self.wait { Some([wake, loop_time]) } else { None }
    }
}

impl World {
    pub(super) fn continue_snapshot(
        &mut self,
        ready: &mut VecDeque<Event<OpenFile>>,
        quiet: bool,
    ) -> Option<Event<OpenFile>> {
        let mut snapshot = self.snapshot.take()?;
        if quiet && snapshot.pool != Block::Ahead {
            return None;
        }
        if !ready.is_empty() {
            snapshot.wait = Wait::No;
        }
        let event = loop {
            let next = self.choose_next(snapshot, ready.len());
            self.note_move(next);
            match next {
                Next::Touch(index) => {
                    self.pool.make_one_call(index);
                    // Many sequences of calls lead to one state, and each would otherwise be followed to its end.
                    if self.yields_after_calls {
                        self.snapshot = Some(snapshot);
                        return Some(Event::Yield);
                    }
                }
                Next::Trip(index) => break self.deliver(&mut snapshot, index),
                Next::Socket(index) => {
                    snapshot.pool = if snapshot.pool == Block::Ahead { Block::Ahead } else { Block::Over };
                    break ready.remove(index)?;
                }
                Next::End => {
                    let point = snapshot
                        .sleep()
                        .map_or(snapshot.point, |[wake, loop_time]| self.timeline.sleep(wake, loop_time));
                    self.timeline.mark(PointKind::SnapshotEnd(point));
                    return None;
                }
            }
        };
        self.snapshot = Some(Snapshot { wait: Wait::No, ..snapshot });
        Some(event)
    }

    fn choose_next(&mut self, snapshot: Snapshot, sockets: usize) -> Next {
        let running = self.pool.running();
        let mut options: Vec<Next> = Vec::new();
        if snapshot.pool != Block::Over {
            options.extend((0..running.len()).filter(|&index| !running[index].is_fresh).map(Next::Trip));
        }
        let trips = options.len();
        options.extend((0..sockets).map(Next::Socket));
        if sockets == 0 && (trips == 0 || !matches!(snapshot.wait, Wait::Forever)) {
            options.push(Next::End);
        }
        if trips > 0 {
            options.extend(self.pool.contending(None).into_iter().map(Next::Touch));
        }
        let wanted = match &mut self.mode {
            Mode::Plain => None,
            Mode::Reduced(_) => self.pool.source_set_of_one(&options),
            Mode::Guided(guide) => guide.choose(&self.pool, &options, self.steps, snapshot.wait),
        };
        if let [only] = options[..] {
            return only;
        }

        let closes = match snapshot.wait {
            Wait::No => snapshot.taken,
            Wait::Timed { wake, loop_time } => self.timeline.usual_end_of_sleep(wake, loop_time),
            Wait::Forever => u64::MAX,
        };
        let trip_of =
            |option: &Next| if let Next::Trip(index) = *option { Some(&running[index]) } else { None };
        let first = options.iter().filter_map(trip_of).enumerate().min_by_key(|(_, trip)| trip.finish);
        let due = first.filter(|(_, trip)| trip.finish <= closes);
        let usual = due.map_or(trips, |(option, _)| option);
        let penalty = |option: &Next| match (trip_of(option), due) {
            (Some(trip), Some((_, first))) => trip.finish - first.finish,
            (Some(trip), None) => trip.finish - closes,
            (None, Some((_, first))) if *option == Next::End => closes - first.finish,
            (None, _) => 0,
        };
        let penalties: Vec<u64> = options.iter().map(penalty).collect();
        let taken = match wanted.and_then(|wanted| options.iter().position(|&option| option == wanted)) {
            Some(wanted) => self.timeline.insist(wanted),
            None => self.timeline.pick(usual, &penalties),
        };
        if wanted.is_none() && !matches!(self.mode, Mode::Plain) {
            self.timeline.chooser.drop_options(
                |option| matches!(options[option], Next::Touch(index) if !self.pool.races_with_another(index)),
            );
        }
        if taken != usual {
            let by = self.timeline.scene;
            self.depart(match (options[taken], due) {
                (Next::Trip(index), Some((_, first))) => {
                    Departure::Overtakes { request: running[index].task, other: first.task }
                }
                (Next::Trip(index), None) => Departure::Early { request: running[index].task, by },
                (Next::End, Some((_, first))) => Departure::Late { request: first.task, by },
                (Next::Touch(index), _) => Departure::TouchesFile(running[index].task),
                _ => Departure::SocketOrder,
            });
        }
        options[taken]
    }

    fn deliver(&mut self, snapshot: &mut Snapshot, index: usize) -> Event<OpenFile> {
        let trip = &self.pool.running()[index];
        let was_awaited = !matches!(snapshot.wait, Wait::No);
        self.timeline.now = self.timeline.now.max(trip.finish);
        (snapshot.pool, snapshot.taken) = (Block::Open, snapshot.taken.max(trip.finish));
        let point =
            self.timeline.mark(PointKind::Trip { start: trip.start, length: trip.length, was_awaited });
        snapshot.point = if was_awaited { point } else { snapshot.point };
        self.delivered = trip.task;
        self.timeline.note(|journal| journal.add(Act::Deliver(trip.task)));
        Event::Trip(self.pool.finish(index, &mut self.timeline))
    }
}
