//! Keeps a process from seeing a change to a file before, by its own clock, another process has made it.
//!
//! Each loop has its own clock, so that processes which share nothing do not disturb each other. Where they
//! meet at a path, as at a lock file, the one that is behind catches up, as with Lamport's clocks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::protocol::mix;

/// `times` has the time of the latest change for each hash of a path. `heard` is raised to that of this path.
/// `changes_at` is the time now if the call can change the file, and the call tells whether it succeeded.
pub fn touch(
    times: &[AtomicU64],
    path: &[u8],
    changes_at: Option<u64>,
    heard: &AtomicU64,
    call: impl FnOnce() -> bool,
) {
    let time = &times[mix(path.iter().copied().map(u64::from)) as usize % times.len()];
    // Beforehand, since another process may see the change at once.
    let raised = changes_at.map(|now| (now, time.fetch_max(now, SeqCst)));
    if let (false, Some((now, before))) = (call(), raised) {
        _ = time.compare_exchange(now, before, SeqCst, SeqCst);
    }
    heard.fetch_max(time.load(SeqCst), SeqCst);
}

#[test]
fn only_a_change_that_succeeds_is_heard_of_and_only_at_its_path() {
    let times: Vec<AtomicU64> = (0..1000).map(|_| 0.into()).collect();
    let heard_at = |path: &str, changes_at, succeeds| {
        let heard = AtomicU64::new(0);
        touch(&times, path.as_bytes(), changes_at, &heard, || succeeds);
        heard.into_inner()
    };
    assert_eq!([heard_at("lock", Some(7), true), heard_at("lock", Some(9), false)], [7, 7]);
    assert_eq!([heard_at("lock", Some(5), true), heard_at("other", None, true)], [7, 0]);
}
