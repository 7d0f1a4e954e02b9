//! `evloop explain` and `evloop why`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::explore::{self, Effort};
use super::streams;
use crate::error::Error;
use crate::event_loop::process::Launch;
use crate::explore::{Report, Setup};
use crate::interrupt::Interrupt;
use crate::runtime::{Clock, Runtime, with_program};
use crate::script::Script;
use crate::trace::{self, Trace, why};

const DEFAULT_TRACE_STEPS: usize = 200_000;
/// The page looks for other orders only of a run that is short enough to step through, and briefly.
const LONGEST_EXPLORED_RUN: usize = 2000;
const PAGE_SEARCH_TIME: Duration = Duration::from_secs(3);
const MOST_ORDERS_IN_A_PAGE: usize = 24;

#[derive(Args)]
pub(super) struct Options {
    /// Print the trace as JSON
    #[arg(long)]
    json: bool,
    /// Write a page that steps through the run, and works offline
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Write Chrome trace events, for ui.perfetto.dev
    #[arg(long, value_name = "OUT")]
    perfetto: Option<PathBuf>,
    /// Cut the trace after this many steps
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TRACE_STEPS, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=10_000_000))]
    max_trace: usize,
}

pub(super) fn explain(script: &Script, runtime: Runtime, options: &Options) -> Result<i32, Error> {
    let runtime = on_simulated_time(runtime);
    let trace = record(script, &runtime, options.max_trace)?;
    let text = match (options.json, &options.html, &options.perfetto) {
        (true, ..) => trace::json::write(&trace),
        (false, None, None) => trace::table::draw(&trace, streams::width()),
        _ => String::new(),
    };
    if trace.exit.is_none() && text.is_empty() {
        eprintln!("note: the trace is cut after {} steps; `--max-trace` allows more", trace.steps.len());
    }
    if let Some(path) = &options.perfetto {
        save(path, &trace::perfetto::write(&trace))?;
    }
    if let Some(path) = &options.html {
        save(path, &page(script, &runtime, trace)?)?;
    }
    Ok(streams::print(&text))
}

pub(super) fn why(
    script: &Script,
    runtime: Runtime,
    wanted: [&str; 2],
    effort: &Effort,
) -> Result<i32, Error> {
    let runtime = on_simulated_time(runtime);
    let trace = record(script, &runtime, DEFAULT_TRACE_STEPS)?;
    let stdout = trace.stdout();
    let lines = why::find_lines(&trace, &stdout, wanted)?;
    let report = explore::search(script, &runtime, &effort.setup(&runtime, Interrupt::default()))?;
    // A token must stay in one piece.
    let wrapping = textwrap::Options::new(streams::width())
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let paragraphs = why::explain(&trace, lines).into_iter().chain(why::verdict(&report, lines));
    Ok(streams::print(
        &paragraphs
            .map(|paragraph| textwrap::fill(&paragraph, &wrapping) + "\n")
            .collect::<Vec<_>>()
            .join("\n"),
    ))
}

fn on_simulated_time(runtime: Runtime) -> Runtime {
    if matches!(runtime.clock, Clock::Real) { runtime.simulated() } else { runtime }
}

fn record(script: &Script, runtime: &Runtime, most_steps: usize) -> Result<Trace, Error> {
    let process = |output| runtime.process(output, Interrupt::default());
    with_program!(runtime.prepare(script)?, |program| trace::record(
        &program,
        process,
        runtime.threads,
        most_steps
    ))
}

fn page(script: &Script, runtime: &Runtime, trace: Trace) -> Result<String, Error> {
    if trace.steps.len() > LONGEST_EXPLORED_RUN || trace.exit.is_none() {
        return Ok(trace::page::write(
            &[(trace, None)],
            "This run is long, so no other orders were looked for.",
        ));
    }
    let setup =
        Setup { time_limit: PAGE_SEARCH_TIME, ..Effort::default().setup(runtime, Interrupt::default()) };
    let report = explore::search(script, runtime, &setup)?;
    let (stdout, exit) = (trace.stdout(), trace.exit);
    let (own, others): (Vec<_>, Vec<_>) =
        report.orders.iter().partition(|order| order.stdout == stdout && Some(order.exit) == exit);
    let mut runs = vec![(trace, own.first().copied())];
    for order in others.into_iter().take(MOST_ORDERS_IN_A_PAGE - 1) {
        runs.push((
            record(script, &runtime.clone().replaying(order.token.clone()), 4 * LONGEST_EXPLORED_RUN)?,
            Some(order),
        ));
    }
    Ok(trace::page::write(&runs, &verdict(&report, runs.len())))
}

fn verdict(report: &Report, shown: usize) -> String {
    let count = report.orders.len();
    let rest = if count > shown { format!(" The {shown} likeliest are here.") } else { String::new() };
    match (report.is_complete(), count) {
        (true, 1) => "This order is guaranteed.".to_owned(),
        (true, _) => format!("Node can print {count} orders.{rest}"),
        (false, _) => format!("An incomplete search found {count}, and there may be other orders.{rest}"),
    }
}

fn save(path: &Path, text: &str) -> Result<(), Error> {
    std::fs::write(path, text)
        .map_err(|error| Error::plain(format!("cannot write {}: {error}", path.display())))
}
