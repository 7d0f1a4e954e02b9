//! Collects one function's instructions, and turns its labels into offsets.

use crate::el::bytecode::{Handler, Op, Program, Register};
use crate::source::Span;

/// Lengthening jumps can at most double a distance, and twice this still fits a short jump.
const NEAR: usize = i16::MAX as usize / 2 - 1;

#[derive(Debug, Clone, Copy)]
pub(super) struct Label(u32);

/// Where an exception goes, and the register that receives it.
pub(super) type Guard = Option<(Label, Register)>;

struct Instruction {
    op: Op,
    span: Span,
    target: Option<Label>,
    guard: Guard,
}

#[derive(Default)]
pub(super) struct Assembler {
    instructions: Vec<Instruction>,
    /// Seldom run, and so laid out after the rest, each with the label before it.
    apart: Vec<(Option<Label>, Instruction)>,
    /// The instruction that each label precedes.
    labels: Vec<usize>,
    /// Applies to whatever is emitted next.
    pub guard: Guard,
}

impl Assembler {
    pub fn emit(&mut self, op: Op, span: Span) {
        self.instructions.push(Instruction { op, span, target: None, guard: self.guard });
    }

    pub fn jump(&mut self, op: Op, to: Label, span: Span) {
        self.instructions.push(Instruction { op, span, target: Some(to), guard: self.guard });
    }

    /// Puts `ops` at `start`, out of the way, and then goes on at `end`.
    pub fn emit_apart(&mut self, start: Label, ops: impl Iterator<Item = Op>, end: Label, span: Span) {
        let (mut start, guard) = (Some(start), self.guard);
        for (op, target) in ops.map(|op| (op, None)).chain([(Op::Jump { offset: 0 }, Some(end))]) {
            self.apart.push((start.take(), Instruction { op, span, target, guard }));
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.instructions.len();
    }

    pub fn append_to(mut self, program: &mut Program) {
        for (label, instruction) in std::mem::take(&mut self.apart) {
            label.into_iter().for_each(|label| self.place(label));
            self.instructions.push(instruction);
        }
        let is_far = |index: usize, &Instruction { mut op, target, .. }: &Instruction| {
            op.short_jump().is_some()
                && target.is_some_and(|to| self.labels[to.0 as usize].abs_diff(index) > NEAR)
        };
        // Captures are the operands of the `Closure` before them.
        let plain = program.plain;
        let is_set_apart = |op: Op| plain && !matches!(op, Op::Capture { .. });
        let mut addresses = vec![program.code.len() as u32];
        for (index, instruction) in self.instructions.iter().enumerate() {
            let extra = u32::from(is_set_apart(instruction.op)) + u32::from(is_far(index, instruction));
            addresses.push(addresses[index] + 1 + extra);
        }
        let address_of = |label: Label| addresses[self.labels[label.0 as usize]];

        for (index, instruction) in self.instructions.iter().enumerate() {
            let Instruction { mut op, span, target, guard } = *instruction;
            let handler = guard.map(|(label, register)| Handler { target: address_of(label), register });
            if is_set_apart(op) {
                program.push(Op::Nop, span, handler);
            }
            if is_far(index, instruction)
                && let Some((when, offset)) = op.short_jump()
            {
                (*when, *offset) = (!*when, 1);
                program.push(op, span, handler);
                op = Op::Jump { offset: 0 };
            }
            if let Some(label) = target {
                let fits = op.set_offset(address_of(label) as i32 - addresses[index + 1] as i32);
                assert!(fits, "{op:?} cannot reach its target");
            }
            program.push(op, span, handler);
        }
    }
}
