//! The descriptors that a loop polls, and the events that it has yet to hear of.
//!
//! libuv polls by level, so an event that is left out of one poll is there again in the next.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use crate::descriptors::Source;
use crate::protocol::NEVER;
use crate::protocol::memory::Outside;
use crate::sys::{EpollEvent, Fd};

pub struct Watcher {
    pub epoll: Fd,
    pub interest: EpollEvent,
    pub source: Source,
    /// Which of the loop's descriptors it is, and how many of its events there have been.
    pub number: u32,
    pub events: u32,
    inode: u64,
    /// When the loop may hear of the event that is held, and how many events were seen before it.
    due: Option<(u64, u64)>,
}

#[derive(Default)]
pub struct Watchers {
    /// One that libuv has stopped watching stays until its descriptor is reused, and so keeps its number.
    all: BTreeMap<Fd, Watcher>,
    outside: BTreeSet<Fd>,
    held: BTreeSet<Fd>,
    /// For each poll, the event of libuv's `eventfd`.
    wakeups: BTreeMap<Fd, EpollEvent>,
    numbered: u32,
    seen: u64,
}

impl Watchers {
    pub fn add(&mut self, epoll: Fd, fd: Fd, interest: EpollEvent, inode: u64, source: Source) {
        self.remove(fd);
        if self.all.get(&fd).is_none_or(|known| (known.inode, known.epoll) != (inode, epoll)) {
            self.numbered += 1;
            let number = self.numbered;
            self.all.insert(fd, Watcher { epoll, interest, source, number, events: 0, inode, due: None });
        }
        self.modify(fd, interest);
        self.outside.extend(source.awaited().is_some().then_some(fd));
        self.wakeups.extend((source == Source::Wakeup).then_some((epoll, interest)));
        self.set_source(fd, source);
    }

    pub fn wakeup(&self, epoll: Fd) -> Option<EpollEvent> {
        self.wakeups.get(&epoll).copied()
    }

    pub fn modify(&mut self, fd: Fd, interest: EpollEvent) {
        self.all.entry(fd).and_modify(|watcher| watcher.interest = interest);
    }

    pub fn remove(&mut self, fd: Fd) {
        self.outside.remove(&fd);
        self.held.remove(&fd);
        self.all.entry(fd).and_modify(|watcher| watcher.due = None);
    }

    pub fn set_source(&mut self, fd: Fd, source: Source) {
        self.all.entry(fd).and_modify(|watcher| watcher.source = source);
    }

    /// For a listener that is being polled, once it is known who its clients are.
    pub fn reclassify(&mut self, fd: Fd, source: Source) {
        self.set_source(fd, source);
        _ = if source.awaited().is_some() { self.outside.insert(fd) } else { self.outside.remove(&fd) };
    }

    /// What real thing may be on its way to any of those that are wanted.
    pub fn awaited_among(&self, is_wanted: impl Fn(Source) -> bool) -> Option<Outside> {
        let sources = self.outside.iter().filter_map(|fd| Some(self.all.get(fd)?.source));
        sources.filter(|&source| is_wanted(source)).find_map(Source::awaited)
    }

    pub fn held(&self, epoll: Fd) -> impl Iterator<Item = (Fd, &Watcher)> {
        self.held.iter().map(|fd| (*fd, &self.all[fd])).filter(move |(_, watcher)| watcher.epoll == epoll)
    }

    pub fn get(&self, event: EpollEvent) -> Option<&Watcher> {
        self.all.get(&(event.data as Fd))
    }

    /// Moves the events that are due to the front, oldest first. Gives how many they are, and when the next
    /// of the others is due. `delay_of` is asked once about each new event.
    pub fn sift(
        &mut self,
        ready: &mut [EpollEvent],
        now: u64,
        mut delay_of: impl FnMut(&Watcher) -> u64,
    ) -> (usize, u64) {
        let due_of = |event: &EpollEvent| {
            let fd = event.data as Fd;
            // Every wake-up of libuv's comes through one descriptor, and the pool has had its delays.
            let Some(watcher) = self.all.get_mut(&fd).filter(|watcher| watcher.source != Source::Wakeup)
            else {
                return ((0, 0), *event);
            };
            let due = watcher.due.unwrap_or_else(|| {
                watcher.events = watcher.events.wrapping_add(1);
                self.seen += 1;
                (now + delay_of(watcher), self.seen)
            });
            watcher.due = (due.0 > now).then_some(due);
            _ = if due.0 > now { self.held.insert(fd) } else { self.held.remove(&fd) };
            (due, *event)
        };
        let mut timed: Vec<((u64, u64), EpollEvent)> = ready.iter().map(due_of).collect();
        timed.sort_by_key(|&(due, _)| due);
        ready.iter_mut().zip(&timed).for_each(|(slot, &(_, event))| *slot = event);
        let count = timed.partition_point(|&((due, _), _)| due <= now);
        (count, timed.get(count).map_or(NEVER, |&((due, _), _)| due))
    }

    /// Forgets a held event that is no longer there, as when a paused stream has been written to.
    pub fn forget_all_but(&mut self, epoll: Fd, ready: &[EpollEvent]) {
        let is_gone = |&fd: &Fd| ready.iter().all(|event| event.data as Fd != fd);
        for fd in self.held(epoll).map(|(fd, _)| fd).filter(is_gone).collect::<Vec<_>>() {
            self.held.remove(&fd);
            self.all.entry(fd).and_modify(|watcher| watcher.due = None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EPOLL: Fd = 3;

    fn event(fd: Fd) -> EpollEvent {
        EpollEvent { events: 1, data: fd as u64 }
    }

    fn watching(sources: &[(Fd, Source)]) -> Watchers {
        let mut watchers = Watchers::default();
        sources.iter().for_each(|&(fd, source)| watchers.add(EPOLL, fd, event(fd), fd as u64, source));
        watchers
    }

    #[test]
    fn a_delayed_event_comes_at_its_time_and_is_asked_about_once() {
        let mut watchers = watching(&[(10, Source::Local), (11, Source::Local)]);
        let mut ready = [event(10), event(11)];
        assert_eq!(
            watchers.sift(&mut ready, 100, |watcher| if watcher.number == 1 { 50 } else { 0 }),
            (1, 150)
        );
        assert_eq!({ ready[0].data }, 11);
        assert_eq!(watchers.sift(&mut [event(10)], 149, |_| unreachable!()), (0, 150));
        assert_eq!(watchers.sift(&mut [event(10)], 150, |_| unreachable!()), (1, NEVER));
    }

    #[test]
    fn a_descriptor_keeps_its_number_until_it_is_another_file() {
        let mut watchers = watching(&[(10, Source::Local)]);
        let numbers = [10, 99].map(|inode| {
            watchers.remove(10);
            watchers.add(EPOLL, 10, event(10), inode, Source::Local);
            watchers.get(event(10)).unwrap().number
        });
        assert_eq!(numbers, [1, 2]);
    }

    #[test]
    fn the_outside_is_awaited_only_while_it_is_polled() {
        let mut watchers = watching(&[(10, Source::NewListener), (11, Source::Remote)]);
        watchers.remove(11);
        assert_eq!(watchers.awaited_among(|_| true), Some(Outside::Server));
        watchers.reclassify(10, Source::Local);
        assert_eq!(watchers.awaited_among(|_| true), None);
    }
}
