//! Storage for timers and the doubly linked list of each duration. It knows no ordering rule.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::{Scan, Task, TimerSpec};
use crate::event_loop::{Queue, Waiting};

const NONE: u32 = u32::MAX;
/// A program mostly uses a few durations, and this many of their lists are found with no hashing.
const CACHED_LISTS: usize = 32;
const REFERENCED: u32 = 1;
const REPEATS: u32 = 2;
/// Set while the slot is listed in `Lists::recent`.
const RECENT: u32 = 4;
const FLAGS: u32 = 7;
const GENERATION: u32 = FLAGS + 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ListId(pub u32);

/// Stays harmless after its timer is gone: a slot's generation changes when it is freed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TimerId {
    slot: u32,
    generation: u32,
}

impl TimerId {
    pub fn to_bits(self) -> u64 {
        u64::from(self.slot) << 32 | u64::from(self.generation)
    }

    pub fn from_bits(bits: u64) -> Self {
        Self { slot: (bits >> 32) as u32, generation: bits as u32 }
    }
}

#[derive(Debug, Clone)]
struct Timer<T> {
    task: Task,
    start: T,
    list: u32,
    previous: u32,
    /// In a free slot, the next free slot.
    next: u32,
    /// The generation above the flags.
    stamp: u32,
}

#[derive(Debug, Clone)]
struct List {
    /// 0 in a free slot, whose `head` is the next free slot.
    duration: u32,
    head: u32,
    tail: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Lists<T> {
    timers: Vec<Timer<T>>,
    first_free: u32,
    /// Slots filled since the last scan, so that a minor collection need not visit every timer.
    recent: Vec<u32>,
    referenced: usize,
    /// Not a `Slab`, which makes setting and cancelling timers measurably slower.
    lists: Vec<List>,
    first_free_list: u32,
    by_duration: FxHashMap<u32, ListId>,
    /// By the low bits of a duration, the list that a timer joined or left last.
    latest: [ListId; CACHED_LISTS],
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        let (timers, recent, lists, by_duration) = Default::default();
        Self {
            timers,
            first_free: NONE,
            recent,
            referenced: 0,
            lists,
            first_free_list: NONE,
            by_duration,
            latest: [ListId(NONE); _],
        }
    }
}

impl<T: Copy> Lists<T> {
    #[inline(always)]
    pub fn create_timer(&mut self, task: Task, start: T, spec: TimerSpec) -> TimerId {
        let mut timer = Timer { task, start, list: NONE, previous: NONE, next: NONE, stamp: RECENT };
        timer.stamp |= (u32::from(spec.referenced) * REFERENCED) | (u32::from(spec.repeats) * REPEATS);
        self.referenced += usize::from(spec.referenced);
        let Some(free) = self.timers.get_mut(self.first_free as usize) else {
            let slot = self.timers.len() as u32;
            self.timers.push(timer);
            self.recent.push(slot);
            return TimerId { slot, generation: 0 };
        };
        let slot = std::mem::replace(&mut self.first_free, free.next);
        if free.stamp & RECENT == 0 {
            self.recent.push(slot);
        }
        let generation = free.stamp & !FLAGS;
        timer.stamp |= generation;
        *free = timer;
        TimerId { slot, generation }
    }

    /// Frees a live timer that is in no list, and tells whether it was referenced.
    #[inline(always)]
    pub fn destroy_timer(&mut self, id: TimerId) -> bool {
        let timer = &mut self.timers[id.slot as usize];
        debug_assert_eq!(timer.list, NONE, "{id:?} is still in a list");
        let referenced = timer.stamp & REFERENCED != 0;
        self.referenced -= usize::from(referenced);
        timer.task = Task::NOTHING;
        timer.stamp += GENERATION;
        // A slot that has used up its generations is retired, so that no old id comes alive again.
        if timer.stamp < !FLAGS {
            timer.next = std::mem::replace(&mut self.first_free, id.slot);
        }
        referenced
    }

    #[inline(always)]
    pub fn is_live(&self, id: TimerId) -> bool {
        self.timers.get(id.slot as usize).is_some_and(|timer| timer.stamp & !FLAGS == id.generation)
    }

    #[inline(always)]
    pub fn task(&self, id: TimerId) -> Task {
        self.timers[id.slot as usize].task
    }

    #[inline(always)]
    pub fn repeats(&self, id: TimerId) -> bool {
        self.timers[id.slot as usize].stamp & REPEATS != 0
    }

    pub fn set_referenced(&mut self, id: TimerId, referenced: bool) {
        if self.is_live(id) {
            let stamp = &mut self.timers[id.slot as usize].stamp;
            self.referenced =
                self.referenced + usize::from(referenced) - usize::from(*stamp & REFERENCED != 0);
            *stamp = (*stamp & !REFERENCED) | (u32::from(referenced) * REFERENCED);
        }
    }

    #[inline(always)]
    pub fn any_referenced(&self) -> bool {
        self.referenced > 0
    }

    pub fn create_list(&mut self, duration: u32) -> ListId {
        let (new, mut list) = (List { duration, head: NONE, tail: NONE }, ListId(self.first_free_list));
        if let Some(free) = self.lists.get_mut(list.0 as usize) {
            self.first_free_list = std::mem::replace(free, new).head;
        } else {
            list = ListId(self.lists.len() as u32);
            self.lists.push(new);
        }
        self.by_duration.insert(duration, list);
        list
    }

