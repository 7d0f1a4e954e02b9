//! What evloop and the preloaded library agree on. Both compile these files, so they use only `core` and `alloc`.

// Each side uses its own half.
#![allow(dead_code)]

pub mod file_times;
pub mod log;
pub mod memory;
pub mod message;
pub mod note;
pub mod plan;
pub mod shared_clock;
pub mod timing;

/// Times are in nanoseconds, except for the delays of a plan.
pub const US: u64 = 1000;
pub const MS: u64 = 1000 * US;
pub const SECOND: u64 = 1000 * MS;
pub const NEVER: u64 = u64::MAX;
/// This long after the start, time is no longer skipped. A timer that only keeps a process alive would overflow the clock.
pub const HORIZON: u64 = 10 * 365 * 24 * 3600 * SECOND;

/// Holds `PID:NAME`: the nearest ancestor that is steered, or evloop, and the name that it gave this child.
pub const PARENT_VARIABLE: &str = "EVLOOP_STEER";

/// The entries of a value of `LD_PRELOAD`.
pub fn libraries_in(preload: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    preload.split(|byte| b": ".contains(byte)).filter(|path| !path.is_empty())
}

/// Whether an entry of `LD_PRELOAD` is the library of some run, which lies at `/proc/PID/fd/N`.
pub fn is_of_a_run(library: &[u8]) -> bool {
    library.starts_with(b"/proc/") && library.windows(4).any(|part| part == b"/fd/")
}

/// A hash that tokens depend on, so it must never change. Each round is SplitMix64's.
pub fn mix(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0, |hash: u64, part| {
        let hash = (hash ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        hash ^ hash >> 31
    })
}
