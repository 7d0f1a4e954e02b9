//! What the loop answers to an operation. Each operation has one kind of answer, and to take it for another is a bug.

use super::{ImmediateId, Reply, SystemError, TimerId};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Answer {
    Nothing,
    Timer(TimerId),
    Immediate(ImmediateId),
    Flag(bool),
    Float(FloatBits),
    Count(Result<usize, Box<SystemError>>),
    Reply(Box<Result<Reply, SystemError>>),
}

/// A float that can be compared and hashed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FloatBits(u64);

impl Answer {
    pub fn of_float(number: f64) -> Self {
        Self::Float(FloatBits(number.to_bits()))
    }

    pub fn is_same_kind(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    #[inline(always)]
    pub fn timer(self) -> TimerId {
        if let Self::Timer(id) = self { self.forget_for(id) } else { self.mistaken_for("a timer") }
    }

    #[inline(always)]
    pub fn immediate(self) -> ImmediateId {
        if let Self::Immediate(id) = self { self.forget_for(id) } else { self.mistaken_for("an immediate") }
    }

    #[inline(always)]
    pub fn flag(self) -> bool {
        if let Self::Flag(flag) = self { self.forget_for(flag) } else { self.mistaken_for("a flag") }
    }

    pub fn float(self) -> f64 {
        if let Self::Float(FloatBits(bits)) = self {
            f64::from_bits(bits)
        } else {
            self.mistaken_for("a float")
        }
    }

    pub fn count(self) -> Result<usize, SystemError> {
        if let Self::Count(count) = self {
            count.map_err(|error| *error)
        } else {
            self.mistaken_for("a count")
        }
    }

    pub fn reply(self) -> Result<Reply, SystemError> {
        if let Self::Reply(reply) = self { *reply } else { self.mistaken_for("a reply") }
    }

    /// For an answer that owns nothing, since dropping it would be a call.
    #[inline(always)]
    fn forget_for<T>(self, contents: T) -> T {
        std::mem::forget(self);
        contents
    }

    #[cold]
    #[inline(never)]
    fn mistaken_for(self, wanted: &str) -> ! {
        unreachable!("the loop answered {self:?}, which is not {wanted}")
    }
}
