//! The inner loop. It has the common case of each common instruction, and `perform` has the rest.
//!
//! Where one instruction usually follows another, the first looks for it and runs it too, which is
//! cheaper than dispatching.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::Vm;
use super::heap::{Kind, Object};
use super::list::List;
use super::operators::{as_index, equals, remainder};
use super::promise::{SUBJECT, Settlement, is_plain};
use super::record::Record;
use super::stack::Cursor;
use super::value::{Tag, Value};
use crate::bytecode::{CALLBACK_FRAME, FIRST_PARAMETER, Op, prelude};
use crate::event_loop::process::Flow;

impl Vm {
    /// Starts a block that takes at most one argument.
    #[inline(always)]
    pub(super) fn enter(&self, block: Value, argument: Value, return_to: u32) -> Cursor {
        let at = self.stack.enter(block.pointee().extra() + 1, return_to);
        at.set(0_usize, block);
        at.set(FIRST_PARAMETER, argument);
        at
    }

    /// Runs until the prelude has nothing more to do.
    pub(super) fn execute(&mut self, mut at: Cursor) -> Flow {
        // Each arm either finishes its instruction and goes on with one of these, or falls through.
        macro_rules! after_step {
            () => {{
                self.fuel -= 1;
                if self.fuel < 0 {
                    at = self.checkpoint(at)?;
                    continue;
                }
                keep_own_jump();
                continue;
            }};
        }
        macro_rules! after_allocating {
            () => {{
                if self.heap.due {
                    self.collect(at)?;
                    continue;
                }
                keep_own_jump();
                continue;
            }};
        }
        macro_rules! set {
            ($to:expr, $value:expr) => {{
                at.set($to, $value);
                continue;
            }};
        }
        macro_rules! arithmetic {
            ($to:expr, $result:expr) => {{
                let result: f64 = $result;
                if !result.is_nan() {
                    set!($to, result);
                }
            }};
        }
        macro_rules! jump_if {
            ($condition:expr, $offset:expr) => {{
                if $condition {
                    at.jump($offset.into());
                    after_step!();
                }
                keep_own_jump();
                continue;
            }};
        }
        macro_rules! compare {
            ($left:expr, $right:expr, $holds:pat, $when:expr, $offset:expr) => {{
                let (left, right): (f64, f64) = (at.get($left).float(), $right);
                if !(left.is_nan() | right.is_nan()) {
                    jump_if!(matches!(order(left, right), $holds) == $when, $offset);
                }
            }};
        }

        macro_rules! add_in_place {
            ($old:expr, $right:expr, |$sum:ident| $store:expr) => {{
                let $sum: f64 = $old.float() + $right;
                if !$sum.is_nan() {
                    $store;
                    at.jump(3);
                }
                continue;
            }};
        }
        macro_rules! call_direct {
            ($frame:expr, $entry:expr) => {{
                if let Some(callee) = self.stack.call(at, $frame, $entry + 1) {
                    at = callee;
                    // Every `async fn` starts with one.
                    if let Op::LoadNil { to } = *at.peek() {
                        at.jump(1);
                        at.set(to, Value::NIL);
                    }
                    after_step!();
                }
            }};
        }
        macro_rules! next_tick {
            () => {{
                let Some(task) = self.process.next_tick() else { return Ok(()) };
                at = self.enter(task.into(), Value::NIL, prelude::NEXT_TICK);
                after_step!();
            }};
        }
        macro_rules! next_job {
            () => {{
                if self.one_job_only {
                    return Ok(());
                }
                let Some(job) = self.jobs.pop_front() else { return Ok(()) };
                at = self.start_job(job);
                after_step!();
            }};
        }
        macro_rules! reaction_done {
            () => {{
                self.resolve(at.get(SUBJECT).known_promise(), at.get(CALLBACK_FRAME));
                if self.heap.due {
                    self.collect(self.stack.prelude(prelude::NEXT_JOB))?;
                }
                next_job!();
            }};
        }
        macro_rules! after_awaiting {
            () => {{
                if !self.heap.due && matches!(at.peek(), Op::NextJob) {
                    next_job!();
                }
                after_allocating!();
            }};
        }

        self.fuel -= 1;
        if self.fuel < 0 {
            at = self.checkpoint(at)?;
        } else if self.heap.due {
            self.collect(at)?;
        }
        loop {
            match *at.fetch() {
                Op::Move { to, from } => {
                    at.set(to, at.get(from));
                    at.run_if_move();
                    if let Op::CallDirect { frame, entry } = *at.peek() {
                        at.jump(1);
                        call_direct!(frame, entry);
                    } else {
                        keep_own_jump();
                        continue;
                    }
                }
                Op::LoadNil { to } => set!(to, Value::NIL),
                Op::LoadBool { to, value } => set!(to, value),
                Op::LoadInt { to, value } => set!(to, f64::from(value)),
                Op::LoadConstant { to, constant } => set!(to, self.constants[constant as usize]),

                Op::GetGlobal { to, global } => match self.globals[global as usize] {
                    Value::UNSET => {}
                    value => set!(to, value),
                },
                Op::SetGlobal { from, global } => {
                    let variable = &mut self.globals[global as usize];
                    if *variable != Value::UNSET {
                        *variable = at.get(from);
                        continue;
                    }
                }
                Op::NewCell { reassigned, to } => {
                    at.set(
                        to,
                        Value::object(
                            Tag::Other,
                            self.heap.create(Kind::Cell, reassigned.into(), 0, [Value::UNSET]),
                        ),
                    );
                    after_allocating!();
                }
                Op::InitCell { cell, from } => {
                    self.heap.set(at.get(cell).pointee(), 0, at.get(from));
                    continue;
                }
                Op::GetCell { to, cell } => match at.get(cell).pointee().get(0) {
                    Value::UNSET => {}
                    value => set!(to, value),
                },
                Op::GetCapture { to, capture } => set!(to, captured(at, capture)),
                Op::GetCapturedCell { to, capture } => match captured(at, capture).pointee().get(0) {
                    Value::UNSET => {}
                    value => set!(to, value),
                },
                Op::SetCell { cell, from } => {
                    if self.assign_cell(at.get(cell), at.get(from)) {
                        continue;
                    }
                }
                Op::SetCapturedCell { capture, from } => {
                    if self.assign_cell(captured(at, capture), at.get(from)) {
                        continue;
                    }
                }

                Op::AddToGlobal { right, global } => {
                    let variable = &mut self.globals[global as usize];
                    add_in_place!(variable, at.get(right).float(), |sum| *variable = sum.into());
                }
                Op::AddIntToGlobal { right, global } => {
                    let variable = &mut self.globals[global as usize];
                    add_in_place!(variable, f64::from(right), |sum| *variable = sum.into());
                }
                Op::AddToCapturedCell { right, capture } => {
                    let cell = captured(at, capture).pointee();
                    add_in_place!(cell.get(0), at.get(right).float(), |sum| cell.init(0, sum.into()));
                }
                Op::AddIntToCapturedCell { right, capture } => {
                    let cell = captured(at, capture).pointee();
                    add_in_place!(cell.get(0), f64::from(right), |sum| cell.init(0, sum.into()));
                }

                Op::Add { to, left, right } => arithmetic!(to, at.get(left).float() + at.get(right).float()),
                Op::Subtract { to, left, right } => {
                    arithmetic!(to, at.get(left).float() - at.get(right).float())
                }
                Op::Multiply { to, left, right } => {
                    arithmetic!(to, at.get(left).float() * at.get(right).float())
                }
                Op::Divide { to, left, right } => {
                    arithmetic!(to, at.get(left).float() / at.get(right).float())
                }
                Op::Remainder { to, left, right } => {
                    arithmetic!(to, remainder(at.get(left).float(), at.get(right).float()));
                }
                Op::AddInt { to, left, right } => arithmetic!(to, at.get(left).float() + f64::from(right)),
                Op::SubtractInt { to, left, right } => {
                    arithmetic!(to, at.get(left).float() - f64::from(right))
                }
                Op::MultiplyInt { to, left, right } => {
                    arithmetic!(to, at.get(left).float() * f64::from(right))
                }
                Op::DivideInt { to, left, right } => arithmetic!(to, at.get(left).float() / f64::from(right)),
                Op::RemainderInt { to, left, right } => {
                    arithmetic!(to, remainder(at.get(left).float(), right.into()))
                }
                Op::Negate { to, from } => arithmetic!(to, -at.get(from).float()),
                Op::Not { to, from } => set!(to, !at.get(from).is_truthy()),

                Op::Jump { offset } => {
                    at.jump(offset);
                    after_step!();
                }
                Op::JumpTruthy { when, value, offset } => jump_if!(at.get(value).is_truthy() == when, offset),
                Op::JumpEqual { when, left, right, offset } => {
                    jump_if!(equals(at.get(left), at.get(right)) == when, offset);
                }
                Op::JumpEqualInt { when, left, right, offset } => {
                    jump_if!((at.get(left).float() == f64::from(right)) == when, offset);
                }
                Op::JumpLess { when, left, right, offset } => {
                    compare!(left, at.get(right).float(), Less, when, offset)
                }
                Op::JumpLessEqual { when, left, right, offset } => {
                    compare!(left, at.get(right).float(), Less | Equal, when, offset);
                }
                Op::JumpGreater { when, left, right, offset } => {
                    compare!(left, at.get(right).float(), Greater, when, offset);
                }
                Op::JumpGreaterEqual { when, left, right, offset } => {
                    compare!(left, at.get(right).float(), Greater | Equal, when, offset);
                }
                Op::JumpLessInt { when, left, right, offset } => {
                    compare!(left, right.into(), Less, when, offset)
                }
                Op::JumpLessEqualInt { when, left, right, offset } => {
                    compare!(left, right.into(), Less | Equal, when, offset);
                }
                Op::JumpGreaterInt { when, left, right, offset } => {
                    compare!(left, right.into(), Greater, when, offset)
                }
                Op::JumpGreaterEqualInt { when, left, right, offset } => {
                    compare!(left, right.into(), Greater | Equal, when, offset);
                }
                Op::RangeStart { counter, offset } => {
                    compare!(counter, at.get(counter + 1).float(), Less, false, offset);
                }
                Op::RangeNext { counter, offset } => {
                    let next = at.get(counter).float() + 1.0;
                    at.set(counter, next);
                    jump_if!(next < at.get(usize::from(counter) + 1).float(), offset);
                }
                Op::ItemNext { list, offset } => {
                    if let Some(items) = at.get(list).list() {
                        let (list, index) = (usize::from(list), at.get(usize::from(list) + 1).bits());
                        let Some(item) = items.get(index as usize) else { continue };
                        at.set(list + 1, Value::raw(index + 1));
                        at.set(list + 2, item);
                        at.jump(offset);
                        after_step!();
                    }
                }

                Op::Closure { to, entry } => {
                    let closure = Value::object(Tag::Closure, self.close_over(&mut at, entry));
                    at.set(to, closure);
                    if let Op::Tick { callback } = *at.peek() {
                        at.jump(1);
                        self.process.queue_tick(at.get(callback).into());
                    } else if let Op::Link { link, to, promise, callback } = *at.peek()
                        && let Some(source) = at.get(promise).promise()
                    {
                        at.jump(1);
                        at.set(to, self.link(source, link, at.get(callback)));
                    }
                    after_allocating!();
                }
                Op::Call { frame, arguments } => {
                    if let Some(closure) = at.get(frame).tagged(Tag::Closure)
                        && let Some(callee) = self.stack.call(at, frame, closure.extra())
                    {
                        at = callee;
                        if let Op::Header { parameters, .. } = *at.fetch() {
                            for missing in arguments..parameters {
                                at.set_singly(usize::from(FIRST_PARAMETER + missing), Value::NIL);
                            }
                        }
                        after_step!();
                    }
                }
                Op::CallDirect { frame, entry } => call_direct!(frame, entry),
                Op::Return { from } => {
                    at = at.return_value(at.get(from));
                    if let Op::ReactionDone = at.peek() {
                        reaction_done!();
                    }
                    continue;
                }
                Op::ReturnNil => {
                    at = at.return_value(Value::NIL);
                    if let Op::ReturnNil = at.peek() {
                        at = at.return_value(Value::NIL);
                    }
                    if let Op::NextTick = at.peek() {
                        next_tick!();
                    } else if let Op::Halt = at.peek() {
                        return Ok(());
                    }
                    continue;
                }
                Op::Await { to, from, coroutine } => {
                    at = self.suspend(at, to, at.get(from), coroutine);
                    after_awaiting!();
                }
                Op::AsyncReturn { from, coroutine } => {
                    let (result, mut caller) = (at.get(from), at.caller());
                    // Awaiting a promise that is already fulfilled is awaiting its value, so none is made.
                    if let Op::Await { to, from: awaited, coroutine: callers } = *caller.fetch()
                        && at.is_result_in(caller, awaited)
                        && at.get(coroutine) == Value::NIL
                        && is_plain(result)
                        && self.process.profile.awaits_promises_directly()
                    {
                        at = self.suspend(caller, to, result, callers);
                        after_awaiting!();
                    }
                    at = self.finish_async(at, coroutine, Settlement::Fulfilled(result));
                    after_allocating!();
                }

                Op::NewList { to, capacity } => {
                    at.set(to, List::new(&mut self.heap, capacity as usize));
                    after_allocating!();
                }
                Op::NewRecord { to, capacity } => {
                    at.set(to, Record::new(&mut self.heap, capacity as usize));
                    after_allocating!();
                }
                Op::Len { to, from } => {
                    if let Some(list) = at.get(from).list() {
                        set!(to, list.len());
                    } else if let Some(text) = at.get(from).text() {
                        set!(to, text.units());
                    }
                }
                Op::Push { list, item } => {
                    if at.get(list).list().is_some_and(|list| list.push_if_room(&mut self.heap, at.get(item)))
                    {
                        continue;
                    }
                }
                Op::GetIndex { to, list, index } => {
                    if let Some(list) = at.get(list).list()
                        && let Some(item) = as_index(at.get(index)).and_then(|index| list.get(index))
                    {
                        set!(to, item);
                    }
                }
                Op::SetIndex { list, index, from } => {
                    if let Some(list) = at.get(list).list()
                        && as_index(at.get(index))
                            .is_some_and(|index| list.set(&mut self.heap, index, at.get(from)))
                    {
                        continue;
                    }
                }
                Op::GetField { to, record, field } => {
                    if let Some(record) = at.get(record).record() {
                        set!(to, record.get(self.names[usize::from(field)]));
                    }
                }
                Op::SetField { record, field, from } => {
                    if let Some(record) = at.get(record).record() {
                        record.set(&mut self.heap, self.names[usize::from(field)], at.get(from));
                        after_allocating!();
                    }
                }

                Op::Tick { callback } => {
                    self.process.queue_tick(at.get(callback).into());
                    continue;
                }
                Op::Then { to, callback } => {
                    at.set(to, self.then(at.get(callback)));
                    after_allocating!();
                }
                Op::Link { link, to, promise, callback } => {
                    if let Some(source) = at.get(promise).promise() {
                        at.set(to, self.link(source, link, at.get(callback)));
                        after_allocating!();
                    }
                }
                Op::Immediate { kept: false, callback, .. } => {
                    self.process.scheduler.set_immediate(at.get(callback).into());
                    continue;
                }

                Op::Timeout { kept, to, delay, callback } => {
                    if let Some(delay) = at.get(delay).number() {
                        let handle = self.set_timer(at.get(callback), Some(delay), false, kept);
                        at.set(to, handle);
                        after_allocating!();
                    }
                }
                Op::Handle { op, handle } => {
                    if let Some(timer) = at.get(handle).of_kind(Kind::Timer) {
                        self.use_timer(op, timer);
                        continue;
                    }
                }

                Op::Halt => {
                    // Or the result would be loaded before every dispatch.
                    keep_own_jump();
                    return Ok(());
                }
                Op::NextTick => next_tick!(),
                Op::ReactionDone => reaction_done!(),
                Op::NextJob => next_job!(),
                // Naming them all spares the dispatch a range check.
                Op::InitGlobal { .. }
                | Op::Compare { .. }
                | Op::Header { .. }
                | Op::Capture { .. }
                | Op::Function { .. }
                | Op::Builtin { .. }
                | Op::Throw { .. }
                | Op::Rethrow { .. }
                | Op::EnterFinally { .. }
                | Op::LeaveFinally { .. }
                | Op::AsyncThrow { .. }
                | Op::Log { .. }
                | Op::Immediate { .. }
                | Op::Interval { .. }
                | Op::Request { .. }
                | Op::Busy { .. }
                | Op::Listen { .. }
                | Op::ListenTo { .. }
                | Op::ReactionThrew
                | Op::FinallyDone
                | Op::ThenableThrew => {}
            }
            match self.perform(at) {
                Some(next) => at = next,
                None => return Err(self.stopped),
            }
        }
    }

