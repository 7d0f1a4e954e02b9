//! Strings: UTF-8 inside, but measured and indexed in UTF-16 units as JavaScript's are.
//!
//! A long string that is added to becomes a view of part of a buffer, which later additions fill
//! outwards. So building a string piece by piece takes linear time, at either end or at both.

use std::cmp::Ordering;
use std::hash::Hasher;
use std::ops::{Deref, Range};

use rustc_hash::FxHasher;

use super::heap::{Heap, Kind, Object};
use super::value::{Tag, Value};

/// Above its 32 bits stands the hash, once that is known.
const UNITS: usize = 0;
const BUFFER: usize = 1;
/// Where in its buffer a view starts.
const START: usize = 2;
/// Below this, copying is cheaper than a view.
const LONG: usize = 64;
const WORD: usize = size_of::<Value>();
/// The most spare bytes at one end of a buffer. A place in it has 32 bits.
const MOST_ROOM: usize = 1 << 29;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Front,
    Back,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Text(Object);

impl Value {
    #[inline]
    pub(super) fn text(self) -> Option<Text> {
        self.tagged(Tag::Text).map(Text)
    }

    pub(super) fn chunk(self) -> Option<Object> {
        self.of_kind(Kind::Bytes)
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.0.text()
    }
}

/// The last place looked up in a string that is not ASCII, so that walking through it is linear.
#[derive(Debug, Default)]
pub(super) struct Bookmark {
    address: u64,
    unit: usize,
    byte: usize,
}

impl Text {
    #[inline]
    pub fn units(self) -> usize {
        self.0.get(UNITS).bits() as u32 as usize
    }

    /// Of 31 bits, and never 0.
    #[inline]
    pub fn hash(self) -> u32 {
        let kept = self.0.get(UNITS).bits();
        if kept >> 32 != 0 {
            return (kept >> 32) as u32;
        }
        let mut hasher = FxHasher::default();
        hasher.write(self.as_bytes());
        let hash = (hasher.finish() as u32 >> 1).max(1);
        self.0.init(UNITS, Value::raw(u64::from(hash) << 32 | kept));
        hash
    }

    /// Whether two are equal, if that takes no call. A string that is not a view has zeros to the end of its last slot.
    #[inline(always)]
    pub fn try_equals(self, other: Self) -> Option<bool> {
        let bytes = self.0.extra() as usize;
        if bytes != other.0.extra() as usize {
            return Some(false);
        }
        match bytes.div_ceil(WORD) {
            1 => Some(self.0.get(1) == other.0.get(1)),
            2 => Some(self.0.get(1) == other.0.get(1) && self.0.get(2) == other.0.get(2)),
            _ => None,
        }
    }

    #[inline]
    pub fn equals(self, other: Self) -> bool {
        self.try_equals(other).unwrap_or_else(|| *self == *other)
    }

    #[inline]
    pub fn is_plain(self) -> bool {
        self.units() == self.0.extra() as usize
    }

    /// The bytes that are free beyond one end. `None` unless it is a view that nothing has been added to there.
    fn room(self, end: End) -> Option<usize> {
        let buffer = (self.0.kind() == Kind::TextView).then(|| self.0.get(BUFFER).pointee())?;
        let (start, written) = (self.start(), buffer.written());
        match end {
            End::Front => (start == written.start).then_some(start),
            End::Back => (start + self.len() == written.end).then(|| buffer.byte_capacity() - written.end),
        }
    }

    fn start(self) -> usize {
        self.0.get(START).bits() as usize
    }

    pub fn compare(self, other: Self) -> Ordering {
        if self.is_plain() || other.is_plain() {
            (*self).cmp(&other)
        } else {
            self.encode_utf16().cmp(other.encode_utf16())
        }
    }

    /// The byte at which the character that holds `unit` starts, and whether `unit` is its second half.
    fn locate(self, unit: usize, mark: &mut Bookmark) -> (usize, bool) {
        if mark.address != self.0.address() || unit < mark.unit / 2 {
            *mark = Bookmark { address: self.0.address(), unit: 0, byte: 0 };
        }
        let mut before = self[..mark.byte].chars();
        while mark.unit > unit
            && let Some(character) = before.next_back()
        {
            (mark.unit, mark.byte) = (mark.unit - character.len_utf16(), mark.byte - character.len_utf8());
        }
        for character in self[mark.byte..].chars() {
            if mark.unit + character.len_utf16() > unit {
                break;
            }
            (mark.unit, mark.byte) = (mark.unit + character.len_utf16(), mark.byte + character.len_utf8());
        }
        (mark.byte, mark.unit < unit)
    }

    /// The unit at which `part` is first found, from the unit `from` on.
    pub fn find_from(self, part: &str, from: usize, mark: &mut Bookmark) -> Option<usize> {
        if part.is_empty() {
            return Some(from);
        }
        let (byte, is_inside) = if self.is_plain() { (from, false) } else { self.locate(from, mark) };
        let rest = &self[byte + 4 * usize::from(is_inside)..];
        rest.find(part).map(|found| from + usize::from(is_inside) + count_units(&rest[..found]))
    }

