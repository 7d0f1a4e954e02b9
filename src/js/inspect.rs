//! Says which piece of the program a waiting task stands for.

use std::cell::Cell;
use std::ops::Deref;

use rquickjs::convert::List;
use rquickjs::promise::PromiseHookType;

use super::ledger::Ledger;
use super::report::Site;
use super::{Js, call_hook};
use crate::event_loop::Task;
use crate::event_loop::process::{Guest, Inspect, Origin};
use crate::source::Sources;

/// Finding where a promise was made is slow.
const MOST_PROMISES_WATCHED: u64 = 2000;

/// What a task is, where its code is, and the call that queued it.
type Known = List<(String, Option<Site>, Option<Site>)>;

impl Js {
    fn origin(&self, known: Option<Known>) -> Origin {
        let (what, code, call) = known.map(|known| known.0).unwrap_or_default();
        let [span, queued_at] = [code, call].map(|site| self.span_of(&site?));
        Origin { what, span, queued_at }
    }
}

impl Inspect for Js {
    const LISTS_JOBS: bool = false;

    fn origin_of(&mut self, Task(task): Task) -> Origin {
        self.origin(self.context.with(|ctx| call_hook(&ctx, "originOf", (task,)).ok()))
    }

    fn start_tracing(&mut self) {
        // Either fails only for want of memory, which the main script will then report.
        self.ledger = Ledger::new(&self.context).ok();
        _ = self.enter(|ctx| call_hook::<_, ()>(ctx, "startTracing", ()));
        let watched = Cell::new(0);
        self.context.runtime().set_promise_hook(Some(Box::new(move |ctx, event, promise, _| {
            if event == PromiseHookType::Init && watched.replace(watched.get() + 1) < MOST_PROMISES_WATCHED {
                _ = call_hook::<_, ()>(&ctx, "notePromise", (promise,)).map_err(|_| ctx.catch());
            }
        })));
    }

    fn end_step(&mut self, step: usize) -> Option<(usize, Origin)> {
        let ledger = self.ledger.as_mut()?;
        ledger.end_step(step);
        let queued_by = ledger.latest.take();
        let known = self.context.with(|ctx| call_hook(&ctx, "takeJob", ()).ok());
        queued_by.map(|queued_by| (queued_by, self.origin(known)))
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
