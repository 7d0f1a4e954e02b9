//! What kept the loop alive longest, and what never ran.

use super::{Fate, Item, Kind, Stuck, Trace};
use crate::limits::Count;

const MOST_LISTED: usize = 10;

impl Trace {
    pub(super) fn kept_alive(&self) -> Option<String> {
        // What keeps it alive for ever says more.
        self.keeps_alive().is_empty().then_some(())?;
        // Nothing needs to keep the loop alive while the step that queued it is still running.
        let wait_of = |item: &Item| {
            Some((self.steps.get(item.since)?.end_ms, self.steps.get(item.fate.step()?)?.time_ms))
        };
        let holds = |item: &&Item| {
            item.referenced && matches!(item.kind, Kind::Timer | Kind::Pool | Kind::Socket | Kind::Immediate)
        };
        // The periods of one interval add up, as do the waits of a callback that keeps queuing itself.
        let mut totals: Vec<(&Item, f64, f64)> = Vec::new();
        let mut places = rustc_hash::FxHashMap::default();
        for item in self.items.iter().filter(holds) {
            let Some((start, end)) = wait_of(item) else { continue };
            let place = *places.entry(&item.subject).or_insert(totals.len());
            totals.extend((place == totals.len()).then_some((item, 0.0, 0.0)));
            let (_, total, covered_to) = &mut totals[place];
            *total += (end - covered_to.max(start)).max(0.0);
            *covered_to = covered_to.max(end);
        }
        let (item, total, _) = totals.into_iter().max_by(|first, second| first.1.total_cmp(&second.1))?;
        Some(format!("{}, for {total:.1} ms", self.name(&item.subject)))
    }

    /// What a run of real Node was still waiting for when evloop ended it.
    pub(super) fn keeps_alive(&self) -> Vec<String> {
        let Some(real) = self.real.as_ref().filter(|_| self.exit.is_none()) else { return Vec::new() };
        let holds = |item: &&Item| {
            let has_exited = real.lanes[self.steps[item.queued_by].lane].has_exited;
            item.fate == Fate::Waiting && item.referenced && !has_exited
        };
        tallied(self.items.iter().filter(holds).map(|item| self.name(&item.subject)))
    }

    pub(super) fn folding(&self) -> Option<String> {
        let node = self.real.as_ref()?.node;
        Some(match self.steps.iter().map(|step| u64::from(step.folded)).sum() {
            0 => format!("This ran on Node {node}."),
            1 => format!("This ran on Node {node}. One step that runs none of your code is folded."),
            count => format!(
                "This ran on Node {node}. {} steps that run none of your code are folded.",
                Count(count)
            ),
        })
    }

    /// What waits for something that never came.
    pub fn left_waiting(&self) -> Vec<String> {
        tallied(self.endless_waits())
    }

    fn endless_waits(&self) -> impl Iterator<Item = String> {
        self.stuck.iter().map(|Stuck { waiter, obstacle, fate }| {
            format!("{}: {} {fate}", self.name(waiter), self.name(obstacle))
        })
    }

    pub(super) fn never_ran(&self) -> Vec<String> {
        let fate = |item: &Item| match item.fate {
            Fate::Cancelled(step) => {
                Some(format!("cancelled by {}", self.name(&self.steps.get(step)?.subject)))
            }
            Fate::Waiting if self.exit.is_none() || item.kind == Kind::Close => None,
            Fate::Waiting if item.kind == Kind::Socket && !item.referenced => None,
            Fate::Waiting if item.kind.is_microtask() => {
                Some("still in its queue when the process ended".to_owned())
            }
            Fate::Waiting if item.referenced => Some("still waiting when the process ended".to_owned()),
            Fate::Waiting => Some("unreferenced, so the process did not wait for it".to_owned()),
            Fate::Ran(_) | Fate::Refreshed(_) => None,
        };
        let has_run = |item: &Item| {
            item.kind == Kind::Timer
                && self.steps.get(item.queued_by).is_some_and(|step| step.subject == item.subject)
        };
        let dropped = self.items.iter().filter_map(|item| {
            let fate = fate(item)?;
            Some(format!(
                "{}{}: {fate}",
                if has_run(item) { "the next run of " } else { "" },
                self.name(&item.subject)
            ))
        });
        tallied(dropped.chain(self.endless_waits()))
    }

    pub fn ending(&self) -> String {
        let own =
            self.real.as_ref().and_then(|real| real.ending.clone()).unwrap_or_else(|| self.exit_in_words());
        match &self.keeps_alive()[..] {
            [] => own,
            all => format!(
                "{own} It is kept alive by {}.",
                all.join(", and by ").replace(", and by and ", ", and by ")
            ),
        }
    }

    fn exit_in_words(&self) -> String {
        match self.exit {
            Some(_) if self.outcome.was_stopped() => {
                "evloop stops the run here, where Node would go on.".to_owned()
            }
            Some(code) => format!("The process exits with code {code}."),
            None => format!(
                "The trace is cut here, after {} steps, and the program goes on. {}.",
                Count(self.steps.len() as u64),
                crate::source::remedy::Remedy::LongerTrace
            ),
        }
    }
}

/// The first few distinct lines, each with its count.
fn tallied(all: impl Iterator<Item = String>) -> Vec<String> {
    let (mut lines, mut unlisted): (Vec<(String, usize)>, usize) = Default::default();
    for line in all {
        match lines.iter().position(|(other, _)| *other == line) {
            Some(place) => lines[place].1 += 1,
            None if lines.len() < MOST_LISTED => lines.push((line, 1)),
            None => unlisted += 1,
        }
    }
    let counted = lines
        .into_iter()
        .map(|(line, count)| if count > 1 { format!("{line} ({count} times)") } else { line });
    counted.chain((unlisted > 0).then(|| format!("and {unlisted} more"))).collect()
}