    pub fn slice(self, heap: &mut Heap, units: Range<usize>, mark: &mut Bookmark) -> Value {
        if units.is_empty() || self.is_plain() {
            return heap.text(self.get(units).unwrap_or(""));
        }
        let ((start, starts_inside), (end, ends_inside)) =
            (self.locate(units.start, mark), self.locate(units.end, mark));
        let half = |cut: bool| if cut { "\u{fffd}" } else { "" };
        let whole = &self[start + 4 * usize::from(starts_inside)..end];
        heap.join_texts(&[half(starts_inside), whole, half(ends_inside)], units.len())
    }
}

#[inline]
pub(super) fn count_units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

impl Heap {
    pub(super) fn text(&mut self, text: &str) -> Value {
        self.join_texts(&[text], count_units(text))
    }

    /// A chunk, as a socket gives it.
    pub(super) fn bytes(&mut self, bytes: &[u8]) -> Value {
        let object = self.allocate(Kind::Bytes, 0, 0, 1 + bytes.len().div_ceil(size_of::<Value>()));
        object.append_bytes(bytes);
        Value::object(Tag::Other, object)
    }

    #[inline(always)]
    fn join_texts(&mut self, parts: &[&str], units: usize) -> Value {
        let bytes = parts.iter().map(|part| part.len()).sum::<usize>();
        let object = self.allocate(Kind::Text, 0, 0, 1 + bytes.div_ceil(WORD));
        object.init(bytes.div_ceil(WORD), Value::raw(0));
        object.init(UNITS, Value::raw(units as u64));
        parts.iter().for_each(|part| object.append_text(part));
        Value::object(Tag::Text, object)
    }

    /// Gives `text` with `piece` at one end, and how many bytes that has copied.
    #[inline(always)]
    pub(super) fn extend(&mut self, text: Text, end: End, piece: &str, piece_units: usize) -> (Value, usize) {
        let (bytes, units) = (text.len() + piece.len(), text.units() + piece_units);
        let parts = if end == End::Front { [piece, &text] } else { [&text, piece] };
        if text.len() < LONG {
            return (self.join_texts(&parts, units), bytes);
        }
        self.extend_long(text, end, piece, units)
    }

    #[inline(never)]
    fn extend_long(&mut self, text: Text, end: End, piece: &str, units: usize) -> (Value, usize) {
        let bytes = text.len() + piece.len();
        let parts = if end == End::Front { [piece, &text] } else { [&text, piece] };
        let (buffer, start, copied) = if text.room(end).is_some_and(|room| piece.len() <= room) {
            let buffer = text.0.get(BUFFER).pointee();
            if end == End::Front {
                buffer.prepend_text(piece);
                (buffer, text.start() - piece.len(), piece.len())
            } else {
                buffer.append_text(piece);
                (buffer, text.start(), piece.len())
            }
        } else {
            // Only a string that keeps growing gets room, and it keeps what it has at its other end.
            let [front, back] = [End::Front, End::Back].map(|side| match (text.room(end), text.room(side)) {
                (Some(_), _) if side == end => MOST_ROOM.min(bytes / 2),
                (Some(_), Some(room)) => room,
                _ => 0,
            });
            let slots = 1 + (front + bytes + back).div_ceil(size_of::<Value>());
            let buffer = self.allocate(Kind::TextBuffer, 0, front as u32, slots);
            buffer.init(0, Value::raw(front as u64));
            parts.iter().for_each(|part| buffer.append_text(part));
            (buffer, front, bytes)
        };
        let slots = [Value::raw(units as u64), Value::object(Tag::Other, buffer), Value::raw(start as u64)];
        (Value::object(Tag::Text, self.create(Kind::TextView, 0, bytes as u32, slots)), copied)
    }
}

/// JavaScript's `text.trim()`.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}')
}

/// JavaScript's `Number(text)`.
pub(super) fn to_number(text: &str) -> f64 {
    let text = trim(text);
    let radix = match text.get(..2) {
        Some("0x" | "0X") => 16,
        Some("0o" | "0O") => 8,
        Some("0b" | "0B") => 2,
        _ if text.is_empty() => return 0.0,
        _ => {
            let digits = text.trim_start_matches(['+', '-']);
            let is_numeral =
                digits == "Infinity" || digits.starts_with(|c: char| c.is_ascii_digit() || c == '.');
            return text.parse().ok().filter(|_| is_numeral).unwrap_or(f64::NAN);
        }
    };
    let digits = &text[2..];
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return f64::NAN;
    }
    let rounding_each_step = || {
        let digits = digits.chars().filter_map(|digit| digit.to_digit(radix));
        digits.fold(0.0, |number, digit| number * f64::from(radix) + f64::from(digit))
    };
    u128::from_str_radix(digits, radix).map_or_else(|_| rounding_each_step(), |number| number as f64)
}
