//! `assert` and `assertEqual`.

use rustc_hash::FxHashSet;

use crate::el::bytecode::Field;
use crate::el::vm::Vm;
use crate::el::vm::operators::equals;
use crate::el::vm::value::Value;
use crate::event_loop::process::Flow;

const NAME: &str = "AssertionError";
const MOST_CHARACTERS_SHOWN: usize = 160;

/// Two values to compare.
#[derive(Clone, Copy)]
struct Pair {
    actual: Value,
    expected: Value,
    /// The index of the pair that holds these, and their key there.
    parent: Option<(usize, Value)>,
}

impl Vm {
    pub(super) fn assert(&mut self, condition: Value, message: Value) -> Flow {
        if condition.is_truthy() {
            return Ok(());
        }
        let message = self.message_of(message).unwrap_or_else(|| "the assertion is false".to_owned());
        Err(self.fail(NAME, &message))
    }

    pub(super) fn assert_equal(&mut self, actual: Value, expected: Value, message: Value) -> Flow {
        let mut pairs = vec![Pair { actual, expected, parent: None }];
        let Some(difference) = self.find_difference(&mut pairs)? else { return Ok(()) };
        let heading = self.message_of(message).map(|message| message + ": ").unwrap_or_default();
        let parents = std::iter::successors(difference.parent, |&(index, _)| pairs[index].parent);
        let mut path: Vec<String> = parents.map(|(_, key)| format!("[{}]", self.excerpt_of(key))).collect();
        path.reverse();
        let detail =
            difference.parent.map(|_| format!(" (at {}, {})", path.concat(), self.contrast_of(difference)));
        Err(self.fail(NAME, &(heading + &self.contrast_of(pairs[0]) + &detail.unwrap_or_default())))
    }

    pub(in crate::el::vm) fn is_assertion_error(&self, value: Value) -> bool {
        let name = value.error().map(|error| error.get(self.name_of(Field::Name)));
        name.and_then(Value::text).is_some_and(|name| *name == *NAME)
    }

    fn message_of(&self, message: Value) -> Option<String> {
        (message != Value::NIL).then(|| self.show_briefly(message, false, self.max_value_bytes()))
    }

    fn contrast_of(&self, Pair { actual, expected, .. }: Pair) -> String {
        format!("expected {}, but got {}", self.excerpt_of(expected), self.excerpt_of(actual))
    }

    fn excerpt_of(&self, value: Value) -> String {
        let mut shown = match value.chunk() {
            Some(chunk) => {
                format!("the bytes {:?}", &chunk.bytes()[..chunk.bytes().len().min(MOST_CHARACTERS_SHOWN)])
            }
            None => self.show_briefly(value, true, 4 * (MOST_CHARACTERS_SHOWN + 1)),
        };
        if let Some((cut, _)) = shown.char_indices().nth(MOST_CHARACTERS_SHOWN) {
            shown.replace_range(cut.., "...");
        }
        shown
    }

    /// Goes level by level, so the difference that it gives is among the least deep.
    fn find_difference(&mut self, pairs: &mut Vec<Pair>) -> Flow<Option<Pair>> {
        // Two values that contain themselves are equal if nothing else tells them apart.
        let mut seen = FxHashSet::default();
        let mut next = 0..;
        while let Some((index, &pair)) = next.next().and_then(|index| Some((index, pairs.get(index)?))) {
            let Pair { actual, expected, .. } = pair;
            if equals(actual, expected)
                || actual.as_key() == expected.as_key()
                || !seen.insert((actual.bits(), expected.bits()))
            {
                continue;
            }
            let inner = |(key, actual, expected)| Pair { actual, expected, parent: Some((index, key)) };
            match (actual.list().zip(expected.list()), actual.record_or_map().zip(expected.record_or_map())) {
                _ if actual.kind_name() != expected.kind_name() => return Ok(Some(pair)),
                _ if actual.chunk().is_some_and(|chunk| chunk.bytes() == expected.pointee().bytes()) => {}
                (Some((one, other)), _) if one.len() == other.len() => {
                    let items = one.items().zip(other.items()).enumerate();
                    pairs.extend(items.map(|(index, (one, other))| inner((index.into(), one, other))));
                }
                (_, Some((one, other)))
                    if one.len() == other.len() && one.fields().all(|(key, _)| other.has(key)) =>
                {
                    pairs.extend(one.fields().map(|(key, value)| inner((key, value, other.get(key)))));
                }
                _ => return Ok(Some(pair)),
            }
            self.check_count(pairs.len())?;
        }
        self.charge(pairs.len());
        Ok(None)
    }
}
