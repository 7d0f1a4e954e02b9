//! Where two runs of a program part, and why.

use super::{Kind, Step, Trace};
use crate::source::diagnostic::harmless;

/// How many steps of each run are listed from there on.
const STEPS_LISTED: usize = 6;

/// A run, with what people call it and what it takes to happen.
pub(crate) struct Side<'a> {
    pub trace: &'a Trace,
    pub name: &'a str,
    pub causes: &'a [String],
}

impl Trace {
    /// The first step that is not the same callback in both. A test runner prints times, so output may not count.
    pub(super) fn parts_from(&self, other: &Self, output_counts: bool) -> Option<usize> {
        let is_same = |(own, theirs): &(&Step, &Step)| {
            self.is_same_callback(own, other, theirs) && (!output_counts || own.stdout() == theirs.stdout())
        };
        let shared = self.steps.iter().zip(&other.steps).take_while(is_same).count();
        (shared < self.steps.len().max(other.steps.len())).then(|| shared.min(self.steps.len() - 1))
    }

    /// Two runs may number their files differently.
    fn is_same_callback(&self, own: &Step, other: &Self, theirs: &Step) -> bool {
        let own_place = own.subject.at.map(|at| (self.sources.name(at.file), at.line));
        let their_place = theirs.subject.at.map(|at| (other.sources.name(at.file), at.line));
        (own.kind, &own.subject.what, own_place) == (theirs.kind, &theirs.subject.what, their_place)
    }
}

/// Paragraphs, not yet wrapped. Those that start with a space are lists.
pub(crate) fn explain(sides: [Side<'_>; 2]) -> Vec<String> {
    let [first, second] = sides.each_ref().map(|side| side.trace);
    let Some(fork) = first.parts_from(second, true).max(second.parts_from(first, true)) else {
        let endings = if first.outcome == second.outcome {
            ""
        } else {
            " Only their errors or their exit codes differ."
        };
        return vec![format!("Both runs take the same {} steps.{endings}", first.steps.len())];
    };
    let mut paragraphs = vec![match fork.checked_sub(1) {
        Some(last) => {
            format!("The runs part at step {}, after {}.", fork + 1, harmless(&first.name_step(last)))
        }
        None => "The runs part within the main script.".to_owned(),
    }];
    for (side, other) in sides.iter().zip([second, first]) {
        let Side { trace, name, causes } = side;
        let cause =
            if causes.is_empty() { String::new() } else { format!(", when {}", causes.join(", and ")) };
        let Some(step) = trace.steps.get(fork) else {
            paragraphs.push(harmless(&format!("{name}{cause}: {}", trace.ending())));
            continue;
        };
        // What the other run takes here, if this one takes it later.
        let rival =
            other.steps.get(fork).filter(|rival| !trace.is_same_callback(step, other, rival)).and_then(
                |rival| {
                    (fork + 1..trace.steps.len())
                        .find(|&later| trace.is_same_callback(&trace.steps[later], other, rival))
                },
            );
        let is_waiting = |&later: &usize| trace.item_of(later).is_none_or(|item| item.queued_by < fork);
        let why = rival.filter(is_waiting).map_or_else(|| trace.why(step), |later| trace.reason(fork, later));
        paragraphs.push(harmless(&format!("{name}{cause}: next is {}. {why}", trace.name_step(fork))));
        paragraphs.push(
            (fork..trace.steps.len())
                .take(STEPS_LISTED)
                .map(|index| row(trace, index))
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }
    paragraphs.extend(difference_of_versions(first, second, fork));
    if first.outcome == second.outcome {
        paragraphs.push("Both print the same.".to_owned());
    }
    paragraphs
}

fn row(trace: &Trace, index: usize) -> String {
    let step = &trace.steps[index];
    let printed = step
        .stdout()
        .lines()
        .next()
        .map(|line| format!(", printing \"{}\"", line.chars().take(40).collect::<String>()));
    harmless(&format!("  {:>3}  {}{}", index + 1, trace.name(&step.subject), printed.unwrap_or_default()))
}

/// For the differences that show only in how many steps or turns something takes.
fn difference_of_versions(first: &Trace, second: &Trace, fork: usize) -> Option<String> {
    let involves = |kind| {
        [first, second].iter().any(|trace| trace.steps.get(fork).is_some_and(|step| step.kind == kind))
    };
    let (older, newer) = (first.profile.min(second.profile), first.profile.max(second.profile));
    let most_trips = |trace: &Trace| trace.items.iter().map(|item| item.trips).max();
    let takes_more_trips = most_trips(first) != most_trips(second);
    let wraps = |trace: &Trace| {
        trace
            .steps
            .get(fork)
            .is_some_and(|step| step.kind == Kind::Job && step.subject.what.contains("follow"))
    };
    if (wraps(first) || wraps(second)) && older.awaits_promises_directly() != newer.awaits_promises_directly()
    {
        Some(format!(
            "Node {older} wraps an awaited promise in a new one, so an `await` takes three jobs there, and one on Node {newer}."
        ))
    } else if involves(Kind::Pool) && takes_more_trips && older.one_trip_limit() != newer.one_trip_limit() {
        Some(format!(
            "Node {newer} reads or writes a small file in one round trip to the thread pool, and Node {older} in three or four."
        ))
    } else {
        None
    }
}
