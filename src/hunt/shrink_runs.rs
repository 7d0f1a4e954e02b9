//! Makes the runs that shrinking asks for, as long as its allowance lasts.

use std::time::{Duration, Instant};

use super::shrink::{self, Delays, plan_of};
use super::trial::timers_set;
use super::{Hunt, Trial};

const FOR_LEAVING_OUT: Allowance = Allowance { time: Duration::from_secs(60), runs: 40 };
const FOR_SHORTENING: Allowance = Allowance { time: Duration::from_secs(10), runs: 6 };

/// It lasts until both are used up, so that a slow command or a busy machine gets as far as any.
#[derive(Clone, Copy)]
struct Allowance {
    time: Duration,
    runs: u32,
}

pub(super) struct Shrinking<'a> {
    hunt: &'a Hunt<'a>,
    first: &'a Trial,
    /// The latest run that had the failure of the first, and the latest that did not.
    pub failing: Trial,
    passing: Option<Trial>,
    /// The user's own limit.
    deadline: Option<Instant>,
    left: Allowance,
}

impl<'a> Shrinking<'a> {
    pub fn new(hunt: &'a Hunt<'a>, first: &'a Trial, failing: Trial) -> Self {
        let deadline = hunt.setup.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        Self { hunt, first, failing, passing: None, deadline, left: FOR_LEAVING_OUT }
    }

    pub fn fewest(&mut self, mut delays: Delays, longest: u32) -> Delays {
        while delays.len() > shrink::FEW {
            delays = shrink::earliest(delays, |delays| self.fails(delays));
            let [_, .., last] = delays[..] else { break };
            let extra_timers = self.extra_timers(last.0.loop_name).unwrap_or(0);
            match shrink::alone(last, extra_timers, |delays| self.fails(delays)) {
                Some(fewer) if fewer.len() < delays.len() => delays = fewer,
                _ => break,
            }
        }
        shrink::fewest(delays, longest, |delays| self.fails(delays))
    }

    pub fn thinnest(&mut self, delays: Delays) -> Option<Delays> {
        shrink::thinnest(delays, |delays| self.fails(delays))
    }

    pub fn shortest(&mut self, delays: Delays) -> Delays {
        self.left = FOR_SHORTENING;
        shrink::shortest(delays, |delays| self.fails(delays))
    }

    /// How many more a loop has set in the latest run that passed than in the calm one.
    fn extra_timers(&self, loop_name: u32) -> Option<i32> {
        let own = *timers_set(&self.passing.as_ref()?.log).get(&loop_name)?;
        own.checked_signed_diff(*self.hunt.usual_timers.get(&loop_name)?)
    }

    fn fails(&mut self, delays: &Delays) -> Option<bool> {
        let Self { hunt, left: Allowance { time, runs }, .. } = *self;
        if time.is_zero() && runs == 0 {
            return None;
        }
        (hunt.progress)(&format!(
            "shrinking: trying {} of {} delays",
            delays.len(),
            self.first.delays().count()
        ));
        let trial = hunt.run(&hunt.request(&plan_of(delays)), self.deadline).ok()??;
        self.left = Allowance { time: time.saturating_sub(trial.real_time), runs: runs.saturating_sub(1) };
        let fails = hunt.is_like(self.first, &trial);
        if fails {
            self.failing = trial;
        } else {
            self.passing = Some(trial);
        }
        Some(fails)
    }
}
