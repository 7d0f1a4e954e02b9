//! A program that grows one entry at a time, as at a prompt.

use super::stack::Stack;
use super::value::Value;
use super::{Code, Vm};
use crate::el::bytecode::Program;
use crate::el::compile::{Unit, compile};
use crate::source::diagnostic::Diagnostic;
use crate::source::script::Script;

const MOST_BYTES_ECHOED: usize = 10_000;

impl Vm {
    /// Makes it the main script, for use between callbacks.
    pub fn add_entry(&mut self, script: &Script) -> Result<(), Vec<Diagnostic>> {
        // Otherwise the stack's share would make every entry copy the whole program.
        self.stack = Stack::new(Code::new(Program::default()));
        let most_bytes = self.process.limits.source_size;
        let compiled = self.program.extend(|program| compile(program, script, most_bytes, Unit::Entry));
        self.stack = Stack::new(self.program.clone());
        self.load();
        compiled
    }

    /// The value of the latest entry, unless that is nil.
    pub fn echo(&self) -> Option<String> {
        (self.result != Value::NIL).then(|| self.show_briefly(self.result, true, MOST_BYTES_ECHOED))
    }

    pub fn program(&self) -> &Program {
        &self.program
    }
}
