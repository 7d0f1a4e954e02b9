//! Counts QuickJS's memory. Its own limit would only throw an error that a program can catch.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::rc::Rc;

use rquickjs::allocator::{Allocator, RustAllocator};

/// Room to get from the limit to the next checkpoint, and to report.
const SLACK: usize = 16 << 20;

pub(super) struct Budget {
    limit: usize,
    used: Cell<usize>,
    used_elsewhere: Cell<usize>,
    overrun: Cell<bool>,
    used_at_overrun: Cell<usize>,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            used: Cell::new(0),
            used_elsewhere: Cell::new(0),
            overrun: Cell::new(false),
            used_at_overrun: Cell::new(0),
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

    pub fn take_overrun(&self) -> bool {
        self.overrun.take()
    }

    fn allows(&self, more: usize) -> bool {
        let wanted = self.used().saturating_add(more);
        if wanted > self.limit {
            let earlier = if self.overrun.replace(true) { self.used_at_overrun.get() } else { 0 };
            self.used_at_overrun.set(earlier.max(self.used()));
        }
        wanted <= self.limit.saturating_add(SLACK)
    }
}

pub(super) struct Counting(pub Rc<Budget>);

impl Counting {
    /// `freed` bytes go if `allocate` succeeds.
    fn count(&self, size: usize, freed: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let memory =
            if self.0.allows(size.saturating_sub(freed)) { allocate() } else { std::ptr::null_mut() };
        if !memory.is_null() {
            // SAFETY: it has just come from that allocator.
            self.0.used.set(self.0.used.get() + unsafe { RustAllocator::usable_size(memory) } - freed);
        }
        memory
    }
}

// SAFETY: every call goes to `RustAllocator` unchanged, or fails with a null pointer.
unsafe impl Allocator for Counting {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.count(size, 0, || RustAllocator.alloc(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.count(count.saturating_mul(size), 0, || RustAllocator.calloc(count, size))
    }

    unsafe fn dealloc(&mut self, memory: *mut u8) {
        // SAFETY: the caller keeps the same contract.
        unsafe {
            self.0.used.set(self.0.used.get() - RustAllocator::usable_size(memory));
            RustAllocator.dealloc(memory);
        }
    }

    unsafe fn realloc(&mut self, memory: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        unsafe {
            self.count(size, RustAllocator::usable_size(memory), || RustAllocator.realloc(memory, size))
        }
    }

    unsafe fn usable_size(memory: *mut u8) -> usize {
        // SAFETY: the caller keeps the same contract.
        unsafe { RustAllocator::usable_size(memory) }
    }
}
