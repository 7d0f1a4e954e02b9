//! An instruction as the VM runs it: its operands decoded, and its handler chosen.

use std::sync::atomic::AtomicU32;

use super::opcodes::Opcode;
use crate::el::bytecode::Register;
use crate::el::vm::Vm;
use crate::el::vm::stack::Cursor;
use crate::el::vm::value::Value;

/// Takes the cursor at its instruction and the steps until the next checkpoint, so all stay in machine registers.
pub(super) type Handler = fn(&mut Vm, Cursor, i64) -> Cursor;

#[derive(Debug)]
pub(in crate::el::vm) struct Instruction {
    pub(super) handler: Handler,
    /// A constant operand, the entry of a closure's function, or a call's `frame_offset`.
    pub(super) value: Value,
    /// How far a jump or a call goes, in bytes. Or a whole number, such as that of a global or a field.
    pub offset: i32,
    pub to: Register,
    pub left: Register,
    pub right: Register,
    pub(super) opcode: Opcode,
    /// Where it last found its field. It is checked before use, so threads may share it.
    pub(super) cache: AtomicU32,
}

const _: () = assert!(size_of::<Instruction>() <= 32);

impl Instruction {
    /// For a call, how many bytes above the caller's frame the new one starts.
    #[inline(always)]
    pub fn frame_offset(&self) -> usize {
        self.value.bits() as usize
    }

    #[inline(always)]
    pub(super) fn index(&self) -> usize {
        self.offset as u32 as usize
    }
}
