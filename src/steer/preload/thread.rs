//! What the library knows of each of Node's own threads. The threads of addons have no entry.

use core::cell::{Cell, RefCell};

use crate::libuv::Habits;
use crate::run::Parent;
use crate::steered_loop::SteeredLoop;
use crate::sys;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Loop,
    Pool,
    /// It runs V8's tasks.
    Helper,
    /// Such as the timer of V8's tasks, the inspector, or the watchdog of `vm`.
    Other,
}

pub struct Thread {
    pub id: u32,
    pub role: Cell<Role>,
    pub habits: Habits,
    pub job: Cell<Option<u64>>,
    /// For the child that it is starting.
    pub spawn: Cell<Option<Parent>>,
    /// Its creator's loop clock, and the real time at which it first read its own.
    clock: (u64, Cell<Option<u64>>),
    pub steered_loop: RefCell<Option<SteeredLoop>>,
}

impl Thread {
    pub fn new(role: Role, habits: Habits, creator_clock: u64) -> Self {
        let (job, spawn, steered_loop) = Default::default();
        Self {
            id: sys::thread_id(),
            role: role.into(),
            habits,
            job,
            spawn,
            clock: (creator_clock, None.into()),
            steered_loop,
        }
    }

    /// libuv's clock on a thread that is no loop. It goes at the real pace, but from where its creator's stood, since
    /// the watchdog of `vm` has its timer set by that one.
    pub fn coarse_clock(&self) -> u64 {
        let now = sys::real_time();
        let first = self.clock.1.get().unwrap_or(now);
        self.clock.1.set(Some(first));
        self.clock.0 + (now - first)
    }
}
