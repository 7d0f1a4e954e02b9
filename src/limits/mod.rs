//! How much a program may use before evloop stops it.

mod interrupt;

pub(crate) use interrupt::Interrupt;

use std::fmt;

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

/// A number of bytes, shown in the largest unit that keeps it exact.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Size(pub usize);

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
        match units.into_iter().find(|&(shift, _)| self.0 > 0 && self.0.trailing_zeros() >= shift) {
            Some((shift, unit)) => write!(formatter, "{} {unit}", self.0 >> shift),
            None => write!(formatter, "{} bytes", Count(self.0 as u64)),
        }
    }
}

/// A number, shown with commas between its thousands.
pub(crate) struct Count(pub u64);

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..1000 => write!(formatter, "{}", self.0),
            count => write!(formatter, "{},{:03}", Self(count / 1000), count % 1000),
        }
    }
}
