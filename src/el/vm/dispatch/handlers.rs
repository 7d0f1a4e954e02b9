//! Makes handlers of the opcodes. Jumping between handlers costs more than most instructions do, so common
//! sequences get one handler, put together from the very same parts. Each of their instructions keeps a handler of
//! its own, for a jump to land on. Plain bytecode has a `Nop` between any two, so nothing in it is put together.

use std::marker::PhantomData;

use super::Pause;
use super::instruction::Handler;
use super::opcodes::*;
use crate::el::vm::Vm;
use crate::el::vm::stack::Cursor;
use crate::el::vm::value::Value;

#[inline(always)]
pub(super) fn call_next(vm: &mut Vm, mut at: Cursor, fuel: i64) -> Cursor {
    let handler = at.fetch().handler;
    handler(vm, at, fuel)
}

/// An optimised build makes this call a jump, and `build.rs` says when. Any other build must return instead.
#[inline(always)]
fn dispatch(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
    if cfg!(tail_calls) { call_next(vm, at, fuel) } else { pause(vm, at, fuel, Pause::Dispatch) }
}

#[inline(always)]
fn pause(vm: &mut Vm, at: Cursor, fuel: i64, why: Pause) -> Cursor {
    (vm.fuel, vm.pause) = (fuel, why);
    at
}

#[cold]
#[inline(never)]
fn pause_to_perform(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
    pause(vm, at, fuel, Pause::Perform)
}

#[cold]
#[inline(never)]
fn pause_for_a_checkpoint(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
    pause(vm, at, fuel, Pause::Checkpoint)
}

#[inline(always)]
fn dispatch_after_step(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
    if fuel - 1 < 0 { pause_for_a_checkpoint(vm, at, fuel - 1) } else { dispatch(vm, at, fuel - 1) }
}

/// Only this form can make a collection due.
#[cold]
#[inline(never)]
fn run_carefully<M: Meaning>(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
    vm.fuel = fuel;
    let outcome = M::run(vm, at, None, false);
    match (outcome, vm.fuel) {
        (Outcome::Next(at) | Outcome::Set(at, _) | Outcome::GoTo(at), fuel) => match vm.heap.due {
            true => pause(vm, at, fuel, Pause::Collect),
            false => dispatch(vm, at, fuel),
        },
        (Outcome::Step(at), fuel) if vm.heap.due => pause(vm, at, fuel - 1, Pause::Collect),
        (Outcome::Step(at), fuel) => dispatch_after_step(vm, at, fuel),
        (Outcome::Done, fuel) => pause(vm, at, fuel, Pause::Done),
        (Outcome::Careful | Outcome::Longer(_) | Outcome::Perform, fuel) => {
            pause(vm, at, fuel, Pause::Perform)
        }
    }
}

/// What the choice of a handler needs to know of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub opcode: Opcode,
    /// Its register `left` is the one that the instruction before it sets.
    pub takes_result: bool,
}

impl From<Opcode> for Part {
    #[inline(always)]
    fn from(opcode: Opcode) -> Self {
        Self { opcode, takes_result: false }
    }
}

/// What comes after a part of a handler. `result` is what that part has put in a register.
trait Continuation {
    fn go_on(vm: &mut Vm, at: Cursor, fuel: i64, result: Option<Value>) -> Cursor;
}

struct Dispatch;
/// The next instruction is known to be this.
struct Known<S, Rest>(PhantomData<(S, Rest)>);
/// The next instruction usually is this.
struct Likely<M, Otherwise = Dispatch>(PhantomData<(M, Otherwise)>);

impl Continuation for Dispatch {
    #[inline(always)]
    fn go_on(vm: &mut Vm, at: Cursor, fuel: i64, _: Option<Value>) -> Cursor {
        dispatch(vm, at, fuel)
    }
}

impl<S: Sequence, Rest: Continuation> Continuation for Known<S, Rest> {
    #[inline(always)]
    fn go_on(vm: &mut Vm, mut at: Cursor, fuel: i64, result: Option<Value>) -> Cursor {
        at.jump(1);
        S::run::<Rest>(vm, at, fuel, result)
    }
}

