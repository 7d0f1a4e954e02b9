//! Copies values between the heap and plain Rust data.

use super::Vm;
use super::heap::Heap;
use super::list::List;
use super::perform::Arguments;
use super::record::Record;
use super::value::Value;
use crate::el::data::{self, Native};
use crate::event_loop::process::Flow;

/// Also what stops the copy of a value that contains itself.
const MAX_DEPTH: usize = 200;

impl Vm {
    /// Gives the global `name`, which the program must have, a function written in Rust.
    pub fn define(&mut self, name: &str, function: Native) {
        self.globals[self.program.globals[name] as usize] = Value::native(self.natives.len());
        self.natives.push(function);
    }

    pub(super) fn call_native(&mut self, index: usize, arguments: Arguments) -> Flow<Value> {
        let arguments: Result<Vec<_>, _> = arguments.all().map(|value| self.export(value)).collect();
        let arguments =
            arguments.map_err(|what| self.fail("TypeError", &format!("cannot pass {what} to Rust")))?;
        let result = (self.natives[index].borrow_mut())(&arguments);
        result.map(|result| self.import(&result)).map_err(|message| self.fail("Error", &message))
    }

    /// The value of the main script's last expression, if it can be copied.
    pub fn result(&self) -> Option<data::Value> {
        self.export(self.result).ok()
    }

    /// Fails with words for what cannot be copied.
    pub(super) fn export(&self, value: Value) -> Result<data::Value, &'static str> {
        self.export_within(value, MAX_DEPTH, &mut self.max_value_bytes())
    }

    fn export_within(
        &self,
        value: Value,
        depth: usize,
        room: &mut usize,
    ) -> Result<data::Value, &'static str> {
        let depth = depth.checked_sub(1).ok_or("a value that contains itself or is nested too deeply")?;
        let bytes = size_of::<data::Value>() + value.text().map_or(0, |text| text.len());
        *room = room.checked_sub(bytes).ok_or("a value as large as this")?;
        let mut inner = |value: Value| self.export_within(value, depth, room);
        if let Some(list) = value.list() {
            return list.items().map(inner).collect::<Result<_, _>>().map(data::Value::List);
        }
        if let Some(record) = value.record() {
            let fields =
                record.fields().map(|(name, value)| Ok((name.pointee().text().to_owned(), inner(value)?)));
            let kind = if record.is_error() { data::Value::Error } else { data::Value::Record };
            return fields.collect::<Result<_, _>>().map(kind);
        }
        let text = value.text().map(|text| data::Value::String(text.to_string()));
        let nil = (value == Value::NIL).then_some(data::Value::Nil);
        let scalar = value.number().map(data::Value::Number).or(value.boolean().map(data::Value::Bool));
        scalar.or(text).or(nil).ok_or(value.kind_name())
    }

    pub(super) fn import(&mut self, value: &data::Value) -> Value {
        match value {
            data::Value::Nil => Value::NIL,
            data::Value::Bool(value) => (*value).into(),
            // Another NaN could look like a pointer.
            data::Value::Number(number) => if number.is_nan() { f64::NAN } else { *number }.into(),
            data::Value::String(text) => self.heap.text(text),
            data::Value::List(items) => {
                let items: Vec<Value> = items.iter().map(|item| self.import(item)).collect();
                List::of(&mut self.heap, items.into_iter()).into()
            }
            data::Value::Record(fields) => self.import_record(fields, Record::new).into(),
            data::Value::Error(fields) => self.import_record(fields, Record::new_error).into(),
        }
    }

    fn import_record(
        &mut self,
        fields: &[(String, data::Value)],
        new: fn(&mut Heap, usize) -> Record,
    ) -> Record {
        let record = new(&mut self.heap, fields.len());
        for (name, value) in fields {
            let (name, value) = (self.name_or_text(name), self.import(value));
            record.set(&mut self.heap, name, value);
        }
        record
    }
}
