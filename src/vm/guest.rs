//! The VM as the loop's guest.

use std::ops::DerefMut;
use std::sync::Arc;

use super::Vm;
use super::heap::Kind;
use super::promise::SUBJECT;
use super::value::{Tag, Value};
use crate::builtin::ProcessEvent;
use crate::bytecode::{CALLBACK_FRAME, Program, prelude};
use crate::error::Error;
use crate::event_loop::process::{Flow, Guest, Launch, Notice, Pace, Process, Signal, Stop};
use crate::event_loop::{Completion, Task};

impl Vm {
    #[inline]
    pub(super) fn call_block(&mut self, block: Value, argument: Value) -> Flow {
        self.execute(self.enter(block, argument, prelude::HALT))
    }

    /// What Node throws in place of a reason that is not an error.
    fn wrap_reason(&mut self, reason: Value) -> Value {
        let shown = match reason.kind_name() {
            "nil" => "undefined".to_owned(),
            "a list" => "[object Array]".to_owned(),
            "a record" => "#<Object>".to_owned(),
            "a promise" => "#<Promise>".to_owned(),
            "a timer" => "#<Timeout>".to_owned(),
            "an immediate" => "#<Immediate>".to_owned(),
            "a server" => "#<Server>".to_owned(),
            "a socket" => "#<Socket>".to_owned(),
            _ => self.show_briefly(reason, false, self.max_value_bytes()),
        };
        let message = format!(
            "This error originated either by throwing inside of an async function without a catch block, or by \
             rejecting a promise which was not handled with .catch(). The promise rejected with the reason \"{shown}\"."
        );
        self.coded_error("UnhandledPromiseRejection", &message, "ERR_UNHANDLED_REJECTION")
    }
}

/// Compiled `.el`.
pub(crate) struct Bytecode {
    pub program: Arc<Program>,
    /// Collects garbage after every allocation.
    pub stress: bool,
}

impl Launch for Bytecode {
    type Guest = Vm;

    fn launch(&self, process: Process) -> Result<Vm, Error> {
        Ok(Vm::new(Arc::clone(&self.program), process, self.stress))
    }
}

impl Guest for Vm {
    #[inline]
    fn process(&mut self) -> impl DerefMut<Target = Process> {
        &mut self.process
    }

    fn run_main(&mut self) -> Flow {
        let main = Value::object(Tag::Closure, self.heap.create(Kind::Closure, 0, self.program.main, []));
        self.result = Value::NIL;
        self.call_block(main, Value::NIL)?;
        self.result = self.stack.prelude(prelude::HALT).get(CALLBACK_FRAME);
        Ok(())
    }

    #[inline]
    fn run_callback(&mut self, task: Task) -> Flow {
        let Some(promise) = Value::from(task).promise() else {
            return self.call_block(task.into(), Value::NIL);
        };
        self.fulfil(promise, Value::NIL);
        Ok(())
    }

    fn complete(&mut self, completion: Completion) -> Flow {
        self.deliver(completion)
    }

    fn signal(&mut self, emitter: Task, signal: Signal) -> Flow {
        self.emit_on(Value::from(emitter).pointee(), signal)
    }

    #[inline]
    fn run_ticks(&mut self, pace: Pace) -> Flow {
        let return_to = if pace == Pace::One { prelude::HALT } else { prelude::NEXT_TICK };
        let Some(task) = self.process.next_tick() else { return Ok(()) };
        self.execute(self.enter(task.into(), Value::NIL, return_to))
    }

    fn run_jobs(&mut self, pace: Pace) -> Flow {
        let Some(job) = self.jobs.pop_front() else { return Ok(()) };
        self.one_job_only = pace == Pace::One;
        let at = self.start_job(job);
        self.execute(at)
    }

    #[inline]
    fn has_jobs(&mut self) -> bool {
        !self.jobs.is_empty()
    }

    fn forget_jobs(&mut self) {
        self.jobs.clear();
    }

    fn emit(&mut self, notice: Notice<'_>) -> Flow<bool> {
        let (event, argument) = match notice {
            Notice::BeforeExit(code) => (ProcessEvent::BeforeExit, f64::from(code).into()),
            Notice::Exit(code) => (ProcessEvent::Exit, f64::from(code).into()),
            Notice::UncaughtException => (ProcessEvent::UncaughtException, self.thrown.value),
            Notice::UnhandledRejection(task) => {
                let promise = Value::from(task).known_promise();
                promise.note_reported();
                (ProcessEvent::UnhandledRejection, promise.result())
            }
            Notice::RejectionHandled(promise) => (ProcessEvent::RejectionHandled, promise.into()),
            Notice::Warning(warning) => {
                (ProcessEvent::Warning, self.new_error(warning.name, &warning.message).into())
            }
        };
        // The collector must see it from one listener to the next.
        self.stack.prelude(prelude::HALT).set(SUBJECT, argument);
        let count = self.listeners[event as usize].len();
        for index in 0..count {
            self.call_block(self.listeners[event as usize][index], argument)?;
        }
        Ok(count > 0)
    }

    fn is_handled(&mut self, promise: Task) -> bool {
        Value::from(promise).known_promise().is_handled()
    }

    fn raise_rejection(&mut self, promise: Task) {
        let promise = Value::from(promise).known_promise();
        let reason = promise.result();
        let is_error = reason.record().is_some_and(|record| record.is_error());
        let error = if is_error { reason } else { self.wrap_reason(reason) };
        self.throw(error, promise.site());
        self.thrown.rejection = Some(reason);
    }

    fn describe(&mut self, stop: Stop) -> String {
        self.report(stop)
    }
}
