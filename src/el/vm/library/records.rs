//! Listing, testing and deleting the fields of a record.

use crate::el::vm::Vm;
use crate::el::vm::list::List;
use crate::el::vm::record::Record;
use crate::el::vm::value::Value;
use crate::event_loop::process::Flow;

impl Vm {
    pub(super) fn values(&mut self, record: Value) -> Flow<List> {
        let record = self.record_for("values", record)?;
        self.charge(record.len());
        Ok(List::of(&mut self.heap, record.fields().map(|(_, value)| value)))
    }

    pub(super) fn entries(&mut self, record: Value) -> Flow<List> {
        let record = self.record_for("entries", record)?;
        // Each field takes an item and a list of two.
        self.check_count(6 * record.len())?;
        self.charge(2 * record.len());
        let entries = List::new(&mut self.heap, record.len());
        for (name, value) in record.fields() {
            let entry = List::of(&mut self.heap, [name, value].into_iter());
            entries.push(&mut self.heap, entry.into());
        }
        Ok(entries)
    }

    /// Each key and then its value. Those of a list are its indexes.
    pub(in crate::el::vm) fn entries_to_visit(&mut self, subject: Value) -> Flow<List> {
        let (record, list) = (subject.record(), subject.list());
        let count = record.map(Record::len).or(list.map(List::len));
        let count = count.ok_or_else(|| self.needs("for", "a record, a map or a list", subject))?;
        self.check_count(2 * count)?;
        self.charge(count / 4);
        let items = list.into_iter().flat_map(|list| (0..count).map(Value::from).zip(list.items()));
        let all = List::new(&mut self.heap, 2 * count);
        for part in record.into_iter().flat_map(Record::fields).chain(items).flat_map(<[Value; 2]>::from) {
            all.push(&mut self.heap, part);
        }
        Ok(all)
    }

    pub(super) fn has(&mut self, record: Value, name: Value) -> Flow<bool> {
        let record = self.record_for("has", record)?;
        self.text_for("has", name)?;
        Ok(record.has(name))
    }

    /// An error keeps its fields, since reports rely on them.
    pub(super) fn delete(&mut self, record: Value, name: Value) -> Flow<bool> {
        let plain = record.record().filter(|record| !record.is_error());
        let record = plain.ok_or_else(|| self.needs("delete", "a record", record))?;
        self.text_for("delete", name)?;
        Ok(record.delete(&mut self.heap, name))
    }

    fn record_for(&mut self, who: &str, value: Value) -> Flow<Record> {
        value.record().ok_or_else(|| self.needs(who, "a record", value))
    }
}
