//! The poll phase: what is due is delivered, and otherwise time moves on to the next thing that is.

use alloc::vec::Vec;
use core::ffi::c_int;

use super::SteeredLoop;
use super::turn::Sleep;
use crate::descriptors::{Sink, Source};
use crate::libuv::Habits;
use crate::origins::Polled;
use crate::protocol::log::Level;
use crate::protocol::memory::Outside;
use crate::protocol::plan::Kind;
use crate::protocol::timing::{CHILD_EXIT, QUANTUM, SOCKET_CALLBACK, TURN};
use crate::protocol::{MS, NEVER};
use crate::sys::numbers::{EINTR, EPOLL_CTL_ADD, EPOLL_CTL_DEL};
use crate::sys::{self, EpollEvent, Fd};
use crate::{process, threads};

/// Waiting for V8's helpers costs their parallelism. After this many waits, it is done only before a sleep.
const MOST_WAITS_FOR_HELPERS: u32 = 100;

impl SteeredLoop {
    /// As `epoll_wait`, but with the error number in the result.
    pub fn poll(
        &mut self,
        epoll: Fd,
        events: &mut [EpollEvent],
        timeout_ms: i32,
        habits: &Habits,
    ) -> Result<usize, c_int> {
        // `spawnSync` runs another loop on this thread.
        if self.process.logs(Level::Choices) && habits.coming_sleep(epoll, self.is_worker).is_some() {
            self.position.note_poll(events.as_ptr().addr());
        }
        self.finish_posting();
        let ms = u64::try_from(timeout_ms).ok();
        let is_early = self.extra_turn.covers_poll(ms == Some(0)).unwrap_or_else(|| {
            let place = self.clock.next_place();
            self.stall(Kind::Stall, place, |_| None);
            self.clock.advance_to(self.clock.now() + if ms == Some(0) { TURN } else { 0 });
            ms.is_some_and(|ms| ms > 0 && self.ends_early(place, ms))
        });
        // A port that keeps posting to itself never lets the loop sleep.
        if self.clock.is_repeating(self.clock.now()) {
            self.clock.advance_to(self.clock.now() + QUANTUM);
        }
        let deadline =
            ms.map_or(
                NEVER,
                |ms| if ms == 0 { self.clock.now() } else { self.clock.end_of_sleep(ms, is_early) },
            );
        let count = self.poll_until(epoll, events, deadline);
        let coming_sleep = || habits.coming_sleep(epoll, self.is_worker);
        self.extra_turn.after_poll(
            count.is_ok_and(|count| count > 0),
            (ms != Some(0)).then_some(is_early),
            self.clock.now(),
            coming_sleep,
        );
        self.has_just_polled = true;
        self.begin_turn();
        count
    }

    fn poll_until(&mut self, epoll: Fd, events: &mut [EpollEvent], deadline: u64) -> Result<usize, c_int> {
        while process::steered().is_some() {
            if self.waits_for_helpers < MOST_WAITS_FOR_HELPERS {
                self.waits_for_helpers += u32::from(threads::wait_for_helpers());
            }
            self.catch_up();
            let next_job = self.run_due_jobs();
            if self.let_the_world_settle() {
                continue;
            }
            let count = sys::epoll_now(epoll, events)?;
            let (ready, chooser) = (&mut events[..count], self.chooser());
            if ready.iter().any(|event| take_message(event.data as Fd)) && self.stall_before_a_message() {
                continue;
            }
            self.watchers.forget_all_but(epoll, ready);
            let (due, next_event) = self.watchers.sift(ready, chooser.now, |watcher| {
                let polled = match watcher.source {
                    Source::Signal => Polled::Signals,
                    Source::FileWatch => Polled::FileWatches,
                    _ => Polled::Stream(watcher.number),
                };
                let name = || self.origins.event(watcher.interest.data as Fd, polled);
                chooser.delay(chooser.choice(Kind::Ready, (watcher.number, watcher.events), name))
            });
            if due > 0 || chooser.now >= deadline {
                ready[..due].iter().for_each(|&event| self.deliver(event));
                self.catch_up();
                self.cut_reads(&mut ready[..due]);
                return Ok(self.add_late_messages(epoll, events, due));
            }
            let next = deadline.min(next_job).min(next_event);
            if next - chooser.now < MS / 2 || !threads::wait_for_helpers() || !threads::helpers_are_at_rest()
            {
                self.sleep_in_poll(epoll, next);
            }
        }
        // The run has ended, and libuv will poll again by itself.
        Err(EINTR)
    }

    /// Another loop may have posted while the events took their time. libuv would take that up in this turn only if it
    /// had been woken anyway, as by V8, and so it is always told. Gives the new count of events.
    fn add_late_messages(&mut self, epoll: Fd, events: &mut [EpollEvent], mut count: usize) -> usize {
        let Some(wakeup) = self.watchers.wakeup(epoll) else { return count };
        while count < events.len() && take_message(wakeup.data as Fd) {
            if events[..count].iter().all(|event| event.data as Fd != wakeup.data as Fd) {
                events.copy_within(..count, 1);
                (events[0], count) = (wakeup, count + 1);
            }
            self.stall_before_a_message();
        }
        count
    }

    fn sleep_in_poll(&mut self, epoll: Fd, until: u64) {
        if self.skip_unasked(until) {
            return;
        }
        // An event that is held would end the sleep at once.
        let held: Vec<_> = self.watchers.held(epoll).map(|(fd, watcher)| (fd, watcher.interest)).collect();
        held.iter().for_each(|&(fd, interest)| sys::epoll_control(epoll, EPOLL_CTL_DEL, fd, interest));
        self.sleep(until, Sleep::InPoll(epoll));
        held.iter().for_each(|&(fd, interest)| sys::epoll_control(epoll, EPOLL_CTL_ADD, fd, interest));
    }

    fn deliver(&mut self, event: EpollEvent) {
        let Some(watcher) = self.watchers.get(event).filter(|watcher| watcher.source != Source::Wakeup)
        else {
            return;
        };
        let source = watcher.source;
        self.extra_turn.has_news = true;
        let takes = if source == Source::Signal && self.has_spawned() { CHILD_EXIT } else { SOCKET_CALLBACK };
        self.clock.advance_to(self.clock.now() + takes);
        if source == Source::Remote {
            self.note_talk_to_the_outside(event.data as Fd);
        }
        if let Some(outside @ (Outside::Socket | Outside::Input)) = source.awaited() {
            self.process.memory.note(outside);
        }
    }
}

fn take_message(fd: Fd) -> bool {
    let Sink::Wakeup { thread, has_message: true } = Sink::of(fd) else { return false };
    Sink::Wakeup { thread, has_message: false }.set(fd);
    true
}
