//! A thread that runs JavaScript: its clock, its stalls and its poll.

mod poll;
mod sleep;

use std::cell::RefCell;
use std::os::fd::RawFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use crate::clock::Clock;
use crate::pool::{self, Owner, Submission, Times};
use crate::process::Process;
use crate::protocol::log::{Event, Level, Record};
use crate::protocol::plan::{Choice, Kind};
use crate::protocol::{MS, NEVER, SECOND, US, layout, mix};
use crate::sys;
use crate::watchers::Watchers;
use sleep::Sleeper;

/// What a job takes on the calm schedule.
const TRIP: u64 = 70 * US;
/// A reading this close to `uv_run`'s frame is Node's own, as it runs whichever timers are due. Any delay changes
/// how many of those there are. They lie about 500 bytes deep, and those that JavaScript asks for over 2,000.
const NATIVE_FRAMES: usize = 1024;
/// Later readings of the wall clock since a timer's are no choices, or a busy wait would be thousands.
const MOST_DATES: u32 = 8;
/// The clock follows the real one in a turn that has computed for this long and keeps reading it, and in any
/// that is very long. A loop that works until a deadline would otherwise hardly ever get there.
const LONG_COMPUTATION: u64 = 250 * MS;
const LONG_TURN: u64 = 4 * SECOND;
/// A collection also keeps reading the clock, but not for this many looks in a row.
const LOOKS_AT_A_WATCHER: u32 = 8;

thread_local! {
    static LOOP: RefCell<Option<SteeredLoop>> = const { RefCell::new(None) };
}

/// `None` on any other thread, and when this library's own work comes back to one of its hooks.
pub fn with_loop<T>(work: impl FnOnce(&mut SteeredLoop) -> T) -> Option<T> {
    LOOP.try_with(|own| own.try_borrow_mut().ok()?.as_mut().map(work)).ok()?
}

pub struct SteeredLoop {
    pub process: &'static Process,
    pub watchers: Watchers,
    /// Those that it has spawned, until they are seen to be steered or gone.
    children: Vec<u32>,
    name: u32,
    clock: Clock,
    owner: Arc<Owner>,
    sleeper: Sleeper,
    submitted: u32,
    descendants: u32,
    /// The time of the latest job that freed a thread.
    thread_freed: u64,
    has_jobs: bool,
    has_finished_job: bool,
    waits_for_helpers: u32,
    /// Where `uv_run` has its frame when it reads the clock. The stack grows down, and all else is deeper.
    frame_of_uv_run: Option<usize>,
    has_just_polled: bool,
    turn: Turn,
}

/// How long the running turn has really taken.
#[derive(Default)]
struct Turn {
    /// The real time of the next look, and the processor time at the first.
    next_look: u64,
    processor_time: Option<u64>,
    watched_looks: u32,
    /// The real time up to which the clock has followed.
    followed: Option<u64>,
}

impl SteeredLoop {
    /// Makes this thread a steered loop, if evloop agrees.
    pub fn start(process: &'static Process, wanted_name: u32) -> bool {
        let Some((sleeper, name)) = Sleeper::connect(process, wanted_name) else { return false };
        process.loops.fetch_add(1, SeqCst);
        let mut own = Self {
            process,
            watchers: Watchers::default(),
            children: Vec::new(),
            name,
            clock: Clock::starting_after(process.memory.get(layout::FRONTIER)),
            owner: Owner::new(),
            sleeper,
            submitted: 0,
            descendants: 0,
            thread_freed: 0,
            has_jobs: false,
            has_finished_job: false,
            waits_for_helpers: 0,
            frame_of_uv_run: None,
            has_just_polled: false,
            turn: Turn::default(),
        };
        own.begin_turn();
        LOOP.set(Some(own));
        true
    }

