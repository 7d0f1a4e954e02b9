//! Making errors, throwing them, and finding who catches them.

use super::Vm;
use super::list::List;
use super::record::Record;
use super::stack::Cursor;
use super::text::Text;
use super::value::Value;
use crate::el::bytecode::{Field, prelude};
use crate::event_loop::SystemError;
use crate::event_loop::process::{Flow, Stop};

pub(super) const STACK_OVERFLOW: &str = "Maximum call stack size exceeded";

/// The current error.
#[derive(Debug, Clone, Copy)]
pub(super) struct Thrown {
    pub value: Value,
    pub site: u32,
    /// The reason, if it stands for a rejection that nothing handled.
    pub rejection: Option<Value>,
}

impl Vm {
    pub(super) fn throw(&mut self, value: Value, site: u32) -> Stop {
        self.thrown = Thrown { value, site, rejection: None };
        self.trace.clear();
        Stop::Threw
    }

    #[cold]
    pub(super) fn fail(&mut self, name: &str, message: &str) -> Stop {
        let error = self.new_error(name, message);
        self.throw(error.into(), self.site)
    }

    #[cold]
    pub(super) fn needs(&mut self, who: &str, wanted: &str, value: Value) -> Stop {
        self.fail("TypeError", &format!("{who} needs {wanted}, not {}", value.kind_name()))
    }

    #[inline]
    pub(super) fn number_for(&mut self, who: &str, value: Value) -> Flow<f64> {
        value.number().ok_or_else(|| self.needs(who, "a number", value))
    }

    #[inline]
    pub(super) fn text_for(&mut self, who: &str, value: Value) -> Flow<Text> {
        value.text().ok_or_else(|| self.needs(who, "a string", value))
    }

    #[inline]
    pub(super) fn list_for(&mut self, who: &str, value: Value) -> Flow<List> {
        value.list().ok_or_else(|| self.needs(who, "a list", value))
    }

    pub(super) fn new_error(&mut self, name: &str, message: &str) -> Record {
        let message = self.heap.text(message);
        self.error_with(name, message)
    }

    pub(super) fn error_with(&mut self, name: &str, message: Value) -> Record {
        let fields =
            [(self.name_of(Field::Name), self.heap.text(name)), (self.name_of(Field::Message), message)];
        let error = Record::new_error(&mut self.heap, fields.len());
        fields.into_iter().for_each(|(name, value)| error.set(&mut self.heap, name, value));
        error
    }

    pub(super) fn coded_error(&mut self, name: &str, message: &str, code: &str) -> Value {
        let (error, field, code) =
            (self.new_error(name, message), self.name_of(Field::Code), self.heap.text(code));
        error.set(&mut self.heap, field, code);
        error.into()
    }

    pub(super) fn system_error(&mut self, error: &SystemError) -> Value {
        self.coded_error("Error", &error.message, error.code)
    }

    /// Goes on at the handler of the current error, or gives up on the callback.
    #[cold]
    pub(super) fn unwind(&mut self, at: Cursor, stop: Stop) -> Flow<Cursor> {
        let Thrown { value, site, .. } = self.thrown;
        // What a `finally` block throws again has come from elsewhere.
        if stop == Stop::Threw && site == self.site {
            self.note_stack(value, at);
        }
        let handler = (stop == Stop::Threw).then(|| self.catch(at, value, site)).flatten();
        handler.ok_or_else(|| self.abandon(at, stop))
    }

    pub(super) fn catch(&mut self, at: Cursor, value: Value, site: u32) -> Option<Cursor> {
        let (mut unwound, handler_of) = (0, |at| self.program.handlers[self.stack.index_of(at) as usize - 1]);
        let found =
            self.stack.frames(at).inspect(|_| unwound += 1).find_map(|at| Some((at, handler_of(at)?)));
        self.charge(unwound);
        let (at, handler) = found?;
        at.set(handler.register, value);
        at.set(handler.register + 1, Value::raw(site.into()));
        Some(self.stack.go_to(at, handler.target))
    }

    /// Notes the calls in progress, for the report.
    #[cold]
    pub(super) fn abandon(&mut self, at: Cursor, stop: Stop) -> Stop {
        let places = self.stack.frames(at).map(|at| self.stack.index_of(at));
        self.trace = places.filter(|&next| next > prelude::LENGTH).map(|next| next - 1).collect();
        stop
    }
}
