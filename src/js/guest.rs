//! The engine as the loop's guest.

use std::ops::DerefMut;

use rquickjs::{Ctx, IntoJs, Persistent, Undefined, Value};

use super::ledger::Ledger;
use super::natives::{error_to_js, reply_to_js};
use super::{Js, NO_STACK, call_hook, engine};
use crate::event_loop::process::{Flow, Guest, Notice, Pace, Process, Signal, Stop};
use crate::event_loop::{Completion, Task};

/// What a tick or a job counts for, beside its calls and jumps. A million steps are a millisecond in Node.
const MICROTASK_STEPS: u64 = 32;
const MICROTASKS_BETWEEN_CHECKPOINTS: u64 = 256;

impl Js {
    fn count_microtask(&mut self) -> Flow {
        self.microtasks += 1;
        if self.microtasks.is_multiple_of(MICROTASKS_BETWEEN_CHECKPOINTS) {
            self.shared.checkpoint(MICROTASKS_BETWEEN_CHECKPOINTS * MICROTASK_STEPS);
        }
        self.shared.stop.take().map_or(Ok(()), |stop| {
            self.thrown = None;
            Err(stop)
        })
    }

    pub(super) fn current_error<'js>(
        ctx: &Ctx<'js>,
        thrown: Option<Persistent<Value<'static>>>,
    ) -> rquickjs::Result<Value<'js>> {
        thrown.map_or_else(|| Undefined.into_js(ctx), |thrown| thrown.restore(ctx))
    }
}

impl Guest for Js {
    fn process(&mut self) -> impl DerefMut<Target = Process> {
        self.shared.process.borrow_mut()
    }

    fn run_main(&mut self) -> Flow {
        match self.shared.bundle.main().map(str::to_owned) {
            Some(name) => self.enter(|ctx| call_hook(ctx, "runMain", (name,))),
            None => self.run_entry(),
        }
    }

    fn run_callback(&mut self, Task(task): Task) -> Flow {
        self.enter(|ctx| call_hook(ctx, "run", (task,)))
    }

    fn complete(&mut self, Completion { task: Task(task), result }: Completion) -> Flow {
        self.enter(|ctx| match result {
            Ok(reply) => call_hook(ctx, "run", (task, Undefined, reply_to_js(ctx, reply)?)),
            Err(error) => call_hook(ctx, "run", (task, error_to_js(ctx, &error)?)),
        })
    }

    fn signal(&mut self, Task(emitter): Task, signal: Signal) -> Flow {
        self.enter(|ctx| {
            let nothing = || Undefined.into_js(ctx);
            let (event, detail) = match signal {
                Signal::Listening(_) => ("listening", nothing()),
                Signal::Connection(id, peer) => (
                    "connection",
                    rquickjs::convert::List((id.0, peer.ip().to_string(), peer.port())).into_js(ctx),
                ),
                Signal::Connect => ("connect", nothing()),
                Signal::Data(data) => {
                    ("data", rquickjs::TypedArray::new_copy(ctx.clone(), data).into_js(ctx))
                }
                Signal::Drain => ("drain", nothing()),
                Signal::End => ("end", nothing()),
                Signal::Finish => ("finish", nothing()),
                Signal::Error(error) => ("error", error_to_js(ctx, &error)),
                Signal::Close { had_error } => ("close", had_error.into_js(ctx)),
            };
            call_hook(ctx, "run", (emitter, event, detail?))
        })
    }

    fn run_ticks(&mut self, pace: Pace) -> Flow {
        while let Some(task) = { self.process().next_tick() } {
            self.run_callback(task)?;
            self.count_microtask()?;
            if pace == Pace::One {
                break;
            }
        }
        Ok(())
    }

    fn run_jobs(&mut self, pace: Pace) -> Flow {
        while self.has_jobs() {
            self.process().note_job();
            let ran = self.enter(engine::run_one_job);
            self.ledger.iter_mut().for_each(Ledger::after_job);
            ran?;
            self.count_microtask()?;
            if pace == Pace::One {
                break;
            }
        }
        Ok(())
    }

    fn has_jobs(&mut self) -> bool {
        self.context.runtime().is_job_pending()
    }

    /// The engine cannot drop a job. But one that starts with no stack to spare only rejects its promise.
    fn forget_jobs(&mut self) {
        let usual = self.shared.stack.replace(NO_STACK);
        while self.has_jobs() {
            _ = self.context.with(|ctx| engine::run_one_job(&ctx).map_err(|_| drop(ctx.catch())));
        }
        self.shared.stack.replace(usual);
    }

    fn emit(&mut self, notice: Notice<'_>) -> Flow<bool> {
        let thrown = self.thrown.clone();
        self.enter(|ctx| match notice {
            Notice::BeforeExit(code) => call_hook(ctx, "emit", ("beforeExit", code)),
            Notice::Exit(code) => call_hook(ctx, "emit", ("exit", code)),
            Notice::UncaughtException => call_hook(ctx, "emitUncaught", (Self::current_error(ctx, thrown)?,)),
            Notice::UnhandledRejection(Task(task)) => call_hook(ctx, "emitUnhandled", (task,)),
            Notice::RejectionHandled(Task(task)) => call_hook(ctx, "emitHandled", (task,)),
            Notice::Warning(warning) => call_hook(ctx, "emitWarning", (warning.name, &warning.message)),
        })
    }

    fn is_handled(&mut self, Task(promise): Task) -> bool {
        self.enter(|ctx| call_hook(ctx, "isHandled", (promise,))).unwrap_or(true)
    }

    fn raise_rejection(&mut self, _: Task) {
        _ = self.enter(|ctx| call_hook::<_, ()>(ctx, "throwUnhandled", ()));
    }

    fn describe(&mut self, stop: Stop) -> String {
        self.report(stop)
    }
}
