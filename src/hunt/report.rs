//! What the stream of events adds up to, at any moment.

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::events::{Cause, Coverage, Event, Finding, Standing, Stop};
use super::trial::{Key, Test};

#[derive(Default)]
pub(crate) struct Report {
    pub tests: Vec<(u32, Test)>,
    pub hunted: FxHashSet<u32>,
    pub coverage: Coverage,
    /// The causes whose search is over, each with whether any test has had to do with it.
    pub tried: BTreeMap<Cause, bool>,
    /// How many runs there have been and how long they took: in all, and in the search up to its first failure.
    pub total: (u32, Duration),
    search: (u32, Duration),
    /// Each with the search as it stood when that was first seen.
    judged: BTreeMap<Key, (Finding, (u32, Duration))>,
    set_aside: Vec<(Key, Finding)>,
    pub unsteered: Vec<String>,
    pub stopped: Option<Stop>,
}

impl Report {
    pub fn take(&mut self, event: Event) {
        match event {
            Event::Doing(_) | Event::Warning(_) | Event::Note(_) => {}
            Event::Ran { is_of_the_search, after } => {
                self.total = (self.total.0 + 1, after);
                self.search = if is_of_the_search { (self.search.0 + 1, after) } else { self.search };
            }
            Event::Listed(tests) => self.tests = tests,
            Event::Hunted(tests) => self.hunted.extend(tests),
            Event::Covered(coverage) => self.coverage = coverage,
            Event::Tried(cause, has_applied) => _ = self.tried.insert(cause, has_applied),
            Event::Judged(key, finding) if finding.verdict.standing() == Standing::SetAside => {
                self.judged.remove(&key);
                self.set_aside.retain(|(known, earlier)| *known != key || earlier.verdict != finding.verdict);
                self.set_aside.push((key, *finding));
            }
            Event::Judged(key, finding) => {
                // A test that has failed has been tried.
                self.hunted.extend((finding.verdict.standing() == Standing::Flaky).then_some(key.scope));
                let first_seen = self.judged.get(&key).map_or(self.search, |&(_, first_seen)| first_seen);
                self.judged.insert(key, (*finding, first_seen));
            }
            Event::Withdrawn(key) => _ = self.judged.remove(&key),
            Event::Unsteered(words) => self.unsteered.push(words),
            Event::Ended { stop, after } => (self.stopped, self.total.1) = (stop, after),
        }
    }

    /// Those that need the least bad luck come first.
    pub fn all(&self, standing: Standing) -> Vec<&Finding> {
        let judged = self.judged.values().map(|(finding, _)| finding);
        let all = judged.chain(self.set_aside.iter().map(|(_, finding)| finding));
        let mut own: Vec<&Finding> = all.filter(|finding| finding.verdict.standing() == standing).collect();
        own.sort_by(|one, other| {
            let [a, b] =
                [one, other].map(|it| (it.plan.delays.len(), &it.failure.test.file, &it.failure.test.names));
            one.cause.cmp(&other.cause).then(one.needs_ms().total_cmp(&other.needs_ms())).then(a.cmp(&b))
        });
        own
    }

    /// The runs and the time up to the first failure that became a finding, or of the whole search.
    pub fn search(&self) -> (u32, Duration) {
        let flaky = self.judged.values().filter(|(finding, _)| finding.verdict.standing() == Standing::Flaky);
        flaky.map(|&(_, first_seen)| first_seen).min().unwrap_or(self.search)
    }

    /// Whether a test has been tried under delays. One that is broken has not.
    pub fn is_hunted(&self, id: u32) -> bool {
        self.hunted.contains(&id) && !self.is_broken(id)
    }

    fn is_broken(&self, id: u32) -> bool {
        self.judged
            .get(&Key::of(id))
            .is_some_and(|(finding, _)| finding.verdict.standing() == Standing::Broken)
    }

    pub fn hunted_count(&self) -> usize {
        self.tests.iter().filter(|(id, _)| self.is_hunted(*id)).count()
    }

    /// The tests that have neither failed nor been tried under delays.
    pub fn untried_count(&self) -> usize {
        self.tests
            .iter()
            .filter(|&&(id, _)| !self.hunted.contains(&id) && !self.judged.contains_key(&Key::of(id)))
            .count()
    }

    pub fn is_incomplete(&self) -> bool {
        self.total.0 == 0 || self.untried_count() > 0
    }
}
