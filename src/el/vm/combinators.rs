//! `all`, `allSettled`, `any` and `race`.

use super::Vm;
use super::heap::{Kind, Object};
use super::list::List;
use super::promise::{Promise, Settlement};
use super::record::Record;
use super::value::{Tag, Value};
use crate::el::builtin::Builtin;
use crate::el::bytecode::Field;

/// A gathering's flags are its built-in, and its `extra` counts the results still missing.
const PROMISE: usize = 0;
const RESULTS: usize = 1;
/// A member is the reaction to one input, and its `extra` is that input's index.
const GATHERING: usize = 0;

/// The promise of the combinator that a member belongs to.
pub(super) fn result_of(member: Object) -> Promise {
    member.get(GATHERING).pointee().get(PROMISE).known_promise()
}

impl Vm {
    pub(super) fn combine(&mut self, combinator: Builtin, inputs: List) -> Promise {
        let promise = self.new_promise(self.site);
        promise.set_site(self.site);
        let results = List::of(&mut self.heap, inputs.items().map(|_| Value::NIL));
        let slots = [promise.into(), results.into()];
        let gathering = self.heap.create(Kind::Gathering, combinator as u8, inputs.len() as u32, slots);
        for (index, input) in (0..).zip(inputs.items()) {
            let member =
                self.heap.create(Kind::Member, 0, index, [Value::object(Tag::Other, gathering), Value::NIL]);
            let input = self.promise_of(input);
            self.attach(input, Value::object(Tag::Other, member));
        }
        if inputs.len() == 0 && combinator != Builtin::Race {
            self.finish_gathering(gathering);
        }
        promise
    }

    pub(super) fn gather(&mut self, member: Object, settlement: Settlement) {
        let gathering = member.get(GATHERING).pointee();
        let result = match (Builtin::ALL[usize::from(gathering.flags())], settlement) {
            (Builtin::All, Settlement::Fulfilled(result))
            | (Builtin::Any, Settlement::Rejected(result, _)) => result,
            (Builtin::AllSettled, Settlement::Fulfilled(value)) => {
                self.status("fulfilled", Field::Value, value)
            }
            (Builtin::AllSettled, Settlement::Rejected(reason, _)) => {
                self.status("rejected", Field::Reason, reason)
            }
            _ => return self.settle_once(gathering.get(PROMISE).pointee(), settlement),
        };
        if let Some(results) = gathering.get(RESULTS).list() {
            results.set(&mut self.heap, member.extra() as usize, result);
        }
        gathering.set_extra(gathering.extra() - 1);
        if gathering.extra() == 0 {
            self.finish_gathering(gathering);
        }
    }

    fn status(&mut self, status: &str, field: Field, value: Value) -> Value {
        let fields = [(self.name_of(Field::Status), self.heap.text(status)), (self.name_of(field), value)];
        Record::of(&mut self.heap, fields).into()
    }

    fn finish_gathering(&mut self, gathering: Object) {
        let (promise, results) = (gathering.get(PROMISE).known_promise(), gathering.get(RESULTS));
        if gathering.flags() != Builtin::Any as u8 {
            return self.fulfil(promise, results);
        }
        let (error, name) =
            (self.new_error("AggregateError", "All promises were rejected"), self.name_of(Field::Errors));
        error.set(&mut self.heap, name, results);
        self.extend_stack(error.into(), promise.site(), Some(promise));
        self.reject(promise, error.into(), promise.site());
    }
}
