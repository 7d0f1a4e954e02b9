//! The memory that the processes of a run share.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::protocol::layout::{self, Outside};
use crate::protocol::log::{Record, bytes_of};
use crate::protocol::plan::Plan;
use crate::sys;

#[derive(Clone, Copy)]
pub struct Memory(&'static [AtomicU64]);

impl Memory {
    pub fn open(path: &str) -> Option<Self> {
        sys::map_shared(&std::fs::File::options().read(true).write(true).open(path).ok()?, layout::WORDS)
            .map(Self)
    }

    pub fn word(self, index: usize) -> &'static AtomicU64 {
        &self.0[index]
    }

    pub fn get(self, index: usize) -> u64 {
        self.0[index].load(SeqCst)
    }

    pub fn part(self, range: Range<usize>) -> &'static [AtomicU64] {
        &self.0[range]
    }

    pub fn plan(self) -> Option<Plan> {
        let words = self.part(layout::PLAN).iter().map(|word| word.load(SeqCst));
        String::from_utf8(bytes_of(words, self.get(layout::PLAN_LENGTH) as usize)).ok()?.parse().ok()
    }

    /// The real clock plus all skipped time. Sleeps are measured by it, so a skip shortens them all.
    pub fn elapsed(self) -> u64 {
        sys::real_time() + self.get(layout::SKIPPED)
    }

    pub fn skip(self, length: u64) {
        self.word(layout::SKIPPED).fetch_add(length, SeqCst);
    }

    pub fn note(self, outside: Outside) {
        self.word(layout::OUTSIDE).fetch_or(outside.bit(), SeqCst);
    }

    pub fn mark_as_steered(self, pid: u32) {
        _ = self
            .part(layout::STEERED)
            .get(pid as usize / 64)
            .map(|word| word.fetch_or(1 << (pid % 64), SeqCst));
    }

    pub fn is_steered(self, pid: u32) -> bool {
        self.part(layout::STEERED)
            .get(pid as usize / 64)
            .is_some_and(|word| word.load(SeqCst) >> (pid % 64) & 1 != 0)
    }

    /// The second half of the log is kept for what `is_essential`, and the rest is dropped.
    pub fn log(self, record: &Record, is_essential: bool) {
        if is_essential || (self.get(layout::LOG_LENGTH) as usize) < layout::LOG.len() / 2 {
            let words = record.encode();
            let start = self.word(layout::LOG_LENGTH).fetch_add(words.len() as u64, SeqCst) as usize;
            let room = self.part(layout::LOG).get(start..start + words.len()).unwrap_or_default();
            room.iter().zip(words).for_each(|(slot, word)| slot.store(word, SeqCst));
        }
    }
}
