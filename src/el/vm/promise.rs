//! Promises and their jobs, as many as ECMAScript prescribes and in its order.
//!
//! A reaction is whatever waits for a promise: a promise derived from it, which carries its own
//! block, a suspended `async fn`, or one input of a combinator. Each links to the one before it.

use super::Vm;
use super::heap::{Heap, Kind, Object};
use super::stack::Cursor;
use super::value::{Tag, Value};
use crate::el::bytecode::{CALLBACK_FRAME, Field, prelude};
use crate::el::syntax::ast::Link;

/// The result of a settled promise, or the latest reaction of a pending one.
const RESULT: usize = 0;
/// In every kind of reaction.
pub(super) const EARLIER_REACTION: usize = 1;
/// A promise that only follows, or has no handler, keeps its `Birth` here instead.
const BLOCK: usize = 2;
pub(super) const PROMISE_SLOTS: usize = BLOCK + 1;
/// While a job runs, this register of the prelude holds what it is to settle.
pub(super) const SUBJECT: usize = 0;

const FULFILLED: u8 = 1;
const REJECTED: u8 = 2;
const HANDLED: u8 = 4;
/// One of its resolvers has been called. A gate has this flag too.
const LOCKED: u8 = 8;
const REPORTED: u8 = 16;

/// What a derived promise does when its source settles.
mod role {
    pub const MASK: u8 = 7 << 5;
    pub const PASS: u8 = 0;
    pub const THEN: u8 = 1 << 5;
    pub const CATCH: u8 = 2 << 5;
    pub const FINALLY: u8 = 3 << 5;
    /// After a `finally` block: settles as the block's own source did.
    pub const RESTORE_VALUE: u8 = 4 << 5;
    pub const RESTORE_REASON: u8 = 5 << 5;
}

/// What a job does, in the low bits of its subject.
mod action {
    /// Gives a reaction a value.
    pub const FULFIL: u8 = 0;
    /// Gives a reaction a rejected promise, which knows the reason and where it was thrown.
    pub const REJECT: u8 = 1;
    /// Makes a promise follow another.
    pub const ADOPT: u8 = 2;
    /// Calls a thenable's function with the resolvers of a gate.
    pub const CALL_THEN: u8 = 3;
}

#[derive(Debug, Clone, Copy)]
pub(super) struct PromiseJob {
    pub subject: Value,
    pub argument: Value,
}

/// Where a promise was made.
#[derive(Debug, Clone, Copy)]
pub(super) enum Birth {
    Instruction(u32),
    /// By `then`, `catch` or `finally`, with the entry of its block.
    Link(u32),
}

/// What a job is going to do.
pub(super) enum Purpose {
    Run(Value),
    /// The block is for the other outcome.
    Skip(Value),
    Resume(Object),
    Gather(Object),
    CallThen(Value),
    Adopt,
    Pass,
    Restore,
}

impl PromiseJob {
    /// The coroutine, if this is to resume one with a value.
    #[inline(always)]
    pub fn coroutine(self) -> Option<Object> {
        let object = self.subject.pointee();
        (self.subject.low_bits() == action::FULFIL && object.kind() == Kind::Coroutine).then_some(object)
    }

    pub fn purpose(self) -> Purpose {
        let (object, action) = (self.subject.pointee(), self.subject.low_bits());
        match (action, object.kind()) {
            (action::ADOPT, _) => Purpose::Adopt,
            (action::CALL_THEN, _) => Purpose::CallThen(self.argument),
            (_, Kind::Coroutine) => Purpose::Resume(object),
            (_, Kind::Member) => Purpose::Gather(object),
            _ => match (Promise(object).role(), action) {
                (role::PASS, _) => Purpose::Pass,
                (role::RESTORE_VALUE | role::RESTORE_REASON, _) => Purpose::Restore,
                (role::THEN, action::REJECT) | (role::CATCH, action::FULFIL) => {
                    Purpose::Skip(object.get(BLOCK))
                }
                _ => Purpose::Run(object.get(BLOCK)),
            },
        }
    }
}

/// How a promise was settled.
#[derive(Debug, Clone, Copy)]
pub(super) enum Settlement {
    Fulfilled(Value),
    /// With the instruction that threw the reason.
    Rejected(Value, u32),
}

