//! `async fn`. A call runs on the stack like any other, and gets a heap object only if it awaits.

use super::Vm;
use super::heap::{Kind, Object};
use super::promise::{EARLIER_REACTION, Promise, Settlement};
use super::stack::Cursor;
use super::value::{Tag, Value};
use crate::bytecode::{Register, prelude};

const PROMISE: usize = 0;
/// How many registers are saved, which is also the register that receives the awaited value.
const SAVED_COUNT: usize = 2;
/// Registers 2 and up follow, each two slots further on. `extra` is where to go on.
const CLOSURE: usize = 3;
const SHIFT: usize = 2;
/// The flags of one that has returned, or has moved to a larger object.
pub(super) const OVER: u8 = 1;

impl Vm {
    /// Saves the registers below `to` and returns the function's promise to its caller.
    #[inline(always)]
    pub(super) fn suspend(&mut self, at: Cursor, to: Register, awaited: Value, home: Register) -> Cursor {
        let count = usize::from(to);
        let coroutine = match at.get(home).tagged(Tag::Other) {
            Some(coroutine) if count + SHIFT <= coroutine.slot_count() => coroutine,
            _ => self.new_coroutine(at, home, count),
        };
        self.heap.touch(coroutine);
        coroutine.set_extra(self.stack.index_of(at));
        coroutine.init(SAVED_COUNT, Value::raw(count as u64));
        coroutine.init(CLOSURE, at.get(0_usize));
        for_each_saved(count, |register| coroutine.init(register + SHIFT, at.get_singly(register)));
        self.await_value(awaited, Value::object(Tag::Other, coroutine));
        at.return_value(coroutine.get(PROMISE))
    }

    /// Also replaces one that has too few slots.
    #[inline(never)]
    fn new_coroutine(&mut self, at: Cursor, home: Register, count: usize) -> Object {
        let promise = match at.get(home).tagged(Tag::Other) {
            Some(smaller) => {
                smaller.set_flags(OVER);
                smaller.get(PROMISE)
            }
            None => Promise::pending(&mut self.heap).into(),
        };
        let coroutine = self.heap.allocate(Kind::Coroutine, 0, 0, count + SHIFT);
        coroutine.init(PROMISE, promise);
        coroutine.init(EARLIER_REACTION, Value::NIL);
        at.set(home, Value::object(Tag::Other, coroutine));
        if let Some(suspended) = &mut self.suspended {
            suspended.push(at.get(home));
        }
        coroutine
    }

    #[inline(always)]
    pub(super) fn resume(&mut self, coroutine: Object, value: Value) -> Cursor {
        let mut at = self.restore(coroutine, value);
        // An assignment follows most awaits.
        at.run_if_move();
        at
    }

    #[inline(always)]
    fn restore(&mut self, coroutine: Object, value: Value) -> Cursor {
        let at = self.stack.enter(coroutine.extra(), prelude::NEXT_JOB);
        let count = coroutine.get(SAVED_COUNT).bits() as usize;
        at.set(0_usize, coroutine.get(CLOSURE));
        for_each_saved(count, |register| at.set_singly(register, coroutine.get(register + SHIFT)));
        at.set(count, value);
        at
    }

    pub(super) fn resume_throwing(&mut self, coroutine: Object, reason: Value, site: u32) -> Cursor {
        let at = self.restore(coroutine, Value::NIL);
        self.catch(at, reason, site).expect("an async function handles whatever is thrown in it")
    }

    /// Settles the function's promise, and returns it to the caller.
    #[inline(always)]
    pub(super) fn finish_async(&mut self, at: Cursor, home: Register, settlement: Settlement) -> Cursor {
        let promise = match (at.get(home).tagged(Tag::Other), settlement) {
            (None, Settlement::Fulfilled(value)) => self.new_resolved(value),
            (coroutine, _) => self.settle_coroutine(coroutine, settlement),
        };
        if settlement.follows_a_promise() {
            promise.set_site(self.stack.index_of(at) - 1);
        }
        at.return_value(promise.into())
    }

    #[inline(never)]
    fn settle_coroutine(&mut self, coroutine: Option<Object>, settlement: Settlement) -> Promise {
        let promise = match coroutine {
            Some(coroutine) => {
                coroutine.set_flags(OVER);
                coroutine.get(PROMISE).known_promise()
            }
            None => Promise::pending(&mut self.heap),
        };
        self.settle(promise, settlement);
        promise
    }
}

/// There are usually so few that setting up a loop would cost more than the copying.
#[inline(always)]
fn for_each_saved(count: usize, mut copy: impl FnMut(usize)) {
    const UNROLLED: usize = 10;
    for register in 2..UNROLLED {
        if register >= count {
            return;
        }
        copy(register);
    }
    (UNROLLED..count).for_each(copy);
}
