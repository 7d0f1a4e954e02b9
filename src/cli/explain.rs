//! `evloop explain` and `evloop why`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::explore::{self, Effort};
use super::overwrite::InUse;
use super::streams;
use crate::event_loop::process::Launch;
use crate::explore::{Report, Setup};
use crate::limits::Interrupt;
use crate::runtime::{Clock, Runtime, with_program};
use crate::source::diagnostic::harmless;
use crate::source::error::Error;
use crate::source::script::Script;
use crate::system;
use crate::trace::page::Caption;
use crate::trace::{self, Trace, why};

pub(super) const DEFAULT_TRACE_STEPS: usize = 200_000;
/// The page looks for other orders only of a run that is short enough to step through, and briefly.
pub(super) const LONGEST_EXPLORED_RUN: usize = 2000;
const PAGE_SEARCH_TIME: Duration = Duration::from_secs(3);
const MOST_ORDERS_IN_A_PAGE: usize = 24;

#[derive(Args)]
pub(super) struct Options {
    /// Print the trace as JSON
    #[arg(long)]
    json: bool,
    /// Write a page that steps through the run, and works offline
    #[arg(long, value_name = "OUT")]
    pub html: Option<PathBuf>,
    /// Show where two runs part, and why. Each is a schedule token or a version of Node
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set, conflicts_with_all = ["json", "perfetto"])]
    pub diff: Vec<String>,
    /// Write Chrome trace events, for ui.perfetto.dev
    #[arg(long, value_name = "OUT")]
    perfetto: Option<PathBuf>,
    /// Cut the trace after this many steps [default: 200000, or 20000 of each loop of real Node]
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=10_000_000))]
    pub max_trace: Option<usize>,
    /// End a run of real Node after this long [default: 10, or 120 for a command]
    #[arg(long, value_name = "SECONDS", value_parser = explore::seconds)]
    pub time_limit: Option<Duration>,
}

pub(super) fn explain(script: &Script, runtime: &Runtime, options: &Options) -> Result<i32, Error> {
    let trace = record(script, runtime, options.max_trace.unwrap_or(DEFAULT_TRACE_STEPS))?;
    show(trace, options, !script.is_file, |trace, in_use| page(script, runtime, trace, in_use))
}

/// Prints and saves what `options` ask for.
pub(super) fn show(
    trace: Trace,
    options: &Options,
    is_from_stdin: bool,
    page: impl FnOnce(Trace, &mut InUse) -> Result<String, Error>,
) -> Result<i32, Error> {
    let text = match (options.json, &options.html, &options.perfetto) {
        (true, ..) => trace::json::write(&trace),
        (false, None, None) => trace::table::draw(&trace, streams::width()),
        _ => String::new(),
    };
    if trace.exit.is_none() && text.is_empty() && trace.real.is_some() {
        streams::remark("note", &harmless(&trace.ending()));
    } else if trace.exit.is_none() && text.is_empty() {
        let steps = trace.steps.len();
        _ = writeln!(
            streams::stderr(),
            "note: the trace is cut after {steps} steps; `--max-trace` allows more"
        );
    }
    let code = i32::from(trace.was_refused);
    let mut in_use = InUse::default();
    add_sources(&mut in_use, &trace);
    if is_from_stdin {
        in_use.add_stdin();
    }
    if options.json {
        in_use.add_stdout();
    }
    let mut files = Vec::new();
    if let Some(path) = &options.perfetto {
        files.push(("--perfetto", path, trace::perfetto::write(&trace)));
    }
    if let Some(path) = &options.html {
        files.push(("--html", path, page(trace, &mut in_use)?));
    }
    files.iter().try_for_each(|(flag, path, _)| in_use.add_output(flag, path))?;
    files.iter().try_for_each(|(_, path, text)| save(path, text))?;
    Ok(streams::print(&text).max(code))
}

