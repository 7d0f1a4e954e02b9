//! The registers of all calls in progress, and the cursor that runs over code and registers.
//!
//! Invariant: a cursor's frame starts at or below `limit`, with room for any function's registers
//! above that. [`Code`] is verified: it has only registers below that count, and jumps within their function.
//! An index of an instruction comes from such code or from `index_of`.
//! Growing the stack or loading more code replaces the one cursor in use.

#![allow(unsafe_code)]

use std::cell::Cell;

use super::dispatch::{Code, Instruction};
use super::value::Value;
use crate::el::bytecode::{CALLBACK_FRAME, Register, SPARE_REGISTERS};

/// Holds the address of the instruction that made the call, which knows how far back the caller's frame is.
const LINK: Register = 1;

#[derive(Debug, Clone, Copy)]
pub(super) struct Cursor {
    /// The instruction before the next. The one being run and the cursor then share a machine register.
    last: *const Instruction,
    frame: *mut Value,
}

impl Cursor {
    /// The instruction before the next.
    #[inline(always)]
    pub fn current<'a>(self) -> &'a Instruction {
        // SAFETY: no function runs past its end, and code does not change while it runs.
        unsafe { &*self.last }
    }

    /// Gives the next instruction and moves past it.
    #[inline(always)]
    pub fn fetch<'a>(&mut self) -> &'a Instruction {
        self.jump(1);
        self.current()
    }

    /// The next instruction. There is one after any that does not leave its function.
    #[inline(always)]
    pub fn peek<'a>(mut self) -> &'a Instruction {
        self.fetch()
    }

    /// Where the current instruction jumps to.
    #[inline(always)]
    pub fn follow(self) -> Self {
        Self { last: self.last.wrapping_byte_offset(self.current().offset as isize), ..self }
    }

    #[inline(always)]
    pub fn jump(&mut self, offset: i32) {
        self.last = self.last.wrapping_offset(offset as isize);
    }

    #[inline(always)]
    pub fn get(self, register: impl Into<usize>) -> Value {
        // SAFETY: see the invariant.
        unsafe { self.frame.add(register.into()).read() }
    }

    #[inline(always)]
    pub fn set(self, register: impl Into<usize>, value: impl Into<Value>) {
        // SAFETY: see the invariant.
        unsafe { self.frame.add(register.into()).write(value.into()) }
    }

    /// For copying a few registers. A loop of plain reads would become a call to `memcpy`.
    #[inline(always)]
    pub fn get_singly(self, register: usize) -> Value {
        // SAFETY: see the invariant.
        unsafe { self.frame.add(register).read_volatile() }
    }

    #[inline(always)]
    pub fn set_singly(self, register: usize, value: Value) {
        // SAFETY: see the invariant.
        unsafe { self.frame.add(register).write_volatile(value) }
    }

    /// Where the running function returns to. In the prelude there is no such place.
    #[inline(always)]
    pub fn caller(self) -> Self {
        let call = Self { last: std::ptr::with_exposed_provenance(self.get(LINK).bits() as usize), ..self };
        Self { frame: self.frame.wrapping_byte_sub(call.current().frame_offset()), ..call }
    }

    #[inline(always)]
    pub fn return_value(self, value: Value) -> Self {
        let caller = self.caller();
        self.set(0_usize, value);
        caller
    }

    #[inline(always)]
    fn called(self, frame: *mut Value, last: *const Instruction) -> Self {
        let callee = Self { last, frame };
        callee.set(LINK, Value::raw(self.last.expose_provenance() as u64));
        callee
    }
}

pub(super) struct Stack {
    /// One place before the first instruction.
    code: *const Instruction,
    bottom: *mut Value,
    /// The instruction after which the latest callback started, and its address.
    entered: Cell<(u32, *const Instruction)>,
    /// No frame has started above this since the last collection.
    limit: *mut Value,
    values: Vec<Value>,
    /// How far above its start a frame may reach.
    reach: usize,
    /// Keeps `code` alive.
    program: Code,
}

impl Stack {
    pub fn new(program: Code) -> Self {
        let reach = usize::from(program.max_registers) + SPARE_REGISTERS;
        let (code, nowhere) = (program.instructions().as_ptr().wrapping_sub(1), std::ptr::null_mut());
        let mut stack = Self {
            code,
            entered: Cell::new((0, code.wrapping_add(1))),
            bottom: nowhere,
            limit: nowhere,
            values: Vec::new(),
            reach,
            program,
        };
        stack.set_limit(CALLBACK_FRAME.into());
        stack
    }

