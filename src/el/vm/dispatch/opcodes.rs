//! What each opcode does.
//!
//! Each is compiled twice. The `fast` form calls nothing, so it has no registers to save. Where it would have to,
//! it gives `Outcome::Careful` before it has changed anything, and the other form starts over.

use std::sync::atomic::Ordering::Relaxed;

use super::Instruction;
use crate::el::bytecode::{CALLBACK_FRAME, FIRST_PARAMETER, prelude};
use crate::el::syntax::ast::HandleOp;
use crate::el::vm::Vm;
use crate::el::vm::heap::{Heap, Kind, Object};
use crate::el::vm::list::List;
use crate::el::vm::operators::{as_index, equals, keyed, remainder_by_constant, try_equals, whole_remainder};
use crate::el::vm::promise::{SUBJECT, Settlement, is_plain, rejects};
use crate::el::vm::record::{Record, Shape};
use crate::el::vm::stack::Cursor;
use crate::el::vm::value::{Tag, Value};
use Outcome::{Careful, Done, GoTo, Longer, Next, Perform, Set, Step};

/// A cursor stands before what runs next.
pub(super) enum Outcome {
    /// It falls through.
    Next(Cursor),
    /// It falls through, and has put this in a register.
    Set(Cursor, Value),
    GoTo(Cursor),
    /// A call, a callback or a jump, which counts against the limit.
    Step(Cursor),
    Careful,
    /// With nothing changed. The longer way has a handler of its own, so that the short one saves no registers.
    Longer(Way),
    Perform,
    Done,
}

/// The opcodes that no instruction has, since each is the rest of another.
pub(super) enum Way {
    AwaitInAJob,
    Suspend,
    SuspendFirst,
    GetFieldByName,
    SetFieldByName,
}

pub(super) trait Meaning {
    const OPCODE: Opcode;

    /// `known` is what the register `left` holds, if the caller has that at hand.
    fn run(vm: &mut Vm, at: Cursor, known: Option<Value>, fast: bool) -> Outcome;
}

/// The register `left` of the current instruction.
#[derive(Clone, Copy)]
struct Operand {
    known: Option<Value>,
    at: Cursor,
}

impl Operand {
    #[inline(always)]
    fn get(self) -> Value {
        match self.known {
            Some(value) => value,
            None => self.at.get(self.at.current().left),
        }
    }
}

macro_rules! opcodes {
    (|$vm:ident, $at:ident, $op:ident, $left:ident, $fast:ident| $($name:ident => $body:expr,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Opcode { $($name,)* }

        $(
            pub(super) struct $name;

            impl Meaning for $name {
                const OPCODE: Opcode = Opcode::$name;

                #[inline(always)]
                #[allow(unused_variables, unused_mut)]
                fn run($vm: &mut Vm, mut $at: Cursor, known: Option<Value>, $fast: bool) -> Outcome {
                    let $op = $at.current();
                    let $left = Operand { known, at: $at };
                    $body
                }
            }
        )*

        /// Gives `$pick::<Meaning>()` for an opcode.
        macro_rules! with_meaning {
            ($opcode:expr, $pick:ident) => { match $opcode { $(Opcode::$name => $pick::<$name>(),)* } };
        }
        pub(super) use with_meaning;
    };
}

macro_rules! or_perform {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Perform,
        }
    };
}

macro_rules! careful_unless {
    ($fast:expr, $condition:expr) => {
        if $fast && !$condition {
            return Careful;
        }
    };
}

macro_rules! are_equal {
    ($fast:expr, $left:expr, $right:expr) => {
        match try_equals($left, $right) {
            Some(are_equal) => are_equal,
            None if $fast => return Careful,
            None => equals($left, $right),
        }
    };
}

