//! Making, searching, changing and sorting lists.

use crate::el::vm::Vm;
use crate::el::vm::builtins::slice_range;
use crate::el::vm::list::List;
use crate::el::vm::operators::equals;
use crate::el::vm::value::{Tag, Value};
use crate::event_loop::process::Flow;

/// Copying or comparing this many items takes as long as a step.
const ITEMS_PER_STEP: usize = 8;

impl Vm {
    pub(super) fn range(&mut self, first: Value, second: Value, step: Value) -> Flow<List> {
        let (from, to) = match self.number_for("range", first)? {
            to if second == Value::NIL => (0.0, to),
            from => (from, self.number_for("range", second)?),
        };
        let stride = if step == Value::NIL { 1.0 } else { self.number_for("range", step)? };
        if stride == 0.0 || !stride.is_finite() {
            return Err(self.out_of_range("range", "a finite step other than 0", step));
        }
        let count = ((to - from) / stride).ceil() as usize;
        self.check_count(count)?;
        self.charge(count / ITEMS_PER_STEP);
        Ok(List::of(&mut self.heap, (0..count).map(|index| (from + index as f64 * stride).into())))
    }

    pub(super) fn concat(&mut self, first: Value, second: Value) -> Flow<List> {
        let (first, second) = (self.list_for("concat", first)?, self.list_for("concat", second)?);
        let count = first.len() + second.len();
        self.check_count(count)?;
        self.charge(count / ITEMS_PER_STEP);
        let both = List::new(&mut self.heap, count);
        first.items().chain(second.items()).for_each(|item| both.push(&mut self.heap, item));
        Ok(both)
    }

    pub(super) fn reverse(&mut self, list: Value) -> Flow<List> {
        let list = self.list_for("reverse", list)?;
        self.charge(list.len() / ITEMS_PER_STEP);
        list.reverse();
        Ok(list)
    }

    pub(super) fn insert(&mut self, list: Value, index: Value, item: Value) -> Flow<usize> {
        let list = self.list_for("insert", list)?;
        let index = self.count_for("insert", index, list.len() as u64)?;
        self.check_count(list.len() + 1)?;
        self.charge((list.len() - index) / ITEMS_PER_STEP);
        list.insert(&mut self.heap, index, item);
        Ok(list.len())
    }

    /// An index that the list lacks gives nil, as reading it does.
    pub(super) fn remove_at(&mut self, list: Value, index: Value) -> Flow<Value> {
        let (list, index) = (self.list_for("removeAt", list)?, self.number_for("removeAt", index)?);
        if index.fract() != 0.0 || !(0.0..list.len() as f64).contains(&index) {
            return Ok(Value::NIL);
        }
        self.charge((list.len() - index as usize) / ITEMS_PER_STEP);
        Ok(list.take_out(index as usize))
    }

    pub(super) fn sum(&mut self, list: Value) -> Flow<f64> {
        let list = self.list_for("sum", list)?;
        self.charge(list.len() / ITEMS_PER_STEP);
        list.items().try_fold(0.0, |sum, item| {
            Ok(sum + item.number().ok_or_else(|| self.needs("sum", "numbers", item))?)
        })
    }

    /// A negative `from` counts from the end, as for `slice`.
    pub(super) fn index_of(
        &mut self,
        who: &str,
        sequence: Value,
        wanted: Value,
        from: Value,
    ) -> Flow<Option<usize>> {
        let length = self.length_for(who, sequence)?;
        let from = if from == Value::NIL { 0.0 } else { self.number_for(who, from)? };
        let from = slice_range(from, f64::INFINITY, length).start;
        let found = match (sequence.list(), sequence.text()) {
            (Some(list), _) => {
                list.part(from..length).position(|item| equals(item, wanted)).map(|at| from + at)
            }
            (_, Some(text)) => text.find_from(&self.text_for(who, wanted)?, from, &mut self.bookmark),
            _ => self.find_in_chunk(who, &sequence.pointee().bytes()[from..], wanted)?.map(|at| from + at),
        };
        self.charge((found.unwrap_or(length) - from) / ITEMS_PER_STEP);
        Ok(found)
    }

    /// Puts the items into the list in the order of their keys. Each pair is a key and its item.
    pub(in crate::el::vm) fn sort_by_keys(
        &mut self,
        who: &str,
        list: List,
        mut pairs: Vec<(Value, Value)>,
    ) -> Flow {
        let Some(&(first, _)) = pairs.first() else { return Ok(()) };
        if first.number().is_none() && !first.is(Tag::Text) {
            return Err(self.needs(who, "numbers or strings", first));
        }
        if let Some((other, _)) = pairs.iter().find(|(key, _)| key.kind_name() != first.kind_name()) {
            let (first, other) = (first.kind_name(), other.kind_name());
            return Err(self.fail("TypeError", &format!("{who} cannot compare {first} with {other}")));
        }
        self.charge(pairs.len() * pairs.len().ilog2() as usize / 2);
        pairs.sort_by(|(a, _), (b, _)| match a.text().zip(b.text()) {
            Some((a, b)) => a.compare(b),
            // NaN goes last.
            None => a
                .float()
                .partial_cmp(&b.float())
                .unwrap_or_else(|| a.float().is_nan().cmp(&b.float().is_nan())),
        });
        self.overwrite(list, pairs.into_iter().map(|(_, item)| item));
        Ok(())
    }

    /// Writes from the start of a list, which a function of the program may have shortened meanwhile.
    pub(in crate::el::vm) fn overwrite(&mut self, list: List, items: impl Iterator<Item = Value>) {
        for (index, item) in items.enumerate() {
            if !list.set(&mut self.heap, index, item) {
                list.push(&mut self.heap, item);
            }
        }
    }
}
