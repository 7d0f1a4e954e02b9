//! Values on their way from one heap to another. Sharing and cycles survive the trip.

use rustc_hash::FxHashMap;

use super::Vm;
use super::heap::{Kind, Object};
use super::value::{Tag, Value};
use crate::el::builtin::Builtin;

/// Its values still have their old addresses, which serve only as keys.
#[derive(Default)]
pub(super) struct Parcel {
    items: Vec<Item>,
    /// By old address.
    places: FxHashMap<u64, usize>,
}

enum Item {
    Text(String),
    Bytes(Vec<u8>),
    Slots { kind: Kind, flags: u8, extra: u32, slots: Vec<Value> },
}

/// What stops a value from being copied.
pub(super) enum Obstacle {
    /// With words for its kind.
    Value(&'static str),
    /// A variable that is assigned to, by the entry of the function that captures it and its place there.
    Variable(u32, usize),
}

impl Parcel {
    /// Adds all that `value` leads to. Tells `on_function` the entry of each function among that.
    pub fn add(&mut self, value: Value, mut on_function: impl FnMut(u32)) -> Result<(), Obstacle> {
        let mut unseen = vec![value];
        while let Some(value) = unseen.pop() {
            if value.is(Tag::Resolver)
                || value.as_native().is_some()
                || value.as_builtin().is_some_and(Builtin::needs_the_loop)
            {
                return Err(Obstacle::Value("a function that belongs to the main thread"));
            }
            if !value.is_object() || self.places.contains_key(&value.pointee().address()) {
                continue;
            }
            let object = value.pointee();
            let item = match object.kind() {
                Kind::Text | Kind::TextView => Item::Text(object.text().to_owned()),
                Kind::Bytes => Item::Bytes(object.bytes().to_vec()),
                kind @ (Kind::Closure
                | Kind::Cell
                | Kind::List
                | Kind::Record
                | Kind::Map
                | Kind::Storage
                | Kind::Table) => {
                    let slots: Vec<Value> = (0..object.slot_count()).map(|slot| object.get(slot)).collect();
                    if kind == Kind::Closure {
                        on_function(object.extra());
                        let is_shared =
                            |value: &Value| value.of_kind(Kind::Cell).is_some_and(|cell| cell.flags() != 0);
                        if let Some(capture) = slots.iter().position(is_shared) {
                            return Err(Obstacle::Variable(object.extra(), capture));
                        }
                    }
                    unseen.extend(slots.iter().filter(|slot| slot.number().is_none()));
                    Item::Slots { kind, flags: object.flags(), extra: object.extra(), slots }
                }
                _ => return Err(Obstacle::Value(value.kind_name())),
            };
            self.places.insert(object.address(), self.items.len());
            self.items.push(item);
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let contents = |item: &Item| match item {
            Item::Text(text) => text.len(),
            Item::Bytes(bytes) => bytes.len(),
            Item::Slots { slots, .. } => size_of_val(&slots[..]),
        };
        self.items.iter().map(|item| size_of::<(Item, u64, usize)>() + contents(item)).sum()
    }

    /// Makes the copies, and gives the way from a value that was added to its copy. An error that goes to
    /// a job starts afresh, since the calls that it has are not those of the job.
    pub fn unpack(&self, vm: &mut Vm, keeps_stacks: bool) -> impl Fn(Value) -> Value + use<'_> {
        let create = |item: &Item| match *item {
            Item::Text(ref text) => vm.name_or_text(text).pointee(),
            Item::Bytes(ref bytes) => vm.heap.bytes(bytes).pointee(),
            Item::Slots { kind, flags, extra, ref slots } => {
                vm.heap.allocate(kind, flags, extra, slots.len())
            }
        };
        let copies: Vec<Object> = self.items.iter().map(create).collect();
        let copy_of = |copies: &[Object], value: Value| match value.is_object() {
            true => value.pointing_at(copies[self.places[&value.pointee().address()]]),
            false => value,
        };
        for (item, copy) in self.items.iter().zip(&copies) {
            if let Item::Slots { slots, .. } = item {
                slots.iter().enumerate().for_each(|(slot, &value)| copy.init(slot, copy_of(&copies, value)));
            }
        }
        for &copy in &copies {
            let copy =
                Value::object(if copy.kind() == Kind::Record { Tag::Record } else { Tag::Other }, copy);
            match (copy.map(), copy.error()) {
                (Some(map), _) => map.rehash(&mut vm.heap),
                (_, Some(error)) if !keeps_stacks => error.set_stack(&mut vm.heap, Value::NIL),
                _ => {}
            }
        }
        move |value| copy_of(&copies, value)
    }
}

impl Vm {
    /// Fields are found fastest by the program's own copy of their name.
    pub(super) fn name_or_text(&mut self, text: &str) -> Value {
        let known = self.program.field_numbers.get(text).map(|&number| self.names[usize::from(number)]);
        known.unwrap_or_else(|| self.heap.text(text))
    }
}
