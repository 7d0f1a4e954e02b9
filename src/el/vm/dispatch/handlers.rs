//! Makes handlers of the opcodes. Jumping between handlers costs more than most instructions do, so common
//! sequences get one handler, put together from the very same parts. Each of their instructions keeps a handler of
//! its own, for a jump to land on. Plain bytecode has a `Nop` between any two, so nothing in it is put together.

use std::marker::PhantomData;

use super::Pause;
use super::instruction::Handler;
use super::opcodes::*;
use crate::el::vm::Vm;
use crate::el::vm::stack::Cursor;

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
    let outcome = M::run(vm, at, at.current(), false);
    match (outcome, vm.fuel) {
        (Outcome::Next(at) | Outcome::GoTo(at), fuel) if vm.heap.due => pause(vm, at, fuel, Pause::Collect),
        (Outcome::Next(at) | Outcome::GoTo(at), fuel) => dispatch(vm, at, fuel),
        (Outcome::Step(at), fuel) if vm.heap.due => pause(vm, at, fuel - 1, Pause::Collect),
        (Outcome::Step(at), fuel) => dispatch_after_step(vm, at, fuel),
        (Outcome::Done, fuel) => pause(vm, at, fuel, Pause::Done),
        (Outcome::Careful | Outcome::Longer(_) | Outcome::Perform, fuel) => {
            pause(vm, at, fuel, Pause::Perform)
        }
    }
}

/// What comes after a part of a handler.
trait Continuation {
    fn go_on(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor;
}

struct Dispatch;
/// The next instruction is known to be this.
struct Known<S, Rest>(PhantomData<(S, Rest)>);
/// The next instruction usually is this.
struct Likely<M, Otherwise = Dispatch>(PhantomData<(M, Otherwise)>);

impl Continuation for Dispatch {
    #[inline(always)]
    fn go_on(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
        dispatch(vm, at, fuel)
    }
}

impl<S: Sequence, Rest: Continuation> Continuation for Known<S, Rest> {
    #[inline(always)]
    fn go_on(vm: &mut Vm, mut at: Cursor, fuel: i64) -> Cursor {
        at.jump(1);
        S::run::<Rest>(vm, at, fuel)
    }
}

impl<M: Sequence, Otherwise: Continuation> Continuation for Likely<M, Otherwise> {
    #[inline(always)]
    fn go_on(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
        match M::strip_from(&[at.peek().opcode]) {
            Some(_) => Known::<M, Dispatch>::go_on(vm, at, fuel),
            None => Otherwise::go_on(vm, at, fuel),
        }
    }
}

/// Opcodes of which each falls through to the next.
trait Sequence {
    /// What is left, if `opcodes` start with these.
    fn strip_from(opcodes: &[Opcode]) -> Option<&[Opcode]>;
    fn run<Rest: Continuation>(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor;
}

/// One opcode, and what follows it when it leaves its function.
struct One<M, AfterLeaving = Dispatch>(PhantomData<(M, AfterLeaving)>);

impl<M: Meaning, AfterLeaving: Continuation> Sequence for One<M, AfterLeaving> {
    #[inline(always)]
    fn strip_from(opcodes: &[Opcode]) -> Option<&[Opcode]> {
        opcodes.split_first().filter(|&(&first, _)| first == M::OPCODE).map(|(_, rest)| rest)
    }

