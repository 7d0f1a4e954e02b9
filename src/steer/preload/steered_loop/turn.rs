//! Passing time. Within its lease a loop just moves the clock. For anything more it gives up the turn, and evloop
//! hands that back when the loop is due or has been woken.

use core::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::SteeredLoop;
use crate::descriptors::Source;
use crate::owner::{MESSAGED, NOT_SIGNALLED};
use crate::protocol::memory::Outside;
use crate::protocol::message::{EndsBy, Message, Turn, Wait};
use crate::protocol::timing::QUANTUM;
use crate::protocol::{HORIZON, MS, US};
use crate::sys::{self, Fd, sockets};
use crate::{descriptors, jobs, process, threads};

/// A loop that waits on a condition keeps the turn while another thread of its process runs, but no longer than this.
const LONGEST_HELP: u64 = 250 * MS;
const LOOK_AT_THREADS_EVERY: u64 = 200 * US;
/// One look can miss work that passes between threads.
const LOOKS_AT_A_BLOCKED_THREAD: u32 = 50;

#[derive(Default)]
pub(super) struct Lease {
    from: u64,
    until: u64,
    is_alone: bool,
    waits: u32,
    /// The poll that evloop has a copy of.
    epoll: Option<Fd>,
}

impl Lease {
    /// Whether it has run out at once, because another loop is in a busy wait too.
    pub fn is_contended_at(&self, time: u64) -> bool {
        time > self.until && self.until <= self.from + US
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sleep {
    /// Nothing ends it early.
    Stall,
    OnACondition,
    InPoll(Fd),
}

impl SteeredLoop {
    /// A new poll may get the number of one that has been closed.
    pub fn note_new_poll(&mut self) {
        self.lease.epoll = None;
    }

    fn awaited(&self, until: u64) -> Option<Outside> {
        let has_free_job =
            || self.submitted != 0 && jobs::with_pool(|pool| pool.depends_on_a_free_job(&self.owner));
        // Most tests start a server for a client of their own, and a delay between the two is not worth waiting out.
        let is_delay = until <= self.process.delayed_until.load(Relaxed);
        let expects_clients = !self.process.memory.is_self_contained.load(Relaxed);
        let polled = self.watchers.awaited_among(|source| match source {
            Source::NewListener => expects_clients && !is_delay,
            Source::OpenListener => expects_clients,
            _ => true,
        });
        let own =
            polled.or_else(|| (expects_clients && descriptors::has_told_a_port()).then_some(Outside::Server));
        own.or_else(|| has_free_job().then_some(Outside::Job))
    }

    /// Moves the clock, if nobody else can have anything to do before then.
    pub(super) fn skip_unasked(&mut self, until: u64) -> bool {
        let Self { process, lease, .. } = &*self;
        let may_have_woken = process.has_written.load(SeqCst) || process.has_woken.load(SeqCst);
        let is_leased = until <= lease.until && (lease.is_alone || !may_have_woken);
        let is_free = || {
            lease.is_alone
                && until < process.memory.start.load(Relaxed) + HORIZON
                && self.awaited(until).is_none()
                && (until < self.clock.now() + QUANTUM || threads::helpers_are_at_rest())
        };
        let skips = !process.has_disturbed.load(SeqCst) && (is_leased || is_free());
        if skips {
            process.memory.clock.advance_to(until);
            self.clock.advance_to(until);
        }
        skips
    }

    /// After a step, waits until the run's clock has got there too.
    pub(super) fn catch_up(&mut self) {
        let (own, shared) = (self.clock.now(), self.process.memory.clock.now());
        if own > shared && !self.skip_unasked(own) {
            self.sleep(own, Sleep::Stall);
        }
        self.clock.advance_to(shared);
    }

    /// A program that has just been started or written to gets to answer first, so that each run finds the same.
    pub(super) fn let_the_world_settle(&mut self) -> bool {
        let process = self.process;
        let is_needed = process.has_disturbed.load(SeqCst)
            || (process.has_written.load(SeqCst) && process.memory.has_readers.load(SeqCst));
        if is_needed {
            self.sleep(self.clock.now(), Sleep::Stall);
        }
        is_needed
    }

    pub(super) fn regain_turn(&mut self) {
        self.sleep(self.clock.now(), Sleep::Stall);
        self.run_due_jobs();
    }

    /// Gives up the turn. It may come back before `until`, unless this is a stall.
    pub(super) fn sleep(&mut self, until: u64, sleep: Sleep) {
        let (process, started) = (self.process, sys::real_time());
        // evloop does not see V8's helpers, so one that is still busy is given real time, a little at once.
        let is_helped =
            sleep != Sleep::Stall && until > self.clock.now() + QUANTUM && !threads::helpers_are_at_rest();
        let until = if is_helped { self.clock.now() + QUANTUM } else { until };
        self.lease.waits = self.lease.waits.wrapping_add(1).max(1);
        self.owner.wait.store(self.lease.waits, SeqCst);
        let has_new_job = jobs::settled().has_untimed_job(&self.owner);
        if sleep == Sleep::Stall || !(has_new_job || self.owner.signal.load(SeqCst) != NOT_SIGNALLED) {
            let (ends_by, epoll) = match sleep {
                Sleep::Stall => (EndsBy::Nothing, None),
                Sleep::OnACondition => (EndsBy::Wake, None),
                Sleep::InPoll(epoll) => {
                    (EndsBy::WakeOrPoll, Some(epoll).filter(|&it| self.lease.epoll.replace(it) != Some(it)))
                }
            };
            // A loop that is new or has been overtaken leaves these to the one that has the turn.
            let has_turn = process.memory.turn.load(SeqCst) == self.owner.thread;
            let wait = Wait {
                thread: self.owner.thread,
                number: self.lease.waits,
                until,
                ends_by,
                awaits: self.awaited(until).or(is_helped.then_some(Outside::Thread)),
                has_disturbed: !has_turn || process.has_disturbed.swap(false, SeqCst),
                has_written: has_turn && process.has_written.swap(false, SeqCst),
            };
            sockets::send(self.owner.socket, &Message::Wait(wait).encode(), epoll);
            match sockets::receive(self.owner.socket).as_ref().and_then(Message::decode) {
                Some(Message::Turn(turn)) => self.take_turn(turn),
                _ => self.outlive_the_run(),
            }
        }
        self.owner.wait.store(0, SeqCst);
        self.leave_out_of_turn(sys::real_time() - started);
    }

    fn take_turn(&mut self, Turn { name, now, lease, is_alone, has_drifted }: Turn) {
        self.process.memory.turn.store(self.owner.thread, SeqCst);
        self.process.has_woken.store(false, SeqCst);
        (self.name, self.lease.from, self.lease.until, self.lease.is_alone) = (name, now, lease, is_alone);
        if has_drifted { self.clock.drift_to(now) } else { self.clock.advance_to(now) }
    }

    /// evloop is gone. The process goes on as it would without it, from where the clock stands.
    fn outlive_the_run(&mut self) {
        let clock = &self.process.memory.clock;
        clock.run_for_ever(sys::real_time());
        clock.advance_to(self.clock.now());
        process::set_steered(false);
        jobs::release(None);
    }

    /// Takes the place of a wait on a condition or a futex, which no other loop could end while this one has the turn.
    /// `begin` is called once a signal cannot be missed, and tells whether to wait. Gives false if the time has run out.
    pub fn wait_for_signal(&mut self, address: usize, until: u64, begin: impl FnOnce() -> bool) -> bool {
        // The nanoseconds of a deadline tell how often V8 has read the clock, which must not get into the run.
        let until = if until > self.clock.now() { (until - until % US).saturating_add(US) } else { until };
        self.owner.wait_on(Some(address));
        let waits = begin();
        if waits && until > self.clock.now() {
            self.wait_for_own_threads();
        }
        while waits && self.owner.signal.load(SeqCst) == NOT_SIGNALLED && process::steered().is_some() {
            let next = self.run_due_jobs().min(until);
            if self.clock.now() >= until {
                break;
            }
            if self.owner.signal.load(SeqCst) == NOT_SIGNALLED && !self.skip_unasked(next) {
                self.sleep(next, Sleep::OnACondition);
            }
            self.begin_turn();
        }
        let (signal, has_time_left) = (self.owner.signal.load(SeqCst), self.clock.now() < until);
        self.owner.wait_on(None);
        if signal == MESSAGED {
            self.stall_before_a_message();
        }
        signal != NOT_SIGNALLED || has_time_left
    }

    /// Most waits are for a collection or a lock. Those take no virtual time, as computing does.
    fn wait_for_own_threads(&self) {
        let (end, signal) = (sys::real_time() + LONGEST_HELP, &self.owner.signal);
        let mut looks_idle = 0;
        while signal.load(SeqCst) == NOT_SIGNALLED
            && looks_idle < LOOKS_AT_A_BLOCKED_THREAD
            && sys::real_time() < end
        {
            if threads::helpers_are_at_rest() && !threads::another_is_running() {
                return;
            }
            if sys::wait_while(signal, NOT_SIGNALLED, LOOK_AT_THREADS_EVERY) {
                looks_idle = if threads::a_helper_is_running() || threads::another_is_running() {
                    0
                } else {
                    looks_idle + 1
                };
            }
        }
    }
}
