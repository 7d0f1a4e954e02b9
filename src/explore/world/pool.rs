//! The thread pool of a search. Any of the requests that have a thread can be the next to finish.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::journal::PointKind;
use super::reduction::SharedPaths;
use super::timeline::Timeline;
use crate::event_loop::{Call, Request, Task, fingerprint};
use crate::host::{Files, OpenFile, costs};

/// One more than follow the `open` of a small file's read.
const MOST_TRIPS_AHEAD: u8 = 4;

#[derive(Debug, Clone)]
pub(super) struct Trip {
    request: Arc<Request<OpenFile>>,
    fingerprint: u128,
    pub task: Task,
    /// It has made all its system calls, and has yet to be delivered.
    has_run: bool,
    /// How many more its request needs, up to `MOST_TRIPS_AHEAD`. It is 0 unless its path is known not to be shared.
    pub trips_after: u8,
    /// It was submitted after poll took its snapshot.
    pub is_fresh: bool,
    pub length: u64,
    /// The point at which it got a thread, and when it would usually finish.
    pub start: u32,
    pub finish: u64,
}

#[derive(Debug, Clone)]
pub(super) struct Pool {
    /// Oldest first.
    trips: Vec<Trip>,
    threads: usize,
    pub files: Files,
    /// `None` if no trip is to be taken for independent.
    pub shared_paths: Option<SharedPaths>,
    /// `trips_after` of the trip that was delivered last.
    trips_after_latest: u8,
}

impl Trip {
    /// Whether delivering it touches neither the program nor a file that anything else touches.
    pub fn is_independent(&self) -> bool {
        if self.has_run { !self.request.is_done() } else { self.trips_after > 0 }
    }

    pub fn call(&self) -> &Call {
        self.request.call()
    }
}

impl Pool {
    pub fn new(threads: usize, files: Files) -> Self {
        Self { trips: Vec::new(), threads, files, shared_paths: None, trips_after_latest: 0 }
    }

    pub fn trips(&self) -> &[Trip] {
        &self.trips
    }

    pub fn running(&self) -> &[Trip] {
        &self.trips[..self.trips.len().min(self.threads)]
    }

    pub fn submit(&mut self, request: Request<OpenFile>, task: Task, timeline: &mut Timeline) {
        let length =
            costs::TRIP + if let Call::Work(job) = request.call() { self.files.length_of(job) } else { 0 };
        let trips_after = self.count_trips_after(&request);
        let (fingerprint, request) = (fingerprint(|state| request.hash(state)), Arc::new(request));
        self.trips.push(Trip {
            request,
            fingerprint,
            task,
            has_run: false,
            trips_after,
            is_fresh: true,
            length,
            start: 0,
            finish: 0,
        });
        if self.trips.len() <= self.threads {
            self.give_thread(self.trips.len() - 1, timeline.now, timeline);
        }
    }

    fn give_thread(&mut self, index: usize, when: u64, timeline: &mut Timeline) {
        if let Some(trip) = self.trips.get_mut(index) {
            (trip.start, trip.finish) = (timeline.mark(PointKind::TripStart), when + trip.length);
        }
    }

    pub fn age(&mut self) {
        self.trips.iter_mut().for_each(|trip| trip.is_fresh = false);
    }

    /// Those that can make their next system call now, where it matters whether that is before `call`
    /// or before another request's.
    pub fn contending(&self, call: Option<&Call>) -> Vec<usize> {
        let others = move |own: usize| {
            let others =
                self.running().iter().enumerate().filter(move |&(index, trip)| index != own && !trip.has_run);
            others.map(|(_, trip)| trip.request.call()).chain(call)
        };
        let contends = move |&(index, trip): &(usize, &Trip)| {
            !trip.has_run && others(index).any(|other| self.files.conflict(trip.request.call(), other))
        };
        self.running().iter().enumerate().filter(contends).map(|(index, _)| index).collect()
    }

    /// Whether the trip's next system call and another request's both do more than close a file, and conflict.
    pub fn races_with_another(&self, index: usize) -> bool {
        let has_effect = |trip: &Trip| !trip.has_run && !trip.request.only_closes();
        let mut others = self.running().iter().enumerate().filter(|&(other, _)| other != index);
        let own = &self.trips[index];
        has_effect(own)
            && others.any(|(_, trip)| has_effect(trip) && self.files.conflict(own.call(), trip.call()))
    }

    /// It tries them on copies.
    fn count_trips_after(&self, request: &Request<OpenFile>) -> u8 {
        let (Call::Read { path, .. } | Call::Write { path, .. }) = request.call() else { return 0 };
        if request.only_closes() || self.shared_paths.as_ref().is_none_or(|shared| shared.contains(path)) {
            return 0;
        }
        if request.has_begun() && (1..MOST_TRIPS_AHEAD).contains(&self.trips_after_latest) {
            return self.trips_after_latest - 1;
        }
        let (mut request, mut files) = (request.clone(), self.files.clone());
        let goes_on = |_: &u8| {
            request.run_trip(&mut files);
            !request.is_done()
        };
        (0..MOST_TRIPS_AHEAD).take_while(goes_on).count() as u8
    }

    pub fn has_waiting_trips(&self) -> bool {
        self.trips.len() > self.threads
    }

    /// Whether some request has had, or is about to have, a trip that is not its last.
    pub fn has_inner_trips(&self) -> bool {
        self.trips.iter().any(|trip| trip.trips_after > 0 || trip.request.has_begun())
    }

    pub fn is_unlimited(&self) -> bool {
        self.threads == usize::MAX
    }

    /// Gives every request a thread, now and from now on.
    pub fn lift_limit(&mut self, timeline: &mut Timeline) {
        let waiting = std::mem::replace(&mut self.threads, usize::MAX)..self.trips.len();
        waiting.for_each(|index| self.give_thread(index, timeline.now, timeline));
    }

    pub fn make_one_call(&mut self, index: usize) {
        let trip = &mut self.trips[index];
        trip.has_run = Arc::make_mut(&mut trip.request).run_part_of_trip(&mut self.files);
        trip.fingerprint = fingerprint(|state| trip.request.hash(state));
    }

    pub fn finish(&mut self, index: usize, timeline: &mut Timeline) -> Box<Request<OpenFile>> {
        let trip = self.trips.remove(index);
        self.trips_after_latest = trip.trips_after;
        let mut request = Box::new(Arc::unwrap_or_clone(trip.request));
        if !trip.has_run {
            request.run_trip(&mut self.files);
        }
        self.give_thread(self.threads - 1, trip.finish, timeline);
        request
    }

    /// The order among those that have a thread makes no difference.
    pub fn summarise(&self, state: &mut impl Hasher, in_snapshot: bool, name: &impl Fn(Task) -> u128) {
        let summary = |trip: &Trip| {
            let flags = u128::from(trip.has_run) | u128::from(trip.is_fresh && in_snapshot) << 1;
            xxh3_128([trip.fingerprint ^ flags, name(trip.task)].map(u128::to_le_bytes).as_flattened())
        };
        let (running, waiting) = self.trips.split_at(self.running().len());
        running.iter().map(summary).fold(0, u128::wrapping_add).hash(state);
        waiting.iter().for_each(|trip| summary(trip).hash(state));
        (&self.files, self.is_unlimited()).hash(state);
    }
}
