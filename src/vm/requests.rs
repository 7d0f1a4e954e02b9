//! The forms that have a `catch`, and what comes back for them.

use super::Vm;
use super::heap::Kind;
use super::perform::Arguments;
use super::record::Record;
use super::value::{Tag, Value};
use crate::bytecode::Field;
use crate::event_loop::process::Flow;
use crate::event_loop::{Call, Completion, FileInfo, Reply, Shape, Task};
use crate::syntax::ast::Form;

const BLOCK: usize = 0;
const CATCH: usize = 1;
/// A flag on the blocks of a write to a socket, whose failure is the socket's `error` event too.
const MAY_FAIL_QUIETLY: u8 = 1;

impl Vm {
    /// `blocks` are the form's block and its `catch` block, or nil.
    pub(super) fn request(&mut self, form: Form, blocks: [Value; 2], arguments: Arguments) -> Flow<Value> {
        let (who, first, second) = (form.keyword(), arguments.get(0), arguments.get(1));
        let call = match form {
            Form::Listen | Form::Connect => return self.open_stream(form, blocks, first, second),
            Form::Write if first.of_kind(Kind::Socket).is_some() => {
                let task = self.task_for(blocks, MAY_FAIL_QUIETLY);
                return self.write_to_socket(first, second, task);
            }
            Form::Work => Call::Job(self.job(arguments)?),
            Form::Write | Form::Append => {
                let path = self.text_for(who, first)?.to_string();
                let data = self.with_data(who, second, |_, data| data.into())?;
                Call::Write { path, data, append: form == Form::Append, promised: false }
            }
            Form::Stat => Call::Stat { path: self.text_for(who, first)?.to_string() },
            Form::Remove => Call::Remove { path: self.text_for(who, first)?.to_string() },
            _ => {
                let path = self.text_for(who, first)?.to_string();
                self.process.read_call(path, false)
            }
        };
        let task = self.task_for(blocks, 0);
        self.process.scheduler.request(task, call);
        Ok(Value::NIL)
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
        let result = match result {
            Ok(Reply::Data(bytes)) => Ok(self.text_from_bytes(&bytes)?),
            Ok(Reply::Info(info)) => Ok(self.record_of(info)),
            Ok(Reply::Outcome(outcome)) => self.receive_outcome(&outcome)?,
            Ok(_) => Ok(Value::NIL),
            Err(error) => Err(self.system_error(&error)),
        };
        if let Some(promise) = task.promise() {
            match result {
                Ok(value) => self.fulfil(promise, value),
                Err(error) => self.reject(promise, error, promise.site()),
            }
            return self.collect_if_idle_and_due();
        }
        let blocks = task.pointee();
        match (result, blocks.get(CATCH)) {
            (Ok(value), _) => self.call_block(blocks.get(BLOCK), value),
            (Err(_), Value::NIL) if blocks.flags() == MAY_FAIL_QUIETLY => Ok(()),
            (Err(error), Value::NIL) => Err(self.throw(error, blocks.extra())),
            (Err(error), catch) => self.call_block(catch, error),
        }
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
        Ok(self.heap.text(&encoding_rs::UTF_8.decode_without_bom_handling(bytes).0))
    }
}
