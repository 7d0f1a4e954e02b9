//! Reads JSON straight into the heap.
//!
//! It takes exactly what `JSON.parse` takes, including `1e999` and half of a surrogate pair, which
//! `serde_json` refuses. Its errors are its own, since V8's change from one version to the next.

use super::{MAX_JSON_DEPTH, with_stack};
use crate::el::vm::Vm;
use crate::el::vm::list::List;
use crate::el::vm::record::Record;
use crate::el::vm::text::count_units;
use crate::el::vm::value::Value;
use crate::event_loop::process::{Flow, Stop};

/// About what a value takes beside its characters: its own slots, and its place in a growing list.
const BYTES_PER_VALUE: usize = 48;

impl Vm {
    pub(super) fn read_json(&mut self, text: Value) -> Flow<Value> {
        let text = self.text_for("parseJson", text)?;
        self.charge(text.len() / 4);
        let mut reader = Reader { vm: self, text: &text, rest: &text, values: 0 };
        let value = reader.value(0)?;
        if reader.rest.is_empty() { Ok(value) } else { Err(reader.expected("the end")) }
    }
}

struct Reader<'a> {
    vm: &'a mut Vm,
    text: &'a str,
    rest: &'a str,
    /// How many have been made.
    values: usize,
}

impl Reader<'_> {
    /// Takes the blanks on both sides too.
    fn value(&mut self, depth: usize) -> Flow<Value> {
        self.values += 1;
        self.vm.check_bytes(self.values * BYTES_PER_VALUE)?;
        self.skip_blanks();
        let value = if self.rest.starts_with(['[', '{']) {
            with_stack(|| self.container(depth + 1))?
        } else if self.rest.starts_with('"') {
            let text = self.string()?;
            self.vm.heap.text(&text)
        } else {
            let words = [("true", Value::TRUE), ("false", Value::FALSE), ("null", Value::NIL)];
            let word = words.into_iter().find(|(word, _)| self.take(word)).map(|(_, value)| value);
            word.or_else(|| self.number().map(Value::from)).ok_or_else(|| self.expected("a value"))?
        };
        self.skip_blanks();
        Ok(value)
    }

    fn container(&mut self, depth: usize) -> Flow<Value> {
        if depth > MAX_JSON_DEPTH {
            return Err(self.vm.fail("RangeError", "parseJson cannot go more than 1,000 levels deep"));
        }
        if self.take("[") {
            let list = List::new(&mut self.vm.heap, 0);
            self.members("]", |this| this.value(depth).map(|item| list.push(&mut this.vm.heap, item)))?;
            return Ok(list.into());
        }
        self.take("{");
        let record = Record::new(&mut self.vm.heap, 0);
        self.members("}", |this| {
            let name = this.name()?;
            this.value(depth).map(|item| record.set(&mut this.vm.heap, name, item))
        })?;
        Ok(record.into())
    }

    fn members(&mut self, closer: &str, mut member: impl FnMut(&mut Self) -> Flow) -> Flow {
        self.skip_blanks();
        if self.take(closer) {
            return Ok(());
        }
        member(self)?;
        while self.take(",") {
            member(self)?;
        }
        if self.take(closer) { Ok(()) } else { Err(self.expected(&format!("a comma or {closer}"))) }
    }

    /// Takes its colon too.
    fn name(&mut self) -> Flow<Value> {
        self.values += 1;
        self.skip_blanks();
        if !self.rest.starts_with('"') {
            return Err(self.expected("a name in double quotes"));
        }
        let name = self.string()?;
        self.skip_blanks();
        if self.take(":") { Ok(self.vm.name_or_text(&name)) } else { Err(self.expected("a colon")) }
    }

    fn string(&mut self) -> Flow<String> {
        self.take("\"");
        let mut text = String::new();
        loop {
            let end = self.rest.find(|c| matches!(c, '"' | '\\' | ..' ')).unwrap_or(self.rest.len());
            text.push_str(&self.rest[..end]);
            self.rest = &self.rest[end..];
            if self.take("\"") {
                return Ok(text);
            }
            if !self.rest.starts_with('\\') {
                return Err(self.expected("a closing quote"));
            }
            let units: Vec<u16> = std::iter::from_fn(|| self.escape()).collect();
            if units.is_empty() {
                return Err(self.expected("a valid escape"));
            }
            text.push_str(&String::from_utf16_lossy(&units));
        }
    }

    fn escape(&mut self) -> Option<u16> {
        let letter = *self.rest.strip_prefix('\\')?.as_bytes().first()?;
        let (unit, length) = match letter {
            b'u' => {
                let digits = self.rest.get(2..6).filter(|digits| !digits.starts_with('+'))?;
                (u16::from_str_radix(digits, 16).ok()?, 6)
            }
            _ => (b"\"\\/\x08\x0c\n\r\t"[b"\"\\/bfnrt".iter().position(|&known| known == letter)?].into(), 2),
        };
        self.rest = &self.rest[length..];
        Some(unit)
    }

    /// The longest that there is, so that in `1.` the fault is the point.
    fn number(&mut self) -> Option<f64> {
        fn after_digits(text: &str) -> Option<&str> {
            Some(text.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|rest| rest.len() < text.len())
        }
        let unsigned = self.rest.strip_prefix('-').unwrap_or(self.rest);
        let rest = unsigned.strip_prefix('0').or_else(|| after_digits(unsigned))?;
        let rest = rest.strip_prefix('.').and_then(after_digits).unwrap_or(rest);
        let exponent =
            rest.strip_prefix(['e', 'E']).map(|signed| signed.strip_prefix(['+', '-']).unwrap_or(signed));
        let rest = exponent.and_then(after_digits).unwrap_or(rest);
        let number = self.rest[..self.rest.len() - rest.len()].parse().ok()?;
        self.rest = rest;
        Some(number)
    }

    fn take(&mut self, word: &str) -> bool {
        self.rest.strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
    }

    fn expected(&mut self, wanted: &str) -> Stop {
        let index = count_units(&self.text[..self.text.len() - self.rest.len()]);
        let next = self.rest.chars().next().and_then(|next| serde_json::to_string(&next).ok());
        let found = next.as_deref().unwrap_or("the end");
        self.vm.fail("SyntaxError", &format!("parseJson expected {wanted} at index {index}, found {found}"))
    }
}
