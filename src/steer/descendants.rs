//! The processes that a command has started, as `/proc` shows them. Orphans become this process's children.

use std::fs;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};

/// How long a process that is left over has to end by itself.
const GRACE: Duration = Duration::from_millis(200);

pub(super) fn threads_of(pid: u32) -> Vec<u32> {
    let entries = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub(super) fn children_of(pid: u32, thread: u32) -> Vec<u32> {
    let list = fs::read_to_string(format!("/proc/{pid}/task/{thread}/children")).unwrap_or_default();
    list.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

/// `threads` gives those of a process that can have started another.
pub(super) fn all(threads: impl Fn(u32) -> Vec<u32>) -> Vec<u32> {
    let own = std::process::id();
    let (mut found, mut visited) = (children_of(own, own), 0);
    while let Some(&pid) = found.get(visited) {
        found.extend(threads(pid).into_iter().flat_map(|thread| children_of(pid, thread)));
        visited += 1;
    }
    found
}

pub(super) fn is_ancestor(ancestor: u32, pid: u32) -> bool {
    children_of(ancestor, ancestor).into_iter().any(|child| child == pid || is_ancestor(child, pid))
}

pub(super) fn signal(pid: u32, signal: Signal) {
    // It may have ended meanwhile.
    _ = Pid::from_raw(pid as i32).map(|pid| kill_process(pid, signal));
}

pub(super) fn end_all() {
    let started = Instant::now();
    all(threads_of).into_iter().for_each(|pid| signal(pid, Signal::TERM));
    // One that belongs to another user cannot be ended.
    while let Ok(ended) = wait(WaitOptions::NOHANG)
        && started.elapsed() < 10 * GRACE
    {
        if started.elapsed() > GRACE {
            all(threads_of).into_iter().for_each(|pid| signal(pid, Signal::KILL));
        }
        if ended.is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
