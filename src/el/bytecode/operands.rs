//! What each instruction reads, writes and takes for granted, for the verifier.

use super::verify::Type;
use super::{Op, Register, iteration};

const CELL: &[Type] = &[Type::Cell];
const BLOCK: &[Type] = &[Type::Closure];
const BLOCK_OR_NIL: &[Type] = &[Type::Closure, Type::Nil];
const COROUTINE: &[Type] = &[Type::Nil];

#[derive(Default)]
pub(super) struct Operands {
    /// One more than the highest register that it touches.
    pub register_count: usize,
    pub written: Option<Register>,
    /// How many after that one are written too. A call, and an `await`, keep nothing above it.
    pub also_written: Register,
    pub writes_all_above: bool,
    pub needs: [Option<(Register, &'static [Type])>; 2],
    /// With whether it must be a cell.
    pub capture: Option<(u16, bool)>,
    pub offset: Option<i32>,
    pub falls_through: bool,
}

impl Operands {
    /// `None` for a header, and for what stands only in the prelude.
    pub fn of(op: Op) -> Option<Self> {
        let own = Self { offset: op.offset(), falls_through: true, ..Self::default() };
        Some(match op {
            Op::LoadNil { to }
            | Op::LoadBool { to, .. }
            | Op::LoadInt { to, .. }
            | Op::LoadConstant { to, .. }
            | Op::GetGlobal { to, .. }
            | Op::NewCell { to, .. }
            | Op::Closure { to, .. }
            | Op::Function { to, .. }
            | Op::NewList { to, .. }
            | Op::Record { to, .. }
            | Op::NewRecord { to, .. } => own.writes(to),
            Op::Move { to, from }
            | Op::Negate { to, from }
            | Op::Not { to, from }
            | Op::Len { to, from }
            | Op::Entries { to, from }
            | Op::AddInt { to, left: from, .. }
            | Op::SubtractInt { to, left: from, .. }
            | Op::MultiplyInt { to, left: from, .. }
            | Op::DivideInt { to, left: from, .. }
            | Op::RemainderInt { to, left: from, .. }
            | Op::GetField { to, record: from, .. } => own.reads(from).writes(to),
            Op::Add { to, left, right }
            | Op::Subtract { to, left, right }
            | Op::Multiply { to, left, right }
            | Op::Divide { to, left, right }
            | Op::Remainder { to, left, right }
            | Op::Compare { to, left, right, .. }
            | Op::GetIndex { to, list: left, index: right } => own.reads(left).reads(right).writes(to),
            Op::SetGlobal { from, .. }
            | Op::InitGlobal { from, .. }
            | Op::EndMain { from }
            | Op::Busy { ms: from }
            | Op::Field { from, .. }
            | Op::Handle { handle: from, .. }
            | Op::Capture { outer: false, index: from, .. }
            | Op::JumpTruthy { value: from, .. }
            | Op::JumpEqualInt { left: from, .. }
            | Op::JumpLessInt { left: from, .. }
            | Op::JumpLessEqualInt { left: from, .. }
            | Op::JumpGreaterInt { left: from, .. }
            | Op::JumpGreaterEqualInt { left: from, .. } => own.reads(from),
            Op::JumpEqual { left, right, .. }
            | Op::JumpLess { left, right, .. }
            | Op::JumpLessEqual { left, right, .. }
            | Op::JumpGreater { left, right, .. }
            | Op::JumpGreaterEqual { left, right, .. }
            | Op::JumpInlinable { left, right, .. }
            | Op::Push { list: left, item: right }
            | Op::SetField { record: left, from: right, .. } => own.reads(left).reads(right),
            Op::SetIndex { list, index, from } => own.reads(list).reads(index).reads(from),

            Op::InitCell { cell, from } | Op::SetCell { cell, from } => own.needs(cell, CELL).reads(from),
            Op::GetCell { to, cell } => own.needs(cell, CELL).writes(to),
            Op::Capture { outer: true, index, .. } => own.uses_capture(index, false),
            Op::GetCapture { to, capture } => own.uses_capture(capture, false).writes(to),
            Op::GetCapturedCell { to, capture } => own.uses_capture(capture, true).writes(to),
            Op::SetCapturedCell { capture, from } => own.uses_capture(capture, true).reads(from),
            Op::AddToGlobal { right, .. } => own.reads(right).may_skip(3),
            Op::AddIntToGlobal { .. } => own.may_skip(3),
            Op::AddToCapturedCell { right, capture } => {
                own.uses_capture(capture, true).reads(right).may_skip(3)
            }
            Op::AddIntToCapturedCell { capture, .. } => own.uses_capture(capture, true).may_skip(3),

            Op::Nop => own,
            Op::Jump { .. } => own.leaves(),
            Op::RangeStart { counter, .. } => own.reads_many(counter, 2),
            Op::RangeNext { counter, .. } => own.reads_many(counter, 2).writes(counter),
            Op::ItemNext { list, .. } => Self { also_written: 2, ..own.reads_many(list, 3).writes(list) },
            Op::Call { frame, arguments } => {
                own.reads_many(frame, 2 + usize::from(arguments)).keeps_only_below(frame)
            }
            Op::CallDirect { frame, .. } => own.reads_many(frame, 2).keeps_only_below(frame),
            Op::Builtin { to, first, count, .. } => own.reads_many(first, count.into()).writes(to),
            Op::Iterate { state, .. } => {
                own.reads_many(state, iteration::REGISTERS.into()).keeps_only_below(state)
            }
            Op::Return { from } | Op::Throw { from } => own.reads(from).leaves(),
            Op::ReturnNil => own.leaves(),
            Op::Rethrow { caught } => own.reads_many(caught, 2).leaves(),
            Op::EnterFinally { link, .. } => own.writes(link).leaves(),
            Op::LeaveFinally { link } => own.reads(link).leaves(),
            // Its coroutine is saved with the rest, and must hold nothing else meanwhile.
            Op::Await { to, coroutine, .. } if to <= coroutine || coroutine < 2 => return None,
            Op::Await { to, from, coroutine } => {
                own.needs(coroutine, COROUTINE).reads(from).keeps_only_below(to)
            }
            Op::AsyncReturn { from, coroutine } => own.needs(coroutine, COROUTINE).reads(from).leaves(),
            Op::AsyncThrow { caught, coroutine } => {
                own.needs(coroutine, COROUTINE).reads_many(caught, 2).leaves()
            }

            Op::Log { first, count } => own.reads_many(first, count.into()),
            Op::Tick { callback } | Op::Listen { listener: callback, .. } => own.needs(callback, BLOCK),
            Op::ListenTo { emitter, listener, .. } => own.reads(emitter).needs(listener, BLOCK),
            Op::Then { to, callback } | Op::Immediate { to, callback, .. } => {
                own.needs(callback, BLOCK).writes(to)
            }
            Op::Link { to, promise: from, callback, .. }
            | Op::Timeout { to, delay: from, callback, .. }
            | Op::Interval { to, delay: from, callback, .. } => {
                own.reads(from).needs(callback, BLOCK).writes(to)
            }
            Op::Request { to, first, arguments, .. } => {
                let blocks = own.needs(first, BLOCK).needs(first.checked_add(1)?, BLOCK_OR_NIL);
                blocks.reads_many(first, 2 + usize::from(arguments)).writes(to)
            }

            Op::Header { .. }
            | Op::Halt
            | Op::NextTick
            | Op::NextJob
            | Op::ReactionDone
            | Op::ReactionThrew
            | Op::FinallyDone
            | Op::ThenableThrew => return None,
        })
    }

    fn reads(self, register: Register) -> Self {
        self.reads_many(register, 1)
    }

    fn reads_many(self, first: Register, count: usize) -> Self {
        Self { register_count: self.register_count.max(usize::from(first) + count), ..self }
    }

    fn writes(self, register: Register) -> Self {
        Self { written: Some(register), ..self.reads(register) }
    }

    fn keeps_only_below(self, register: Register) -> Self {
        Self { writes_all_above: true, ..self.writes(register) }
    }

    fn needs(self, register: Register, allowed: &'static [Type]) -> Self {
        Self { needs: [Some((register, allowed)), self.needs[0]], ..self.reads(register) }
    }

    fn uses_capture(self, index: u16, is_cell: bool) -> Self {
        Self { capture: Some((index, is_cell)), ..self }
    }

    fn may_skip(self, count: i32) -> Self {
        Self { offset: Some(count), ..self }
    }

    fn leaves(self) -> Self {
        Self { falls_through: false, ..self }
    }
}
