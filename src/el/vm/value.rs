//! Values in eight bytes. A number is itself, and everything else hides in an unused NaN.
//!
//! Arithmetic on anything but two numbers therefore gives NaN, so the type test can come after it.

use super::heap::{Kind, Object};
use crate::el::builtin::Builtin;
use crate::event_loop::Task;

const TAG_SHIFT: u32 = 48;
/// Objects are aligned, which leaves three bits for whoever holds the pointer.
const LOW_BITS: u64 = 7;
const ADDRESS: u64 = (1 << TAG_SHIFT) - 1 - LOW_BITS;
/// Just above the NaN that x86-64 makes.
const SPECIAL: u64 = 0xFFF8_8000 << 32;
const FIRST_BUILTIN: u64 = SPECIAL + 0x100;
const FIRST_NATIVE: u64 = SPECIAL + 0x200;

/// The kinds of object that can be told apart without reading them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u16)]
pub(super) enum Tag {
    Closure = 0xFFF9,
    List,
    Text,
    /// A function that settles a promise. It points at the promise, or at a gate in front of it.
    Resolver,
    Other,
    /// Only these last two can have a `then`.
    Record,
    Promise,
}

/// Equal when their bits are, which is not the language's `==`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Value(u64);

impl Value {
    pub const NIL: Self = Self(SPECIAL);
    pub const FALSE: Self = Self(SPECIAL + 2);
    pub const TRUE: Self = Self(SPECIAL + 3);
    /// In a variable whose `let` has not run yet.
    pub const UNSET: Self = Self(SPECIAL + 4);

    #[inline(always)]
    pub fn object(tag: Tag, object: Object) -> Self {
        Self((tag as u64) << TAG_SHIFT | object.address())
    }

    /// Bits of the VM's own, which the collector takes for a number.
    #[inline(always)]
    pub fn raw(bits: u64) -> Self {
        debug_assert!(bits < SPECIAL, "{bits:#x} does not look like a number");
        Self(bits)
    }

    pub fn builtin(builtin: Builtin) -> Self {
        Self(FIRST_BUILTIN + builtin as u64)
    }

    pub fn native(index: usize) -> Self {
        Self(FIRST_NATIVE + index as u64)
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// NaN unless it is a number.
    #[inline(always)]
    pub fn float(self) -> f64 {
        f64::from_bits(self.0)
    }

    #[inline(always)]
    pub fn number(self) -> Option<f64> {
        (self.0 < SPECIAL).then(|| self.float())
    }

    pub fn boolean(self) -> Option<bool> {
        (self.0 | 1 == Self::TRUE.0).then_some(self == Self::TRUE)
    }

    pub fn as_builtin(self) -> Option<Builtin> {
        Builtin::ALL.get(usize::try_from(self.0.wrapping_sub(FIRST_BUILTIN)).ok()?).copied()
    }

    pub fn as_native(self) -> Option<usize> {
        (self.0 >= FIRST_NATIVE && !self.is_object()).then(|| (self.0 - FIRST_NATIVE) as usize)
    }

    #[inline(always)]
    pub fn is(self, tag: Tag) -> bool {
        self.0 >> TAG_SHIFT == tag as u64
    }

    #[inline(always)]
    pub fn is_below(self, tag: Tag) -> bool {
        self.0 >> TAG_SHIFT < tag as u64
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.0 >= (Tag::Closure as u64) << TAG_SHIFT
    }

    #[inline(always)]
    pub fn tagged(self, tag: Tag) -> Option<Object> {
        // Only a resolver and a job have low bits, so taking the tag off leaves the address.
        let address = self.0 ^ (tag as u64) << TAG_SHIFT;
        if address >> TAG_SHIFT == 0 { Some(Object::at(address)) } else { None }
    }

    /// For the kinds that share [`Tag::Other`].
    #[inline(always)]
    pub fn of_kind(self, kind: Kind) -> Option<Object> {
        self.tagged(Tag::Other).filter(|object| object.kind() == kind)
    }

    /// The object behind a value that is known to be one.
    #[inline(always)]
    pub fn pointee(self) -> Object {
        debug_assert!(self.is_object(), "{self:x?} is not an object");
        Object::at(self.0 & ADDRESS)
    }

    /// The same kind of value, for a copy of its object.
    pub fn pointing_at(self, object: Object) -> Self {
        Self(self.0 & !ADDRESS | object.address())
    }

    /// What an object's value says of it, apart from where it is.
    pub fn bits_without_address(self) -> u64 {
        self.0 & !ADDRESS
    }

    #[inline(always)]
    pub fn low_bits(self) -> u8 {
        (self.0 & LOW_BITS) as u8
    }

    #[inline(always)]
    pub fn with_low_bits(self, bits: u8) -> Self {
        Self(self.0 | u64::from(bits))
    }

    pub fn is_function(self) -> bool {
        self.is(Tag::Closure) || self.is(Tag::Resolver) || (self.0 >= FIRST_BUILTIN && !self.is_object())
    }

    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        match self.number() {
            Some(number) => number.abs() > 0.0,
            None if self.is(Tag::Text) => self.pointee().extra() > 0,
            None => self.0 >= Self::TRUE.0,
        }
    }

    /// What errors call it.
    pub fn kind_name(self) -> &'static str {
        match self {
            Self::NIL => "nil",
            Self::TRUE | Self::FALSE => "a boolean",
            _ if self.is_function() => "a function",
            _ if !self.is_object() => "a number",
            _ => match self.pointee().kind() {
                Kind::Text | Kind::TextView => "a string",
                Kind::List => "a list",
                Kind::Map => "a map",
                Kind::Promise => "a promise",
                Kind::Timer => "a timer",
                Kind::Immediate => "an immediate",
                Kind::Server => "a server",
                Kind::Socket => "a socket",
                Kind::Bytes => "a chunk",
                _ if self.error().is_some() => "an error",
                _ => "a record",
            },
        }
    }
}

impl From<f64> for Value {
    /// Arithmetic on numbers only ever makes NaNs with no payload, which are numbers here too.
    #[inline(always)]
    fn from(number: f64) -> Self {
        Self::raw(number.to_bits())
    }
}

impl From<usize> for Value {
    #[inline(always)]
    fn from(count: usize) -> Self {
        Self::from(count as i64 as f64)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self(Self::FALSE.0 + u64::from(value))
    }
}

impl From<Task> for Value {
    #[inline(always)]
    fn from(task: Task) -> Self {
        Self(task.0)
    }
}

impl From<Value> for Task {
    #[inline(always)]
    fn from(value: Value) -> Self {
        Self(value.0)
    }
}
