//! The thread pool of a search. Any of the requests that have a thread can be the next to finish.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use super::journal::PointKind;
use super::timeline::Timeline;
use crate::event_loop::{Call, Request, Task};
use crate::explore::fingerprint;
use crate::host::{Files, OpenFile, costs};

/// As many as follow the `open` of a small file's read.
const MOST_TRIPS_AHEAD: usize = 3;

#[derive(Debug, Clone)]
pub(super) struct Trip {
    request: Arc<Request<OpenFile>>,
    fingerprint: u128,
    pub task: Task,
    /// It has made all its system calls, and has yet to be delivered.
    has_run: bool,
    trips_after: OnceLock<usize>,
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
}

impl Pool {
    pub fn new(threads: usize, files: Files) -> Self {
        Self { trips: Vec::new(), threads, files }
    }

    pub fn running(&self) -> &[Trip] {
        &self.trips[..self.trips.len().min(self.threads)]
    }

    pub fn submit(&mut self, request: Request<OpenFile>, task: Task, timeline: &mut Timeline) {
        let length =
            costs::TRIP + if let Call::Work(job) = request.call() { self.files.length_of(job) } else { 0 };
        let (fingerprint, request) = (fingerprint(|state| request.hash(state)), Arc::new(request));
        self.trips.push(Trip {
            request,
            fingerprint,
            task,
            has_run: false,
            trips_after: OnceLock::new(),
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

    pub fn independent_requests(&self) -> Option<Vec<Task>> {
        let conflicts = |(index, trip): (usize, &Trip)| {
            self.trips[..index]
                .iter()
                .any(|other| self.files.conflict(trip.request.call(), other.request.call()))
        };
        (!self.trips.iter().enumerate().any(conflicts))
            .then(|| self.trips.iter().map(|trip| trip.task).collect())
    }

    /// How many more its request needs, up to `MOST_TRIPS_AHEAD`, if the result depends on no other request.
    /// It tries them on copies.
    pub fn trips_after(&self, index: usize) -> usize {
        let trip = &self.trips[index];
        *trip.trips_after.get_or_init(|| {
            let (mut request, mut files) = (Request::clone(&trip.request), self.files.clone());
            let goes_on = |_: &usize| {
                request.run_trip(&mut files);
                !request.is_done()
            };
            (0..MOST_TRIPS_AHEAD).take_while(goes_on).count()
        })
    }

    pub fn has_waiting_trips(&self) -> bool {
        self.trips.len() > self.threads
    }

    pub fn only_closes(&self, index: usize) -> bool {
        self.trips[index].request.only_closes()
    }

    /// Whether its next system call ends a round trip, but not the request.
    pub fn call_ends_inner_trip(&self, index: usize) -> bool {
        let mut request = Request::clone(&self.trips[index].request);
        request.run_part_of_trip(&mut self.files.clone()) && !request.is_done()
    }

    pub fn make_one_call(&mut self, index: usize) {
        let trip = &mut self.trips[index];
        trip.has_run = Arc::make_mut(&mut trip.request).run_part_of_trip(&mut self.files);
        trip.fingerprint = fingerprint(|state| trip.request.hash(state));
    }

    pub fn finish(&mut self, index: usize, timeline: &mut Timeline) -> Box<Request<OpenFile>> {
        let trip = self.trips.remove(index);
        let mut request = Box::new(Arc::unwrap_or_clone(trip.request));
        if !trip.has_run {
            request.run_trip(&mut self.files);
        }
        self.give_thread(self.threads - 1, trip.finish, timeline);
        request
    }

    /// The order among those that have a thread makes no difference.
    pub fn summarise(&self, state: &mut impl Hasher, in_snapshot: bool) {
        let summary = |trip: &Trip| {
            trip.fingerprint ^ u128::from(trip.has_run) ^ (u128::from(trip.is_fresh && in_snapshot) << 1)
        };
        let (running, waiting) = self.trips.split_at(self.running().len());
        running.iter().map(summary).fold(0, u128::wrapping_add).hash(state);
        waiting.iter().for_each(|trip| summary(trip).hash(state));
        self.files.hash(state);
    }
}