impl<M: Sequence, Otherwise: Continuation> Continuation for Likely<M, Otherwise> {
    #[inline(always)]
    fn go_on(vm: &mut Vm, at: Cursor, fuel: i64, result: Option<Value>) -> Cursor {
        match M::strip_from(&[at.peek().opcode.into()]) {
            Some(_) => Known::<M, Dispatch>::go_on(vm, at, fuel, result),
            None => Otherwise::go_on(vm, at, fuel, result),
        }
    }
}

/// Opcodes of which each falls through to the next.
trait Sequence {
    /// What is left, if `parts` start with these.
    fn strip_from(parts: &[Part]) -> Option<&[Part]>;
    fn run<Rest: Continuation>(vm: &mut Vm, at: Cursor, fuel: i64, result: Option<Value>) -> Cursor;
}

/// One opcode, and what follows it when it leaves its function.
struct One<M, AfterLeaving = Dispatch, const TAKES_RESULT: bool = false>(PhantomData<(M, AfterLeaving)>);
/// One that works on the result of the one before it, which then stays in a machine register.
type OnResult<M, AfterLeaving = Dispatch> = One<M, AfterLeaving, true>;

impl<M: Meaning, AfterLeaving: Continuation, const TAKES_RESULT: bool> Sequence
    for One<M, AfterLeaving, TAKES_RESULT>
{
    #[inline(always)]
    fn strip_from(parts: &[Part]) -> Option<&[Part]> {
        match parts {
            [first, rest @ ..] if first.opcode == M::OPCODE && (first.takes_result || !TAKES_RESULT) => {
                Some(rest)
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn run<Rest: Continuation>(vm: &mut Vm, at: Cursor, fuel: i64, result: Option<Value>) -> Cursor {
        match M::run(vm, at, if TAKES_RESULT { result } else { None }, true) {
            Outcome::Next(at) => Rest::go_on(vm, at, fuel, None),
            Outcome::Set(at, result) => Rest::go_on(vm, at, fuel, Some(result)),
            Outcome::GoTo(at) => AfterLeaving::go_on(vm, at, fuel, None),
            Outcome::Step(at) => dispatch_after_step(vm, at, fuel),
            Outcome::Careful => run_carefully::<M>(vm, at, fuel),
            Outcome::Longer(Way::AwaitInAJob) => handler::<One<AwaitInAJob>>(vm, at, fuel),
            Outcome::Longer(Way::SuspendFirst) => handler::<One<SuspendFirst>>(vm, at, fuel),
            Outcome::Longer(Way::Suspend) => handler::<Suspending>(vm, at, fuel),
            Outcome::Longer(Way::GetFieldByName) => handler::<One<GetFieldByName>>(vm, at, fuel),
            Outcome::Longer(Way::SetFieldByName) => handler::<One<SetFieldByName>>(vm, at, fuel),
            Outcome::Perform => pause_to_perform(vm, at, fuel),
            Outcome::Done => pause(vm, at, fuel, Pause::Done),
        }
    }
}

impl<First: Sequence, Second: Sequence> Sequence for (First, Second) {
    #[inline(always)]
    fn strip_from(parts: &[Part]) -> Option<&[Part]> {
        Second::strip_from(First::strip_from(parts)?)
    }

    #[inline(always)]
    fn run<Rest: Continuation>(vm: &mut Vm, at: Cursor, fuel: i64, result: Option<Value>) -> Cursor {
        First::run::<Known<Second, Rest>>(vm, at, fuel, result)
    }
}

type Two<First, Second> = (One<First>, One<Second>);
type Chained<First, Second> = (One<First>, OnResult<Second>);
type EndOfReaction = One<ReactionDone>;
type Returning = One<Return, Likely<EndOfReaction>>;
type ReturningResult = OnResult<Return, Likely<EndOfReaction>>;
type EndOfBlock = One<ReturnNil, Likely<One<NextTick>, Likely<One<Halt>>>>;
type ReturningNil = One<ReturnNil, Likely<EndOfBlock, Likely<One<NextTick>, Likely<One<Halt>>>>>;
type Suspending = One<Suspend, Likely<One<NextJob>>>;

#[inline(never)]
fn handler<S: Sequence>(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
    S::run::<Dispatch>(vm, at, fuel, None)
}

/// The most opcodes that one handler stands for.
pub(super) const LONGEST_SEQUENCE: usize = 4;

/// Gives the handler for `$first` and whichever of the `$second`s the opcodes go on with, if any.
macro_rules! followed_by {
    ($first:ty, $parts:expr; $($second:ty),*) => {$(
        if <$second>::strip_from($parts).is_some() {
            return handler::<($first, $second)>;
        }
    )*};
}

/// `parts` are an instruction's own, and those that it falls through to.
pub(super) fn handler_for(parts: &[Part]) -> Handler {
    fn alone<M: Meaning>() -> Handler {
        handler::<One<M>>
    }
    macro_rules! starting_with {
        ($after:ident: $($first:ty),*) => {$(
            if let Some(rest) = <$first>::strip_from(parts) {
                return $after::<$first>(rest);
            }
        )*};
    }
    // A browser has to download the handlers, and cannot jump between them.
    if cfg!(not(target_family = "wasm")) {
        starting_with!(after_a_statement:
            Two<ClosureOfOne, Tick>, Two<ClosureOfOne, Link>, Two<ClosureOfOne, Immediate>, Two<GetCapture, AddToGlobal>,
            Two<ClosureOfTwo, Tick>, Two<ClosureOfTwo, Link>, Two<ClosureOfTwo, Immediate>,
            One<AddToGlobal>, One<AddNumberToGlobal>, One<SetField>, One<SetIndex>, One<Push>
        );
        starting_with!(after_a_test: One<JumpAbove>, One<JumpBelow>, One<JumpEqualNumber>, One<JumpTruthy>);
        starting_with!(after_a_number:
            Two<GetCapture, Add>, Chained<GetCapture, AddNumber>, Two<GuardInlined, Add>, One<GuardInlined>,
            Chained<GetField, Len>, Chained<GetField, AddNumber>,
            One<LoadDivisor>, One<RemainderNumber>, One<Add>, One<AddNumber>, One<MultiplyNumber>, One<Len>
        );
        starting_with!(after_any_value:
            Two<Move, Move>, Chained<GetCapture, GetField>, Two<GetIndex, LoadConstant>, One<Move>, One<LoadValue>, One<LoadConstant>, One<GetGlobal>, One<GetCapture>,
            One<GetIndex>, One<GetField>
        );
    }
    match parts[0].opcode {
        Opcode::Return => handler::<Returning>,
        Opcode::ReturnNil => handler::<ReturningNil>,
        opcode => with_meaning!(opcode, alone),
    }
}

// Each pair makes the first install longer, so a part is put together only with what often follows its kind.

fn after_a_statement<First: Sequence>(parts: &[Part]) -> Handler {
    followed_by!(First, parts;
        One<RangeNext>, ReturningNil, One<JumpBelow>, One<JumpAbove>, One<GetField>, One<GetGlobal>, One<Add>
    );
    handler::<First>
}

fn after_a_test<First: Sequence>(parts: &[Part]) -> Handler {
    followed_by!(First, parts; Returning, ReturningNil, One<AddNumber>);
    handler::<First>
}

fn after_a_number<First: Sequence>(parts: &[Part]) -> Handler {
    followed_by!(First, parts;
        One<Move>, One<LoadValue>, One<GetIndex>, One<Add>, One<Subtract>, One<Multiply>, One<LoadDivisor>,
        One<JumpLess>, One<JumpLessEqual>, One<RangeNext>, One<CallDirect>,
        OnResult<RemainderNumber>, OnResult<JumpBelow>, OnResult<JumpAbove>, OnResult<JumpEqualNumber>,
        One<Await>, OnResult<SetField>, ReturningResult
    );
    handler::<First>
}

fn after_any_value<First: Sequence>(parts: &[Part]) -> Handler {
    followed_by!(First, parts;
        One<Move>, One<LoadValue>, One<GetGlobal>, One<GetField>, One<SetField>, One<GetIndex>, One<SetIndex>,
        One<Less>, One<Add>, One<Subtract>, One<Multiply>, One<AddNumber>, One<JumpEqual>, One<JumpLess>,
        One<JumpLessEqual>, One<RangeNext>, One<Call>, One<CallDirect>, One<CallAsync>, One<Immediate>, One<Timeout>,
        One<Push>, OnResult<Len>, OnResult<JumpTruthy>, OnResult<JumpBelow>, OnResult<JumpAbove>,
        OnResult<JumpEqualNumber>, OnResult<Cancel>, ReturningResult
    );
    handler::<First>
}
