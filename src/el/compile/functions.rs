//! Compiles functions, and the instructions that make closures of them.

use super::assembler::Label;
use super::variables::{Access, Place};
use super::{Compiler, Frame};
use crate::el::bytecode::{
    Constant, FIRST_PARAMETER, FunctionInfo, FunctionKind, MOST_INSTRUCTIONS, Op, Register,
};
use crate::el::syntax::ast::{Function, Name, StatementKind};
use crate::source::Span;
use crate::source::diagnostic::Diagnostic;

impl<'a> Compiler<'a> {
    pub(super) fn declare_function(&mut self, name: &Name, function: &'a Function) {
        let kind = FunctionKind::Named(name.text.clone());
        if let Place::Fixed { function: index, .. } = self.places[self.declared(name).index()] {
            return self.function(index, function, kind);
        }
        let to = self.temporary(name.span);
        self.closure(function, kind, to);
        self.initialise(name, to);
    }

    /// Puts a scheduling block, which `words` introduce, in a new temporary.
    pub(super) fn callback(&mut self, block: &'a Function, words: &'static str) -> Register {
        let to = self.temporary(block.span);
        self.closure(block, FunctionKind::Block(words), to);
        to
    }

    pub(super) fn closure(&mut self, function: &'a Function, kind: FunctionKind, to: Register) {
        let (entry, span) = (self.reserve_function(), function.span);
        let captures = self.resolution.captures(function);
        if !captures.is_empty() {
            let count = u16::try_from(captures.len()).unwrap_or_else(|_| {
                self.exceed("outer variables used by one function", span);
                0
            });
            self.emit(Op::Closure { to, entry }, span);
            for &id in captures {
                let (outer, index) = match self.access_to(id) {
                    Access::Capture(index) | Access::CapturedCell(index) => (true, index),
                    Access::Own(Place::Register(index) | Place::Cell(index)) => (false, index),
                    Access::Own(place) => unreachable!("{place:?} is captured"),
                };
                self.emit(Op::Capture { outer, index, count }, span);
            }
        } else if matches!(kind, FunctionKind::Block(_)) && self.optimises() {
            // A program cannot get hold of a block, so it cannot tell that this one is shared.
            let constant = self.constant(Constant::Function(entry));
            self.emit(Op::LoadConstant { to, constant }, span);
        } else {
            self.emit(Op::Function { to, entry }, span);
        }
        self.function(entry, function, kind);
    }

    fn function(&mut self, index: u32, function: &'a Function, kind: FunctionKind) {
        let outer = std::mem::take(&mut self.frame);
        let (parameters, span) = (function.parameters.len(), function.span);
        let closing_brace = Span::new(span.end - 1, span.end);
        self.begin_function(parameters, span);
        self.frame.captures = self.resolution.captures(function).iter().copied().zip(0..=u16::MAX).collect();

        let rejection = function.is_async.then(|| self.begin_coroutine(span));
        for (name, register) in function.parameters.iter().zip(FIRST_PARAMETER..=Register::MAX) {
            self.initialise(name, register);
        }
        self.block(&function.body);
        if !matches!(function.body.last().map(|last| &last.kind), Some(StatementKind::Return(_))) {
            self.scoped(|this| this.return_(None, closing_brace));
        }
        if let Some((label, coroutine)) = rejection {
            self.place(label);
            self.emit(Op::AsyncThrow { caught: coroutine + 1, coroutine }, closing_brace);
        }
        self.end_function(index, parameters, kind, span);
        self.frame = outer;
    }

    /// Gives where an exception goes, and the coroutine's register. The exception is in the one after that.
    pub(super) fn begin_coroutine(&mut self, span: Span) -> (Label, Register) {
        let (coroutine, label) = (self.temporary(span), self.label());
        self.emit(Op::LoadNil { to: coroutine }, span);
        self.frame.above_variables = self.frame.free;
        self.frame.coroutine = Some(coroutine);
        // Nothing else in the frame is needed once an exception gets this far.
        self.frame.code.guard = Some((label, coroutine + 1));
        (label, coroutine)
    }

    pub(super) fn reserve_function(&mut self) -> u32 {
        self.entries.push(0);
        self.entries.len() as u32 - 1
    }

    pub(super) fn begin_function(&mut self, parameters: usize, span: Span) {
        for _ in 0..usize::from(FIRST_PARAMETER) + parameters {
            self.temporary(span);
        }
        self.frame.above_variables = self.frame.free;
    }

    pub(super) fn end_function(&mut self, index: u32, parameters: usize, kind: FunctionKind, span: Span) {
        let Frame { code, most_registers: registers, coroutine, .. } = std::mem::take(&mut self.frame);
        let entry = self.program.code.len() as u32;
        self.entries[index as usize] = entry;
        self.program.max_registers = self.program.max_registers.max(registers);
        self.program.functions.push(FunctionInfo { entry, kind, coroutine, span });
        self.program.push(Op::Header { parameters: parameters as u16, registers }, span, None);
        code.append_to(self.program);
        if self.program.code.len() > MOST_INSTRUCTIONS {
            let error = Diagnostic::new("there are too many instructions in one program", span);
            self.error.get_or_insert(error.note("the limit is about 67 million"));
        }
    }
}
