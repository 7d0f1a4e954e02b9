//! The queue of ticks, of promise jobs and of immediates.
//!
//! It does not wrap around, which would take twice the instructions. When it reaches the end of its memory, what
//! is left moves to the start.
//!
//! Invariant: `front <= back <= end` point into `memory`, whose items from `front` up to `back` are initialised.

#![allow(unsafe_code)]

use std::fmt;
use std::ops::{Deref, DerefMut};

/// It grows to this even if it stays short, so that it seldom has to move.
const ROOMY: usize = 512;

pub(crate) struct Fifo<T> {
    front: *mut T,
    back: *mut T,
    end: *mut T,
    /// Only its capacity is used.
    memory: Vec<T>,
}

// SAFETY: the pointers lead only to memory that it owns.
unsafe impl<T: Send> Send for Fifo<T> {}
// SAFETY: nothing is changed through a shared reference.
unsafe impl<T: Sync> Sync for Fifo<T> {}

impl<T: Copy> From<Vec<T>> for Fifo<T> {
    fn from(mut memory: Vec<T>) -> Self {
        const { assert!(size_of::<T>() > 0) };
        let front = memory.as_mut_ptr();
        Self {
            front,
            back: front.wrapping_add(memory.len()),
            end: front.wrapping_add(memory.capacity()),
            memory,
        }
    }
}

impl<T: Copy> Default for Fifo<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Copy> Fifo<T> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.front == self.back
    }

    pub fn capacity(&self) -> usize {
        self.memory.capacity()
    }

    /// Whether `push_back` will call nothing.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.back != self.end
    }

    #[inline(always)]
    pub fn push_back(&mut self, item: T) {
        let back = self.back;
        if back == self.end {
            return self.make_room_for(item);
        }
        self.back = back.wrapping_add(1);
        // SAFETY: it is before `end`.
        unsafe { back.write(item) }
    }

    #[cold]
    #[inline(never)]
    fn make_room_for(&mut self, item: T) {
        let (len, capacity) = (self.len(), self.capacity());
        // SAFETY: the items are initialised, and both places are within `memory`.
        let mut items = unsafe {
            self.memory.as_mut_ptr().copy_from(self.front, len);
            self.memory.set_len(len);
            std::mem::take(self).memory
        };
        if capacity < ROOMY.max(2 * len) {
            items.reserve_exact(2 * capacity.max(2) - len);
        }
        items.push(item);
        *self = items.into();
    }

    #[inline(always)]
    pub fn front(&self) -> Option<T> {
        // SAFETY: it is before `back`.
        if self.is_empty() { None } else { Some(unsafe { self.front.read() }) }
    }

    #[inline(always)]
    pub fn pop_front(&mut self) -> Option<T> {
        let item = self.front()?;
        self.front = self.front.wrapping_add(1);
        Some(item)
    }

    /// Adds one and takes the first, if that calls nothing.
    #[inline(always)]
    pub fn try_rotate(&mut self, item: T) -> Option<T> {
        if !self.has_room() {
            return None;
        }
        let first = self.pop_front()?;
        self.push_back(item);
        Some(first)
    }

    /// Like `clear`, it gives back the spare room, which counts against the memory limit.
    pub fn retain(&mut self, keeps: impl Fn(T) -> bool) {
        *self = self.iter().copied().filter(|&item| keeps(item)).collect::<Vec<_>>().into();
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

impl<T> Deref for Fifo<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: see the invariant.
        unsafe { std::slice::from_raw_parts(self.front, self.back.offset_from_unsigned(self.front)) }
    }
}

impl<T> DerefMut for Fifo<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: see the invariant.
        unsafe { std::slice::from_raw_parts_mut(self.front, self.len()) }
    }
}

impl<T: Copy> Clone for Fifo<T> {
    fn clone(&self) -> Self {
        self.to_vec().into()
    }
}

impl<T: fmt::Debug> fmt::Debug for Fifo<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::{Fifo, ROOMY};

    #[test]
    fn dropping_a_flood_gives_its_room_back() {
        let mut fifo = Fifo::default();
        (0..1000).for_each(|item| fifo.push_back(item));
        fifo.retain(|item| item < 8);
        assert_eq!(fifo.capacity(), 8);
        fifo.clear();
        assert_eq!(fifo.capacity(), 0);
    }

    #[test]
    fn a_short_queue_stays_small_however_much_passes_through() {
        let mut fifo = Fifo::default();
        for item in 0..100_000 {
            fifo.push_back(item);
            assert!(item < 100 || fifo.pop_front() == Some(item - 100));
        }
        assert_eq!(fifo.capacity(), ROOMY);
    }

    #[test]
    fn acts_as_a_deque_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut fifo, mut deque) = (Fifo::default(), VecDeque::new());
            for item in 0..300 {
                match random.u8(..100) {
                    0 => _ = (fifo.clear(), deque.clear()),
                    1..3 => _ = (fifo.retain(|item| item % 3 > 0), deque.retain(|item| item % 3 > 0)),
                    3..40 => assert_eq!(fifo.pop_front(), deque.pop_front()),
                    _ => _ = (fifo.push_back(item), deque.push_back(item)),
                }
                assert!(fifo.iter().eq(&deque));
            }
        }
    }
}
