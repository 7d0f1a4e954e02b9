//! What happened along one schedule, kept only when that schedule is to be explained or timed.

use super::timeline::Moment;
use crate::event_loop::Task;

#[derive(Debug, Clone, Default)]
pub(crate) struct Journal {
    /// A reading is known by its place here.
    pub points: Vec<Point>,
    pub bounds: Vec<Bound>,
    /// Each choice that was not about time.
    pub picks: Vec<u32>,
    /// As in a token.
    pub early_timer: Option<u32>,
    pub departures: Vec<Departure>,
    /// Each with the number of points that came before it.
    pub acts: Vec<(usize, Act)>,
}

impl Journal {
    pub fn add(&mut self, act: Act) {
        self.acts.push((self.points.len(), act));
    }
}

/// Something that a script in Node could see happen. Only a replay notes callbacks.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Act {
    Submit(Task),
    Deliver(Task),
    RunTimer(Task),
    RunImmediate,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Point {
    /// Microseconds since the point before, by the table of costs.
    pub cost: u64,
    pub kind: PointKind,
    pub scene: Scene,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum PointKind {
    Start,
    Reading,
    /// The end of a busy wait of this many milliseconds.
    Busy(u64),
    /// The end of a sleep that ran its full length.
    Sleep {
        wake: Moment,
        loop_time: Moment,
    },
    /// Poll takes its snapshot.
    Snapshot,
    /// A thread takes up a round trip.
    TripStart,
    /// Poll delivers the trip that started at a point and usually takes `length` microseconds.
    Trip {
        start: u32,
        length: u64,
        was_awaited: bool,
    },
    /// The snapshot at that point has nothing more.
    SnapshotEnd(u32),
}

/// What the loop was doing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Scene {
    pub turn: u32,
    /// What is being scheduled, if this is a call of the program's.
    pub scheduling: Option<Task>,
    /// The callback that ran last.
    pub after: Option<Task>,
}

/// Point `first` less point `second` is at least `gap` on the millisecond clock.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bound {
    pub first: u32,
    pub second: u32,
    pub gap: i64,
}

/// A choice other than the one that the table of costs would make.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Departure {
    Slow { from: Scene, to: Scene, ms: i64 },
    Quick { from: Scene, to: Scene, ms: i64 },
    Overtakes { request: Task, other: Task },
    Early { request: Task, by: Scene },
    Late { request: Task, by: Scene },
    TouchesFile(Task),
    SocketLate,
    SocketOrder,
    WakesEarly,
    FiresEarly(Task),
}