opcodes! { |vm, at, op, left, fast|
    Rare => Perform,
    Nop => Next(at),
    Move => set(at, op, left.get()),
    LoadValue => set(at, op, op.value),
    LoadConstant => set(at, op, *or_perform!(vm.constants.get(op.index()))),

    GetGlobal => set_if_initialised(at, op, *or_perform!(vm.globals.get(op.index()))),
    SetGlobal => {
        *or_perform!(vm.globals.get_mut(op.index()).filter(|old| **old != Value::UNSET)) = left.get();
        Next(at)
    },
    NewCell => {
        careful_unless!(fast, vm.heap.has_room(1));
        set(at, op, Value::object(Tag::Other, vm.heap.create(Kind::Cell, op.right as u8, 0, [Value::UNSET])))
    },
    InitCell => store(&mut vm.heap, (at.get(op.to).pointee(), 0), left.get(), at, fast),
    GetCell => set_if_initialised(at, op, left.get().pointee().get(0)),
    SetCell => assign_cell(&mut vm.heap, at.get(op.to), left.get(), at, fast),
    GetCapture => set(at, op, captured(at, op.left)),
    GetCapturedCell => set_if_initialised(at, op, captured(at, op.left).pointee().get(0)),
    SetCapturedCell => assign_cell(&mut vm.heap, captured(at, op.to), left.get(), at, fast),

    AddToGlobal => add_to_global(vm, at, op, at.get(op.right)),
    AddNumberToGlobal => add_to_global(vm, at, op, op.value),
    AddToCapturedCell => add_to_captured_cell(at, op, at.get(op.right)),
    AddNumberToCapturedCell => add_to_captured_cell(at, op, op.value),

    Add => match set_number(at, op, left.get().float() + at.get(op.right).float()) {
        Perform if fast => Careful,
        Perform => set(at, op, or_perform!(vm.try_concatenate(left.get(), at.get(op.right)))),
        added => added,
    },
    Subtract => set_number(at, op, left.get().float() - at.get(op.right).float()),
    Multiply => set_number(at, op, left.get().float() * at.get(op.right).float()),
    Divide => set_number(at, op, left.get().float() / at.get(op.right).float()),
    Remainder => set(at, op, or_perform!(whole_remainder(left.get(), at.get(op.right)))),
    // A `LoadValue` of a whole number, and the `Remainder` by it that follows. Its operands are a `RemainderNumber`'s.
    LoadDivisor => {
        at.set(op.to, f64::from(op.offset));
        let next = at.peek();
        let Some(remainder) = remainder_by_constant(at.get(next.left), op.offset, op.value.float()) else {
            return GoTo(at);
        };
        at.jump(1);
        set(at, next, remainder)
    },
    AddNumber => set_number(at, op, left.get().float() + op.value.float()),
    MultiplyNumber => set_number(at, op, left.get().float() * op.value.float()),
    DivideNumber => set_number(at, op, left.get().float() / op.value.float()),
    // `offset` is the divisor, and `value` its reciprocal.
    RemainderNumber => set(at, op, or_perform!(remainder_by_constant(left.get(), op.offset, op.value.float()))),
    Negate => set_number(at, op, -left.get().float()),
    Not => set(at, op, !left.get().is_truthy()),
    // These two give their test's result, or its opposite if `offset` is 0.
    Equal => set(at, op, are_equal!(fast, left.get(), at.get(op.right)) == (op.offset != 0)),
    Less => set_less(at, op),
    Floor => {
        careful_unless!(fast, false);
        set_number(at, op, left.get().float().floor())
    },

    // The next three jump if their test comes out as `to`.
    JumpTruthy => jump_if(at, left.get().is_truthy() == (op.to != 0)),
    JumpEqual => jump_if(at, are_equal!(fast, left.get(), at.get(op.right)) == (op.to != 0)),
    JumpEqualNumber => jump_if(at, (left.get().float() == op.value.float()) == (op.to != 0)),
    Jump => jump_if(at, true),
    JumpLess => jump_by_order(at, left.get(), at.get(op.right), f64::lt),
    JumpLessEqual => jump_by_order(at, left.get(), at.get(op.right), f64::le),
    JumpBelow => jump_by_order(at, left.get(), op.value, f64::lt),
    JumpAbove => jump_by_order(at, left.get(), op.value, f64::gt),
    // `to` says whether the function is an `async fn`.
    GuardInlined => {
        let is_needed = left.get().float().is_nan() | at.get(op.right).float().is_nan()
            || !vm.stack.has_room_for_call(at)
            || (!vm.process.profile.awaits_promises_directly() && op.to != 0);
        if is_needed { GoTo(at.follow()) } else { Next(at) }
    },
    RangeNext => {
        let next = at.get(op.to).float() + 1.0;
        at.set(op.to, next);
        jump_if(at, next < at.get(usize::from(op.to) + 1).float())
    },
    ItemNext => {
        let (list, register) = (or_perform!(at.get(op.to).list()), usize::from(op.to));
        let index = at.get(register + 1).bits();
        let Some(item) = list.get(index as usize) else { return Next(at) };
        at.set(register + 1, Value::raw(index + 1));
        at.set(register + 2, item);
        jump_if(at, true)
    },

    ClosureOfOne => {
        careful_unless!(fast, vm.heap.has_room(1));
        let closure = vm.heap.create(Kind::Closure, 0, op.value.bits() as u32, [left.get()]);
        at.jump(1);
        set(at, op, Value::object(Tag::Closure, closure))
    },
    Function => {
        careful_unless!(fast, vm.heap.has_room(0));
        set(at, op, Value::object(Tag::Closure, vm.heap.create(Kind::Closure, 0, op.value.bits() as u32, [])))
    },
    ClosureOfTwo => {
        careful_unless!(fast, vm.heap.has_room(2));
        let captures = [next_capture(&mut at), next_capture(&mut at)];
        set(at, op, Value::object(Tag::Closure, vm.heap.create(Kind::Closure, 0, op.value.bits() as u32, captures)))
    },
    Closure => {
        let count = usize::from(op.right);
        careful_unless!(fast, vm.heap.has_room(count));
        let closure = vm.heap.allocate(Kind::Closure, 0, op.value.bits() as u32, count);
        for slot in 0..count {
            closure.init(slot, next_capture(&mut at));
        }
        set(at, op, Value::object(Tag::Closure, closure))
    },
    // In a call, `left` counts the arguments, and `right` says whether the result is awaited at once.
    Call => {
        let Some(closure) = at.get(op.to).tagged(Tag::Closure) else {
            return call_resolver(vm, at, op, fast);
        };
        let mut callee = or_perform!(vm.stack.call(at, closure.extra()));
        for missing in op.left..callee.fetch().left {
            callee.set_singly(usize::from(FIRST_PARAMETER + missing), Value::NIL);
        }
        Step(callee)
    },
    CallDirect => Step(or_perform!(vm.stack.call_direct(at))),
    // It also runs the `LoadNil` that an `async fn` starts with, whose register is `left`.
    CallAsync => {
        let callee = or_perform!(vm.stack.call_direct(at));
        callee.set(op.left, Value::NIL);
        Step(callee)
    },
    Return => GoTo(at.return_value(left.get())),
    ReturnNil => GoTo(at.return_value(Value::NIL)),
    // `right` is the register of the coroutine, and `offset` the number of the next instruction.
    Await => match vm.is_in_a_run_of_jobs(at) {
        true => Longer(Way::AwaitInAJob),
        false if at.get(op.right) == Value::NIL => Longer(Way::SuspendFirst),
        false => Longer(Way::Suspend),
    },
    AwaitInAJob => {
        let goes_on = if vm.jobs.is_empty() { vm.try_go_on(at) } else { vm.try_trade_registers(at) };
        if goes_on { Step(at) } else { Longer(Way::Suspend) }
    },
    Suspend => match fast {
        true => vm.try_suspend(at, op.to, left.get(), op.right).map_or(Careful, GoTo),
        false => GoTo(vm.suspend(at, op.to, left.get(), op.right)),
    },
    SuspendFirst => match fast {
        true => vm.try_suspend_first(at, op.to, left.get(), op.right).map_or(Careful, GoTo),
        false => Suspend::run(vm, at, None, fast),
    },
    AsyncReturn => {
        let result = left.get();
        if is_plain(result) {
            // Awaiting a promise that is already fulfilled is awaiting its value, so none is made.
            if at.get(op.right) == Value::NIL
                && at.caller().current().right != 0
                && vm.process.profile.awaits_promises_directly()
            {
                return GoTo(at.return_value(result));
            } else if let Some(caller) = vm.try_finish_async(at, op.right, result) {
                return GoTo(caller);
            }
        }
        careful_unless!(fast, false);
        GoTo(vm.finish_async(at, op.right, Settlement::Fulfilled(result)))
    },

    NewList => {
        careful_unless!(fast, vm.heap.has_room(List::slots_for(op.index())));
        set(at, op, List::new(&mut vm.heap, op.index()))
    },
    NewRecord => {
        careful_unless!(fast, false);
        set(at, op, Record::new(&mut vm.heap, op.index()))
    },
    // `right` counts the fields, each of which is an instruction with a name and a register.
    RecordOf => {
        careful_unless!(fast, vm.heap.has_room(Record::slots_for(op.right.into())));
        let record = Record::of_few(&mut vm.heap, Shape::from_bits(op.offset as u32), op.right.into(), |_| {
            let field = at.fetch();
            (vm.names.get(field.index()).copied().unwrap_or(Value::NIL), at.get(field.left))
        });
        set(at, op, record)
    },
    Len => match left.get().list() {
        Some(list) => set(at, op, list.len()),
        None => set(at, op, or_perform!(left.get().text()).units()),
    },
    Push => {
        let (list, item) = (or_perform!(at.get(op.to).list()), left.get());
        if !list.try_push(item) {
            careful_unless!(fast, false);
            or_perform!(vm.check_count(list.len() + 1).ok());
            list.push(&mut vm.heap, item);
        }
        Next(at)
    },
    Shift => set(at, op, or_perform!(left.get().list()).shift().unwrap_or(Value::NIL)),
    Pop => set(at, op, or_perform!(left.get().list()).pop().unwrap_or(Value::NIL)),
    GetIndex => {
        let (target, index) = (left.get(), at.get(op.right));
        if let Some(list) = target.list() {
            return set(at, op, or_perform!(list.get(or_perform!(as_index(index)))));
        } else if let Some(text) = target.text() {
            return set(at, op, or_perform!(vm.known_character(text, or_perform!(as_index(index)))));
        }
        careful_unless!(fast, false);
        let (record, key) = or_perform!(keyed(target, index));
        set(at, op, record.get(key))
    },
    SetIndex => {
        let (target, index) = (at.get(op.to), at.get(op.right));
        if let Some(list) = target.list() {
            let (storage, slot) = or_perform!(list.place_of_item(or_perform!(as_index(index))));
            if !vm.heap.try_set(storage, slot, left.get()) {
                careful_unless!(fast, false);
                vm.heap.set(storage, slot, left.get());
            }
            return Next(at);
        }
        careful_unless!(fast, false);
        let (record, key) = or_perform!(keyed(target, index));
        // A name, a value and their room in the hash table.
        or_perform!(vm.check_count(4 * record.len()).ok());
        record.set(&mut vm.heap, key, left.get());
        Next(at)
    },
    GetField => match or_perform!(left.get().record()).field_by_shape(op.cache.load(Relaxed)) {
        Some((record, slot)) => set(at, op, record.get(slot)),
        None => Longer(Way::GetFieldByName),
    },
    GetFieldByName => {
        let (record, name) = (or_perform!(left.get().record()), *or_perform!(vm.names.get(op.index())));
        if let Some((storage, slot)) = record.field_by_name(op.cache.load(Relaxed), name) {
            return set(at, op, storage.get(slot));
        }
        careful_unless!(fast, false);
        record.cache_for(name).into_iter().for_each(|cache| op.cache.store(cache, Relaxed));
        set(at, op, record.get(name))
    },
    SetField => match or_perform!(at.get(op.to).record()).field_by_shape(op.cache.load(Relaxed)) {
        Some(field) => store(&mut vm.heap, field, left.get(), at, fast),
        None if fast => Longer(Way::SetFieldByName),
        None => SetFieldByName::run(vm, at, None, fast),
    },
    SetFieldByName => {
        let (record, name) = (or_perform!(at.get(op.to).record()), *or_perform!(vm.names.get(op.index())));
        if let Some(field) = record.field_by_name(op.cache.load(Relaxed), name) {
            return store(&mut vm.heap, field, left.get(), at, fast);
        }
        careful_unless!(fast, false);
        record.cache_for(name).into_iter().for_each(|cache| op.cache.store(cache, Relaxed));
        record.set(&mut vm.heap, name, left.get());
        Next(at)
    },

    Deferred => {
        careful_unless!(fast, vm.has_room_for_a_deferred());
        set(at, op, vm.deferred(op.offset as u32))
    },
    // From here on `right` is the block.
    Tick => {
        careful_unless!(fast, vm.process.ticks().has_room());
        vm.process.queue_tick(at.get(op.right).into());
        Next(at)
    },
    Then => {
        careful_unless!(fast, vm.has_room_for_a_reaction());
        set(at, op, vm.then(at.get(op.right)))
    },
    Link => {
        let (source, role) = (or_perform!(left.get().promise()), op.offset as u8);
        match fast {
            true => vm.try_link(source, role, at.get(op.right)).map_or(Careful, |derived| set(at, op, derived)),
            false => set(at, op, vm.link(source, role, at.get(op.right))),
        }
    },
    Immediate => {
        vm.process.scheduler.set_immediate(at.get(op.right).into());
        Next(at)
    },
    Timeout => {
        careful_unless!(fast, vm.heap.has_room(2));
        let (delay, is_kept) = (or_perform!(left.get().number()), op.offset != 0);
        set(at, op, vm.set_timer(at.get(op.right), Some(delay), false, is_kept))
    },
    Refresh => {
        vm.use_timer(HandleOp::Refresh, or_perform!(left.get().of_kind(Kind::Timer)));
        Next(at)
    },
    Cancel => {
        vm.use_timer(HandleOp::Cancel, or_perform!(left.get().of_kind(Kind::Timer)));
        Next(at)
    },

    Halt => Done,
    NextTick => {
        let Some(task) = vm.process.next_tick() else { return Done };
        Step(vm.enter(task.into(), Value::NIL, prelude::NEXT_TICK))
    },
    NextJob => {
        let Some(job) = vm.jobs.front().filter(|_| !vm.one_job_only) else { return Done };
        let started = vm.try_start_job(job);
        careful_unless!(fast, started.is_some());
        vm.jobs.pop_front();
        match started {
            Some(started) => Step(started),
            None => Step(vm.start_job(job)),
        }
    },
    ReactionDone => {
        // The same as `at`, but known without waiting for the return address.
        let bottom = vm.stack.prelude(prelude::NEXT_JOB);
        let (promise, result) = (bottom.get(SUBJECT).known_promise(), bottom.get(CALLBACK_FRAME));
        if !is_plain(result) {
            careful_unless!(fast, false);
            vm.resolve(promise, result);
        } else if let Some(next) = vm.try_fulfil_and_react(promise, result) {
            return Step(next);
        } else if !vm.try_fulfil(promise, result) {
            careful_unless!(fast, false);
            vm.fulfil(promise, result);
        }
        GoTo(bottom)
    },
}