pub(super) fn why(
    script: &Script,
    runtime: Runtime,
    wanted: [&str; 2],
    effort: &Effort,
    interrupt: Interrupt,
) -> Result<String, Error> {
    let runtime = on_simulated_time(runtime);
    let trace = record(script, &runtime, DEFAULT_TRACE_STEPS)?;
    let stdout = trace.stdout();
    // The lines may be among those that the model has not come to, and no verdict would hold for the rest.
    if let Some(refusal) = trace.outcome.error.as_ref().filter(|_| trace.was_refused) {
        return Err(Error::plain(refusal.report.trim_start_matches("error: ").trim_end()));
    }
    let lines = why::find_lines(&trace, &stdout, wanted)?;
    let report = explore::search(script, &runtime, &effort.setup(&runtime, interrupt))?;
    Ok(fill(why::explain(&trace, lines).into_iter().chain(why::verdict(&report, lines))))
}

pub(super) fn fill(paragraphs: impl IntoIterator<Item = String>) -> String {
    // A token must stay in one piece.
    let wrapping = trace::table::wrapping(streams::width())
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    paragraphs
        .into_iter()
        .map(|paragraph| textwrap::fill(&paragraph, &wrapping) + "\n")
        .collect::<Vec<_>>()
        .join("\n")
}

pub(super) fn search_briefly(script: &Script, runtime: &Runtime) -> Result<Report, Error> {
    let setup =
        Setup { time_limit: PAGE_SEARCH_TIME, ..Effort::default().setup(runtime, Interrupt::default()) };
    explore::search(script, runtime, &setup)
}

pub(super) fn on_simulated_time(runtime: Runtime) -> Runtime {
    if matches!(runtime.clock, Clock::Real) { runtime.simulated() } else { runtime }
}

pub(super) fn record(script: &Script, runtime: &Runtime, most_steps: usize) -> Result<Trace, Error> {
    let process = |output| runtime.process(output, Interrupt::default());
    with_program!(runtime.prepare(script)?, |program| trace::record(
        &program,
        process,
        runtime.threads,
        most_steps
    ))
}

pub(super) fn add_sources(in_use: &mut InUse, trace: &Trace) {
    trace.sources.all().for_each(|(name, _)| in_use.add_source(name));
}

/// Another order may load other files, which are added to `in_use`.
fn page(script: &Script, runtime: &Runtime, trace: Trace, in_use: &mut InUse) -> Result<String, Error> {
    if trace.steps.len() > LONGEST_EXPLORED_RUN || trace.exit.is_none() {
        return Ok(trace::page::write(
            &[(trace, Caption::of(None))],
            "This run is long, so no other orders were looked for.",
        ));
    }
    let report = search_briefly(script, runtime)?;
    let runs = with_other_orders(script, runtime, trace, &report)?;
    runs[1..].iter().for_each(|(trace, _)| add_sources(in_use, trace));
    Ok(trace::page::write(&runs, &verdict(&report, runs.len())))
}

/// The run of `trace`, and then the likeliest of the others.
pub(super) fn with_other_orders(
    script: &Script,
    runtime: &Runtime,
    trace: Trace,
    report: &Report,
) -> Result<Vec<(Trace, Caption)>, Error> {
    let (own, others): (Vec<_>, Vec<_>) =
        report.orders.iter().partition(|order| order.outcome == trace.outcome);
    let mut runs = vec![(trace, Caption::of(own.first().copied()))];
    for order in others.into_iter().take(MOST_ORDERS_IN_A_PAGE - 1) {
        runs.push((
            record(script, &runtime.clone().replaying(order.token.clone()), 4 * LONGEST_EXPLORED_RUN)?,
            Caption::of(Some(order)),
        ));
    }
    Ok(runs)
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

pub(super) fn save(path: &Path, text: &str) -> Result<(), Error> {
    system::write(path, text).map_err(|error| Error::cannot(&format!("write {}", path.display()), &error))
}
