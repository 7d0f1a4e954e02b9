//! The forms that have a `catch`, and what comes back for them.

use super::Vm;
use super::heap::Kind;
use super::list::List;
use super::perform::Arguments;
use super::promise::Promise;
use super::record::Record;
use super::value::{Tag, Value};
use crate::el::bytecode::Field;
use crate::el::syntax::ast::Form;
use crate::event_loop::process::Flow;
use crate::event_loop::{Call, Completion, FileInfo, Reply, Shape, Task};

const BLOCK: usize = 0;
const CATCH: usize = 1;
/// A flag on the blocks of a write to a socket, whose failure is the socket's `error` event too.
const MAY_FAIL_QUIETLY: u8 = 1;

impl Vm {
    /// `blocks` are the form's block and its `catch` block, or nil.
    pub(super) fn request(&mut self, form: Form, blocks: [Value; 2], arguments: Arguments) -> Flow<Value> {
        let (first, second) = (arguments.get(0), arguments.get(1));
        let call = match form {
            Form::Listen | Form::Connect => return self.open_stream(form, blocks, first, second),
            Form::Write if first.of_kind(Kind::Socket).is_some() => {
                let task = self.task_for(blocks, MAY_FAIL_QUIETLY);
                return self.write_to_socket(first, second, task);
            }
            _ => self.call_to_pool(form.keyword(), form, arguments, false)?,
        };
        let task = self.task_for(blocks, 0);
        self.process.request(task, call)?;
        self.count_queued_data();
        Ok(Value::NIL)
    }

    /// For `work` or a file call, or for the built-in that does the same and is `promised`.
    pub(super) fn call_to_pool(
        &mut self,
        who: &str,
        form: Form,
        arguments: Arguments,
        promised: bool,
    ) -> Flow<Call> {
        if form == Form::Work {
            return self.job(who, arguments).map(Call::Work);
        }
        let path = self.text_for(who, arguments.get(0))?.to_string();
        Ok(match form {
            Form::Write | Form::Append => {
                let data = self.with_data(who, arguments.get(1), |_, data| data.into())?;
                Call::Write { path, data, append: form == Form::Append, promised }
            }
            Form::Stat => Call::Stat { path },
            Form::Remove => Call::Remove { path },
            _ => self.process.read_call(path, promised),
        })
    }

    fn task_for(&mut self, blocks: [Value; 2], flags: u8) -> Task {
        Value::object(Tag::Other, self.heap.create(Kind::Blocks, flags, self.site, blocks)).into()
    }

    /// Lends the bytes of a string or a chunk.
    pub(super) fn with_data<T>(
        &mut self,
        who: &str,
        data: Value,
        work: impl FnOnce(&mut Self, &[u8]) -> T,
    ) -> Flow<T> {
        if let Some(chunk) = data.of_kind(Kind::Bytes) {
            return Ok(work(self, chunk.bytes()));
        }
        let text = self.text_for(who, data)?;
        self.charge(text.len() / 64);
        Ok(work(self, text.as_bytes()))
    }

    pub(super) fn deliver(&mut self, Completion { task, result }: Completion) -> Flow {
        let task = Value::from(task);
        self.count_queued_data();
        let site = task.promise().map_or_else(|| task.pointee().extra(), Promise::site);
        // Where the work has thrown, if it has.
        let mut thrown_at = site;
        let result = match result {
            Ok(Reply::Input { data, .. }) => return self.receive_input(Ok(&data)),
            Err(error) if self.input.is_read_for(task) => return self.receive_input(Err(&error)),
            Ok(Reply::Names(names)) => Ok(self.list_of_texts(&names)?),
            Ok(Reply::Data(bytes)) => Ok(self.text_from_bytes(&bytes)?),
            Ok(Reply::Info(info)) => Ok(self.record_of(info)),
            Ok(Reply::Outcome(outcome)) => self.receive_outcome(&outcome)?.map_err(|(thrown, at)| {
                thrown_at = at.unwrap_or(site);
                thrown
            }),
            Ok(_) => Ok(Value::NIL),
            Err(error) => Err(self.system_error(&error)),
        };
        if let Err(error) = result {
            self.extend_stack(error, site, task.promise());
        }
        if let Some(promise) = task.promise() {
            match result {
                Ok(value) => self.resolve(promise, value),
                Err(error) => self.reject(promise, error, thrown_at),
            }
            return self.collect_if_idle_and_due();
        }
        let blocks = task.pointee();
        match (result, blocks.get(CATCH)) {
            (Ok(value), _) => self.call_block(blocks.get(BLOCK), value),
            (Err(_), Value::NIL) if blocks.flags() == MAY_FAIL_QUIETLY => Ok(()),
            (Err(error), Value::NIL) => {
                let stop = self.throw(error, thrown_at);
                self.trace.extend((thrown_at != site).then_some(site));
                Err(stop)
            }
            (Err(error), catch) => self.call_block(catch, error),
        }
    }

    pub(super) fn list_of_texts(&mut self, texts: &[String]) -> Flow<Value> {
        self.check_count(4 * texts.len())?;
        let items: Vec<Value> = texts.iter().map(|text| self.heap.text(text)).collect();
        Ok(List::of(&mut self.heap, items.into_iter()).into())
    }

    fn record_of(&mut self, info: FileInfo) -> Value {
        let fields = [
            (Field::Size, (info.size as f64).into()),
            (Field::IsFile, matches!(info.shape, Shape::Regular { .. }).into()),
            (Field::IsDirectory, (info.shape == Shape::Directory).into()),
        ];
        let fields = fields.map(|(field, value)| (self.name_of(field), value));
        Record::of(&mut self.heap, fields).into()
    }

    fn text_from_bytes(&mut self, bytes: &[u8]) -> Flow<Value> {
        self.check_count(bytes.len() / size_of::<Value>())?;
        // The lossy conversion checks valid text many times more slowly.
        Ok(self.heap.text(&str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)))
    }
}
