//! One pass over the timers that are due, as Node's `processTimers` makes it.

use std::hash::{Hash, Hasher};

use super::{Clock, ListId, ListQueue, Task, Time, TimerId, Timers};
use crate::event_loop::Profile;

#[derive(Debug, Clone)]
pub(super) struct Pass<T> {
    /// Frozen for the whole pass: what falls due meanwhile waits for the next.
    now: T,
    /// The list being visited, until it is done or deleted.
    list: Option<ListId>,
    duration: u32,
    visited_a_list: bool,
    ran_a_timer: bool,
    /// Picked before the drain that precedes it, so a refresh in that drain is lost.
    chosen: Option<TimerId>,
    /// With the start of its next period, if it repeats.
    running: Option<(TimerId, Option<T>)>,
}

pub(crate) enum PassStep {
    Call(Task),
    Drain,
    Over,
}

impl<T: Copy> Pass<T> {
    fn new(now: T) -> Self {
        Self {
            now,
            list: None,
            duration: 0,
            visited_a_list: false,
            ran_a_timer: false,
            chosen: None,
            running: None,
        }
    }

    pub fn duration(&self) -> u32 {
        self.duration
    }

    pub fn summarise(&self, state: &mut impl Hasher, times: &mut Vec<T>) {
        (self.list.is_some(), self.duration, self.visited_a_list, self.ran_a_timer, self.chosen).hash(state);
        self.running.map(|(id, _)| id).hash(state);
        times.push(self.now);
        times.extend(self.running.and_then(|(_, start)| start));
    }

    pub fn forget(&mut self, deleted: ListId) {
        self.list = self.list.filter(|&list| list != deleted);
    }
}

impl<T: Time, Q: ListQueue<T>> Timers<T, Q> {
    /// Opens a timers phase, and tells whether it has a pass to make.
    #[inline]
    pub fn start_phase(&mut self, clock: &mut impl Clock<Time = T>) -> bool {
        if self.wake.is_none() {
            return false;
        }
        self.read(clock);
        self.start_pass_if_due(clock)
    }

    /// Judges by the cached clock, as libuv does.
    pub fn start_pass_if_due(&mut self, clock: &mut impl Clock<Time = T>) -> bool {
        let due = self.wake.zip(self.loop_time).is_some_and(|(wake, time)| !clock.is_before(time, wake));
        if due {
            (self.wake, self.earliest) = (None, None);
            self.pass = Some(Pass::new(self.read(clock)));
        }
        due
    }

    pub fn restart_pass(&mut self) {
        self.earliest = None;
        self.pass = self.pass.take().map(|pass| Pass::new(pass.now));
    }

    #[inline(always)]
    pub fn continue_pass(
        &mut self,
        clock: &mut impl Clock<Time = T>,
        profile: Profile,
        microtasks_waiting: bool,
    ) -> PassStep {
        self.finish_running(clock);
        while let Some(pass) = &mut self.pass {
            if let Some(id) = pass.chosen.take() {
                if self.lists.is_live(id) {
                    return self.run(clock, id);
                }
            } else if let Some(list) = pass.list {
                let Some((id, start)) = self.lists.head(list) else {
                    self.delete_list(list);
                    continue;
                };
                let expiry = start.plus(pass.duration);
                if clock.is_before(pass.now, expiry) {
                    pass.list = None;
                    self.queue.remove(list);
                    self.queue.insert(clock, list, expiry);
                    continue;
                }
                let follows_another = std::mem::replace(&mut pass.ran_a_timer, true);
                if follows_another && microtasks_waiting && profile.drains_between_callbacks() {
                    pass.chosen = Some(id);
                    return PassStep::Drain;
                }
                return self.run(clock, id);
            } else if let Some(list) = self.queue.first_due(clock, pass.now) {
                (pass.list, pass.duration, pass.ran_a_timer) = (Some(list), self.lists.duration(list), false);
                if std::mem::replace(&mut pass.visited_a_list, true) && microtasks_waiting {
                    return PassStep::Drain;
                }
            } else {
                self.end_pass(clock, profile);
            }
        }
        PassStep::Over
    }

    #[inline(always)]
    fn run(&mut self, clock: &mut impl Clock<Time = T>, id: TimerId) -> PassStep {
        self.lists.unlink(id);
        // An interval's next period counts from before its callback.
        let next_start = self.lists.repeats(id).then(|| self.read(clock));
        if let Some(pass) = &mut self.pass {
            pass.running = Some((id, next_start));
        }
        PassStep::Call(self.lists.task(id))
    }

    /// Re-arms or retires the timer whose callback has just ended, if there is one.
    #[inline]
    pub fn finish_running(&mut self, clock: &mut impl Clock<Time = T>) {
        let Some(pass) = &mut self.pass else { return };
        let ms = pass.duration;
        match pass.running.take().filter(|&(id, _)| self.lists.is_live(id)) {
            Some((id, Some(start))) => self.enqueue(clock, id, ms, start),
            // One that is back in a list has refreshed itself.
            Some((id, None)) if self.lists.list_of(id).is_none() => _ = self.lists.destroy_timer(id),
            _ => {}
        }
    }

    #[inline(never)]
    fn end_pass(&mut self, clock: &mut impl Clock<Time = T>, profile: Profile) {
        self.pass = None;
        if let (Some(earliest), Some(loop_time)) = (self.queue.earliest(), self.loop_time) {
            // Node asks libuv for at least 1 ms, so a timer that fell due in the pass can miss turns.
            let floor = loop_time.plus(1);
            let waits = profile.overdue_timers_wait() && clock.is_before(earliest, floor);
            self.earliest = Some(earliest);
            self.wake = Some(if waits { floor } else { earliest });
        }
    }
}
