//! What evloop asks of Linux to attend a run. Nothing here decides anything about time.

pub(super) mod mapping;
pub(super) mod processes;
pub(super) mod survey;
mod waits;

use rustix::time::{ClockId, clock_gettime};

use super::protocol::SECOND;

pub(super) fn read_clock(clock: ClockId) -> u64 {
    let time = clock_gettime(clock);
    time.tv_sec as u64 * SECOND + time.tv_nsec as u64
}

pub(super) fn real_time() -> u64 {
    read_clock(ClockId::Monotonic)
}
