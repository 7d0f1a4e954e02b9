//! The real clock in whole milliseconds. Every timer reads it, so most readings repeat the last one,
//! for as long as the processor's counter proves that the next millisecond has not begun.

use std::time::Instant;

/// The counter runs at the processor's nominal speed, which is far above this 250 MHz.
const MOST_NANOS_PER_CYCLE: u32 = 4;
const NANOS_PER_MS: u32 = 1_000_000;

pub(super) struct Milliseconds {
    pub started: Instant,
    last: u64,
    /// The counter just before `last` was read, and for how many cycles more that reading holds.
    read_at: u64,
    holds_for: u64,
}

impl Milliseconds {
    pub fn start() -> Self {
        Self { started: Instant::now(), last: 0, read_at: 0, holds_for: 0 }
    }

    #[inline]
    pub fn read(&mut self) -> u64 {
        let cycles = cycles();
        if cycles.is_none_or(|cycles| cycles.wrapping_sub(self.read_at) >= self.holds_for) {
            let elapsed = self.started.elapsed();
            let nanos_left = NANOS_PER_MS - elapsed.subsec_nanos() % NANOS_PER_MS;
            self.last = elapsed.as_secs() * 1000 + u64::from(elapsed.subsec_millis());
            (self.read_at, self.holds_for) =
                (cycles.unwrap_or(0), (nanos_left / MOST_NANOS_PER_CYCLE).into());
        }
        self.last
    }
}

#[cfg(target_arch = "x86_64")]
#[inline]
fn cycles() -> Option<u64> {
    Some(safe_arch::read_timestamp_counter())
}

#[cfg(not(target_arch = "x86_64"))]
fn cycles() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_lies_between_the_system_clock_before_and_after() {
        let mut clock = Milliseconds::start();
        let mut after = 0;
        while after < 50 {
            let before = clock.started.elapsed().as_millis();
            let reading = u128::from(clock.read());
            after = clock.started.elapsed().as_millis();
            assert!((before..=after).contains(&reading), "{before} {reading} {after}");
        }
    }
}
