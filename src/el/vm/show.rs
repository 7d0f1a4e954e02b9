//! Values as `log` prints them.

use super::Vm;
use super::heap::Kind;
use super::value::Value;
use crate::el::bytecode::Field;
use crate::event_loop::process::{Flow, Stop};

const MAX_DEPTH: usize = 100;

impl Vm {
    /// Appends to `out`, unless that would make it longer than `limit`.
    pub(super) fn show(&self, value: Value, out: &mut String, limit: usize) -> Flow {
        Printer { vm: self, out, limit, parents: Vec::new() }.bare(value)
    }

    /// Likewise, but as it is shown inside a list.
    pub(super) fn show_quoted(&self, value: Value, out: &mut String, limit: usize) -> Flow {
        Printer { vm: self, out, limit, parents: Vec::new() }.item(value)
    }

    /// For a message: a string is quoted only if `quoted`, and a huge value is cut short.
    pub(super) fn show_briefly(&self, value: Value, quoted: bool, limit: usize) -> String {
        let mut out = String::new();
        let mut printer = Printer { vm: self, out: &mut out, limit, parents: Vec::new() };
        if (if quoted { printer.item(value) } else { printer.bare(value) }).is_err() {
            out.push_str("...");
        }
        out
    }
}

struct Printer<'a> {
    vm: &'a Vm,
    out: &'a mut String,
    limit: usize,
    parents: Vec<Value>,
}

impl Printer<'_> {
    fn put(&mut self, text: &str) -> Flow {
        let room = self.limit.saturating_sub(self.out.len());
        let fitting = (0..=room.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
        self.out.push_str(&text[..fitting]);
        if fitting == text.len() { Ok(()) } else { Err(Stop::OutOfMemory) }
    }

    fn bare(&mut self, value: Value) -> Flow {
        match value.text() {
            Some(text) => self.put(&text),
            None => match value.of_kind(Kind::Bytes) {
                Some(chunk) => self.put(&String::from_utf8_lossy(chunk.bytes())),
                None => self.item(value),
            },
        }
    }

    fn item(&mut self, value: Value) -> Flow {
        if let Some(number) = value.number() {
            return match number as i32 {
                whole if f64::from(whole) == number => self.put(itoa::Buffer::new().format(whole)),
                _ => self.put(ryu_js::Buffer::new().format(number)),
            };
        }
        if let Some(text) = value.text() {
            return self.put(&serde_json::to_string(&*text).unwrap_or_default());
        }
        match value {
            Value::NIL => self.put("nil"),
            Value::TRUE => self.put("true"),
            Value::FALSE => self.put("false"),
            _ if value.list().is_some() || value.record_or_map().is_some() => self.container(value),
            _ => self.put(&format!("<{}>", value.kind_name().rsplit(' ').next().unwrap_or_default())),
        }
    }

    fn container(&mut self, value: Value) -> Flow {
        if self.parents.len() >= MAX_DEPTH || self.parents.contains(&value) {
            return self.put(if value.list().is_some() { "[...]" } else { "{...}" });
        }
        let comma = |index: usize| if index == 0 { "" } else { ", " };
        self.parents.push(value);
        if let Some(list) = value.list() {
            self.put("[")?;
            for (index, item) in list.items().enumerate() {
                self.put(comma(index))?;
                self.item(item)?;
            }
            self.put("]")?;
        } else if let Some(error) = value.error() {
            self.bare(error.get(self.vm.name_of(Field::Name)))?;
            self.put(": ")?;
            self.bare(error.get(self.vm.name_of(Field::Message)))?;
        } else if let Some(record) = value.record_or_map() {
            let is_map = value.map().is_some();
            self.put(if is_map { "map {" } else { "{" })?;
            for (index, (name, item)) in record.fields().enumerate() {
                self.put(comma(index))?;
                if is_map { self.item(name) } else { self.bare(name) }?;
                self.put(": ")?;
                self.item(item)?;
            }
            self.put("}")?;
        }
        self.parents.pop();
        Ok(())
    }
}
