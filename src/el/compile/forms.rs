//! Compiles the scheduling forms.

use super::Compiler;
use crate::el::bytecode::{Op, Register};
use crate::el::syntax::ast::{Form, Schedule};
use crate::source::Span;

impl<'a> Compiler<'a> {
    /// `result` is `None` if the form's value is not used.
    pub(super) fn schedule(&mut self, schedule: &'a Schedule, result: Option<Register>, span: Span) {
        let Schedule { form, arguments, body, catch } = schedule;
        let (kept, words) = (result.is_some(), form.keyword());
        let to = result.unwrap_or_else(|| self.temporary(span));
        let op = match form {
            Form::Tick => Op::Tick { callback: self.callback(body, words) },
            Form::Then => Op::Then { to, callback: self.callback(body, words) },
            Form::Immediate => Op::Immediate { kept, to, callback: self.callback(body, words) },
            Form::Timeout | Form::Interval => {
                let (delay, callback) = (self.operand(&arguments[0]), self.callback(body, words));
                match form {
                    Form::Timeout => Op::Timeout { kept, to, delay, callback },
                    _ => Op::Interval { kept, to, delay, callback },
                }
            }
            _ => {
                let first = self.callback(body, words);
                if let Some(catch) = catch {
                    self.callback(catch, "catch");
                } else {
                    let to = self.temporary(span);
                    self.emit(Op::LoadNil { to }, span);
                }
                self.arguments(arguments);
                Op::Request { form: *form, to, first, arguments: arguments.len() as u16 }
            }
        };
        self.emit(op, span);
        if kept && *form == Form::Tick {
            self.emit(Op::LoadNil { to }, span);
        }
    }
}
