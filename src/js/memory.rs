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
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: Cell::new(0), used_elsewhere: Cell::new(0), overrun: Cell::new(false) }
    }

    pub fn used(&self) -> usize {
        self.used.get() + self.used_elsewhere.get()
    }

    pub fn set_used_elsewhere(&self, bytes: usize) {
        self.used_elsewhere.set(bytes);
        self.overrun.set(self.overrun.get() || self.used() > self.limit);
    }

    pub fn take_overrun(&self) -> bool {
        self.overrun.take()
    }

    fn allows(&self, more: usize) -> bool {
        let wanted = self.used().saturating_add(more);
        self.overrun.set(self.overrun.get() || wanted > self.limit);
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
