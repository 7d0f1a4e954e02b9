//! The registers of all calls in progress, and the cursor that runs over code and registers.
//!
//! Invariant: a cursor's frame starts at or below `limit`, with room for any function's registers
//! above that. The compiler emits only registers below that count, and jumps within their function.
//! An index of an instruction comes from the compiler or from `index_of`.
//! Growing the stack or loading more code replaces the one cursor in use.

#![allow(unsafe_code)]

use std::sync::Arc;

use super::value::Value;
use crate::bytecode::{CALLBACK_FRAME, Op, Program, Register};

/// A handler writes two registers, which its function may not otherwise use.
const SLACK: usize = 4;
const LINK: Register = 1;
/// A link is the distance to the caller's frame, above the address to return to.
const DISTANCE_SHIFT: u32 = 48;

#[derive(Debug, Clone, Copy)]
pub(super) struct Cursor {
    /// The instruction before the next. The one being run and the cursor then share a machine register.
    last: *const Op,
    frame: *mut Value,
}

impl Cursor {
    /// Gives the next instruction and moves past it.
    #[inline(always)]
    pub fn fetch<'a>(&mut self) -> &'a Op {
        self.jump(1);
        // SAFETY: no function runs past its end, and code does not change while it runs.
        unsafe { &*self.last }
    }

    /// The next instruction. There is one after any that does not leave its function.
    #[inline(always)]
    pub fn peek<'a>(mut self) -> &'a Op {
        self.fetch()
    }

    /// Runs the next instruction if it is a `Move`, which is cheaper than dispatching it.
    #[inline(always)]
    pub fn run_if_move(&mut self) {
        if let Op::Move { to, from } = *self.peek() {
            self.jump(1);
            self.set(to, self.get(from));
        }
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
        let link = self.get(LINK).bits();
        Self {
            last: std::ptr::with_exposed_provenance((link & ((1 << DISTANCE_SHIFT) - 1)) as usize),
            frame: self.frame.wrapping_sub((link >> DISTANCE_SHIFT) as usize),
        }
    }

    /// Whether this frame's result goes to that register of `caller`.
    #[inline(always)]
    pub fn is_result_in(self, caller: Self, register: Register) -> bool {
        caller.frame.wrapping_add(register.into()) == self.frame
    }

    #[inline(always)]
    pub fn return_value(self, value: Value) -> Self {
        self.set(0_usize, value);
        self.caller()
    }

    #[inline(always)]
    fn called(self, frame: Register, last: *const Op) -> Self {
        let callee = Self { last, frame: self.frame.wrapping_add(frame.into()) };
        let link = u64::from(frame) << DISTANCE_SHIFT | self.last.expose_provenance() as u64;
        callee.set(LINK, Value::raw(link));
        callee
    }
}

pub(super) struct Stack {
    /// One place before the first instruction.
    code: *const Op,
    bottom: *mut Value,
    /// No frame has started above this since the last collection.
    limit: *mut Value,
    values: Vec<Value>,
    /// How far above its start a frame may reach.
    reach: usize,
    /// Keeps `code` alive.
    program: Arc<Program>,
}

impl Stack {
    pub fn new(program: Arc<Program>) -> Self {
        let reach = usize::from(program.max_registers) + SLACK;
        let (code, nowhere) = (program.code.as_ptr().wrapping_sub(1), std::ptr::null_mut());
        let mut stack = Self { code, bottom: nowhere, limit: nowhere, values: Vec::new(), reach, program };
        stack.set_limit(CALLBACK_FRAME.into());
        stack
    }

    #[inline(always)]
    fn before(&self, index: u32) -> *const Op {
        debug_assert!((index as usize) < self.program.code.len());
        self.code.wrapping_add(index as usize)
    }

    /// The instruction that `at` will run next.
    #[inline(always)]
    pub fn index_of(&self, at: Cursor) -> u32 {
        ((at.last.addr() - self.code.addr()) / size_of::<Op>()) as u32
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

    /// Starts a callback's frame, which returns to a place in the prelude.
    #[inline(always)]
    pub fn enter(&self, start: u32, return_to: u32) -> Cursor {
        self.prelude(return_to).called(CALLBACK_FRAME, self.before(start))
    }

    /// `None` if the stack must grow first.
    #[inline(always)]
    pub fn call(&self, at: Cursor, frame: Register, start: u32) -> Option<Cursor> {
        (at.frame.wrapping_add(frame.into()) <= self.limit).then(|| at.called(frame, self.before(start)))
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
