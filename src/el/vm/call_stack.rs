//! Where an error was first thrown, and the calls and `await`s that led there. The error carries this along.

use super::Vm;
use super::combinators::result_of;
use super::coroutine;
use super::heap::Kind;
use super::promise::{Promise, SUBJECT};
use super::record::Record;
use super::stack::Cursor;
use super::value::{Tag, Value};
use crate::el::bytecode::{FunctionKind, prelude};
use crate::event_loop::process::Flow;

/// A deep recursion that throws at each level must not take quadratic time.
const MOST_SITES: usize = 32;
/// How many promises are followed in search of those that `await` them. They can wait for each other in a circle.
const MOST_PROMISES: usize = 4 * MOST_SITES;

pub(super) struct CallStack {
    /// Instructions, the innermost first. There is at least one.
    pub sites: Vec<u32>,
    /// There were more.
    pub is_cut: bool,
}

impl CallStack {
    /// `None` unless it is an error that has been thrown, or has rejected a promise.
    pub fn of(value: Value) -> Option<Self> {
        let kept = value.error()?.stack().chunk()?;
        let mut sites: Vec<u32> =
            kept.bytes().as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        let is_cut = sites.len() > MOST_SITES;
        sites.truncate(MOST_SITES);
        Some(Self { sites, is_cut })
    }
}

/// The `await` that waits for a promise, then the one that waits for that function, and so on.
fn awaits_of(promise: Option<Promise>) -> impl Iterator<Item = u32> {
    let reactions = std::iter::successors(promise.and_then(Promise::latest_reaction), |&reaction| {
        match reaction.kind() {
            Kind::Coroutine => coroutine::promise_of(reaction),
            Kind::Member => result_of(reaction),
            _ => Value::object(Tag::Promise, reaction).known_promise(),
        }
        .latest_reaction()
    });
    let coroutines = reactions.take(MOST_PROMISES).filter(|reaction| reaction.kind() == Kind::Coroutine);
    coroutines.map(|coroutine| coroutine.extra() - 1)
}

impl Vm {
    /// For a value that the instruction before `at` throws, or rejects a promise with.
    #[cold]
    pub(super) fn note_stack(&mut self, value: Value, at: Cursor) {
        let Some(error) = value.error().filter(|error| error.stack() == Value::NIL) else { return };
        let site_of = |frame: Cursor| self.stack.index_of(frame) - 1;
        let calls = self.stack.frames(at).take_while(|&frame| site_of(frame) >= prelude::LENGTH);
        let calls: Vec<Cursor> = calls.take(MOST_SITES + 1).collect();
        let promise = calls.last().and_then(|&outermost| self.promise_settled_by(outermost));
        let sites: Vec<u32> = calls.into_iter().map(site_of).collect();
        self.keep_stack(error, sites.into_iter().chain(awaits_of(promise)));
    }

    /// For an error that comes back from the request at `site`. One from `work` has the calls of that thread.
    pub(super) fn extend_stack(&mut self, value: Value, site: u32, promise: Option<Promise>) {
        let Some(error) = value.error() else { return };
        let inner = CallStack::of(value).map(|stack| stack.sites).unwrap_or_default();
        // The function that made the request is on the stack once, however soon it awaits.
        let mut awaits = awaits_of(promise).peekable();
        awaits.next_if(|&first| self.program.same_function(first, site));
        self.keep_stack(error, inner.into_iter().chain([site]).chain(awaits));
    }

    fn keep_stack(&mut self, error: Record, sites: impl Iterator<Item = u32>) {
        let bytes: Vec<u8> = sites.take(MOST_SITES + 1).flat_map(u32::to_ne_bytes).collect();
        if !bytes.is_empty() {
            let stack = self.heap.bytes(&bytes);
            error.set_stack(&mut self.heap, stack);
        }
    }

    /// That of an `async fn` that has been resumed, or of the block of a `then`, a `catch` or a `finally`.
    fn promise_settled_by(&self, frame: Cursor) -> Option<Promise> {
        if matches!(self.stack.index_of(frame.caller()), prelude::REACTION_DONE | prelude::FINALLY_DONE) {
            return frame.caller().get(SUBJECT).promise();
        }
        let home = self.program.function_at(self.stack.index_of(frame) - 1)?.coroutine?;
        frame.get(home).of_kind(Kind::Coroutine).map(coroutine::promise_of)
    }

    /// `stackOf`, laid out as JavaScript's `error.stack`.
    pub(super) fn stack_as_text(&mut self, value: Value) -> Flow<Value> {
        value.error().ok_or_else(|| self.needs("stackOf", "an error", value))?;
        let mut text = self.show_briefly(value, false, self.max_value_bytes());
        let stack = CallStack::of(value);
        for &site in stack.iter().flat_map(|stack| &stack.sites) {
            let kind = self.program.function_at(site).map_or(&FunctionKind::Main, |function| &function.kind);
            let at = self.program.sources.locate(self.program.spans[site as usize].start);
            text += &format!(
                "\n    in {kind}, at {}:{}:{}",
                self.program.sources.name(at.file),
                at.line,
                at.column
            );
        }
        text.extend(stack.filter(|stack| stack.is_cut).map(|_| "\n    in more calls"));
        Ok(self.heap.text(&text))
    }
}
