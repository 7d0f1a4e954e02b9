//! The loops of a run: which have a lane, what each is called, and which step has started it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::notes::{Link, Note, Place, Step};
use crate::trace::Lane;

#[derive(Default)]
pub(super) struct Loop<'a> {
    pub node: u8,
    /// It has none if it has no row.
    pub lane: Option<usize>,
    /// The loop that has started it, with the step and the call.
    pub parent: Option<(u32, Link, &'a Place)>,
    /// The numbers of the steps that get a row.
    pub shown: FxHashSet<usize>,
    pub has_exited: bool,
    pids: &'a [u32],
    thread_id: u32,
    // These grow as the trace does.
    pub steps: Vec<&'a Step>,
    pub rows: Vec<Option<usize>>,
    pub latest_row: Option<usize>,
    /// The item of each.
    pub waits: FxHashMap<usize, usize>,
}

impl Loop<'_> {
    pub fn row_of(&self, step: usize) -> Option<usize> {
        *self.rows.get(step)?
    }
}

/// In the trace of a whole run, each lane starts with its main script.
pub(super) fn survey<'a>(notes: &[(u32, &'a Note)], is_whole: bool) -> (FxHashMap<u32, Loop<'a>>, Vec<Lane>) {
    let (mut loops, mut names) = (FxHashMap::<u32, Loop>::default(), Vec::new());
    // By process and thread.
    let mut starts = FxHashMap::default();
    for &(name, note) in notes {
        match (note, loops.get_mut(&name)) {
            (Note::Loop { node, thread_id, pids, .. }, None) if !pids.is_empty() => {
                loops.insert(name, Loop { node: *node, pids, thread_id: *thread_id, ..Loop::default() });
                names.push(name);
            }
            (Note::Show { step, .. }, Some(own)) => {
                own.shown.extend([*step, if is_whole { 0 } else { *step }])
            }
            (Note::Offspring { pid, thread_id, cause, at }, Some(own)) => {
                starts.insert((pid.unwrap_or(own.pids[0]), thread_id.unwrap_or(0)), (name, *cause, at));
            }
            _ => {}
        }
    }
    let (mut lanes, mut counts) = (Vec::new(), FxHashMap::<&str, u32>::default());
    let (mut processes, mut started) = (FxHashSet::default(), FxHashSet::default());
    for name in names {
        let Some(own) = loops.get_mut(&name) else { continue };
        let pids = if own.thread_id == 0 { own.pids } else { &own.pids[..1] };
        let start = pids.iter().map(|&pid| (pid, own.thread_id)).find(|start| starts.contains_key(start));
        own.parent = start.map(|start| starts[&start]);
        // The loop that the user has started has a lane, even if it is not seen to do anything.
        if is_whole && start.is_some_and(|start| started.insert(start)) {
            own.shown.insert(0);
        }
        if own.shown.is_empty() {
            continue;
        }
        let noun = match own.thread_id {
            0 if own.pids[1..].iter().any(|pid| processes.contains(pid)) => "child",
            0 => "process",
            _ => "worker",
        };
        let name = match lanes.len() {
            0 => "main".to_owned(),
            _ => format!("{noun} {}", counts.entry(noun).and_modify(|count| *count += 1).or_insert(1)),
        };
        processes.insert(own.pids[0]);
        own.lane = Some(lanes.len());
        lanes.push(Lane { name, has_exited: false });
    }
    (loops, lanes)
}
