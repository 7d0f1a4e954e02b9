//! The threads that run neither a loop nor the pool: V8's helpers, and whatever else the process starts.

use alloc::vec::Vec;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::SeqCst;

use crate::protocol::{MS, SECOND};
use crate::sys;
use crate::sys::lock::{Condition, Mutex};
use crate::waiters::Waiters;

const LOOK_EVERY: u64 = 2 * MS;
/// No task of V8's takes this long, and a loop goes on after it regardless.
const PATIENCE: u64 = 5 * SECOND;

static HELPERS: Mutex<(Waiters, Vec<u32>)> = Mutex::new((Waiters::new(), Vec::new()));
static AT_REST: Condition = Condition::new();
static NAPPING: AtomicU32 = AtomicU32::new(0);
/// `None` is yet to run.
static OTHERS: Mutex<Vec<Option<u32>>> = Mutex::new(Vec::new());

pub fn add_helper(thread: u32) {
    let (waiters, threads) = &mut *HELPERS.lock();
    waiters.add_awake();
    threads.push(thread);
    remove_other(Some(thread));
}

pub fn change_helpers(change: impl FnOnce(&mut Waiters)) {
    let (waiters, _) = &mut *HELPERS.lock();
    change(waiters);
    if waiters.are_at_rest() {
        AT_REST.notify();
    }
}

pub fn helpers_are_at_rest() -> bool {
    HELPERS.lock().0.are_at_rest()
}

/// A helper's task, such as compiling WebAssembly, then ends in the same turn of every run. Tells whether
/// there was one to wait for.
pub fn wait_for_helpers() -> bool {
    let mut helpers = HELPERS.lock();
    if helpers.0.are_at_rest() {
        return false;
    }
    let (end, mut looks_blocked) = (sys::real_time() + PATIENCE, 0);
    // One can be blocked until the loop's thread goes on, as when it needs a collection.
    while !helpers.0.are_at_rest() && looks_blocked < 2 && sys::real_time() < end {
        if AT_REST.wait(helpers, LOOK_EVERY).1 {
            looks_blocked = if a_helper_is_running() { 0 } else { looks_blocked + 1 };
        }
        helpers = HELPERS.lock();
    }
    true
}

/// A helper that backs off from a lock will go on by itself, and so counts as running.
pub fn napping<T>(nap: impl FnOnce() -> T) -> T {
    NAPPING.fetch_add(1, SeqCst);
    let result = nap();
    NAPPING.fetch_sub(1, SeqCst);
    result
}

pub fn a_helper_is_running() -> bool {
    let threads = HELPERS.lock().1.clone();
    threads.into_iter().any(|thread| sys::is_running(thread) == Some(true) || NAPPING.load(SeqCst) > 0)
}

pub fn add_other(thread: Option<u32>) {
    OTHERS.lock().push(thread);
}

pub fn remove_other(thread: Option<u32>) {
    let mut others = OTHERS.lock();
    if let Some(index) = others.iter().position(|&other| other == thread) {
        others.swap_remove(index);
    }
}

pub fn another_is_running() -> bool {
    let others = OTHERS.lock().clone();
    // One that has left by `pthread_exit` has not taken itself off the list.
    let is_running =
        |thread: u32| sys::is_running(thread).unwrap_or_else(|| (remove_other(Some(thread)), false).1);
    others.into_iter().any(|thread| thread.is_none_or(is_running))
}
