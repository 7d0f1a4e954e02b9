//! Lists. A list holds its first items itself, and moves them to storage when it outgrows that.

use super::heap::{Heap, Kind, Object};
use super::value::{Tag, Value};

const STORAGE: usize = 0;
/// The slot of the storage that holds the first item.
const START: usize = 1;
const OWN_ITEMS: usize = 2;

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
    #[inline]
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

    /// Gives false if the list would have to grow.
    #[inline]
    pub fn push_if_room(self, heap: &mut Heap, item: Value) -> bool {
        let (storage, slot) = self.place(self.len());
        let has_room = slot < storage.slot_count();
        if has_room {
            heap.set(storage, slot, item);
            self.0.set_extra(self.0.extra() + 1);
        }
        has_room
    }

    pub fn push(self, heap: &mut Heap, item: Value) {
        while !self.push_if_room(heap, item) {
            let storage = heap.allocate(Kind::Storage, 0, 0, (2 * self.len()).max(4));
            self.items().enumerate().for_each(|(slot, item)| storage.init(slot, item));
            (self.len()..storage.slot_count()).for_each(|slot| storage.init(slot, Value::NIL));
            let (old, first) = self.place(0);
            if old == self.0 {
                (first..old.slot_count()).for_each(|slot| old.init(slot, Value::NIL));
            }
            heap.set(self.0, STORAGE, Value::object(Tag::Other, storage));
            self.0.init(START, Value::raw(0));
        }
    }

    pub fn pop(self) -> Option<Value> {
        Some(self.remove(self.len().checked_sub(1)?))
    }

    pub fn shift(self) -> Option<Value> {
        let item = (self.len() > 0).then(|| self.remove(0))?;
        self.0.init(START, Value::raw(self.place(1).1 as u64));
        Some(item)
    }

    fn remove(self, index: usize) -> Value {
        let (item, (storage, slot)) = (self.item(index), self.place(index));
        storage.init(slot, Value::NIL);
        self.0.set_extra(self.0.extra() - 1);
        item
    }
}
