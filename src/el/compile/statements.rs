//! Compiles blocks and the statements that do not jump.

use super::Compiler;
use crate::el::builtin::{ProcessEventName, StreamEventName};
use crate::el::bytecode::{Op, Register};
use crate::el::syntax::ast::{BinaryOp, Block, Expr, Statement, StatementKind, Target};
use crate::source::Span;

impl<'a> Compiler<'a> {
    pub(super) fn block(&mut self, block: &'a Block) {
        self.scoped(|this| {
            this.hoist(block);
            this.statements(block);
        });
    }

    pub(super) fn statements(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            if let StatementKind::Let(name, value) = &statement.kind {
                let to = self.temporary(name.span);
                match value {
                    Some(value) => self.expr(value, to),
                    None => self.emit(Op::LoadNil { to }, name.span),
                }
                self.initialise(name, to);
            } else if let StatementKind::Module(_, body) = &statement.kind {
                // Its variables keep their registers, for the files that import them.
                self.statements(body);
            } else {
                self.scoped(|this| this.statement(statement));
            }
        }
    }

    fn statement(&mut self, Statement { kind, span, .. }: &'a Statement) {
        let span = *span;
        match kind {
            StatementKind::Let(..) | StatementKind::Function(..) => {}
            StatementKind::Import(_) | StatementKind::Module(..) => {}
            StatementKind::Test(name, body) => self.test(name, body),
            StatementKind::ForEntries(names, subject, body) => self.for_entries(names, subject, body),
            StatementKind::Assign(target, op, value) => self.assign(target, *op, value, span),
            StatementKind::Log(values) => {
                let first = self.arguments(values);
                self.emit(Op::Log { first, count: values.len() as u16 }, span);
            }
            StatementKind::If { arms, otherwise } => self.if_(arms, otherwise.as_ref()),
            StatementKind::While(condition, body) => self.while_(condition, body),
            StatementKind::For(name, sequence, body) => self.for_(name, sequence, body),
            StatementKind::Break => self.leave_loop(true, span),
            StatementKind::Continue => self.leave_loop(false, span),
            StatementKind::Return(value) => self.return_(value.as_ref(), span),
            StatementKind::Try { body, catch, finally } => {
                self.try_(body, catch.as_deref(), finally.as_ref(), span)
            }
            StatementKind::Throw(value) => {
                let from = self.operand(value);
                self.emit(Op::Throw { from }, span);
            }
            StatementKind::Busy(ms) => {
                let ms = self.operand(ms);
                self.emit(Op::Busy { ms }, span);
            }
            StatementKind::Handle(op, handle) => {
                let handle = self.operand(handle);
                self.emit(Op::Handle { op: *op, handle }, span);
            }
            StatementKind::On { emitter: Some(emitter), event, listener } => {
                let (emitter, listener) = (self.operand(emitter), self.callback(listener, "on"));
                if let Some(event) = StreamEventName::named(&event.text) {
                    self.emit(Op::ListenTo { event, emitter, listener }, span);
                }
            }
            StatementKind::On { emitter: None, event, listener } => {
                let listener = self.callback(listener, "on");
                if let Some(event) = ProcessEventName::named(&event.text) {
                    self.emit(Op::Listen { event, listener }, span);
                }
            }
            StatementKind::Expr(expr) => self.effect(expr),
        }
    }

    fn assign(&mut self, target: &'a Target, op: Option<BinaryOp>, value: &'a Expr, span: Span) {
        match target {
            Target::Variable(name) => match (self.register_of(name), op) {
                (Some(to), None) => self.expr(value, to),
                (Some(to), Some(op)) => self.binary(op, to, to, value, span),
                (None, Some(BinaryOp::Add)) if self.is_copied_capture(value) && self.optimises() => {
                    // It cannot fail or change, so it may be read first.
                    let right = self.operand(value);
                    self.shortcut_for_sum(name, None, Some(right))
                        .into_iter()
                        .for_each(|op| self.emit(op, span));
                    let to = self.temporary(span);
                    self.load(name, to);
                    self.emit(Op::Add { to, left: to, right }, span);
                    self.store(name, to);
                }
                (None, _) => {
                    if let Some(shortcut) = op.and_then(|op| self.shortcut(name, op, value)) {
                        self.emit(shortcut, span);
                    }
                    let from = self.updated(op, value, span, |this, to| this.load(name, to));
                    self.store(name, from);
                }
            },
            Target::Index(list, index) => {
                let place = Span::new(list.span.start, index.span.end + 1);
                let (list, index) = (self.operand(list), self.operand(index));
                let from = self
                    .updated(op, value, span, |this, to| this.emit(Op::GetIndex { to, list, index }, place));
                self.emit(Op::SetIndex { list, index, from }, place);
            }
            Target::Field(record, name) => {
                let place = record.span.to(name.span);
                let (record, field) = (self.operand(record), self.field(name));
                let from = self.updated(op, value, span, |this, to| {
                    this.emit(Op::GetField { to, record, field }, place)
                });
                self.emit(Op::SetField { record, field, from }, place);
            }
        }
    }

    /// The value to store. For `+=` and its kin, `load` fetches the old one.
    fn updated(
        &mut self,
        op: Option<BinaryOp>,
        value: &'a Expr,
        span: Span,
        load: impl FnOnce(&mut Self, Register),
    ) -> Register {
        let Some(op) = op else { return self.operand(value) };
        let to = self.temporary(span);
        load(self, to);
        self.binary(op, to, to, value, span);
        to
    }
}
