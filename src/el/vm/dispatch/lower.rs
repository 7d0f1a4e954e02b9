//! Turns bytecode into instructions, one for one, so that both have the same numbers.

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Instruction;
use super::handlers::{LONGEST_SEQUENCE, Part, handler_for};
use super::opcodes::Opcode;
use crate::el::builtin::Builtin;
use crate::el::bytecode::{CALLBACK_FRAME, Constant, Op, Program, Register, Verified, prelude};
use crate::el::syntax::ast::{BinaryOp, HandleOp};
use crate::el::vm::promise::role_of;
use crate::el::vm::record::Shape;
use crate::el::vm::value::Value;

/// A program that is ready to run, on any number of VMs.
#[derive(Debug, Clone)]
pub(crate) struct Code {
    program: Verified,
    instructions: Arc<Vec<Instruction>>,
}

impl Deref for Code {
    type Target = Program;

    #[inline(always)]
    fn deref(&self) -> &Program {
        &self.program
    }
}

impl Code {
    pub fn new(program: Program) -> Self {
        let program = Verified::new(program);
        Self { instructions: Arc::new(lower_from(&program, 0)), program }
    }

    /// `add` may only add functions and constants.
    pub fn extend<T>(&mut self, add: impl FnOnce(&mut Program) -> T) -> T {
        let result = self.program.extend(add);
        match Arc::get_mut(&mut self.instructions) {
            Some(known) => known.append(&mut lower_from(&self.program, known.len())),
            // A `work` job is still running them.
            None => self.instructions = Arc::new(lower_from(&self.program, 0)),
        }
        result
    }

    pub(in crate::el::vm) fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }
}

fn lower_from(program: &Program, start: usize) -> Vec<Instruction> {
    let mut instructions: Vec<_> = (start..program.code.len()).map(|index| lower(program, index)).collect();
    let mut shapes = FxHashMap::default();
    for first in 0..instructions.len() {
        if instructions[first].opcode == Opcode::RecordOf {
            let fields = &instructions[first + 1..][..instructions[first].right.into()];
            let names: Vec<usize> = fields.iter().map(Instruction::index).collect();
            let shape = shapes.entry(names).or_insert(Shape::of_literal(start + first));
            instructions[first].offset = shape.to_bits() as i32;
        }
        let (mut parts, mut next, mut result) = ([Part::from(Opcode::Rare); LONGEST_SEQUENCE], first, None);
        for part in &mut parts {
            let Some(instruction) = instructions.get(next) else { break };
            *part = Part { opcode: instruction.opcode, takes_result: result == Some(instruction.left) };
            result = Some(instructions[next + usize::from(instruction.opcode == Opcode::LoadDivisor)].to);
            next += width(instruction);
        }
        instructions[first].handler = handler_for(&parts);
    }
    instructions
}

/// How far it is to the instruction that this one falls through to.
fn width(instruction: &Instruction) -> usize {
    use Opcode::{AddNumberToCapturedCell, AddNumberToGlobal, AddToCapturedCell, AddToGlobal};
    match instruction.opcode {
        Opcode::Closure | Opcode::ClosureOfOne | Opcode::ClosureOfTwo | Opcode::RecordOf => {
            1 + usize::from(instruction.right)
        }
        AddToGlobal | AddNumberToGlobal | AddToCapturedCell | AddNumberToCapturedCell => 4,
        Opcode::LoadDivisor => 2,
        _ => 1,
    }
}

impl Instruction {
    fn new(opcode: Opcode, to: Register, left: Register, right: Register) -> Self {
        let handler = |_: &mut _, _, _| unreachable!("every instruction gets a handler");
        Self { handler, value: Value::NIL, offset: 0, to, left, right, opcode, cache: 0.into() }
    }

    fn with(self, value: impl Into<Value>) -> Self {
        Self { value: value.into(), ..self }
    }

    fn at(self, index: impl Into<u32>) -> Self {
        Self { offset: index.into() as i32, ..self }
    }

