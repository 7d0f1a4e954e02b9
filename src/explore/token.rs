//! A schedule as a short word.
//!
//! Version 1 is `v1-n26-p4`, the profile and the size of the pool, then a part for each thing that
//! differs from a machine on which nothing takes any time. `-t3.2` makes the fourth reading of the
//! clock 2 ms later than it has to be. `-c0.1` takes the second option of the first choice that is not
//! about time, in the order of `world/snapshot.rs`. `-usual` is the schedule of `--virtual` instead.
//!
//! Version 2 adds a last part such as `-e0`, for a timer that fires early by the program's clock. A
//! token without it is written as version 1.

use std::fmt;
use std::str::FromStr;

use super::world::Plan;
use crate::event_loop::Profile;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Token {
    pub profile: Profile,
    pub pool_threads: usize,
    /// `None` for the usual schedule.
    pub plan: Option<Plan>,
}

impl fmt::Display for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = if self.plan.as_ref().is_some_and(|plan| plan.early_timer.is_some()) { 2 } else { 1 };
        write!(formatter, "v{version}-n{}-p{}", self.profile, self.pool_threads)?;
        let Some(Plan { delays, picks, early_timer }) = &self.plan else {
            return formatter.write_str("-usual");
        };
        let parts = delays.iter().map(|part| ('t', part)).chain(picks.iter().map(|part| ('c', part)));
        for (kind, (number, value)) in parts {
            write!(formatter, "-{kind}{number}.{value}")?;
        }
        early_timer.map_or(Ok(()), |number| write!(formatter, "-e{number}"))
    }
}

impl FromStr for Token {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.trim().split('-');
        match parts.next().and_then(|version| version.strip_prefix('v')?.parse::<u32>().ok()) {
            Some(1) => parse_version_1(parts),
            Some(2) => parse_version_2(parts),
            Some(version) => {
                return Err(format!("this evloop reads tokens of versions 1 and 2, not {version}"));
            }
            None => None,
        }
        .ok_or_else(|| "that is not a schedule token: copy one whole from `evloop explore`".to_owned())
    }
}

fn parse_version_1<'a>(mut parts: impl Iterator<Item = &'a str>) -> Option<Token> {
    let profile = parts.next()?.strip_prefix('n')?.parse().ok()?;
    let pool_threads =
        parts.next()?.strip_prefix('p')?.parse().ok().filter(|threads| (1..=1024).contains(threads))?;
    let parts: Vec<&str> = parts.collect();
    if parts == ["usual"] {
        return Some(Token { profile, pool_threads, plan: None });
    }
    let (mut delays, mut picks) = (Vec::new(), Vec::new());
    for part in parts {
        let (kind, pair) = part.split_at_checked(1)?;
        let (number, value) = pair.split_once('.')?;
        let script: &mut Vec<(u32, u32)> = match kind {
            "t" => &mut delays,
            "c" => &mut picks,
            _ => return None,
        };
        let number =
            number.parse().ok().filter(|&number| script.last().is_none_or(|&(last, _)| last < number))?;
        script.push((number, value.parse().ok()?));
    }
    let plan = Plan { delays: delays.into(), picks: picks.into(), early_timer: None };
    Some(Token { profile, pool_threads, plan: Some(plan) })
}

fn parse_version_2<'a>(mut parts: impl DoubleEndedIterator<Item = &'a str>) -> Option<Token> {
    let early_timer = parts.next_back()?.strip_prefix('e')?.parse().ok()?;
    let mut token = parse_version_1(parts)?;
    token.plan.as_mut()?.early_timer = Some(early_timer);
    Some(token)
}
