//! Keeps a program within its limits: counts its steps and its memory, and collects its garbage.

use super::Vm;
use super::promise::PromiseJob;
use super::stack::Cursor;
use super::text::Bookmark;
use super::value::Value;
use crate::el::bytecode::prelude;
use crate::event_loop::Scan;
use crate::event_loop::process::{Flow, Stop};

/// Steps between two checkpoints. A step is a call, a callback or a jump.
pub(super) const FUEL: i64 = 4096;
/// Below this much memory, no collection looks at old objects.
pub(super) const TINY_HEAP: usize = 256 << 10;
/// Up to this, memory may grow faster than it doubles. While little is alive, though, freeing the old objects is cheap,
/// and keeps the new ones out of the small holes between them.
const SMALL_HEAP: usize = 8 << 20;
const GROWTH_OF_A_SMALL_HEAP: usize = 8;
/// A string's length has 32 bits, and needs room to grow.
const MAX_VALUE_BYTES: usize = 1 << 31;

impl Vm {
    /// Counts work that takes as long as `steps` steps.
    #[inline]
    pub(super) fn charge(&mut self, steps: usize) {
        self.fuel -= steps as i64;
    }

    #[cold]
    #[inline(never)]
    pub(super) fn checkpoint(&mut self, at: Cursor) -> Flow<Cursor> {
        let steps = FUEL - std::mem::replace(&mut self.fuel, FUEL);
        self.process.checkpoint(steps as u64).map_err(|stop| self.abandon(at, stop))?;
        if self.heap.due || self.bytes_in_use() > self.next_major {
            self.collect(at)?;
        }
        Ok(at)
    }

    /// One value may take half the memory, since growing it takes a copy.
    #[inline]
    pub(super) fn max_value_bytes(&self) -> usize {
        MAX_VALUE_BYTES.min(self.process.limits.memory / 2)
    }

    /// Refuses a value of this many slots, if that is too many.
    #[inline]
    pub(super) fn check_count(&self, slots: usize) -> Flow {
        if slots <= self.max_value_bytes() / size_of::<Value>() { Ok(()) } else { Err(Stop::OutOfMemory) }
    }

    /// Lends an empty string whose memory is reused.
    pub(super) fn with_scratch<T>(&mut self, work: impl FnOnce(&mut Self, &mut String) -> T) -> T {
        let mut text = std::mem::take(&mut self.scratch);
        let result = work(self, &mut text);
        self.charge(text.len() / 8);
        text.clear();
        text.shrink_to(64 * 1024);
        self.scratch = text;
        result
    }

    pub(super) fn bytes_in_use(&self) -> usize {
        let listeners = self.listeners.iter().map(Vec::len).sum::<usize>() * size_of::<Value>();
        let queues =
            self.jobs.capacity() * size_of::<PromiseJob>() + self.process.bytes() + self.input.bytes();
        self.heap.live_bytes() + self.stack.bytes() + listeners + queues
    }

    /// One request can hold megabytes outside the heap, so this cannot wait for a checkpoint.
    pub(super) fn count_queued_data(&mut self) {
        self.heap.due |= self.bytes_in_use() > self.next_major;
    }

    /// For use between callbacks.
    pub(super) fn collect_if_idle_and_due(&mut self) -> Flow {
        if self.heap.due { self.collect(self.stack.prelude(prelude::HALT)) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn collect(&mut self, at: Cursor) -> Flow {
        self.collections += 1;
        self.collect_garbage(at, Scan::Recent);
        if self.bytes_in_use() <= self.next_major
            && !(self.heap.is_stressed() && self.collections.is_multiple_of(4))
        {
            return Ok(());
        }
        self.collect_garbage(at, Scan::All);
        let (used, limit) = (self.bytes_in_use(), self.process.limits.memory);
        let while_small = used.saturating_mul(GROWTH_OF_A_SMALL_HEAP).clamp(TINY_HEAP, SMALL_HEAP);
        // Close to the limit, a little overshoot is better than collecting again and again.
        self.next_major = (2 * used).max(while_small).min(limit.max(used + used / 8));
        if used > limit { Err(self.abandon(at, Stop::OutOfMemory)) } else { Ok(()) }
    }

    fn collect_garbage(&mut self, at: Cursor, scan: Scan) {
        self.heap.start_collection(scan);
        let mut mark = |value: Value| self.heap.mark_root(value);
        self.stack.visit(at, &mut mark);
        self.process.visit_tasks(scan, &mut |task| mark(task.into()));
        self.jobs.iter().flat_map(|job| [job.subject, job.argument]).for_each(&mut mark);
        let errors = [self.thrown.value, self.thrown.rejection.unwrap_or(Value::NIL), self.result];
        for values in [&self.globals[..], &self.constants, &self.names, &self.characters, &errors] {
            values.iter().copied().for_each(&mut mark);
        }
        self.listeners.iter().chain(&self.promises).flatten().copied().for_each(&mut mark);
        self.input.waiting.iter().for_each(|&promise| mark(promise.into()));
        self.heap.finish_collection(scan);
        self.bookmark = Bookmark::default();
    }
}
