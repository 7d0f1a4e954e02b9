//! Hashes that are long enough that no two states of a search will share one.

use std::hash::Hasher;

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

pub(crate) fn fingerprint(describe: impl FnOnce(&mut BufferedHasher)) -> u128 {
    let mut hasher = BufferedHasher(Vec::with_capacity(512));
    describe(&mut hasher);
    hasher.fingerprint_from(0)
}

/// Keeps all that is written to it, and hashes that in one piece.
#[derive(Default)]
pub(crate) struct BufferedHasher(Vec<u8>);

impl BufferedHasher {
    pub fn written(&self) -> usize {
        self.0.len()
    }

    pub fn fingerprint_from(&self, start: usize) -> u128 {
        xxh3_128(&self.0[start..])
    }
}

impl Hasher for BufferedHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_64(&self.0)
    }
}
