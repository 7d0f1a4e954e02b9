//! Words for why a program stopped: the line, the calls that led there, and what scheduled them.

use super::Vm;
use super::call_stack::CallStack;
use super::errors::{STACK_OVERFLOW, Thrown};
use crate::el::bytecode::{FunctionInfo, FunctionKind, Op, Program};
use crate::el::syntax::habits;
use crate::event_loop::process::{Description, Scene, Stop, Suspect, Trigger};
use crate::limits::Count;
use crate::source::Span;
use crate::source::diagnostic::{Diagnostic, render};
use crate::source::remedy::Remedy;

/// How many calls, and how many scheduling blocks, a report lists.
const MOST_LISTED: usize = 8;
const MOST_BYTES_OF_A_VALUE: usize = 1000;
const MOST_BYTES_QUOTED: usize = 40;

impl Vm {
    pub(super) fn report(&mut self, stop: Stop) -> Description {
        let Thrown { value, site, rejection } = self.thrown;
        let mut trace = self.trace.clone();
        trace.retain(|&at| self.program.function_at(at).is_none_or(|f| f.kind != FunctionKind::MainFailure));
        let (mut is_cut, mut thrown_again) = (false, None);
        if stop == Stop::Threw {
            match CallStack::of(rejection.unwrap_or(value)) {
                // The calls in progress are the same as the error's own, and never cut short.
                Some(stack) if trace.starts_with(&stack.sites) => {}
                Some(stack) => {
                    thrown_again = Some(site).filter(|site| !stack.sites.contains(site));
                    (trace, is_cut) = (stack.sites, stack.is_cut);
                }
                // After a `finally` block, the value comes from further in than the innermost call.
                None => match trace.first_mut().filter(|first| self.program.same_function(**first, site)) {
                    Some(first) => *first = site,
                    None => trace.insert(0, site),
                },
            }
        }
        let span = trace.first().map_or(self.program.start(), |&at| self.program.spans[at as usize]);
        let shown = |value| self.show_briefly(value, true, MOST_BYTES_OF_A_VALUE);
        let mut history = self.program.history(&trace, is_cut);
        history
            .extend(thrown_again.map(|at| {
                format!("thrown again at {}", self.program.place(self.program.spans[at as usize]))
            }));
        let site = trace.first().copied().unwrap_or(site);
        let diagnostic = match (stop, rejection) {
            (Stop::Threw, None) => {
                let thrown = shown(value);
                let diagnostic = Diagnostic::new(format!("uncaught {thrown}"), span);
                self.advice(&thrown, site, trace.len()).into_iter().fold(diagnostic, Diagnostic::hint)
            }
            (Stop::Threw, Some(reason)) => self.unhandled_rejection(&shown(reason), site),
            _ => self.process.limit_report(stop, &self.scene(span, &trace)),
        };
        let diagnostic = history.into_iter().fold(diagnostic, Diagnostic::note);
        let report = render(&[diagnostic], &self.program.sources, self.process.output.colour);
        let summary = if stop == Stop::Threw { shown(rejection.unwrap_or(value)) } else { String::new() };
        let maker = self.unhandled.as_ref().filter(|_| stop == Stop::Threw && rejection.is_some());
        let remark = maker.map(|maker| maker.remark(&self.program.sources));
        Description { report, summary, span: Some(span), remark }
    }

    fn unhandled_rejection(&self, reason: &str, site: u32) -> Diagnostic {
        let rejected_at = self.program.spans[site as usize];
        let (diagnostic, advice) = match &self.unhandled {
            Some(maker) => (
                maker.unhandled(reason, Some(rejected_at)),
                maker.advice(".catch { }", &self.program.sources),
            ),
            None => (
                Diagnostic::new(format!("unhandled rejection: {reason}"), rejected_at).label("rejected here"),
                "add a `.catch { }` to the promise, or `await` it inside a `try`".to_owned(),
            ),
        };
        diagnostic.hint(self.advice_on_cause(reason, site).unwrap_or(advice))
    }

    fn advice(&self, thrown: &str, site: u32, calls: usize) -> Option<String> {
        // A request's instruction also throws for a wrong argument, which its `catch` never sees.
        let failed_request = calls == 1
            && matches!(self.program.code[site as usize], Op::Request { .. })
            && !thrown.starts_with("TypeError");
        let add_catch = "to handle a failure, add `catch as error { }` after the block";
        self.advice_on_cause(thrown, site).or_else(|| failed_request.then(|| add_catch.to_owned()))
    }

    fn advice_on_cause(&self, thrown: &str, site: u32) -> Option<String> {
        if matches!(thrown.strip_prefix("TypeError: for needs a list, not "), Some("a record" | "a map")) {
            return Some("write `for key, value in x { ... }`, or `for key in keys(x) { ... }`".to_owned());
        }
        self.depth_advice(thrown).or_else(|| self.member_advice(thrown, site as usize))
    }

