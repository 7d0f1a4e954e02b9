//! Counts QuickJS's memory. Its own limit would only throw an error that a program can catch.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::rc::Rc;

use rquickjs::allocator::Allocator;

use crate::event_loop::process::Stop;
use crate::limits::Interrupt;

/// Room to get from the limit to the next checkpoint, and to report.
const SLACK: usize = 16 << 20;
/// The engine looks for an interrupt only every so many calls, however long each takes. A call that
/// needs this much memory is a long one, so after an interrupt it gets none.
const LARGE: usize = 256 << 10;

pub(in crate::js) struct Budget {
    limit: usize,
    used: Cell<usize>,
    used_elsewhere: Cell<usize>,
    overrun: Cell<bool>,
    used_at_overrun: Cell<usize>,
    interrupt: Interrupt,
    interrupted: Cell<bool>,
}

impl Budget {
    pub fn new(limit: usize, interrupt: Interrupt) -> Self {
        Self {
            limit,
            used: Cell::new(0),
            used_elsewhere: Cell::new(0),
            overrun: Cell::new(false),
            used_at_overrun: Cell::new(0),
            interrupt,
            interrupted: Cell::new(false),
        }
    }

    pub fn used(&self) -> usize {
        self.used.get() + self.used_elsewhere.get()
    }

    pub fn set_used_elsewhere(&self, bytes: usize) {
        self.used_elsewhere.set(bytes);
        self.allows(0);
    }

    /// By the time of a report, the calls that held the memory have ended.
    pub fn used_at_overrun(&self) -> usize {
        self.used_at_overrun.get()
    }

    /// Set once memory has been refused for an interrupt. The program must not act on that failure.
    pub fn interruption(&self) -> Option<Stop> {
        self.interrupted.get().then_some(Stop::Interrupted)
    }

    pub fn take_stop(&self) -> Option<Stop> {
        let overrun = self.overrun.take().then_some(Stop::OutOfMemory);
        self.interrupted.take().then_some(Stop::Interrupted).or(overrun)
    }

    fn allows(&self, more: usize) -> bool {
        if more >= LARGE && self.interrupt.is_requested() {
            self.interrupted.set(true);
            return false;
        }
        let wanted = self.used().saturating_add(more);
        if wanted > self.limit {
            let earlier = if self.overrun.replace(true) { self.used_at_overrun.get() } else { 0 };
            self.used_at_overrun.set(earlier.max(self.used()));
        }
        wanted <= self.limit.saturating_add(SLACK)
    }
}

/// The word before each block holds its size, or `MOVED` and how far its start has been moved.
const WORD: usize = 8;
const MOVED: usize = 1 << (usize::BITS - 1);

fn word_before(block: *mut u8) -> *mut usize {
    block.wrapping_sub(WORD).cast()
}

fn layout_for(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(WORD)?, WORD).ok()
}

/// How many bytes of its allocation lie before a block.
///
/// # Safety
///
/// `block` is a live block of [`Counting`].
pub(in crate::js) unsafe fn moved_by(block: *mut u8) -> usize {
    // SAFETY: see above.
    let word = unsafe { word_before(block).read() };
    if word & MOVED == 0 { 0 } else { word - MOVED }
}

/// Gives the pointer by which the block is known from now on. It still counts for its whole size.
///
/// # Safety
///
/// `block` is a live block of [`Counting`]. The new start is aligned and lies in the allocation, and the
/// word before it is free.
pub(in crate::js) unsafe fn move_start(block: *mut u8, bytes: isize) -> *mut u8 {
    // SAFETY: see above. The word that holds the size is never written over.
    unsafe {
        let (distance, block) = (moved_by(block).wrapping_add_signed(bytes), block.offset(bytes));
        if distance > 0 {
            word_before(block).write(MOVED | distance);
        }
        block
    }
}

pub(in crate::js) struct Counting(pub Rc<Budget>);

impl Counting {
    /// `freed` bytes go if `allocate` succeeds.
    fn count(&self, size: usize, freed: usize, allocate: impl FnOnce(Layout) -> *mut u8) -> *mut u8 {
        let layout = layout_for(size).filter(|_| self.0.allows(size.saturating_sub(freed)));
        let memory = layout.map_or(std::ptr::null_mut(), allocate);
        if memory.is_null() {
            return memory;
        }
        self.0.used.set(self.0.used.get() + size - freed);
        // SAFETY: the layout has room for the word.
        unsafe {
            memory.cast::<usize>().write(size);
            memory.add(WORD)
        }
    }
}

// SAFETY: each block comes from the global allocator, aligned to a word and at least as large as asked for.
unsafe impl Allocator for Counting {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        // SAFETY: the layout is not empty.
        self.count(size, 0, |layout| unsafe { alloc::alloc(layout) })
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        // SAFETY: the layout is not empty.
        self.count(count.saturating_mul(size), 0, |layout| unsafe { alloc::alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller gives a live block, which was allocated with this start and layout.
        unsafe {
            let size = Self::usable_size(block);
            self.0.used.set(self.0.used.get() - size);
            alloc::dealloc(block.sub(moved_by(block) + WORD), layout_for(size).unwrap_unchecked());
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: the caller gives a live block, and no more is copied than either block holds.
        unsafe {
            let (old_size, moved) = (Self::usable_size(block), moved_by(block));
            if moved == 0 {
                let old = layout_for(old_size).unwrap_unchecked();
                return self.count(size, old_size, |new| alloc::realloc(block.sub(WORD), old, new.size()));
            }
            let copy = self.alloc(size);
            if !copy.is_null() {
                copy.copy_from_nonoverlapping(block, size.min(old_size - moved));
                self.dealloc(block);
            }
            copy
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller gives a live block.
        unsafe { word_before(block.sub(moved_by(block))).read() }
    }
}
