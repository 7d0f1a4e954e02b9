//! The inner loop, as threaded code: each instruction holds the function that runs it, and that function ends by
//! jumping to the next one's. They have the common cases, and `perform` has the rest.

mod handlers;
mod instruction;
mod lower;
mod opcodes;

pub(super) use instruction::Instruction;
pub(crate) use lower::Code;

use super::Vm;
use super::stack::Cursor;
use super::value::Value;
use crate::el::bytecode::FIRST_PARAMETER;
use crate::event_loop::process::Flow;

/// Why the handlers have come back to `execute`.
#[derive(Debug, Clone, Copy)]
pub(super) enum Pause {
    Done,
    Perform,
    Checkpoint,
    Collect,
    /// In a build without tail calls, they do after each instruction.
    Dispatch,
}

impl Vm {
    /// Starts a block that takes at most one argument.
    #[inline(always)]
    pub(super) fn enter(&self, block: Value, argument: Value, return_to: u32) -> Cursor {
        let at = self.stack.enter(block.pointee().extra(), return_to);
        at.set(0_usize, block);
        at.set(FIRST_PARAMETER, argument);
        at
    }

    /// Runs until the prelude has nothing more to do.
    #[inline(always)]
    pub(super) fn execute(&mut self, at: Cursor) -> Flow {
        self.fuel -= 1;
        if self.fuel < 0 || self.heap.due {
            self.pause = if self.fuel < 0 { Pause::Checkpoint } else { Pause::Collect };
            return self.execute_after_pause(at);
        }
        let at = handlers::call_next(self, at, self.fuel);
        if let Pause::Done = self.pause { Ok(()) } else { self.execute_after_pause(at) }
    }

    #[inline(never)]
    fn execute_after_pause(&mut self, mut at: Cursor) -> Flow {
        loop {
            match self.pause {
                Pause::Done => return Ok(()),
                Pause::Perform => at = self.perform(at).ok_or(self.stopped)?,
                Pause::Checkpoint => at = self.checkpoint(at)?,
                Pause::Collect => self.collect(at)?,
                Pause::Dispatch => {}
            }
            at = handlers::call_next(self, at, self.fuel);
        }
    }
}
