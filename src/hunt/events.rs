//! All that a hunt has to say, as one stream. Every report is made from it, so a hunt that is stopped still has one.

use std::cell::Cell;
use std::ffi::OsString;
use std::time::Duration;

use super::explanation::Explanation;
use super::traces::TracedTest;
use super::trial::{Ending, Failure, Key, Test};
use crate::steer::{Outside, Plan};

pub(crate) enum Event {
    /// In a few words.
    Doing(String),
    /// A run has ended. One that only looks into a failure is no part of the search.
    Ran {
        is_of_the_search: bool,
        after: Duration,
    },
    /// The tests that the hunt is about.
    Listed(Vec<(u32, Test)>),
    /// These have been tried under delays.
    Hunted(Vec<u32>),
    Covered(Coverage),
    /// The search for this cause is over. It tells whether any test has had to do with it.
    Tried(Cause, bool),
    /// What is known of a test's failure. It takes the place of what was said of that before.
    Judged(Key, Box<Finding>),
    /// That failure has only followed from another.
    Withdrawn(Key),
    Warning(String),
    Note(String),
    /// Words on a Node that ran on its own timing.
    Unsteered(String),
    /// The last event, with why the hunt has ended early if it has.
    Ended {
        stop: Option<Stop>,
        after: Duration,
    },
}

/// The kind of luck that a test depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub(crate) enum Cause {
    /// How long things take
    Timing,
    /// The pieces in which sockets and pipes carry data
    Network,
    /// The numbers that `Math.random` gives
    Random,
    /// The day, and the moment at which a second, a minute or a day ends
    Date,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Coverage {
    /// How many pairs have been seen both ways, and how many may be able to swap.
    pub pairs: (usize, usize),
    pub has_choices: bool,
    pub longest_delay: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    Signal,
    Time,
}

pub(crate) struct Finding {
    pub verdict: Verdict,
    /// It says nothing unless the test is flaky.
    pub cause: Cause,
    pub failure: Failure,
    pub plan: Plan,
    /// It has to be replayed with real waiting.
    pub needs_real_time: bool,
    /// What to replay it on.
    pub command: Vec<OsString>,
    pub ending: Ending,
    pub output: String,
    pub outside: Vec<Outside>,
    /// How many replays failed, and how many were made.
    pub replays: (u32, u32),
    pub is_confirmed_by_waiting: bool,
    /// For a test that fails calmly.
    pub passing_plan: Option<Plan>,
    pub explanation: Explanation,
    /// Of a passing and a failing run, until the page takes them.
    pub traces: Cell<Option<[TracedTest; 2]>>,
    /// Further facts, each a sentence.
    pub remarks: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It fails under one schedule and passes under another, each time.
    Race,
    /// The calm schedule fails, and a slower run passes.
    ReliesOnSlowness,
    AlwaysFails,
    /// It passed at first, and now fails with no delay.
    CannotRunTwice,
    /// One schedule both passes and fails.
    Random,
    /// The hunt has not got to the bottom of it.
    Unsettled,
    OnlyWhenSkipped,
    /// Its delays add up to more than is allowed, or only make it slower than the runner's timeout.
    TooUnlucky,
}

/// What a verdict means for the hunt as a whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Flaky,
    Broken,
    Unsettled,
    /// It was shown to be evloop's own doing.
    SetAside,
}

impl Verdict {
    pub fn standing(self) -> Standing {
        match self {
            Self::Race | Self::ReliesOnSlowness => Standing::Flaky,
            Self::AlwaysFails | Self::CannotRunTwice => Standing::Broken,
            Self::Random | Self::Unsettled => Standing::Unsettled,
            Self::OnlyWhenSkipped | Self::TooUnlucky => Standing::SetAside,
        }
    }
}

impl Finding {
    /// The longest delay that it needs, in milliseconds.
    pub fn needs_ms(&self) -> f64 {
        let delays = self.plan.delays.iter().filter(|(choice, _)| choice.kind.has_length());
        f64::from(delays.map(|(_, &us)| us).max().unwrap_or(0)) / 1000.0
    }

    pub fn has_always_replayed(&self) -> bool {
        self.replays.0 == self.replays.1
    }

    /// From `evloop` on.
    pub fn replay(&self) -> Vec<String> {
        let own = ["evloop", "steer"]
            .into_iter()
            .chain(self.needs_real_time.then_some("--real-time"))
            .map(str::to_owned);
        let command = self.command.iter().map(|word| word.to_string_lossy().into_owned());
        own.chain(["--schedule".to_owned(), self.plan.to_string(), "--".to_owned()]).chain(command).collect()
    }
}
