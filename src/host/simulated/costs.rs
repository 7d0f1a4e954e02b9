//! The one table of how long things take in Node, in microseconds.
//!
//! The figures are typical of Node 18 to 26 on Linux, timed with `process.hrtime` in a fresh
//! process. A first use loads and compiles part of Node, and that decides many races.

use crate::event_loop::Activity;

pub(super) struct Cost {
    pub first: u64,
    pub later: u64,
}

/// How far into a millisecond the main script starts.
pub(super) const START: u64 = 50;
/// How far into a millisecond the wall clock is at that moment. The two clocks tick apart.
pub(super) const WALL_START: u64 = 250;
/// One round trip on a worker thread, from being taken to being ready.
pub(super) const TRIP: u64 = 70;

pub(super) fn cost_of(activity: Activity) -> Cost {
    let (first, later) = match activity {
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
    };
    Cost { first, later }
}
