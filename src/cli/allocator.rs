//! mimalloc, with a plain message in place of an abort when the system has no more memory.
//!
//! The largest blocks come from the C library, which grows them by remapping where mimalloc would copy.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

use mimalloc::MiMalloc;

/// The command's global allocator.
pub struct Allocator;

const HUGE: usize = 4 << 20;

// SAFETY: a block's size says which allocator it is from, every call goes to that one, and `granted` never unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { if layout.size() < HUGE { MiMalloc.alloc(layout) } else { System.alloc(layout) } })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe {
            if layout.size() < HUGE { MiMalloc.alloc_zeroed(layout) } else { System.alloc_zeroed(layout) }
        })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract, which makes the new layout valid too.
        granted(unsafe {
            match (layout.size() < HUGE, size < HUGE) {
                (true, true) => MiMalloc.realloc(memory, layout, size),
                (false, false) => System.realloc(memory, layout, size),
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    moved.copy_from_nonoverlapping(memory, size.min(layout.size()));
                    self.dealloc(memory, layout);
                    moved
                }
            }
        })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe {
            if layout.size() < HUGE {
                MiMalloc.dealloc(memory, layout)
            } else {
                System.dealloc(memory, layout)
            }
        }
    }
}

#[inline]
fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { give_up() } else { memory }
}

#[cold]
fn give_up() -> ! {
    _ = super::streams::stderr().write_all(b"error: out of memory: the system has no more to give\n");
    signal_hook::low_level::exit(1)
}
