//! Errors, runs and searches, as the playground reads them.

use serde_json::{Value, json};

use crate::cli::explore::marked_lines;
use crate::event_loop::Profile;
use crate::event_loop::process::{Failure, Process};
use crate::explore::{Gap, Order, Outcome, Report};
use crate::source::diagnostic::{Diagnostic, MOST_SHOWN, harmless, render};
use crate::source::error::Error;
use crate::trace::page::Caption;

const MOST_ORDERS: usize = 1000;
/// The orders share these lines, but each gets at least its own few.
const MOST_LINES: usize = 20_000;
const LINES_OF_ANY_ORDER: usize = 300;
const MOST_CHARACTERS: usize = 500;

/// `meant` is the language that the text seems to be in, if that is another.
pub(super) fn faults(error: &Error, meant: Option<&str>) -> Value {
    let Some((diagnostics, sources)) = error.diagnostics() else {
        let report = error.to_string();
        return json!([{ "message": headline_of(&report), "report": report, "range": null }]);
    };
    let fault = |diagnostic: &Diagnostic| {
        let ends = [diagnostic.span.start, diagnostic.span.end].map(|offset| sources.locate(offset));
        json!({
            "message": diagnostic.message,
            "report": render(std::slice::from_ref(diagnostic), sources, false),
            "range": (ends[0].file == 0).then(|| ends.map(|end| [end.line, end.column])),
            "meant": meant,
        })
    };
    diagnostics.iter().take(MOST_SHOWN).map(fault).collect()
}

pub(super) fn run(usual: &Outcome, never_ran: Vec<String>) -> Value {
    let mut run = outcome(usual, MOST_LINES);
    run["neverRan"] = never_ran.into();
    run
}

pub(super) fn without_a_search(profile: Profile) -> Value {
    json!({ "node": profile as u8, "gaps": [], "count": 0, "orders": [], "failing": 0, "failure": null })
}

pub(super) fn report(report: &Report) -> Value {
    let listed = &report.orders[..report.orders.len().min(MOST_ORDERS)];
    let failures: Vec<Value> = report.orders.iter().filter_map(|order| failure(&order.outcome)).collect();
    json!({
        "node": report.profile as u8,
        "gaps": report.gaps.iter().map(gap).collect::<Value>(),
        "count": report.orders.len(),
        "orders": listed.iter().map(|each| order(each, listed.len())).collect::<Value>(),
        "failing": failures.len(),
        "failure": failures.first(),
    })
}

fn gap(gap: &Gap) -> Value {
    let text = gap.to_string();
    let (words, report) =
        text.split_once(":\n\n").map_or((&*text, None), |(words, rest)| (words, Some(rest)));
    // With any other gap, even the orders that were found may not be Node's.
    let is_of_effort = matches!(gap, Gap::Time | Gap::Memory | Gap::Orders | Gap::Cut | Gap::Refused(_));
    json!({ "words": words, "report": report, "isOfEffort": is_of_effort })
}

/// It is one of `among` orders that are sent together.
pub(super) fn order(order: &Order, among: usize) -> Value {
    let Caption { title, schedule, causes } = Caption::of(Some(order));
    let outcome = outcome(&order.outcome, LINES_OF_ANY_ORDER.max(MOST_LINES / among));
    json!({ "title": title, "schedule": schedule, "causes": causes, "outcome": outcome })
}

fn outcome(outcome: &Outcome, most_lines: usize) -> Value {
    let mut lines = marked_lines(outcome);
    lines.truncate(lines.len().saturating_sub(waiting(outcome).map_or(0, |report| report.lines().count())));
    let line = |&(mark, text): &(char, &str)| json!({ "text": shortened(text), "isError": mark == '!' });
    json!({
        "lines": lines.iter().take(most_lines).map(line).collect::<Value>(),
        "count": lines.len(),
        "exit": outcome.exit,
        "failure": failure(outcome),
    })
}

fn failure(outcome: &Outcome) -> Option<Value> {
    let Some(error) = &outcome.error else {
        let message = "a server or socket is still open, and nothing can reach it";
        return waiting(outcome)
            .map(|report| json!({ "kind": "wait", "message": message, "report": report }));
    };
    let (kind, message) = match error.kind {
        Failure::Crash => ("crash", headline_of(&error.report)),
        Failure::UnsettledAwait => ("wait", error.summary.clone()),
        Failure::Refusal => ("refusal", headline_of(&error.report)),
        Failure::Limit => ("limit", headline_of(&error.report)),
    };
    // A handler is missing where the promise is made, and not where the error is.
    let (remark, place) = error.remark.as_ref().map(|remark| (&remark.words, &remark.place)).unzip();
    let place = place.or(error.place.as_ref());
    Some(
        json!({ "kind": kind, "message": message, "remark": remark, "place": place, "report": error.report }),
    )
}

/// The report of a run that waits for the outside. To a search it is only output.
fn waiting(outcome: &Outcome) -> Option<String> {
    let report = (outcome.exit != 0).then(|| Process::report_of_waiting(false))?;
    outcome.stderr().ends_with(&report).then_some(report)
}

fn headline_of(report: &str) -> String {
    let first = report.lines().next().unwrap_or_default();
    shortened(first.strip_prefix("error: ").unwrap_or(first))
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => harmless(&text[..end]) + "…",
        None => harmless(text),
    }
}
