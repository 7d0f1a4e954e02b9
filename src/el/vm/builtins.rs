//! The core of the built-in functions, and `log`. The rest are in `library` and `iteration`.

use std::ops::Range;

use super::Vm;
use super::list::List;
use super::perform::Arguments;
use super::promise::{PROMISE_SLOTS, is_plain, rejects};
use super::record::{Record, Shape};
use super::text::{Text, to_number};
use super::value::{Tag, Value};
use crate::el::builtin::Builtin;
use crate::el::bytecode::{Field, FunctionKind};
use crate::event_loop::process::{Flow, Stop};

impl Vm {
    /// Calls anything but a closure.
    pub(super) fn call_other(&mut self, callee: Value, arguments: Arguments) -> Flow<Value> {
        if callee.is(Tag::Resolver) {
            if rejects(callee) {
                self.note_stack(arguments.get(0), arguments.at);
            }
            self.call_resolver(callee, arguments.get(0));
            Ok(Value::NIL)
        } else if let Some(builtin) = callee.as_builtin() {
            self.call_builtin(builtin, arguments)
        } else if let Some(index) = callee.as_native() {
            self.call_native(index, arguments)
        } else {
            Err(self.fail("TypeError", &format!("cannot call {}", callee.kind_name())))
        }
    }

    /// The built-in that a value is, even if it has been compiled to a function.
    pub(super) fn builtin_behind(&self, function: Value) -> Option<Builtin> {
        let compiled =
            function.tagged(Tag::Closure).and_then(|closure| self.program.function_at(closure.extra()));
        match compiled.map(|function| &function.kind) {
            Some(&FunctionKind::Builtin(builtin)) => Some(builtin),
            _ => function.as_builtin(),
        }
    }

    /// Whether `deferred` will call nothing.
    #[inline(always)]
    pub(super) fn has_room_for_a_deferred(&self) -> bool {
        self.promises.is_none() && self.heap.has_room(PROMISE_SLOTS + 1 + Record::slots_for(3))
    }

    #[inline(always)]
    pub(super) fn deferred(&mut self, site: u32) -> Record {
        let promise = self.new_promise(site);
        let [resolve, reject] = promise.resolvers();
        let names = [self.name_of(Field::Promise), self.name_of(Field::Resolve), self.name_of(Field::Reject)];
        let fields = [(names[0], promise.into()), (names[1], resolve), (names[2], reject)];
        Record::of_few(&mut self.heap, Shape::DEFERRED, fields.len(), |index| fields[index])
    }

    pub(super) fn call_builtin(&mut self, builtin: Builtin, arguments: Arguments) -> Flow<Value> {
        let (name, first, second) = (builtin.name(), arguments.get(0), arguments.get(1));
        Ok(match builtin {
            Builtin::Len => {
                first.map().map_or_else(|| self.length_for(name, first), |map| Ok(map.len()))?.into()
            }
            Builtin::Push => self.push(first, second)?,
            Builtin::Pop => self.list_for(name, first)?.pop().unwrap_or(Value::NIL),
            Builtin::Shift => self.list_for(name, first)?.shift().unwrap_or(Value::NIL),
            Builtin::Slice => self.slice(first, second, arguments.get(2))?,
            Builtin::Join => {
                let (list, separator) = (self.list_for(name, first)?, self.text_for(name, second)?);
                self.show_all(list.items(), &separator, |vm, text| Ok(vm.heap.text(text)))?
            }
            Builtin::Split => {
                let (text, separator) = (self.text_for(name, first)?, self.text_for(name, second)?);
                self.split(text, &separator)?.into()
            }
            Builtin::Keys => {
                let record = first.record_or_map().ok_or_else(|| self.needs(name, "a record", first))?;
                self.charge(record.len());
                List::of(&mut self.heap, record.fields().map(|(name, _)| name)).into()
            }
            Builtin::Str => self.stringify(first)?,
            Builtin::Num => self.coerce(first).ok_or_else(|| self.needs(name, "a string", first))?.into(),
            Builtin::Floor => self.number_for(name, first)?.floor().into(),
            Builtin::Abs => self.number_for(name, first)?.abs().into(),
            Builtin::Sqrt => self.number_for(name, first)?.sqrt().into(),
            Builtin::Min | Builtin::Max => {
                let (a, b) = (self.number_for(name, first)?, self.number_for(name, second)?);
                let first_wins = a.total_cmp(&b).is_lt() == (builtin == Builtin::Min);
                if a.is_nan() || (first_wins && !b.is_nan()) { first } else { second }
            }
            Builtin::Random => self.process.random().into(),
            Builtin::Now => {
                self.process.read_wall_clock(Some(self.program.spans[self.site as usize])).floor().into()
            }
            Builtin::Error => {
                let message = self.stringify(first)?;
                self.error_with("Error", message).into()
            }
            // An assertion that has failed may still be on its way to being reported.
            Builtin::Exit if self.program.is_test => {
                self.process.print_error("error: `exit` cuts the test short\n");
                self.process.exit_code = Some(1);
                return Err(Stop::Exit);
            }
            Builtin::Exit if first == Value::NIL => return Err(Stop::Exit),
            Builtin::Exit | Builtin::ExitCode => {
                let code = first.number().filter(|code| code.fract() == 0.0);
                let code = code.ok_or_else(|| self.needs(name, "a whole number", first))?;
                self.process.exit_code = Some(code as i64 as i32);
                return if builtin == Builtin::Exit { Err(Stop::Exit) } else { Ok(Value::NIL) };
            }
            Builtin::Resolve if first.is(Tag::Promise) || is_plain(first) => self.promise_of(first).into(),
            Builtin::Resolve => {
                let promise = self.new_promise(self.site);
                self.resolve(promise, first);
                promise.into()
            }
            Builtin::Reject => {
                let promise = self.new_promise(self.site);
                self.note_stack(first, arguments.at);
                self.reject(promise, first, self.site);
                promise.into()
            }
            Builtin::Deferred => self.deferred(self.site).into(),
            Builtin::All | Builtin::Race | Builtin::Any | Builtin::AllSettled => {
                let inputs = self.list_for(name, first)?;
                // Each input takes a member, a job, a result and perhaps a promise.
                self.check_count(8 * inputs.len())?;
                self.charge(8 * inputs.len());
                self.combine(builtin, inputs).into()
            }
            Builtin::End | Builtin::Destroy | Builtin::Close | Builtin::Pause | Builtin::Resume => {
                self.use_stream(builtin, first).map(|()| Value::NIL)?
            }
            Builtin::Sleep
            | Builtin::NextImmediate
            | Builtin::ReadFile
            | Builtin::WriteFile
            | Builtin::AppendFile
            | Builtin::StatFile
            | Builtin::RemoveFile
            | Builtin::ListFolder
            | Builtin::ReadLine
            | Builtin::RunWork => self.promised(builtin, arguments)?.into(),
            Builtin::Args
            | Builtin::Env
            | Builtin::LogError
            | Builtin::WriteStdout
            | Builtin::WriteStderr => self.use_process(builtin, arguments)?,
            Builtin::StackOf => self.stack_as_text(first)?,
            _ => self.call_library(builtin, arguments)?,
        })
    }

