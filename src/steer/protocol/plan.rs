//! A schedule of a steered run: by how much each choice departs from the calm one, and its token.
//!
//! Version 1 is `s1`, which is calm, and then any of these parts:
//!
//! - `-r7` takes the random delays of seed 7.
//! - `-x7.3.50.100.9000` takes those of seed 7 for the kinds in mask 3: 50 in 1,000 of their choices get from
//!   100 to 9,000 microseconds.
//! - `-w4.0.3000` delays one choice, by the letter of its kind and its two numbers, for 3,000 microseconds.
//! - `-n1f` says that the delays after it are for the loop of that name, in hexadecimal. The first is 0.
//!
//! Version 2 is `s2`, and names each choice within its test. It has these parts:
//!
//! - `-r7` gives `Math.random` the seed 7.
//! - `-n1f` says that the delays after it are for the test, the suite or the process of that name.
//! - `-w5ac3.4.0.3000` is as above, but starts with the call site, in hexadecimal. Its numbers say which resource
//!   of that site it is about, and which of that one's jobs or events. A stall at a timer has 0 for before the timer
//!   is set, and 1 for after.
//!
//! In both, `-a1830297599000` starts the run at that date, in milliseconds since 1970.

use alloc::borrow::ToOwned;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;
use core::str::FromStr;

use super::mix;
use super::note::Origin;
use super::timing::scatter_of_seed;

/// From 1980 to 2199, in milliseconds. A deadline at an earlier date could be taken for one of the monotonic clock.
pub const DATES: Range<u64> = 315_532_800_000..7_258_118_400_000;

/// What a choice is about, and what its two numbers count in version 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// How long a pool job waits before it takes effect. Jobs count as they are submitted.
    JobWaits,
    /// How long it then takes until the loop can hear of it.
    JobTakes,
    /// How late the loop hears of a socket, a pipe or a signal: which one, and which of its events.
    Ready,
    /// A stall at a reading of the loop's clock. The first number counts the timers that have been set,
    /// which other delays hardly change, and the second the places in libuv since then.
    Stall,
    /// A stall just after a job is submitted.
    StallAtSubmit,
    /// A stall before a reading of the wall clock, numbered like `Stall`.
    StallAtDate,
    /// A sleep ends as soon as its last millisecond begins. It is numbered like `Stall`, and has no length.
    EarlyTimer,
    /// A stall before the loop takes up what another loop of its process has sent. Those times are counted.
    Message,
    /// At one of the user's readings, the date is set to this many milliseconds after that of the plan.
    Date,
    /// A read of a TCP socket brings no more than this many bytes.
    ShortRead,
    /// A socket or a pipe takes no more than this many bytes at once.
    ShortWrite,
}

impl Kind {
    pub const ALL: [Self; 11] = [
        Self::JobWaits,
        Self::JobTakes,
        Self::Ready,
        Self::Stall,
        Self::StallAtSubmit,
        Self::StallAtDate,
        Self::EarlyTimer,
        Self::Message,
        Self::Date,
        Self::ShortRead,
        Self::ShortWrite,
    ];

    fn letter(self) -> &'static str {
        ["w", "t", "i", "s", "j", "d", "e", "m", "c", "p", "b"][self as usize]
    }

    /// Whether its number is a time that passes.
    pub fn has_length(self) -> bool {
        !matches!(self, Self::EarlyTimer | Self::Date) && !self.makes_pieces()
    }

    pub fn makes_pieces(self) -> bool {
        matches!(self, Self::ShortRead | Self::ShortWrite)
    }

    pub const fn bit(self) -> u32 {
        1 << self as u32
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Choice {
    /// Which job, descriptor, timer or message it is about. In version 1 the scope is a loop, and there is no site.
    pub origin: Origin,
    pub kind: Kind,
    /// Which event of that descriptor, or which place since that timer.
    pub step: u32,
}

/// Delays are in microseconds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Plan {
    /// Version 2.
    pub is_by_test: bool,
    pub random: Option<Random>,
    /// For `Math.random`, which is left alone if there is none.
    pub seed: Option<u32>,
    /// As the run starts, in milliseconds since 1970. With none, it is the real one.
    pub date: Option<u64>,
    pub delays: BTreeMap<Choice, u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Random {
    Seed(u64),
    Scattered(u64, Scatter),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scatter {
    /// A mask of [`Kind::bit`].
    pub kinds: u32,
    pub in_a_thousand: u32,
    pub shortest: u32,
    pub longest: u32,
}

impl Plan {
    pub fn by_test(delays: impl IntoIterator<Item = (Choice, u32)>) -> Self {
        Self { is_by_test: true, delays: delays.into_iter().collect(), ..Self::default() }
    }

    pub fn delay(&self, choice: Choice) -> u32 {
        self.delays.get(&choice).copied().unwrap_or_else(|| match self.random {
            None => 0,
            Some(Random::Scattered(seed, scatter)) => scatter.delay(seed, choice),
            Some(Random::Seed(seed)) => scatter_of_seed(seed, choice).delay(seed, choice),
        })
    }
}

impl Scatter {
    /// Depends on nothing but the name of the choice, so one delay does not change the others.
    fn delay(self, seed: u64, Choice { origin, kind, step }: Choice) -> u32 {
        let hash = mix([seed, origin.scope.into(), kind as u64, origin.number.into(), step.into()]);
        if self.kinds & kind.bit() == 0 || hash % 1000 >= self.in_a_thousand.into() {
            return 0;
        }
        // Short delays are the likelier ones.
        let (share, spread) = (hash >> 48, u64::from(self.longest.saturating_sub(self.shortest)));
        if kind == Kind::EarlyTimer { 1 } else { self.shortest + ((spread * share * share) >> 32) as u32 }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.is_by_test { "s2" } else { "s1" })?;
        match self.random {
            None => {}
            Some(Random::Seed(seed)) => write!(formatter, "-r{seed}")?,
            Some(Random::Scattered(seed, Scatter { kinds, in_a_thousand, shortest, longest })) => {
                write!(formatter, "-x{seed}.{kinds}.{in_a_thousand}.{shortest}.{longest}")?;
            }
        }
        self.seed.iter().try_for_each(|seed| write!(formatter, "-r{seed}"))?;
        self.date.iter().try_for_each(|date| write!(formatter, "-a{date}"))?;
        let mut current = 0;
        for (&Choice { origin: Origin { scope, site, number }, kind, step }, delay) in &self.delays {
            if core::mem::replace(&mut current, scope) != scope {
                write!(formatter, "-n{scope:x}")?;
            }
            let site = if self.is_by_test { format!("{site:x}.") } else { String::new() };
            write!(formatter, "-{}{site}{number}.{step}.{delay}", kind.letter())?;
        }
        Ok(())
    }
}

impl FromStr for Plan {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.trim().split('-');
        let first = parts.next().and_then(|first| first.split_at_checked(1));
        match first.and_then(|(letter, version)| Some((letter, version.parse::<u32>().ok()?))) {
            Some(("s", version @ (1 | 2))) => parse(parts, version == 2),
            Some(("s", version)) => {
                return Err(format!("this evloop reads tokens of versions 1 and 2, not {version}"));
            }
            Some(("v", _)) => {
                return Err("that token is from `evloop explore`: give it to `evloop run`".to_owned());
            }
            _ => None,
        }
        .ok_or_else(|| "that is not a schedule token: copy one whole from `evloop hunt`".to_owned())
    }
}

