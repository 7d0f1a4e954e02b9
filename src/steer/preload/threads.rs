//! The threads that run neither a loop nor the pool: V8's helpers, and whatever else the process starts.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use crate::process::lock;
use crate::protocol::SECOND;
use crate::sys;
use crate::waiters::Waiters;

const LOOK_EVERY: Duration = Duration::from_millis(2);
/// No task of V8's takes this long, and a loop goes on after it regardless.
const PATIENCE: u64 = 5 * SECOND;

/// What V8's helpers wait on for tasks.
pub static HELPERS_CONDITION: AtomicUsize = AtomicUsize::new(0);
static HELPERS: Mutex<(Waiters, Vec<u32>)> = Mutex::new((Waiters::new(), Vec::new()));
static AT_REST: Condvar = Condvar::new();
/// Those of addons, of the inspector and of workers that are starting. `None` is yet to run.
static OTHERS: Mutex<Vec<Option<u32>>> = Mutex::new(Vec::new());
/// One of the others has a connection of its own, as a native driver of a database does.
static HAS_CONNECTED: AtomicBool = AtomicBool::new(false);

pub fn add_helper(condition: usize) {
    let (waiters, threads) = &mut *lock(&HELPERS);
    HELPERS_CONDITION.store(condition, SeqCst);
    waiters.add_awake();
    threads.push(sys::thread_id());
}

pub fn change_helpers(change: impl FnOnce(&mut Waiters)) {
    let (waiters, _) = &mut *lock(&HELPERS);
    change(waiters);
    if waiters.are_at_rest() {
        AT_REST.notify_all();
    }
}

/// A helper's task, such as compiling WebAssembly, then ends in the same turn of every run. Tells whether
/// there was one to wait for.
pub fn wait_for_helpers() -> bool {
    let mut helpers = lock(&HELPERS);
    if helpers.0.are_at_rest() {
        return false;
    }
    let (end, mut looks_blocked) = (sys::real_time() + PATIENCE, 0);
    // One can be blocked until the loop's thread goes on, as when it needs a collection.
    while !helpers.0.are_at_rest() && looks_blocked < 2 && sys::real_time() < end {
        let Ok((guard, wait)) = AT_REST.wait_timeout(helpers, LOOK_EVERY) else { break };
        drop(guard);
        if wait.timed_out() {
            looks_blocked = if a_helper_is_running() { 0 } else { looks_blocked + 1 };
        }
        helpers = lock(&HELPERS);
    }
    true
}

pub fn a_helper_is_running() -> bool {
    let threads = lock(&HELPERS).1.clone();
    threads.into_iter().any(sys::is_running)
}

/// Changes one entry among the others: `None` is no entry, and `Some(None)` a thread that is yet to run.
pub fn replace_other(old: Option<Option<u32>>, new: Option<Option<u32>>) {
    let mut others = lock(&OTHERS);
    if let Some(index) = others.iter().position(|&other| Some(other) == old) {
        others.swap_remove(index);
    }
    others.extend(new);
}

pub fn note_connection() {
    HAS_CONNECTED.store(true, SeqCst);
}

pub fn others_are_busy() -> bool {
    let others = lock(&OTHERS).clone();
    HAS_CONNECTED.load(SeqCst)
        || !lock(&HELPERS).0.are_at_rest()
        || others.into_iter().any(|thread| thread.is_none_or(sys::is_running))
}
