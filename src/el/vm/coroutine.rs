//! `async fn`. A call runs on the stack like any other, and gets a heap object only if it awaits.

use super::Vm;
use super::heap::{Kind, Object};
use super::promise::{EARLIER_REACTION, PROMISE_SLOTS, Promise, PromiseJob, Settlement, is_plain};
use super::stack::Cursor;
use super::value::{Tag, Value};
use crate::el::bytecode::{Register, prelude};

const PROMISE: usize = 0;
/// Registers 2 and up follow, each one slot further on. `extra` is the instruction after the `Await`.
const CLOSURE: usize = 2;
const SHIFT: usize = 1;

pub(super) fn promise_of(coroutine: Object) -> Promise {
    coroutine.get(PROMISE).known_promise()
}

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
        self.await_value(awaited, Value::object(Tag::Other, coroutine));
        self.save(at, coroutine)
    }

    /// For a call that has a coroutine. `None`, with nothing changed, where `suspend` would have to call something.
    #[inline(always)]
    pub(super) fn try_suspend(
        &mut self,
        at: Cursor,
        to: Register,
        awaited: Value,
        home: Register,
    ) -> Option<Cursor> {
        let (count, reaction) = (usize::from(to), at.get(home));
        let coroutine = reaction.pointee();
        let fits = count + SHIFT <= coroutine.least_slot_count() && !coroutine.is_watched();
        if !fits || !self.can_await_at_once(awaited) {
            return None;
        }
        self.await_at_once(awaited, reaction);
        Some(self.save(at, coroutine))
    }

    /// The same for a call that has none yet.
    #[inline(always)]
    pub(super) fn try_suspend_first(
        &mut self,
        at: Cursor,
        to: Register,
        awaited: Value,
        home: Register,
    ) -> Option<Cursor> {
        let slots = usize::from(to) + SHIFT;
        if self.promises.is_some() || !self.can_await_at_once(awaited) {
            return None;
        }
        let (promise, coroutine) =
            self.heap.try_allocate_pair((Kind::Promise, PROMISE_SLOTS), (Kind::Coroutine, slots))?;
        let promise = Promise::init(promise, self.call_of(at));
        init_coroutine(coroutine, at, home, promise.into());
        self.await_at_once(awaited, Value::object(Tag::Other, coroutine));
        Some(self.save(at, coroutine))
    }

    /// Whether the next job starts as soon as the running function returns.
    #[inline(always)]
    pub(super) fn is_in_a_run_of_jobs(&self, at: Cursor) -> bool {
        self.stack.returns_to(at, prelude::NEXT_JOB) && !self.one_job_only
    }

    /// In a run of jobs in which no other waits, a function whose awaited result is ready just goes on.
    #[inline(always)]
    pub(super) fn try_go_on(&mut self, at: Cursor) -> bool {
        let Some(result) = self.ready_result_of(at.get(at.current().left)) else { return false };
        self.process.note_job();
        at.set(at.current().to, result);
        true
    }

    /// In a run of jobs, a function that has come back to the `await` at which it last waited trades registers with
    /// the next job's, if that waits at the same place.
    ///
    /// It reads the operands of the `Await` anew for each use, since keeping them would spill machine registers.
    #[inline(always)]
    pub(super) fn try_trade_registers(&mut self, at: Cursor) -> bool {
        let op = at.current();
        let waits_here = |coroutine: &Object| coroutine.extra() == op.offset as u32;
        let Some(next) = self.jobs.front().and_then(PromiseJob::coroutine).filter(waits_here) else {
            return false;
        };
        // It has been resumed, so it has a coroutine. That has room for what it has saved here before.
        let own = at.get(op.right).pointee();
        if !waits_here(&own) || own.is_watched() {
            return false;
        }
        let Some(argument) = self.ready_result_of(at.get(op.left)) else { return false };
        let Some(job) = self.jobs.try_rotate(PromiseJob { subject: at.get(op.right), argument }) else {
            return false;
        };
        self.process.note_job();
        at.set(op.to, job.argument);
        at.set(0_usize, next.get(CLOSURE));
        for_each_saved(at, |register| {
            own.init(register + SHIFT, at.get_singly(register));
            at.set_singly(register, next.get(register + SHIFT));
        });
        true
    }

    #[inline(always)]
    fn save(&self, at: Cursor, coroutine: Object) -> Cursor {
        coroutine.set_extra(self.stack.index_of(at));
        for_each_saved(at, |register| coroutine.init(register + SHIFT, at.get_singly(register)));
        at.return_value(coroutine.get(PROMISE))
    }

    /// Also replaces one that has too few slots.
    #[inline(never)]
    fn new_coroutine(&mut self, at: Cursor, home: Register, count: usize) -> Object {
        let promise = match at.get(home).tagged(Tag::Other) {
            Some(smaller) => smaller.get(PROMISE),
            None => self.new_promise(self.call_of(at)).into(),
        };
        let coroutine = self.heap.allocate(Kind::Coroutine, 0, 0, count + SHIFT);
        init_coroutine(coroutine, at, home, promise);
        coroutine
    }

    /// The instruction that has called the running function.
    #[inline(always)]
    fn call_of(&self, at: Cursor) -> u32 {
        self.stack.index_of(at.caller()).saturating_sub(1)
    }

    #[inline(always)]
    pub(super) fn resume(&self, coroutine: Object, value: Value) -> Cursor {
        let at = self.stack.enter(coroutine.extra() - 1, prelude::NEXT_JOB);
        at.set(at.current().to, value);
        at.set(0_usize, coroutine.get(CLOSURE));
        for_each_saved(at, |register| at.set_singly(register, coroutine.get(register + SHIFT)));
        at
    }

    pub(super) fn resume_throwing(&mut self, coroutine: Object, reason: Value, site: u32) -> Cursor {
        let at = self.resume(coroutine, Value::NIL);
        self.catch(at, reason, site).expect("an async function handles whatever is thrown in it")
    }

    /// Settles the function's promise, and returns it to the caller.
    #[inline(always)]
    pub(super) fn finish_async(&mut self, at: Cursor, home: Register, settlement: Settlement) -> Cursor {
        let promise = match (at.get(home).tagged(Tag::Other), settlement) {
            (None, Settlement::Fulfilled(value)) if is_plain(value) => self.new_resolved(value),
            (coroutine, _) => self.settle_coroutine(at, coroutine, settlement),
        };
        if settlement.follows_a_promise() {
            promise.set_site(self.stack.index_of(at) - 1);
        }
        at.return_value(promise.into())
    }

    /// `None`, with nothing changed, where `finish_async` would have to call something. The result is plain.
    #[inline(always)]
    pub(super) fn try_finish_async(&mut self, at: Cursor, home: Register, result: Value) -> Option<Cursor> {
        let promise = match at.get(home) {
            Value::NIL => self.heap.has_room(1).then(|| self.new_fulfilled(result))?,
            coroutine => Some(promise_of(coroutine.pointee())).filter(|&own| self.try_fulfil(own, result))?,
        };
        Some(at.return_value(promise.into()))
    }

    #[inline(never)]
    fn settle_coroutine(&mut self, at: Cursor, coroutine: Option<Object>, settlement: Settlement) -> Promise {
        let promise = match coroutine {
            Some(coroutine) => promise_of(coroutine),
            None => self.new_promise(self.call_of(at)),
        };
        self.settle(promise, settlement);
        promise
    }
}

#[inline(always)]
fn init_coroutine(coroutine: Object, at: Cursor, home: Register, promise: Value) {
    coroutine.init(PROMISE, promise);
    coroutine.init(EARLIER_REACTION, Value::NIL);
    coroutine.init(CLOSURE, at.get(0_usize));
    at.set(home, Value::object(Tag::Other, coroutine));
}

/// For the `Await` that `at` has just passed. There are usually so few that a loop would cost more than the copying.
#[inline(always)]
fn for_each_saved(at: Cursor, mut copy: impl FnMut(usize)) {
    let count = usize::from(at.current().to);
    macro_rules! unrolled {
        ($($register:literal)*) => {$(
            if count <= $register {
                return;
            }
            copy($register);
        )*};
    }
    // The coroutine's own register is always among them.
    copy(2);
    unrolled!(3 4 5 6 7 8 9);
    // With a known count the optimiser would unroll this too, and each handler would save more machine registers.
    let mut register = 10;
    while register < usize::from(at.current().to) {
        copy(register);
        register += 1;
    }
}
