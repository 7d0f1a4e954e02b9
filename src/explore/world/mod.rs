//! The host of a search and of a replay. Wherever Node's world could go several ways, it makes a choice.

mod chooser;
mod guide;
mod journal;
mod pool;
mod reduction;
mod snapshot;
mod timeline;
mod zone;

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

pub(crate) use chooser::{Alternative, Plan, Script, with_departure};
pub(crate) use journal::{Act, Bound, Departure, Journal, PointKind, Scene};
pub(crate) use reduction::{Dependence, SharedPaths};
pub(crate) use timeline::{Moment, Timeline};
pub(crate) use zone::Zone;

use crate::event_loop::{
    Activity, Call, Clock, Event, Host, Network, Reply, Request, SortedQueue, SystemError, Task, Wait,
};
use crate::host::costs::{MS, Warmth};
use crate::host::{Files, Loopback, OpenFile};
use guide::Guide;
use pool::Pool;
use reduction::Reduction;
use snapshot::Snapshot;

/// Without a bound, an unreferenced immediate that sets another would have endless orders.
pub(crate) const MOST_EARLY_WAKES: u8 = 2;

#[derive(Debug, Clone)]
pub(crate) struct World {
    pub timeline: Timeline,
    pool: Pool,
    network: Loopback,
    warmth: Warmth,
    snapshot: Option<Snapshot>,
    /// The task of the request whose trip was delivered last, which may be submitted again.
    delivered: Task,
    early_wakes: u8,
    /// Only a search does.
    pub yields_after_calls: bool,
    /// How many steps the guest has been given. Only a search counts them.
    pub steps: usize,
    mode: Mode,
}

/// Which of a poll's options the search is offered.
#[derive(Debug, Clone)]
enum Mode {
    Plain,
    Reduced(Reduction),
    Guided(Guide),
}

impl World {
    pub fn new(timeline: Timeline, threads: usize, files: Files) -> Self {
        let (pool, (network, warmth)) = (Pool::new(threads, files), Default::default());
        Self {
            timeline,
            pool,
            network,
            warmth,
            snapshot: None,
            delivered: Task::NOTHING,
            early_wakes: 0,
            yields_after_calls: false,
            steps: 0,
            mode: Mode::Plain,
        }
    }

    /// Hashes all but the bounds on the readings, which it gives. `times` are the loop's.
    pub fn summarise(
        &mut self,
        state: &mut impl Hasher,
        times: Vec<Moment>,
        name: &impl Fn(Task) -> u128,
    ) -> &[i64] {
        self.pool.summarise(state, self.snapshot.is_some(), name);
        (&self.network, self.early_wakes).hash(state);
        self.snapshot.map(|snapshot| snapshot.summary()).hash(state);
        let (bounds, ranked) = self.settle(times);
        ranked.hash(state);
        bounds
    }

    /// As [`Timeline::settle`], with the loop's `times` and poll's own.
    pub fn settle(&mut self, mut times: Vec<Moment>) -> (&[i64], Vec<(u32, i64)>) {
        times.extend(self.snapshot.and_then(|snapshot| snapshot.sleep()).into_iter().flatten());
        self.timeline.settle(times)
    }

    /// A request that is still out as the process exits has been held up for as long as polls missed it.
    pub fn note_undelivered_trips(&mut self) {
        let mut trips: Vec<_> = self.pool.running().iter().collect();
        trips.sort_by_key(|trip| trip.finish);
        for trip in trips {
            self.timeline.mark(PointKind::Trip { start: trip.start, length: trip.length, was_awaited: true });
        }
    }

    /// The tasks of the unfinished `work` jobs.
    pub fn jobs(&self) -> impl Iterator<Item = Task> {
        self.pool.trips().iter().filter(|trip| matches!(trip.call(), Call::Work(_))).map(|trip| trip.task)
    }

    pub fn files(&self) -> &Files {
        &self.pool.files
    }

    fn depart(&mut self, departure: Departure) {
        self.timeline.note(|journal| journal.departures.push(departure));
    }

