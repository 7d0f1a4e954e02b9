//! Compiles an expression whose only use is to choose a branch.

use super::Compiler;
use super::assembler::Label;
use super::expressions::small_integer;
use crate::bytecode::{Op, Register};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, LogicalOp, UnaryOp};

impl<'a> Compiler<'a> {
    /// Jumps to `target` if the truth of `condition` is `when`.
    pub(super) fn branch(&mut self, condition: &'a Expr, when: bool, target: Label) {
        self.scoped(|this| match &condition.kind {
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
                let left = this.operand(left);
                let op = this.comparison(rest[0].op, when, left, &rest[0].right);
                this.jump(op, target, condition.span);
            }
            _ => {
                let value = this.operand(condition);
                this.jump(Op::JumpTruthy { when, value, offset: 0 }, target, condition.span);
            }
        });
    }

    fn comparison(&mut self, op: BinaryOp, when: bool, left: Register, right: &'a Expr) -> Op {
        let (when, offset) = (when != (op == BinaryOp::NotEqual), 0);
        if let Some(right) = small_integer(right) {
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
