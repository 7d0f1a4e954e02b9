//! What one pass over the tests leaves for the next.

use std::collections::BTreeSet;

use super::Setup;
use super::events::{Finding, Standing, Verdict};
use super::runs::Runs;
use super::trial::Key;

#[derive(Default)]
pub(super) struct Tally {
    /// One that the baseline does not have.
    pub has_finding: bool,
    /// These have a verdict, and are given no more delays.
    pub settled: BTreeSet<Key>,
    pub flaky: BTreeSet<Key>,
    /// These have failed only because time was skipped.
    pub need_real_time: BTreeSet<Key>,
}

impl Tally {
    pub fn judge(&mut self, runs: &Runs, key: &Key, finding: Finding) {
        let (verdict, standing) = (finding.verdict, finding.verdict.standing());
        self.has_finding |=
            standing == Standing::Flaky && !runs.setup.baseline.contains(&finding.failure.test);
        self.need_real_time.extend((verdict == Verdict::OnlyWhenSkipped).then(|| key.clone()));
        self.settled.extend((standing != Standing::SetAside).then(|| key.clone()));
        self.flaky.extend((standing == Standing::Flaky).then(|| key.clone()));
        runs.judge(key, finding);
    }

    pub fn is_enough(&self, setup: &Setup) -> bool {
        self.has_finding && setup.stops_at_first
    }
}
