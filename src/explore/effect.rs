//! What a guest has done to the loop, kept so that it can be done to a copy of the loop.

use super::world::World;
use crate::event_loop::{Answer, Loop, Operation, Scheduler, SocketCall, Task};

/// Its tasks are numbered in the order in which the guest made them, and so are the same in every run.
#[derive(Debug, Clone)]
pub(crate) enum Effect {
    /// With the task that it schedules or refreshes.
    Operation(Operation, Option<Task>),
    /// Asks whether a timer fired early by the guest's clock, with the number of that question.
    FiresEarly(u32, Task),
}

impl Effect {
    pub fn operation(&self) -> Option<&Operation> {
        if let Self::Operation(operation, _) = self { Some(operation) } else { None }
    }

    /// The task that it schedules, and what people call that.
    pub fn subject(&self) -> Option<(Task, &'static str)> {
        match self.operation()? {
            Operation::SetTimer(task, spec) => {
                Some((*task, if spec.repeats { "interval" } else { "timeout" }))
            }
            Operation::SetImmediate(task) => Some((*task, "immediate")),
            Operation::Request(task, call) => Some((*task, call.noun())),
            _ => None,
        }
    }

    /// The memory of the data that it carries.
    pub fn bytes(&self) -> usize {
        match self.operation() {
            Some(Operation::Request(_, call) | Operation::Perform(call)) => call.bytes(),
            Some(Operation::Socket(_, call)) => {
                if let SocketCall::Write(data) = &**call {
                    data.len()
                } else {
                    0
                }
            }
            _ => 0,
        }
    }

    pub fn stand_in(&self) -> Answer {
        self.operation().map_or(Answer::Flag(false), Operation::stand_in)
    }

    pub fn apply(&self, to: &mut Loop<World>) -> Answer {
        match *self {
            Self::FiresEarly(number, task) => Answer::Flag(to.host().timeline.fires_early(number, task)),
            Self::Operation(ref operation, task) => {
                to.host().timeline.scene.scheduling = task;
                let answer = to.apply(operation.clone());
                to.host().timeline.scene.scheduling = None;
                answer
            }
        }
    }
}
