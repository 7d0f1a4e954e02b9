//! What the loop asks of a language. A guest runs callbacks; it never decides their order.

use std::ops::{Deref, DerefMut};

use super::{NetEvent, Process};
use crate::event_loop::{Completion, Task};
use crate::source::error::Error;
use crate::source::{Sources, Span};

/// Why guest code ended early.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The guest keeps the thrown value, as its current error.
    Threw,
    /// The program asked to exit.
    Exit,
    Interrupted,
    OutputFailed,
    OutOfMemory,
    OutOfSteps,
    /// The program used a part of Node that is not modelled.
    Refused,
}

pub(crate) type Flow<T = ()> = Result<T, Stop>;

/// How much of a queue to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    One,
    /// Until it is empty, including what is added meanwhile.
    All,
}

#[derive(Debug)]
pub(crate) struct Warning {
    pub name: &'static str,
    pub message: String,
}

/// An event on `process`.
#[derive(Debug, Clone, Copy)]
pub(crate) enum ProcessEvent<'a> {
    BeforeExit(i32),
    Exit(i32),
    /// Of the current error.
    UncaughtException,
    UnhandledRejection(Task),
    RejectionHandled(Task),
    Warning(&'a Warning),
}

pub(crate) trait Guest {
    fn process(&mut self) -> impl DerefMut<Target = Process>;

    fn run_main(&mut self) -> Flow;
    /// Runs a timer or an immediate.
    fn run_callback(&mut self, task: Task) -> Flow;
    fn complete(&mut self, completion: Completion) -> Flow;
    /// Calls the listeners of a server or a socket.
    fn emit_on(&mut self, emitter: Task, event: NetEvent) -> Flow;
    /// Runs what [`Process::next_tick`] gives.
    fn run_ticks(&mut self, pace: Pace) -> Flow;
    fn run_jobs(&mut self, pace: Pace) -> Flow;
    fn has_jobs(&mut self) -> bool;
    fn forget_jobs(&mut self);

    /// Calls the listeners in order, and tells whether there were any.
    fn emit(&mut self, emitted: ProcessEvent<'_>) -> Flow<bool>;
    /// Whether a rejected promise has been given a handler.
    fn is_handled(&mut self, promise: Task) -> bool;
    /// Makes the reason of an unhandled rejection the current error.
    fn raise_rejection(&mut self, promise: Task);
    /// Words for standard error on why the program stopped, at the line where it did.
    fn describe(&mut self, stop: Stop) -> Description;
    /// Where the current error comes from. This runs none of the program's code.
    fn span_of_throw(&mut self) -> Option<Span>;
}

/// Why a program stopped.
#[derive(Debug, Clone)]
pub(crate) struct Description {
    /// As it goes to standard error.
    pub report: String,
    /// For an uncaught error, the error alone, as in "TypeError: not a function".
    pub summary: String,
    pub span: Option<Span>,
    /// For an unhandled rejection.
    pub remark: Option<super::Remark>,
}

/// A callback in the program's own terms.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    /// As in "the `tick` block".
    pub what: String,
    /// Where its code is, if it has any and the guest knows.
    pub span: Option<Span>,
    /// The call that queued it, if that is elsewhere.
    pub queued_at: Option<Span>,
}

pub(crate) struct EndedJob {
    pub queued_by: usize,
    pub origin: Origin,
    /// If it waited for a promise: where that was made, and the step that settled it.
    pub promise: Option<(Option<Span>, Option<usize>)>,
}

/// What a callback of Node's own has turned out to be.
pub(crate) struct Revision {
    pub what: Option<String>,
    /// The program's code that it has called.
    pub span: Option<Span>,
    /// It is a tick, and the `close` event of a stream.
    pub emitted_close: bool,
}

/// Something that is in no queue, what it waits for, and what became of that, as in "never settled".
pub(crate) struct EndlessWait {
    pub waiter: Origin,
    pub obstacle: Origin,
    pub fate: String,
}

/// Hashes of all that decides what a guest does from here on.
pub(crate) struct Summary {
    pub whole: u128,
    /// One for each waiting task. Two are equal only if nothing tells those tasks apart.
    pub tasks: Vec<u128>,
}

/// A guest that can say what it has queued.
pub(crate) trait Inspect: Guest {
    fn origin_of(&mut self, task: Task) -> Origin;
    /// If a function of the program queued the task, the call of that function.
    fn caller_of(&mut self, _task: Task) -> Option<Span> {
        None
    }
    fn job_count(&mut self) -> usize;
    /// Of the waiting promise job at `index`.
    fn origin_of_job(&mut self, index: usize) -> Origin;
    fn sources(&self) -> impl Deref<Target = Sources>;
    /// The parts of a text that read the clock only in order to wait. `base` is the offset of the text.
    fn busy_waits(text: &str, base: u32) -> Vec<Span>;

    /// Whether it is worth asking for [`Inspect::summarise`].
    const SUMMARISES: bool = false;

    /// For use between steps, when no tick or job waits. `tasks` are those in the loop.
    fn summarise(&mut self, _tasks: &[Task]) -> Option<Summary> {
        None
    }

    /// If not, it says where a job came from only once that has run, in [`Inspect::end_step`].
    const LISTS_JOBS: bool = true;

    /// Prepares for the rest of these, before the main script.
    fn start_tracing(&mut self);
    fn begin_step(&mut self, _step: usize) {}
    /// For a job that ran in this step and could not be listed.
    fn end_step(&mut self, _step: usize) -> Option<EndedJob> {
        None
    }
    /// Of the step that has just ended.
    fn revision(&mut self) -> Option<Revision> {
        None
    }
    /// The jobs that are still queued and could not be listed, each with the step that queued it.
    fn unrun_jobs(&mut self) -> Vec<(usize, Origin)> {
        Vec::new()
    }
    /// Once the process is over.
    fn endless_waits(&mut self) -> Vec<EndlessWait>;
}

/// A compiled program, from which any thread can start guests.
pub(crate) trait Launch: Send + Sync {
    type Guest: Inspect;

    fn launch(&self, process: Process) -> Result<Self::Guest, Error>;

    /// Runs `work` on a native stack that is large enough for a guest.
    fn with_stack<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }
}