    pub fn delete_list(&mut self, list: ListId) {
        let free =
            List { duration: 0, head: std::mem::replace(&mut self.first_free_list, list.0), tail: NONE };
        self.by_duration.remove(&std::mem::replace(&mut self.lists[list.0 as usize], free).duration);
    }

    #[inline(always)]
    pub fn list_for(&self, duration: u32) -> Option<ListId> {
        let latest = self.latest[duration as usize % CACHED_LISTS];
        match self.lists.get(latest.0 as usize) {
            Some(list) if list.duration == duration => Some(latest),
            _ => self.by_duration.get(&duration).copied(),
        }
    }

    #[inline(always)]
    pub fn list_of(&self, id: TimerId) -> Option<ListId> {
        let list = self.timers[id.slot as usize].list;
        (list != NONE).then_some(ListId(list))
    }

    #[inline(always)]
    pub fn duration(&self, list: ListId) -> u32 {
        self.lists[list.0 as usize].duration
    }

    /// The list's first timer and when it started.
    #[inline(always)]
    pub fn head(&self, list: ListId) -> Option<(TimerId, T)> {
        let slot = self.lists[list.0 as usize].head;
        let timer = self.timers.get(slot as usize)?;
        Some((TimerId { slot, generation: timer.stamp & !FLAGS }, timer.start))
    }

    #[inline(always)]
    pub fn append(&mut self, list: ListId, id: TimerId, start: T) {
        let ends = &mut self.lists[list.0 as usize];
        self.latest[ends.duration as usize % CACHED_LISTS] = list;
        let previous = std::mem::replace(&mut ends.tail, id.slot);
        match self.timers.get_mut(previous as usize) {
            Some(last) => last.next = id.slot,
            None => ends.head = id.slot,
        }
        let timer = &mut self.timers[id.slot as usize];
        (timer.start, timer.list, timer.previous, timer.next) = (start, list.0, previous, NONE);
    }

    /// Takes a timer out of its list, if it is in one.
    #[inline(always)]
    pub fn unlink(&mut self, id: TimerId) -> Option<ListId> {
        let list = self.list_of(id)?;
        self.latest[self.duration(list) as usize % CACHED_LISTS] = list;
        let timer = &mut self.timers[id.slot as usize];
        timer.list = NONE;
        let (previous, next) = (timer.previous, timer.next);
        match self.timers.get_mut(previous as usize) {
            Some(timer) => timer.next = next,
            None => self.lists[list.0 as usize].head = next,
        }
        match self.timers.get_mut(next as usize) {
            Some(timer) => timer.previous = previous,
            None => self.lists[list.0 as usize].tail = previous,
        }
        Some(list)
    }

    pub fn visit_tasks(&mut self, scan: Scan, visit: &mut dyn FnMut(Task)) {
        let mut previous = Task::NOTHING;
        for slot in self.recent.drain(..) {
            let timer = &mut self.timers[slot as usize];
            timer.stamp &= !RECENT;
            if timer.task != std::mem::replace(&mut previous, timer.task) {
                visit(timer.task);
            }
        }
        if scan == Scan::All {
            self.timers.iter().for_each(|timer| visit(timer.task));
        }
    }

    /// The slot of each timer, and when it started.
    pub fn members(&self, list: ListId) -> impl Iterator<Item = (u32, T)> {
        let used = |slot: u32| (slot != NONE).then_some(slot);
        let slots = std::iter::successors(used(self.lists[list.0 as usize].head), move |&slot| {
            used(self.timers[slot as usize].next)
        });
        slots.map(|slot| (slot, self.timers[slot as usize].start))
    }

    /// Hashes each live timer. Which slots are free only decides the ids of later ones.
    pub fn summarise(&self, state: &mut impl Hasher, name: &impl Fn(Task) -> u128) {
        for (slot, timer) in self.timers.iter().enumerate() {
            if timer.list != NONE || timer.task != Task::NOTHING {
                (slot, timer.stamp & !RECENT, name(timer.task)).hash(state);
            }
        }
    }

    pub fn waiting(&self) -> Vec<Waiting> {
        let mut lists: Vec<&List> = self.lists.iter().filter(|list| list.duration > 0).collect();
        lists.sort_by_key(|list| list.duration);
        let timer = |slot: u32| self.timers.get(slot as usize);
        let members = |list: &List| {
            let ms = list.duration;
            std::iter::successors(timer(list.head), move |last| timer(last.next)).map(move |timer| Waiting {
                queue: Queue::Timers { ms, repeats: timer.stamp & REPEATS != 0 },
                task: timer.task,
                referenced: timer.stamp & REFERENCED != 0,
            })
        };
        lists.into_iter().flat_map(members).collect()
    }

    pub fn count_waiting(&self) -> usize {
        self.timers.iter().filter(|timer| timer.list != NONE).count()
    }

    pub fn bytes(&self) -> usize {
        // A list also has an entry in the map and one in the queue.
        self.timers.len() * size_of::<Timer<T>>() + self.by_duration.len() * 64
    }
}
