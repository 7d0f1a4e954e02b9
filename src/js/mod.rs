//! JavaScript as a guest of the loop, on QuickJS.
//!
//! The engine keeps only the queue of promise jobs. Node's API is written in JavaScript, in `lib/`,
//! over the few calls in `natives`. A task is a key: of `callbacks` for a tick, a timer or an immediate, and
//! otherwise of the table in `lib/loop/tasks.js`.

mod advice;
mod bundle;
mod callbacks;
mod engine;
mod entries;
mod guest;
mod inspect;
mod ledger;
mod library;
mod makers;
mod modules;
mod natives;
mod profile;
mod report;
mod sites;
mod syntax;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rquickjs::function::IntoArgs;
use rquickjs::{Context, Ctx, FromJs, Function, Persistent, Runtime, Value};

pub(crate) use bundle::{Bundle, Setting};

use crate::event_loop::process::{Flow, Process, Stop};
use crate::source::error::Error;
use callbacks::Callbacks;
use engine::jobs::Markers;
use engine::memory::{self, Budget};
use engine::{Hooks, StackLimit, arrays};

/// QuickJS asks whether to stop after this many calls and jumps.
const STEPS_BETWEEN_INTERRUPTS: u64 = 10_000;
/// A stack limit at which every call fails. To the engine, 0 means no limit.
const NO_STACK: usize = 1;

/// Values are declared before their context, so that they are dropped first.
pub(crate) struct Js {
    thrown: Option<Persistent<Value<'static>>>,
    /// The latest entry of a prompt, whether it awaits, and then its value.
    entry: Option<(Arc<bundle::File>, bool)>,
    echo: Option<String>,
    ledger: Option<ledger::Ledger>,
    context: Context,
    shared: Rc<Shared>,
    /// Ticks and promise jobs since the last checkpoint.
    microtasks: u64,
}

/// What the natives need. The process is never borrowed while JavaScript runs.
struct Shared {
    process: RefCell<Process>,
    bundle: Bundle,
    budget: Rc<Budget>,
    stack: StackLimit,
    /// Why the running code must end. While it is set, no native has any effect.
    stop: Cell<Option<Stop>>,
    refused: RefCell<String>,
    /// A module that is looked for at any other time is wanted by `import()`.
    linking: Cell<bool>,
    callbacks: RefCell<Callbacks>,
    /// Something in `lib/` keeps more with each callback: where it was queued, or the context of that.
    wraps_callbacks: Cell<bool>,
    /// The promise job that has just run is only one of `lib/loop/awaits.js`, which announces the next.
    runs_next_job_too: Cell<bool>,
    is_in_job: Cell<bool>,
    /// The hook `afterJob` is wanted.
    calls_after_jobs: Cell<bool>,
    /// There once the program can use `AsyncLocalStorage`.
    context_markers: RefCell<Option<Markers>>,
    timers: OnceCell<natives::Timers>,
    makers: OnceCell<Rc<engine::frames::Watch<makers::Makers>>>,
}

impl Drop for Js {
    /// The natives keep `Shared` until the runtime is gone, which its objects must not outlive.
    fn drop(&mut self) {
        self.shared.callbacks.take();
        self.shared.context_markers.take();
    }
}

impl Js {
    fn new(bundle: Bundle, process: Process) -> rquickjs::Result<Self> {
        let budget = Rc::new(Budget::new(process.limits.memory, process.interrupt.clone()));
        let runtime = Runtime::new_with_alloc(memory::Counting(Rc::clone(&budget)))?;
        let context = Context::full(&runtime)?;
        let stack = context.with(|ctx| StackLimit::of(&ctx, bundle.stack_bytes()));
        let (stop, refused, linking, runs_next_job_too, is_in_job, calls_after_jobs, context_markers, timers) =
            Default::default();
        let (callbacks, wraps_callbacks) = (Callbacks::new(process.watched).into(), process.watched.into());
        let process = process.into();
        let shared = Rc::new(Shared {
            process,
            bundle,
            budget,
            stack,
            stop,
            refused,
            linking,
            callbacks,
            wraps_callbacks,
            runs_next_job_too,
            is_in_job,
            calls_after_jobs,
            context_markers,
            timers,
            makers: OnceCell::new(),
        });
        context.with(|ctx| {
            arrays::install(&ctx)?;
            let hooks = library::bootstrap(&ctx, natives::install(&ctx, &shared)?)?;
            ctx.store_userdata(Hooks(hooks)).map(drop).map_err(|_| rquickjs::Error::Unknown)
        })?;
        runtime.set_host_promise_rejection_tracker(Some(Box::new(|ctx, promise, reason, handled| {
            // It fails only when the program is being stopped anyway.
            _ = call_hook::<_, ()>(&ctx, "trackRejection", (promise, reason, handled))
                .map_err(|_| ctx.catch());
        })));
        runtime.set_loader(modules::Importer(Rc::clone(&shared)), modules::Importer(Rc::clone(&shared)));
        let guest =
            Self { thrown: None, entry: None, echo: None, ledger: None, context, shared, microtasks: 0 };
        guest.watch_for_interrupts();
        Ok(guest)
    }

