//! What a program asks of the loop: timers, immediates, and the handles of those.
//!
//! A task is a value: a block to run, a pair of blocks, or a promise to settle.

use super::Vm;
use super::heap::{Kind, Object};
use super::perform::Arguments;
use super::promise::Promise;
use super::value::{Tag, Value};
use crate::el::builtin::Builtin;
use crate::el::syntax::ast::{Form, HandleOp};
use crate::event_loop::process::{Flow, TimerHandle};
use crate::event_loop::{Call, ImmediateId};

const ID: usize = 0;
const TIMER_BLOCK: usize = 1;

impl Vm {
    #[inline]
    pub(super) fn delay_for(&mut self, who: &str, delay: Value) -> Flow<Option<f64>> {
        match delay.number() {
            None if delay == Value::NIL => Ok(None),
            None => self.coerce(delay).map(Some).ok_or_else(|| self.needs(who, "a number", delay)),
            number => Ok(number),
        }
    }

    /// Gives nil unless the handle is `kept`.
    #[inline(always)]
    pub(super) fn set_timer(&mut self, block: Value, delay: Option<f64>, repeats: bool, kept: bool) -> Value {
        let (id, ms, flags) = self.process.set_timer(block.into(), delay, repeats).pack();
        if !kept {
            return Value::NIL;
        }
        Value::object(Tag::Other, self.heap.create(Kind::Timer, flags, ms, [Value::raw(id), block]))
    }

    pub(super) fn set_immediate(&mut self, block: Value) -> Value {
        let ImmediateId(id) = self.process.scheduler.set_immediate(block.into());
        Value::object(Tag::Other, self.heap.create(Kind::Immediate, 0, 0, [Value::raw(id)]))
    }

    /// For anything but a timer.
    pub(super) fn use_handle(&mut self, op: HandleOp, handle: Value) -> Flow {
        if let Some(id) = handle.stream_id().filter(|_| matches!(op, HandleOp::Ref | HandleOp::Unref)) {
            self.process.reference_stream(id, op == HandleOp::Ref);
            return Ok(());
        }
        let immediate = handle.of_kind(Kind::Immediate).map(|object| ImmediateId(object.get(ID).bits()));
        match (op, immediate) {
            (HandleOp::Refresh, _) => return Err(self.needs("refresh", "a timer", handle)),
            (HandleOp::Cancel, Some(id)) => self.process.clear_immediate(id),
            (HandleOp::Cancel, None) if handle == Value::NIL => {}
            (_, Some(id)) => self.process.reference_immediate(id, op == HandleOp::Ref),
            (_, None) => return Err(self.needs(op.keyword(), "a timer or an immediate", handle)),
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn use_timer(&mut self, op: HandleOp, object: Object) {
        let mut timer = TimerHandle::unpack(object.get(ID).bits(), object.extra(), object.flags());
        match op {
            HandleOp::Cancel => self.process.clear_timer(&mut timer),
            HandleOp::Refresh => self.process.refresh_timer(&mut timer, object.get(TIMER_BLOCK).into()),
            HandleOp::Ref | HandleOp::Unref => self.process.reference_timer(&mut timer, op == HandleOp::Ref),
        }
        let (id, _, flags) = timer.pack();
        if op == HandleOp::Refresh {
            object.init(ID, Value::raw(id));
        }
        object.set_flags(flags);
    }

    /// The built-ins that give a promise for something in the loop.
    pub(super) fn promised(&mut self, builtin: Builtin, arguments: Arguments) -> Flow<Promise> {
        let (who, first) = (builtin.name(), arguments.get(0));
        let promise = self.new_promise(self.site);
        promise.set_site(self.site);
        let task = Value::from(promise).into();
        match builtin {
            Builtin::Sleep => {
                let delay = self.delay_for(who, first)?;
                self.process.set_timer(task, delay, false);
            }
            Builtin::NextImmediate => _ = self.process.scheduler.set_immediate(task),
            Builtin::ReadLine => self.read_line(promise)?,
            Builtin::ListFolder => {
                let path = self.text_for(who, first)?.to_string();
                self.process.request(task, Call::List { path })?;
            }
            _ => {
                let form = match builtin {
                    Builtin::WriteFile => Form::Write,
                    Builtin::AppendFile => Form::Append,
                    Builtin::StatFile => Form::Stat,
                    Builtin::RemoveFile => Form::Remove,
                    Builtin::RunWork => Form::Work,
                    _ => Form::Read,
                };
                let call = self.call_to_pool(who, form, arguments, true)?;
                self.process.request(task, call)?;
                self.count_queued_data();
            }
        }
        Ok(promise)
    }
}
