//! The heap. Objects never move, and allocating is adding to a pointer.
//!
//! Allocating never collects: it sets [`Heap::due`], and the VM collects after the instruction.

mod collect;
mod memory;
mod object;

pub(super) use object::{Kind, Object};

use super::value::Value;
use memory::{Block, Hole, LINE_BYTES, Large};
use object::{Header, LARGE};

/// How much is allocated between two collections at least. It fits the second-level cache.
const NURSERY_BYTES: usize = 512 * 1024;

#[derive(Default)]
pub(super) struct Heap {
    hole: Hole,
    /// It is time to collect.
    pub due: bool,
    /// For objects longer than a line, so that they do not pass over the small holes.
    spare_hole: Hole,
    /// The block that `hole` is in.
    current: Option<Block>,
    empty: Vec<Block>,
    partial: Vec<Block>,
    full: Vec<Block>,
    /// Allocated in since the last collection.
    used: Vec<Block>,
    young_large: Vec<Large>,
    old_large: Vec<Large>,
    /// Marked objects whose slots have yet to be looked at, old ones that have changed among them.
    gray: Vec<Object>,
    /// Values that have been stored in large old objects, and are yet to be marked.
    stored: Vec<Value>,
    /// Which of two marks means "alive". A major collection swaps them.
    epoch: u8,
    /// Bytes that survived a collection.
    live: usize,
    /// Bytes that may still be allocated before the next one.
    budget: usize,
    /// Slots looked at in this collection, other than those of objects that it promotes.
    work: usize,
    /// Collects after every allocation.
    stress: bool,
}

impl Heap {
    pub fn new(stress: bool) -> Self {
        Self { epoch: 1, budget: if stress { 0 } else { NURSERY_BYTES }, stress, ..Self::default() }
    }

    pub fn live_bytes(&self) -> usize {
        self.live
    }

    #[inline(always)]
    pub fn create<const N: usize>(&mut self, kind: Kind, flags: u8, extra: u32, slots: [Value; N]) -> Object {
        let object = self.allocate(kind, flags, extra, N);
        slots.into_iter().enumerate().for_each(|(index, value)| object.init(index, value));
        object
    }

    #[inline(always)]
    pub fn create_filled(&mut self, kind: Kind, slots: usize, value: Value) -> Object {
        let object = self.allocate(kind, 0, 0, slots);
        (0..slots).for_each(|index| object.init(index, value));
        object
    }

    /// Whether allocating will call nothing, and so make no collection due.
    #[inline(always)]
    pub fn has_room(&self, slots: usize) -> bool {
        slots < usize::from(LARGE) && self.hole.start + bytes_for(slots) <= self.hole.end
    }

    /// The caller fills in the slots.
    #[inline(always)]
    pub fn allocate(&mut self, kind: Kind, flags: u8, extra: u32, slots: usize) -> Object {
        let (start, end) = (self.hole.start, self.hole.start + bytes_for(slots));
        let object = if self.has_room(slots) {
            self.hole.start = end;
            Object::at(start as u64)
        } else {
            self.find_room(slots)
        };
        object.write_header(Header { mark: 0, kind, slots: slots.min(LARGE.into()) as u8, flags, extra });
        object
    }

    /// Two objects of these kinds and slot counts, if that calls nothing. The caller fills in the slots.
    #[inline(always)]
    pub fn try_allocate_pair(
        &mut self,
        first: (Kind, usize),
        second: (Kind, usize),
    ) -> Option<(Object, Object)> {
        if !self.has_room(first.1 + 1 + second.1) {
            return None;
        }
        let start = self.hole.start;
        self.hole.start += bytes_for(first.1) + bytes_for(second.1);
        let place = |address: usize, (kind, slots): (Kind, usize)| {
            let object = Object::at(address as u64);
            object.write_header(Header { mark: 0, kind, slots: slots as u8, flags: 0, extra: 0 });
            object
        };
        Some((place(start, first), place(start + bytes_for(first.1), second)))
    }

    #[cold]
    fn find_room(&mut self, slots: usize) -> Object {
        let bytes = bytes_for(slots);
        if slots >= usize::from(LARGE) {
            let large = Large::new(slots);
            let object = large.object();
            self.spend(bytes);
            self.young_large.push(large);
            return object;
        }
        let hole = if bytes <= LINE_BYTES {
            self.hole = self.next_hole();
            self.spend(self.hole.end - self.hole.start);
            &mut self.hole
        } else {
            if self.spare_hole.start + bytes > self.spare_hole.end {
                let block = self.empty.pop().unwrap_or_else(Block::new);
                self.spare_hole = block.whole();
                self.used.push(block);
                self.spend(memory::BLOCK_BYTES);
            }
            &mut self.spare_hole
        };
        hole.start += bytes;
        Object::at((hole.start - bytes) as u64)
    }

    fn next_hole(&mut self) -> Hole {
        if let Some(hole) = self.current.as_ref().and_then(|block| block.hole_from(self.hole.end)) {
            return hole;
        }
        let block = self.partial.pop().or_else(|| self.empty.pop()).unwrap_or_else(Block::new);
        let hole = if block.occupied == 0 { Some(block.whole()) } else { block.hole_from(0) };
        self.used.extend(self.current.replace(block));
        hole.expect("a block that is not full has a free line")
    }

    fn spend(&mut self, bytes: usize) {
        self.budget = self.budget.saturating_sub(bytes);
        self.due |= self.budget == 0;
    }
}

const fn bytes_for(slots: usize) -> usize {
    (1 + slots) * size_of::<Value>()
}