#[inline(always)]
fn set(at: Cursor, op: &Instruction, value: impl Into<Value>) -> Outcome {
    let value = value.into();
    at.set(op.to, value);
    Set(at, value)
}

#[inline(always)]
fn set_if_initialised(at: Cursor, op: &Instruction, value: Value) -> Outcome {
    if value == Value::UNSET { Perform } else { set(at, op, value) }
}

/// Anything but two numbers gives NaN.
#[inline(always)]
fn set_number(at: Cursor, op: &Instruction, result: f64) -> Outcome {
    if result.is_nan() { Perform } else { set(at, op, result) }
}

#[inline(always)]
fn set_less(at: Cursor, op: &Instruction) -> Outcome {
    let (left, right) = (at.get(op.left).float(), at.get(op.right).float());
    if left.is_nan() | right.is_nan() { Perform } else { set(at, op, (left < right) == (op.offset != 0)) }
}

#[inline(always)]
fn store(heap: &mut Heap, (object, slot): (Object, usize), value: Value, at: Cursor, fast: bool) -> Outcome {
    if !value.is_object() || !object.is_watched() {
        object.init(slot, value);
        return Next(at);
    }
    careful_unless!(fast, false);
    heap.set(object, slot, value);
    Next(at)
}

#[inline(always)]
fn assign_cell(heap: &mut Heap, cell: Value, value: Value, at: Cursor, fast: bool) -> Outcome {
    if cell.pointee().get(0) == Value::UNSET {
        Perform
    } else {
        store(heap, (cell.pointee(), 0), value, at, fast)
    }
}

