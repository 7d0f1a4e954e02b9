//! Powers and logarithms that come out the same on every machine, and on every Node.
//!
//! The system's and V8's differ in the last digit, and V8's `pow` also between versions. These use only
//! `+`, `-`, `*` and `/`, on pairs of floats, and `convert/powers.js` does the same operations in the same
//! order. The error before the final rounding is below 2^-62, so a result that a float can hold is exact.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, SQRT_2};
use std::ops::{Add, Div, Mul};

/// The sum of a float and a far smaller one.
#[derive(Clone, Copy)]
struct Wide(f64, f64);

const ONE: Wide = Wide(1.0, 0.0);
const WIDE_LN_2: Wide = Wide(LN_2, 2.319_046_813_846_299_6e-17);
/// Beyond this, either way, a power of e is infinite or zero.
const LARGEST_EXPONENT: f64 = 750.0;

pub(super) fn exp(exponent: f64) -> f64 {
    if exponent.abs() < LARGEST_EXPONENT { wide_exp(Wide(exponent, 0.0)) } else { exponent.exp() }
}

/// With no base, the natural one.
pub(super) fn logarithm(number: f64, base: Option<f64>) -> f64 {
    if !(number > 0.0 && number.is_finite()) {
        return number.ln();
    }
    base.map_or_else(|| wide_ln(number), |base| wide_ln(number) / wide_ln(base)).0
}

pub(super) fn pow(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        return base * base;
    }
    // JavaScript has no answer here, where C has 1.
    if base.abs() == 1.0 && !exponent.is_finite() {
        return f64::NAN;
    }
    let is_undefined = base < 0.0 && exponent.fract() != 0.0;
    if base == 0.0 || base.abs() == 1.0 || !base.is_finite() || !exponent.is_finite() || is_undefined {
        return base.powf(exponent);
    }
    let ln = wide_ln(base.abs());
    let rough = ln.0 * exponent;
    let size = if rough.abs() < LARGEST_EXPONENT { wide_exp(ln * Wide(exponent, 0.0)) } else { rough.exp() };
    if base < 0.0 && exponent % 2.0 != 0.0 { -size } else { size }
}

/// Takes out a power of two, and sums the series of `2 atanh((x - 1) / (x + 1))` for the rest.
fn wide_ln(mut rest: f64) -> Wide {
    let mut twos = 0.0;
    while rest >= SQRT_2 {
        (rest, twos) = (rest / 2.0, twos + 1.0);
    }
    while rest < FRAC_1_SQRT_2 {
        (rest, twos) = (rest * 2.0, twos - 1.0);
    }
    let ratio = Wide(rest - 1.0, 0.0) / (Wide(rest, 0.0) + ONE);
    let square = ratio * ratio;
    let odd = |term: u8| f64::from(2 * term + 1);
    let tail = (4..15).rev().fold(0.0, |sum, term| sum * square.0 + 1.0 / odd(term));
    let sum = (0..4).rev().fold(Wide(tail, 0.0), |sum, term| sum * square + ONE / Wide(odd(term), 0.0));
    WIDE_LN_2 * Wide(twos, 0.0) + sum * (ratio + ratio)
}

/// Takes out a power of two, and sums the Taylor series for the rest.
fn wide_exp(exponent: Wide) -> f64 {
    let twos = (exponent.0 / LN_2 + 0.5).floor();
    let rest = exponent + WIDE_LN_2 * Wide(-twos, 0.0);
    let tail = (6..19).rev().fold(1.0, |sum, term| sum * rest.0 / f64::from(term) + 1.0);
    let sum = (1..6).rev().fold(Wide(tail, 0.0), |sum, term| sum * rest / Wide(term.into(), 0.0) + ONE);
    // The whole power may be too large or too small for a float.
    let half = (twos / 2.0).floor();
    let two_to_the = |power: f64| f64::from_bits(((power + 1023.0) as u64) << 52);
    sum.0 * two_to_the(half) * two_to_the(twos - half)
}

impl Wide {
    fn balanced(large: f64, small: f64) -> Self {
        let sum = large + small;
        Self(sum, small - (sum - large))
    }

    /// Two floats of 26 bits each, whose products are exact.
    fn halves(number: f64) -> (f64, f64) {
        let scaled = number * 134_217_729.0;
        let high = scaled - (scaled - number);
        (high, number - high)
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = self.0 + other.0;
        let taken = sum - self.0;
        Self::balanced(sum, self.0 - (sum - taken) + (other.0 - taken) + self.1 + other.1)
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (product, (a, b), (c, d)) = (self.0 * other.0, Self::halves(self.0), Self::halves(other.0));
        let lost = a * c - product + a * d + b * c + b * d;
        Self::balanced(product, lost + self.0 * other.1 + self.1 * other.0)
    }
}

impl Div for Wide {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let quotient = self.0 / other.0;
        Self::balanced(quotient, (self + other * Self(-quotient, 0.0)).0 / other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_that_a_float_can_hold_is_exact() {
        for base in 2..200_u64 {
            let powers = (0..).map_while(|exponent| Some((exponent, base.checked_pow(exponent)?)));
            for (exponent, power) in powers.take_while(|&(_, power)| power < 1 << 53) {
                assert_eq!(pow(base as f64, exponent.into()), power as f64, "{base}^{exponent}");
            }
            assert_eq!(pow((base * base) as f64, 0.5), base as f64);
        }
        for exponent in -1022..1024 {
            let power = f64::from_bits(((exponent + 1023) as u64) << 52);
            assert_eq!((pow(2.0, exponent.into()), logarithm(power, Some(2.0))), (power, exponent.into()));
        }
        assert_eq!((pow(2.0, -1074.0), logarithm(1000.0, Some(10.0)), exp(0.0)), (5e-324, 3.0, 1.0));
    }

    #[test]
    fn results_are_next_to_those_of_the_system() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let (any, small) = (f64::from_bits(rng.u64(..f64::INFINITY.to_bits())), 40.0 * rng.f64());
            let exponent = 400.0 * (rng.f64() - 0.5);
            for (own, system) in [
                (logarithm(any, None), any.ln()),
                (logarithm(small, None), small.ln()),
                (exp(4.0 * exponent), (4.0 * exponent).exp()),
                (pow(small, exponent), small.powf(exponent)),
            ] {
                assert!(own.to_bits().abs_diff(system.to_bits()) <= 1, "{own:e}, not {system:e}");
            }
        }
    }
}
