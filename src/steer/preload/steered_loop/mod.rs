//! A thread that runs JavaScript: its readings of the clock, its stalls and its jobs.

mod choices;
mod date;
mod extra_turn;
mod long_turn;
mod pieces;
mod poll;
mod position;
mod turn;

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::clock::Clock;
use crate::descriptors::Source;
use crate::origins::Origins;
use crate::owner::Owner;
use crate::process::{self, Process};
use crate::protocol::log::{Event, Level};
use crate::protocol::message::{Message, Unknown};
use crate::protocol::plan::Kind;
use crate::protocol::timing::{CONTENDED_STEP, MOST_DATES};
use crate::protocol::{NEVER, US, mix};
use crate::sys::{self, Fd, sockets};
use crate::watchers::Watchers;
use crate::{descriptors, jobs, touched};
use extra_turn::ExtraTurn;
use long_turn::LongTurn;
use pieces::Pieces;
use position::Position;
use turn::Lease;

/// During a busy wait, jobs go on each time that the clock passes a multiple of this.
const RUN_JOBS_EVERY: u64 = 100 * US;

pub struct SteeredLoop {
    pub process: &'static Process,
    pub watchers: Watchers,
    pub origins: Origins,
    name: u32,
    clock: Clock,
    owner: Arc<Owner>,
    lease: Lease,
    long_turn: LongTurn,
    submitted: u32,
    descendants: u32,
    messages: u32,
    waits_for_helpers: u32,
    has_just_polled: bool,
    has_posted: bool,
    /// The reading that a worker makes as it sets its loop up is no choice.
    is_setting_up: bool,
    is_worker: bool,
    extra_turn: ExtraTurn,
    pieces: Pieces,
    position: Position,
    /// For each scope that has set the date, what its wall clock adds to the monotonic one.
    wall_offsets: BTreeMap<u32, u64>,
}

/// Tells evloop of a new loop, or that there will be none. Gives the socket for that loop.
pub fn announce(process: &Process, name: u32, is_worker: bool, unknown: Option<Unknown>) -> Option<Fd> {
    let socket = sockets::connect(&process.memory.socket_name())?;
    unknown.inspect(|&unknown| sockets::send(socket, &Message::Unknown(unknown).encode(), None));
    if unknown.is_some_and(|unknown| !unknown.is_steered) {
        sys::close(socket);
        return None;
    }
    sockets::send(socket, &Message::Hello { name, is_worker }.encode(), None);
    Some(socket)
}

impl SteeredLoop {
    /// Returns with its first turn, or with `None` if the run has ended.
    pub fn start(process: &'static Process, socket: Fd, is_worker: bool) -> Option<Self> {
        let mut own = Self {
            process,
            watchers: Watchers::default(),
            origins: Origins::default(),
            name: 0,
            clock: Clock::default(),
            owner: Owner::new(socket),
            lease: Lease::default(),
            long_turn: LongTurn::default(),
            submitted: 0,
            descendants: 0,
            messages: 0,
            waits_for_helpers: 0,
            has_just_polled: false,
            has_posted: false,
            is_setting_up: is_worker,
            is_worker,
            extra_turn: ExtraTurn::new(is_worker),
            pieces: Pieces::default(),
            position: Position::default(),
            wall_offsets: BTreeMap::new(),
        };
        // The program that this one has replaced had the same id.
        _ = process.memory.turn.compare_exchange(own.owner.thread, 0, SeqCst, SeqCst);
        own.enter(|own| own.begin_turn());
        let scope = if is_worker { process.memory.scope_handed_to(own.name) } else { process.scope };
        own.origins = Origins::new(scope.map(|scope| (scope, own.name)));
        (own.clock.now() != 0).then_some(own)
    }

