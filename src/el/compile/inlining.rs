//! Inlines a call to a function that only returns a short formula of its parameters.
//!
//! On numbers a formula cannot throw, so nothing can tell that there was no call. With any other argument, the
//! call is made after all.

use super::Compiler;
use super::variables::Place;
use crate::el::bytecode::{FIRST_PARAMETER, Op, Register};
use crate::el::resolve::Binding;
use crate::el::syntax::ast::{Expr, ExprKind, Function, StatementKind, UnaryOp};
use crate::source::Span;

const MOST_OPERANDS: usize = 12;

/// A call to a top-level function that is never assigned to.
pub(super) struct KnownCall<'a> {
    pub entry: u32,
    pub arguments: &'a [Expr],
    /// The highest register in use, which gets the result.
    pub frame: Register,
    pub is_awaited: bool,
    pub span: Span,
}

impl<'a> Compiler<'a> {
    /// Takes note of a function if calls to it can be inlined.
    pub(super) fn consider_inlining(&mut self, entry: u32, function: &'a Function) {
        let mut operands_left = MOST_OPERANDS;
        if let [only] = &function.body[..]
            && let StatementKind::Return(Some(formula)) = &only.kind
            && !function.parameters.is_empty()
            && self.is_formula(formula, function, &mut operands_left)
        {
            self.formulas.insert(entry, (function, formula));
        }
    }

    fn is_formula(&self, expr: &Expr, function: &Function, operands_left: &mut usize) -> bool {
        let Some(left) = operands_left.checked_sub(1) else { return false };
        *operands_left = left;
        let mut is_formula = |expr| self.is_formula(expr, function, operands_left);
        match &expr.kind {
            ExprKind::Number(_) => true,
            ExprKind::Variable(name) => matches!(self.resolution.binding(name), Binding::Variable(id)
                if function.parameters.iter().any(|parameter| self.declared(parameter) == id)),
            ExprKind::Unary(UnaryOp::Negate, operand) => is_formula(operand),
            ExprKind::Binary(first, rest) => {
                is_formula(first)
                    && rest.iter().all(|next| !next.op.is_comparison() && is_formula(&next.right))
            }
            _ => false,
        }
    }

    /// Gives false, with nothing compiled, if the call cannot be inlined.
    pub(super) fn inline(
        &mut self,
        KnownCall { entry, arguments, frame, is_awaited, span }: KnownCall<'a>,
    ) -> bool {
        // The promise of an `async fn` can be left out only if it is awaited at once.
        let Some(&(function, formula)) = self.formulas.get(&entry).filter(|(function, _)| {
            function.parameters.len() == arguments.len() && (is_awaited || !function.is_async)
        }) else {
            return false;
        };
        self.temporary(span);
        let mut registers = Vec::new();
        for argument in arguments {
            let slot = self.temporary(argument.span);
            registers.push(self.operand_in(argument, slot));
        }
        let (call, end) = (self.label(), self.label());
        for pair in registers.chunks(2) {
            let (left, right) = (pair[0], pair[pair.len() - 1]);
            self.jump(Op::JumpInlinable { when: false, left, right, offset: 0 }, call, span);
        }

        let ids: Vec<_> =
            function.parameters.iter().map(|parameter| self.declared(parameter).index()).collect();
        let own_places: Vec<_> = ids.iter().map(|&id| self.places[id]).collect();
        ids.iter().zip(&registers).for_each(|(&id, &register)| self.places[id] = Place::Register(register));
        self.expr(formula, frame);
        ids.iter().zip(own_places).for_each(|(&id, place)| self.places[id] = place);
        self.place(end);

        let moves = registers.into_iter().zip(frame + FIRST_PARAMETER..).filter(|(from, to)| from != to);
        let ops = moves.map(|(from, to)| Op::Move { to, from }).chain([Op::CallDirect { frame, entry }]);
        self.frame.code.emit_apart(call, ops, end, span);
        true
    }
}
