//! When each round trip may start and finish.
//!
//! The script keeps every thread of the pool blocked, and frees one for each trip that is to start.
//! Trips start in the order of their submission, so one that is overtaken has to be slow.

use rustc_hash::FxHashMap;

use super::cues::{Cue, Kind};
use crate::event_loop::Task;
use crate::explore::{Journal, PointKind};

/// Its fields that are numbers are places among the cues.
pub(super) struct Trip {
    pub task: Task,
    pub is_first: bool,
    pub is_overtaken: bool,
    pub submitted: usize,
    /// Where it is delivered, and the last cue before that poll.
    delivery: Option<(usize, usize)>,
}

pub(super) struct Delivery {
    pub trip: usize,
    pub cue: usize,
    /// The cue at which the script waits for it.
    pub released: usize,
    /// How many trips must have started by then.
    pub started: usize,
}

/// A trip must take this many microseconds, and a margin for each trip that finishes meanwhile.
#[derive(Clone, Copy)]
pub(super) struct Slowdown {
    pub time: u64,
    pub margins: usize,
}

/// In the order of their submission.
pub(super) fn trips(cues: &[Cue]) -> Vec<Trip> {
    let (mut trips, mut latest) = (Vec::<Trip>::new(), FxHashMap::default());
    let (mut before_poll, mut started) = (0, 0);
    for (index, cue) in cues.iter().enumerate() {
        match cue.kind {
            Kind::Submit(task) => {
                let is_first = latest.insert(task, trips.len()).is_none();
                trips.push(Trip { task, is_first, is_overtaken: false, submitted: index, delivery: None });
            }
            Kind::Deliver(task) => {
                let number = latest[&task];
                trips[number].delivery = Some((index, before_poll));
                (started..number).for_each(|passed| trips[passed].is_overtaken = true);
                started = started.max(number + 1);
            }
            _ if cue.precedes_poll => before_poll = index,
            _ => {}
        }
    }
    trips
}

/// In the order in which they happen.
pub(super) fn deliveries(trips: &[Trip]) -> Vec<Delivery> {
    let delivered = trips.iter().enumerate().filter_map(|(number, trip)| Some((trip.delivery?, number)));
    let mut delivered: Vec<_> = delivered.collect();
    delivered.sort_unstable();
    let mut started = 0;
    let describe = |((cue, released), trip): ((usize, usize), usize)| {
        started = started.max(trip + 1);
        Delivery { trip, cue, released, started }
    };
    delivered.into_iter().map(describe).collect()
}

/// For each trip that is overtaken: enough to outlast those that overtake it, and the poll before its own.
pub(super) fn slowdowns(
    journal: &Journal,
    cues: &[Cue],
    trips: &[Trip],
    times: &[u64],
) -> Vec<Option<Slowdown>> {
    let deliveries = deliveries(trips);
    let slowdown = |(number, trip): (usize, &Trip)| {
        let start = deliveries.partition_point(|delivery| delivery.started <= number);
        let from = cues[deliveries.get(start).filter(|_| trip.is_overtaken)?.released].point;
        let (end, to) = trip.delivery.map_or((deliveries.len(), times.len()), |(cue, released)| {
            (deliveries.partition_point(|delivery| delivery.cue < cue), cues[released].point)
        });
        let is_poll = |&point: &usize| matches!(journal.points[point].kind, PointKind::SnapshotEnd(_));
        let last_poll = (from..to).rfind(is_poll).unwrap_or(from);
        Some(Slowdown { time: times[last_poll] - times[from], margins: end - start })
    };
    trips.iter().enumerate().map(slowdown).collect()
}