    fn watch_for_interrupts(&self) {
        let shared = Rc::clone(&self.shared);
        let handler = move || {
            // A promise's executor swallows even an uncatchable error. It cannot do so again without stack.
            if shared.stop.get().is_some() {
                shared.stack.replace(NO_STACK);
            }
            shared.checkpoint(STEPS_BETWEEN_INTERRUPTS)
        };
        self.context.runtime().set_interrupt_handler(Some(Box::new(handler)));
    }

    fn launch(bundle: Bundle, process: Process) -> Result<Self, Error> {
        Self::new(bundle, process).map_err(|error| Error::plain(format!("cannot start JavaScript: {error}")))
    }

    /// Runs JavaScript, and keeps what it throws as the current error.
    fn enter<T>(&mut self, work: impl for<'js> FnOnce(&Ctx<'js>) -> rquickjs::Result<T>) -> Flow<T> {
        self.enter_with(|ctx, _| work(ctx))
    }

    #[inline(always)]
    fn enter_with<T>(
        &mut self,
        work: impl for<'js> FnOnce(&Ctx<'js>, &Shared) -> rquickjs::Result<T>,
    ) -> Flow<T> {
        self.shared.stack.start_here();
        let result = self.context.with(|ctx| {
            let result = work(&ctx, &self.shared);
            // After a throw, the listeners for that still see the context.
            let result =
                result.and_then(|value| self.shared.call_for_context(&ctx, "leaveContext").map(|()| value));
            result.map_err(|_| Persistent::save(&ctx, ctx.catch()))
        });
        let stop = self.shared.stop.take().or(self.shared.budget.take_stop());
        match (result, stop) {
            (Ok(value), None) => Ok(value),
            (result, stop) => {
                self.shared.stack.replace(self.shared.bundle.stack_bytes());
                self.thrown = result.err();
                Err(stop.unwrap_or(Stop::Threw))
            }
        }
    }
}

impl Shared {
    /// Tells whether the running code must end.
    fn checkpoint(&self, steps: u64) -> bool {
        let mut process = self.process.borrow_mut();
        self.count_memory(&process);
        let overrun = self.budget.take_stop();
        self.stop.set(self.stop.get().or(overrun).or_else(|| process.checkpoint(steps).err()));
        self.stop.get().is_some()
    }

    #[inline(always)]
    fn call_for_context(&self, ctx: &Ctx<'_>, hook: &str) -> rquickjs::Result<()> {
        if self.context_markers.borrow().is_some() { call_hook(ctx, hook, ()) } else { Ok(()) }
    }

    /// Tells the budget of what lies outside the engine.
    fn count_memory(&self, process: &Process) {
        self.budget.set_used_elsewhere(process.bytes() + self.callbacks.borrow().bytes());
    }

    #[inline(always)]
    fn reason_to_stop(&self) -> Option<Stop> {
        self.stop.get().or(self.budget.interruption())
    }

    /// Ends the running code in a way that it cannot catch.
    fn halt(&self, ctx: &Ctx<'_>, stop: Stop) -> rquickjs::Error {
        self.stop.set(self.stop.get().or(Some(stop)));
        engine::throw_uncatchable(ctx)
    }

    fn act<T>(&self, ctx: &Ctx<'_>, action: impl FnOnce(&mut Process) -> Flow<T>) -> rquickjs::Result<T> {
        let result = self.reason_to_stop().map_or_else(|| action(&mut self.process.borrow_mut()), Err);
        result.map_err(|stop| self.halt(ctx, stop))
    }
}

fn call_hook<'js, A: IntoArgs<'js>, T: FromJs<'js>>(
    ctx: &Ctx<'js>,
    name: &str,
    arguments: A,
) -> rquickjs::Result<T> {
    let hooks = ctx.userdata::<Hooks>().ok_or(rquickjs::Error::Unknown)?.0.clone();
    hooks.get::<_, Function>(name)?.call(arguments)
}
