//! Lets a second, a minute, a day or a year end between two of a test's readings of the date.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::hunt::trial::{Reading, ScopeKind, Timeline};
use crate::steer::{Choice, Kind, MS, Plan, WALL_LAG};

/// A run starts this many milliseconds earlier than it must, so that the date is only ever set forward. It needs more
/// if it has parts that keep their own time.
const SLACK: u64 = 1;
const SLACK_FOR_THE_OUTSIDE: u64 = 200;

/// The readings of one scope, in their order.
pub(super) struct Readings<'a>(Vec<&'a Reading>);

pub(super) fn by_scope(run: &Timeline) -> BTreeMap<u32, Readings<'_>> {
    let mut all = BTreeMap::<u32, Readings>::new();
    for reading in &run.date_readings {
        all.entry(reading.origin.scope).or_insert(Readings(Vec::new())).0.push(reading);
    }
    all
}

/// The plan that starts at `start`, and has each of some readings give a date.
fn plan(start: u64, dates: impl IntoIterator<Item = (Choice, u64)>) -> Plan {
    let after = |(choice, date): (Choice, u64)| Some((choice, u32::try_from(date.checked_sub(start)?).ok()?));
    Plan { date: Some(start), ..Plan::by_test(dates.into_iter().filter_map(after)) }
}

fn choice_at(reading: &Reading) -> Choice {
    Choice { origin: reading.origin, kind: Kind::Date, step: 0 }
}

fn millisecond_of(reading: &Reading) -> u64 {
    reading.time.saturating_sub(WALL_LAG) / MS
}

impl Readings<'_> {
    /// A gap is known by how many readings come before it. This one has them all before it.
    pub fn last_gap(&self) -> usize {
        self.0.len()
    }

    /// Those between two lines that have not been side by side before come first.
    pub fn gaps(&self) -> Vec<usize> {
        let mut seen = FxHashSet::default();
        let lines = |gap: usize| {
            [gap - 1, gap]
                .map(|index| self.0[index].places.iter().map(|it| (&it.file, it.line)).collect::<Vec<_>>())
        };
        let (new, again): (Vec<usize>, Vec<usize>) =
            (1..self.0.len()).partition(|&gap| seen.insert(lines(gap)));
        [0, self.last_gap()].into_iter().chain(new).chain(again.into_iter().take(2)).collect()
    }

    /// What to set for the boundary to fall in a gap. Between the readings, time passes as it did.
    fn dates(&self, gap: usize, boundary: u64) -> Vec<(Choice, u64)> {
        let (first, Some(last)) = (self.0[0], gap.checked_sub(1).map(|index| self.0[index])) else {
            return vec![(choice_at(self.0[0]), boundary)];
        };
        let before = |reading: &Reading| {
            (choice_at(reading), boundary - 1 - millisecond_of(last).saturating_sub(millisecond_of(reading)))
        };
        let next = self.0.get(gap).filter(|next| millisecond_of(next) <= millisecond_of(last));
        [before(first), before(last)]
            .into_iter()
            .chain(next.map(|next| (choice_at(next), boundary)))
            .collect()
    }

    /// A run that can really happen: it starts just early enough, and the date moves only forward, by a moment.
    pub fn plan(&self, gap: usize, boundary: u64, has_outside: bool) -> Plan {
        let (dates, slack) =
            (self.dates(gap, boundary), if has_outside { SLACK_FOR_THE_OUTSIDE } else { SLACK });
        plan(dates[0].1 - millisecond_of(self.0[0]) - slack, dates)
    }

    /// Nothing of this run comes before the boundary.
    pub fn plan_after(&self, boundary: u64) -> Plan {
        plan(boundary, self.dates(0, boundary))
    }
}

/// A run in which every test meets the boundary, each in the gap of that `round`. It sets the date back between them,
/// and so only shows which to look into. Gives each test's gap too.
pub(super) fn screening(
    run: &Timeline,
    is_open: impl Fn(u32) -> bool,
    round: usize,
    boundary: u64,
) -> (Plan, BTreeMap<u32, usize>) {
    let (mut dates, mut gaps) = (Vec::new(), BTreeMap::new());
    for (id, readings) in by_scope(run) {
        if !run.scopes.get(&id).is_some_and(|scope| scope.is_counted || scope.kind == ScopeKind::Test) {
            // What files and hooks read comes before the boundary.
            let firsts = readings.0.iter().filter(|reading| reading.origin.number == 0);
            dates.extend(firsts.map(|reading| (choice_at(reading), boundary - SLACK_FOR_THE_OUTSIDE)));
        } else if let Some(&gap) = readings.gaps().get(round).filter(|_| is_open(id)) {
            dates.extend(readings.dates(gap, boundary));
            gaps.insert(id, gap);
        }
    }
    let earliest = dates.iter().map(|&(_, date)| date).min().unwrap_or(boundary);
    (plan(earliest - SLACK, dates), gaps)
}