impl Settlement {
    #[inline(always)]
    pub fn follows_a_promise(self) -> bool {
        matches!(self, Self::Fulfilled(value) if value.is(Tag::Promise))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Promise(Object);

impl Value {
    #[inline]
    pub(super) fn promise(self) -> Option<Promise> {
        self.tagged(Tag::Promise).map(Promise)
    }

    /// For a value that is known to point at a promise.
    #[inline]
    pub(super) fn known_promise(self) -> Promise {
        debug_assert_eq!(self.pointee().kind(), Kind::Promise);
        Promise(self.pointee())
    }
}

impl From<Promise> for Value {
    #[inline]
    fn from(promise: Promise) -> Self {
        Self::object(Tag::Promise, promise.0)
    }
}

impl Promise {
    #[inline]
    fn pending(heap: &mut Heap) -> Self {
        Self::derived(heap, role::PASS, Value::NIL)
    }

    #[inline]
    fn derived(heap: &mut Heap, role: u8, block: Value) -> Self {
        Self(heap.create(Kind::Promise, role, 0, [Value::NIL, Value::NIL, block]))
    }

    /// Fills in one that has just been allocated, as pending.
    #[inline(always)]
    pub fn init(object: Object, site: u32) -> Self {
        object.init(RESULT, Value::NIL);
        object.init(EARLIER_REACTION, Value::NIL);
        Self(object).set_birth(Birth::Instruction(site));
        Self(object)
    }

    pub fn is_pending(self) -> bool {
        self.0.flags() & (FULFILLED | REJECTED) == 0
    }

    /// One of its resolvers has been called.
    pub fn is_locked(self) -> bool {
        self.0.flags() & LOCKED != 0
    }

    /// Of one that is pending, or is rejected and has had no handler.
    pub fn birth(self) -> Option<Birth> {
        let kept = self.0.get(BLOCK);
        match self.role() {
            role::PASS if kept != Value::NIL => {
                let site = (kept.bits() >> 1) as u32;
                Some(if kept.bits() & 1 == 0 { Birth::Instruction(site) } else { Birth::Link(site) })
            }
            _ => self
                .block()
                .map(|block| block.pointee().extra())
                .or((self.site() != 0).then(|| self.site()))
                .map(Birth::Link),
        }
    }

    #[inline(always)]
    pub fn set_birth(self, birth: Birth) {
        let bits = match birth {
            Birth::Instruction(site) => u64::from(site) << 1,
            Birth::Link(entry) => u64::from(entry) << 1 | 1,
        };
        self.0.init(BLOCK, Value::raw(bits));
    }

    /// Until it starts to run.
    pub fn block(self) -> Option<Value> {
        let block = self.0.get(BLOCK);
        (matches!(self.role(), role::THEN | role::CATCH | role::FINALLY) && block != Value::NIL)
            .then_some(block)
    }

    /// Of a pending one, the oldest first.
    pub fn reactions(self) -> Vec<Value> {
        let existing = |reaction: Value| (reaction != Value::NIL).then_some(reaction);
        let earlier = |reaction: &Value| existing(reaction.pointee().get(EARLIER_REACTION));
        let mut reactions: Vec<Value> = std::iter::successors(existing(self.result()), earlier).collect();
        reactions.reverse();
        reactions
    }

    /// Unless it is settled or has none. Unlike the oldest, this takes no search.
    pub fn latest_reaction(self) -> Option<Object> {
        (self.is_pending() && self.result() != Value::NIL).then(|| self.result().pointee())
    }

    #[inline(always)]
    pub fn resolvers(self) -> [Value; 2] {
        resolvers_of(self.0)
    }

    pub fn is_handled(self) -> bool {
        self.0.flags() & HANDLED != 0
    }

    pub fn note_reported(self) {
        self.add_flags(REPORTED);
    }

    pub fn result(self) -> Value {
        self.0.get(RESULT)
    }

    /// Where it was rejected, or where it was given the request or the promise that will settle it.
    pub fn site(self) -> u32 {
        self.0.extra()
    }

    pub fn set_site(self, site: u32) {
        self.0.set_extra(site);
    }

    #[inline]
    fn add_flags(self, flags: u8) {
        self.0.set_flags(self.0.flags() | flags);
    }

    #[inline]
    fn role(self) -> u8 {
        self.0.flags() & role::MASK
    }

    fn set_role(self, role: u8) {
        self.0.set_flags(self.0.flags() & !role::MASK | role);
    }

    #[inline]
    fn take_block(self) -> Value {
        let block = self.0.get(BLOCK);
        self.0.init(BLOCK, Value::NIL);
        block
    }
}

#[inline(always)]
fn resolvers_of(target: Object) -> [Value; 2] {
    let resolver = Value::object(Tag::Resolver, target);
    [resolver.with_low_bits(action::FULFIL), resolver.with_low_bits(action::REJECT)]
}

#[inline(always)]
pub(super) fn rejects(resolver: Value) -> bool {
    resolver.low_bits() == action::REJECT
}

pub(super) fn role_of(link: Link) -> u8 {
    match link {
        Link::Then => role::THEN,
        Link::Catch => role::CATCH,
        Link::Finally => role::FINALLY,
    }
}

/// Only a promise or a record can have a `then`.
#[inline(always)]
pub(super) fn is_plain(value: Value) -> bool {
    value.is_below(Tag::Record) || value.record().is_some_and(|record| !record.may_have_then())
}

impl Vm {
    /// A pending promise that the instruction at `site` makes.
    #[inline(always)]
    pub(super) fn new_promise(&mut self, site: u32) -> Promise {
        let promise = Promise::init(self.heap.allocate(Kind::Promise, role::PASS, 0, PROMISE_SLOTS), site);
        if self.promises.is_some() {
            self.watch_promise(promise);
        }
        promise
    }

    /// `Promise.resolve(value)`.
    #[inline]
    pub(super) fn promise_of(&mut self, value: Value) -> Promise {
        value.promise().unwrap_or_else(|| self.new_resolved(value))
    }

    #[inline(always)]
    pub(super) fn new_resolved(&mut self, value: Value) -> Promise {
        if is_plain(value) {
            return self.new_fulfilled(value);
        }
        let promise = Promise::pending(&mut self.heap);
        self.resolve_with_object(promise, value);
        promise
    }

    /// It will never be a reaction, so it has one slot.
    #[inline(always)]
    pub(super) fn new_fulfilled(&mut self, value: Value) -> Promise {
        Promise(self.heap.create(Kind::Promise, FULFILLED, 0, [value]))
    }

    #[inline(always)]
    pub(super) fn link(&mut self, source: Promise, role: u8, block: Value) -> Promise {
        let derived = Promise::derived(&mut self.heap, role, block);
        self.attach(source, derived.into());
        derived
    }

    #[inline(always)]
    pub(super) fn has_room_for_a_reaction(&self) -> bool {
        self.heap.has_room(PROMISE_SLOTS) && self.jobs.has_room()
    }

    // Each `try_` function does what its namesake does if that takes no call, and otherwise changes nothing.

    #[inline(always)]
    pub(super) fn try_link(&mut self, source: Promise, role: u8, block: Value) -> Option<Promise> {
        if !self.heap.has_room(PROMISE_SLOTS) || !self.can_attach_at_once(source) {
            return None;
        }
        let (flags, result) = (source.0.flags(), source.result());
        let derived = Promise::derived(&mut self.heap, role, block);
        self.attach_at_once(source, flags, result, (derived.0, derived.into()));
        Some(derived)
    }

    /// Of a function that fulfils a promise.
    #[inline(always)]
    pub(super) fn try_call_resolver(&mut self, resolver: Value, value: Value) -> bool {
        let target = resolver.pointee();
        let is_simple = target.kind() == Kind::Promise && target.flags() & LOCKED == 0 && is_plain(value);
        let is_done = is_simple && self.try_fulfil(Promise(target), value);
        if is_done {
            Promise(target).add_flags(LOCKED);
        }
        is_done
    }

    /// What an `await` of `value` is to give, if its job would be queued at once. A promise then counts as handled.
    #[inline(always)]
    pub(super) fn ready_result_of(&self, value: Value) -> Option<Value> {
        if value.is_below(Tag::Record) {
            return Some(value);
        }
        let Some(promise) = value.promise() else { return is_plain(value).then_some(value) };
        let is_ready = promise.0.flags() & FULFILLED != 0 && self.process.profile.awaits_promises_directly();
        is_ready.then(|| {
            promise.add_flags(HANDLED);
            promise.result()
        })
    }

    #[inline(always)]
    pub(super) fn can_await_at_once(&self, value: Value) -> bool {
        match value.promise() {
            None => is_plain(value) && self.jobs.has_room(),
            Some(promise) => {
                self.process.profile.awaits_promises_directly() && self.can_attach_at_once(promise)
            }
        }
    }

    /// Where `can_await_at_once` holds. The reaction must not be watched.
    #[inline(always)]
    pub(super) fn await_at_once(&mut self, value: Value, reaction: Value) {
        match value.promise() {
            None => self.queue_job(reaction, value),
            Some(promise) => self.attach_at_once(
                promise,
                promise.0.flags(),
                promise.result(),
                (reaction.pointee(), reaction),
            ),
        }
    }

    #[inline(always)]
    fn can_attach_at_once(&self, source: Promise) -> bool {
        let flags = source.0.flags();
        if flags & (FULFILLED | REJECTED) == 0 {
            !source.0.is_watched()
        } else {
            flags & REJECTED == 0 && self.jobs.has_room()
        }
    }

    #[inline(always)]
    fn attach_at_once(
        &mut self,
        source: Promise,
        flags: u8,
        result: Value,
        (object, reaction): (Object, Value),
    ) {
        source.0.set_flags(flags | HANDLED);
        if flags & FULFILLED != 0 {
            return self.queue_job(reaction, result);
        }
        object.init(EARLIER_REACTION, result);
        source.0.init(RESULT, reaction);
    }

    #[inline(always)]
    pub(super) fn try_fulfil(&mut self, promise: Promise, value: Value) -> bool {
        let latest = promise.result();
        if value.is_object() && promise.0.is_watched() {
            return false;
        }
        if latest != Value::NIL {
            if latest.pointee().get(EARLIER_REACTION) != Value::NIL || !self.jobs.has_room() {
                return false;
            }
            self.queue_job(latest, value);
        }
        promise.add_flags(FULFILLED);
        promise.0.init(RESULT, value);
        true
    }

    /// In a chain, the job of the one `then` that waits would be the next anyway, so it skips the queue.
    #[inline(always)]
    pub(super) fn try_fulfil_and_react(&mut self, promise: Promise, value: Value) -> Option<Cursor> {
        let derived = promise.result().promise()?;
        let is_next =
            self.jobs.is_empty() && !self.one_job_only && derived.0.get(EARLIER_REACTION) == Value::NIL;
        if !is_next || derived.role() != role::THEN || (value.is_object() && promise.0.is_watched()) {
            return None;
        }
        promise.add_flags(FULFILLED);
        promise.0.init(RESULT, value);
        self.process.note_job();
        Some(self.run_block(derived, value, prelude::REACTION_DONE))
    }

    #[inline(always)]
    pub(super) fn then(&mut self, block: Value) -> Promise {
        let derived = Promise::derived(&mut self.heap, role::THEN, block);
        self.queue_job(derived.into(), Value::NIL);
        derived
    }

    /// Lets a reaction wait for any value, as `await` does.
    #[inline(always)]
    pub(super) fn await_value(&mut self, value: Value, reaction: Value) {
        match value.promise() {
            Some(promise) if self.process.profile.awaits_promises_directly() => {
                self.attach(promise, reaction)
            }
            _ if is_plain(value) => self.queue_job(reaction, value),
            _ => {
                let wrapper = self.new_resolved(value);
                self.attach(wrapper, reaction);
            }
        }
    }

    #[inline(always)]
    pub(super) fn attach(&mut self, source: Promise, reaction: Value) {
        let flags = source.0.flags();
        source.0.set_flags(flags | HANDLED);
        if flags & FULFILLED != 0 {
            self.queue_job(reaction, source.result());
        } else if flags & REJECTED == 0 {
            self.heap.set(reaction.pointee(), EARLIER_REACTION, source.result());
            self.heap.set(source.0, RESULT, reaction);
        } else {
            self.attach_to_rejected(source, flags, reaction);
        }
    }

    #[cold]
    fn attach_to_rejected(&mut self, source: Promise, flags: u8, reaction: Value) {
        if flags & HANDLED == 0 {
            self.process.rejections.handled(Value::from(source).into(), flags & REPORTED != 0);
        }
        self.queue_job(reaction.with_low_bits(action::REJECT), source.into());
    }

    #[inline(always)]
    fn queue_job(&mut self, subject: Value, argument: Value) {
        self.jobs.push_back(PromiseJob { subject, argument });
    }

    #[inline(always)]
    pub(super) fn resolve(&mut self, promise: Promise, value: Value) {
        if is_plain(value) { self.fulfil(promise, value) } else { self.resolve_with_object(promise, value) }
    }

    #[inline(never)]
    fn resolve_with_object(&mut self, promise: Promise, value: Value) {
        let then = value.record().map(|record| record.get(self.name_of(Field::Then)));
        if value == promise.into() {
            let error = self.new_error("TypeError", "Chaining cycle detected for promise #<Promise>");
            self.reject(promise, error.into(), promise.site());
        } else if value.is(Tag::Promise) {
            self.queue_job(Value::from(promise).with_low_bits(action::ADOPT), value);
        } else if let Some(then) = then.filter(|then| then.is_function()) {
            let gate = self.heap.create(Kind::Gate, 0, 0, [promise.into()]);
            self.queue_job(Value::object(Tag::Other, gate).with_low_bits(action::CALL_THEN), then);
        } else {
            self.fulfil(promise, value);
        }
    }

    #[inline(always)]
    pub(super) fn fulfil(&mut self, promise: Promise, value: Value) {
        if !self.try_fulfil(promise, value) {
            self.queue_reactions(promise.result(), action::FULFIL, value);
            promise.add_flags(FULFILLED);
            self.heap.set(promise.0, RESULT, value);
        }
    }

    pub(super) fn reject(&mut self, promise: Promise, reason: Value, site: u32) {
        self.queue_reactions(promise.result(), action::REJECT, promise.into());
        promise.add_flags(REJECTED);
        if let Some(birth) = promise.birth().filter(|_| !promise.is_handled()) {
            promise.set_role(role::PASS);
            promise.set_birth(birth);
        }
        promise.set_site(site);
        self.heap.set(promise.0, RESULT, reason);
        if !promise.is_handled() {
            self.process.rejections.rejected(Value::from(promise).into());
        }
    }

    #[inline(never)]
    fn queue_reactions(&mut self, mut reaction: Value, action: u8, argument: Value) {
        let first = self.jobs.len();
        while reaction != Value::NIL {
            self.queue_job(reaction.with_low_bits(action), argument);
            let object = reaction.pointee();
            reaction = object.get(EARLIER_REACTION);
            object.init(EARLIER_REACTION, Value::NIL);
        }
        self.jobs[first..].reverse();
    }

    #[inline]
    pub(super) fn settle(&mut self, promise: Promise, settlement: Settlement) {
        match settlement {
            Settlement::Fulfilled(value) => self.resolve(promise, value),
            Settlement::Rejected(reason, site) => self.reject(promise, reason, site),
        }
    }

    /// Settles a promise, or the one behind a gate, unless that has been tried before.
    pub(super) fn settle_once(&mut self, target: Object, settlement: Settlement) {
        if target.flags() & LOCKED == 0 {
            target.set_flags(target.flags() | LOCKED);
            let promise = if target.kind() == Kind::Gate { target.get(0).pointee() } else { target };
            if settlement.follows_a_promise() {
                Promise(promise).set_site(self.site);
            }
            self.settle(Promise(promise), settlement);
        }
    }

    pub(super) fn call_resolver(&mut self, resolver: Value, argument: Value) {
        let settlement = match resolver.low_bits() {
            action::FULFIL => Settlement::Fulfilled(argument),
            _ => Settlement::Rejected(argument, self.site),
        };
        self.settle_once(resolver.pointee(), settlement);
    }

    /// Gives where the job's bytecode starts, or the next job if it has none.
    #[inline(always)]
    pub(super) fn start_job(&mut self, job: PromiseJob) -> Cursor {
        match self.try_start_job(job) {
            Some(at) => at,
            None => self.start_rare_job(job).unwrap_or(self.stack.prelude(prelude::NEXT_JOB)),
        }
    }

    #[inline(always)]
    pub(super) fn try_start_job(&mut self, job: PromiseJob) -> Option<Cursor> {
        self.process.note_job();
        let reaction = job.subject.pointee();
        match (job.subject.low_bits(), reaction.kind()) {
            (action::FULFIL, Kind::Coroutine) => Some(self.resume(reaction, job.argument)),
            (action::FULFIL, Kind::Promise) if Promise(reaction).role() == role::THEN => {
                Some(self.run_block(Promise(reaction), job.argument, prelude::REACTION_DONE))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn run_block(&mut self, derived: Promise, argument: Value, return_to: u32) -> Cursor {
        let block = derived.take_block();
        // If the block returns its own promise, the report points at the block.
        derived.set_site(block.pointee().extra());
        self.stack.prelude(return_to).set(SUBJECT, derived);
        self.enter(block, argument, return_to)
    }

    #[inline(never)]
    fn start_rare_job(&mut self, PromiseJob { subject, argument }: PromiseJob) -> Option<Cursor> {
        let object = subject.pointee();
        let settlement = match subject.low_bits() {
            action::FULFIL => Settlement::Fulfilled(argument),
            action::REJECT => rejection_of(argument),
            action::ADOPT => {
                Promise(object).set_role(role::PASS);
                self.attach(argument.known_promise(), Promise(object).into());
                return None;
            }
            _ => {
                let (at, frame) = (self.stack.prelude(prelude::CALL_THEN), usize::from(CALLBACK_FRAME));
                let [resolve, reject] = resolvers_of(object);
                for (register, value) in
                    [(SUBJECT, subject), (frame, argument), (frame + 2, resolve), (frame + 3, reject)]
                {
                    at.set(register, value);
                }
                return Some(at);
            }
        };
        match (object.kind(), settlement) {
            (Kind::Promise, _) => self.react(Promise(object), settlement, argument),
            (Kind::Coroutine, Settlement::Rejected(reason, site)) => {
                Some(self.resume_throwing(object, reason, site))
            }
            _ => {
                self.gather(object, settlement);
                None
            }
        }
    }

    fn react(&mut self, derived: Promise, settlement: Settlement, argument: Value) -> Option<Cursor> {
        let settlement = match (derived.role(), settlement) {
            (role::CATCH, Settlement::Rejected(reason, _)) => {
                return Some(self.run_block(derived, reason, prelude::REACTION_DONE));
            }
            (role::FINALLY, _) => {
                let at = self.run_block(derived, Value::NIL, prelude::FINALLY_DONE);
                let fulfilled = matches!(settlement, Settlement::Fulfilled(_));
                derived.set_role(if fulfilled { role::RESTORE_VALUE } else { role::RESTORE_REASON });
                self.heap.set(derived.0, BLOCK, argument);
                return Some(at);
            }
            (role::RESTORE_VALUE, Settlement::Fulfilled(_)) => Settlement::Fulfilled(derived.take_block()),
            (role::RESTORE_REASON, Settlement::Fulfilled(_)) => rejection_of(derived.take_block()),
            _ => settlement,
        };
        if derived.role() != role::PASS {
            derived
                .block()
                .into_iter()
                .for_each(|passed_over| derived.set_site(passed_over.pointee().extra()));
            derived.take_block();
        }
        self.settle(derived, settlement);
        None
    }

    /// The rest of `finally`: `Promise.resolve(result).then(() => what the source gave)`.
    pub(super) fn finish_finally(&mut self, derived: Promise, result: Value) {
        let restorer = Promise::derived(&mut self.heap, derived.role(), derived.take_block());
        restorer.set_site(derived.site());
        let awaited = self.promise_of(result);
        self.attach(awaited, restorer.into());
        self.resolve(derived, restorer.into());
    }
}

fn rejection_of(source: Value) -> Settlement {
    Settlement::Rejected(source.known_promise().result(), source.known_promise().site())
}
