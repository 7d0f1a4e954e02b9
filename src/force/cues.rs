//! The places in a run at which the script gets control, in order.

use rustc_hash::FxHashSet;

use crate::event_loop::Operation;
use crate::event_loop::Task;
use crate::explore::{Act, PointKind, Replay};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// The script itself runs, ahead of the program.
    Start,
    /// A timer is about to be set or refreshed.
    Set,
    Submit(Task),
    Deliver(Task),
    Timer,
    Immediate,
    /// The code around the cue before has returned, and its ticks and jobs have run.
    Drained,
    /// A check phase in which the program has nothing to run.
    Check,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Set => "set",
            Self::Submit(_) => "submit",
            Self::Deliver(_) => "deliver",
            Self::Timer => "timer",
            Self::Immediate => "immediate",
            Self::Drained => "drained",
            Self::Check => "check",
        }
    }
}

#[derive(Debug)]
pub(super) struct Cue {
    pub kind: Kind,
    /// The first point of the journal that comes after it.
    pub point: usize,
    /// The readings of the clock that follow at once.
    pub readings: Vec<usize>,
    /// It is the last chance to act before a poll.
    pub precedes_poll: bool,
}

pub(super) fn of(replay: &Replay) -> Vec<Cue> {
    let journal = &replay.journal;
    let intervals: FxHashSet<Task> = (replay.calls.iter())
        .filter_map(|call| {
            if let Operation::SetTimer(task, spec) = call { spec.repeats.then_some(*task) } else { None }
        })
        .collect();
    let mut list = List { cues: Vec::new(), checks_due: 0 };
    list.push(Kind::Start, 0);
    let mut acts = journal.acts.iter().peekable();
    for index in 0..=journal.points.len() {
        while let Some(&(_, act)) = acts.next_if(|&&(position, _)| position == index) {
            match act {
                Act::Submit(task) => list.push(Kind::Submit(task), index),
                Act::Deliver(task) => list.push(Kind::Deliver(task), index),
                Act::RunImmediate => list.push(Kind::Immediate, index),
                Act::RunTimer(task) if intervals.contains(&task) => {
                    // The script hears of an interval before Node reads the start of its next period.
                    list.last().readings.pop();
                    list.push(Kind::Timer, index - 1);
                    list.last().readings.push(index - 1);
                }
                Act::RunTimer(_) => list.push(Kind::Timer, index),
            }
        }
        let Some(point) = journal.points.get(index) else { break };
        match point.kind {
            PointKind::Reading => {
                match point.scene.scheduling {
                    Some(Task::NOTHING) => continue,
                    Some(_) => list.push(Kind::Set, index),
                    None => list.catch_up(index),
                }
                list.last().readings.push(index);
            }
            PointKind::Snapshot => {
                list.catch_up(index);
                list.last().precedes_poll = true;
            }
            PointKind::SnapshotEnd(_) => list.checks_due += 1,
            _ => {}
        }
    }
    list.cues
}

struct List {
    cues: Vec<Cue>,
    /// Polls that have ended since the last cue.
    checks_due: usize,
}

impl List {
    fn push(&mut self, kind: Kind, point: usize) {
        self.cues.push(Cue { kind, point, readings: Vec::new(), precedes_poll: false });
        self.checks_due = 0;
    }

    fn last(&mut self) -> &mut Cue {
        self.cues.last_mut().expect("the start is a cue")
    }

    /// Adds the cues that lead from the program's last act to something that the loop does by itself.
    fn catch_up(&mut self, point: usize) {
        let checks = self.checks_due;
        if !matches!(self.last().kind, Kind::Drained | Kind::Check) {
            self.push(Kind::Drained, point);
        }
        (0..checks).for_each(|_| self.push(Kind::Check, point));
    }
}
