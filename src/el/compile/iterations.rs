//! Compiles the built-ins that call back, such as `map` and `sort`.
//!
//! The VM is never re-entered, so each is a loop of two instructions: an ordinary call, and an `Iterate` that
//! takes its result and sets up the next. The loop stands where it is used, and errors point there.

use super::Compiler;
use crate::el::builtin::Builtin;
use crate::el::bytecode::{Constant, FIRST_PARAMETER, FunctionKind, Op, Register, iteration};
use crate::el::syntax::ast::Expr;
use crate::source::Span;

impl<'a> Compiler<'a> {
    pub(super) fn iteration(&mut self, builtin: Builtin, arguments: &'a [Expr], to: Register, span: Span) {
        let state = self.arguments(arguments);
        self.iterate(builtin, state, span);
        self.copy(to, state, span);
    }

    /// The constant that stands for a built-in where it is a value.
    pub(super) fn builtin_constant(&mut self, builtin: Builtin, span: Span) -> u32 {
        if !builtin.calls_back() {
            return self.constant(Constant::Builtin(builtin));
        }
        if let Some(&known) = self.builtin_functions.get(&builtin) {
            return known;
        }
        let (index, parameters) = (self.reserve_function(), *builtin.arity().end());
        let outer = std::mem::take(&mut self.frame);
        self.begin_function(parameters, span);
        self.iterate(builtin, FIRST_PARAMETER, span);
        self.emit(Op::Return { from: FIRST_PARAMETER }, span);
        self.end_function(index, parameters, FunctionKind::Builtin(builtin), span);
        self.frame = outer;

        let constant = self.constant(Constant::Function(index));
        self.builtin_functions.insert(builtin, constant);
        constant
    }

    /// The arguments are the highest registers in use, from `state` on.
    fn iterate(&mut self, builtin: Builtin, state: Register, span: Span) {
        for place in self.frame.free - state..iteration::REGISTERS {
            let to = self.temporary(span);
            if place <= iteration::INDEX {
                self.emit(Op::LoadNil { to }, span);
            }
        }
        let [call, round] = [(); 2].map(|()| self.label());
        self.go_to(round, span);
        self.place(call);
        self.emit(Op::Call { frame: state + iteration::FRAME, arguments: 2 }, span);
        self.place(round);
        self.jump(Op::Iterate { builtin, state, offset: 0 }, call, span);
    }
}
