//! Finds out which step queued each promise job, though the engine cannot list its queue.
//!
//! After each step a marker is queued behind that step's jobs. Jobs run first in, first out, so the
//! oldest marker tells whose they are. A marker belongs to a context of its own, by which it is known.

use std::collections::VecDeque;

use rquickjs::{Context, Function, Persistent, Result};

use super::engine;

pub(super) struct Ledger {
    marker: Persistent<Function<'static>>,
    context: Context,
    /// The step of each marker in the queue.
    steps: VecDeque<usize>,
    /// The step that queued the job that ran last.
    pub latest: Option<usize>,
}

impl Ledger {
    pub fn new(beside: &Context) -> Result<Self> {
        let context = Context::base(beside.runtime())?;
        let marker = context
            .with(|ctx| Function::new(ctx.clone(), || ()).map(|marker| Persistent::save(&ctx, marker)))?;
        Ok(Self { marker, context, steps: VecDeque::new(), latest: None })
    }

    pub fn end_step(&mut self, step: usize) {
        if self.context.runtime().is_job_pending()
            && self.context.with(|ctx| self.marker.clone().restore(&ctx)?.defer(())).is_ok()
        {
            self.steps.push_back(step);
        }
    }

    /// The first step that may still have a job in the queue.
    pub fn oldest_waiting(&self) -> Option<usize> {
        self.steps.front().copied()
    }

    /// Leaves no marker at the front, so that the engine has a job only if the program has.
    pub fn after_job(&mut self) {
        self.latest = self.steps.front().copied();
        self.pass_markers();
    }

    pub fn pass_markers(&mut self) {
        self.context.with(|ctx| {
            while engine::next_job_is_of(&ctx) {
                _ = engine::run_one_job(&ctx).map_err(|_| ctx.catch());
                self.steps.pop_front();
            }
        });
    }
}