    /// Does the work of a hook. A loop that has been overtaken first waits for its turn.
    pub fn enter<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (memory, thread) = (self.process.memory, self.owner.thread);
        memory.mark_thread(thread, self.process.pid, true);
        memory.calls.store(memory.calls.load(Relaxed).wrapping_add(1), Relaxed);
        if memory.turn.load(SeqCst) != thread {
            self.regain_turn();
        }
        let result = work(self);
        memory.mark_thread(thread, self.process.pid, false);
        result
    }

    /// The name for a thread or a process that this loop starts.
    pub fn name_descendant(&mut self, is_process: bool) -> u32 {
        // Whether Node starts a thread of its own, as for the inspector, must not rename a process.
        self.descendants = self.descendants.wrapping_add(if is_process { 1 } else { 1 << 16 });
        let number = self.descendants & if is_process { 0xFFFF } else { !0xFFFF };
        let Some((scope, name)) = self.origins.descendant() else {
            return mix([self.name.into(), number.into()]) as u32;
        };
        self.process.memory.hand_down(scope, name);
        name
    }

    /// It has started a worker.
    pub fn note_company(&mut self) {
        self.extra_turn.is_hidden = true;
    }

    fn has_spawned(&self) -> bool {
        self.descendants & 0xFFFF != 0
    }

    pub fn now(&self) -> u64 {
        self.clock.now()
    }

    /// libuv's clock. `frame` is an address in the caller's stack frame.
    pub fn read_loop_clock(&mut self, frame: usize) -> u64 {
        if core::mem::take(&mut self.has_just_polled) {
            self.clock.note_reading_after_poll(frame);
        } else if !core::mem::take(&mut self.is_setting_up) {
            self.follow_long_turn();
            let is_for_a_timer = self.clock.is_for_a_timer(frame);
            if self.extra_turn.covers_reading(is_for_a_timer) {
                return self.clock.now();
            }
            self.position.note_reading(frame);
            let place =
                if is_for_a_timer { self.clock.next_timer_reading() } else { self.clock.next_place() };
            self.stall(Kind::Stall, place, |_| None);
            self.catch_up();
            if is_for_a_timer {
                self.clock.note_timer_reading();
            }
        }
        let reading = self.clock.now();
        self.extra_turn.loop_time = reading;
        self.start_new_timer();
        reading
    }

    pub fn read_fine_clock(&mut self, frame: usize) -> u64 {
        self.follow_long_turn();
        self.busy_step(|clock| clock.note_fine_reading(frame));
        self.process.memory.clock.distinct(self.clock.now())
    }

    /// `date_frame` is that of the call, if `Date` may have made it.
    pub fn read_wall_clock(&mut self, date_frame: Option<usize>) -> u64 {
        self.follow_long_turn();
        if let Some(frame) = date_frame {
            self.clock.note_date_reading(frame);
            let place = self.clock.next_date();
            if place.1 <= MOST_DATES || self.process.plan.is_by_test {
                self.stall(Kind::StallAtDate, place, Origins::date);
            }
        }
        self.busy_step(Clock::note_wall_reading);
        self.process.memory.wall_time(self.clock.now())
    }

    /// A loop that asks about one path again and again waits for a job or another process, so time must pass.
    pub fn note_look_at(&mut self, path: &[u8]) {
        if self.clock.is_repeating(mix(path.iter().map(|&byte| byte.into()))) {
            self.busy_step(|clock| clock.drift_to(clock.now() + CONTENDED_STEP));
        }
    }

    fn busy_step(&mut self, step: impl FnOnce(&mut Clock)) {
        let before = self.clock.now();
        step(&mut self.clock);
        if self.clock.now() > before && self.lease.is_contended_at(self.clock.now()) {
            // It lands just after each millisecond begins, as the small steps do.
            self.clock.advance_to((before + 1).next_multiple_of(CONTENDED_STEP) + US);
        }
        self.catch_up();
        if self.clock.now() / RUN_JOBS_EVERY != before / RUN_JOBS_EVERY {
            self.run_due_jobs();
        }
    }

    /// The thread has really slept, and so it must be at least this late.
    pub fn note_sleep_until(&mut self, time: u64) {
        self.busy_step(|clock| clock.advance_to(time));
    }

    fn stall_before_a_message(&mut self) -> bool {
        (self.messages, self.extra_turn.has_news) = (self.messages.wrapping_add(1), true);
        self.stall(Kind::Message, (self.messages, 0), Origins::message)
    }

    /// With libuv's queue locked, so it must not wait.
    pub fn submit_job(&mut self) {
        self.submitted = self.submitted.wrapping_add(1);
        self.origins.submit_job(self.submitted);
        jobs::submit(Some(&self.owner), self.submitted, self.clock.now());
    }

    pub fn stall_after_submitting(&mut self) {
        let job = self.submitted;
        self.stall(Kind::StallAtSubmit, (job, 0), |origins| origins.job(Kind::StallAtSubmit, job));
    }

    /// Gives the time at which the next is due.
    fn run_due_jobs(&mut self) -> u64 {
        while self.submitted != 0 {
            let (chooser, mut pool) = (self.chooser(), jobs::settled());
            pool.time_jobs(&self.owner, |job| {
                [Kind::JobWaits, Kind::JobTakes]
                    .map(|kind| chooser.delay(chooser.choice(kind, (job, 0), || self.origins.job(kind, job))))
            });
            match pool.next_due(&self.owner) {
                Some((due, id)) if due <= chooser.now => {
                    let job =
                        pool.job(id).and_then(|job| self.origins.job(Kind::JobWaits, job.submission.number));
                    let (heard_of, path) =
                        (jobs::advance(pool, id, &self.owner, chooser.now), touched::take());
                    if let Some(job) = job.filter(|_| !path.is_empty()) {
                        chooser.log(Level::Choices, Event::Touched(job), &path);
                    }
                    if let Some(number) = heard_of {
                        self.extra_turn.has_news = true;
                        self.origins.forget_job(number);
                    }
                }
                next => return next.map_or(NEVER, |(due, _)| due),
            }
        }
        NEVER
    }

    /// If it is the user's, its test keeps the real date.
    pub fn note_talk_to_the_outside(&self, fd: Fd) {
        self.origins.stream(fd).inspect(|origin| self.process.memory.note_talk_to_the_outside(origin.scope));
    }

    pub fn watch(&mut self, epoll: Fd, fd: Fd, interest: sys::EpollEvent) {
        let (inode, source) = descriptors::identify(self.process.memory, fd);
        self.extra_turn.is_hidden |= source == Source::Relative;
        self.watchers.add(epoll, fd, interest, inode, source);
    }
}

impl Drop for SteeredLoop {
    fn drop(&mut self) {
        jobs::release(Some(&self.owner));
        if process::steered().is_some() {
            drop(jobs::settled());
        }
        // A child between `fork` and `exec` may have the socket too, and then closing it would say nothing.
        sockets::send(self.owner.socket, &Message::End.encode(), None);
        sys::close(self.owner.socket);
    }
}
