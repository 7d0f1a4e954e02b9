//! `evloop study`: all that the playground shows of a program, from one search.
//!
//! Each part is a line of JSON, printed as soon as it is known: `faults` alone, `why` alone, or else `run`,
//! `report` and `page`. `playground/src/answers.d.ts` has their types, and is built together with this.

mod json;
mod language;

use std::time::Duration;

use serde_json::json;

use super::explain::{self, DEFAULT_TRACE_STEPS, LONGEST_EXPLORED_RUN};
use super::explore::{self, Effort};
use super::input::Input;
use super::{REFUSED, streams};
use crate::event_loop::process::{Capture, Failure, Guest, Launch, Runner};
use crate::explore::{Outcome, Setup};
use crate::limits::Interrupt;
use crate::runtime::{Runtime, with_program};
use crate::source::error::Error;
use crate::source::remedy::for_the_playground;
use crate::source::script::Script;
use crate::system::Instant;
use crate::trace::page::{self, Caption};
use crate::trace::{Trace, why};

const VERSION: u32 = 2;
const CALLBACKS_BETWEEN_LOOKS_AT_THE_CLOCK: u32 = 1024;

/// `asked` is empty, or has the numbers of two lines of standard output.
pub(super) fn run(input: &Input, runtime: &Runtime, effort: &Effort, asked: &[usize]) -> i32 {
    let setup = effort.setup(runtime, Interrupt::default());
    let answer = |script: &Script| match *asked {
        [first, second] => explain_order(script, runtime, &setup, [first, second]),
        _ => study(script, runtime, &setup),
    };
    for_the_playground(|| {
        let (error, meant) = match input.load().map(|script| (answer(&script), script)) {
            Ok((Ok(()), _)) => return 0,
            Ok((Err(error), script)) => (error, language::likelier_than_its_own(&script, runtime)),
            Err(error) => (error, None),
        };
        print("faults", json::faults(&error, meant));
        REFUSED
    })
}

fn study(script: &Script, runtime: &Runtime, setup: &Setup) -> Result<(), Error> {
    let trace = explain::record(script, runtime, 4 * LONGEST_EXPLORED_RUN)?;
    // Tracing costs steps, so only a plain run can tell that the program itself reaches a limit.
    let is_whole = trace.exit.is_some() && (trace.was_refused || !trace.outcome.was_stopped());
    let mut outcome =
        if is_whole { trace.outcome.clone() } else { run_within(setup.time_limit, script, runtime)? };
    place_limit(&mut outcome, &trace);
    print(
        "run",
        json::run(&outcome, if is_whole && !outcome.fails() { trace.left_waiting() } else { Vec::new() }),
    );
    // A search starts with this same run, and would be stopped as it was.
    if outcome.was_stopped() {
        print("report", json::without_a_search(runtime.profile));
        print("page", page::data(&[(trace, Caption::of(None))], "", false));
        return Ok(());
    }
    let report = explore::search(script, runtime, setup)?;
    print("report", json::report(&report));
    print("page", page::data(&explain::with_other_orders(script, runtime, trace, &report)?, "", false));
    Ok(())
}

/// A run that outlasts `time` is out of steps, and so its report names what kept it going.
fn run_within(time: Duration, script: &Script, runtime: &Runtime) -> Result<Outcome, Error> {
    let (started, capture) = (Instant::now(), Capture::new(runtime.limits.memory));
    let process = runtime.process(capture.output(), Interrupt::default())?;
    with_program!(runtime.prepare(script)?, |program| {
        let mut runner = Runner::new(program.launch(process)?);
        loop {
            for _ in 0..CALLBACKS_BETWEEN_LOOKS_AT_THE_CLOCK {
                let (action, _) = runner.upcoming();
                if let Some(exit) = runner.take(action).break_value() {
                    return Ok(Outcome::take(&mut runner, &capture, exit));
                }
            }
            if started.elapsed() > time {
                runner.guest.process().limits.steps = 0;
            }
        }
    })
}

/// JavaScript that is stopped between two promise jobs has no line. The trace knows where its jobs are.
fn place_limit(outcome: &mut Outcome, trace: &Trace) {
    let limit = outcome.error.as_mut().filter(|error| error.kind == Failure::Limit && error.place.is_none());
    let latest = trace.steps.iter().rev().find_map(|step| Some((&step.subject.what, step.subject.at?)));
    if let Some((limit, (what, at))) = limit.zip(latest) {
        limit.report =
            format!("{}; the last step traced is {what} at line {}\n", limit.report.trim_end(), at.line);
        limit.place = Some((trace.sources.name(at.file).to_owned(), at.line));
    }
}

fn explain_order(script: &Script, runtime: &Runtime, setup: &Setup, asked: [usize; 2]) -> Result<(), Error> {
    let trace = explain::record(script, runtime, DEFAULT_TRACE_STEPS)?;
    let (stdout, [first, second]) = (trace.stdout(), asked.map(|line| format!("#{line}")));
    let lines = why::find_lines(&trace, &stdout, [&first, &second])?;
    let report = explore::search(script, runtime, setup)?;
    let mut paragraphs = [why::explain(&trace, lines), why::verdict(&report, lines)].concat();
    let reversal = why::reversal(&report, lines);
    // In place of the flag, the page has a button.
    paragraphs.truncate(paragraphs.len() - usize::from(reversal.is_some()));
    print("why", json!({ "paragraphs": paragraphs, "reversal": reversal.map(|it| json::order(it, 1)) }));
    Ok(())
}

fn print(part: &str, json: impl std::fmt::Display) {
    streams::print(&format!("{{\"version\":{VERSION},\"{part}\":{json}}}\n"));
}
