//! Node's timers: one first-in, first-out list for each duration, and one wake-up for them all.
//!
//! Node ranks lists, not timers, and a list keeps its rank when its first timer leaves.

mod lists;
mod pass;
mod sorted;
#[cfg(test)]
mod tests;
mod wheel;

use std::hash::{Hash, Hasher};

pub(crate) use lists::{ListId, TimerId};
pub(super) use pass::PassStep;
pub(crate) use sorted::SortedQueue;
pub(crate) use wheel::Wheel;

use super::host::Time;
use super::{Clock, Scan, Task, Wait, Waiting};
use lists::Lists;
use pass::Pass;

/// Ranks lists by expiry, and those of equal expiry by when they were inserted.
pub(crate) trait ListQueue<T>: Default {
    fn insert(&mut self, clock: &mut impl Clock<Time = T>, list: ListId, expiry: T);
    fn remove(&mut self, list: ListId);
    /// The first-ranked list, if it expires at or before `now`, which never goes back.
    fn first_due(&mut self, clock: &mut impl Clock<Time = T>, now: T) -> Option<ListId>;
    fn earliest(&mut self) -> Option<T>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TimerSpec {
    /// From 1 to 2^31 - 1.
    pub ms: u32,
    /// The program gave a delay of 0, or none.
    pub was_zero: bool,
    /// The program gave a delay that is not a whole number.
    pub had_fraction: bool,
    pub repeats: bool,
    pub referenced: bool,
}

#[derive(Clone)]
pub(super) struct Timers<T, Q> {
    lists: Lists<T>,
    queue: Q,
    /// libuv's cached clock. Readings that no timer could depend on are left out.
    loop_time: Option<T>,
    /// The expiry that `wake` was last set for.
    earliest: Option<T>,
    /// When the one libuv timer behind all lists is due.
    wake: Option<T>,
    pass: Option<Pass<T>>,
}

impl<T, Q: Default> Default for Timers<T, Q> {
    fn default() -> Self {
        let (lists, queue) = Default::default();
        Self { lists, queue, loop_time: None, earliest: None, wake: None, pass: None }
    }
}

impl<T: Time, Q: ListQueue<T>> Timers<T, Q> {
    #[inline(always)]
    pub fn set(&mut self, clock: &mut impl Clock<Time = T>, task: Task, spec: TimerSpec) -> TimerId {
        let start = self.read(clock);
        let list = self.list_for(clock, spec.ms, start);
        let id = self.lists.create_timer(task, start, spec);
        self.lists.append(list, id, start);
        id
    }

    pub fn refresh(&mut self, clock: &mut impl Clock<Time = T>, id: TimerId) -> bool {
        let Some(ms) = self.duration_of(id) else { return false };
        let start = self.read(clock);
        self.enqueue(clock, id, ms, start);
        true
    }

    #[inline(always)]
    pub fn clear(&mut self, id: TimerId) -> bool {
        if !self.lists.is_live(id) {
            return false;
        }
        let list = match self.lists.unlink(id) {
            None => self.duration_of(id).and_then(|ms| self.lists.list_for(ms)),
            list => list,
        };
        let referenced = self.lists.destroy_timer(id);
        // An unreferenced timer leaves its emptied list in place, rank and all.
        if let Some(list) = list
            && referenced
            && self.lists.head(list).is_none()
        {
            self.delete_list(list);
        }
        true
    }

    pub fn set_referenced(&mut self, id: TimerId, referenced: bool) {
        self.lists.set_referenced(id, referenced);
    }

    pub fn any_referenced(&self) -> bool {
        self.lists.any_referenced()
    }

    /// How long poll may sleep. Unreferenced timers count.
    pub fn wait(&self) -> Wait<T> {
        match (self.wake, self.loop_time) {
            (Some(wake), Some(loop_time)) => Wait::Timed { wake, loop_time },
            _ => Wait::Forever,
        }
    }

    pub fn visit_tasks(&mut self, scan: Scan, visit: &mut dyn FnMut(Task)) {
        self.lists.visit_tasks(scan, visit);
    }

    pub fn waiting(&self) -> Vec<Waiting> {
        self.lists.waiting()
    }

    pub fn count_waiting(&self) -> usize {
        self.lists.count_waiting()
    }

    pub fn bytes(&self) -> usize {
        self.lists.bytes()
    }

    #[inline(always)]
    fn read(&mut self, clock: &mut impl Clock<Time = T>) -> T {
        *self.loop_time.insert(clock.read_clock())
    }

    /// `None` once the timer has fired for the last time or been cleared.
    #[inline]
    fn duration_of(&self, id: TimerId) -> Option<u32> {
        if !self.lists.is_live(id) {
            return None;
        }
        // Only the timer that is running can be outside a list.
        self.lists
            .list_of(id)
            .map(|list| self.lists.duration(list))
            .or_else(|| self.pass.as_ref().map(Pass::duration))
    }

    /// Moves a timer to the back of its duration's list. An existing list keeps its expiry.
    #[inline]
    fn enqueue(&mut self, clock: &mut impl Clock<Time = T>, id: TimerId, ms: u32, start: T) {
        self.lists.unlink(id);
        let list = self.list_for(clock, ms, start);
        self.lists.append(list, id, start);
    }

    #[inline(always)]
    fn list_for(&mut self, clock: &mut impl Clock<Time = T>, ms: u32, start: T) -> ListId {
        self.lists.list_for(ms).unwrap_or_else(|| self.create_list(clock, ms, start))
    }

    #[inline(never)]
    fn create_list(&mut self, clock: &mut impl Clock<Time = T>, ms: u32, start: T) -> ListId {
        let list = self.lists.create_list(ms);
        let expiry = start.plus(ms);
        self.queue.insert(clock, list, expiry);
        if self.earliest.is_none_or(|earliest| clock.is_before(expiry, earliest)) {
            self.earliest = Some(expiry);
            self.wake = self.loop_time.map(|loop_time| loop_time.plus(ms));
        }
        list
    }

    #[inline(never)]
    fn delete_list(&mut self, list: ListId) {
        self.queue.remove(list);
        self.lists.delete_list(list);
        if let Some(pass) = &mut self.pass {
            pass.forget(list);
        }
    }
}

impl<T: Time> Timers<T, SortedQueue<T>> {
    pub fn summarise(&self, state: &mut impl Hasher, times: &mut Vec<T>, name: &impl Fn(Task) -> u128) {
        (self.wake.is_some(), self.earliest.is_some(), self.pass.is_some()).hash(state);
        // With no wake-up and no pass, the cached clock is read afresh before it is used.
        let loop_time = self.loop_time.filter(|_| self.wake.is_some() || self.pass.is_some());
        times.extend([self.wake, self.earliest, loop_time].into_iter().flatten());
        self.pass.iter().for_each(|pass| pass.summarise(state, times));
        for &(expiry, list) in self.queue.ranked() {
            self.lists.duration(list).hash(state);
            times.push(expiry);
            for (slot, start) in self.lists.members(list) {
                slot.hash(state);
                times.push(start);
            }
        }
        self.lists.summarise(state, name);
    }
}
