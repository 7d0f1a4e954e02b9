//! Waiting a moment for another thread, which is cheaper than sleeping as long as a processor is free.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// About what a sleep and a wake-up cost together.
const SPIN: Duration = Duration::from_micros(50);
/// A yield that takes this long has given a whole time slice to another program. A sleeper is woken sooner.
const LOST_SLICE: Duration = Duration::from_millis(1);
const WAITS_WITHOUT_SPINNING: u32 = 500;

#[derive(Default)]
pub(super) struct Spinning {
    waits_to_skip: AtomicU32,
}

impl Spinning {
    pub fn until(&self, ready: impl Fn() -> bool) {
        if ready() || self.waits_to_skip.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok() {
            return;
        }
        let started = Instant::now();
        loop {
            // There may be more threads than cores, and the awaited one may need this core.
            std::thread::yield_now();
            let waited = started.elapsed();
            if waited > LOST_SLICE {
                self.waits_to_skip.store(WAITS_WITHOUT_SPINNING, Relaxed);
            }
            if ready() || waited > SPIN {
                return;
            }
        }
    }
}
