//! The built-ins that call back, one round at a time. All their state is in the caller's registers.

use super::Vm;
use super::list::List;
use super::stack::Cursor;
use super::value::{Tag, Value};
use crate::el::builtin::Builtin;
use crate::el::bytecode::iteration::{FRAME, FUNCTION, INDEX, LIST, TOTAL};
use crate::el::bytecode::{FIRST_PARAMETER, Register};
use crate::event_loop::process::Flow;

/// Going through a list: its length at the start, the latest item, and whether the function gets an index.
const END: Register = INDEX + 1;
const ITEM: Register = INDEX + 2;
const WANTS_INDEX: Register = INDEX + 3;

/// A merge sort, bottom up. Each pass merges runs of one width from `TOTAL` into `MERGED`, at `INDEX`.
const MERGED: Register = INDEX + 1;
const WIDTH: Register = INDEX + 2;
/// The next item of each of the two runs.
const LEFT: Register = INDEX + 3;
const RIGHT: Register = INDEX + 4;
const _: () = assert!(RIGHT < FRAME);

/// The verifier knows nothing of what these registers hold, so every use of one is checked.
#[derive(Clone, Copy)]
struct State {
    at: Cursor,
    first: usize,
}

impl State {
    fn get(self, register: Register) -> Value {
        self.at.get(self.first + usize::from(register))
    }

    fn set(self, register: Register, value: impl Into<Value>) {
        self.at.set(self.first + usize::from(register), value);
    }

    fn count(self, register: Register) -> usize {
        self.get(register).float() as usize
    }

    fn list(self, register: Register) -> List {
        self.get(register).list().expect("the first round puts a list there")
    }

    fn call(self, first: Value, second: Value) -> Flow<bool> {
        self.set(FRAME, self.get(FUNCTION));
        self.set(FRAME + FIRST_PARAMETER, first);
        self.set(FRAME + FIRST_PARAMETER + 1, second);
        Ok(true)
    }

    fn finish(self, result: impl Into<Value>) -> Flow<bool> {
        self.set(LIST, result);
        Ok(false)
    }
}

impl Vm {
    /// Gives true if it has set up a call, and false if it has its result.
    pub(super) fn iterate(&mut self, builtin: Builtin, at: Cursor, first: Register) -> Flow<bool> {
        let state = State { at, first: first.into() };
        if state.get(INDEX) == Value::NIL {
            return self.begin_iteration(builtin, state);
        }
        let (answer, index) = (state.get(FRAME), state.count(INDEX));
        match builtin {
            Builtin::Sort => return self.take_comparison(state, answer),
            Builtin::Map => state.list(TOTAL).push(&mut self.heap, answer),
            Builtin::Filter if answer.is_truthy() => state.list(TOTAL).push(&mut self.heap, state.get(ITEM)),
            Builtin::Reduce => state.set(TOTAL, answer),
            Builtin::SortBy => {
                for part in [answer, state.get(ITEM)] {
                    state.list(TOTAL).push(&mut self.heap, part);
                }
            }
            Builtin::Find if answer.is_truthy() => return state.finish(state.get(ITEM)),
            Builtin::FindIndex if answer.is_truthy() => return state.finish(index),
            Builtin::SomeItem if answer.is_truthy() => return state.finish(true),
            Builtin::Every if !answer.is_truthy() => return state.finish(false),
            _ => {}
        }
        self.visit(builtin, state, index + 1)
    }

