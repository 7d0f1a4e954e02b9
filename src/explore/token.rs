//! A schedule as a short word.
//!
//! Version 1 is `v1-n26-p4`, the profile and the size of the pool, then a part for each thing that
//! differs from a machine on which nothing takes any time. `-t3.2` makes the fourth reading of the
//! clock 2 ms later than it has to be. `-c0.1` takes the second option of the first choice that is not
//! about time, in the order of `world/snapshot.rs`. `-usual` is the schedule of `--virtual` instead.

use std::fmt;
use std::str::FromStr;

use super::world::Script;
use crate::event_loop::Profile;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Token {
    pub profile: Profile,
    pub pool_threads: usize,
    /// `None` for the usual schedule.
    pub plan: Option<Plan>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Plan {
    pub delays: Script,
    pub picks: Script,
}

impl fmt::Display for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "v1-n{}-p{}", self.profile, self.pool_threads)?;
        let Some(Plan { delays, picks }) = &self.plan else { return formatter.write_str("-usual") };
        let parts = delays.iter().map(|part| ('t', part)).chain(picks.iter().map(|part| ('c', part)));
        parts.into_iter().try_for_each(|(kind, (number, value))| write!(formatter, "-{kind}{number}.{value}"))
    }
}

impl FromStr for Token {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.trim().split('-');
        match parts.next().and_then(|version| version.strip_prefix('v')?.parse::<u32>().ok()) {
            Some(1) => parse_version_1(parts),
            Some(version) => return Err(format!("this evloop reads tokens of version 1, not {version}")),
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
    Some(Token { profile, pool_threads, plan: Some(Plan { delays: delays.into(), picks: picks.into() }) })
}
