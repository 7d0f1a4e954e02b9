//! What a library without `std` must bring: a heap, and an end for a panic.
//!
//! The program's allocator cannot be used, since it may be the very caller of a hook.

use core::alloc::{GlobalAlloc, Layout};
use core::ptr::{null_mut, with_exposed_provenance_mut};

use super::lock::Mutex;
use super::numbers::{SYS_EXIT_GROUP, SYS_MUNMAP, SYS_WRITE};
use super::{address_of, call, map};

/// Smaller blocks are rounded up to a power of two, cut from a piece of this size, and kept for reuse.
const PIECE: usize = 1 << 16;

/// For each size, the first free block, which holds the address of the next.
struct Heap(Mutex<[usize; PIECE.ilog2() as usize]>);

#[global_allocator]
static HEAP: Heap = Heap(Mutex::new([0; _]));

fn size_for(layout: Layout) -> usize {
    layout.size().max(layout.align()).max(16).next_power_of_two()
}

// SAFETY: a block is on one list or handed out, never both. It lies at a multiple of its size from the start of a
// page, and nothing here needs more alignment than a page has.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let size = size_for(layout);
        if size >= PIECE {
            return map(size, None).unwrap_or(null_mut());
        }
        let first = &mut self.0.lock()[size.ilog2() as usize];
        // SAFETY: each block of a new piece, and each on a list, is free and holds a word.
        unsafe {
            if *first == 0 {
                let Some(piece) = map(PIECE, None) else { return null_mut() };
                for block in (0..PIECE).step_by(size).map(|offset| piece.add(offset)) {
                    block.cast::<usize>().write(core::mem::replace(first, address_of(block)));
                }
            }
            let block = with_exposed_provenance_mut::<usize>(*first);
            *first = block.read();
            block.cast()
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let size = size_for(layout);
        // SAFETY: `alloc` has made the block with that size, and the caller is done with it.
        unsafe {
            if size >= PIECE {
                call(SYS_MUNMAP, [address_of(block), size]);
            } else {
                let first = &mut self.0.lock()[size.ilog2() as usize];
                block.cast::<usize>().write(core::mem::replace(first, address_of(block)));
            }
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    const WORDS: &str = "evloop: the preloaded library has run out of memory, or met a bug of its own\n";
    loop {
        // SAFETY: the pointer is to that many bytes.
        unsafe {
            call(SYS_WRITE, [2, address_of(WORDS), WORDS.len()]);
            call(SYS_EXIT_GROUP, [134]);
        }
    }
}

/// `alloc` comes compiled for unwinding, and names two functions that nothing here needs. When a thread is cancelled,
/// the first tells the unwinder to go on, and so the second is never called.
extern "C" fn continue_unwinding() -> u32 {
    const URC_CONTINUE_UNWIND: u32 = 8;
    URC_CONTINUE_UNWIND
}

core::arch::global_asm!(
    ".globl rust_eh_personality, _Unwind_Resume",
    ".hidden rust_eh_personality, _Unwind_Resume",
    "rust_eh_personality: _Unwind_Resume:",
    #[cfg(target_arch = "x86_64")]
    "jmp {0}",
    #[cfg(target_arch = "aarch64")]
    "b {0}",
    sym continue_unwinding,
);
