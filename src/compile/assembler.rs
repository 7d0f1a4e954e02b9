//! Collects one function's instructions, and turns its labels into offsets.

use crate::bytecode::{Handler, Op, Program, Register};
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

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.instructions.len();
    }

    pub fn append_to(self, program: &mut Program) {
        let is_far = |index: usize, &Instruction { mut op, target, .. }: &Instruction| {
            op.short_jump().is_some()
                && target.is_some_and(|to| self.labels[to.0 as usize].abs_diff(index) > NEAR)
        };
        let mut addresses = vec![program.code.len() as u32];
        for (index, instruction) in self.instructions.iter().enumerate() {
            addresses.push(addresses[index] + 1 + u32::from(is_far(index, instruction)));
        }
        let address_of = |label: Label| addresses[self.labels[label.0 as usize]];

        for (index, instruction) in self.instructions.iter().enumerate() {
            let Instruction { mut op, span, target, guard } = *instruction;
            let handler = guard.map(|(label, register)| Handler { target: address_of(label), register });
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
