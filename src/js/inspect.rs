//! Says which piece of the program a waiting task stands for.

use std::ops::Deref;

use rquickjs::convert::List;

use super::ledger::Ledger;
use super::report::KnownMaker;
use super::sites::Site;
use super::{Js, call_hook};
use crate::event_loop::Task;
use crate::event_loop::process::{EndedJob, EndlessWait, Guest, Inspect, Maker, Origin, Revision};
use crate::source::{Sources, Span};

/// What a task is, where its code is, and the call that queued it.
type Known = List<(String, Option<Site>, Option<Site>)>;

/// Where a job's promise was made, whether it was pending when the job was attached, and else the step that settled it.
type Awaited = List<(Option<Site>, bool, Option<usize>)>;

/// The fields of a [`Revision`].
type Revised = List<(Option<String>, Option<Site>, bool)>;

impl Js {
    fn ask_about<T: for<'js> rquickjs::FromJs<'js>>(&self, hook: &str, task: Task) -> Option<T> {
        let callback = self.shared.callbacks.borrow().get(task).cloned();
        self.context.with(|ctx| {
            let (queue, function) =
                callback.map(|callback| (callback.queue.name(), callback.function.to_value(&ctx))).unzip();
            call_hook(&ctx, hook, (task.0, queue, function)).ok()
        })
    }

    /// A hook fails only if the program has used up its stack or its memory, and then nothing is known.
    fn ask<T: Default + for<'js> rquickjs::FromJs<'js>>(&self, hook: &str) -> T {
        self.context.with(|ctx| call_hook(&ctx, hook, ()).map_err(|_| drop(ctx.catch())).unwrap_or_default())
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

    fn revision(&mut self) -> Option<Revision> {
        let revision: Option<Revised> = self.ask("takeRevision");
        let List((what, code, emitted_close)) = revision?;
        Some(Revision { what, span: code.and_then(|site| self.span_of(&site)), emitted_close })
    }

    fn unrun_jobs(&mut self) -> Vec<(usize, Origin)> {
        let Some(oldest) = self.ledger.as_ref().and_then(Ledger::oldest_waiting) else { return Vec::new() };
        let known: Vec<List<(Option<usize>, Known)>> = self.ask("unrunJobs");
        let job = |List((step, known)): List<(Option<usize>, Known)>| {
            (step.unwrap_or(oldest), self.origin(Some(known)))
        };
        let mut jobs: Vec<_> = known.into_iter().map(job).collect();
        if jobs.is_empty() && self.has_jobs() {
            jobs.push((oldest, Origin { what: "a promise job".to_owned(), span: None, queued_at: None }));
        }
        jobs
    }

    fn endless_waits(&mut self) -> Vec<EndlessWait> {
        let for_events: Vec<List<(Known, Known, String)>> = self.ask("waitsForEvents");
        let for_events = for_events.into_iter().map(|List((waiter, obstacle, fate))| EndlessWait {
            waiter: self.origin(Some(waiter)),
            obstacle: self.origin(Some(obstacle)),
            fate,
        });
        let for_promises: Vec<List<(Known, Option<KnownMaker>, bool)>> = self.ask("waitsForPromises");
        let for_promises = for_promises.into_iter().map(|List((waiter, maker, is_resolved))| {
            let maker = maker.and_then(|maker| self.maker(&maker));
            Maker::never_settled(maker.as_ref(), self.origin(Some(waiter)), is_resolved)
        });
        for_events.chain(for_promises).collect()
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
