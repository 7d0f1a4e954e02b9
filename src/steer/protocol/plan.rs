//! A schedule of a steered run: by how much each choice departs from the calm one, and its token.
//!
//! Version 1 is `s1`, which is calm, and then any of these parts:
//!
//! - `-r7` takes the random delays of seed 7.
//! - `-x7.3.50.100.9000` takes those of seed 7 for the kinds in mask 3: 50 in 1,000 of their choices get from
//!   100 to 9,000 microseconds.
//! - `-w4.0.3000` delays one choice, by the letter of its kind and its two numbers, for 3,000 microseconds.
//! - `-n1f` says that the delays after it are for the loop of that name, in hexadecimal. The first is 0.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use super::mix;

/// What a choice is about, and what its two numbers count.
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
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::JobWaits,
        Self::JobTakes,
        Self::Ready,
        Self::Stall,
        Self::StallAtSubmit,
        Self::StallAtDate,
        Self::EarlyTimer,
    ];

    fn letter(self) -> &'static str {
        ["w", "t", "i", "s", "j", "d", "e"][self as usize]
    }

    pub const fn bit(self) -> u32 {
        1 << self as u32
    }

    /// Those in a mask of [`Self::bit`].
    pub fn all_in(mask: u32) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |kind| mask & kind.bit() != 0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Choice {
    /// The name of the loop.
    pub thread: u32,
    pub kind: Kind,
    pub major: u32,
    pub minor: u32,
}

/// Delays are in microseconds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Plan {
    pub random: Option<Random>,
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

/// A seed is rough only with the first few choices of a kind, so that a snippet takes all its orders and a
/// suite still keeps within its timeouts.
const FIRST_FEW: u32 = 24;

impl Plan {
    /// A mask of the kinds of choice that it delays by name.
    pub fn kinds(&self) -> u32 {
        self.delays.keys().fold(0, |kinds, choice| kinds | choice.kind.bit())
    }

    pub fn delay(&self, choice: Choice) -> u32 {
        self.delays.get(&choice).copied().unwrap_or_else(|| match self.random {
            None => 0,
            Some(Random::Scattered(seed, scatter)) => scatter.delay(seed, choice),
            Some(Random::Seed(seed)) => Scatter::of_seed(seed, choice).delay(seed, choice),
        })
    }
}

impl Scatter {
    fn of_seed(seed: u64, choice: Choice) -> Self {
        let is_first = choice.major < FIRST_FEW && choice.minor < FIRST_FEW;
        // Each seed has one of three tempers. Between them they reached the most orders of generated programs.
        let pick = |options: [u32; 3]| options[(seed % 3) as usize];
        let (in_a_thousand, shortest, longest) = match (choice.kind, is_first) {
            (Kind::JobWaits | Kind::JobTakes | Kind::Ready, true) => {
                (pick([60, 250, 800]), pick([1000, 100, 60]), pick([4000, 9000, 9000]))
            }
            (Kind::JobWaits | Kind::JobTakes | Kind::Ready, false) => (150, 20, 1000),
            (Kind::Stall, true) if choice.minor == 0 => (pick([350, 350, 250]), pick([700, 50, 50]), 5000),
            (Kind::Stall | Kind::StallAtSubmit, true) => {
                (pick([110, 150, 350]), 70, pick([5000, 2800, 3400]))
            }
            (Kind::Stall | Kind::StallAtSubmit, false) => (20, 20, 1000),
            (Kind::EarlyTimer, true) => (pick([300, 0, 0]), 1, 1),
            (Kind::EarlyTimer | Kind::StallAtDate, _) => (0, 0, 0),
        };
        Self { kinds: u32::MAX, in_a_thousand, shortest, longest }
    }

    /// Depends on nothing but the name of the choice, so one delay does not change the others.
    fn delay(self, seed: u64, Choice { thread, kind, major, minor }: Choice) -> u32 {
        let hash = mix([seed, thread.into(), kind as u64, major.into(), minor.into()]);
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
        formatter.write_str("s1")?;
        match self.random {
            None => {}
            Some(Random::Seed(seed)) => write!(formatter, "-r{seed}")?,
            Some(Random::Scattered(seed, Scatter { kinds, in_a_thousand, shortest, longest })) => {
                write!(formatter, "-x{seed}.{kinds}.{in_a_thousand}.{shortest}.{longest}")?;
            }
        }
        let mut current = 0;
        for (&Choice { thread, kind, major, minor }, delay) in &self.delays {
            if std::mem::replace(&mut current, thread) != thread {
                write!(formatter, "-n{thread:x}")?;
            }
            write!(formatter, "-{}{major}.{minor}.{delay}", kind.letter())?;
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
            Some(("s", 1)) => parse_version_1(parts),
            Some(("s", version)) => {
                return Err(format!("this evloop reads tokens of version 1, not {version}"));
            }
            Some(("v", _)) => {
                return Err("that token is from `evloop explore`: give it to `evloop run`".to_owned());
            }
            _ => None,
        }
        .ok_or_else(|| "that is not a schedule token: copy one whole from `evloop hunt`".to_owned())
    }
}

fn parse_version_1<'a>(parts: impl Iterator<Item = &'a str>) -> Option<Plan> {
    let (mut plan, mut thread) = (Plan::default(), 0);
    let numbers =
        |text: &str| text.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>();
    for part in parts {
        match part.split_at_checked(1)? {
            ("n", name) => thread = u32::from_str_radix(name, 16).ok()?,
            ("r", seed) => plan.random = Some(Random::Seed(seed.parse().ok()?)),
            ("x", rest) => {
                let (seed, rest) = rest.split_once('.')?;
                let [kinds, in_a_thousand, shortest, longest] = numbers(rest)?[..] else { return None };
                let scatter = Scatter { kinds, in_a_thousand, shortest, longest };
                plan.random = Some(Random::Scattered(seed.parse().ok()?, scatter));
            }
            (letter, rest) => {
                let kind = Kind::ALL.into_iter().find(|kind| kind.letter() == letter)?;
                let [major, minor, delay] = numbers(rest)?[..] else { return None };
                plan.delays.insert(Choice { thread, kind, major, minor }, delay);
            }
        }
    }
    Some(plan)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(major: u32) -> Choice {
        Choice { thread: 0, kind: Kind::JobWaits, major, minor: 0 }
    }

    #[test]
    fn a_token_is_written_as_it_is_read() {
        for token in ["s1", "s1-r7", "s1-x7.3.50.100.9000", "s1-w4.0.3000-e2.1.1-n1f-i0.2.40"] {
            assert_eq!(token.parse::<Plan>().unwrap().to_string(), token);
        }
        for token in ["", "s", "s1-", "s1-w4.0", "s1-q1.1.1", "s1-é", "s1-w1.1.4294967296", "s1-x1.2"] {
            assert!(token.parse::<Plan>().unwrap_err().contains("not a schedule token"), "{token}");
        }
        assert!("s2".parse::<Plan>().unwrap_err().contains("version 1, not 2"));
    }

    #[test]
    fn scattered_delays_keep_to_their_kinds_share_and_bounds() {
        let plan: Plan = "s1-x7.1.250.100.9000".parse().unwrap();
        let delays: Vec<u32> = (0..4000).map(|major| plan.delay(job(major))).filter(|&us| us > 0).collect();
        assert!((900..1100).contains(&delays.len()) && delays.iter().all(|us| (100..=9000).contains(us)));
        assert!((0..4000).all(|major| plan.delay(Choice { kind: Kind::Stall, ..job(major) }) == 0));
    }
}
