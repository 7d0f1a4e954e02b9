//! Values as JSON, laid out as `JSON.stringify` does.

use super::{MAX_JSON_DEPTH, with_stack};
use crate::el::vm::Vm;
use crate::el::vm::value::Value;
use crate::event_loop::process::Flow;

const MOST_INDENT: u64 = 10;

impl Vm {
    pub(super) fn write_json(&mut self, value: Value, indent: Value) -> Flow<Value> {
        let indent = if indent == Value::NIL { 0 } else { self.count_for("toJson", indent, MOST_INDENT)? };
        self.with_scratch(|vm, out| {
            Writer { vm, out, indent, parents: Vec::new() }.value(value)?;
            vm.check_bytes(out.len())?;
            Ok(vm.heap.text(out))
        })
    }
}

struct Writer<'a> {
    vm: &'a mut Vm,
    out: &'a mut String,
    indent: usize,
    parents: Vec<Value>,
}

impl Writer<'_> {
    fn value(&mut self, value: Value) -> Flow {
        self.vm.check_bytes(self.out.len())?;
        if let Some(list) = value.list() {
            return self.container(value, ['[', ']'], list.items().map(|item| (None, item)));
        }
        if let Some(record) = value.record() {
            return self.container(value, ['{', '}'], record.fields().map(|(name, item)| (Some(name), item)));
        }
        if value == Value::NIL || value.number().is_some_and(|number| !number.is_finite()) {
            self.out.push_str("null");
        } else if value.number().is_some() || value.boolean().is_some() || value.text().is_some() {
            self.vm.show_quoted(value, self.out, self.vm.max_value_bytes())?;
        } else {
            return Err(self.vm.fail("TypeError", &format!("toJson cannot write {}", value.kind_name())));
        }
        Ok(())
    }

    fn container(
        &mut self,
        whole: Value,
        [open, close]: [char; 2],
        members: impl Iterator<Item = (Option<Value>, Value)>,
    ) -> Flow {
        if self.parents.contains(&whole) {
            return Err(self.vm.fail("TypeError", "toJson cannot write a value that contains itself"));
        }
        if self.parents.len() == MAX_JSON_DEPTH {
            return Err(self.vm.fail("RangeError", "toJson cannot go more than 1,000 levels deep"));
        }
        self.parents.push(whole);
        self.out.push(open);
        let mut is_empty = true;
        for (name, item) in members {
            if !std::mem::take(&mut is_empty) {
                self.out.push(',');
            }
            self.break_line();
            if let Some(name) = name {
                self.value(name)?;
                self.out.push_str(if self.indent == 0 { ":" } else { ": " });
            }
            with_stack(|| self.value(item))?;
        }
        self.parents.pop();
        if !is_empty {
            self.break_line();
        }
        self.out.push(close);
        Ok(())
    }

    fn break_line(&mut self) {
        if self.indent > 0 {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(' ', self.indent * self.parents.len()));
        }
    }
}
