//! The VM as the loop's guest.

use std::ops::DerefMut;

use super::heap::Kind;
use super::promise::SUBJECT;
use super::value::{Tag, Value};
use super::{Code, Vm};
use crate::el::builtin::ProcessEventName;
use crate::el::bytecode::{CALLBACK_FRAME, FunctionKind, prelude};
use crate::event_loop::process::{
    Description, Flow, Guest, Launch, NetEvent, Pace, Process, ProcessEvent, Stop,
};
use crate::event_loop::{Completion, Task};
use crate::source::Span;
use crate::source::error::Error;

impl Vm {
    #[inline(always)]
    pub(super) fn call_block(&mut self, block: Value, argument: Value) -> Flow {
        self.execute(self.enter(block, argument, prelude::HALT))
    }

    /// No listener may hide that the body of a test has thrown, or that an assertion has failed anywhere.
    fn fails_the_test(&self, event: ProcessEventName, error: Value) -> bool {
        let is_from_main = || {
            self.trace
                .last()
                .and_then(|&at| self.program.function_at(at))
                .is_some_and(|function| function.kind == FunctionKind::MainFailure)
        };
        self.program.is_test
            && match event {
                ProcessEventName::UncaughtException => self.is_assertion_error(error) || is_from_main(),
                ProcessEventName::UnhandledRejection => self.is_assertion_error(error),
                _ => false,
            }
    }

    /// What Node throws in place of a reason that is not an error.
    fn wrap_reason(&mut self, reason: Value) -> Value {
        let shown = match reason.kind_name() {
            "nil" => "undefined".to_owned(),
            "a list" => "[object Array]".to_owned(),
            "a record" => "#<Object>".to_owned(),
            "a map" => "#<Map>".to_owned(),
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
    pub program: Code,
    /// Collects garbage after every allocation.
    pub stress: bool,
}

impl Launch for Bytecode {
    type Guest = Vm;

    fn launch(&self, process: Process) -> Result<Vm, Error> {
        Ok(Vm::new(self.program.clone(), process, self.stress))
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
        self.process.main_is_unsettled = self.program.main_awaits;
        self.call_block(main, Value::NIL).inspect_err(|_| self.process.main_is_unsettled = false)?;
        if !self.program.main_awaits {
            self.result = self.stack.prelude(prelude::HALT).get(CALLBACK_FRAME);
        }
        Ok(())
    }

    #[inline(always)]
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

    fn emit_on(&mut self, emitter: Task, event: NetEvent) -> Flow {
        self.emit_on_stream(Value::from(emitter).pointee(), event)
    }

    #[inline(always)]
    fn run_ticks(&mut self, pace: Pace) -> Flow {
        let return_to = if pace == Pace::One { prelude::HALT } else { prelude::NEXT_TICK };
        let Some(task) = self.process.next_tick() else { return Ok(()) };
        self.execute(self.enter(task.into(), Value::NIL, return_to))
    }

    #[inline(always)]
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

    fn emit(&mut self, emitted: ProcessEvent<'_>) -> Flow<bool> {
        let (event, argument) = match emitted {
            ProcessEvent::BeforeExit(code) => (ProcessEventName::BeforeExit, f64::from(code).into()),
            ProcessEvent::Exit(code) => (ProcessEventName::Exit, f64::from(code).into()),
            ProcessEvent::UncaughtException => (ProcessEventName::UncaughtException, self.thrown.value),
            ProcessEvent::UnhandledRejection(task) => {
                let promise = Value::from(task).known_promise();
                promise.note_reported();
                (ProcessEventName::UnhandledRejection, promise.result())
            }
            ProcessEvent::RejectionHandled(promise) => (ProcessEventName::RejectionHandled, promise.into()),
            ProcessEvent::Warning(warning) => {
                (ProcessEventName::Warning, self.new_error(warning.name, &warning.message).into())
            }
        };
        if self.fails_the_test(event, argument) {
            // Node 10 only warns of an unhandled rejection.
            self.process.exit_code = Some(1);
            return Ok(false);
        }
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
        let is_error = reason.error().is_some();
        let error = if is_error { reason } else { self.wrap_reason(reason) };
        self.throw(error, promise.site());
        self.thrown.rejection = Some(reason);
        self.unhandled = self.maker_of(promise);
    }

    fn describe(&mut self, stop: Stop) -> Description {
        self.report(stop)
    }

    fn span_of_throw(&mut self) -> Option<Span> {
        self.program.spans.get(self.thrown.site as usize).copied()
    }
}
