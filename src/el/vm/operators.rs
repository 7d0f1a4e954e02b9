//! Operators and indexing, for every kind of operand.

use std::cmp::Ordering;

use super::Vm;
use super::text::{End, Text, count_units};
use super::value::{Tag, Value};
use crate::el::syntax::ast::BinaryOp;
use crate::event_loop::process::{Flow, Stop};

/// Copying a long string counts as steps, so that limits and Ctrl-C get their turn.
const BYTES_COPIED_PER_STEP: usize = 1024;
/// Adding this to a small whole number leaves that number in the low bits.
const TWO_TO_THE_52: f64 = (1_u64 << 52) as f64;

/// A whole number from 0 up to 2^52.
#[inline(always)]
fn as_whole(number: f64) -> Option<u64> {
    let shifted = number + TWO_TO_THE_52;
    let whole = shifted.to_bits().wrapping_sub(TWO_TO_THE_52.to_bits());
    (whole < 1 << 52 && shifted - TWO_TO_THE_52 == number).then_some(whole)
}

#[inline(always)]
pub(super) fn as_index(value: Value) -> Option<usize> {
    as_whole(value.float())?.try_into().ok()
}

/// Like `as_whole`, but not for -0, whose sign a remainder keeps.
#[inline(always)]
pub(super) fn as_natural(value: Value) -> Option<u64> {
    let shifted = value.float() + TWO_TO_THE_52;
    let whole = shifted.to_bits() ^ TWO_TO_THE_52.to_bits();
    (whole < 1 << 52 && (shifted - TWO_TO_THE_52).to_bits() == value.bits()).then_some(whole)
}

#[inline(always)]
pub(super) fn whole_remainder(left: Value, divisor: u64) -> Option<f64> {
    Some(as_natural(left)?.checked_rem(divisor)? as i64 as f64)
}

#[inline(always)]
pub(super) fn equals(left: Value, right: Value) -> bool {
    if left.number().is_some() {
        return left.float() == right.float();
    }
    left == right || (left.is(Tag::Text) && right.is(Tag::Text) && same_text(left, right))
}

#[inline(never)]
fn same_text(left: Value, right: Value) -> bool {
    left.pointee().text() == right.pointee().text()
}

impl Vm {
    #[inline]
    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Flow<Value> {
        let order = match (op, left.number().zip(right.number()), left.text().zip(right.text())) {
            (BinaryOp::Equal | BinaryOp::NotEqual, ..) => {
                return Ok((equals(left, right) == (op == BinaryOp::Equal)).into());
            }
            (BinaryOp::Add, Some((left, right)), _) => return Ok((left + right).into()),
            (BinaryOp::Subtract, Some((left, right)), _) => return Ok((left - right).into()),
            (BinaryOp::Multiply, Some((left, right)), _) => return Ok((left * right).into()),
            (BinaryOp::Divide, Some((left, right)), _) => return Ok((left / right).into()),
            (BinaryOp::Remainder, Some((left, right)), _) => return Ok((left % right).into()),
            (BinaryOp::Add, ..) if left.is(Tag::Text) || right.is(Tag::Text) => {
                return self.concatenate(left, right);
            }
            (_, Some((left, right)), _) => left.partial_cmp(&right),
            (_, _, Some((left, right))) if op.is_comparison() => Some(left.compare(right)),
            _ => {
                let (op, left, right) = (op.spelling(), left.kind_name(), right.kind_name());
                return Err(self.fail("TypeError", &format!("cannot use {op} on {left} and {right}")));
            }
        };
        let holds = match op {
            BinaryOp::Less => Ordering::is_lt,
            BinaryOp::LessEqual => Ordering::is_le,
            BinaryOp::Greater => Ordering::is_gt,
            _ => Ordering::is_ge,
        };
        Ok(order.is_some_and(holds).into())
    }

