//! The instructions that are rare or slow, and the uncommon cases of the others.

use super::Vm;
use super::heap::Kind;
use super::promise::{SUBJECT, Settlement};
use super::stack::Cursor;
use super::value::{Tag, Value};
use crate::el::builtin::Builtin;
use crate::el::bytecode::{CALLBACK_FRAME, FIRST_PARAMETER, Field, Op, Register, prelude};
use crate::el::syntax::ast::BinaryOp;
use crate::event_loop::process::{Flow, Stop};

/// The arguments of a call, where they lie in the caller's frame.
#[derive(Clone, Copy)]
pub(super) struct Arguments {
    pub at: Cursor,
    first: Register,
    count: u16,
}

impl Arguments {
    /// A missing one is nil.
    #[inline]
    pub fn get(self, index: u16) -> Value {
        if index < self.count { self.at.get(self.first + index) } else { Value::NIL }
    }

    pub fn all(self) -> impl Iterator<Item = Value> {
        (0..self.count).map(move |index| self.get(index))
    }
}

impl Vm {
    /// Runs the instruction before `at`. Gives `None` if the callback ends, for the reason in `stopped`.
    #[inline(always)]
    pub(super) fn perform(&mut self, at: Cursor) -> Option<Cursor> {
        self.site = self.stack.index_of(at) - 1;
        let next = self.perform_op(at).or_else(|stop| self.unwind(at, stop));
        let next = next.and_then(|at| if self.heap.due { self.collect(at).map(|()| at) } else { Ok(at) });
        next.map_err(|stop| self.stopped = stop).ok()
    }

    #[inline(always)]
    fn perform_op(&mut self, mut at: Cursor) -> Flow<Cursor> {
        let op = self.program.code[self.site as usize];
        let arguments = move |first: Register, count: u16| Arguments { at, first, count };
        match op {
            Op::InitGlobal { from, global } => self.globals[global as usize] = at.get(from),
            Op::GetGlobal { .. }
            | Op::SetGlobal { .. }
            | Op::GetCell { .. }
            | Op::SetCell { .. }
            | Op::GetCapturedCell { .. }
            | Op::SetCapturedCell { .. } => {
                let name = self.program.sources.text(self.program.spans[self.site as usize]);
                return Err(
                    self.fail("ReferenceError", &format!("Cannot access '{name}' before initialization"))
                );
            }
            Op::Negate { to, from } => at.set(to, self.negate(at.get(from))?),
            Op::RangeStart { counter, offset } => {
                self.number_for("..", at.get(counter))?;
                self.number_for("..", at.get(counter + 1))?;
                at.jump(offset);
            }
            Op::ItemNext { list, .. } => return Err(self.needs("for", "a list", at.get(list))),

            Op::Call { frame, arguments: count } if !at.get(frame).is(Tag::Closure) => {
                at.set(frame, self.call_other(at.get(frame), arguments(frame + FIRST_PARAMETER, count))?);
            }
            Op::Call { frame, .. } | Op::CallDirect { frame, .. } => return self.grow_stack(at, frame),
            Op::Builtin { builtin, to, first, count } => {
                at.set(to, self.call_builtin(builtin, arguments(first, count))?)
            }
            Op::Iterate { builtin, state, offset } => {
                if self.iterate(builtin, at, state)? {
                    at.jump(offset);
                }
                // A built-in that it calls has no checkpoint of its own.
                self.fuel -= 1;
                if self.fuel < 0 {
                    return self.checkpoint(at);
                }
            }
            Op::EndMain { from } => (self.result, self.process.main_is_unsettled) = (at.get(from), false),

            Op::Throw { from } => return Err(self.throw(at.get(from), self.site)),
            Op::Rethrow { caught } => {
                return Err(self.throw(at.get(caught), at.get(caught + 1).bits() as u32));
            }
            Op::EnterFinally { link, offset } => {
                at.set(link, Value::raw(u64::from(self.site) + 1));
                at.jump(offset);
            }
            Op::LeaveFinally { link } => return Ok(self.stack.go_to(at, at.get(link).bits() as u32)),
            Op::AsyncThrow { caught, coroutine } => {
                return Ok(self.finish_async(at, coroutine, rejection(at, caught)));
            }

            Op::Len { to, from } => at.set(to, self.call_builtin(Builtin::Len, arguments(from, 1))?),
            Op::Entries { to, from } => at.set(to, self.entries_to_visit(at.get(from))?),
            Op::Push { list, item } => _ = self.push(at.get(list), at.get(item))?,
            Op::GetIndex { to, list, index } => at.set(to, self.get_index(at.get(list), at.get(index))?),
            Op::SetIndex { list, index, from } => {
                self.set_index(at.get(list), at.get(index), at.get(from))?
            }
            Op::GetField { to, record, field }
                if field == Field::Port as u16 && at.get(record).port().is_some() =>
            {
                at.set(to, at.get(record).port().unwrap_or(Value::NIL));
            }
            Op::GetField { record, field, .. } => {
                return Err(self.lacks_fields("read", field, at.get(record)));
            }
            Op::SetField { record, field, .. } => {
                return Err(self.lacks_fields("set", field, at.get(record)));
            }

            Op::Log { first, count } => self.log(arguments(first, count))?,
            Op::Link { link, promise, .. } => {
                return Err(self.needs(link.spelling(), "a promise", at.get(promise)));
            }
            Op::Immediate { to, callback, .. } => at.set(to, self.set_immediate(at.get(callback))),
            Op::Timeout { kept, to, delay, callback } | Op::Interval { kept, to, delay, callback } => {
                let repeats = matches!(op, Op::Interval { .. });
                let delay = self.delay_for(if repeats { "interval" } else { "timeout" }, at.get(delay))?;
                at.set(to, self.set_timer(at.get(callback), delay, repeats, kept));
            }
            Op::Request { form, to, first, arguments: count } => {
                at.set(
                    to,
                    self.request(form, [at.get(first), at.get(first + 1)], arguments(first + 2, count))?,
                );
            }
            Op::Handle { op, handle } => match at.get(handle).of_kind(Kind::Timer) {
                Some(timer) => self.use_timer(op, timer),
                None => self.use_handle(op, at.get(handle))?,
            },
            Op::Busy { ms } => {
                let ms = self.number_for("busy", at.get(ms))?;
                self.process.busy(ms)?;
            }
            Op::ListenTo { event, emitter, listener } => {
                self.listen_to(at.get(emitter), event, at.get(listener))?
            }
            Op::Listen { event, listener } => self.listeners[event as usize].push(at.get(listener)),

            Op::ReactionThrew | Op::ThenableThrew | Op::FinallyDone => {
                let subject = at.get(SUBJECT);
                match op {
                    Op::FinallyDone => self.finish_finally(subject.known_promise(), at.get(CALLBACK_FRAME)),
                    Op::ReactionThrew => self.settle(subject.known_promise(), rejection(at, CALLBACK_FRAME)),
                    _ => self.settle_once(subject.pointee(), rejection(at, CALLBACK_FRAME)),
                }
                return Ok(self.stack.prelude(prelude::NEXT_JOB));
            }
            _ => return self.perform_operator(op, at),
        }
        Ok(at)
    }

