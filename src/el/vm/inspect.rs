//! Says which piece of the program a waiting task or promise job stands for.

use std::ops::Deref;

use super::Vm;
use super::combinators::result_of;
use super::heap::{Kind, Object};
use super::promise::Purpose;
use super::value::Value;
use crate::el::builtin::Builtin;
use crate::el::bytecode::Op;
use crate::event_loop::Task;
use crate::event_loop::process::{EndlessWait, Inspect, Origin, Summary};
use crate::source::{Sources, Span};

fn closure_in(function: Value) -> Option<Object> {
    function.is_object().then(|| function.pointee()).filter(|object| object.kind() == Kind::Closure)
}

impl Vm {
    fn origin_at(&self, what: impl Into<String>, instruction: u32) -> Origin {
        Origin { what: what.into(), span: Some(self.program.spans[instruction as usize]), queued_at: None }
    }

    /// `site` is 0 if it is unknown, and a function's entry if it stands for that whole function.
    fn origin_of_hidden_job(&self, what: &str, site: u32) -> Origin {
        let span = self.program.function_at(site).filter(|_| site != 0).map(|function| {
            if function.entry == site { function.span } else { self.program.spans[site as usize] }
        });
        Origin { what: what.to_owned(), span, queued_at: None }
    }

    pub(super) fn origin_of_coroutine(&self, coroutine: Object) -> Origin {
        let name = self.program.function_at(coroutine.extra()).map(|function| function.kind.to_string());
        self.origin_at(format!("{} after `await`", name.unwrap_or_default()), coroutine.extra() - 1)
    }

    /// `what` is given the name of its combinator.
    pub(super) fn origin_of_member(&self, member: Object, what: fn(&str) -> String) -> Origin {
        let gathering = member.get(0).pointee();
        let name = Builtin::ALL[usize::from(gathering.flags())].name();
        self.origin_at(what(name), result_of(member).site())
    }

    pub(super) fn origin_of_function(&self, function: Value) -> Origin {
        match closure_in(function).and_then(|closure| self.program.function_at(closure.extra())) {
            Some(function) => {
                Origin { what: function.kind.to_string(), span: Some(function.span), queued_at: None }
            }
            None => Origin { what: "a built-in function".to_owned(), span: None, queued_at: None },
        }
    }
}

impl Inspect for Vm {
    fn origin_of(&mut self, task: Task) -> Origin {
        let task = Value::from(task);
        if let Some(promise) = task.promise() {
            let what = match self.program.code[promise.site() as usize] {
                Op::Builtin { builtin, .. } => format!("the promise of `{}`", builtin.name()),
                _ => "a promise".to_owned(),
            };
            return self.origin_at(what, promise.site());
        }
        if task.stream_id().is_some() {
            return self.origin_at(task.kind_name(), task.pointee().extra());
        }
        self.origin_of_function(task.of_kind(Kind::Blocks).map_or(task, |blocks| blocks.get(0)))
    }

    fn job_count(&mut self) -> usize {
        self.jobs.len()
    }

    fn origin_of_job(&mut self, index: usize) -> Origin {
        let subject = self.jobs[index].subject.pointee();
        let hidden = |what| self.origin_of_hidden_job(what, subject.extra());
        match self.jobs[index].purpose() {
            Purpose::Run(block) => {
                // The promise is about to forget its block, whose line its hidden jobs will need.
                subject.set_extra(closure_in(block).map_or(0, Object::extra));
                self.origin_of_function(block)
            }
            Purpose::Skip(block) => {
                let origin = self.origin_of_function(block);
                Origin { what: format!("passing over {}", origin.what), ..origin }
            }
            Purpose::CallThen(function) => {
                Origin { what: "calling a thenable's `then`".to_owned(), ..self.origin_of_function(function) }
            }
            Purpose::Resume(coroutine) => self.origin_of_coroutine(coroutine),
            Purpose::Gather(member) => {
                self.origin_of_member(member, |name| format!("`{name}` noting a result"))
            }
            Purpose::Adopt => hidden("a promise starting to follow another"),
            Purpose::Pass => hidden("a promise taking the result of the one it follows"),
            Purpose::Restore => hidden("`finally` bringing back the earlier result"),
        }
    }

    fn busy_waits(text: &str, base: u32) -> Vec<Span> {
        crate::el::syntax::busy_waits(text, base)
    }

    const SUMMARISES: bool = true;

    fn summarise(&mut self, tasks: &[Task]) -> Option<Summary> {
        self.summary(tasks)
    }

    fn start_tracing(&mut self) {
        self.promises = Some(Vec::new());
    }

    fn endless_waits(&mut self) -> Vec<EndlessWait> {
        self.waits_for_pending_promises()
    }

    fn sources(&self) -> impl Deref<Target = Sources> {
        &self.program.sources
    }
}
