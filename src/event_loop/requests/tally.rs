//! Counts the data that unfinished requests hold, on whichever thread they are.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A copy counts nothing. Only a search copies a loop, and its copies must not affect each other.
#[derive(Debug, Default)]
pub(crate) struct Tally(Option<Arc<AtomicUsize>>);

/// One request's part of a tally, until it is dropped.
#[derive(Debug, Clone, Default)]
pub(crate) struct Share {
    tally: Tally,
    bytes: usize,
}

impl Tally {
    pub fn counting() -> Self {
        Self(Some(Arc::default()))
    }

    pub fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |total| total.load(Ordering::Relaxed))
    }

    pub fn share(&self) -> Share {
        Share { tally: Self(self.0.clone()), bytes: 0 }
    }
}

impl Clone for Tally {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Share {
    /// Grows to `bytes` if it is smaller. Gives the bytes of all requests if it has grown, and else zero.
    pub fn grow_to(&mut self, bytes: usize) -> usize {
        let Some(total) = self.tally.0.as_ref().filter(|_| bytes > self.bytes) else { return 0 };
        let more = bytes - std::mem::replace(&mut self.bytes, bytes);
        total.fetch_add(more, Ordering::Relaxed) + more
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if let Some(total) = &self.tally.0 {
            total.fetch_sub(self.bytes, Ordering::Relaxed);
        }
    }
}
