//! Tells whether a thread or a program that is not steered will do nothing until a steered one acts.
//!
//! Linux marks a thread as running in the very call that wakes it, so no wake-up can be on its way unseen.

use std::fs;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::descendants::threads_of;

/// Threads are looked at one after another, so one look can miss work that passes between them.
const BETWEEN_LOOKS: Duration = Duration::from_millis(1);
/// A service with several threads may be about to answer when a timer of its own fires.
const QUIET_OF_A_SERVICE: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Doing {
    Working,
    /// As a shell does.
    AwaitingChildren,
    ReadingInput,
    /// Only another of its threads can wake it, or its timeout.
    AwaitingThread,
    /// It sleeps, or polls.
    AwaitingOther,
    Dead,
}

fn state_of(pid: u32, thread: u32) -> Option<char> {
    let stat = fs::read_to_string(format!("/proc/{pid}/task/{thread}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.chars().next()
}

pub(super) fn is_asleep(pid: u32, thread: u32) -> bool {
    state_of(pid, thread) == Some('S')
}

fn doing(pid: u32, thread: u32) -> Doing {
    match state_of(pid, thread) {
        Some('S') => of_system_call(
            &fs::read_to_string(format!("/proc/{pid}/task/{thread}/syscall")).unwrap_or_default(),
        ),
        Some('Z') => Doing::Dead,
        _ => Doing::Working,
    }
}

/// Reads a line of `/proc/PID/syscall`: the call's number, then its arguments.
fn of_system_call(line: &str) -> Doing {
    let mut words = line.split(' ');
    match (words.next().and_then(|number| number.parse().ok()), words.next()) {
        (Some(libc::SYS_wait4 | libc::SYS_waitid | libc::SYS_rt_sigsuspend), _) => Doing::AwaitingChildren,
        (Some(libc::SYS_read | libc::SYS_readv | libc::SYS_recvfrom), Some("0x0")) => Doing::ReadingInput,
        (Some(libc::SYS_futex), _) => Doing::AwaitingThread,
        (Some(_), _) => Doing::AwaitingOther,
        (None, _) => Doing::Working,
    }
}

/// How often a thread has stopped running, which grows whenever it has done anything.
fn switches(pid: u32, thread: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/task/{thread}/status")).unwrap_or_default();
    status.lines().filter_map(|line| line.split_once("ctxt_switches:")?.1.trim().parse::<u64>().ok()).sum()
}

/// Remembers since when each thread or process has done nothing.
#[derive(Default)]
pub(super) struct Rest(FxHashMap<u32, (u64, Instant)>);

impl Rest {
    fn quiet_for(&mut self, id: u32, switches: u64) -> Duration {
        let seen = self.0.entry(id).or_insert((switches, Instant::now()));
        if seen.0 != switches {
            *seen = (switches, Instant::now());
        }
        seen.1.elapsed()
    }

    /// For a loop that is not polling: whether it waits for another thread, as in `Atomics.wait`. `loops` are
    /// the threads of its process that answer for themselves.
    pub fn is_blocked(&mut self, pid: u32, thread: u32, loops: &[u32]) -> bool {
        doing(pid, thread) == Doing::AwaitingThread
            && threads_of(pid).into_iter().all(|other| loops.contains(&other) || is_asleep(pid, other))
            && self.quiet_for(thread, switches(pid, thread)) >= BETWEEN_LOOKS
            && is_asleep(pid, thread)
    }

    /// For a program that is not steered: whether it only waits for its children, or for a request from its
    /// parent as a compiler's service does.
    pub fn is_idle(&mut self, pid: u32) -> bool {
        let threads = threads_of(pid);
        let all: Vec<Doing> = threads.iter().map(|&thread| doing(pid, thread)).collect();
        let reads_a_request = || all.contains(&Doing::ReadingInput) && has_input_from_the_run(pid);
        let mut is_quiet = || {
            self.quiet_for(pid, threads.iter().map(|&thread| switches(pid, thread)).sum())
                >= QUIET_OF_A_SERVICE
        };
        match all[..] {
            [Doing::AwaitingChildren] => true,
            [Doing::ReadingInput] => reads_a_request(),
            // Its parent is about to hear of it, unless that never asks.
            [Doing::Dead] => is_quiet(),
            _ => !all.contains(&Doing::Working) && reads_a_request() && is_quiet(),
        }
    }
}

fn has_input_from_the_run(pid: u32) -> bool {
    let input = fs::read_link(format!("/proc/{pid}/fd/0")).ok();
    input != fs::read_link("/proc/self/fd/0").ok() && input.is_some_and(|input| !input.is_absolute())
}

#[test]
fn a_system_call_tells_what_is_awaited() {
    let doing = |number: libc::c_long, first: &str| of_system_call(&format!("{number} {first} 0x7ffd 0x0"));
    assert_eq!(doing(libc::SYS_wait4, "0xffffffff"), Doing::AwaitingChildren);
    assert_eq!(
        [doing(libc::SYS_read, "0x0"), doing(libc::SYS_read, "0x3")],
        [Doing::ReadingInput, Doing::AwaitingOther]
    );
    assert_eq!(doing(libc::SYS_clock_nanosleep, "0x0"), Doing::AwaitingOther);
    assert_eq!([of_system_call("running\n"), of_system_call("")], [Doing::Working; 2]);
}