    #[inline(always)]
    fn run<Rest: Continuation>(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
        match M::run(vm, at, at.current(), true) {
            Outcome::Next(at) => Rest::go_on(vm, at, fuel),
            Outcome::GoTo(at) => AfterLeaving::go_on(vm, at, fuel),
            Outcome::Step(at) => dispatch_after_step(vm, at, fuel),
            Outcome::Careful => run_carefully::<M>(vm, at, fuel),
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
    fn strip_from(opcodes: &[Opcode]) -> Option<&[Opcode]> {
        Second::strip_from(First::strip_from(opcodes)?)
    }

    #[inline(always)]
    fn run<Rest: Continuation>(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
        First::run::<Known<Second, Rest>>(vm, at, fuel)
    }
}

type Two<First, Second> = (One<First>, One<Second>);
type EndOfReaction = One<ReactionDone>;
type Returning = One<Return, Likely<EndOfReaction>>;
type EndOfBlock = One<ReturnNil, Likely<One<NextTick>, Likely<One<Halt>>>>;
type ReturningNil = One<ReturnNil, Likely<EndOfBlock, Likely<One<NextTick>, Likely<One<Halt>>>>>;
type Suspending = One<Suspend, Likely<One<NextJob>>>;

#[inline(never)]
fn handler<S: Sequence>(vm: &mut Vm, at: Cursor, fuel: i64) -> Cursor {
    S::run::<Dispatch>(vm, at, fuel)
}

/// The most opcodes that one handler stands for.
pub(super) const LONGEST_SEQUENCE: usize = 4;

/// Gives the handler for `$first` and whichever of the `$second`s the opcodes go on with, if any.
macro_rules! followed_by {
    ($first:ty, $opcodes:expr; $($second:ty),*) => {$(
        if <$second>::strip_from($opcodes).is_some() {
            return handler::<($first, $second)>;
        }
    )*};
}

/// `opcodes` are an instruction's own, and those that it falls through to.
pub(super) fn handler_for(opcodes: &[Opcode]) -> Handler {
    fn alone<M: Meaning>() -> Handler {
        handler::<One<M>>
    }
    macro_rules! starting_with {
        ($after:ident: $($first:ty),*) => {$(
            if let Some(rest) = <$first>::strip_from(opcodes) {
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
            Two<GetCapture, Add>, Two<GetCapture, AddNumber>, Two<GuardInlined, Add>, One<GuardInlined>,
            Two<GetField, Len>, Two<GetField, AddNumber>,
            One<LoadDivisor>, One<RemainderNumber>, One<Add>, One<AddNumber>, One<MultiplyNumber>, One<Len>
        );
        starting_with!(after_any_value:
            Two<Move, Move>, Two<GetCapture, GetField>, Two<GetIndex, LoadConstant>, One<Move>, One<LoadValue>, One<LoadConstant>, One<GetGlobal>, One<GetCapture>,
            One<GetIndex>, One<GetField>
        );
    }
    match opcodes[0] {
        Opcode::Return => handler::<Returning>,
        Opcode::ReturnNil => handler::<ReturningNil>,
        opcode => with_meaning!(opcode, alone),
    }
}

// Each pair makes the first install longer, so a part is put together only with what often follows its kind.

fn after_a_statement<First: Sequence>(opcodes: &[Opcode]) -> Handler {
    followed_by!(First, opcodes;
        One<RangeNext>, ReturningNil, One<JumpBelow>, One<JumpAbove>, One<GetField>, One<GetGlobal>, One<Add>
    );
    handler::<First>
}

fn after_a_test<First: Sequence>(opcodes: &[Opcode]) -> Handler {
    followed_by!(First, opcodes; Returning, ReturningNil, One<AddNumber>);
    handler::<First>
}

fn after_a_number<First: Sequence>(opcodes: &[Opcode]) -> Handler {
    followed_by!(First, opcodes;
        One<Move>, One<LoadValue>, One<GetIndex>, One<Add>, One<Subtract>, One<Multiply>, One<LoadDivisor>,
        One<RemainderNumber>, One<JumpLess>, One<JumpLessEqual>, One<JumpBelow>, One<JumpAbove>, One<JumpEqualNumber>,
        One<RangeNext>, One<CallDirect>, Returning, One<Await>, One<SetField>
    );
    handler::<First>
}

fn after_any_value<First: Sequence>(opcodes: &[Opcode]) -> Handler {
    followed_by!(First, opcodes;
        One<Move>, One<LoadValue>, One<GetGlobal>, One<GetField>, One<SetField>, One<GetIndex>, One<SetIndex>,
        One<Len>, One<Less>, One<Add>, One<Subtract>, One<Multiply>, One<AddNumber>, One<JumpTruthy>, One<JumpEqual>, One<JumpLess>,
        One<JumpLessEqual>, One<JumpBelow>, One<JumpAbove>, One<JumpEqualNumber>, One<RangeNext>, One<Call>,
        One<CallDirect>, One<CallAsync>, Returning, One<Immediate>, One<Timeout>, One<Cancel>, One<Push>
    );
    handler::<First>
}