    #[inline(always)]
    fn before(&self, index: u32) -> *const Instruction {
        debug_assert!((index as usize) < self.program.code.len());
        self.code.wrapping_add(index as usize)
    }

    /// The instruction that `at` will run next.
    #[inline(always)]
    pub fn index_of(&self, at: Cursor) -> u32 {
        ((at.last.addr() - self.code.addr()) / size_of::<Instruction>()) as u32
    }

    #[inline(always)]
    pub fn go_to(&self, at: Cursor, index: u32) -> Cursor {
        Cursor { last: self.before(index), frame: at.frame }
    }

    /// A place in the prelude, below every call.
    #[inline(always)]
    pub fn prelude(&self, index: u32) -> Cursor {
        Cursor { last: self.before(index), frame: self.bottom }
    }

    /// Starts a callback's frame after the instruction `last`. It returns to a place in the prelude.
    #[inline(always)]
    pub fn enter(&self, last: u32, return_to: u32) -> Cursor {
        // Callbacks mostly come in runs of one block. Behind this branch, the processor can decode the block's
        // operands while it still waits for `last`, which is the end of a long chain of loads.
        let (latest, mut address) = self.entered.get();
        if last != latest {
            address = self.before(last).wrapping_add(1);
            self.entered.set((last, address));
        }
        self.prelude(return_to).called(self.bottom.wrapping_add(CALLBACK_FRAME.into()), address)
    }

    /// Whether the running function was entered to return to that place in the prelude.
    #[inline(always)]
    pub fn returns_to(&self, at: Cursor, place: u32) -> bool {
        at.get(LINK).bits() as usize == self.before(place).addr()
    }

    /// Makes the call that `at` has just passed. `None` if the stack must grow first.
    #[inline(always)]
    pub fn call(&self, at: Cursor, start: u32) -> Option<Cursor> {
        self.call_before(at, self.before(start))
    }

    #[inline(always)]
    pub fn call_direct(&self, at: Cursor) -> Option<Cursor> {
        self.call_before(at, at.follow().last)
    }

    #[inline(always)]
    pub fn has_room_for_call(&self, at: Cursor) -> bool {
        at.frame.wrapping_byte_add(at.current().frame_offset()) <= self.limit
    }

    #[inline(always)]
    fn call_before(&self, at: Cursor, last: *const Instruction) -> Option<Cursor> {
        let frame = at.frame.wrapping_byte_add(at.current().frame_offset());
        if self.has_room_for_call(at) { Some(at.called(frame, last)) } else { None }
    }

    /// `at`, then where each call in progress returns to. The last is in the prelude.
    pub fn frames(&self, at: Cursor) -> impl Iterator<Item = Cursor> {
        std::iter::successors(Some(at), |at| (at.frame != self.bottom).then(|| at.caller()))
    }

    fn height(&self, frame: *mut Value) -> usize {
        (frame.addr() - self.bottom.addr()) / size_of::<Value>()
    }

    /// Makes room for a call, unless that would be more than `max_depth` calls.
    pub fn grow(&mut self, at: Cursor, frame: Register, max_depth: usize) -> Option<Cursor> {
        let height = self.height(at.frame);
        // The callback or the main script is no call, and nor is the prelude.
        let calls_left = (max_depth + 1).checked_sub(self.frames(at).count())?;
        // A frame takes two registers at least. Counting frames is slow, so deep stacks may overshoot a little.
        let step = (2 * calls_left).max(height / 256).min(height.max(256));
        self.set_limit(height + usize::from(frame) + step);
        Some(Cursor { last: at.last, frame: self.bottom.wrapping_add(height) })
    }

    fn set_limit(&mut self, height: usize) {
        self.values.resize(height + self.reach, Value::NIL);
        self.bottom = self.values.as_mut_ptr();
        self.limit = self.bottom.wrapping_add(height);
    }

    /// Drops what finished calls have left behind, and visits the rest.
    pub fn visit(&mut self, at: Cursor, visit: impl FnMut(Value)) {
        self.set_limit(self.height(at.frame).max(CALLBACK_FRAME.into()));
        self.values.iter().copied().for_each(visit);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.values[..])
    }
}