fn parse<'a>(parts: impl Iterator<Item = &'a str>, is_by_test: bool) -> Option<Plan> {
    let (mut plan, mut scope) = (Plan { is_by_test, ..Plan::default() }, 0);
    let numbers =
        |text: &str| text.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>();
    for part in parts {
        match part.split_at_checked(1)? {
            ("n", name) => scope = u32::from_str_radix(name, 16).ok()?,
            ("a", date) => plan.date = Some(date.parse().ok().filter(|date| DATES.contains(date))?),
            ("r", seed) if is_by_test => plan.seed = Some(seed.parse().ok()?),
            ("r", seed) => plan.random = Some(Random::Seed(seed.parse().ok()?)),
            ("x", rest) if !is_by_test => {
                let (seed, rest) = rest.split_once('.')?;
                let [kinds, in_a_thousand, shortest, longest] = numbers(rest)?[..] else { return None };
                let scatter = Scatter { kinds, in_a_thousand, shortest, longest };
                plan.random = Some(Random::Scattered(seed.parse().ok()?, scatter));
            }
            (letter, rest) => {
                let kind = Kind::ALL.into_iter().find(|kind| kind.letter() == letter)?;
                let (site, rest) = if is_by_test { rest.split_once('.')? } else { ("0", rest) };
                let [number, step, delay] = numbers(rest)?[..] else { return None };
                let origin = Origin { scope, site: u32::from_str_radix(site, 16).ok()?, number };
                plan.delays.insert(Choice { origin, kind, step }, delay);
            }
        }
    }
    Some(plan)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(number: u32) -> Choice {
        Choice { origin: Origin { number, ..Origin::default() }, kind: Kind::JobWaits, step: 0 }
    }

    #[test]
    fn a_token_is_written_as_it_is_read() {
        for token in [
            "s1",
            "s1-r7",
            "s1-x7.3.50.100.9000",
            "s1-e2.1.1-w4.0.3000-n1f-i0.2.40",
            "s2",
            "s2-n1f-w5ac3.4.0.3000",
            "s2-r7-a1830297599000-n1f-c5.0.0.999-p6.0.0.16384-b6.1.0.131072",
        ] {
            assert_eq!(token.parse::<Plan>().unwrap().to_string(), token);
        }
        for token in [
            "",
            "s",
            "s1-",
            "s1-w4.0",
            "s1-q1.1.1",
            "s1-é",
            "s1-w1.1.4294967296",
            "s1-x1.2",
            "s2-r4294967296",
            "s2-a1",
            "s2-w4.0.3000",
        ] {
            assert!(token.parse::<Plan>().unwrap_err().contains("not a schedule token"), "{token}");
        }
        assert!("s3".parse::<Plan>().unwrap_err().contains("versions 1 and 2, not 3"));
    }

    #[test]
    fn scattered_delays_keep_to_their_kinds_share_and_bounds() {
        let plan: Plan = "s1-x7.1.250.100.9000".parse().unwrap();
        let delays: Vec<u32> = (0..4000).map(|number| plan.delay(job(number))).filter(|&us| us > 0).collect();
        assert!((900..1100).contains(&delays.len()) && delays.iter().all(|us| (100..=9000).contains(us)));
        assert!((0..4000).all(|number| plan.delay(Choice { kind: Kind::Stall, ..job(number) }) == 0));
    }
}
