//! Judges from what each thread is doing whether the world is at rest. It is handed what was seen, and the real time.
//!
//! Rest must be known: whatever is not recognised as waiting for the run itself makes the world active.

use rustc_hash::FxHashMap;

use super::protocol::{MS, SECOND};
use super::scheduler::World;

/// A program is waited for, with the clock held, while it has used less of a processor than this since it last
/// rested. That covers a shell and a small tool. Unlike real time, load does not change it.
const SHORT_WORK: u64 = 50 * MS;
/// A script can run short programs for ever.
const LONGEST_SETTLING: u64 = 500 * MS;
/// No Node takes this long to start or to exit.
const LONGEST_PASSAGE: u64 = 10 * SECOND;

/// The order is that of how much it matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doing {
    /// As a shell does.
    AwaitsChildren,
    /// With no timeout, it waits for a lock or a pipe that only the run can reach.
    AwaitsTheRun,
    Runs,
    /// A Node is starting or exiting, or a loop is on its way to sleep.
    Passes,
    /// It has a timeout, or waits for something outside the run or unknown.
    AwaitsOutside,
}

/// The threads of one process that do not take turns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Seen {
    pub pid: u32,
    pub doing: Doing,
    /// Known only if it runs.
    pub processor_time: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Verdict {
    pub world: World,
    /// The process that makes it active.
    pub cause: Option<u32>,
    /// Something could be woken by a write.
    pub has_readers: bool,
}

#[derive(Default)]
pub(super) struct Rest {
    /// The processor time of each process when it was first seen to run.
    baselines: FxHashMap<u32, u64>,
    running_since: Option<u64>,
    passing_since: Option<u64>,
}

impl Rest {
    pub fn judge(&mut self, real: u64, all: &[Seen]) -> Verdict {
        let with = |doing: Doing| all.iter().filter(move |seen| seen.doing == doing);
        self.baselines.retain(|&pid, _| all.iter().any(|seen| seen.pid == pid && seen.doing >= Doing::Runs));
        let computing = with(Doing::Runs).find(|seen| {
            seen.processor_time.saturating_sub(*self.baselines.entry(seen.pid).or_insert(seen.processor_time))
                >= SHORT_WORK
        });
        let (passing, running) = (with(Doing::Passes).next(), with(Doing::Runs).next());
        self.passing_since = passing.map(|_| self.passing_since.unwrap_or(real));
        if passing.is_some() || all.iter().all(|seen| seen.doing < Doing::Runs) {
            self.running_since = None;
        }
        let overdue = match (self.passing_since, running) {
            (Some(since), _) => passing.filter(|_| real - since > LONGEST_PASSAGE),
            (None, Some(_)) => {
                running.filter(|_| real - *self.running_since.get_or_insert(real) > LONGEST_SETTLING)
            }
            (None, None) => None,
        };
        let cause = with(Doing::AwaitsOutside).next().or(computing).or(overdue).map(|seen| seen.pid);
        let world = match (cause, passing.or(running)) {
            (Some(_), _) => World::Active,
            (None, Some(_)) => World::Settling,
            (None, None) => World::AtRest,
        };
        Verdict { world, cause, has_readers: all.iter().any(|seen| seen.doing != Doing::AwaitsChildren) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const ALL: [Doing; 5] =
        [Doing::AwaitsChildren, Doing::AwaitsTheRun, Doing::Runs, Doing::Passes, Doing::AwaitsOutside];

    fn looks() -> impl Strategy<Value = Vec<(u64, Vec<Seen>)>> {
        let seen = (0..4_u32, prop::sample::select(&ALL[..]), 0..100 * MS)
            .prop_map(|(pid, doing, processor_time)| Seen { pid, doing, processor_time });
        prop::collection::vec((0..SECOND, prop::collection::vec(seen, 0..4)), 1..30)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn there_is_rest_just_when_all_wait_for_the_run(looks in looks()) {
            let (mut rest, mut real) = (Rest::default(), 0);
            for (passed, all) in looks {
                real += passed;
                let verdict = rest.judge(real, &all);
                prop_assert_eq!(verdict.world == World::AtRest, all.iter().all(|seen| seen.doing < Doing::Runs));
                prop_assert!(verdict.world == World::Active || all.iter().all(|seen| seen.doing != Doing::AwaitsOutside));
            }
        }

        #[test]
        fn the_clock_is_never_held_for_ever(looks in looks()) {
            let mut rest = Rest::default();
            for (index, (_, all)) in (0..).zip(looks) {
                rest.judge(2 * index * (LONGEST_PASSAGE + 1), &all);
                prop_assert_ne!(rest.judge((2 * index + 1) * (LONGEST_PASSAGE + 1), &all).world, World::Settling);
            }
        }
    }

    #[test]
    fn short_work_is_waited_for_each_time_and_long_work_is_not() {
        let mut rest = Rest::default();
        let looks = [
            (Doing::Runs, 900),
            (Doing::Runs, 940),
            (Doing::AwaitsTheRun, 0),
            (Doing::Runs, 980),
            (Doing::Runs, 1040),
        ];
        let worlds =
            looks.map(|(doing, ms)| rest.judge(0, &[Seen { pid: 1, doing, processor_time: ms * MS }]).world);
        assert_eq!(worlds, [World::Settling, World::Settling, World::AtRest, World::Settling, World::Active]);
    }
}
