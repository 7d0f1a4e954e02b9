//! Compiles expressions. Only the last instruction of one writes to a variable's register.

use super::Compiler;
use super::inlining::KnownCall;
use super::variables::{Access, Place};
use crate::el::builtin::Builtin;
use crate::el::bytecode::{Constant, FEW_FIELDS, FIRST_PARAMETER, Field, FunctionKind, Op, Register};
use crate::el::resolve::Binding;
use crate::el::syntax::ast::{BinaryOp, Expr, ExprKind, LogicalOp, Name, Suffix, SuffixKind, UnaryOp};
use crate::source::Span;

impl<'a> Compiler<'a> {
    /// A register that holds the value: the variable's own, or a new temporary.
    pub(super) fn operand(&mut self, expr: &'a Expr) -> Register {
        self.variable_register(expr).unwrap_or_else(|| self.arguments([expr]))
    }

    /// Like [`Self::operand`], but works in `scratch`.
    pub(super) fn operand_in(&mut self, expr: &'a Expr, scratch: Register) -> Register {
        self.variable_register(expr).unwrap_or_else(|| {
            self.expr(expr, scratch);
            scratch
        })
    }

    pub(super) fn variable_register(&self, expr: &Expr) -> Option<Register> {
        let ExprKind::Variable(name) = &expr.kind else { return None };
        self.register_of(name)
    }

    /// Puts values in new temporaries, and gives the first.
    pub(super) fn arguments(&mut self, values: impl IntoIterator<Item = &'a Expr>) -> Register {
        let first = self.frame.free;
        for value in values {
            let to = self.temporary(value.span);
            self.expr(value, to);
        }
        first
    }

