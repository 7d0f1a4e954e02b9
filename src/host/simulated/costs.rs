//! The one table of how long things take in Node, in microseconds.
//!
//! The figures are typical of Node 18 to 26 on Linux, timed with `process.hrtime` in a fresh
//! process. A first use loads and compiles part of Node, and that decides many races.

use crate::event_loop::Activity;

pub(crate) const MS: u64 = 1000;
/// How far into a millisecond the main script starts.
pub(crate) const START: u64 = 50;
/// How far into a millisecond the wall clock is at that moment. The two clocks tick apart.
pub(crate) const WALL_START: u64 = 250;
/// One round trip on a worker thread, from being taken to being ready.
pub(crate) const TRIP: u64 = 70;

/// Has a bit for each activity that has happened before.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Warmth(u32);

impl Warmth {
    pub fn cost_of(&mut self, activity: Activity) -> u64 {
        let ((first, later), bit) = (first_and_later(activity), 1 << activity as u32);
        let cost = if self.0 & bit == 0 { first } else { later };
        self.0 |= bit;
        cost
    }
}

fn first_and_later(activity: Activity) -> (u64, u64) {
    match activity {
        Activity::Log => (1500, 20),
        Activity::SetTimer => (200, 7),
        Activity::SetImmediate => (70, 3),
        Activity::Request => (600, 25),
        Activity::Blocking => (300, 60),
        Activity::Listen => (3000, 200),
        Activity::Connect => (1500, 200),
        Activity::Send => (400, 30),
        Activity::EnterLoop => (200, 10),
        Activity::Turn => (20, 10),
        Activity::RunTimer => (150, 4),
        Activity::RunImmediate => (250, 4),
        Activity::Callback => (150, 4),
        Activity::Compute => (1000, 1000),
    }
}
