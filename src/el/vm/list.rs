//! Lists. A list holds its first items itself, and moves them to storage when it outgrows that.

use super::heap::{Heap, Kind, Object};
use super::value::{Tag, Value};

const STORAGE: usize = 0;
/// The slot of the storage that holds the first item.
const START: usize = 1;
const OWN_ITEMS: usize = 2;
/// Of a storage.
const FEWEST_SLOTS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct List(Object);

impl Value {
    #[inline]
    pub(super) fn list(self) -> Option<List> {
        self.tagged(Tag::List).map(List)
    }
}

impl From<List> for Value {
    #[inline]
    fn from(list: List) -> Self {
        Self::object(Tag::List, list.0)
    }
}

impl List {
    pub const fn slots_for(capacity: usize) -> usize {
        OWN_ITEMS + capacity
    }

    #[inline(always)]
    pub fn new(heap: &mut Heap, capacity: usize) -> Self {
        let list = Self(heap.create_filled(Kind::List, OWN_ITEMS + capacity, Value::NIL));
        list.0.init(STORAGE, list.into());
        list.0.init(START, Value::raw(OWN_ITEMS as u64));
        list
    }

    pub fn of(heap: &mut Heap, items: impl ExactSizeIterator<Item = Value>) -> Self {
        let list = Self::new(heap, items.len());
        list.0.set_extra(items.len() as u32);
        items.enumerate().for_each(|(index, item)| list.0.init(OWN_ITEMS + index, item));
        list
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.extra() as usize
    }

    #[inline]
    fn place(self, index: usize) -> (Object, usize) {
        (self.0.get(STORAGE).pointee(), self.0.get(START).bits() as usize + index)
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| self.item(index))
    }

    #[inline]
    fn item(self, index: usize) -> Value {
        let (storage, slot) = self.place(index);
        storage.get(slot)
    }

    pub fn items(self) -> impl ExactSizeIterator<Item = Value> {
        self.part(0..self.len())
    }

    pub fn part(self, range: std::ops::Range<usize>) -> impl ExactSizeIterator<Item = Value> {
        (range.start..range.end.min(self.len())).map(move |index| self.item(index))
    }

    /// Its storage and its slot there.
    #[inline]
    pub fn place_of_item(self, index: usize) -> Option<(Object, usize)> {
        (index < self.len()).then(|| self.place(index))
    }

    /// Gives false if there is no such item.
    #[inline]
    pub fn set(self, heap: &mut Heap, index: usize, item: Value) -> bool {
        let exists = index < self.len();
        if exists {
            let (storage, slot) = self.place(index);
            heap.set(storage, slot, item);
        }
        exists
    }

    /// Gives false if the list would have to make room, or if the collector would have to hear of it.
    #[inline(always)]
    pub fn try_push(self, item: Value) -> bool {
        let (storage, slot) = self.place(self.len());
        let is_simple = slot < storage.slot_count() && !(item.is_object() && storage.is_watched());
        if is_simple {
            storage.init(slot, item);
            self.0.set_extra(self.0.extra() + 1);
        }
        is_simple
    }

    #[inline]
    pub fn push(self, heap: &mut Heap, item: Value) {
        if self.place(self.len()).1 == self.place(0).0.slot_count() {
            self.make_room(heap);
        }
        let (storage, slot) = self.place(self.len());
        heap.set(storage, slot, item);
        self.0.set_extra(self.0.extra() + 1);
    }

    /// A queue moves back to the start of its storage, if that frees half of it.
    #[inline(never)]
    fn make_room(self, heap: &mut Heap) {
        let ((old, first), length) = (self.place(0), self.len());
        let storage = match old != self.0 && first > length {
            true => old,
            false => heap.allocate(Kind::Storage, 0, 0, (2 * length).max(FEWEST_SLOTS)),
        };
        (0..length).for_each(|slot| storage.init(slot, old.get(first + slot)));
        (length..storage.slot_count()).for_each(|slot| storage.init(slot, Value::NIL));
        if old == self.0 {
            (first..old.slot_count()).for_each(|slot| old.init(slot, Value::NIL));
        }
        heap.set(self.0, STORAGE, Value::object(Tag::Other, storage));
        self.0.init(START, Value::raw(0));
    }

    #[inline(always)]
    pub fn pop(self) -> Option<Value> {
        Some(self.remove(self.len().checked_sub(1)?))
    }

    #[inline(always)]
    pub fn shift(self) -> Option<Value> {
        let item = (self.len() > 0).then(|| self.remove(0))?;
        self.0.init(START, Value::raw(self.place(1).1 as u64));
        Some(item)
    }

    /// Moves the items from `index` on one place back.
    pub fn insert(self, heap: &mut Heap, index: usize, item: Value) {
        self.push(heap, item);
        (index + 1..self.len()).rev().for_each(|place| self.move_item(place - 1, place));
        self.set(heap, index, item);
    }

    /// The item must exist.
    pub fn take_out(self, index: usize) -> Value {
        let item = self.item(index);
        (index + 1..self.len()).for_each(|place| self.move_item(place, place - 1));
        self.pop();
        item
    }

    pub fn reverse(self) {
        for (front, back) in (0..self.len() / 2).zip((0..self.len()).rev()) {
            let (item, (storage, slot)) = (self.item(front), self.place(back));
            self.move_item(back, front);
            storage.init(slot, item);
        }
    }

    /// The collector need not hear of it, since the list holds nothing new.
    fn move_item(self, from: usize, to: usize) {
        let (storage, slot) = self.place(to);
        storage.init(slot, self.item(from));
    }

    #[inline(always)]
    fn remove(self, index: usize) -> Value {
        let (item, (storage, slot)) = (self.item(index), self.place(index));
        storage.init(slot, Value::NIL);
        self.0.set_extra(self.0.extra() - 1);
        item
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many items change their place while a queue of that length is cycled through and then emptied.
    fn items_moved(length: usize, rounds: usize) -> usize {
        let heap = &mut Heap::new(false);
        let list = List::of(heap, (0..length).map(Value::from));
        let mut moved = 0;
        for round in 0..rounds + length {
            let second = list.place(1);
            assert_eq!(list.shift(), Some(round.into()));
            if round < rounds {
                list.push(heap, (length + round).into());
            }
            moved += if list.place(0) == second { 0 } else { list.len() };
        }
        moved
    }

    #[test]
    fn taking_from_the_front_takes_linear_time() {
        assert_eq!(items_moved(10_000, 0), 0);
        assert!(items_moved(10_000, 50_000) <= 2 * 50_000);
    }
}
