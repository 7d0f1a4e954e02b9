//! Words for why a program stopped: the line, the calls that led there, and what scheduled them.

use super::Vm;
use super::errors::Thrown;
use crate::bytecode::{FunctionInfo, FunctionKind, Program};
use crate::diagnostic::{Diagnostic, render};
use crate::event_loop::process::Stop;
use crate::source::Span;

/// How many calls, and how many scheduling blocks, a report lists.
const MOST_LISTED: usize = 8;
const MOST_BYTES_OF_A_VALUE: usize = 1000;

impl Vm {
    pub(super) fn report(&mut self, stop: Stop) -> String {
        let Thrown { value, site, rejection } = self.thrown;
        let mut trace = self.trace.clone();
        if stop == Stop::Threw {
            // After a `finally` block, the error comes from further in than the innermost call.
            match trace.first_mut().filter(|first| self.program.same_function(**first, site)) {
                Some(first) => *first = site,
                None => trace.insert(0, site),
            }
        }
        let span = trace.first().map_or(self.program.start(), |&at| self.program.spans[at as usize]);
        let shown = |value| self.show_briefly(value, true, MOST_BYTES_OF_A_VALUE);
        let diagnostic = match (stop, rejection) {
            (Stop::Threw, None) => Diagnostic::new(format!("uncaught {}", shown(value)), span),
            (Stop::Threw, Some(reason)) => {
                Diagnostic::new(format!("unhandled rejection: {}", shown(reason)), span)
                    .label("rejected here")
                    .hint("add a `.catch { }` to the promise, or `await` it inside a `try`")
            }
            _ => self.process.limit_report(stop, span, self.culprit(&trace).as_deref()),
        };
        let diagnostic = self.program.history(&trace).into_iter().fold(diagnostic, Diagnostic::note);
        render(&[diagnostic], &self.program.sources, self.process.output.colour)
    }

    /// The callback that was running, as in "the `tick` block at line 3".
    fn culprit(&self, trace: &[u32]) -> Option<String> {
        let function = self.program.function_at(*trace.last()?)?;
        Some(self.program.name_with_place(function))
    }
}

impl Program {
    fn start(&self) -> Span {
        self.spans[self.main as usize]
    }

    fn same_function(&self, first: u32, second: u32) -> bool {
        self.function_at(first).map(|function| function.entry)
            == self.function_at(second).map(|function| function.entry)
    }

    /// "line 3", with the file's name if it is not that of the latest script.
    fn place(&self, span: Span) -> String {
        let (location, home) = (self.sources.locate(span.start), self.sources.locate(self.start().start));
        match location.file == home.file {
            true => format!("line {}", location.line),
            false => format!("line {} of {}", location.line, self.sources.name(location.file)),
        }
    }

    fn name_with_place(&self, function: &FunctionInfo) -> String {
        match function.kind {
            FunctionKind::Main => function.kind.to_string(),
            _ => format!("{} at {}", function.kind, self.place(function.span)),
        }
    }

    /// One line for each call in `trace`, then one for each block around the outermost.
    fn history(&self, trace: &[u32]) -> Vec<String> {
        let mut lines = Vec::new();
        let mut calls = trace.windows(2).peekable();
        while lines.len() < MOST_LISTED
            && let Some(call) = calls.next()
        {
            let times = 1 + std::iter::from_fn(|| calls.next_if_eq(&call)).count();
            let Some(callee) = self.function_at(call[0]) else { continue };
            let times = if times > 1 { format!(" ({times} times)") } else { String::new() };
            lines.push(format!(
                "in {}, called at {}{times}",
                callee.kind,
                self.place(self.spans[call[1] as usize])
            ));
        }
        if calls.len() > 0 {
            lines.push(format!("in {} more calls", calls.len()));
        }
        let outermost = trace.last().and_then(|&at| self.function_at(at));
        let is_block = |function: &&FunctionInfo| matches!(function.kind, FunctionKind::Block(_));
        let blocks = std::iter::successors(outermost, |inner| self.enclosing(inner)).take_while(is_block);
        for (index, block) in blocks.take(MOST_LISTED).enumerate() {
            let scheduler = self.enclosing(block).map_or(FunctionKind::Main, |outer| outer.kind.clone());
            let subject = if index == 0 { format!("in {}", block.kind) } else { "which was".to_owned() };
            let comma = if index == 0 { "," } else { "" };
            lines.push(format!("{subject}{comma} scheduled at {} by {scheduler}", self.place(block.span)));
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