    pub(super) fn log(&mut self, values: Arguments) -> Flow {
        self.show_all(values.all(), " ", |vm, line| {
            line.push('\n');
            vm.process.print(line.as_bytes())
        })
    }

    pub(super) fn stringify(&mut self, value: Value) -> Flow<Value> {
        if value.is(Tag::Text) {
            return Ok(value);
        }
        self.show_all([value].into_iter(), "", |vm, text| Ok(vm.heap.text(text)))
    }

    pub(super) fn show_all<T>(
        &mut self,
        values: impl Iterator<Item = Value>,
        separator: &str,
        finish: impl FnOnce(&mut Self, &mut String) -> Flow<T>,
    ) -> Flow<T> {
        self.with_scratch(|vm, text| {
            let mut count = 0;
            for value in values {
                text.push_str(if count == 0 { "" } else { separator });
                if text.len() > vm.max_value_bytes() {
                    return Err(Stop::OutOfMemory);
                }
                vm.show(value, text, vm.max_value_bytes())?;
                count += 1;
            }
            vm.charge(count);
            finish(vm, text)
        })
    }

    /// JavaScript's `Number(value)`, for a value that is no object or function.
    pub(super) fn coerce(&self, value: Value) -> Option<f64> {
        let nil = || (value == Value::NIL).then_some(f64::NAN);
        let text = || value.text().map(|text| to_number(&text));
        value.number().or_else(text).or_else(|| value.boolean().map(f64::from)).or_else(nil)
    }

    pub(super) fn push(&mut self, list: Value, item: Value) -> Flow<Value> {
        let list = self.list_for("push", list)?;
        self.check_count(list.len() + 1)?;
        list.push(&mut self.heap, item);
        Ok(list.len().into())
    }

    pub(super) fn length_for(&mut self, who: &str, sequence: Value) -> Flow<usize> {
        let length = sequence.list().map(List::len).or_else(|| sequence.text().map(Text::units));
        let length = length.or_else(|| Some(sequence.chunk()?.bytes().len()));
        length.ok_or_else(|| self.needs(who, "a list or a string", sequence))
    }

    fn slice(&mut self, sequence: Value, from: Value, to: Value) -> Flow<Value> {
        let length = self.length_for("slice", sequence)?;
        let from = self.number_for("slice", from)?;
        let to = if to == Value::NIL { f64::INFINITY } else { self.number_for("slice", to)? };
        let range = slice_range(from, to, length);
        self.charge(range.len() / 8);
        Ok(match (sequence.list(), sequence.text()) {
            (Some(list), _) => List::of(&mut self.heap, list.part(range)).into(),
            (_, Some(text)) => text.slice(&mut self.heap, range, &mut self.bookmark),
            _ => self.heap.bytes(&sequence.pointee().bytes()[range]),
        })
    }

    fn split(&mut self, text: Text, separator: &str) -> Flow<List> {
        let pieces = || text.split(separator).filter(|piece| !(piece.is_empty() && separator.is_empty()));
        let count = pieces().count();
        // Each piece takes an item and a string.
        self.check_count(4 * count)?;
        self.charge(4 * count + text.len() / 8);
        let list = List::new(&mut self.heap, count);
        for piece in pieces() {
            let piece = self.heap.text(piece);
            list.push(&mut self.heap, piece);
        }
        Ok(list)
    }
}

pub(super) fn slice_range(from: f64, to: f64, length: usize) -> Range<usize> {
    let place = |index: f64| match index as i64 {
        index @ 0.. => length.min(index.try_into().unwrap_or(usize::MAX)),
        index => length.saturating_sub(index.unsigned_abs().try_into().unwrap_or(usize::MAX)),
    };
    place(from)..place(to).max(place(from))
}
