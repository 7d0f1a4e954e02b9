//! A host with no waiting and no side effects. Time passes by a table of costs.
//!
//! Without a seed it takes the schedule that Node usually takes. A seed makes a machine that is
//! faster or slower, and that stalls now and then.

pub(crate) mod costs;
mod disk;
mod files;
mod input;
mod network;
mod spin;
mod tree;

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering::Relaxed;

use crate::event_loop::{
    Activity, Call, Clock, Event, Host, Network, Reply, Request, SystemError, Wait, Wheel,
};
use costs::{MS, Warmth};
pub(crate) use files::{Files, OpenFile};
pub(crate) use network::Loopback;
pub(crate) use spin::Spin;

type PoolRequest = Box<Request<OpenFile>>;

pub(crate) struct SimulatedHost {
    /// In microseconds, as are all times here but the loop's.
    now: u64,
    /// When the wall clock showed zero.
    wall_zero: u64,
    warmth: Warmth,
    jitter: Option<fastrand::Rng>,
    /// Where in its last millisecond a sleep ends.
    waking: Option<fastrand::Rng>,
    random: fastrand::Rng,
    /// When each worker is next free.
    workers: Vec<u64>,
    /// By when they finish, then by when they were submitted.
    running: BTreeMap<(u64, u64), PoolRequest>,
    submitted: u64,
    files: Files,
    network: Loopback,
    spin: Spin,
}

/// What a program gets when it asks for random numbers.
pub(crate) fn random_numbers(seed: Option<u64>) -> fastrand::Rng {
    fastrand::Rng::with_seed(!seed.unwrap_or(0))
}

impl SimulatedHost {
    pub fn new(threads: usize, seed: Option<u64>, files: Files) -> Self {
        let mut jitter = seed.map(fastrand::Rng::with_seed);
        let [start, wall_start] =
            [costs::START, costs::WALL_START].map(|usual| jitter.as_mut().map_or(usual, |rng| rng.u64(..MS)));
        Self {
            now: MS + start,
            wall_zero: MS + start - wall_start,
            warmth: Warmth::default(),
            jitter,
            waking: seed.map(|seed| fastrand::Rng::with_seed(seed.rotate_left(32) ^ 1)),
            random: random_numbers(seed),
            workers: vec![0; threads],
            running: BTreeMap::new(),
            submitted: 0,
            spin: Spin::default(),
            network: Loopback::default(),
            files,
        }
    }

    /// libuv counts whole milliseconds. So a sleep that is broken and resumed can end as soon as its last
    /// one begins, and a timer then fires early by a finer clock.
    fn end_of_sleep(&mut self, ms: u64) -> u64 {
        let end = self.now + ms * MS;
        let early = self.waking.as_mut().map(|rng| if rng.u8(..4) == 0 { rng.u64(..=end % MS) } else { 0 });
        end - early.unwrap_or(0)
    }

    /// How long something that usually takes `cost` takes this time.
    fn vary(&mut self, cost: u64) -> u64 {
        let Some(rng) = &mut self.jitter else { return cost };
        match rng.u32(..64) {
            0 => cost + rng.u64(..20 * MS),
            1..=5 => cost + rng.u64(..3 * MS),
            6..=21 => rng.u64(..=cost / 8) + 1,
            _ => rng.u64(cost / 2..=cost * 2) + 1,
        }
    }
}

impl Clock for SimulatedHost {
    type Time = u64;

    fn read_clock(&mut self) -> u64 {
        self.now / MS
    }

    fn is_before(&mut self, first: u64, second: u64) -> bool {
        first < second
    }
}

impl Host for SimulatedHost {
    type Queue = Wheel;
    type File = OpenFile;

    fn network(&mut self) -> &mut impl Network {
        &mut self.network
    }

    fn perform(&mut self, request: Request<OpenFile>) -> Result<Reply, SystemError> {
        if let Call::Work(job) = request.call() {
            self.now += self.files.length_of(job);
        }
        request.run_whole(&mut self.files)
    }

    fn submit(&mut self, mut job: PoolRequest) {
        let computing = if let Call::Work(job) = job.call() { self.files.length_of(job) } else { 0 };
        job.count_result();
        let length = self.vary(costs::TRIP) + computing;
        if let Some(free_at) = self.workers.iter_mut().min() {
            *free_at = self.now.max(*free_at) + length;
            self.submitted += 1;
            self.running.insert((*free_at, self.submitted), job);
        }
    }

    fn poll(&mut self, wait: Wait<u64>, ready: &mut VecDeque<Event<OpenFile>>) {
        let deadline = match wait {
            _ if !self.network.news.is_empty() => Some(self.now),
            Wait::No => Some(self.now),
            Wait::Timed { wake, loop_time } => Some(self.end_of_sleep(wake.saturating_sub(loop_time))),
            Wait::Forever => None,
        };
        let first_finish = self.running.keys().next().map(|&(finish, _)| finish);
        self.now = deadline.into_iter().chain(first_finish).min().unwrap_or(0).max(self.now);
        while let Some(first) = self.running.first_entry().filter(|first| first.key().0 <= self.now) {
            let mut job = first.remove();
            job.run_trip(&mut self.files);
            ready.push_back(Event::Trip(job));
        }
        ready.extend(self.network.news.drain(..).map(|(id, readiness)| Event::Socket(id, readiness)));
    }

    fn bytes(&self) -> usize {
        self.files.bytes() + self.network.unread_bytes
    }

    fn can_wake(&self) -> bool {
        !self.running.is_empty() || !self.network.news.is_empty()
    }

    fn busy(&mut self, ms: u64) {
        // Far beyond any run, and far enough from overflow for every later step.
        const END_OF_TIME: u64 = u64::MAX / 4;
        let end_ms = ((self.now - self.wall_zero) / MS).saturating_add(ms);
        self.now = self.now.max(end_ms.saturating_mul(MS).min(END_OF_TIME) + self.wall_zero);
    }

    fn elapsed_ms(&mut self) -> f64 {
        (self.now - self.wall_zero) as f64 / MS as f64
    }

    fn read_wall_clock(&mut self) -> f64 {
        self.files.varying.clock.store(true, Relaxed);
        if self.spin.should_advance() {
            self.busy(1);
        }
        self.elapsed_ms()
    }

    fn random(&mut self) -> f64 {
        self.files.varying.random.store(true, Relaxed);
        self.random.f64()
    }

    fn continue_from(&mut self, time: u64) {
        self.now += time * MS;
    }

    fn spend(&mut self, activity: Activity) {
        self.spin.note(activity);
        let cost = self.warmth.cost_of(activity);
        self.now += self.vary(cost);
    }
}
