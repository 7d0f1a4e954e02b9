//! Waiting for a hand-over without sleeping. Waking a thread on another processor takes many times as long as a job.
//!
//! It decides only how long a run really takes, never what happens in it.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicI32, AtomicU32};

use crate::protocol::{MS, US};
use crate::sys;
use crate::sys::lock::{Condition, Guard};

/// About what it costs to sleep and be woken, twice over.
const LONGEST_SPIN: u64 = 100 * US;
/// A thread that seems to be in nobody's way may be wrong about that.
const YIELD_EVERY: u64 = 5 * US;
/// If a wait takes this long, spinning gains nothing, or has given the processor to another program.
const LOST_SLICE: u64 = MS;
/// Then nobody spins for this many waits.
const SHORTEST_PAUSE: i32 = 400;
const LONGEST_PAUSE: i32 = 16 * SHORTEST_PAUSE;

/// Below zero, it counts the waits since spinning began again.
static WAITS_UNTIL_SPINNING: AtomicI32 = AtomicI32::new(-SHORTEST_PAUSE);

/// Where a thread was last seen to run.
pub struct Processor(AtomicU32);

impl Processor {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    pub fn set_to_own(&self) {
        let own = sys::processor();
        if self.0.load(Relaxed) != own {
            self.0.store(own, Relaxed);
        }
    }

    pub fn is_own(&self) -> bool {
        self.0.load(Relaxed) == sys::processor()
    }
}

/// The waits of one thread for one thing. It spins until that has once been in vain, and then sleeps.
#[derive(Default)]
pub struct Spinner {
    has_given_up: bool,
}

impl Spinner {
    /// As `Condition::wait`. `is_in_the_way` tells whether a thread that must go first may need this processor.
    pub fn wait<'a, T>(
        &mut self,
        condition: &Condition,
        guard: Guard<'a, T>,
        longest: u64,
        is_in_the_way: impl Fn() -> bool,
    ) -> (Guard<'a, T>, bool) {
        if self.has_given_up || WAITS_UNTIL_SPINNING.load(Relaxed) > 0 {
            return condition.wait(guard, longest);
        }
        let started = sys::real_time();
        let mut last_yield = started;
        let (guard, is_notified) = condition.spin(guard, || {
            let now = sys::real_time();
            if is_in_the_way() || now > last_yield + YIELD_EVERY {
                sys::yield_processor();
                last_yield = sys::real_time();
            }
            now < started + LONGEST_SPIN
        });
        self.has_given_up = !is_notified;
        if is_notified { (guard, false) } else { condition.wait(guard, longest) }
    }
}

/// A loop has waited that long for the pool. Each loss that soon follows another doubles the pause.
pub fn note_wait(length: u64) {
    static PAUSE: AtomicI32 = AtomicI32::new(SHORTEST_PAUSE);
    let left = WAITS_UNTIL_SPINNING.load(Relaxed);
    if length > LOST_SLICE && left <= 0 {
        let pause =
            if left > -SHORTEST_PAUSE { LONGEST_PAUSE.min(2 * PAUSE.load(Relaxed)) } else { SHORTEST_PAUSE };
        PAUSE.store(pause, Relaxed);
        WAITS_UNTIL_SPINNING.store(pause, Relaxed);
    } else if left > -SHORTEST_PAUSE {
        WAITS_UNTIL_SPINNING.store(left - 1, Relaxed);
    }
}
