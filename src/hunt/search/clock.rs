//! Moves where milliseconds end: timers fire early by the program's clock, or one ends before `Date` is read.

use fastrand::Rng;

use super::strategy::{Aim, Strategy, View};
use crate::steer::{Choice, Kind, MS, Note};

/// More in one run would add up to a long stall.
const MOST_AT_ONCE: usize = 12;
/// Of a test that has more, this many runs' worth are needed.
const NEEDED_RUNS: usize = 2;

pub(super) struct Clock;

impl Strategy for Clock {
    fn aims(&self, view: &View, _: &mut Rng) -> Vec<Aim> {
        let timers = view.scope.timers.iter().map(|&(index, _)| &view.timeline.resources[index]);
        let early = timers
            .filter(|it| it.note == Note::Timer)
            .map(|it| (Choice { origin: it.origin, kind: Kind::EarlyTimer, step: 0 }, 1));
        let early = Aim { delays: early.collect(), is_needed: true, ..Aim::default() };
        let dates = view.scope.dates.chunks(MOST_AT_ONCE).enumerate().map(|(index, dates)| Aim {
            delays: dates.iter().map(|&(choice, _)| (choice, view.delay(MS))).collect(),
            is_needed: index < NEEDED_RUNS,
            ..Aim::default()
        });
        [early].into_iter().filter(|aim| !aim.delays.is_empty()).chain(dates).collect()
    }
}
