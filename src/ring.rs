//! The queue of ticks and of promise jobs.
//!
//! `VecDeque::push_back` stays a call inside the VM's loop, and its wrapping is slower than a mask.

use std::ops::Index;

#[derive(Debug)]
pub(crate) struct Ring<T> {
    /// As many as a power of two, or none.
    slots: Vec<T>,
    taken: usize,
    added: usize,
}

impl<T: Copy> Ring<T> {
    pub fn new() -> Self {
        Self { slots: Vec::new(), taken: 0, added: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.added.wrapping_sub(self.taken)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.added == self.taken
    }

    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    #[inline(always)]
    fn slot(&self, count: usize) -> usize {
        count & self.slots.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub fn push_back(&mut self, item: T) {
        let (slot, has_room) = (self.slot(self.added), self.len() < self.slots.len());
        match self.slots.get_mut(slot) {
            Some(slot) if has_room => (*slot, self.added) = (item, self.added.wrapping_add(1)),
            _ => self.grow_with(item),
        }
    }

    #[cold]
    fn grow_with(&mut self, item: T) {
        let (first, length) = (self.slot(self.taken), self.len());
        self.slots.rotate_left(first);
        self.slots.resize((2 * length).max(4), item);
        (self.taken, self.added) = (0, length + 1);
    }

    #[inline(always)]
    pub fn front(&self) -> Option<T> {
        if self.is_empty() { None } else { self.slots.get(self.slot(self.taken)).copied() }
    }

    #[inline(always)]
    pub fn pop_front(&mut self) -> Option<T> {
        let item = self.front()?;
        self.taken = self.taken.wrapping_add(1);
        Some(item)
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        (0..self.len()).map(|index| self[index])
    }

    pub fn reverse_from(&mut self, first: usize) {
        for step in 0..(self.len() - first) / 2 {
            let one = self.slot(self.taken.wrapping_add(first + step));
            let other = self.slot(self.added.wrapping_sub(1 + step));
            self.slots.swap(one, other);
        }
    }

    /// Like `clear`, it gives back the spare room, which counts against the memory limit.
    pub fn retain(&mut self, keeps: impl Fn(T) -> bool) {
        let all = std::mem::replace(self, Self::new());
        all.iter().filter(|&item| keeps(item)).for_each(|item| self.push_back(item));
    }

    pub fn clear(&mut self) {
        *self = Self::new();
    }
}

impl<T: Copy> Index<usize> for Ring<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        assert!(index < self.len());
        &self.slots[self.slot(self.taken.wrapping_add(index))]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::Ring;

    #[test]
    fn dropping_a_flood_gives_its_room_back() {
        let mut ring = Ring::new();
        (0..1000).for_each(|item| ring.push_back(item));
        ring.retain(|item| item < 8);
        assert_eq!(ring.capacity(), 8);
        ring.clear();
        assert_eq!(ring.capacity(), 0);
    }

    #[test]
    fn acts_as_a_deque_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut ring, mut deque) = (Ring::new(), VecDeque::new());
            for item in 0..300 {
                match random.u8(..100) {
                    0 => _ = (ring.clear(), deque.clear()),
                    1..3 => _ = (ring.retain(|item| item % 3 > 0), deque.retain(|item| item % 3 > 0)),
                    3..8 => {
                        let first = random.usize(..=deque.len());
                        ring.reverse_from(first);
                        deque.make_contiguous()[first..].reverse();
                    }
                    8..40 => assert_eq!(ring.pop_front(), deque.pop_front()),
                    _ => _ = (ring.push_back(item), deque.push_back(item)),
                }
                assert!(ring.iter().eq(deque.iter().copied()));
            }
        }
    }
}
