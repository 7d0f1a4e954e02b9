//! Operators and indexing, for every kind of operand.

use std::cmp::Ordering;

use super::Vm;
use super::record::Record;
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
fn as_natural(value: Value) -> Option<u64> {
    let shifted = value.float() + TWO_TO_THE_52;
    let whole = shifted.to_bits() ^ TWO_TO_THE_52.to_bits();
    (whole < 1 << 52 && (shifted - TWO_TO_THE_52).to_bits() == value.bits()).then_some(whole)
}

#[inline(always)]
pub(super) fn whole_remainder(left: Value, divisor: Value) -> Option<f64> {
    Some(as_natural(left)?.checked_rem(as_natural(divisor)?)? as i64 as f64)
}

/// Multiplies by the reciprocal of a positive divisor, which takes half as long as dividing.
#[inline(always)]
pub(super) fn remainder_by_constant(left: Value, divisor: i32, reciprocal: f64) -> Option<f64> {
    /// Adding this rounds to a whole number, on either side of zero.
    const ROUNDING: f64 = 1.5 * TWO_TO_THE_52;
    // The estimate is at least `0.5 / divisor` from rounding the wrong way. Below 2^50, its error is smaller than that.
    as_natural(left).filter(|&whole| whole < 1 << 50)?;
    let quotient = ((left.float() + 0.5) * reciprocal - 0.5 + ROUNDING) - ROUNDING;
    Some(left.float() - quotient * f64::from(divisor))
}

#[inline(always)]
pub(super) fn equals(left: Value, right: Value) -> bool {
    if left.number().is_some() {
        return left.float() == right.float();
    }
    left == right || left.text().zip(right.text()).is_some_and(|(left, right)| left.equals(right))
}

/// The same, if that takes no call.
#[inline(always)]
pub(super) fn try_equals(left: Value, right: Value) -> Option<bool> {
    if !(left.float().is_nan() | right.float().is_nan()) {
        return Some(left.float() == right.float());
    }
    match (left.text(), right.text()) {
        (Some(left), Some(right)) => left.try_equals(right),
        _ => Some(left == right && left.number().is_none()),
    }
}

/// The record or the map, and the key by which `index` is found in it.
#[inline(always)]
pub(super) fn keyed(target: Value, index: Value) -> Option<(Record, Value)> {
    match index.is(Tag::Text) {
        true => Some((target.record_or_map()?, index)),
        false => Some((target.map()?, index.as_key())),
    }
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

    /// Joins a string and a string or a whole number. `None`, with nothing changed, for all else and at a limit.
    #[inline(never)]
    pub(super) fn try_concatenate(&mut self, left: Value, right: Value) -> Option<Value> {
        let (text, mut digits) = (left.text()?, itoa::Buffer::new());
        if right.is(Tag::Text) {
            return self.concatenate(left, right).ok();
        }
        let digits = digits.format(as_whole(right.float())?);
        (text.len() + digits.len() <= self.max_value_bytes()).then_some(())?;
        let (joined, copied) = self.heap.extend(text, End::Back, digits, digits.len());
        self.charge(copied / BYTES_COPIED_PER_STEP);
        Some(joined)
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

    /// The character of a plain string, if it has been made before.
    #[inline(always)]
    pub(super) fn known_character(&self, text: Text, unit: usize) -> Option<Value> {
        if !text.is_plain() {
            return None;
        }
        let known = *self.characters.get(usize::from(*text.as_bytes().get(unit)?))?;
        if known == Value::NIL { None } else { Some(known) }
    }

    pub(super) fn get_index(&mut self, target: Value, index: Value) -> Flow<Value> {
        let item = match (index.number(), target.list(), target.text()) {
            (Some(_), Some(list), _) => as_index(index).and_then(|index| list.get(index)),
            (Some(_), _, Some(text)) => as_index(index).filter(|&unit| unit < text.units()).map(|unit| {
                let known = text.is_plain().then(|| self.character(text.as_bytes()[unit]));
                known.unwrap_or_else(|| text.slice(&mut self.heap, unit..unit + 1, &mut self.bookmark))
            }),
            _ => {
                let chunk = target.chunk().filter(|_| index.number().is_some());
                let chunk = chunk.ok_or_else(|| self.cannot_index(target, index))?;
                as_index(index).and_then(|index| chunk.bytes().get(index).map(|&byte| f64::from(byte).into()))
            }
        };
        Ok(item.unwrap_or(Value::NIL))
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
            // Its handler leaves only a record that is too large.
            _ if keyed(target, index).is_some() => Err(Stop::OutOfMemory),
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

#[cfg(test)]
mod tests {
    use super::remainder_by_constant;

    #[test]
    fn a_remainder_by_a_constant_is_exact_on_both_sides_of_each_multiple() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let (divisor_bits, dividend_bits) = (random.u32(1..=31), random.u32(1..=52));
            let (divisor, near) = (random.u64(1..1 << divisor_bits), random.u64(..1 << dividend_bits));
            let multiple = near - near % divisor;
            for dividend in [multiple.saturating_sub(1), multiple, multiple + 1, near, (1 << 50) - 1] {
                let got =
                    remainder_by_constant((dividend as f64).into(), divisor as i32, 1.0 / divisor as f64);
                let expected = (dividend < 1 << 50).then_some((dividend % divisor) as f64);
                assert_eq!(got.map(f64::to_bits), expected.map(f64::to_bits), "{dividend} % {divisor}");
            }
        }
        for other in [-0.0, -3.0, 0.5, f64::INFINITY] {
            assert_eq!(remainder_by_constant(other.into(), 2, 0.5), None);
        }
    }
}
