//! A hierarchical timer wheel of lists, with constant-time insertion and removal.
//!
//! Level `n` has 64 slots of 64^n ms. An entry sits at the level of the highest bit in which its
//! expiry differs from `elapsed`, and drops to lower levels as time reaches its slot. There are
//! levels for all 64 bits, so nothing wraps around. Only entries that are due get ranked.
//!
//! Invariant: a slot's bit in `occupied` is set exactly when it holds an entry.

use std::collections::BTreeSet;

use super::{Clock, ListId, ListQueue};

const SLOT_BITS: u32 = 6;
const SLOTS: usize = 1 << SLOT_BITS;
const LEVELS: usize = u64::BITS.div_ceil(SLOT_BITS) as usize;
const NONE: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    expiry: u64,
    sequence: u64,
    previous: u32,
    next: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Wheel {
    /// Indexed by list.
    entries: Vec<Entry>,
    heads: [[u32; SLOTS]; LEVELS],
    occupied: [u64; LEVELS],
    /// Every entry that expires at or before this is in `due`, and no other.
    elapsed: u64,
    due: BTreeSet<(u64, u64, ListId)>,
    inserted: u64,
    /// The first occupied slot at each level, as last scanned, with its earliest expiry.
    scanned: [Option<(usize, u64)>; LEVELS],
}

impl Default for Wheel {
    fn default() -> Self {
        let (entries, occupied, elapsed, due, inserted, scanned) = Default::default();
        Self { entries, heads: [[NONE; SLOTS]; LEVELS], occupied, elapsed, due, inserted, scanned }
    }
}

/// The level and slot of an expiry that lies after `elapsed`.
fn place_for(elapsed: u64, expiry: u64) -> (usize, usize) {
    debug_assert!(expiry > elapsed, "{expiry} is not after {elapsed}");
    let level = (elapsed ^ expiry).ilog2() / SLOT_BITS;
    (level as usize, (expiry >> (level * SLOT_BITS)) as usize % SLOTS)
}

impl Wheel {
    fn file(&mut self, index: u32) {
        let Entry { expiry, sequence, .. } = self.entries[index as usize];
        if expiry <= self.elapsed {
            self.due.insert((expiry, sequence, ListId(index)));
            return;
        }
        let (level, slot) = place_for(self.elapsed, expiry);
        let next = std::mem::replace(&mut self.heads[level][slot], index);
        if let Some(entry) = self.entries.get_mut(next as usize) {
            entry.previous = index;
        }
        let entry = &mut self.entries[index as usize];
        (entry.previous, entry.next) = (NONE, next);
        self.occupied[level] |= 1 << slot;
        if let Some((scanned_slot, earliest)) = &mut self.scanned[level]
            && *scanned_slot == slot
        {
            *earliest = expiry.min(*earliest);
        }
    }

    /// Everything at a lower level or in a lower slot expires sooner.
    fn first_occupied(&self) -> Option<(usize, usize)> {
        let level = self.occupied.iter().position(|&slots| slots != 0)?;
        Some((level, self.occupied[level].trailing_zeros() as usize))
    }

    /// Empties each slot that has begun by `now`, so a jump costs nothing for the empty ones.
    fn advance(&mut self, now: u64) {
        while let Some((level, slot)) = self.first_occupied() {
            let mut index = self.heads[level][slot];
            let shift = level as u32 * SLOT_BITS;
            let slot_start = self.entries[index as usize].expiry >> shift << shift;
            if slot_start > now {
                break;
            }
            self.elapsed = slot_start;
            self.heads[level][slot] = NONE;
            self.occupied[level] &= !(1 << slot);
            self.scanned[level] = None;
            while let Some(&Entry { next, .. }) = self.entries.get(index as usize) {
                self.file(index);
                index = next;
            }
        }
        self.elapsed = self.elapsed.max(now);
    }
}

impl ListQueue<u64> for Wheel {
    fn insert(&mut self, _: &mut impl Clock<Time = u64>, list: ListId, expiry: u64) {
        let index = list.0 as usize;
        if index >= self.entries.len() {
            self.entries.resize(index + 1, Entry::default());
        }
        self.inserted += 1;
        self.entries[index] = Entry { expiry, sequence: self.inserted, previous: NONE, next: NONE };
        self.file(list.0);
    }

    fn remove(&mut self, list: ListId) {
        let Entry { expiry, sequence, previous, next } = self.entries[list.0 as usize];
        if expiry <= self.elapsed {
            self.due.remove(&(expiry, sequence, list));
            return;
        }
        let (level, slot) = place_for(self.elapsed, expiry);
        match self.entries.get_mut(previous as usize) {
            Some(entry) => entry.next = next,
            None => self.heads[level][slot] = next,
        }
        match self.entries.get_mut(next as usize) {
            Some(entry) => entry.previous = previous,
            None if previous == NONE => self.occupied[level] &= !(1 << slot),
            None => {}
        }
        if self.scanned[level] == Some((slot, expiry)) {
            self.scanned[level] = None;
        }
    }

    fn first_due(&mut self, _: &mut impl Clock<Time = u64>, now: u64) -> Option<ListId> {
        self.advance(now);
        self.due.first().map(|&(_, _, list)| list)
    }

    fn earliest(&mut self) -> Option<u64> {
        if let Some(&(expiry, ..)) = self.due.first() {
            return Some(expiry);
        }
        let (level, slot) = self.first_occupied()?;
        if self.scanned[level].is_none_or(|(scanned_slot, _)| scanned_slot != slot) {
            let head = self.entries.get(self.heads[level][slot] as usize);
            let in_slot = std::iter::successors(head, |entry| self.entries.get(entry.next as usize));
            self.scanned[level] = in_slot.map(|entry| (slot, entry.expiry)).min();
        }
        self.scanned[level].map(|(_, expiry)| expiry)
    }
}
