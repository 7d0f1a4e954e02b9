//! Listing, testing and deleting the fields of a record, or the keys of a map.

use crate::el::vm::Vm;
use crate::el::vm::list::List;
use crate::el::vm::record::Record;
use crate::el::vm::value::Value;
use crate::event_loop::process::Flow;

impl Vm {
    /// `entries` is nil, or a list like the one that the built-in of that name gives.
    pub(super) fn new_map(&mut self, entries: Value) -> Flow<Record> {
        let map = Record::new_map(&mut self.heap);
        if entries != Value::NIL {
            let entries = self.list_for("newMap", entries)?;
            self.check_count(4 * entries.len())?;
            self.charge(entries.len());
            for entry in entries.items() {
                let entry =
                    entry.list().ok_or_else(|| self.needs("newMap", "a list for each entry", entry))?;
                let [key, value] = [0, 1].map(|index| entry.get(index).unwrap_or(Value::NIL));
                map.set(&mut self.heap, key.as_key(), value);
            }
        }
        Ok(map)
    }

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
        let (record, list) = (subject.record_or_map(), subject.list());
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
        Ok(self.record_for("has", record)?.has(self.key_for("has", record, name)?))
    }

    /// An error keeps its fields, since reports rely on them.
    pub(super) fn delete(&mut self, record: Value, name: Value) -> Flow<bool> {
        let plain = record.record_or_map().filter(|record| !record.is_error());
        let plain = plain.ok_or_else(|| self.needs("delete", "a record", record))?;
        let key = self.key_for("delete", record, name)?;
        Ok(plain.delete(&mut self.heap, key))
    }

    fn key_for(&mut self, who: &str, owner: Value, key: Value) -> Flow<Value> {
        if owner.map().is_some() { Ok(key.as_key()) } else { self.text_for(who, key).map(|_| key) }
    }

    fn record_for(&mut self, who: &str, value: Value) -> Flow<Record> {
        value.record_or_map().ok_or_else(|| self.needs(who, "a record", value))
    }
}
