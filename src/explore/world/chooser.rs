//! Makes the choices of one schedule: as told where it is told, and otherwise as usual.

use std::sync::Arc;

/// Pairs of a choice's number and an option, in rising order.
pub(crate) type Script = Arc<[(u32, u32)]>;

pub(crate) fn with_departure(script: &Script, departure: (u32, u32)) -> Script {
    script.iter().copied().chain([departure]).collect()
}

/// How a schedule differs from that of a machine on which nothing takes any time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Plan {
    pub delays: Script,
    pub picks: Script,
    /// Among the timers that the program times with its own clock, the one that fires early by it.
    pub early_timer: Option<u32>,
}

/// An option that was not taken.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Alternative {
    pub choice: u32,
    pub option: u32,
    /// How far from usual it is, in microseconds.
    pub penalty: u64,
    /// The penalty is a delay, and not haste.
    pub is_stall: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Chooser {
    pub script: Script,
    made: u32,
    /// Those met after the end of the script.
    pub alternatives: Vec<Alternative>,
}

impl Chooser {
    pub fn new(script: Script) -> Self {
        Self { script, ..Self::default() }
    }

    /// `None` if the script says nothing of the next choice.
    pub fn told(&mut self) -> Option<usize> {
        self.made += 1;
        let found = self.script.binary_search_by_key(&(self.made - 1), |&(choice, _)| choice).ok()?;
        Some(self.script[found].1 as usize)
    }

    /// Forgets those of the latest choice's options that lead to nothing new.
    pub fn drop_options(&mut self, is_redundant: impl Fn(usize) -> bool) {
        let made = self.made;
        self.alternatives.retain(|other| other.choice + 1 != made || !is_redundant(other.option as usize));
    }

    /// Each option comes with its penalty, and whether that is a stall.
    pub fn choose(&mut self, usual: usize, options: impl Iterator<Item = (u64, bool)>) -> usize {
        let choice = self.made;
        if self.script.last().is_none_or(|&(last, _)| last < choice) {
            let others = (0..).zip(options).filter(|&(option, _)| option as usize != usual);
            self.alternatives.extend(others.map(|(option, (penalty, is_stall))| Alternative {
                choice,
                option,
                penalty,
                is_stall,
            }));
        }
        self.told().unwrap_or(usual)
    }
}
