//! Hashes all that a program can still reach, so that a search can tell when two orders have led to one state.
//!
//! An object is known by when the walk first met it, never by its address. A string is known by its text.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Vm;
use super::heap::{Kind, Object};
use super::value::Value;
use crate::event_loop::process::Summary;
use crate::event_loop::{BufferedHasher, Task, fingerprint};

/// A larger state would take longer to hash than its orders take to run.
const MOST_BYTES: usize = 256 * 1024;
/// Deep enough to reach what a request's block has captured.
const SKETCH_DEPTH: u8 = 3;
const SKETCH_WIDTH: usize = 8;

/// Goes through the globals, and then through what only each task reaches. Each of those is a part.
#[derive(Default)]
struct Walk {
    hasher: BufferedHasher,
    /// By address: the part that met the object first, and its number there.
    places: FxHashMap<u64, (usize, usize)>,
    met: Vec<Object>,
    /// Of each finished part: its hash, and whether a later one refers to an object of it.
    parts: Vec<(u128, bool)>,
}

impl Vm {
    pub(super) fn summary(&self, tasks: &[Task]) -> Option<Summary> {
        let mut walk = Walk::default();
        self.input.is_unused().then_some(())?;
        (self.process.summary()?, self.listeners.each_ref().map(Vec::len)).hash(&mut walk.hasher);
        let functions = self.constants.iter().filter(|constant| constant.is_function());
        walk.add_part(functions.chain(&self.globals).chain(self.listeners.iter().flatten()).copied())?;

        // Any order is right. This one is mostly the same however the tasks came to be made.
        let mut order: Vec<usize> = (0..tasks.len()).collect();
        order.sort_by_cached_key(|&index| sketch(tasks[index].into(), SKETCH_DEPTH));
        order.iter().try_for_each(|&index| walk.add_part([tasks[index].into()]))?;

        let mut names = vec![0; tasks.len()];
        for (place, (&index, &(hash, is_shared))) in (1..).zip(order.iter().zip(&walk.parts[1..])) {
            names[index] = if is_shared { hash.wrapping_add(place) } else { hash };
        }
        let whole = fingerprint(|hasher| walk.parts.iter().for_each(|(hash, _)| hash.hash(hasher)));
        Some(Summary { whole, tasks: names })
    }
}

impl Walk {
    fn add_part(&mut self, roots: impl IntoIterator<Item = Value>) -> Option<()> {
        let start = if self.parts.is_empty() { 0 } else { self.hasher.written() };
        self.met.clear();
        roots.into_iter().try_for_each(|root| self.add_value(root))?;
        let mut next = 0;
        while let Some(&object) = self.met.get(next) {
            self.add_object(object)?;
            next += 1;
        }
        self.parts.push((self.hasher.fingerprint_from(start), false));
        Some(())
    }

    fn add_value(&mut self, value: Value) -> Option<()> {
        if !value.is_object() {
            return self.add_bytes(&value.bits().to_le_bytes());
        }
        value.bits_without_address().hash(&mut self.hasher);
        if let Some(text) = value.text() {
            text.len().hash(&mut self.hasher);
            return self.add_bytes(text.as_bytes());
        }
        let (object, own) = (value.pointee(), self.parts.len());
        let (part, number) = match self.places.entry(object.address()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                self.met.push(object);
                *place.insert((own, self.met.len()))
            }
        };
        if let Some((_, is_shared)) = self.parts.get_mut(part) {
            *is_shared = true;
        }
        ((part != own).then_some(part), number).hash(&mut self.hasher);
        Some(())
    }

    fn add_object(&mut self, object: Object) -> Option<()> {
        (object.kind() as u8, object.flags(), object.extra(), object.slot_count()).hash(&mut self.hasher);
        match object.kind() {
            Kind::Bytes => self.add_bytes(object.bytes()),
            // It follows from its record, and from the addresses of the keys.
            Kind::Table => Some(()),
            _ => (0..object.slot_count()).try_for_each(|slot| self.add_value(object.get(slot))),
        }
    }

    fn add_bytes(&mut self, bytes: &[u8]) -> Option<()> {
        (self.hasher.written() + bytes.len() <= MOST_BYTES).then(|| self.hasher.write(bytes))
    }
}

/// A hash of the first few things that a value leads to.
fn sketch(value: Value, depth: u8) -> u64 {
    if !value.is_object() {
        return value.bits();
    }
    if let Some(text) = value.text() {
        return FxBuildHasher.hash_one(&text.as_bytes()[..text.len().min(64)]);
    }
    let object = value.pointee();
    let slots = if depth > 0 && object.kind() < Kind::Text { object.slot_count() } else { 0 };
    (0..slots.min(SKETCH_WIDTH)).fold(object.extra().into(), |hash, slot| {
        FxBuildHasher.hash_one((hash, sketch(object.get(slot), depth - 1)))
    })
}
