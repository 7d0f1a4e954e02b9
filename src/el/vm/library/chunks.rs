//! Joining and searching chunks.

use crate::el::vm::Vm;
use crate::el::vm::value::Value;
use crate::event_loop::process::Flow;

impl Vm {
    pub(super) fn join_chunks(&mut self, who: &str, parts: impl Iterator<Item = Value>) -> Flow<Value> {
        let mut bytes = Vec::new();
        for part in parts {
            self.with_bytes(who, part, |more| bytes.extend_from_slice(more))?;
            self.check_bytes(bytes.len())?;
            self.charge(1);
        }
        self.charge(bytes.len() / 64);
        Ok(self.heap.bytes(&bytes))
    }

    pub(super) fn find_in_chunk(&mut self, who: &str, bytes: &[u8], wanted: Value) -> Flow<Option<usize>> {
        self.with_bytes(who, wanted, |wanted| memchr::memmem::find(bytes, wanted))
    }

    fn with_bytes<T>(&mut self, who: &str, part: Value, work: impl FnOnce(&[u8]) -> T) -> Flow<T> {
        match (part.chunk(), part.text(), part.number()) {
            (Some(chunk), ..) => Ok(work(chunk.bytes())),
            (_, Some(text), _) => Ok(work(text.as_bytes())),
            (.., Some(_)) => Ok(work(&[self.count_for(who, part, u8::MAX.into())? as u8])),
            _ => Err(self.needs(who, "a chunk, a string or a byte", part)),
        }
    }
}
