//! Records: names and values side by side, oldest first. A larger record also has a hash table.
//!
//! A map is laid out the same way, with any values for names.
//!
//! Deleting a field of such a record leaves a gap. The table counts the gaps, which are closed in bulk.

use xxhash_rust::xxh3::xxh3_64;

use super::heap::{Heap, Kind, Object};
use super::value::{Tag, Value};
use crate::el::bytecode::FEW_FIELDS;

/// The record itself, until it outgrows its slots.
const STORAGE: usize = 0;
/// The hash table of a large record, or the `Shape` of a small one, or nil.
const TABLE: usize = 1;
const FIRST_NAME: usize = 2;
const MOST_PLACES_CACHED: usize = 16;
const IS_ERROR: u8 = 1;
/// It has, or has had, a field called `then`.
const HAS_THEN: u8 = 2;
/// Any other entry of a table is a name's hash above its slot, so that a search reads only the name that it seeks.
const VACANT: Value = Value::NIL;
/// In place of the name of a deleted field.
const GAP: Value = Value::UNSET;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Record(Object);

impl Value {
    #[inline]
    pub(super) fn record(self) -> Option<Record> {
        self.tagged(Tag::Record).map(Record)
    }

    pub(super) fn error(self) -> Option<Record> {
        self.record().filter(|record| record.is_error())
    }

    #[inline]
    pub(super) fn map(self) -> Option<Record> {
        self.of_kind(Kind::Map).map(Record)
    }

    #[inline]
    pub(super) fn record_or_map(self) -> Option<Record> {
        self.record().or_else(|| self.map())
    }

    /// A map takes -0 for 0, and every NaN for one.
    #[inline]
    pub(super) fn as_key(self) -> Self {
        self.number().map_or(self, |number| if number.is_nan() { f64::NAN } else { number + 0.0 }.into())
    }
}

impl From<Record> for Value {
    #[inline(always)]
    fn from(record: Record) -> Self {
        Self::object(if record.0.kind() == Kind::Map { Tag::Other } else { Tag::Record }, record.0)
    }
}

/// A number for the names of a record, in their order, from when it is made at once until it gains or loses one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shape(u32);

impl Shape {
    pub const DEFERRED: Self = Self(1);
    const UNKNOWN: Self = Self(0);

    /// Of the records that are made as by the instruction with that number, which comes after the prelude.
    pub fn of_literal(instruction: usize) -> Self {
        if instruction < 1 << 24 { Self(instruction as u32) } else { Self::UNKNOWN }
    }

    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    pub fn to_bits(self) -> u32 {
        self.0
    }