    /// An event that usually does not happen.
    fn happens(&mut self, departure: Departure, penalty: u64) -> bool {
        let happens = self.timeline.pick(0, &[0, penalty]) == 1;
        if happens {
            self.depart(departure);
        }
        happens
    }
}

impl Clock for World {
    type Time = Moment;

    fn read_clock(&mut self) -> Moment {
        self.timeline.read()
    }

    fn is_before(&mut self, first: Moment, second: Moment) -> bool {
        self.timeline.is_before(first, second)
    }
}

impl Host for World {
    type Queue = SortedQueue<Moment>;
    type File = OpenFile;

    fn network(&mut self) -> &mut impl Network {
        &mut self.network
    }

    fn submit(&mut self, request: Box<Request<OpenFile>>) {
        let task = self.timeline.scene.scheduling.unwrap_or(self.delivered);
        self.timeline.note(|journal| journal.add(Act::Submit(task)));
        if !request.has_begun() {
            self.look_for_conflicts(request.call());
        }
        self.pool.submit(*request, task, &mut self.timeline);
        self.lift_limit_if_it_binds();
    }

    fn perform(&mut self, request: Request<OpenFile>) -> Result<Reply, SystemError> {
        self.look_for_conflicts(request.call());
        loop {
            let contending = self.pool.contending(Some(request.call()));
            let Some(taken) = self.timeline.pick(0, &vec![0; 1 + contending.len()]).checked_sub(1) else {
                break;
            };
            self.depart(Departure::TouchesFile(self.pool.running()[contending[taken]].task));
            self.pool.make_one_call(contending[taken]);
        }
        if let Call::Work(job) = request.call() {
            self.timeline.spend(self.pool.files.length_of(job));
        }
        request.run_whole(&mut self.pool.files)
    }

    fn poll(&mut self, wait: Wait<Moment>, ready: &mut VecDeque<Event<OpenFile>>) {
        let news = std::mem::take(&mut self.network.news);
        let could_end_otherwise =
            !matches!(wait, Wait::Forever) || !self.pool.running().is_empty() || news.len() > 1;
        let mut verdicts = Vec::new();
        for (id, readiness) in news {
            let known = verdicts.iter().find(|&&(other, _)| other == id).map(|&(_, is_late)| is_late);
            let is_late =
                known.unwrap_or_else(|| could_end_otherwise && self.happens(Departure::SocketLate, 2 * MS));
            verdicts.push((id, is_late));
            if is_late {
                self.network.news.push((id, readiness))
            } else {
                ready.push_back(Event::Socket(id, readiness))
            }
        }
        self.pool.age();
        match &mut self.mode {
            Mode::Plain => {}
            Mode::Reduced(_) => self.look_for_oversleeping(wait),
            Mode::Guided(guide) => guide.start_poll(),
        }
        self.snapshot = Some(Snapshot::new(wait, &mut self.timeline));
    }

    fn next_ready(
        &mut self,
        ready: &mut VecDeque<Event<OpenFile>>,
        quiet: impl FnOnce() -> bool,
    ) -> Option<Event<OpenFile>> {
        self.continue_snapshot(ready, quiet())
    }

    fn wakes_early(&mut self) -> bool {
        let wakes = self.early_wakes < MOST_EARLY_WAKES && self.happens(Departure::WakesEarly, 0);
        self.early_wakes += u8::from(wakes);
        wakes
    }

    fn can_wake(&self) -> bool {
        !self.pool.running().is_empty() || !self.network.news.is_empty()
    }

    fn busy(&mut self, ms: u64) {
        self.timeline.busy(ms);
    }

    fn elapsed_ms(&mut self) -> f64 {
        self.timeline.elapsed_ms()
    }

    fn random(&mut self) -> f64 {
        unreachable!("the guest's link has the random numbers, so that they do not depend on the schedule")
    }

    fn spend(&mut self, activity: Activity) {
        self.timeline.scene.turn += u32::from(activity == Activity::Turn);
        self.timeline.spend(self.warmth.cost_of(activity));
    }
}
