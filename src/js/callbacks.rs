//! The callbacks of ticks, timers and immediates, while the loop holds their tasks.

use slab::Slab;

use super::engine::objects::Held;
use crate::event_loop::Task;

/// Tells these tasks from the keys of `lib/loop/tasks.js`, which count up from 2.
const FIRST_TASK: u64 = 1 << 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Queue {
    Tick,
    Timeout,
    Interval,
    Immediate,
}

impl Queue {
    pub fn name(self) -> &'static str {
        ["tick", "timeout", "interval", "immediate"][self as usize]
    }
}

#[derive(Clone)]
pub(super) struct Callback {
    pub queue: Queue,
    pub function: Held,
    /// The `Timeout` or the `Immediate`, which is its `this`.
    pub handle: Option<Held>,
}

#[derive(Default)]
pub(super) struct Callbacks {
    waiting: Slab<Callback>,
    /// If the run is watched: those that were cancelled since the last callback began, and may yet be asked about.
    cancelled: Option<Vec<usize>>,
    /// The one that ran last, unless a task of `lib/` has run since.
    pub latest: Option<(Queue, Held)>,
    /// How many callbacks other than ticks have begun.
    pub begun: u64,
}

fn key_of(Task(task): Task) -> Option<usize> {
    task.checked_sub(FIRST_TASK).map(|key| key as usize)
}

impl Callbacks {
    pub fn new(watched: bool) -> Self {
        Self { cancelled: watched.then(Vec::new), ..Self::default() }
    }

    #[inline(always)]
    pub fn add(&mut self, callback: Callback) -> Task {
        Task(FIRST_TASK + self.waiting.insert(callback) as u64)
    }

    pub fn get(&self, task: Task) -> Option<&Callback> {
        self.waiting.get(key_of(task)?)
    }

    /// A timer stays, since it may be refreshed or may repeat.
    #[inline(always)]
    pub fn begin(&mut self, task: Task) -> Option<Callback> {
        if let Some(cancelled) = &mut self.cancelled {
            cancelled.drain(..).for_each(|key| _ = self.waiting.try_remove(key));
        }
        let callback = key_of(task).and_then(|key| match self.waiting.get(key)? {
            timer @ Callback { queue: Queue::Timeout | Queue::Interval, .. } => Some(timer.clone()),
            _ => self.waiting.try_remove(key),
        });
        self.begun += u64::from(callback.as_ref().is_none_or(|callback| callback.queue != Queue::Tick));
        callback
    }

    #[inline(always)]
    pub fn remove(&mut self, task: Task) {
        match &mut self.cancelled {
            Some(cancelled) => cancelled.extend(key_of(task)),
            None => _ = key_of(task).map(|key| self.waiting.try_remove(key)),
        }
    }

    pub fn forget_ticks(&mut self) {
        self.waiting.retain(|_, callback| callback.queue != Queue::Tick);
    }

    pub fn bytes(&self) -> usize {
        // Most have a handle, with about as much again outside the engine.
        2 * self.waiting.len() * size_of::<Callback>()
    }
}
