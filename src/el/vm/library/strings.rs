//! Making strings from other strings, and looking at their ends.

use crate::el::builtin::Builtin;
use crate::el::vm::Vm;
use crate::el::vm::text::trim;
use crate::el::vm::value::Value;
use crate::event_loop::process::{Flow, Stop};

/// Every whole number up to this is a float of its own.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

impl Vm {
    pub(super) fn transform(&mut self, builtin: Builtin, text: Value) -> Flow<Value> {
        let text = self.text_for(builtin.name(), text)?;
        self.charge(text.len() / 8);
        let changed = match builtin {
            Builtin::Upper => text.to_uppercase(),
            Builtin::Lower => text.to_lowercase(),
            _ => return Ok(self.heap.text(trim(&text))),
        };
        self.check_bytes(changed.len())?;
        Ok(self.heap.text(&changed))
    }

    pub(super) fn has_at_end(&mut self, builtin: Builtin, text: Value, part: Value) -> Flow<bool> {
        let (text, part) = (self.text_for(builtin.name(), text)?, self.text_for(builtin.name(), part)?);
        self.charge(part.len() / 64);
        Ok(if builtin == Builtin::StartsWith { text.starts_with(&*part) } else { text.ends_with(&*part) })
    }

    /// As `join(split(text, old), new)`.
    pub(super) fn replace(&mut self, text: Value, old: Value, new: Value) -> Flow<Value> {
        let text = self.text_for("replace", text)?;
        let (old, new) = (self.text_for("replace", old)?, self.text_for("replace", new)?);
        self.charge(text.len() / 8);
        self.with_scratch(|vm, out| {
            let pieces = text.split(&*old).filter(|piece| !(piece.is_empty() && old.is_empty()));
            for (index, piece) in pieces.enumerate() {
                let separator = if index == 0 { "" } else { &*new };
                vm.check_bytes(out.len() + separator.len() + piece.len())?;
                out.extend([separator, piece]);
            }
            Ok(vm.heap.text(out))
        })
    }

    pub(super) fn repeat(&mut self, text: Value, count: Value) -> Flow<Value> {
        let (text, count) =
            (self.text_for("repeat", text)?, self.count_for("repeat", count, MAX_SAFE_INTEGER)?);
        self.check_bytes(text.len().saturating_mul(count))?;
        self.charge(text.len() * count / 64);
        Ok(self.heap.text(&text.repeat(count)))
    }

    pub(super) fn pad(&mut self, builtin: Builtin, value: Value, width: Value, fill: Value) -> Flow<Value> {
        let (who, shown) = (builtin.name(), self.stringify(value)?);
        let (text, width) = (self.text_for(who, shown)?, self.number_for(who, width)?);
        let fill = if fill == Value::NIL { self.heap.text(" ") } else { fill };
        let (fill, missing) = (self.text_for(who, fill)?, (width as usize).saturating_sub(text.units()));
        if missing == 0 || fill.is_empty() {
            return Ok(shown);
        }
        let whole_fills = missing / fill.units();
        let rest = fill.slice(&mut self.heap, 0..missing % fill.units(), &mut self.bookmark).pointee();
        self.check_bytes(
            whole_fills.saturating_mul(fill.len()).saturating_add(rest.text().len() + text.len()),
        )?;
        let padding = fill.repeat(whole_fills) + rest.text();
        let padded = if builtin == Builtin::PadStart { padding + &text } else { text.to_string() + &padding };
        self.charge(padded.len() / 64);
        Ok(self.heap.text(&padded))
    }

    pub(super) fn check_bytes(&self, bytes: usize) -> Flow {
        if bytes <= self.max_value_bytes() { Ok(()) } else { Err(Stop::OutOfMemory) }
    }
}
