//! Notices the calls for which Node 10 has habits that its profile does not model. `docs/ordering.md` lists them.

use crate::event_loop::{Operation, Step, Task};

#[derive(Default)]
pub(super) struct Habits {
    first_duration: Option<u32>,
    has_thrown: bool,
    /// What the program does, and the task of the first call that does it.
    pub met: Vec<(&'static str, Task)>,
}

impl Habits {
    pub fn notice(&mut self, operation: &Operation, subject: Task) {
        let does = match *operation {
            Operation::SetTimer(_, spec) if spec.repeats => "sets an interval",
            Operation::SetTimer(_, spec) if spec.had_fraction => "sets a timer with a fractional delay",
            Operation::SetTimer(_, spec) if spec.ms != *self.first_duration.get_or_insert(spec.ms) => {
                "sets a timer of a second duration"
            }
            Operation::RefTimer(_, false) => "calls `unref` on a timer that it sets",
            Operation::Socket(..) => "uses a socket",
            Operation::Unwind => return self.has_thrown = true,
            _ => return,
        };
        self.meet(does, subject);
    }

    pub fn notice_step(&mut self, step: &Step) {
        if self.has_thrown && !matches!(step, Step::Exit) {
            self.meet("goes on after an uncaught error", Task::NOTHING);
        }
    }

    fn meet(&mut self, does: &'static str, subject: Task) {
        if self.met.iter().all(|&(known, _)| known != does) {
            self.met.push((does, subject));
        }
    }
}
