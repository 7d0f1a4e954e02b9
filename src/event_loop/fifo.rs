//! The queue of ticks, of promise jobs and of immediates.
//!
//! It does not wrap around, which would take twice the instructions. When it reaches the end of its memory, what
//! is left moves to the start.

use std::ops::{Deref, DerefMut};

/// It grows to this even if it stays short, so that it seldom has to move.
const ROOMY: usize = 512;

#[derive(Debug)]
pub(crate) struct Fifo<T> {
    items: Vec<T>,
    taken: usize,
}

impl<T> Default for Fifo<T> {
    fn default() -> Self {
        Self { items: Vec::new(), taken: 0 }
    }
}

impl<T: Copy> Fifo<T> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.taken >= self.items.len()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.items.len() - self.taken
    }

    pub fn capacity(&self) -> usize {
        self.items.capacity()
    }

    /// Whether `push_back` will call nothing.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.items.len() != self.items.capacity()
    }

    #[inline(always)]
    pub fn push_back(&mut self, item: T) {
        if self.has_room() { self.items.push(item) } else { self.make_room_for(item) }
    }

    #[cold]
    #[inline(never)]
    fn make_room_for(&mut self, item: T) {
        self.items.drain(..std::mem::take(&mut self.taken));
        if self.capacity() < ROOMY.max(2 * self.items.len()) {
            self.items.reserve_exact(2 * self.capacity().max(2) - self.items.len());
        }
        self.items.push(item);
    }

    #[inline(always)]
    pub fn front(&self) -> Option<T> {
        self.items.get(self.taken).copied()
    }

    /// There must be one.
    #[inline(always)]
    pub fn drop_front(&mut self) {
        self.taken += 1;
    }

    #[inline(always)]
    pub fn pop_front(&mut self) -> Option<T> {
        let item = self.front()?;
        self.drop_front();
        Some(item)
    }

    /// Adds one and takes the first, if that calls nothing.
    #[inline(always)]
    pub fn try_rotate(&mut self, item: T) -> Option<T> {
        if !self.has_room() {
            return None;
        }
        self.items.push(item);
        self.pop_front()
    }

    /// Like `clear`, it gives back the spare room, which counts against the memory limit.
    pub fn retain(&mut self, keeps: impl Fn(T) -> bool) {
        *self = Self { items: self.iter().copied().filter(|&item| keeps(item)).collect(), taken: 0 };
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

impl<T> Deref for Fifo<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[self.taken..]
    }
}

impl<T> DerefMut for Fifo<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[self.taken..]
    }
}

impl<T: Clone> Clone for Fifo<T> {
    fn clone(&self) -> Self {
        Self { items: self.to_vec(), taken: 0 }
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
