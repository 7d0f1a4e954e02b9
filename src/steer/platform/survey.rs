//! Looks at every thread of the run that does not take turns.

use std::sync::atomic::Ordering::SeqCst;

use super::processes::{
    State, Status, children_of, descendants, file_of, processor_time, program_of, threads_of,
};
use super::waits::Sleeper;
use crate::steer::protocol::memory::Memory;
use crate::steer::rest::{Doing, Seen};

/// What evloop knows of a process.
pub(in crate::steer) enum Known {
    Nothing,
    /// It has been steered, and is now exiting or has become another program.
    WasSteered,
    /// With the thread of each loop, and whether that has been overtaken.
    Steered(Vec<(u32, bool)>),
}

#[derive(Default)]
pub(in crate::steer) struct Survey {
    pub seen: Vec<Seen>,
    /// Those that are called `node`, have started their threads and are not steered.
    pub unsteered_nodes: Vec<u32>,
    /// The threads that a loop could wake, with their process.
    pub sleepers: Vec<(u32, u32, Status)>,
}

pub(in crate::steer) fn has_stirred(&(pid, thread, status): &(u32, u32, Status)) -> bool {
    Status::of(pid, thread) != status
}

#[derive(PartialEq, Eq)]
struct Process {
    pid: u32,
    is_starting: bool,
    /// With whether each is a loop that waits for its turn.
    threads: Vec<(u32, bool)>,
}

pub(in crate::steer) fn survey(memory: &Memory, known: &dyn Fn(u32) -> Known) -> Survey {
    let (all, mut survey, mut statuses) = (walk(memory, known), Survey::default(), Vec::new());
    let mut is_active = false;
    for process @ &Process { pid, is_starting, ref threads } in &all {
        let (known, is_foreign) = (known(pid), threads.iter().any(|&(_, is_loop)| !is_loop));
        let program = if is_foreign { program_of(pid) } else { String::new() };
        let is_node = is_called_node(&program);
        if is_node && threads.len() > 1 && !is_starting && matches!(known, Known::Nothing) {
            survey.unsteered_nodes.push(pid);
        }
        if is_active {
            continue;
        }
        let is_passing = is_node && (threads.len() == 1 || matches!(known, Known::WasSteered));
        let first = statuses.len();
        let doing = match doing_of(memory, process, &program, &mut statuses) {
            _ if is_starting => Doing::Passes,
            // An exiting process no longer shows its program.
            Doing::Runs if matches!(known, Known::WasSteered) && file_of(pid, pid, "cmdline").is_empty() => {
                Doing::Passes
            }
            Doing::Runs if is_passing && !matches!(known, Known::Steered(_)) => Doing::Passes,
            doing => doing,
        };
        let looked_at = statuses[first..].iter().zip(threads);
        survey.sleepers.extend(
            looked_at.filter(|(_, (_, is_loop))| !is_loop && doing == Doing::AwaitsTheRun).map(|(it, _)| *it),
        );
        let times = threads.iter().filter(|&&(_, is_loop)| !is_loop && doing == Doing::Runs);
        let processor_time = times.map(|&(thread, _)| processor_time(pid, thread)).sum();
        survey.seen.push(Seen { pid, doing, processor_time });
        is_active = doing == Doing::AwaitsOutside;
    }
    // Threads are looked at one after another, so one look can miss work that passes between them. If a second finds
    // that none has stirred, all were asleep together.
    if let Some(&first) =
        survey.seen.first().filter(|_| survey.seen.iter().all(|seen| seen.doing < Doing::Runs))
    {
        let has_changed = walk(memory, known) != all || statuses.iter().any(has_stirred);
        survey.seen.extend(has_changed.then_some(Seen { doing: Doing::Runs, ..first }));
    }
    survey
}

pub(in crate::steer) fn is_any_running() -> bool {
    descendants().into_iter().any(|pid| Status::of(pid, pid).state == State::Running)
}

fn is_called_node(program: &str) -> bool {
    let rest = program.strip_prefix("node");
    rest.is_some_and(|rest| rest == "js" || rest.bytes().all(|byte| !byte.is_ascii_alphabetic()))
}

fn walk(memory: &Memory, known: &dyn Fn(u32) -> Known) -> Vec<Process> {
    let own = std::process::id();
    let (mut pids, mut all) = (children_of(own, &[own]), Vec::new());
    while let Some(&pid) = pids.get(all.len()) {
        let mut threads: Vec<_> = threads_of(pid).into_iter().map(|thread| (thread, false)).collect();
        let mut is_starting = false;
        match known(pid) {
            Known::Steered(loops) => threads.retain_mut(|(thread, is_loop)| {
                let own_loop = loops.iter().find(|(other, _)| other == thread);
                *is_loop = own_loop.is_some_and(|(_, is_overtaken)| !is_overtaken);
                own_loop.is_some() || !memory.is_marked(*thread, pid)
            }),
            _ => is_starting = memory.is_steered(pid) && Status::of(pid, pid).state != State::Dead,
        }
        // A Node that is starting tries libuv out in a child.
        if !is_starting {
            pids.extend(children_of(pid, &threads.iter().map(|&(thread, _)| thread).collect::<Vec<_>>()));
        }
        all.push(Process { pid, is_starting, threads });
    }
    all
}

fn doing_of(
    memory: &Memory,
    process: &Process,
    program: &str,
    statuses: &mut Vec<(u32, u32, Status)>,
) -> Doing {
    let (pid, mut most) = (process.pid, Doing::AwaitsChildren);
    for &(thread, is_loop) in &process.threads {
        let status = Status::of(pid, thread);
        statuses.push((pid, thread, status));
        most = most.max(match (status.state, is_loop) {
            // It may be in the handler of a signal, which is about to wake its poll.
            (State::Running, true) => Doing::Passes,
            (State::Running, false) => Doing::Runs,
            (State::Stopped, _) => Doing::AwaitsOutside,
            (State::Dead, _) | (State::Asleep, true) => Doing::AwaitsChildren,
            (State::Asleep, false) => {
                let doing =
                    Sleeper { pid, thread, program, is_inherited: &|inode| memory.is_inherited(inode) }
                        .doing();
                // What was read is of no one call if the thread has gone on meanwhile.
                if doing == Doing::AwaitsOutside && Status::of(pid, thread) != status {
                    Doing::Runs
                } else {
                    doing
                }
            }
        });
        if most == Doing::AwaitsOutside {
            return most;
        }
    }
    let has_a_timer = || {
        memory.alarm_of(pid).load(SeqCst)
            || std::fs::read(format!("/proc/{pid}/timers")).is_ok_and(|list| !list.is_empty())
    };
    let is_alive = statuses.iter().any(|&(other, _, status)| other == pid && status.state != State::Dead);
    if is_alive && has_a_timer() { Doing::AwaitsOutside } else { most }
}

#[test]
fn a_node_is_told_by_the_name_of_its_file() {
    let names = ["node", "nodejs", "node22", "node-22.1", "nodemon", "node_exporter", "deno"];
    assert_eq!(names.map(is_called_node), [true, true, true, true, false, false, false]);
}
