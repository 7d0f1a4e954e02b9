//! Processes and threads, as `/proc` shows them. Orphans of the run become this process's children.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use rustix::process::{Pid, Signal, kill_process};

use crate::steer::protocol::MS;

/// Some kernels are built without these lists.
static LISTS_CHILDREN: LazyLock<bool> = LazyLock::new(|| Path::new("/proc/thread-self/children").exists());

/// Empty once the thread is gone.
pub(super) fn file_of(pid: u32, thread: u32, name: &str) -> String {
    // `read_to_string` would first ask for a size, which these files do not have.
    let mut bytes = Vec::with_capacity(2048);
    _ = File::open(format!("/proc/{pid}/task/{thread}/{name}"))
        .and_then(|file| file.take(u64::MAX).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

fn numbers_in(folder: &str) -> Vec<u32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub(in crate::steer) fn threads_of(pid: u32) -> Vec<u32> {
    numbers_in(&format!("/proc/{pid}/task"))
}

/// `threads` are those of the process that can have started another.
pub(super) fn children_of(pid: u32, threads: &[u32]) -> Vec<u32> {
    if !*LISTS_CHILDREN {
        return children_by_scanning(pid);
    }
    let lists = threads.iter().map(|&thread| file_of(pid, thread, "children"));
    lists.flat_map(|list| list.split_whitespace().flat_map(str::parse).collect::<Vec<u32>>()).collect()
}

fn children_by_scanning(parent: u32) -> Vec<u32> {
    numbers_in("/proc").into_iter().filter(|&pid| field_of_stat(pid, pid, 4) == Some(parent.into())).collect()
}

/// Those that have not exited.
pub(in crate::steer) fn descendants() -> Vec<u32> {
    let (mut found, mut visited) = (vec![std::process::id()], 0);
    while let Some(&pid) = found.get(visited) {
        found.extend(children_of(pid, &threads_of(pid)));
        visited += 1;
    }
    let is_alive =
        |&pid: &u32| threads_of(pid).into_iter().any(|thread| Status::of(pid, thread).state != State::Dead);
    found.into_iter().skip(1).filter(is_alive).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::steer) enum State {
    /// Also while it waits for a processor or a disk. Linux sets this in the very call that wakes a thread.
    Running,
    Asleep,
    Stopped,
    Dead,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::steer) struct Status {
    pub state: State,
    /// How often it has gone to sleep, which grows whenever it has done anything.
    pub sleeps: u64,
}

impl Status {
    pub fn of(pid: u32, thread: u32) -> Self {
        let text = file_of(pid, thread, "status");
        let value = |name: &str| text.split_once(name).and_then(|(_, rest)| rest.split_whitespace().next());
        let state = match value("\nState:") {
            Some("S" | "I") => State::Asleep,
            Some("T" | "t") => State::Stopped,
            Some("Z" | "X") | None => State::Dead,
            Some(_) => State::Running,
        };
        Self {
            state,
            sleeps: value("\nvoluntary_ctxt_switches:").and_then(|count| count.parse().ok()).unwrap_or(0),
        }
    }
}

/// Fields are numbered as in proc_pid_stat(5). The second is a name, which can hold anything.
fn field_of_stat(pid: u32, thread: u32, number: usize) -> Option<u64> {
    file_of(pid, thread, "stat").rsplit_once(") ")?.1.split(' ').nth(number - 3)?.parse().ok()
}

pub(in crate::steer) fn processor_time(pid: u32, thread: u32) -> u64 {
    // In user mode and in the kernel, in hundredths of a second.
    [14, 15].into_iter().filter_map(|number| field_of_stat(pid, thread, number)).sum::<u64>() * 10 * MS
}

/// The name of its file. That of another user's process is hidden, and then this is what the process calls itself.
pub(in crate::steer) fn program_of(pid: u32) -> String {
    let file = fs::read_link(format!("/proc/{pid}/exe")).ok();
    let name = file.and_then(|file| Some(file.file_name()?.to_string_lossy().into_owned()));
    name.unwrap_or_else(|| file_of(pid, pid, "comm").trim_end().to_owned())
}

/// Its first few arguments, with no folder before the program.
pub(in crate::steer) fn command_of(pid: u32) -> String {
    let line = file_of(pid, pid, "cmdline");
    let mut words = line.split_terminator('\0');
    let program = words
        .next()
        .map_or_else(|| program_of(pid), |first| first.rsplit('/').next().unwrap_or(first).to_owned());
    let whole = words.fold(program, |whole, word| format!("{whole} {word}"));
    whole.trim_end().chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(80).collect()
}

pub(in crate::steer) fn signal(pid: u32, signal: Signal) {
    // It may have ended meanwhile.
    _ = Pid::from_raw(pid as i32).map(|pid| kill_process(pid, signal));
}

#[test]
fn children_are_found_with_the_lists_of_the_kernel_and_without() {
    let mut child = std::process::Command::new("sleep").arg("600").spawn().unwrap();
    let own = std::process::id();
    let found = [children_of(own, &threads_of(own)), children_by_scanning(own)];
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(found.iter().all(|children| children.contains(&child.id())), "{found:?}");
}