    fn dividing_by(self, divisor: i32) -> Self {
        Self { offset: divisor, ..self.with(f64::from(divisor).recip()) }
    }

    fn jumping(self, instructions: isize) -> Self {
        Self {
            offset: (instructions * size_of::<Self>() as isize)
                .try_into()
                .expect("the size of a program is limited"),
            ..self
        }
    }
}

fn lower(program: &Program, index: usize) -> Instruction {
    use Opcode::*;
    let (op, next, new) = (program.code[index], program.code.get(index + 1), Instruction::new);
    let is_awaited =
        |frame| matches!(next, Some(&Op::Await { to, from, .. }) if to == frame && from == frame);
    let lowered = match op {
        Op::Nop => new(Nop, 0, 0, 0),
        Op::Move { to, from } => new(Move, to, from, 0),
        Op::LoadNil { to } => new(LoadValue, to, 0, 0).with(Value::NIL),
        Op::LoadBool { to, value } => new(LoadValue, to, 0, 0).with(value),
        Op::LoadInt { to, value } => match next {
            Some(&Op::Remainder { right, .. }) if right == to && value > 0 => {
                new(LoadDivisor, to, 0, 0).dividing_by(value)
            }
            _ => new(LoadValue, to, 0, 0).with(f64::from(value)),
        },
        Op::LoadConstant { to, constant } => match program.constants.get(constant as usize) {
            Some(&Constant::Number(number)) => new(LoadValue, to, 0, 0).with(number),
            _ => new(LoadConstant, to, 0, 0).at(constant),
        },

        Op::GetGlobal { to, global } => new(GetGlobal, to, 0, 0).at(global),
        Op::SetGlobal { from, global } => new(SetGlobal, 0, from, 0).at(global),
        Op::NewCell { reassigned, to } => new(NewCell, to, 0, reassigned.into()),
        Op::InitCell { cell, from } => new(InitCell, cell, from, 0),
        Op::GetCell { to, cell } => new(GetCell, to, cell, 0),
        Op::SetCell { cell, from } => new(SetCell, cell, from, 0),
        Op::GetCapture { to, capture } => new(GetCapture, to, capture, 0),
        Op::GetCapturedCell { to, capture } => new(GetCapturedCell, to, capture, 0),
        Op::SetCapturedCell { capture, from } => new(SetCapturedCell, capture, from, 0),
        Op::AddToGlobal { right, global } => new(AddToGlobal, 0, 0, right).at(global),
        Op::AddIntToGlobal { right, global } => {
            new(AddNumberToGlobal, 0, 0, 0).at(global).with(f64::from(right))
        }
        Op::AddToCapturedCell { right, capture } => new(AddToCapturedCell, 0, capture, right),
        Op::AddIntToCapturedCell { right, capture } => {
            new(AddNumberToCapturedCell, 0, capture, 0).with(f64::from(right))
        }

        Op::Add { to, left, right } => new(Add, to, left, right),
        Op::Subtract { to, left, right } => new(Subtract, to, left, right),
        Op::Multiply { to, left, right } => new(Multiply, to, left, right),
        Op::Divide { to, left, right } => new(Divide, to, left, right),
        Op::Remainder { to, left, right } => new(Remainder, to, left, right),
        Op::AddInt { to, left, right } => new(AddNumber, to, left, 0).with(f64::from(right)),
        Op::SubtractInt { to, left, right } => new(AddNumber, to, left, 0).with(-f64::from(right)),
        Op::MultiplyInt { to, left, right } => new(MultiplyNumber, to, left, 0).with(f64::from(right)),
        Op::DivideInt { to, left, right } => new(DivideNumber, to, left, 0).with(f64::from(right)),
        Op::RemainderInt { to, left, right: right @ 1.. } => {
            new(RemainderNumber, to, left, 0).dividing_by(right.into())
        }
        Op::Compare { op, to, left, right } => match op {
            BinaryOp::Equal | BinaryOp::NotEqual => new(Equal, to, left, right).at(op == BinaryOp::Equal),
            BinaryOp::Less | BinaryOp::GreaterEqual => new(Less, to, left, right).at(op == BinaryOp::Less),
            _ => new(Less, to, right, left).at(op == BinaryOp::Greater),
        },
        Op::Negate { to, from } => new(Negate, to, from, 0),
        Op::Not { to, from } => new(Not, to, from, 0),

        Op::Jump { .. } => new(Jump, 0, 0, 0),
        Op::JumpTruthy { when, value, .. } => new(JumpTruthy, when.into(), value, 0),
        Op::JumpEqual { when, left, right, .. } => new(JumpEqual, when.into(), left, right),
        Op::JumpEqualInt { when, left, right, .. } => {
            new(JumpEqualNumber, when.into(), left, 0).with(f64::from(right))
        }
        Op::JumpLess { when, left, right, .. } | Op::JumpGreater { when, left: right, right: left, .. } => {
            if when {
                new(JumpLess, 0, left, right)
            } else {
                new(JumpLessEqual, 0, right, left)
            }
        }
        Op::JumpLessEqual { when, left, right, .. }
        | Op::JumpGreaterEqual { when, left: right, right: left, .. } => {
            if when {
                new(JumpLessEqual, 0, left, right)
            } else {
                new(JumpLess, 0, right, left)
            }
        }
        Op::JumpLessInt { when, left, right, .. } => jump_if_below(when, left, right.into()),
        Op::JumpGreaterEqualInt { when, left, right, .. } => jump_if_below(!when, left, right.into()),
        Op::JumpLessEqualInt { when, left, right, .. } => {
            jump_if_below(when, left, f64::from(right).next_up())
        }
        Op::JumpGreaterInt { when, left, right, .. } => {
            jump_if_below(!when, left, f64::from(right).next_up())
        }
        Op::JumpInlinable { when: false, left, right, offset } => {
            let call = program.code[index + 1..][offset as usize..].iter().find_map(|&op| match op {
                Op::CallDirect { frame, entry } => {
                    Some((frame, starts_a_coroutine(program, entry).is_some()))
                }
                _ => None,
            });
            call.map_or(new(Jump, 0, 0, 0), |(frame, is_async)| {
                with_frame(new(GuardInlined, is_async.into(), left, right), frame)
            })
        }
        // The call is too far away to find. Making it is always right.
        Op::JumpInlinable { .. } => new(Nop, 0, 0, 0),
        Op::RangeStart { counter, .. } => new(JumpLessEqual, 0, counter + 1, counter),
        Op::RangeNext { counter, .. } => new(RangeNext, counter, 0, 0),
        Op::ItemNext { list, .. } => new(ItemNext, list, 0, 0),

        Op::Header { parameters, .. } => new(Rare, 0, parameters, 0),
        Op::Capture { outer, index, .. } => new(Rare, outer.into(), index, 0),
        Op::Closure { to, entry } => match next {
            Some(&Op::Capture { outer: false, index, count: 1 }) => new(ClosureOfOne, to, index, 1),
            Some(&Op::Capture { count: 2, .. }) => new(ClosureOfTwo, to, 0, 2),
            Some(&Op::Capture { count, .. }) => new(Closure, to, 0, count),
            _ => new(Rare, 0, 0, 0),
        }
        .with(Value::raw(entry.into())),
        Op::Function { to, entry } => new(Function, to, 0, 0).with(Value::raw(entry.into())),
        Op::Call { frame, arguments } => new(Call, frame, arguments, is_awaited(frame).into()),
        Op::CallDirect { frame, entry } => {
            let (distance, is_awaited) = (entry as isize - index as isize, is_awaited(frame).into());
            match starts_a_coroutine(program, entry) {
                Some(to) => new(CallAsync, frame, to, is_awaited).jumping(distance + 1),
                _ => new(CallDirect, frame, 0, is_awaited).jumping(distance),
            }
        }
        Op::Return { from } => new(Return, 0, from, 0),
        Op::ReturnNil => new(ReturnNil, 0, 0, 0),
        Op::Await { to, from, coroutine } => new(Await, to, from, coroutine).at(index as u32 + 1),
        Op::AsyncReturn { from, coroutine } => new(AsyncReturn, 0, from, coroutine),

        Op::NewList { to, capacity } => new(NewList, to, 0, 0).at(capacity),
        Op::NewRecord { to, capacity } => new(NewRecord, to, 0, 0).at(capacity),
        Op::Record { to, count } => new(RecordOf, to, 0, count),
        Op::Field { field, from } => new(Rare, 0, from, 0).at(field),
        Op::Len { to, from } => new(Len, to, from, 0),
        Op::Push { list, item } => new(Push, list, item, 0),
        Op::GetIndex { to, list, index } => new(GetIndex, to, list, index),
        Op::SetIndex { list, index, from } => new(SetIndex, list, from, index),
        Op::GetField { to, record, field } => new(GetField, to, record, 0).at(field),
        Op::SetField { record, field, from } => new(SetField, record, from, 0).at(field),

        Op::Builtin { builtin: Builtin::Deferred, to, .. } => new(Deferred, to, 0, 0).at(index as u32),
        Op::Builtin { builtin: Builtin::Shift, to, first, count: 1 } => new(Shift, to, first, 0),
        Op::Builtin { builtin: Builtin::Pop, to, first, count: 1 } => new(Pop, to, first, 0),
        Op::Builtin { builtin: Builtin::Floor, to, first, count: 1 } => new(Floor, to, first, 0),
        Op::Tick { callback } => new(Tick, 0, 0, callback),
        Op::Then { to, callback } => new(Then, to, 0, callback),
        Op::Link { link, to, promise, callback } => new(Link, to, promise, callback).at(role_of(link)),
        Op::Immediate { kept: false, callback, .. } => new(Immediate, 0, 0, callback),
        Op::Timeout { kept, to, delay, callback } => new(Timeout, to, delay, callback).at(kept),
        Op::Handle { op: HandleOp::Refresh, handle } => new(Refresh, 0, handle, 0),
        Op::Handle { op: HandleOp::Cancel, handle } => new(Cancel, 0, handle, 0),

        Op::Halt => new(Halt, 0, 0, 0),
        Op::NextTick => new(NextTick, 0, 0, 0),
        Op::NextJob => new(NextJob, 0, 0, 0),
        Op::ReactionDone => new(ReactionDone, 0, 0, 0),
        _ => new(Rare, 0, 0, 0),
    };
    match (op, op.offset()) {
        (_, Some(offset)) => lowered.jumping(offset as isize),
        (Op::Call { frame, .. } | Op::CallDirect { frame, .. }, _) => with_frame(lowered, frame),
        // A return finds its frame by the instruction that made the call, which for a callback is any of these.
        _ if index < prelude::LENGTH as usize => with_frame(lowered, CALLBACK_FRAME),
        _ => lowered,
    }
}

fn with_frame(call: Instruction, frame: Register) -> Instruction {
    call.with(Value::raw(u64::from(frame) * size_of::<Value>() as u64))
}

/// The register, if the function starts by making one nil, as each `async fn` does.
fn starts_a_coroutine(program: &Program, entry: u32) -> Option<Register> {
    if let Op::LoadNil { to } = *program.code.get(entry as usize + 1)? { Some(to) } else { None }
}

/// NaN takes the slow path, so a number that is not below `bound` is above the one before it.
fn jump_if_below(when: bool, left: Register, bound: f64) -> Instruction {
    match when {
        true => Instruction::new(Opcode::JumpBelow, 0, left, 0).with(bound),
        false => Instruction::new(Opcode::JumpAbove, 0, left, 0).with(bound.next_down()),
    }
}