    fn begin_iteration(&mut self, builtin: Builtin, state: State) -> Flow<bool> {
        let (list, function) = (self.list_for(builtin.name(), state.get(LIST))?, state.get(FUNCTION));
        if builtin == Builtin::Sort && function == Value::NIL {
            self.sort_by_keys(builtin.name(), list, list.items().map(|item| (item, item)).collect())?;
            return state.finish(list);
        }
        if !function.is_function() {
            return Err(self.needs(builtin.name(), "a function", function));
        }
        if matches!(builtin, Builtin::Map | Builtin::SortBy) {
            self.charge(list.len() / 8);
        }
        let total = match builtin {
            Builtin::Sort => return self.begin_merging(state, list),
            Builtin::Map => List::new(&mut self.heap, list.len()).into(),
            Builtin::Filter => List::new(&mut self.heap, 0).into(),
            // Each key, then its item.
            Builtin::SortBy => List::new(&mut self.heap, 2 * list.len()).into(),
            Builtin::Reduce => state.get(TOTAL),
            Builtin::FindIndex => Value::from(-1.0),
            Builtin::SomeItem | Builtin::Every => (builtin == Builtin::Every).into(),
            _ => Value::NIL,
        };
        // In `map(list, round)`, an index would pass for a number of decimals.
        let wants_index =
            self.builtin_behind(function).map_or(function.is(Tag::Closure), |own| *own.arity().start() > 1);
        state.set(TOTAL, total);
        state.set(END, list.len());
        state.set(WANTS_INDEX, wants_index);
        self.visit(builtin, state, 0)
    }

    fn visit(&mut self, builtin: Builtin, state: State, index: usize) -> Flow<bool> {
        let list = state.list(LIST);
        let Some(item) = list.get(index).filter(|_| index < state.count(END)) else {
            if builtin != Builtin::SortBy {
                return state.finish(state.get(TOTAL));
            }
            let parts = state.list(TOTAL);
            let pairs = parts.items().step_by(2).zip(parts.items().skip(1).step_by(2));
            self.sort_by_keys(builtin.name(), list, pairs.collect())?;
            return state.finish(list);
        };
        state.set(INDEX, index);
        state.set(ITEM, item);
        match builtin {
            Builtin::Reduce => state.call(state.get(TOTAL), item),
            _ => state.call(item, if state.get(WANTS_INDEX).is_truthy() { index.into() } else { Value::NIL }),
        }
    }

    /// It works on copies, so the function sees the list as it was, and cannot disturb the sort.
    fn begin_merging(&mut self, state: State, list: List) -> Flow<bool> {
        self.charge(list.len() / 4);
        for register in [TOTAL, MERGED] {
            state.set(register, List::of(&mut self.heap, list.items()));
        }
        state.set(INDEX, 0_usize);
        state.set(WIDTH, 1_usize);
        self.merge(state)
    }

    fn take_comparison(&mut self, state: State, answer: Value) -> Flow<bool> {
        let order =
            answer.number().ok_or_else(|| self.needs("sort", "a number from its function", answer))?;
        self.take_from(state, if order > 0.0 { RIGHT } else { LEFT });
        self.merge(state)
    }

    fn take_from(&mut self, state: State, run: Register) {
        let (from, to) = (state.count(run), state.count(INDEX));
        state.list(MERGED).set(&mut self.heap, to, state.list(TOTAL).get(from).unwrap_or(Value::NIL));
        state.set(run, from + 1);
        state.set(INDEX, to + 1);
    }

    /// Goes on until it needs a comparison. `mergeSort` in `convert` asks for the same ones, in the same order.
    fn merge(&mut self, state: State) -> Flow<bool> {
        loop {
            let (source, width, index) = (state.list(TOTAL), state.count(WIDTH), state.count(INDEX));
            if width >= source.len() {
                self.overwrite(state.list(LIST), source.items());
                return state.finish(state.get(LIST));
            }
            // The width is a power of two.
            let start = index & !(2 * width - 1);
            if index == source.len() {
                state.set(TOTAL, state.get(MERGED));
                state.set(MERGED, source);
                state.set(WIDTH, 2 * width);
                state.set(INDEX, 0_usize);
                continue;
            }
            if index == start {
                state.set(LEFT, start);
                state.set(RIGHT, start + width);
            }
            let next = |run, end| source.get(state.count(run)).filter(|_| state.count(run) < end);
            match (next(LEFT, start + width), next(RIGHT, start + 2 * width)) {
                (Some(left), Some(right)) => return state.call(left, right),
                (left, _) => self.take_from(state, if left.is_some() { LEFT } else { RIGHT }),
            }
        }
    }
}
