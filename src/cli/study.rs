//! `evloop study`: all that the playground shows of a program, from one search.
//!
//! Each part is a line of JSON, printed as soon as it is known: `faults` alone, or else `run`, `report`
//! and `page`. `playground/src/answers.d.ts` has their types, and is built together with this.

use serde_json::{Value, json};

use super::explain::{self, LONGEST_EXPLORED_RUN};
use super::explore::{self, Effort};
use super::input::Input;
use super::{REFUSED, streams};
use crate::explore::{Order, Outcome, Report};
use crate::limits::Interrupt;
use crate::runtime::Runtime;
use crate::source::diagnostic::{Diagnostic, MOST_SHOWN, harmless, render};
use crate::source::error::Error;
use crate::source::script::Script;
use crate::trace::page::{self, Caption};

const VERSION: u32 = 1;
const MOST_LINES: usize = 300;
const MOST_CHARACTERS: usize = 500;
const MOST_ORDERS: usize = 1000;

pub(super) fn run(input: &Input, runtime: &Runtime, effort: &Effort) -> i32 {
    let Err(error) = input.load().and_then(|script| study(&script, runtime, effort)) else { return 0 };
    print("faults", faults(&error));
    REFUSED
}

fn study(script: &Script, runtime: &Runtime, effort: &Effort) -> Result<(), Error> {
    let trace = explain::record(script, runtime, 4 * LONGEST_EXPLORED_RUN)?;
    print("run", json!({ "outcome": outcome(&trace.outcome), "cut": trace.exit.is_none() }));
    let report = explore::search(script, runtime, &effort.setup(runtime, Interrupt::default()))?;
    print("report", summary(&report));
    print("page", page::data(&explain::with_other_orders(script, runtime, trace, &report)?, "", false));
    Ok(())
}

fn print(part: &str, json: impl std::fmt::Display) {
    streams::print(&format!("{{\"version\":{VERSION},\"{part}\":{json}}}\n"));
}

fn faults(error: &Error) -> Value {
    let Some((diagnostics, sources)) = error.diagnostics() else {
        return json!([{ "message": error.to_string(), "report": error.to_string(), "range": null }]);
    };
    let fault = |diagnostic: &Diagnostic| {
        let ends = [diagnostic.span.start, diagnostic.span.end].map(|offset| sources.locate(offset));
        json!({
            "message": diagnostic.message,
            "report": render(std::slice::from_ref(diagnostic), sources, false),
            "range": (ends[0].file == 0).then(|| ends.map(|end| [end.line, end.column])),
        })
    };
    diagnostics.iter().take(MOST_SHOWN).map(fault).collect()
}

fn summary(report: &Report) -> Value {
    let order = |order: &Order| {
        let Caption { title, schedule, causes } = Caption::of(Some(order));
        json!({ "title": title, "schedule": schedule, "causes": causes, "outcome": outcome(&order.outcome) })
    };
    json!({
        "headline": explore::headline(report, &format!("Node {}", report.profile)),
        "complete": report.is_complete(),
        "count": report.orders.len(),
        "orders": report.orders.iter().take(MOST_ORDERS).map(order).collect::<Value>(),
    })
}

fn outcome(outcome: &Outcome) -> Value {
    let lines = explore::marked_lines(outcome);
    let line = |&(mark, text): &(char, &str)| {
        let shown = match text.char_indices().nth(MOST_CHARACTERS) {
            Some((end, _)) => harmless(&text[..end]) + "…",
            None => harmless(text),
        };
        json!({ "text": shown, "isError": mark == '!' })
    };
    let error = outcome.error.as_ref();
    json!({
        "lines": lines.iter().take(MOST_LINES).map(line).collect::<Value>(),
        "count": lines.len(),
        "exit": outcome.exit,
        "error": error.map(|error| json!({ "summary": error.summary, "place": error.place, "report": error.report })),
    })
}
