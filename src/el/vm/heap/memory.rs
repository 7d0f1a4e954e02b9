//! Raw memory: blocks of lines for small objects, and one allocation for each large object.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};

use super::Object;

pub(super) const BLOCK_BYTES: usize = 32 * 1024;
pub(super) const LINE_BYTES: usize = 128;
const LINES: usize = BLOCK_BYTES / LINE_BYTES;
/// A block starts with one mark for each of its lines.
const FIRST_LINE: usize = LINES / LINE_BYTES;
const WORD: usize = size_of::<u64>();

struct Allocation {
    address: usize,
    layout: Layout,
}

impl Allocation {
    fn new(bytes: usize, align: usize) -> Self {
        let layout = Layout::from_size_align(bytes, align).expect("sizes are checked against the limit");
        // SAFETY: neither caller asks for zero bytes.
        let start = unsafe { alloc::alloc(layout) };
        if start.is_null() {
            alloc::handle_alloc_error(layout);
        }
        Self { address: start.expose_provenance(), layout }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `new` allocated this with the same layout.
        unsafe { alloc::dealloc(pointer(self.address), self.layout) }
    }
}

fn pointer<T>(address: usize) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address)
}

/// Free memory, handed out from its start.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Hole {
    pub start: usize,
    pub end: usize,
}

pub(super) struct Block {
    memory: Allocation,
    /// Lines in use at the last count.
    pub occupied: usize,
}

impl Block {
    pub const USABLE_LINES: usize = LINES - FIRST_LINE;

    pub fn new() -> Self {
        let mut block = Self { memory: Allocation::new(BLOCK_BYTES, BLOCK_BYTES), occupied: 0 };
        block.clear_marks();
        block
    }

    pub fn clear_marks(&mut self) {
        // SAFETY: the marks are the start of this block's own memory.
        unsafe { pointer::<[u8; LINES]>(self.memory.address).write([0; LINES]) }
    }

    fn marks(&self) -> &[u8; LINES] {
        // SAFETY: `new` initialised them, and no object is marked while they are borrowed.
        unsafe { &*pointer(self.memory.address) }
    }

    pub fn count_marks(&self) -> usize {
        // The marks' own lines are never marked, so the sum fits.
        usize::from(self.marks().iter().sum::<u8>())
    }

    /// The first run of unmarked lines at or after `address`.
    pub fn hole_from(&self, address: usize) -> Option<Hole> {
        let (base, marks) = (self.memory.address, self.marks());
        let from = FIRST_LINE.max(address.saturating_sub(base) / LINE_BYTES);
        let first = next_line(marks, from, false);
        let end = next_line(marks, first, true);
        (first < LINES).then_some(Hole { start: base + first * LINE_BYTES, end: base + end * LINE_BYTES })
    }

    pub fn whole(&self) -> Hole {
        Hole { start: self.memory.address + FIRST_LINE * LINE_BYTES, end: self.memory.address + BLOCK_BYTES }
    }

    /// Overwrites what is free, so that a test trips over any use of it.
    pub fn poison(&mut self) {
        let mut from = 0;
        while let Some(Hole { start, end }) = self.hole_from(from) {
            // SAFETY: the hole lies in this block and holds nothing alive.
            unsafe { pointer::<u8>(start).write_bytes(0, end - start) };
            from = end;
        }
    }
}

/// The first from `line` on that is marked, or that is not, or else `LINES`. It looks at a word of marks at a time.
fn next_line(marks: &[u8; LINES], line: usize, is_marked: bool) -> usize {
    let flip = if is_marked { 0 } else { u64::from_le_bytes([1; WORD]) };
    let mut unseen = u64::MAX << (8 * (line % WORD));
    for (index, &word) in marks.as_chunks::<WORD>().0.iter().enumerate().skip(line / WORD) {
        let found = (u64::from_le_bytes(word) ^ flip) & std::mem::replace(&mut unseen, u64::MAX);
        if found != 0 {
            return index * WORD + found.trailing_zeros() as usize / 8;
        }
    }
    LINES
}

/// Marks the lines that a small object lies in.
#[inline]
pub(super) fn mark_lines(object: Object) {
    let start = object.address() as usize;
    let (block, offset) = (start & !(BLOCK_BYTES - 1), start % BLOCK_BYTES);
    let (first, last) = (offset / LINE_BYTES, (offset + object.slot_count() * WORD) / LINE_BYTES);
    // SAFETY: a small object lies within one aligned block, which starts with its marks.
    let mark = |line: usize| unsafe { pointer::<u8>(block + line).write(1) };
    mark(first);
    mark(last);
    if last > first + 1 {
        (first + 1..last).for_each(mark);
    }
}

pub(super) struct Large(Allocation);

impl Large {
    pub fn new(slots: usize) -> Self {
        let memory = Allocation::new((slots + 2) * WORD, WORD);
        // SAFETY: the count is the first word of the new memory.
        unsafe { pointer::<usize>(memory.address).write(slots) };
        Self(memory)
    }

    pub fn object(&self) -> Object {
        Object::at((self.0.address + WORD) as u64)
    }

    pub fn bytes(&self) -> usize {
        self.0.layout.size()
    }
}
