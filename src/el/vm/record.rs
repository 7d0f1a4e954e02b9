//! Records: names and values side by side, oldest first. A larger record also has a hash table.
//!
//! A map is laid out the same way, with any values for names.
//!
//! Deleting a field of such a record leaves a gap. The table counts the gaps, which are closed in bulk.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::heap::{Heap, Kind, Object};
use super::value::{Tag, Value};

/// The record itself, until it outgrows its slots.
const STORAGE: usize = 0;
const TABLE: usize = 1;
const FIRST_NAME: usize = 2;
/// Up to this many fields are searched one by one.
const FEW: usize = 8;
const MOST_PLACES_CACHED: usize = 16;
const IS_ERROR: u8 = 1;
const VACANT: Value = Value::NIL;
/// In place of the name of a deleted field.
const GAP: Value = Value::UNSET;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Record(Object);

impl Value {
    #[inline]
    pub(super) fn record(self) -> Option<Record> {
        self.of_kind(Kind::Record).map(Record)
    }

    pub(super) fn error(self) -> Option<Record> {
        self.record().filter(|record| record.is_error())
    }

    pub(super) fn map(self) -> Option<Record> {
        self.of_kind(Kind::Map).map(Record)
    }

    pub(super) fn record_or_map(self) -> Option<Record> {
        self.record().or_else(|| self.map())
    }

    /// A map takes -0 for 0, and every NaN for one.
    pub(super) fn as_key(self) -> Self {
        self.number().map_or(self, |number| if number.is_nan() { f64::NAN } else { number + 0.0 }.into())
    }
}

impl From<Record> for Value {
    #[inline]
    fn from(record: Record) -> Self {
        Self::object(Tag::Other, record.0)
    }
}

impl Record {
    #[inline]
    pub fn new(heap: &mut Heap, capacity: usize) -> Self {
        let record = Self(heap.create_filled(Kind::Record, FIRST_NAME + 2 * capacity, Value::NIL));
        record.0.init(STORAGE, record.into());
        record
    }

    pub fn new_map(heap: &mut Heap) -> Self {
        let map = Self(heap.create_filled(Kind::Map, FIRST_NAME, Value::NIL));
        map.0.init(STORAGE, map.into());
        map
    }

    /// It has one slot beyond its fields, for where it was thrown.
    pub fn new_error(heap: &mut Heap, capacity: usize) -> Self {
        let error = Self(heap.create_filled(Kind::Record, slot_of(capacity) + 1, Value::NIL));
        error.0.init(STORAGE, error.into());
        error.0.set_flags(IS_ERROR);
        error
    }

    /// The names must differ.
    #[inline]
    pub fn of<const N: usize>(heap: &mut Heap, fields: [(Value, Value); N]) -> Self {
        const { assert!(N <= FEW) };
        let record = Self(heap.allocate(Kind::Record, 0, N as u32, FIRST_NAME + 2 * N));
        record.0.init(STORAGE, record.into());
        record.0.init(TABLE, Value::NIL);
        for (index, (name, value)) in fields.into_iter().enumerate() {
            record.0.init(slot_of(index), name);
            record.0.init(slot_of(index) + 1, value);
        }
        record
    }

    /// Of an error. It is nil until that has been thrown.
    pub fn stack(self) -> Value {
        self.0.get(self.0.slot_count() - 1)
    }

    pub fn set_stack(self, heap: &mut Heap, stack: Value) {
        heap.set(self.0, self.0.slot_count() - 1, stack);
    }

    pub fn is_error(self) -> bool {
        self.0.flags() == IS_ERROR
    }

    pub fn len(self) -> usize {
        self.places() - self.table().map_or(0, |table| table.extra() as usize)
    }

    /// Its fields and its gaps.
    #[inline]
    fn places(self) -> usize {
        self.0.extra() as usize
    }

    #[inline]
    fn table(self) -> Option<Object> {
        self.0.get(TABLE).tagged(Tag::Other)
    }

    #[inline]
    fn storage(self) -> Object {
        self.0.get(STORAGE).pointee()
    }

    pub fn fields(self) -> impl ExactSizeIterator<Item = (Value, Value)> {
        let (storage, mut next) = (self.storage(), FIRST_NAME);
        (0..self.len()).map(move |_| {
            while storage.get(next) == GAP {
                next += 2;
            }
            next += 2;
            (storage.get(next - 2), storage.get(next - 1))
        })
    }

    /// The slot of a value. A name from the program's text is nearly always the very same string.
    #[inline]
    fn find(self, name: Value) -> Option<usize> {
        let storage = self.storage();
        let same = (0..self.places().min(FEW)).map(slot_of).find(|&slot| storage.get(slot) == name);
        same.or_else(|| self.search(name)).map(|slot| slot + 1)
    }

    #[inline(never)]
    fn search(self, name: Value) -> Option<usize> {
        let (storage, text) = (self.storage(), name.text());
        let matches = |&slot: &usize| match (storage.get(slot), text) {
            (own, Some(text)) => own.text().is_some_and(|own| *own == *text),
            (own, None) => own == name,
        };
        let Some(table) = self.table() else {
            return (0..self.places()).map(slot_of).find(matches);
        };
        let entries = probe(table, name).map(|place| table.get(place));
        entries.take_while(|&entry| entry != VACANT).map(|entry| entry.bits() as usize).find(matches)
    }

