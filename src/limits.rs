//! How much a program may use before evloop stops it.

/// The limits of one run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of live values, stack and queued work.
    pub memory: usize,
    /// Calls in progress at once.
    pub call_depth: u32,
    /// Steps of a simulated run. A real run has no such limit.
    pub steps: u64,
    /// Bytes of one source file.
    pub source_size: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory: 1 << 30, call_depth: 100_000, steps: 250_000_000, source_size: 64 << 20 }
    }
}