    #[inline(always)]
    fn as_value(self) -> Value {
        if self.0 == Self::UNKNOWN.0 { Value::NIL } else { Value::raw(self.0.into()) }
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

    /// The names must differ, and none is `then`.
    #[inline(always)]
    pub fn of<const N: usize>(heap: &mut Heap, fields: [(Value, Value); N]) -> Self {
        const { assert!(N <= FEW_FIELDS) };
        Self::of_few(heap, Shape::UNKNOWN, N, |index| fields[index])
    }

    /// Likewise, for up to `FEW_FIELDS` fields.
    #[inline(always)]
    pub fn of_few(
        heap: &mut Heap,
        shape: Shape,
        count: usize,
        mut field: impl FnMut(usize) -> (Value, Value),
    ) -> Self {
        let record = Self(heap.allocate(Kind::Record, 0, count as u32, Self::slots_for(count)));
        record.0.init(STORAGE, Value::object(Tag::Record, record.0));
        record.0.init(TABLE, shape.as_value());
        for index in 0..count {
            let (name, value) = field(index);
            record.0.init(slot_of(index), name);
            record.0.init(slot_of(index) + 1, value);
        }
        record
    }

    pub const fn slots_for(fields: usize) -> usize {
        slot_of(fields)
    }

    /// Of an error. It is nil until that has been thrown.
    pub fn stack(self) -> Value {
        self.0.get(self.0.slot_count() - 1)
    }

    pub fn set_stack(self, heap: &mut Heap, stack: Value) {
        heap.set(self.0, self.0.slot_count() - 1, stack);
    }

    pub fn is_error(self) -> bool {
        self.0.flags() & IS_ERROR != 0
    }

    #[inline(always)]
    pub fn may_have_then(self) -> bool {
        self.0.flags() & HAS_THEN != 0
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

    /// The slot of a value.
    #[inline(always)]
    fn find(self, name: Value) -> Option<usize> {
        self.search(name).map(|slot| slot + 1)
    }

    #[inline(never)]
    fn search(self, name: Value) -> Option<usize> {
        let (storage, text) = (self.storage(), name.text());
        // A name from the program's text is nearly always the very same string.
        let matches = |&slot: &usize| {
            let own = storage.get(slot);
            own == name || matches!((own.text(), text), (Some(own), Some(text)) if own.equals(text))
        };
        let Some(table) = self.table() else {
            return (0..self.places()).map(slot_of).find(matches);
        };
        let hash = hash_of(name);
        let entries = probe(table, hash).map(|place| table.get(place)).take_while(|&entry| entry != VACANT);
        entries.filter(|entry| entry.bits() >> 32 == u64::from(hash)).map(slot_in).find(matches)
    }

    /// What an instruction can remember of where the field is: the record's shape, above the slot of the value.
    pub fn cache_for(self, name: Value) -> Option<u32> {
        let storage = self.storage();
        let slot = (0..self.places().min(MOST_PLACES_CACHED))
            .map(slot_of)
            .find(|&slot| storage.get(slot) == name)?;
        let shape = self.0.get(TABLE).number().map_or(0, f64::to_bits) as u32;
        Some(shape << 8 | (slot + 1) as u32)
    }

    /// The object and the slot of the field's value, if the record has the shape in `cache`.
    #[inline(always)]
    pub fn field_by_shape(self, cache: u32) -> Option<(Object, usize)> {
        if self.0.get(TABLE).bits() == u64::from(cache >> 8) {
            Some((self.0, usize::from(cache as u8)))
        } else {
            None
        }
    }

    /// Likewise, if the field at the place in `cache` has this very string for its name.
    #[inline(always)]
    pub fn field_by_name(self, cache: u32, name: Value) -> Option<(Object, usize)> {
        let (storage, slot) = (self.storage(), usize::from(cache as u8));
        let is_there =
            (FIRST_NAME + 1..slot_of(self.places())).contains(&slot) && storage.get(slot - 1) == name;
        if is_there { Some((storage, slot)) } else { None }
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
            // A record with a shape has no room to spare, so it always comes here.
            if self.table().is_none() {
                self.0.init(TABLE, Value::NIL);
            }
        }
        heap.set(self.storage(), slot, name);
        if name.text().is_some_and(|name| &*name == "then") {
            self.0.set_flags(self.0.flags() | HAS_THEN);
        }
        self.0.set_extra(count as u32);
        match self.table() {
            Some(table) if 2 * count <= table.slot_count() => self.enter(table, slot),
            _ if count <= FEW_FIELDS => {}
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
        if count > FEW_FIELDS {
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
        let (storage, hash) = (self.storage(), hash_of(self.storage().get(slot)));
        // Otherwise a name that is deleted and set again and again would take ever longer to find.
        let is_free = |entry: Value| {
            entry == VACANT || (entry.bits() >> 32 == u64::from(hash) && storage.get(slot_in(entry)) == GAP)
        };
        if let Some(place) = probe(table, hash).find(|&place| is_free(table.get(place))) {
            table.init(place, Value::raw(u64::from(hash) << 32 | slot as u64));
        }
    }
}

const fn slot_of(index: usize) -> usize {
    FIRST_NAME + 2 * index
}

#[inline(always)]
fn slot_in(entry: Value) -> usize {
    entry.bits() as u32 as usize
}

/// The places of a table where a name may be, in the order to try them.
#[inline(always)]
fn probe(table: Object, hash: u32) -> impl Iterator<Item = usize> + use<> {
    let size = table.slot_count();
    (0..size).map(move |step| (hash as usize).wrapping_add(step) & (size - 1))
}

/// Of 31 bits. Whole numbers differ only in their high bits, which a faster hash would not spread.
#[inline(always)]
fn hash_of(key: Value) -> u32 {
    match key.text() {
        Some(text) => text.hash(),
        None => xxh3_64(&key.bits().to_le_bytes()) as u32 >> 1,
    }
}
