//! The instructions. Each takes eight bytes and works on the registers of its frame.
//!
//! Register 0 holds the function being run and receives its result, register 1 says where to
//! return, and parameters start at register 2. A jump's offset counts from the next instruction.

use crate::el::builtin::{Builtin, ProcessEventName, StreamEventName};
use crate::el::syntax::ast::{BinaryOp, Form, HandleOp, Link};

pub(crate) type Register = u16;

pub(crate) const FIRST_PARAMETER: Register = 2;

/// The most fields that an [`Op::Record`] has, and that are searched one by one.
pub(crate) const FEW_FIELDS: usize = 8;

/// The registers of an `Iterate`, counted from its `state`. The built-in's arguments come first.
pub(crate) mod iteration {
    use super::Register;

    pub const LIST: Register = 0;
    pub const FUNCTION: Register = 1;
    /// What has been gathered so far.
    pub const TOTAL: Register = 2;
    /// Nil before the first round. The registers from here to the frame are the VM's own.
    pub const INDEX: Register = 3;
    /// Of the call, which has two arguments.
    pub const FRAME: Register = 8;
    pub const REGISTERS: Register = FRAME + 4;
}

#[rustfmt::skip]
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(u8)]
pub(crate) enum Op {
    Move { to: Register, from: Register },
    LoadNil { to: Register },
    LoadBool { value: bool, to: Register },
    LoadInt { to: Register, value: i32 },
    LoadConstant { to: Register, constant: u32 },

    /// Globals and cells refuse to be read or set before they are initialised.
    GetGlobal { to: Register, global: u32 },
    SetGlobal { from: Register, global: u32 },
    InitGlobal { from: Register, global: u32 },
    /// A cell holds a variable that closures share.
    NewCell { reassigned: bool, to: Register },
    InitCell { cell: Register, from: Register },
    GetCell { to: Register, cell: Register },
    SetCell { cell: Register, from: Register },
    GetCapture { to: Register, capture: u16 },
    GetCapturedCell { to: Register, capture: u16 },
    SetCapturedCell { capture: u16, from: Register },

    /// Each is a shortcut for the three instructions after it, which it skips if it has two numbers.
    AddToGlobal { right: Register, global: u32 },
    AddIntToGlobal { right: i16, global: u32 },
    AddToCapturedCell { right: Register, capture: u16 },
    AddIntToCapturedCell { right: i16, capture: u16 },

    Add { to: Register, left: Register, right: Register },
    Subtract { to: Register, left: Register, right: Register },
    Multiply { to: Register, left: Register, right: Register },
    Divide { to: Register, left: Register, right: Register },
    Remainder { to: Register, left: Register, right: Register },
    AddInt { to: Register, left: Register, right: i16 },
    SubtractInt { to: Register, left: Register, right: i16 },
    MultiplyInt { to: Register, left: Register, right: i16 },
    DivideInt { to: Register, left: Register, right: i16 },
    RemainderInt { to: Register, left: Register, right: i16 },
    Compare { op: BinaryOp, to: Register, left: Register, right: Register },
    Negate { to: Register, from: Register },
    Not { to: Register, from: Register },

    Jump { offset: i32 },
    /// Each of these jumps if its test comes out as `when`.
    JumpTruthy { when: bool, value: Register, offset: i32 },
    JumpEqual { when: bool, left: Register, right: Register, offset: i16 },
    JumpLess { when: bool, left: Register, right: Register, offset: i16 },
    JumpLessEqual { when: bool, left: Register, right: Register, offset: i16 },
    JumpGreater { when: bool, left: Register, right: Register, offset: i16 },
    JumpGreaterEqual { when: bool, left: Register, right: Register, offset: i16 },
    /// Tests that both are numbers, and that the call which stands in otherwise would have nothing else to do.
    JumpInlinable { when: bool, left: Register, right: Register, offset: i16 },
    JumpEqualInt { when: bool, left: Register, right: i16, offset: i16 },
    JumpLessInt { when: bool, left: Register, right: i16, offset: i16 },
    JumpLessEqualInt { when: bool, left: Register, right: i16, offset: i16 },
    JumpGreaterInt { when: bool, left: Register, right: i16, offset: i16 },
    JumpGreaterEqualInt { when: bool, left: Register, right: i16, offset: i16 },
    /// The range's end is in the register after `counter`. Jumps if the range is empty.
    RangeStart { counter: Register, offset: i32 },
    /// Counts one up, and jumps unless that reaches the end.
    RangeNext { counter: Register, offset: i32 },
    /// An index and the item follow `list`. Loads the next item and jumps, if there is one.
    ItemNext { list: Register, offset: i32 },