    /// The name for a thread or a process that this loop starts.
    pub fn name_descendant(&mut self, is_process: bool) -> u32 {
        self.sleeper.is_alone = false;
        // Whether Node starts a thread of its own, as for the inspector, must not rename a process.
        self.descendants = self.descendants.wrapping_add(if is_process { 1 } else { 1 << 16 });
        let number = self.descendants & if is_process { 0xFFFF } else { !0xFFFF };
        self.publish();
        mix([self.name.into(), number.into()]) as u32
    }

    pub fn now(&self) -> u64 {
        self.clock.now()
    }

    pub fn add_child(&mut self, pid: u32) {
        self.children.push(pid);
    }

    /// libuv's clock. `frame` is an address in the caller's stack frame.
    pub fn read_loop_clock(&mut self, frame: usize) -> u64 {
        if std::mem::take(&mut self.has_just_polled) {
            self.frame_of_uv_run.get_or_insert(frame);
            return self.clock.now();
        }
        self.follow_long_turn();
        if let Some(highest) = self.frame_of_uv_run.filter(|&highest| frame + NATIVE_FRAMES > highest) {
            self.frame_of_uv_run = Some(highest.max(frame));
            let place = self.clock.next_place();
            self.stall(Kind::Stall, place);
        } else {
            let place = self.clock.next_timer_reading();
            self.stall(Kind::Stall, place);
            self.clock.note_timer_reading();
        }
        self.publish();
        self.clock.now()
    }

    pub fn read_fine_clock(&mut self, frame: usize) -> u64 {
        self.follow_long_turn();
        self.reading(|clock| clock.read_fine(frame))
    }

    /// `date_frame` is that of the call, if `Date` may have made it.
    pub fn read_wall_clock(&mut self, date_frame: Option<usize>) -> u64 {
        self.follow_long_turn();
        if let Some(frame) = date_frame {
            self.clock.note_date_reading(frame);
            let place = self.clock.next_date();
            if place.1 <= MOST_DATES {
                self.stall(Kind::StallAtDate, place);
            }
        }
        self.reading(Clock::read_wall) + self.process.memory.get(layout::WALL_OFFSET)
    }

    /// Jobs go on during a busy wait.
    fn reading(&mut self, read: impl FnOnce(&mut Clock) -> u64) -> u64 {
        let heard = self.process.heard.load(SeqCst);
        if heard > self.clock.now() {
            self.process.memory.note(layout::Outside::Child);
            self.clock.drift_to(heard);
        }
        let (before, reading) = (self.clock.now(), read(&mut self.clock));
        if self.clock.now() / (100 * US) != before / (100 * US) {
            self.run_due_jobs();
        }
        // Whatever has moved the clock, the program can now pass this time on, as in a file.
        self.publish();
        reading
    }

    fn begin_turn(&mut self) {
        let now = sys::real_time();
        self.clock.begin_turn();
        self.owner.last_poll.store(now, SeqCst);
        self.turn = Turn { next_look: now + 10 * MS, ..Turn::default() };
        self.publish();
    }

    fn follow_long_turn(&mut self) {
        self.follow_skips(NEVER);
        let now = sys::real_time();
        if let Some(followed) = &mut self.turn.followed {
            self.clock.drift_to(self.clock.now() + (now - std::mem::replace(followed, now)));
        } else if now >= self.turn.next_look && !self.process.is_debugged {
            let used = sys::processor_time(self.owner.thread);
            let has_computed = used - *self.turn.processor_time.get_or_insert(used) > LONG_COMPUTATION;
            self.turn.watched_looks = if self.clock.is_watched() { self.turn.watched_looks + 1 } else { 0 };
            let is_long = (has_computed && self.turn.watched_looks >= LOOKS_AT_A_WATCHER)
                || now - self.owner.last_poll.load(SeqCst) > LONG_TURN;
            (self.turn.next_look, self.turn.followed) = (now + 10 * MS, is_long.then_some(now));
            if is_long {
                self.process.memory.note(layout::Outside::Turn);
            }
        }
    }

