//! The engine as the loop's guest.

use std::ops::DerefMut;

use rquickjs::{Ctx, IntoJs, Persistent, Undefined, Value};

use super::ledger::Ledger;
use super::natives::{error_to_js, reply_to_js};
use super::{Js, NO_STACK, call_hook, engine};
use crate::event_loop::process::{Description, Flow, Guest, NetEvent, Pace, Process, ProcessEvent, Stop};
use crate::event_loop::{Completion, Task};
use crate::source::Span;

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

    /// Leaves none at the front of the queue, so that the engine has a job only if the program has.
    fn pass_markers(&mut self) {
        self.ledger.iter_mut().for_each(Ledger::after_job);
        if let Some(markers) = &*self.shared.context_markers.borrow() {
            while self.context.with(|ctx| markers.pass(&ctx)) {
                self.ledger.iter_mut().for_each(Ledger::pass_markers);
            }
        }
    }

    fn begin_task_of_lib(&self, task: u64) {
        let mut callbacks = self.shared.callbacks.borrow_mut();
        callbacks.begin(Task(task));
        callbacks.latest = None;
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

    #[inline]
    fn run_callback(&mut self, task: Task) -> Flow {
        let Some(callback) = self.shared.callbacks.borrow_mut().begin(task) else { return Ok(()) };
        let flow = self.enter_with(|ctx, shared| match callback.handle.as_ref().zip(shared.timers.get()) {
            Some((handle, timers)) => timers.run(ctx, shared, &callback, handle),
            None => callback.function.call(ctx, None),
        });
        self.shared.callbacks.borrow_mut().latest = Some((callback.queue, callback.function));
        flow
    }

    fn complete(&mut self, Completion { task: Task(task), result }: Completion) -> Flow {
        // The request no longer counts.
        self.shared.count_memory(&self.shared.process.borrow());
        self.begin_task_of_lib(task);
        self.enter(|ctx| match result {
            Ok(reply) => call_hook(ctx, "run", (task, Undefined, reply_to_js(ctx, reply)?)),
            Err(error) => call_hook(ctx, "run", (task, error_to_js(ctx, &error)?)),
        })
    }

    fn emit_on(&mut self, Task(emitter): Task, emitted: NetEvent) -> Flow {
        self.begin_task_of_lib(emitter);
        self.enter(|ctx| {
            let nothing = || Undefined.into_js(ctx);
            let (emitted, stops_at_write) = match emitted {
                NetEvent::AheadOfWrite(event) => (*event, true),
                event => (event, false),
            };
            let (event, detail) = match emitted {
                NetEvent::AheadOfWrite(_) | NetEvent::BehindWrite => ("", nothing()),
                NetEvent::Listening(_) => ("listening", nothing()),
                NetEvent::Connection(id, peer) => (
                    "connection",
                    rquickjs::convert::List((id.0, peer.ip().to_string(), peer.port())).into_js(ctx),
                ),
                NetEvent::Connect => ("connect", nothing()),
                NetEvent::Data(data) => {
                    ("data", rquickjs::TypedArray::new_copy(ctx.clone(), data).into_js(ctx))
                }
                NetEvent::Message => ("message", nothing()),
                NetEvent::Drain => ("drain", nothing()),
                NetEvent::End => ("end", nothing()),
                NetEvent::Finish => ("finish", nothing()),
                NetEvent::Error(error) => ("error", error_to_js(ctx, &error)),
                NetEvent::Close { had_error } => ("close", had_error.into_js(ctx)),
            };
            call_hook(ctx, "run", (emitter, event, detail?, stops_at_write))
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
            self.shared.is_in_job.set(true);
            let ran = self.enter_with(|ctx, shared| {
                shared.call_for_context(ctx, "beforeJob")?;
                engine::run_one_job(ctx)?;
                while shared.runs_next_job_too.take() {
                    engine::run_one_job(ctx)?;
                }
                if shared.calls_after_jobs.get() { call_hook(ctx, "afterJob", ()) } else { Ok(()) }
            });
            self.shared.is_in_job.set(false);
            self.pass_markers();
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
        self.shared.callbacks.borrow_mut().forget_ticks();
        self.shared.stack.start_here();
        let usual = self.shared.stack.replace(NO_STACK);
        while self.has_jobs() {
            _ = self.context.with(|ctx| engine::run_one_job(&ctx).map_err(|_| drop(ctx.catch())));
        }
        self.shared.stack.replace(usual);
    }

    fn emit(&mut self, emitted: ProcessEvent<'_>) -> Flow<bool> {
        let thrown = self.thrown.clone();
        self.enter(|ctx| match emitted {
            ProcessEvent::BeforeExit(code) => call_hook(ctx, "emit", ("beforeExit", code)),
            ProcessEvent::Exit(code) => call_hook(ctx, "emit", ("exit", code)),
            ProcessEvent::UncaughtException => {
                call_hook(ctx, "emitUncaught", (Self::current_error(ctx, thrown)?,))
            }
            ProcessEvent::UnhandledRejection(Task(task)) => call_hook(ctx, "emitUnhandled", (task,)),
            ProcessEvent::RejectionHandled(Task(task)) => call_hook(ctx, "emitHandled", (task,)),
            ProcessEvent::Warning(warning) => call_hook(ctx, "emitWarning", (warning.name, &warning.message)),
        })
    }

    fn is_handled(&mut self, Task(promise): Task) -> bool {
        self.enter(|ctx| call_hook(ctx, "isHandled", (promise,))).unwrap_or(true)
    }

    fn raise_rejection(&mut self, _: Task) {
        _ = self.enter(|ctx| call_hook::<_, ()>(ctx, "throwUnhandled", ()));
    }

    fn describe(&mut self, stop: Stop) -> Description {
        self.report(stop)
    }

    fn span_of_throw(&mut self) -> Option<Span> {
        self.span_of(&self.site_of_throw()?)
    }
}