    /// Starts every function and is never run.
    Header { parameters: u16, registers: u16 },
    /// Makes a closure. Its `Capture`s follow.
    Closure { to: Register, entry: u32 },
    /// A register, or a capture of the enclosing closure. `count` is how many the closure has.
    Capture { outer: bool, index: u16, count: u16 },
    /// Makes a closure that captures nothing.
    Function { to: Register, entry: u32 },
    /// The new frame starts at `frame`, where the function is.
    Call { frame: Register, arguments: u16 },
    /// Calls a function that is known, captures nothing and gets all its arguments.
    CallDirect { frame: Register, entry: u32 },
    Builtin { builtin: Builtin, to: Register, first: Register, count: u16 },
    /// One round of a built-in that calls back, in the registers that [`iteration`] names. Sets up a call and
    /// jumps to it, or leaves the result in `state`.
    Iterate { builtin: Builtin, state: Register, offset: i32 },
    Return { from: Register },
    ReturnNil,

    /// A handler gets the thrown value, and in the next register where it was thrown.
    Throw { from: Register },
    Rethrow { caught: Register },
    /// Runs a `finally` block, which comes back through `link`.
    EnterFinally { link: Register, offset: i32 },
    LeaveFinally { link: Register },

    /// Every register below `to` is kept. `coroutine` holds nil until the first `Await`.
    Await { to: Register, from: Register, coroutine: Register },
    AsyncReturn { from: Register, coroutine: Register },
    AsyncThrow { caught: Register, coroutine: Register },
    /// Notes that a main script that awaits has come to its end, with that value.
    EndMain { from: Register },

    NewList { to: Register, capacity: u32 },
    NewRecord { to: Register, capacity: u32 },
    /// Makes a small record at once. Its `Field`s follow, with names that differ and are not `then`.
    Record { to: Register, count: u16 },
    Field { field: u16, from: Register },
    Len { to: Register, from: Register },
    /// Makes a list that has each key and then its value, for a `for` with two names.
    Entries { to: Register, from: Register },
    Push { list: Register, item: Register },
    GetIndex { to: Register, list: Register, index: Register },
    SetIndex { list: Register, index: Register, from: Register },
    GetField { to: Register, record: Register, field: u16 },
    SetField { record: Register, field: u16, from: Register },

    Log { first: Register, count: u16 },
    Tick { callback: Register },
    Then { to: Register, callback: Register },
    Link { link: Link, to: Register, promise: Register, callback: Register },
    /// These two make a handle only if it is `kept`.
    Immediate { kept: bool, to: Register, callback: Register },
    Timeout { kept: bool, to: Register, delay: Register, callback: Register },
    Interval { kept: bool, to: Register, delay: Register, callback: Register },
    /// The block is at `first`, then the `catch` block or nil, then the arguments.
    Request { form: Form, to: Register, first: Register, arguments: u16 },
    Handle { op: HandleOp, handle: Register },
    Busy { ms: Register },
    Listen { event: ProcessEventName, listener: Register },
    ListenTo { event: StreamEventName, emitter: Register, listener: Register },

    /// Only plain bytecode has it. It keeps the VM from running two instructions as one.
    Nop,

    /// The rest stand only in the prelude, where callbacks return to.
    Halt,
    NextTick,
    NextJob,
    ReactionDone,
    ReactionThrew,
    FinallyDone,
    ThenableThrew,
}

impl Op {
    /// Points a jump at `to` instructions after the next one. Gives false if that is too far.
    pub fn set_offset(&mut self, to: i32) -> bool {
        if let Some((_, offset)) = self.short_jump() {
            return i16::try_from(to).map(|to| *offset = to).is_ok();
        }
        self.long_jump().map(|offset| *offset = to).is_some()
    }

    pub fn offset(mut self) -> Option<i32> {
        let short = self.short_jump().map(|(_, offset)| i32::from(*offset));
        short.or_else(|| self.long_jump().copied())
    }

    /// The `when` and `offset` of a jump that shares its eight bytes with a comparison.
    pub fn short_jump(&mut self) -> Option<(&mut bool, &mut i16)> {
        match self {
            Self::JumpEqual { when, offset, .. }
            | Self::JumpLess { when, offset, .. }
            | Self::JumpLessEqual { when, offset, .. }
            | Self::JumpGreater { when, offset, .. }
            | Self::JumpGreaterEqual { when, offset, .. }
            | Self::JumpInlinable { when, offset, .. }
            | Self::JumpEqualInt { when, offset, .. }
            | Self::JumpLessInt { when, offset, .. }
            | Self::JumpLessEqualInt { when, offset, .. }
            | Self::JumpGreaterInt { when, offset, .. }
            | Self::JumpGreaterEqualInt { when, offset, .. } => Some((when, offset)),
            _ => None,
        }
    }

    fn long_jump(&mut self) -> Option<&mut i32> {
        match self {
            Self::Jump { offset }
            | Self::JumpTruthy { offset, .. }
            | Self::RangeStart { offset, .. }
            | Self::RangeNext { offset, .. }
            | Self::ItemNext { offset, .. }
            | Self::Iterate { offset, .. }
            | Self::EnterFinally { offset, .. } => Some(offset),
            _ => None,
        }
    }
}

const _: () = assert!(size_of::<Op>() == 8);
