//! The process as a script sees it: its arguments, its environment and its standard streams.

use std::collections::VecDeque;
use std::ffi::OsStr;

use super::Vm;
use super::decoder::{decode, whole_lines};
use super::perform::Arguments;
use super::promise::Promise;
use super::value::Value;
use crate::el::builtin::Builtin;
use crate::event_loop::process::{Flow, Stop};
use crate::event_loop::{Call, SystemError};
use crate::system;

/// Standard input, which is read only while a `readLine` waits, so that it keeps no process alive otherwise.
#[derive(Default)]
pub(super) struct Input {
    /// The oldest first. A read is in progress for as long as there is one.
    pub waiting: VecDeque<Promise>,
    lines: VecDeque<String>,
    open_line: String,
    undecoded: Vec<u8>,
    pieces: usize,
    has_ended: bool,
}

impl Input {
    pub fn is_read_for(&self, task: Value) -> bool {
        self.waiting.front().is_some_and(|&first| task == first.into())
    }

    pub fn is_unused(&self) -> bool {
        self.pieces == 0 && self.waiting.is_empty() && !self.has_ended
    }

    /// The lines of one piece are few, so only these two can grow.
    pub fn bytes(&self) -> usize {
        self.open_line.len() + self.waiting.len() * size_of::<Promise>()
    }
}

impl Vm {
    #[inline(never)]
    pub(super) fn use_process(&mut self, builtin: Builtin, arguments: Arguments) -> Flow<Value> {
        let first = arguments.get(0);
        let write = |vm: &mut Self, bytes: &[u8]| match builtin {
            Builtin::WriteStdout => vm.process.print(bytes),
            _ => {
                vm.process.print_error(bytes);
                Ok(())
            }
        };
        match (builtin, first.chunk()) {
            (Builtin::Args, _) => return self.list_of_texts(&self.program.clone().arguments),
            (Builtin::Env, _) => {
                let name = self.text_for("env", first)?;
                let found = system::vars_os().find(|(own, _)| *own == *name);
                return Ok(found
                    .map_or(Value::NIL, |(_, value)| self.heap.text(&OsStr::new(&value).to_string_lossy())));
            }
            (Builtin::LogError, _) => self.show_all(arguments.all(), " ", |vm, line| {
                line.push('\n');
                write(vm, line.as_bytes())
            }),
            (_, Some(chunk)) => write(self, chunk.bytes()),
            _ => self.show_all([first].into_iter(), "", |vm, text| write(vm, text.as_bytes())),
        }
        .map(|()| Value::NIL)
    }

    pub(super) fn read_line(&mut self, promise: Promise) -> Flow {
        if self.process.forgiving {
            return Err(self
                .fail("Error", "readLine cannot be used at the prompt, which reads standard input itself"));
        }
        self.input.waiting.push_back(promise);
        if self.input.waiting.len() == 1 { self.serve_lines() } else { Ok(()) }
    }

    pub(super) fn receive_input(&mut self, piece: Result<&[u8], &SystemError>) -> Flow {
        let piece = match piece {
            Ok(piece) => piece,
            Err(error) => return self.fail_to_read(error),
        };
        let most_bytes = self.max_value_bytes();
        let input = &mut self.input;
        (input.pieces, input.has_ended) = (input.pieces + 1, piece.is_empty());
        let text = decode(&mut input.undecoded, Some(piece).filter(|_| !input.has_ended));
        if input.open_line.len() + text.len() > most_bytes {
            return Err(Stop::OutOfMemory);
        }
        let (lines, rest) = whole_lines(&input.open_line, &text, input.has_ended);
        if !lines.is_empty() {
            input.open_line.clear();
        }
        input.lines.extend(lines);
        input.open_line += rest;
        self.serve_lines()?;
        self.collect_if_idle_and_due()
    }

    fn fail_to_read(&mut self, error: &SystemError) -> Flow {
        let error = match error.code {
            "ENOTSUP" => {
                let message = "a simulated run cannot read from a terminal: give it a file, with `< FILE`";
                self.coded_error("Error", message, error.code)
            }
            _ => self.system_error(error),
        };
        let first = self.input.waiting[0];
        self.extend_stack(error, first.site(), Some(first));
        while let Some(promise) = self.input.waiting.pop_front() {
            self.reject(promise, error, promise.site());
        }
        Ok(())
    }

    fn serve_lines(&mut self) -> Flow {
        while let Some(&promise) = self.input.waiting.front() {
            let line = match self.input.lines.pop_front() {
                Some(line) => self.heap.text(&line),
                None if self.input.has_ended => Value::NIL,
                None => {
                    let call = Call::ReadInput { earlier_pieces: self.input.pieces };
                    return self.process.request(Value::from(promise).into(), call);
                }
            };
            self.input.waiting.pop_front();
            self.fulfil(promise, line);
        }
        Ok(())
    }
}
