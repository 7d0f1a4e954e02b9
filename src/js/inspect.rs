//! Says which piece of the program a waiting task stands for.

use std::ops::Deref;

use rquickjs::convert::List;

use super::report::Site;
use super::{Js, call_hook};
use crate::event_loop::Task;
use crate::event_loop::process::{Guest, Inspect, Origin};
use crate::source::Sources;

/// What a task is, where its code is, and the call that queued it.
type Known = List<(String, Option<Site>, Option<Site>)>;

impl Inspect for Js {
    fn origin_of(&mut self, Task(task): Task) -> Origin {
        let known: Option<Known> = self.context.with(|ctx| call_hook(&ctx, "originOf", (task,)).ok());
        let (what, code, call) = known.map(|known| known.0).unwrap_or_default();
        let [span, queued_at] = [code, call].map(|site| self.span_of(&site?));
        Origin { what, span, queued_at }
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
