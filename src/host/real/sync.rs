//! The primitives under the hand-over. Its model check puts loom's in their place.

pub(super) use std::sync::atomic::{AtomicBool, AtomicU8, Ordering, fence};

pub(super) type Queue<T> = crossbeam_queue::SegQueue<T>;