    /// Makes the closure whose captures `at` stands before, and moves past them.
    #[inline(always)]
    fn close_over(&mut self, at: &mut Cursor, entry: u32) -> Object {
        let capture = |at: &mut Cursor| match *at.fetch() {
            Op::Capture { outer: true, index, count } => (captured(*at, index), count),
            Op::Capture { index, count, .. } => (at.get(index), count),
            _ => unreachable!(),
        };
        let (first, count) = capture(at);
        if count == 1 {
            return self.heap.create(Kind::Closure, 0, entry, [first]);
        }
        let closure = self.heap.allocate(Kind::Closure, 0, entry, count.into());
        closure.init(0, first);
        (1..count.into()).for_each(|slot| closure.init(slot, capture(at).0));
        closure
    }

    /// Gives false if the variable has not been initialised.
    #[inline(always)]
    fn assign_cell(&mut self, cell: Value, value: Value) -> bool {
        let initialised = cell.pointee().get(0) != Value::UNSET;
        if initialised {
            self.heap.set(cell.pointee(), 0, value);
        }
        initialised
    }
}

/// LLVM copies the dispatch only into a block that is not empty. A jump of its own is predicted better.
#[inline(always)]
fn keep_own_jump() {
    std::hint::black_box(());
}

#[inline(always)]
fn captured(at: Cursor, capture: u16) -> Value {
    at.get(0_usize).pointee().get(capture.into())
}

/// Of two numbers that are not NaN.
#[inline(always)]
fn order(left: f64, right: f64) -> Ordering {
    if left < right {
        Less
    } else if left > right {
        Greater
    } else {
        Equal
    }
}