    /// Arithmetic and comparisons on strings, NaN or values of the wrong kind.
    #[inline(always)]
    fn perform_operator(&mut self, mut op: Op, mut at: Cursor) -> Flow<Cursor> {
        use BinaryOp::{Add, Divide, Greater, GreaterEqual, Less, LessEqual, Multiply, Remainder, Subtract};
        let int = |literal: i16| Value::from(f64::from(literal));
        let (operator, to, left, right) = match op {
            Op::Add { to, left, right } => (Add, to, left, at.get(right)),
            Op::Subtract { to, left, right } => (Subtract, to, left, at.get(right)),
            Op::Multiply { to, left, right } => (Multiply, to, left, at.get(right)),
            Op::Divide { to, left, right } => (Divide, to, left, at.get(right)),
            Op::Remainder { to, left, right } => (Remainder, to, left, at.get(right)),
            Op::AddInt { to, left, right } => (Add, to, left, int(right)),
            Op::SubtractInt { to, left, right } => (Subtract, to, left, int(right)),
            Op::MultiplyInt { to, left, right } => (Multiply, to, left, int(right)),
            Op::DivideInt { to, left, right } => (Divide, to, left, int(right)),
            Op::RemainderInt { to, left, right } => (Remainder, to, left, int(right)),
            Op::Compare { op, to, left, right } => (op, to, left, at.get(right)),
            Op::JumpLess { left, right, .. } => (Less, 0, left, at.get(right)),
            Op::JumpLessEqual { left, right, .. } => (LessEqual, 0, left, at.get(right)),
            Op::JumpGreater { left, right, .. } => (Greater, 0, left, at.get(right)),
            Op::JumpGreaterEqual { left, right, .. } => (GreaterEqual, 0, left, at.get(right)),
            Op::JumpLessInt { left, right, .. } => (Less, 0, left, int(right)),
            Op::JumpLessEqualInt { left, right, .. } => (LessEqual, 0, left, int(right)),
            Op::JumpGreaterInt { left, right, .. } => (Greater, 0, left, int(right)),
            Op::JumpGreaterEqualInt { left, right, .. } => (GreaterEqual, 0, left, int(right)),
            _ => unreachable!("{op:?} has no slow path"),
        };
        let result = self.binary(operator, at.get(left), right)?;
        match op.short_jump() {
            Some((when, offset)) if result == Value::from(*when) => {
                at.jump((*offset).into());
                self.fuel -= 1;
                if self.fuel < 0 {
                    return self.checkpoint(at);
                }
            }
            Some(_) => {}
            None => at.set(to, result),
        }
        Ok(at)
    }

    /// Makes room, and goes back to the call.
    fn grow_stack(&mut self, at: Cursor, frame: Register) -> Flow<Cursor> {
        if self.stack.bytes() > self.process.limits.memory / 2 {
            return Err(Stop::OutOfMemory);
        }
        match self.stack.grow(at, frame, self.process.limits.call_depth as usize) {
            Some(at) => Ok(self.stack.go_to(at, self.site)),
            None => Err(self.fail("RangeError", super::errors::STACK_OVERFLOW)),
        }
    }
}

/// What a handler has been given in `caught` and the register after it.
fn rejection(at: Cursor, caught: Register) -> Settlement {
    Settlement::Rejected(at.get(caught), at.get(caught + 1).bits() as u32)
}