    /// For an instruction to remember, and to give to `field_at`.
    #[inline]
    pub fn place_of(self, name: Value) -> Option<u8> {
        (0..(self.0.extra() as usize).min(MOST_PLACES_CACHED) as u8)
            .find(|&place| self.field_at(place, name).is_some())
    }

    /// The storage and the slot of the value, if the field at that place has this very string for its name.
    #[inline(always)]
    pub fn field_at(self, place: u8, name: Value) -> Option<(Object, usize)> {
        let (storage, slot) = (self.storage(), slot_of(place.into()));
        (u32::from(place) < self.0.extra() && storage.get(slot) == name).then_some((storage, slot + 1))
    }

    #[inline]
    pub fn get(self, name: Value) -> Value {
        self.find(name).map_or(Value::NIL, |slot| self.storage().get(slot))
    }

    #[inline]
    pub fn set(self, heap: &mut Heap, name: Value, value: Value) {
        let slot = self.find(name).unwrap_or_else(|| self.add(heap, name));
        heap.set(self.storage(), slot, value);
    }

    #[inline(never)]
    fn add(self, heap: &mut Heap, name: Value) -> usize {
        let (count, slot, old) = (self.places() + 1, slot_of(self.places()), self.storage());
        if slot + 2 > old.slot_count() {
            let storage = heap.create_filled(Kind::Storage, slot_of(2 * count), Value::NIL);
            for slot in FIRST_NAME..slot {
                storage.init(slot, old.get(slot));
                old.init(slot, Value::NIL);
            }
            heap.set(self.0, STORAGE, Value::object(Tag::Other, storage));
        }
        heap.set(self.storage(), slot, name);
        self.0.set_extra(count as u32);
        match self.table() {
            Some(table) if 2 * count <= table.slot_count() => self.enter(table, slot),
            _ if count <= FEW => {}
            _ => self.make_table(heap),
        }
        slot + 1
    }

    pub fn has(self, name: Value) -> bool {
        self.find(name).is_some()
    }

    /// Gives false if there is no such field.
    pub fn delete(self, heap: &mut Heap, name: Value) -> bool {
        let Some(slot) = self.find(name) else { return false };
        self.storage().init(slot - 1, GAP);
        self.storage().init(slot, Value::NIL);
        match self.table() {
            Some(table) if 2 * (table.extra() as usize) < self.places() => table.set_extra(table.extra() + 1),
            _ => self.close_gaps(heap),
        }
        true
    }

    fn close_gaps(self, heap: &mut Heap) {
        let (storage, mut count) = (self.storage(), 0);
        for slot in (0..self.places()).map(slot_of).filter(|&slot| storage.get(slot) != GAP) {
            for part in 0..2 {
                let moved = storage.get(slot + part);
                storage.init(slot + part, Value::NIL);
                storage.init(slot_of(count) + part, moved);
            }
            count += 1;
        }
        self.0.set_extra(count as u32);
        self.0.init(TABLE, Value::NIL);
        if count > FEW {
            self.make_table(heap);
        }
    }

    /// For a copy, whose keys may be at other addresses than those that were hashed.
    pub fn rehash(self, heap: &mut Heap) {
        if self.table().is_some() {
            self.make_table(heap);
        }
    }

    fn make_table(self, heap: &mut Heap) {
        let table = heap.create_filled(Kind::Table, (3 * self.places()).next_power_of_two(), VACANT);
        table.set_extra((self.places() - self.len()) as u32);
        let slots = (0..self.places()).map(slot_of);
        slots.filter(|&slot| self.storage().get(slot) != GAP).for_each(|slot| self.enter(table, slot));
        heap.set(self.0, TABLE, Value::object(Tag::Other, table));
    }

    fn enter(self, table: Object, slot: usize) {
        let (storage, name) = (self.storage(), self.storage().get(slot));
        // Otherwise a name that is deleted and set again and again would take ever longer to find.
        let is_free = |entry: Value| entry == VACANT || storage.get(entry.bits() as usize) == GAP;
        if let Some(place) = probe(table, name).find(|&place| is_free(table.get(place))) {
            table.init(place, Value::raw(slot as u64));
        }
    }
}

const fn slot_of(index: usize) -> usize {
    FIRST_NAME + 2 * index
}

/// The places of a table where `name` may be, in the order to try them.
#[inline(always)]
fn probe(table: Object, name: Value) -> impl Iterator<Item = usize> + use<> {
    let hash = name.text().map_or_else(|| hash_of_bits(name), |text| FxBuildHasher.hash_one(&*text)) as usize;
    let size = table.slot_count();
    (0..size).map(move |step| hash.wrapping_add(step) & (size - 1))
}

/// Whole numbers differ only in their high bits, which the faster hash does not spread.
#[inline(never)]
fn hash_of_bits(key: Value) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&key.bits().to_le_bytes())
}
