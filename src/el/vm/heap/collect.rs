//! The collector: it marks objects and their lines, and whatever line stays unmarked is free.
//!
//! Marks stay from one collection to the next, so a minor one visits only what is new or changed.

use std::mem::take;

use super::memory::{BLOCK_BYTES, Block, Hole, LINE_BYTES, mark_lines};
use super::{Heap, Kind, NURSERY_BYTES, Object};
use crate::el::vm::value::Value;
use crate::event_loop::Scan;

const EPOCH: u8 = 3;
/// On an old object that has not changed since it was last looked at.
const WATCHED: u8 = 4;
/// With fewer free lines than this, a block is not worth allocating in.
const FEW_LINES: usize = 8;
/// Small holes are slow to allocate in, so up to this many blocks are left alone once a few of their lines are in use.
const SPARE_BLOCKS: usize = 64;
const STORED_AT_A_TIME: usize = 256;
/// Bytes to allocate for each root, so that many roots do not make collecting quadratic.
const BYTES_PER_ROOT: usize = 32;

impl Object {
    /// Whether the collector must hear of an object that is stored in it.
    #[inline(always)]
    pub fn is_watched(self) -> bool {
        self.mark() & WATCHED != 0
    }
}

impl Heap {
    #[inline(always)]
    pub fn set(&mut self, object: Object, index: usize, value: Value) {
        object.init(index, value);
        if object.is_watched() && value.is_object() {
            self.note_change(object, value);
        }
    }

    #[inline(never)]
    fn note_change(&mut self, object: Object, value: Value) {
        // Looking through a long list again would cost more than keeping one value too many.
        if !object.is_large() {
            return self.touch(object);
        }
        if self.stored.len() == self.stored.capacity() {
            self.mark_stored();
            self.stored.reserve(STORED_AT_A_TIME);
        }
        self.stored.push(value);
    }

    /// As `set`, if that calls nothing.
    #[inline(always)]
    pub fn try_set(&mut self, object: Object, index: usize, value: Value) -> bool {
        if value.is_object() && object.is_watched() {
            if !object.is_large() || self.stored.len() == self.stored.capacity() {
                return false;
            }
            self.stored.push(value);
        }
        object.init(index, value);
        true
    }

    fn mark_stored(&mut self) {
        while let Some(value) = self.stored.pop() {
            self.mark(value);
        }
    }

    /// Lets the caller write any of the object's slots directly, until the next collection.
    #[inline]
    pub fn touch(&mut self, object: Object) {
        if object.is_watched() {
            object.set_mark(self.epoch);
            self.gray.push(object);
        }
    }

    /// The caller then marks its roots, and finishes the collection.
    pub fn start_collection(&mut self, scan: Scan) {
        (self.hole, self.spare_hole) = (Hole::default(), Hole::default());
        self.used.extend(self.current.take());
        self.work = 0;
        if scan == Scan::All {
            self.epoch ^= EPOCH;
            self.gray.clear();
            self.stored.clear();
            self.used.append(&mut self.full);
            self.used.append(&mut self.partial);
            self.young_large.append(&mut self.old_large);
            self.live = 0;
            for block in &mut self.used {
                block.clear_marks();
                block.occupied = 0;
            }
        }
    }

    #[inline(always)]
    pub fn mark_root(&mut self, value: Value) {
        self.work += 1;
        self.mark(value);
    }

    #[inline]
    fn mark(&mut self, value: Value) {
        if !value.is_object() {
            return;
        }
        let object = value.pointee();
        if object.mark() & EPOCH != self.epoch {
            object.set_mark(self.epoch);
            if !object.is_large() {
                mark_lines(object);
            }
            if object.kind() < Kind::Text {
                self.gray.push(object);
            }
        }
    }

    pub fn finish_collection(&mut self, scan: Scan) {
        self.mark_stored();
        while let Some(object) = self.gray.pop() {
            object.set_mark(self.epoch | WATCHED);
            (0..object.slot_count()).for_each(|index| self.mark(object.get(index)));
        }
        self.sweep();
        self.budget = if self.stress { 0 } else { NURSERY_BYTES.max(self.work * BYTES_PER_ROOT) };
        if scan == Scan::All {
            self.budget = self.budget.min(16 * NURSERY_BYTES);
            self.empty.truncate((self.live + 32 * NURSERY_BYTES) / BLOCK_BYTES);
        }
        self.due = false;
    }

    fn sweep(&mut self) {
        let mut used = take(&mut self.used);
        for mut block in used.drain(..) {
            let occupied = block.count_marks();
            self.live += (occupied - std::mem::replace(&mut block.occupied, occupied)) * LINE_BYTES;
            if self.stress {
                block.poison();
            }
            match occupied {
                0 => self.empty.push(block),
                _ if occupied + FEW_LINES > Block::USABLE_LINES => self.full.push(block),
                _ if occupied > FEW_LINES && self.full.len() < SPARE_BLOCKS => self.full.push(block),
                _ => self.partial.push(block),
            }
        }
        self.used = used;
        for large in self.young_large.drain(..).filter(|large| large.object().mark() & EPOCH == self.epoch) {
            self.live += large.bytes();
            self.old_large.push(large);
        }
    }

    pub fn is_stressed(&self) -> bool {
        self.stress
    }
}
