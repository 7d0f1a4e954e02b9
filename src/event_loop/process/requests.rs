//! A guest's calls to the pool, kept in order with its output and within its limits.

use super::{Caveat, Flow, Process, Stop};
use crate::event_loop::requests::{INTERRUPTED, NO_ROOM};
use crate::event_loop::{Call, Operation, Reply, SystemError, Task};

impl Process {
    /// Output goes first, since the path may lead to the same stream, and a simulated host computes a
    /// job at once.
    pub fn request(&mut self, task: Task, call: Call) -> Flow {
        self.output.flush()?;
        self.writes_files |= call.changes_files();
        let is_job = matches!(call, Call::Work(_));
        self.scheduler.apply(Operation::Request(task, Box::new(call)));
        if is_job { self.check_interrupt() } else { Ok(()) }
    }

    /// For a call of which only the time on the pool is modelled.
    pub(super) fn take_round_trip(&mut self, task: Task) {
        self.scheduler.apply(Operation::Request(task, Box::new(Call::Nothing)));
    }

    /// Output goes first, since the call may block.
    pub fn perform(&mut self, call: Call) -> Flow<Result<Reply, SystemError>> {
        self.output.flush()?;
        let result = self.scheduler.apply(Operation::Perform(Box::new(call))).reply();
        self.admit(&result).map(|()| result)
    }

    /// A request that evloop itself cut short stops the program, which must not take that for a result.
    pub(super) fn admit(&mut self, result: &Result<Reply, SystemError>) -> Flow {
        self.result_had_no_room = result.as_ref().is_err_and(|error| error.code == NO_ROOM);
        match result {
            _ if self.result_had_no_room => Err(Stop::OutOfMemory),
            Err(error) if error.code == INTERRUPTED => Err(Stop::Interrupted),
            Err(error) if error.code == "ENOTSUP" => {
                let path = error.cause.as_ref().and_then(|call| call.path.as_deref());
                let does = path.map_or("reads from a terminal".to_owned(), |path| format!("opens `{path}`"));
                let but = "a simulated run opens no device or pipe".to_owned();
                self.note_caveat(Caveat { does, but, span: None, only_changes_text: false });
                Ok(())
            }
            Ok(Reply::Input { data, may_vary: true }) if !data.is_empty() => {
                let does = "reads standard input".to_owned();
                let but = "a pipe can give that in other pieces: give it a file, with `< FILE`".to_owned();
                self.note_caveat(Caveat { does, but, span: None, only_changes_text: false });
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Between two steps, the loop may start a write that reaches the same stream as the output.
    #[inline]
    pub(super) fn flush_ahead_of_writes(&mut self) {
        if self.writes_files {
            // A failure is remembered.
            _ = self.output.flush();
        }
    }
}