    /// Compiles an expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &'a Expr) {
        if !self.optimises() {
            self.operand(expr);
        } else if let ExprKind::Schedule(schedule) = &expr.kind {
            self.schedule(schedule, None, expr.span);
        } else if let ExprKind::Postfix(head, suffixes) = &expr.kind
            && let [Suffix { kind: SuffixKind::Call(arguments), span }] = &suffixes[..]
            && self.builtin(head) == Some(Builtin::Push)
        {
            let (list, item) = (self.operand(&arguments[0]), self.operand(&arguments[1]));
            self.emit(Op::Push { list, item }, head.span.to(*span));
        } else {
            self.operand(expr);
        }
    }

    pub(super) fn expr(&mut self, expr: &'a Expr, to: Register) {
        let span = expr.span;
        self.scoped(|this| match &expr.kind {
            ExprKind::Nil => this.emit(Op::LoadNil { to }, span),
            ExprKind::Bool(value) => this.emit(Op::LoadBool { value: *value, to }, span),
            ExprKind::Number(number) => this.number(*number, to, span),
            ExprKind::Text(text) => this.text(text, to, span),
            ExprKind::Template(parts) => this.template(parts, to, span),
            ExprKind::Conditional(arms, otherwise) => this.conditional(arms, otherwise, to, span),
            ExprKind::Variable(name) => this.load(name, to),
            ExprKind::Function(function) => this.closure(function, FunctionKind::Anonymous, to),
            ExprKind::Schedule(schedule) => this.schedule(schedule, Some(to), span),
            ExprKind::Unary(op, operand) => this.unary(*op, operand, to, span),
            ExprKind::Postfix(head, suffixes) => this.postfix(head, suffixes, to),
            ExprKind::List(items) => {
                let list = this.scratch_for(to, span);
                this.emit(Op::NewList { to: list, capacity: items.len() as u32 }, span);
                for item in items {
                    this.scoped(|this| {
                        let register = this.operand(item);
                        this.emit(Op::Push { list, item: register }, item.span);
                    });
                }
                this.copy(to, list, span);
            }
            ExprKind::Record(fields) => this.record(fields, to, span),
            ExprKind::Binary(first, operations) => {
                let scratch = this.scratch_for(to, span);
                let mut left = this.operand_in(first, scratch);
                for (index, operation) in operations.iter().enumerate() {
                    let result = if index + 1 == operations.len() { to } else { scratch };
                    this.binary(
                        operation.op,
                        result,
                        left,
                        &operation.right,
                        first.span.to(operation.right.span),
                    );
                    left = result;
                }
            }
            ExprKind::Logical(op, operands) => {
                let (value, end) = (this.scratch_for(to, span), this.label());
                for (index, operand) in operands.iter().enumerate() {
                    if index > 0 {
                        this.jump(Op::JumpTruthy { when: *op == LogicalOp::Or, value, offset: 0 }, end, span);
                    }
                    this.expr(operand, value);
                }
                this.place(end);
                this.copy(to, value, span);
            }
        });
    }

    fn record(&mut self, fields: &'a [(Name, Expr)], to: Register, span: Span) {
        let names: Vec<u16> = fields.iter().map(|(name, _)| self.field(name)).collect();
        let is_ordinary =
            |(index, name): (usize, &u16)| *name != Field::Then as u16 && !names[..index].contains(name);
        if self.optimises()
            && (1..=FEW_FIELDS).contains(&names.len())
            && names.iter().enumerate().all(is_ordinary)
        {
            let values: Vec<Register> = fields.iter().map(|(_, value)| self.operand(value)).collect();
            self.emit(Op::Record { to, count: names.len() as u16 }, span);
            for (field, from) in names.into_iter().zip(values) {
                self.emit(Op::Field { field, from }, span);
            }
            return;
        }
        let record = self.scratch_for(to, span);
        self.emit(Op::NewRecord { to: record, capacity: fields.len() as u32 }, span);
        for ((name, value), field) in fields.iter().zip(names) {
            self.scoped(|this| {
                let from = this.operand(value);
                this.emit(Op::SetField { record, field, from }, name.span);
            });
        }
        self.copy(to, record, span);
    }

    fn number(&mut self, number: f64, to: Register, span: Span) {
        let op = match number as i32 {
            value if f64::from(value).to_bits() == number.to_bits() => Op::LoadInt { to, value },
            _ => Op::LoadConstant { to, constant: self.constant(Constant::Number(number)) },
        };
        self.emit(op, span);
    }

    fn text(&mut self, text: &'a str, to: Register, span: Span) {
        let constant =
            self.texts.get(text).copied().unwrap_or_else(|| self.constant(Constant::Text(text.into())));
        self.texts.insert(text, constant);
        self.emit(Op::LoadConstant { to, constant }, span);
    }

    /// `+` joins anything to the string that comes first.
    fn template(&mut self, parts: &'a [Expr], to: Register, span: Span) {
        let text = self.scratch_for(to, span);
        self.expr(&parts[0], text);
        for part in &parts[1..] {
            self.binary(BinaryOp::Add, text, text, part, span);
        }
        self.copy(to, text, span);
    }

    fn unary(&mut self, op: UnaryOp, operand: &'a Expr, to: Register, span: Span) {
        if let (UnaryOp::Negate, ExprKind::Number(number)) = (op, &operand.kind)
            && self.optimises()
        {
            return self.number(-number, to, span);
        }
        if let (UnaryOp::Await, ExprKind::Postfix(callee, suffixes)) = (op, &operand.kind)
            && suffixes.len() == 1
        {
            self.frame.awaited_callee = Some(callee.span);
        }
        let scratch = self.scratch_for(to, span);
        let from = self.operand_in(operand, scratch);
        match (op, self.frame.coroutine) {
            (UnaryOp::Negate, _) => self.emit(Op::Negate { to, from }, span),
            (UnaryOp::Not, _) => self.emit(Op::Not { to, from }, span),
            (UnaryOp::Await, Some(coroutine)) => {
                self.emit(Op::Await { to: scratch, from, coroutine }, span);
                self.copy(to, scratch, span);
            }
            (UnaryOp::Await, None) => unreachable!("`await` outside an `async fn` was resolved"),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, to: Register, left: Register, right: &'a Expr, span: Span) {
        self.scoped(|this| {
            let instruction = match (op, this.small_integer(right)) {
                (BinaryOp::Add, Some(right)) => Op::AddInt { to, left, right },
                (BinaryOp::Subtract, Some(right)) => Op::SubtractInt { to, left, right },
                (BinaryOp::Multiply, Some(right)) => Op::MultiplyInt { to, left, right },
                (BinaryOp::Divide, Some(right)) => Op::DivideInt { to, left, right },
                (BinaryOp::Remainder, Some(right @ 1..)) => Op::RemainderInt { to, left, right },
                (BinaryOp::Add, _) => Op::Add { to, left, right: this.operand(right) },
                (BinaryOp::Subtract, _) => Op::Subtract { to, left, right: this.operand(right) },
                (BinaryOp::Multiply, _) => Op::Multiply { to, left, right: this.operand(right) },
                (BinaryOp::Divide, _) => Op::Divide { to, left, right: this.operand(right) },
                (BinaryOp::Remainder, _) => Op::Remainder { to, left, right: this.operand(right) },
                _ => Op::Compare { op, to, left, right: this.operand(right) },
            };
            this.emit(instruction, span);
        });
    }

    fn postfix(&mut self, head: &'a Expr, suffixes: &'a [Suffix], to: Register) {
        let scratch = self.scratch_for(to, head.span);
        let mut subject = None;
        for (index, suffix) in suffixes.iter().enumerate() {
            let result = if index + 1 == suffixes.len() { to } else { scratch };
            let span = head.span.to(suffix.span);
            self.scoped(|this| {
                if let (None, SuffixKind::Call(arguments)) = (subject, &suffix.kind) {
                    if let Some(builtin) = this.builtin(head).filter(|builtin| builtin.calls_back()) {
                        return this.iteration(builtin, arguments, result, span);
                    }
                    // A report names a promise after the instruction that made it, so that is no mere shortcut.
                    let makes_a_promise = this
                        .builtin(head)
                        .is_some_and(|builtin| builtin.gives_a_promise() || builtin == Builtin::Deferred);
                    if (this.optimises() || makes_a_promise)
                        && this.call_known(head, arguments, scratch, result, span)
                    {
                        return;
                    }
                }
                let subject = subject.unwrap_or_else(|| this.operand_in(head, scratch));
                this.suffix(suffix, subject, scratch, result, span);
            });
            subject = Some(result);
        }
    }

    fn suffix(&mut self, suffix: &'a Suffix, subject: Register, scratch: Register, to: Register, span: Span) {
        match &suffix.kind {
            SuffixKind::Call(arguments) => {
                self.copy(scratch, subject, span);
                self.temporary(span);
                self.arguments(arguments);
                self.emit(Op::Call { frame: scratch, arguments: arguments.len() as u16 }, span);
                self.copy(to, scratch, span);
            }
            SuffixKind::Index(index) => {
                let index = self.operand(index);
                self.emit(Op::GetIndex { to, list: subject, index }, span);
            }
            SuffixKind::Field(name) => {
                let field = self.field(name);
                self.emit(Op::GetField { to, record: subject, field }, span);
            }
            SuffixKind::Link(link, block) => {
                let callback = self.callback(block, link.spelling());
                self.emit(Op::Link { link: *link, to, promise: subject, callback }, suffix.span);
            }
        }
    }

    /// Compiles a call of a built-in or a fixed function, and tells whether `callee` was one.
    fn call_known(
        &mut self,
        callee: &Expr,
        arguments: &'a [Expr],
        frame: Register,
        to: Register,
        span: Span,
    ) -> bool {
        if let Some(builtin) = self.builtin(callee) {
            let first = match arguments {
                [only] => self.operand_in(only, frame),
                _ => self.arguments(arguments),
            };
            let general = Op::Builtin { builtin, to, first, count: arguments.len() as u16 };
            self.emit(if builtin == Builtin::Len { Op::Len { to, from: first } } else { general }, span);
            return true;
        }
        let ExprKind::Variable(name) = &callee.kind else { return false };
        let Some(Access::Own(Place::Fixed { function, parameters, .. })) = self.access(name) else {
            return false;
        };
        let is_awaited = self.frame.awaited_callee == Some(callee.span);
        if self.inline(KnownCall { entry: function, arguments, frame, is_awaited, span }) {
            self.copy(to, frame, span);
            return true;
        }
        const _: () = assert!(FIRST_PARAMETER == 2, "one temporary is left for the link");
        self.temporary(span);
        self.arguments(arguments);
        for _ in arguments.len()..parameters {
            let to = self.temporary(span);
            self.emit(Op::LoadNil { to }, span);
        }
        self.emit(Op::CallDirect { frame, entry: function }, span);
        self.copy(to, frame, span);
        true
    }

    fn builtin(&self, expr: &Expr) -> Option<Builtin> {
        let ExprKind::Variable(name) = &expr.kind else { return None };
        if let Binding::Builtin(builtin) = self.resolution.binding(name) { Some(builtin) } else { None }
    }

    /// A literal that fits inside an instruction.
    pub(super) fn small_integer(&self, expr: &Expr) -> Option<i16> {
        let ExprKind::Number(number) = expr.kind else { return None };
        (self.optimises() && f64::from(number as i16) == number).then_some(number as i16)
    }
}