    /// For a method or a property of JavaScript, in the program's own words where those are short.
    fn member_advice(&self, thrown: &str, site: usize) -> Option<String> {
        let (name, kind) = thrown.strip_prefix("TypeError: cannot read the field ")?.split_once(" of ")?;
        let program = &*self.program;
        let Op::GetField { .. } = program.code[site] else { return None };
        let read = program.spans[site];
        let is_short = |text: &&str| text.len() <= MOST_BYTES_QUOTED && !text.contains(['\n', '`']);
        let subject = program.sources.text(read).strip_suffix(name).and_then(|text| text.strip_suffix('.'));
        let subject = subject.filter(is_short).filter(|text| !text.contains(['(', ')']));
        let call = program.code[site..].iter().zip(&program.spans[site..]).find_map(|(op, span)| {
            (matches!(op, Op::Call { .. }) && span.start == read.start).then(|| Span::new(read.end, span.end))
        });
        let arguments = call.and_then(|call| program.sources.text(call).strip_prefix('(')?.strip_suffix(')'));
        habits::member(kind, subject.unwrap_or("x"), name, arguments.filter(is_short).unwrap_or("").trim())
    }

    fn depth_advice(&self, thrown: &str) -> Option<String> {
        let is_too_deep = thrown.strip_prefix("RangeError: ") == Some(STACK_OVERFLOW);
        is_too_deep.then(|| Remedy::DeeperCalls(self.process.limits.call_depth).into())
    }

    fn scene(&self, span: Span, trace: &[u32]) -> Scene {
        let program = &*self.program;
        let running = trace.last().and_then(|&at| program.function_at(at));
        let suspects = std::iter::successors(running, |inner| program.enclosing(inner)).map(|function| {
            Suspect { name: program.name_with_place(function), trigger: trigger(&function.kind) }
        });
        Scene {
            span,
            suspects: suspects.take(MOST_LISTED).collect(),
            waiting_jobs: self.jobs.len(),
            calls: trace.len(),
            stack_bytes: self.stack.bytes(),
            bytes_in_use: self.bytes_in_use(),
        }
    }
}

fn trigger(kind: &FunctionKind) -> Trigger {
    match kind {
        FunctionKind::Block("tick") => Trigger::Tick,
        FunctionKind::Block("then" | ".then" | ".catch" | ".finally") => Trigger::Promise,
        FunctionKind::Block("timeout") => Trigger::Timeout,
        FunctionKind::Block("interval") => Trigger::Interval,
        FunctionKind::Block("immediate") => Trigger::Immediate,
        _ => Trigger::Other,
    }
}

impl Program {
    fn start(&self) -> Span {
        self.spans[self.main as usize]
    }

    pub(super) fn same_function(&self, first: u32, second: u32) -> bool {
        self.function_at(first).map(|function| function.entry)
            == self.function_at(second).map(|function| function.entry)
    }

    fn name_with_place(&self, function: &FunctionInfo) -> String {
        match function.kind {
            FunctionKind::Main => function.kind.to_string(),
            _ => format!("{} at {}", function.kind, self.place(function.span)),
        }
    }

    /// One line for each call in `trace`, then one for each block around the outermost.
    fn history(&self, trace: &[u32], is_cut: bool) -> Vec<String> {
        let mut lines = Vec::new();
        let mut calls = trace.windows(2).peekable();
        while lines.len() < MOST_LISTED
            && let Some(call) = calls.next()
        {
            let times = 1 + std::iter::from_fn(|| calls.next_if_eq(&call)).count();
            let Some(callee) = self.function_at(call[0]) else { continue };
            let times = match times {
                1 => String::new(),
                _ if is_cut && calls.len() == 0 => " (many times)".to_owned(),
                _ => format!(" ({} times)", Count(times as u64)),
            };
            let verb = match self.code[call[1] as usize] {
                Op::Await { .. } => "awaited",
                Op::Request { .. } | Op::Builtin { .. } => "run as work",
                _ => "called",
            };
            let caller = self.place(self.spans[call[1] as usize]);
            lines.push(match callee.kind {
                FunctionKind::Test(_) => format!("in {}", callee.kind),
                _ => format!("in {}, {verb} at {caller}{times}", callee.kind),
            });
        }
        if is_cut {
            lines.push("in more calls".to_owned());
            return lines;
        }
        if calls.len() > 0 {
            lines.push(format!("in {} more calls", Count(calls.len() as u64)));
        }
        let outermost = trace.last().and_then(|&at| self.function_at(at));
        // A callback that is not a block is an async function that has resumed, or a thenable's `then`.
        let is_named = |function: &&FunctionInfo| matches!(function.kind, FunctionKind::Named(_));
        lines.extend(outermost.filter(is_named).map(|function| format!("in {}", function.kind)));
        let is_block = |function: &&FunctionInfo| matches!(function.kind, FunctionKind::Block(_));
        let blocks = std::iter::successors(outermost, |inner| self.enclosing(inner)).take_while(is_block);
        for (index, block) in blocks.take(MOST_LISTED).enumerate() {
            let scheduler = self.enclosing(block).map_or(FunctionKind::Main, |outer| outer.kind.clone());
            let subject = if index == 0 { format!("in {},", block.kind) } else { "which was".to_owned() };
            let verb = if matches!(block.kind, FunctionKind::Block("on")) { "added" } else { "scheduled" };
            lines.push(format!("{subject} {verb} at {} by {scheduler}", self.place(block.span)));
        }
        lines
    }

    /// A function is laid out after those inside it. `None` for the main script.
    fn enclosing(&self, inner: &FunctionInfo) -> Option<&FunctionInfo> {
        let later =
            &self.functions[self.functions.partition_point(|function| function.entry <= inner.entry)..];
        later.iter().find(|outer| outer.span.start < inner.span.start && inner.span.end <= outer.span.end)
    }
}
