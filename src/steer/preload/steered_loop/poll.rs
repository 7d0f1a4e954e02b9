//! The poll phase: what is due is delivered, and otherwise time moves on to the next thing that is.

use std::os::fd::RawFd;
use std::sync::atomic::Ordering::SeqCst;

use super::SteeredLoop;
use crate::descriptors::Source;
use crate::protocol::layout::Outside;
use crate::protocol::log::Event;
use crate::protocol::plan::Kind;
use crate::protocol::{MS, NEVER, US};
use crate::sys::{self, EpollEvent};
use crate::threads;

/// What a turn takes on the calm schedule, and the callback of a socket. As on a real loopback, data is there
/// as soon as it is written.
const TURN: u64 = 4 * US;
const SOCKET_CALLBACK: u64 = 100 * US;
/// Waiting for V8's helpers costs their parallelism. After this many waits, it is done only before a sleep.
const MOST_WAITS_FOR_HELPERS: u32 = 100;

impl SteeredLoop {
    /// As `epoll_wait`. `None` leaves `errno` set.
    pub fn poll(&mut self, epoll: RawFd, events: &mut [EpollEvent], timeout_ms: i32) -> Option<usize> {
        self.owner.is_attentive.store(true, SeqCst);
        self.sleeper.skipped_before = None;
        let place = self.clock.next_place();
        self.stall(Kind::Stall, place);
        let deadline = match u64::try_from(timeout_ms) {
            Err(_) => NEVER,
            Ok(0) => {
                self.clock.advance_to(self.clock.now() + TURN);
                self.clock.now()
            }
            Ok(ms) => self.clock.end_of_sleep(ms, self.chooser().delay(Kind::EarlyTimer, place) > 0),
        };
        let count = self.poll_until(epoll, events, deadline);
        self.owner.is_attentive.store(false, SeqCst);
        self.has_just_polled = true;
        self.begin_turn();
        count
    }

    fn poll_until(&mut self, epoll: RawFd, events: &mut [EpollEvent], deadline: u64) -> Option<usize> {
        loop {
            if self.waits_for_helpers < MOST_WAITS_FOR_HELPERS {
                self.waits_for_helpers += u32::from(threads::wait_for_helpers());
            }
            let next_job = self.run_due_jobs();
            let count = sys::epoll_now(epoll, events)?;
            let (ready, chooser) = (&mut events[..count], self.chooser());
            self.watchers.forget_all_but(epoll, ready);
            let (due, next_event) = self.watchers.sift(ready, chooser.now, |watcher| {
                chooser.delay(Kind::Ready, (watcher.number, watcher.events))
            });
            if due > 0 || chooser.now >= deadline {
                ready[..due].iter().for_each(|&event| self.deliver(event, deadline));
                return Some(due);
            }
            let next = deadline.min(next_job).min(next_event);
            if next - chooser.now < MS / 2 || !threads::wait_for_helpers() {
                self.sleep_in_poll(epoll, next);
            }
        }
    }

    fn deliver(&mut self, event: EpollEvent, deadline: u64) {
        let Some(watcher) = self.watchers.get(event) else { return };
        let (source, place) = (watcher.source, (watcher.number, watcher.events));
        let outside = match source {
            Source::Wakeup => {
                let is_from_the_pool = std::mem::take(&mut self.has_finished_job);
                (!is_from_the_pool && self.process.loops.load(SeqCst) > 1).then_some(Outside::Thread)
            }
            // When a child ends makes no difference to a loop that waits for nothing else.
            Source::Signal => (deadline.saturating_sub(self.clock.now()) < 1000 * MS
                && deadline > self.clock.now())
            .then_some(Outside::Child),
            _ => source.outside(),
        };
        if source != Source::Wakeup {
            self.log(Event::Delivered(self.chooser().choice(Kind::Ready, place)), &[]);
            self.clock.advance_to(self.clock.now() + SOCKET_CALLBACK);
        }
        if let Some(outside) = outside {
            self.process.memory.note(outside);
            self.catch_up_if_harmless(deadline);
        }
    }
}
