//! Writes blocks and statements.

use super::code::{self, Code};
use super::types::Type;
use super::{Writer, with_stack};
use crate::el::builtin::StreamEventName;
use crate::el::resolve::Binding;
use crate::el::syntax::ast::*;
use crate::source::Span;

/// Deeper blocks are not indented further, or the output would grow with the square of the depth.
const MOST_INDENTS: usize = 40;

impl Writer<'_> {
    pub(super) fn block(&mut self, block: &Block) -> String {
        self.braced(|this| this.lines(block))
    }

    /// A script that awaits is the body of an async function, and still CommonJS. As an ES module, it would
    /// start as a promise job, ahead of its own ticks.
    pub(super) fn script(&mut self, program: &Block) -> String {
        if !self.resolution.main_awaits {
            return self.lines(program);
        }
        let body = self.braced(|this| {
            let attempt = this.block(program);
            let failure = this.braced(|this| {
                let call = format!("{}($error);", this.helpers.require("throwUncaught"));
                this.line(&call)
            });
            this.line(&format!("try {attempt} catch ($error) {failure}"))
        });
        format!("{}(async () => {body});", self.helpers.require("runMain"))
    }

    pub(super) fn braced(&mut self, lines: impl FnOnce(&mut Self) -> String) -> String {
        self.depth += 1;
        let lines = lines(self);
        self.depth -= 1;
        if lines.is_empty() { "{}".to_owned() } else { format!("{{\n{lines}{}}}", self.indent()) }
    }

    pub(super) fn lines(&mut self, block: &Block) -> String {
        let is_function = |statement: &Statement| matches!(statement.kind, StatementKind::Function(..));
        let mut lines = String::new();
        for (index, statement) in block.iter().enumerate() {
            match &statement.kind {
                StatementKind::Import(_) => continue,
                StatementKind::Module(name, body) => {
                    lines +=
                        &(self.line(&format!("// From {}", Code::string(name))) + &self.lines(body) + "\n");
                    continue;
                }
                _ => {}
            }
            if self.depth == 0
                && !lines.is_empty()
                && !lines.ends_with("\n\n")
                && (is_function(statement) || is_function(&block[index - 1]))
            {
                lines.push('\n');
            }
            let text = with_stack(|| self.statement(&statement.kind));
            lines += &self.line(&text);
        }
        lines
    }

    pub(super) fn line(&self, text: &str) -> String {
        format!("{}{text}\n", self.indent())
    }

    fn indent(&self) -> String {
        "  ".repeat(self.depth.min(MOST_INDENTS))
    }

    fn statement(&mut self, statement: &StatementKind) -> String {
        match statement {
            StatementKind::Let(name, None) => format!("let {};", self.names.of(name)),
            StatementKind::Let(name, Some(value)) => {
                let keyword = if self.is_constant(name) { "const" } else { "let" };
                format!("{keyword} {} = {};", self.names.of(name), self.expr(value))
            }
            StatementKind::Function(name, function) => {
                let keyword = if function.is_async { "async function" } else { "function" };
                let (name, parameters) = (self.names.of(name), self.parameters(function));
                format!("{keyword} {name}({parameters}) {}", self.block(&function.body))
            }
            StatementKind::Assign(target, op, value) => self.assignment(target, *op, value),
            StatementKind::Log(values) => self.log(values),
            StatementKind::If { arms, otherwise } => {
                let arm = |(condition, body): &(Expr, Block)| {
                    format!("if ({}) {}", self.expr(condition), self.block(body))
                };
                let mut arms: Vec<_> = arms.iter().map(arm).collect();
                arms.extend(otherwise.iter().map(|body| self.block(body)));
                arms.join(" else ")
            }
            StatementKind::While(condition, body) => {
                format!("while ({}) {}", self.expr(condition), self.block(body))
            }
            StatementKind::For(name, sequence, body) => {
                format!("for ({}) {}", self.loop_head(name, sequence), self.block(body))
            }
            StatementKind::ForEntries(names, subject, body) => {
                let [key, value] = names.each_ref().map(|name| self.loop_variable(name, subject.span));
                let subject = self.expr(subject);
                let entries = self.call_helper("entriesToVisit", subject, &[]);
                format!("for (const [{key}, {value}] of {entries}) {}", self.block(body))
            }
            StatementKind::Test(_, body) => format!("await ({})();", self.arrow(body)),
            StatementKind::Import(_) | StatementKind::Module(..) => unreachable!("`lines` takes these"),
            StatementKind::Break => "break;".to_owned(),
            StatementKind::Continue => "continue;".to_owned(),
            StatementKind::Return(None) => "return;".to_owned(),
            StatementKind::Return(Some(value)) => format!("return {};", self.expr(value)),
            StatementKind::Throw(value) => format!("throw {};", self.expr(value)),
            StatementKind::Try { body, catch, finally } => {
                let mut text = format!("try {}", self.block(body));
                if let Some(catch) = catch {
                    let name: String =
                        catch.name.iter().map(|name| format!("({}) ", self.names.of(name))).collect();
                    text += &format!(" catch {name}{}", self.block(&catch.body));
                }
                text.extend(finally.iter().map(|body| format!(" finally {}", self.block(body))));
                text
            }
            StatementKind::Busy(ms) => format!("{}({});", self.helpers.require("busy"), self.expr(ms)),
            StatementKind::Handle(op, handle) => terminated(self.handle(*op, handle)),
            StatementKind::On { emitter, event, listener } => {
                let emitter =
                    emitter.as_ref().map_or_else(|| Code::atom("process"), |emitter| self.expr(emitter));
                let emitter = match StreamEventName::named(&event.text) {
                    Some(StreamEventName::Text | StreamEventName::Line) => {
                        self.checked("decoding", &format!("the event {}", event.text), emitter)
                    }
                    _ => emitter,
                };
                terminated(emitter.followed_by(&format!(".on(\"{}\", {})", event.text, self.arrow(listener))))
            }
            StatementKind::Expr(expr) => terminated(self.expr(expr)),
        }
    }

    fn is_constant(&self, name: &Name) -> bool {
        matches!(self.resolution.binding(name), Binding::Variable(id) if !self.resolution.variable(id).reassigned)
    }

    /// Whether evaluating it again gives the same value and has no effect.
    pub(super) fn is_repeatable(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Number(_) | ExprKind::Text(_) => true,
            ExprKind::Variable(name) => self.is_constant(name),
            _ => false,
        }
    }

    /// In JavaScript it is already in scope in the loop's `head`.
    fn loop_variable(&mut self, name: &Name, head: Span) -> String {
        if self.facts.is_mentioned(&name.text, head) {
            self.names.set_apart(name);
        }
        self.names.of(name)
    }

    fn loop_head(&mut self, name: &Name, sequence: &Sequence) -> String {
        let span = match sequence {
            Sequence::Range(from, to) => from.span.to(to.span),
            Sequence::List(list) => list.span,
        };
        let name = self.loop_variable(name, span);
        match sequence {
            Sequence::List(list) => {
                format!("const {name} of {}", self.expecting(Type::LIST, "asList", "for", list))
            }
            Sequence::Range(from, to) => {
                let (start, end) = (self.expr(from), self.expr(to));
                if !(self.facts.of(from) | self.facts.of(to)).is(Type::NUMBER) {
                    format!("const {name} of {}", self.call_helper("countUp", start, &[end]))
                } else if self.is_repeatable(to) {
                    format!("let {name} = {start}; {name} < {end}; {name}++")
                } else {
                    format!("let {name} = {start}, $end = {end}; {name} < $end; {name}++")
                }
            }
        }
    }

    /// `console.log` only ever gets one string: it would colour a number, print `-0`, and treat `%`
    /// in the first of several arguments as a format.
    fn log(&mut self, values: &[Expr]) -> String {
        let all_are = |wanted| values.iter().all(|value| self.facts.of(value).is(wanted));
        if values.len() <= 1 && all_are(Type::STRING) {
            return format!("console.log({});", code::commas(&self.exprs(values)));
        }
        if !all_are(Type::PRINTABLE) {
            return format!("{}({});", self.helpers.require("log"), code::commas(&self.exprs(values)));
        }
        let part = |value: &Expr| match &value.kind {
            ExprKind::Text(text) => code::escaped(text, '`'),
            ExprKind::Number(_) | ExprKind::Bool(_) => self.expr(value).to_string(),
            _ => format!("${{{}}}", self.expr(value)),
        };
        format!("console.log(`{}`);", values.iter().map(part).collect::<Vec<_>>().join(" "))
    }
}

/// An expression as a statement, which JavaScript must not take for a block.
pub(super) fn terminated(expression: impl ToString) -> String {
    match expression.to_string() {
        text if text.starts_with('{') => format!("({text});"),
        text => text + ";",
    }
}
