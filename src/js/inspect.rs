//! Says which piece of the program a waiting task stands for.

use std::cell::Cell;
use std::ops::Deref;

use rquickjs::convert::List;
use rquickjs::promise::PromiseHookType;

use super::ledger::Ledger;
use super::report::Site;
use super::{Js, call_hook};
use crate::event_loop::Task;
use crate::event_loop::process::{EndedJob, Guest, Inspect, Origin};
use crate::source::{Sources, Span};

/// Finding where a promise was made is slow.
const MOST_PROMISES_WATCHED: u64 = 20_000;

/// What a task is, where its code is, and the call that queued it.
type Known = List<(String, Option<Site>, Option<Site>)>;

/// Where a job's promise was made, whether it was pending when the job was attached, and else the step that settled it.
type Awaited = List<(Option<Site>, bool, Option<usize>)>;

impl Js {
    fn ask_about<T: for<'js> rquickjs::FromJs<'js>>(&self, hook: &str, task: Task) -> Option<T> {
        let callback = self.shared.callbacks.borrow().get(task).cloned();
        self.context.with(|ctx| {
            let (queue, function) =
                callback.map(|callback| (callback.queue.name(), callback.function.to_value(&ctx))).unzip();
            call_hook(&ctx, hook, (task.0, queue, function)).ok()
        })
    }

    fn origin(&self, known: Option<Known>) -> Origin {
        let (what, code, call) = known.map(|known| known.0).unwrap_or_default();
        let [span, queued_at] = [code, call].map(|site| self.span_of(&site?));
        Origin { what, span, queued_at }
    }
}

impl Inspect for Js {
    const LISTS_JOBS: bool = false;

    fn origin_of(&mut self, task: Task) -> Origin {
        self.origin(self.ask_about("originOf", task))
    }

    fn busy_waits(text: &str, base: u32) -> Vec<Span> {
        super::syntax::busy_waits(text, base)
    }

    fn start_tracing(&mut self) {
        // Either fails only for want of memory, which the main script will then report.
        self.ledger = Ledger::new(&self.context).ok();
        _ = self.enter(|ctx| call_hook::<_, ()>(ctx, "startTracing", ()));
        let watched = Cell::new(0);
        self.context.runtime().set_promise_hook(Some(Box::new(move |ctx, event, promise, _| {
            let hook = match event {
                PromiseHookType::Before => "noteThenable",
                _ if watched.get() >= MOST_PROMISES_WATCHED => return,
                PromiseHookType::Init => "notePromise",
                PromiseHookType::Resolve => "noteFulfilled",
                PromiseHookType::After => return,
            };
            watched.set(watched.get() + u64::from(event == PromiseHookType::Init));
            _ = call_hook::<_, ()>(&ctx, hook, (promise,)).map_err(|_| ctx.catch());
        })));
    }

    fn caller_of(&mut self, task: Task) -> Option<Span> {
        self.span_of(&self.ask_about::<Option<Site>>("callerOf", task)??)
    }

    fn begin_step(&mut self, step: usize) {
        _ = self.enter(|ctx| call_hook::<_, ()>(ctx, "beginStep", (step,)));
    }

    fn end_step(&mut self, step: usize) -> Option<EndedJob> {
        let ledger = self.ledger.as_mut()?;
        ledger.end_step(step);
        let queued_by = ledger.latest.take()?;
        let job =
            self.context.with(|ctx| call_hook::<_, List<(Known, Option<Awaited>)>>(&ctx, "takeJob", ()).ok());
        let (known, awaited) = job.map(|job| job.0).unzip();
        let promise = awaited.flatten().map(|List((made, was_pending, settled_in))| {
            (
                made.and_then(|site| self.span_of(&site)),
                if was_pending { Some(queued_by) } else { settled_in },
            )
        });
        Some(EndedJob { queued_by, origin: self.origin(known), promise })
    }

    fn unsettled(&mut self) -> Vec<Origin> {
        let all: Vec<Known> = self.context.with(|ctx| call_hook(&ctx, "unsettled", ()).unwrap_or_default());
        all.into_iter().map(|known| self.origin(Some(known))).collect()
    }

    /// The engine tells only whether there is any.
    fn job_count(&mut self) -> usize {
        self.has_jobs().into()
    }

    fn origin_of_job(&mut self, _: usize) -> Origin {
        Origin {
            what: "one or more promise jobs, which the engine cannot list".to_owned(),
            span: None,
            queued_at: None,
        }
    }

    fn sources(&self) -> impl Deref<Target = Sources> {
        self.shared.bundle.sources()
    }
}
