//! Compiles branches, loops, `try`, and the statements that leave them.

use super::Compiler;
use super::assembler::Label;
use crate::el::bytecode::{Op, Register};
use crate::el::syntax::ast::{Block, Catch, Expr, Name, Sequence};
use crate::source::Span;

/// What `break`, `continue` and `return` may have to leave.
#[derive(Debug, Clone, Copy)]
pub(super) enum Enclosing {
    Loop {
        next: Label,
        end: Label,
    },
    /// `held` keeps an exception or a result while the block at `start` runs.
    Finally {
        start: Label,
        held: Register,
        link: Register,
    },
}

impl<'a> Compiler<'a> {
    pub(super) fn if_(&mut self, arms: &'a [(Expr, Block)], otherwise: Option<&'a Block>) {
        let end = self.label();
        for (index, (condition, body)) in arms.iter().enumerate() {
            let next = self.label();
            self.branch(condition, false, next);
            self.block(body);
            if index + 1 < arms.len() || otherwise.is_some() {
                self.go_to(end, body.last().map_or(condition.span, |last| last.span));
            }
            self.place(next);
        }
        otherwise.into_iter().for_each(|body| self.block(body));
        self.place(end);
    }

    pub(super) fn while_(&mut self, condition: &'a Expr, body: &'a Block) {
        let [start, next, end] = [(); 3].map(|()| self.label());
        self.go_to(next, condition.span);
        self.loop_body(body, start, next, end);
        self.branch(condition, true, start);
        self.place(end);
    }

    pub(super) fn for_(&mut self, name: &Name, sequence: &'a Sequence, body: &'a Block) {
        let [start, next, end] = [(); 3].map(|()| self.label());
        let (step, span) = match sequence {
            Sequence::Range(from, to) => {
                let (counter, span) = (self.arguments([from, to]), from.span.to(to.span));
                self.jump(Op::RangeStart { counter, offset: 0 }, end, span);
                self.initialise(name, counter);
                (Op::RangeNext { counter, offset: 0 }, span)
            }
            Sequence::List(items) => {
                let list = self.arguments([items]);
                let (index, item) = (self.temporary(name.span), self.temporary(name.span));
                self.emit(Op::LoadInt { to: index, value: 0 }, items.span);
                self.go_to(next, items.span);
                self.initialise(name, item);
                (Op::ItemNext { list, offset: 0 }, items.span)
            }
        };
        self.loop_body(body, start, next, end);
        self.jump(step, start, span);
        self.place(end);
    }

    /// Each round takes two items: the key, and then the value that is sure to follow it.
    pub(super) fn for_entries(&mut self, [key, value]: &[Name; 2], subject: &'a Expr, body: &'a Block) {
        let ([fetched, start, next, end], span) = ([(); 4].map(|()| self.label()), subject.span);
        let list = self.arguments([subject]);
        self.emit(Op::Entries { to: list, from: list }, span);
        let [index, item, first] = [(); 3].map(|()| self.temporary(span));
        self.emit(Op::LoadInt { to: index, value: 0 }, span);
        self.go_to(next, span);
        self.place(fetched);
        self.copy(first, item, span);
        self.jump(Op::ItemNext { list, offset: 0 }, start, span);
        self.initialise(key, first);
        self.initialise(value, item);
        self.loop_body(body, start, next, end);
        self.jump(Op::ItemNext { list, offset: 0 }, fetched, span);
        self.place(end);
    }

    fn loop_body(&mut self, body: &'a Block, start: Label, next: Label, end: Label) {
        self.place(start);
        self.frame.enclosing.push(Enclosing::Loop { next, end });
        self.block(body);
        self.frame.enclosing.pop();
        self.place(next);
    }

    pub(super) fn leave_loop(&mut self, for_good: bool, span: Span) {
        self.unguarded(|this| {
            for depth in (0..this.frame.enclosing.len()).rev() {
                match this.frame.enclosing[depth] {
                    Enclosing::Loop { next, end } => {
                        return this.go_to(if for_good { end } else { next }, span);
                    }
                    Enclosing::Finally { start, link, .. } => {
                        this.jump(Op::EnterFinally { link, offset: 0 }, start, span)
                    }
                }
            }
        });
    }

    /// For a way out, which cannot throw. With a handler, the verifier would see a path from the end of a
    /// `finally` block back into the `try` that has been left.
    fn unguarded(&mut self, compile: impl FnOnce(&mut Self)) {
        let guard = self.frame.code.guard.take();
        compile(self);
        self.frame.code.guard = guard;
    }

    pub(super) fn return_(&mut self, value: Option<&'a Expr>, span: Span) {
        let result = value.map(|value| self.operand(value));
        self.unguarded(|this| this.leave_function(result, span));
    }

    fn leave_function(&mut self, mut result: Option<Register>, span: Span) {
        for depth in (0..self.frame.enclosing.len()).rev() {
            if let Enclosing::Finally { start, held, link } = self.frame.enclosing[depth] {
                if let Some(from) = &mut result {
                    self.copy(held, std::mem::replace(from, held), span);
                }
                self.jump(Op::EnterFinally { link, offset: 0 }, start, span);
            }
        }
        let op = match (result, self.frame.coroutine) {
            (Some(from), None) => Op::Return { from },
            (None, None) => Op::ReturnNil,
            (Some(from), Some(coroutine)) => Op::AsyncReturn { from, coroutine },
            (None, Some(coroutine)) => {
                let from = self.temporary(span);
                self.emit(Op::LoadNil { to: from }, span);
                Op::AsyncReturn { from, coroutine }
            }
        };
        self.emit(op, span);
    }

    pub(super) fn try_(
        &mut self,
        body: &'a Block,
        catch: Option<&'a Catch>,
        finally: Option<&'a Block>,
        span: Span,
    ) {
        let Some(finally) = finally else { return self.try_catch(body, catch, span) };
        let [held, _thrown_at, link] = [(); 3].map(|()| self.temporary(span));
        self.frame.above_variables = self.frame.free;
        let [threw, start, end] = [(); 3].map(|()| self.label());

        let outer = self.frame.code.guard.replace((threw, held));
        self.frame.enclosing.push(Enclosing::Finally { start, held, link });
        self.scoped(|this| this.try_catch(body, catch, span));
        self.frame.enclosing.pop();
        self.frame.code.guard = outer;

        self.jump(Op::EnterFinally { link, offset: 0 }, start, span);
        self.go_to(end, span);
        self.place(threw);
        self.jump(Op::EnterFinally { link, offset: 0 }, start, span);
        self.emit(Op::Rethrow { caught: held }, span);
        self.place(start);
        self.block(finally);
        self.emit(Op::LeaveFinally { link }, span);
        self.place(end);
    }

    fn try_catch(&mut self, body: &'a Block, catch: Option<&'a Catch>, span: Span) {
        let Some(catch) = catch else { return self.block(body) };
        let [threw, end] = [(); 2].map(|()| self.label());
        let outer = self.frame.code.guard.replace((threw, self.frame.free));
        self.block(body);
        self.frame.code.guard = outer;
        self.go_to(end, span);

        self.place(threw);
        if let Some(name) = &catch.name {
            let caught = self.temporary(span);
            self.initialise(name, caught);
        }
        self.block(&catch.body);
        self.place(end);
    }
}
