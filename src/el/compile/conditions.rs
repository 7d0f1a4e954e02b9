//! Compiles an expression whose only use is to choose a branch, and `? :`.

use super::Compiler;
use super::assembler::Label;
use crate::el::bytecode::{Op, Register};
use crate::el::syntax::ast::{BinaryOp, Expr, ExprKind, LogicalOp, UnaryOp};
use crate::source::Span;

impl<'a> Compiler<'a> {
    /// Jumps to `target` if the truth of `condition` is `when`.
    pub(super) fn branch(&mut self, condition: &'a Expr, when: bool, target: Label) {
        self.scoped(|this| match &condition.kind {
            _ if !this.optimises() => this.test_value(condition, when, target),
            ExprKind::Bool(value) if *value == when => this.go_to(target, condition.span),
            ExprKind::Bool(_) => {}
            ExprKind::Unary(UnaryOp::Not, inner) => this.branch(inner, !when, target),
            ExprKind::Logical(op, operands) => {
                let (decisive, end) = (*op == LogicalOp::Or, this.label());
                let Some((last, rest)) = operands.split_last() else { return };
                for operand in rest {
                    this.branch(operand, decisive, if when == decisive { target } else { end });
                }
                this.branch(last, when, target);
                this.place(end);
            }
            ExprKind::Binary(left, rest) if rest.len() == 1 && rest[0].op.is_comparison() => {
                let (span, left) = (left.span.to(rest[0].right.span), this.operand(left));
                let op = this.comparison(rest[0].op, when, left, &rest[0].right);
                this.jump(op, target, span);
            }
            _ => this.test_value(condition, when, target),
        });
    }

    pub(super) fn conditional(
        &mut self,
        arms: &'a [(Expr, Expr)],
        otherwise: &'a Expr,
        to: Register,
        span: Span,
    ) {
        let (value, end) = (self.scratch_for(to, span), self.label());
        for (condition, chosen) in arms {
            let next = self.label();
            self.branch(condition, false, next);
            self.expr(chosen, value);
            self.go_to(end, chosen.span);
            self.place(next);
        }
        self.expr(otherwise, value);
        self.place(end);
        self.copy(to, value, span);
    }

    fn test_value(&mut self, condition: &'a Expr, when: bool, target: Label) {
        let value = self.operand(condition);
        self.jump(Op::JumpTruthy { when, value, offset: 0 }, target, condition.span);
    }

    fn comparison(&mut self, op: BinaryOp, when: bool, left: Register, right: &'a Expr) -> Op {
        let (when, offset) = (when != (op == BinaryOp::NotEqual), 0);
        if let Some(right) = self.small_integer(right) {
            return match op {
                BinaryOp::Less => Op::JumpLessInt { when, left, right, offset },
                BinaryOp::LessEqual => Op::JumpLessEqualInt { when, left, right, offset },
                BinaryOp::Greater => Op::JumpGreaterInt { when, left, right, offset },
                BinaryOp::GreaterEqual => Op::JumpGreaterEqualInt { when, left, right, offset },
                _ => Op::JumpEqualInt { when, left, right, offset },
            };
        }
        let right = self.operand(right);
        match op {
            BinaryOp::Less => Op::JumpLess { when, left, right, offset },
            BinaryOp::LessEqual => Op::JumpLessEqual { when, left, right, offset },
            BinaryOp::Greater => Op::JumpGreater { when, left, right, offset },
            BinaryOp::GreaterEqual => Op::JumpGreaterEqual { when, left, right, offset },
            _ => Op::JumpEqual { when, left, right, offset },
        }
    }
}
