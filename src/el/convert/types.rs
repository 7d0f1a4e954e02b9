//! What is known of a value: the kinds that it may have.

use std::ops::BitOr;

/// A set of kinds. The empty set is the type of a value that is never made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Type {
    kinds: u16,
    /// The kinds that a list held when it was made.
    items: u16,
}

impl Type {
    pub const NEVER: Self = Self { kinds: 0, items: 0 };
    pub const ANY: Self = Self { kinds: !0, items: !0 };
    pub const NIL: Self = Self::kind(0);
    pub const BOOLEAN: Self = Self::kind(1);
    pub const NUMBER: Self = Self::kind(2);
    pub const STRING: Self = Self::kind(3);
    pub const LIST: Self = Self { items: !0, ..Self::kind(4) };
    pub const RECORD: Self = Self::kind(5);
    /// A record that came from `deferred()`.
    pub const DEFERRED: Self = Self::kind(6);
    pub const ERROR: Self = Self::kind(7);
    pub const FUNCTION: Self = Self::kind(8);
    pub const PROMISE: Self = Self::kind(9);
    pub const TIMER: Self = Self::kind(10);
    pub const IMMEDIATE: Self = Self::kind(11);
    /// A server or a socket.
    pub const STREAM: Self = Self::kind(12);
    pub const MAP: Self = Self::kind(13);
    pub const CHUNK: Self = Self::kind(14);

    /// What JavaScript turns into the same text as `.el` does.
    pub const PRINTABLE: Self = Self::STRING.or(Self::NUMBER).or(Self::BOOLEAN);
    pub const PRIMITIVE: Self = Self::PRINTABLE.or(Self::NIL);
    pub const PLAIN_OBJECT: Self = Self::RECORD.or(Self::DEFERRED);

    const fn kind(bit: u8) -> Self {
        Self { kinds: 1 << bit, items: 0 }
    }

    const fn or(self, other: Self) -> Self {
        Self { kinds: self.kinds | other.kinds, items: self.items | other.items }
    }

    pub fn list_of(items: Self) -> Self {
        Self { items: items.kinds, ..Self::LIST }
    }

    pub fn first_items(self) -> Self {
        Self { kinds: self.items, items: if self.items & Self::LIST.kinds == 0 { 0 } else { !0 } }
    }

    /// Whether the value is sure to have one of those kinds.
    pub fn is(self, wanted: Self) -> bool {
        self.kinds & !wanted.kinds == 0
    }

    pub fn may_be(self, other: Self) -> bool {
        self.kinds & other.kinds != 0
    }

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NEVER }
    }
}

impl BitOr for Type {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}