#[inline(always)]
fn captured(at: Cursor, capture: u16) -> Value {
    at.get(0_usize).pointee().get(capture.into())
}

#[inline(always)]
fn next_capture(at: &mut Cursor) -> Value {
    let &Instruction { to: is_outer, left: index, .. } = at.fetch();
    if is_outer != 0 { captured(*at, index) } else { at.get(index) }
}

#[inline(always)]
fn add_to_global(vm: &mut Vm, at: Cursor, op: &Instruction, right: Value) -> Outcome {
    let variable = or_perform!(vm.globals.get_mut(op.index()));
    skip_the_long_way(at, variable.float() + right.float(), |sum| *variable = sum)
}

#[inline(always)]
fn add_to_captured_cell(at: Cursor, op: &Instruction, right: Value) -> Outcome {
    let cell = captured(at, op.left).pointee();
    skip_the_long_way(at, cell.get(0).float() + right.float(), |sum| cell.init(0, sum))
}

#[inline(always)]
fn skip_the_long_way(mut at: Cursor, sum: f64, store: impl FnOnce(Value)) -> Outcome {
    if sum.is_nan() {
        return GoTo(at);
    }
    store(sum.into());
    at.jump(3);
    Next(at)
}

#[inline(always)]
fn jump_if(at: Cursor, condition: bool) -> Outcome {
    if condition { Step(at.follow()) } else { Next(at) }
}

#[inline(always)]
fn jump_by_order(at: Cursor, left: Value, right: Value, holds: fn(&f64, &f64) -> bool) -> Outcome {
    let (left, right) = (left.float(), right.float());
    if left.is_nan() | right.is_nan() { Perform } else { jump_if(at, holds(&left, &right)) }
}

#[inline(always)]
fn call_resolver(vm: &mut Vm, at: Cursor, op: &Instruction, fast: bool) -> Outcome {
    let resolver = at.get(op.to);
    // A rejection notes the calls that led to it.
    if !resolver.is(Tag::Resolver) || rejects(resolver) {
        return Perform;
    }
    let argument = if op.left == 0 { Value::NIL } else { at.get(op.to + FIRST_PARAMETER) };
    if !vm.try_call_resolver(resolver, argument) {
        careful_unless!(fast, false);
        vm.site = vm.stack.index_of(at) - 1;
        vm.call_resolver(resolver, argument);
    }
    set(at, op, Value::NIL)
}
