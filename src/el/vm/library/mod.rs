//! The built-in functions on numbers, lists, strings, chunks, records, maps and JSON that call nothing back, and assertions.
//!
//! Each has a twin in `convert/library.js`, which checks its arguments in the same order.

mod assertions;
mod chunks;
mod json_reader;
mod json_writer;
mod lists;
mod numbers;
mod powers;
mod records;
mod strings;

use super::Vm;
use super::perform::Arguments;
use super::value::Value;
use crate::el::builtin::Builtin::{self, *};
use crate::event_loop::process::{Flow, Stop};

/// How deeply lists and records may nest in JSON, either way.
const MAX_JSON_DEPTH: usize = 1000;

impl Vm {
    #[inline(never)]
    pub(super) fn call_library(&mut self, builtin: Builtin, arguments: Arguments) -> Flow<Value> {
        let (who, [first, second, third]) = (builtin.name(), [0, 1, 2].map(|index| arguments.get(index)));
        Ok(match builtin {
            Ceil => self.number_for(who, first)?.ceil().into(),
            Trunc => self.number_for(who, first)?.trunc().into(),
            Round => self.round(first, second)?.into(),
            Fixed => self.fixed(first, second)?,
            Pow => powers::pow(self.number_for(who, first)?, self.number_for(who, second)?).into(),
            Exp => powers::exp(self.number_for(who, first)?).into(),
            Ln => powers::logarithm(self.number_for(who, first)?, None).into(),
            Log2 => powers::logarithm(self.number_for(who, first)?, Some(2.0)).into(),
            Log10 => powers::logarithm(self.number_for(who, first)?, Some(10.0)).into(),

            Range => self.range(first, second, third)?.into(),
            Concat if first.chunk().is_some() => self.join_chunks(who, [first, second].into_iter())?,
            Concat => self.concat(first, second)?.into(),
            Reverse => self.reverse(first)?.into(),
            Insert => self.insert(first, second, third)?.into(),
            RemoveAt => self.remove_at(first, second)?,
            Sum => self.sum(first)?.into(),
            IndexOf => self.index_of(who, first, second, third)?.map_or(Value::from(-1.0), Value::from),
            Includes => self.index_of(who, first, second, Value::NIL)?.is_some().into(),

            Trim | Upper | Lower => self.transform(builtin, first)?,
            StartsWith | EndsWith => self.has_at_end(builtin, first, second)?.into(),
            Replace => self.replace(first, second, third)?,
            Repeat => self.repeat(first, second)?,
            PadStart | PadEnd => self.pad(builtin, first, second, third)?,

            ToChunk => match first.list() {
                Some(parts) => self.join_chunks(who, parts.items())?,
                None => self.join_chunks(who, [first].into_iter())?,
            },

            NewMap => self.new_map(first)?.into(),
            Values => self.values(first)?.into(),
            Entries => self.entries(first)?.into(),
            Has => self.has(first, second)?.into(),
            Delete => self.delete(first, second)?.into(),
            TypeOf => self.name_or_text(first.kind_name().rsplit(' ').next().unwrap_or_default()),

            Assert => self.assert(first, second).map(|()| Value::NIL)?,
            AssertEqual => self.assert_equal(first, second, third).map(|()| Value::NIL)?,

            ToJson => self.write_json(first, second)?,
            ParseJson => self.read_json(first)?,
            _ => unreachable!("{builtin:?} is not of the library"),
        })
    }

    /// A whole number from 0 to `most`.
    fn count_for(&mut self, who: &str, value: Value, most: u64) -> Flow<usize> {
        let number = self.number_for(who, value)?;
        if number.fract() == 0.0 && (0.0..=most as f64).contains(&number) {
            return Ok(number as usize);
        }
        Err(self.out_of_range(who, &format!("a whole number from 0 to {most}"), value))
    }

    fn out_of_range(&mut self, who: &str, wanted: &str, number: Value) -> Stop {
        let shown = self.show_briefly(number, false, usize::MAX);
        self.fail("RangeError", &format!("{who} needs {wanted}, not {shown}"))
    }
}

/// The deepest JSON allowed needs more stack than a thread is sure to have.
fn with_stack<T>(walk: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 * 1024, 1024 * 1024, walk)
}