    fn concatenate(&mut self, left: Value, right: Value) -> Flow<Value> {
        let limit = self.max_value_bytes();
        let (joined, copied) = match (left.text(), right.text()) {
            (Some(left), Some(right)) if left.len() + right.len() > limit => return Err(Stop::OutOfMemory),
            // The longer one may stay where it is.
            (Some(left), Some(right)) if left.len() < right.len() => {
                self.heap.extend(right, End::Front, &left, left.units())
            }
            (Some(left), Some(right)) => self.heap.extend(left, End::Back, &right, right.units()),
            (Some(text), _) => self.extend_with_shown(text, End::Back, right)?,
            (_, Some(text)) => self.extend_with_shown(text, End::Front, left)?,
            _ => unreachable!("one operand is a string"),
        };
        self.charge(copied / BYTES_COPIED_PER_STEP);
        Ok(joined)
    }

    #[inline]
    fn extend_with_shown(&mut self, text: Text, end: End, value: Value) -> Flow<(Value, usize)> {
        self.with_scratch(|vm, shown| {
            vm.show(value, shown, vm.max_value_bytes().saturating_sub(text.len()))?;
            Ok(vm.heap.extend(text, end, shown, count_units(shown)))
        })
    }

    pub(super) fn negate(&mut self, value: Value) -> Flow<Value> {
        let negated = value.number().map(|number| Value::from(-number));
        negated.ok_or_else(|| self.fail("TypeError", &format!("cannot use - on {}", value.kind_name())))
    }

    #[inline(always)]
    pub(super) fn get_index(&mut self, target: Value, index: Value) -> Flow<Value> {
        if let Some(record) = target.record().filter(|_| index.is(Tag::Text)) {
            return Ok(record.get(index));
        }
        let item = match (index.number(), target.list(), target.text()) {
            (Some(_), Some(list), _) => as_index(index).and_then(|index| list.get(index)),
            (Some(_), _, Some(text)) => as_index(index).filter(|&unit| unit < text.units()).map(|unit| {
                let known = text.is_plain().then(|| self.character(text.as_bytes()[unit]));
                known.unwrap_or_else(|| text.slice(&mut self.heap, unit..unit + 1, &mut self.bookmark))
            }),
            _ => return self.get_from_map_or_chunk(target, index),
        };
        Ok(item.unwrap_or(Value::NIL))
    }

    #[inline(never)]
    fn get_from_map_or_chunk(&mut self, target: Value, index: Value) -> Flow<Value> {
        match (target.map(), target.chunk().filter(|_| index.number().is_some())) {
            (Some(map), _) => Ok(map.get(index.as_key())),
            (_, Some(chunk)) => {
                let byte = as_index(index).and_then(|index| chunk.bytes().get(index).copied());
                Ok(byte.map_or(Value::NIL, |byte| f64::from(byte).into()))
            }
            _ => Err(self.cannot_index(target, index)),
        }
    }

    /// The string of one ASCII character, made once.
    fn character(&mut self, code: u8) -> Value {
        let known = &mut self.characters[usize::from(code)];
        if *known == Value::NIL {
            *known = self.heap.text(char::from(code).encode_utf8(&mut [0; 4]));
        }
        *known
    }

    pub(super) fn set_index(&mut self, target: Value, index: Value, value: Value) -> Flow {
        match (target.list(), target.record_or_map()) {
            (Some(list), _) if as_index(index) == Some(list.len()) => self.push(target, value).map(drop),
            (Some(list), _) if index.number().is_some() => {
                let index = self.show_briefly(index, false, usize::MAX);
                Err(self.fail(
                    "RangeError",
                    &format!("cannot assign to index {index} of a list of {}", list.len()),
                ))
            }
            (_, Some(record)) if index.is(Tag::Text) || target.map().is_some() => {
                // A name, a value and their room in the hash table.
                self.check_count(4 * record.len())?;
                record.set(&mut self.heap, index.as_key(), value);
                Ok(())
            }
            (None, None) => {
                Err(self.fail("TypeError", &format!("cannot assign to an index of {}", target.kind_name())))
            }
            _ => Err(self.cannot_index(target, index)),
        }
    }

    fn cannot_index(&mut self, target: Value, index: Value) -> Stop {
        self.fail("TypeError", &format!("cannot index {} with {}", target.kind_name(), index.kind_name()))
    }

    pub(super) fn lacks_fields(&mut self, verb: &str, field: u16, target: Value) -> Stop {
        let name = &self.program.fields[usize::from(field)];
        self.fail("TypeError", &format!("cannot {verb} the field {name} of {}", target.kind_name()))
    }
}