    fn publish(&self) {
        if self.process.latest.fetch_max(self.clock.now(), SeqCst) < self.clock.now() {
            self.process.memory.word(layout::FRONTIER).fetch_max(self.clock.now(), SeqCst);
        }
    }

    fn chooser(&self) -> Chooser {
        Chooser { process: self.process, thread: self.name, now: self.clock.now() }
    }

    pub fn log(&self, event: Event, text: &[u8]) {
        self.chooser().log(Level::Everything, event, text);
    }

    fn stall(&mut self, kind: Kind, place: (u32, u32)) {
        let length = self.chooser().delay(kind, place);
        if length > 0 {
            self.pass_time_unseen(length);
            self.clock.advance_to(self.clock.now() + length);
            self.publish();
            self.run_due_jobs();
        }
    }

    /// With libuv's queue locked.
    pub fn submit_job(&mut self) {
        (self.submitted, self.has_jobs) = (self.submitted.wrapping_add(1), true);
        self.log(Event::Submitted(self.submitted), &[]);
        pool::submit(Submission {
            owner: Arc::clone(&self.owner),
            number: self.submitted,
            time: self.clock.now(),
        });
    }

    pub fn stall_after_submitting(&mut self) {
        self.stall(Kind::StallAtSubmit, (self.submitted, 0));
    }

    /// Gives the time at which the next is due.
    fn run_due_jobs(&mut self) -> u64 {
        if !self.has_jobs {
            return NEVER;
        }
        let was_attentive = self.owner.is_attentive.swap(true, SeqCst);
        let next = loop {
            let (chooser, thread_freed) = (self.chooser(), self.thread_freed);
            let next = pool::schedule(&self.owner, |submission| {
                let [waits, takes] =
                    [Kind::JobWaits, Kind::JobTakes].map(|kind| chooser.delay(kind, (submission.number, 0)));
                let effect = submission.time.max(thread_freed) + TRIP + waits;
                Times { effect, end: effect + takes }
            });
            let Some(due) = next.filter(|&due| due <= self.clock.now()) else { break next };
            self.publish();
            if let Some(number) = pool::advance(&self.owner, self.clock.now()) {
                (self.thread_freed, self.has_finished_job) = (due, true);
                self.log(Event::Delivered(chooser.choice(Kind::JobTakes, (number, 0))), &[]);
            }
        };
        self.owner.is_attentive.store(was_attentive, SeqCst);
        next.unwrap_or(NEVER)
    }

    pub fn watch(&mut self, epoll: RawFd, fd: RawFd, interest: sys::EpollEvent) {
        let (inode, source) = crate::descriptors::identify(self.process.memory, fd);
        self.watchers.add(epoll, fd, interest, inode, source);
    }
}

impl Drop for SteeredLoop {
    fn drop(&mut self) {
        if crate::process::steered().is_some() {
            self.publish();
            self.process.loops.fetch_sub(1, SeqCst);
            pool::release(Some(&self.owner));
        }
    }
}

/// Asks the plan, and logs its answers.
#[derive(Clone, Copy)]
struct Chooser {
    process: &'static Process,
    thread: u32,
    now: u64,
}

impl Chooser {
    fn choice(self, kind: Kind, (major, minor): (u32, u32)) -> Choice {
        Choice { thread: self.thread, kind, major, minor }
    }

    fn delay(self, kind: Kind, place: (u32, u32)) -> u64 {
        let choice = self.choice(kind, place);
        let delay = self.process.plan.delay(choice);
        self.log(Level::Choices, Event::Chose(choice, delay), &[]);
        u64::from(delay) * US
    }

    fn log(self, level: Level, event: Event, text: &[u8]) {
        if self.process.logs(level) {
            let time = self.now - self.process.memory.get(layout::START);
            let record = Record { thread: self.thread, time, event, text: text.to_vec() };
            self.process.memory.log(&record, matches!(event, Event::Chose(_, 1..)));
        }
    }
}
