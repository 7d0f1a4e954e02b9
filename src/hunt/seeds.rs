//! Seeds for `Math.random`. `steer/script/chance.js` gives their lowest bits a meaning.

/// They say whether one draw is low, high or close to the one before, and which draw that is.
const BIAS_BITS: u32 = 2;
const DRAW_BITS: u32 = 3;
/// How many ways there are to make one draw unlucky.
const UNLUCKY_WAYS: u32 = 3 << DRAW_BITS;

/// One with no unlucky draw.
pub(super) fn plain() -> u32 {
    fastrand::u32(..) << (BIAS_BITS + DRAW_BITS)
}

/// The first ways are for a test's first draw, the next for its second, and so on.
pub(super) fn unlucky(way: u32) -> u32 {
    plain() | (way % UNLUCKY_WAYS / 3) << BIAS_BITS | (1 + way % 3)
}
