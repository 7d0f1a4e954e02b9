//! Passing time. It is skipped only while nothing real is awaited, here or in any other process of the run.
//!
//! A loop knows its own descriptors and threads. For the rest it asks evloop, and really sleeps meanwhile.
//! So where nobody says that it may skip, time simply passes as it would in Node.

use std::io::{Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::sync::atomic::Ordering::SeqCst;

use super::SteeredLoop;
use crate::process::Process;
use crate::protocol::message::{self, Message};
use crate::protocol::{MS, NEVER, SECOND, layout};
use crate::{file_times, pool, sys, threads};

/// Real time that has passed unseen pays for short waits, up to this much. They then need no asking.
const MOST_CREDIT: u64 = 2 * MS;
/// How soon a sleeper notices that a thread has come to rest, and that others have skipped.
const SHORT_SLICE: u64 = MS;
const LONG_SLICE: u64 = 50 * MS;
/// Past this, time is no longer skipped. A timer that only keeps a process alive would overflow the clock.
const HORIZON: u64 = 10 * 365 * 24 * 3600 * SECOND;

pub(super) struct Sleeper {
    supervisor: UnixStream,
    sleeps: u64,
    /// There is no other loop or process that could do anything.
    pub is_alone: bool,
    /// The real time up to which short waits have been paid for.
    paid_until: u64,
    /// From a timed wait until the next poll: how much of all skipped time the clock has followed.
    pub skipped_before: Option<u64>,
}

impl Sleeper {
    pub fn connect(process: &Process, name: u32) -> Option<(Self, u32)> {
        let address = SocketAddr::from_abstract_name(&process.invitation.socket).ok()?;
        let supervisor = sys::out_of_the_way(UnixStream::connect_addr(&address).ok()?);
        let (mut own, (v8, libuv)) = (
            Self { supervisor, sleeps: 0, is_alone: false, paid_until: 0, skipped_before: None },
            process.versions,
        );
        own.send(Message::Hello { thread: sys::thread_id(), name, v8, libuv });
        let Message::Welcome { name } = own.receive()? else { return None };
        Some((own, name?))
    }

    fn send(&mut self, message: Message) {
        // The next `receive` notices that evloop is gone.
        _ = self.supervisor.write_all(&message.encode());
    }

    fn receive(&mut self) -> Option<Message> {
        let mut bytes = [0; message::BYTES];
        if self.supervisor.read_exact(&mut bytes).is_err() {
            // evloop has been killed, and so cannot end what it started.
            sys::end_this_process();
        }
        Message::decode(&bytes)
    }

    fn may_skip(&mut self) -> bool {
        let Some(Message::Skip { sleep, is_alone }) = self.receive() else { return false };
        self.is_alone = is_alone && sleep == self.sleeps;
        sleep == self.sleeps
    }

    fn pay_for(&mut self, length: u64) -> bool {
        let now = sys::real_time();
        let end = self.paid_until.max(now - MOST_CREDIT).saturating_add(length);
        self.paid_until = if end <= now { end } else { self.paid_until };
        end <= now
    }
}

/// How one real wait of a sleep ended.
#[derive(PartialEq, Eq)]
enum Waited {
    Woken,
    Nothing,
    /// Nothing happened, but the caller must have control again.
    Enough,
}

impl SteeredLoop {
    /// Returns at `until`, or as soon as poll may have something new.
    pub(super) fn sleep_in_poll(&mut self, epoll: RawFd, until: u64) {
        let awaits_outside = self.watchers.await_outside(epoll);
        if self.skip_unasked(until, awaits_outside) {
            return;
        }
        // An event that is held would end the sleep at once.
        let held: Vec<_> = self.watchers.held(epoll).map(|(fd, watcher)| (fd, watcher.interest)).collect();
        held.iter().for_each(|&(fd, interest)| sys::epoll_control(epoll, sys::EPOLL_CTL_DEL, fd, interest));
        self.sleep(until, awaits_outside, |supervisor, length| {
            if sys::wait_for([epoll, supervisor], length)[0] { Waited::Woken } else { Waited::Nothing }
        });
        held.iter().for_each(|&(fd, interest)| sys::epoll_control(epoll, sys::EPOLL_CTL_ADD, fd, interest));
    }

    /// One short part of a timed wait of the thread, as for `Atomics.wait`. `wait` waits for a real length of
    /// time, and tells whether it was woken. Gives that, or `None` once `length` has passed.
    pub fn wait_a_little(&mut self, length: u64, mut wait: impl FnMut(u64) -> bool) -> Option<bool> {
        let (memory, until, mut was_woken) =
            (self.process.memory, self.clock.now().saturating_add(length), wait(0));
        self.sleeper.skipped_before.get_or_insert(memory.get(layout::SKIPPED));
        self.follow_skips(until);
        if !was_woken && !self.skip_unasked(until, false) {
            let (start, before) = (self.clock.now(), sys::real_time());
            // The caller has to look at its condition after each real wait, or a signal could be lost.
            self.sleep(until, false, |_, length| {
                was_woken = wait(length.min(SHORT_SLICE));
                if was_woken { Waited::Woken } else { Waited::Enough }
            });
            if self.clock.now() < until {
                let skipped = memory.get(layout::SKIPPED);
                let unseen = skipped - self.sleeper.skipped_before.replace(skipped).unwrap_or(skipped);
                self.clock.drift_to(until.min(start + unseen + (sys::real_time() - before)));
            }
        }
        if self.clock.now() >= until {
            self.sleeper.skipped_before = None;
        }
        self.run_due_jobs();
        self.begin_turn();
        (was_woken || self.clock.now() < until).then_some(was_woken)
    }

    /// Another loop may skip between two parts of a wait, or just after the last.
    pub(super) fn follow_skips(&mut self, until: u64) {
        if let Some(before) = &mut self.sleeper.skipped_before {
            let skipped = self.process.memory.get(layout::SKIPPED);
            self.clock
                .advance_to(until.min(self.clock.now() + (skipped - std::mem::replace(before, skipped))));
        }
    }

    /// The time from now until a deadline of either clock.
    pub fn time_until(&self, deadline: u64, is_of_the_wall: bool) -> u64 {
        let offset = if is_of_the_wall { self.process.memory.get(layout::WALL_OFFSET) } else { 0 };
        deadline.saturating_sub(self.clock.now() + offset)
    }

    /// The thread has been blocked since `elapsed`, perhaps by another loop of this process.
    pub fn after_blocking(&mut self, elapsed: u64) {
        let longest = self.clock.now() + (self.process.memory.elapsed() - elapsed);
        self.follow_skips(NEVER);
        self.clock.drift_to(self.process.latest.load(SeqCst).min(longest));
        self.owner.last_poll.store(sys::real_time(), SeqCst);
    }

    pub fn after_real_sleep(&mut self, length: u64) {
        self.clock.add_real_sleep(length);
    }

    pub fn after_real_timeout(&mut self, length: u64) {
        self.clock.advance_to(self.clock.now() + length);
    }

    /// For a stall, during which the thread waits for nothing.
    pub(super) fn pass_time_unseen(&mut self, length: u64) {
        if self.process.skips_time {
            self.sleeper.skipped_before = None;
            return self.process.memory.skip(length);
        }
        let (was_attentive, end) = (self.owner.is_attentive.swap(true, SeqCst), sys::real_time() + length);
        while let Some(left) = end.checked_sub(sys::real_time()) {
            sys::nap(left);
        }
        self.owner.last_poll.fetch_add(length, SeqCst);
        self.owner.is_attentive.store(was_attentive, SeqCst);
    }

    fn may_skip_to(&self, until: u64) -> bool {
        self.process.skips_time && until < self.process.memory.get(layout::START) + HORIZON
    }

    fn is_busy_elsewhere(&self) -> bool {
        (self.has_jobs && pool::has_free_job(&self.owner)) || threads::others_are_busy()
    }

    fn skip_unasked(&mut self, until: u64, awaits_outside: bool) -> bool {
        let length = until - self.clock.now();
        let skips = self.may_skip_to(until)
            && (self.sleeper.pay_for(length)
                || self.sleeper.is_alone && !awaits_outside && !self.is_busy_elsewhere());
        if skips {
            self.clock.advance_to(until);
        }
        skips
    }

    /// `wait` really waits for at most a length of time, or until evloop's socket can be read.
    fn sleep(&mut self, until: u64, awaits_outside: bool, mut wait: impl FnMut(RawFd, u64) -> Waited) {
        let (memory, start) = (self.process.memory, self.clock.now());
        let before = memory.elapsed();
        let due = if until == NEVER { NEVER } else { before.saturating_add(until - start) };
        let supervisor = self.sleeper.supervisor.as_raw_fd();
        let mut is_real = awaits_outside || self.has_unsteered_child();
        self.publish();
        pool::set_asleep(&self.owner, true);
        if is_real {
            file_times::note(memory, start + memory.get(layout::WALL_OFFSET));
        }
        let mut announced = None;
        let has_ended = loop {
            let is_busy = self.is_busy_elsewhere();
            is_real |= is_busy;
            if announced.replace(is_busy) != Some(is_busy) {
                self.sleeper.sleeps += 1;
                let (sleep, due) = (self.sleeper.sleeps, if self.may_skip_to(until) { due } else { NEVER });
                // A timer that is waited out must not be taken for a sleep that nothing can end.
                let awaits_outside =
                    awaits_outside || is_busy || (!self.process.skips_time && until != NEVER);
                self.sleeper.send(Message::Asleep { sleep, due, awaits_outside });
            }
            let slice = if is_busy {
                SHORT_SLICE
            } else if due == NEVER {
                NEVER
            } else {
                LONG_SLICE
            };
            let left = if due == NEVER { NEVER } else { due.saturating_sub(memory.elapsed()) };
            let waited = wait(supervisor, slice.min(left));
            if waited != Waited::Woken && sys::wait_for([supervisor], 0)[0] && self.sleeper.may_skip() {
                memory.skip(due.saturating_sub(memory.elapsed()));
            }
            if memory.elapsed() >= due || waited != Waited::Nothing {
                break memory.elapsed() >= due;
            }
        };
        self.sleeper.send(Message::Awake);
        pool::set_asleep(&self.owner, false);
        self.sleeper.paid_until = sys::real_time();
        if has_ended {
            return self.clock.advance_to(until);
        }
        // What another loop computes takes no virtual time, so only what that loop's clock shows has passed.
        let longest = until.min(start + (memory.elapsed() - before));
        let is_real = is_real && (awaits_outside || announced == Some(true) || self.has_unsteered_child());
        let end = if is_real { longest } else { longest.min(memory.get(layout::FRONTIER)) };
        if end > start {
            self.clock.drift_to(end);
        }
    }

    fn has_unsteered_child(&mut self) -> bool {
        let memory = self.process.memory;
        self.children.retain(|&pid| !memory.is_steered(pid) && sys::process_exists(pid));
        !self.children.is_empty()
    }

    /// Other loops go on while this one computes. Their clocks should agree when they meet, but not at the
    /// price of a timeout that was set only a moment ago.
    pub(super) fn catch_up_if_harmless(&mut self, deadline: u64) {
        let (now, frontier) = (self.clock.now(), self.process.memory.get(layout::FRONTIER));
        let is_harmless = frontier.saturating_sub(now) <= (deadline.saturating_sub(now) / 4).max(MS);
        self.clock.drift_to(if is_harmless { frontier } else { now });
    }
}
