//! `evloop explore`.

mod expectation;
mod json;
mod text;
#[cfg(unix)]
mod watch;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::arguments::{Machine, Versions};
use super::{signals, streams};
use crate::explore::{Report, Setup};
use crate::limits::Interrupt;
use crate::runtime::Runtime;
use crate::source::error::Error;
use crate::source::script::Script;
use crate::system::Instant;

pub(super) use text::{MOST_ORDERS_SHOWN, aside, causes, describe, gaps, lines, marked_lines};
#[cfg(unix)]
pub(super) use watch::search;

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Args)]
pub(super) struct Options {
    /// The version of Node to follow: 10, 18, 20, 22, 24 or 26, or all to compare them
    #[arg(long, value_name = "VERSION", default_value = "26")]
    node: Versions,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// List every order, however many there are
    #[arg(long)]
    pub all: bool,
    /// Exit with 1 unless there is proved to be exactly one order, with no uncaught error
    #[arg(long, conflicts_with = "real")]
    expect_one: bool,
    /// Exit with 1 unless every order is proved to pass: exit code 0, and no uncaught error
    #[arg(long, conflicts_with = "real")]
    expect_pass: bool,
    /// Find the schedule behind the output in this file, and exit with 1 if none is found
    #[arg(long = "match", value_name = "LOG", conflicts_with_all = ["expect_one", "expect_pass"])]
    observed: Option<PathBuf>,
    #[command(flatten)]
    pub effort: Effort,
    #[command(flatten)]
    machine: Machine,
}

/// How far a search goes.
#[derive(Args, Default)]
pub(super) struct Effort {
    /// Leave out orders that need a longer stall than this [default: none, or 250 for explore --real]
    #[arg(long, value_name = "MS")]
    pub max_stall: Option<u64>,
    /// Stop searching after this long [default: 10 for each version, or 30 for explore --real]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
    /// Threads that search [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

pub(super) fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "write a number of seconds, such as 30".to_owned())
}

impl Options {
    /// That of `--match`.
    pub fn observed_output(&self, most_bytes: usize) -> Result<Option<String>, Error> {
        let log = self.observed.as_ref().map(|path| Script::open(path, most_bytes)).transpose()?;
        Ok(log.map(|log| log.text.lines().map(|line| format!("{line}\n")).collect()))
    }
}

impl Effort {
    pub fn setup(&self, runtime: &Runtime, interrupt: Interrupt) -> Setup {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        Setup {
            profile: runtime.profile,
            pool_threads: runtime.threads,
            limits: runtime.limits,
            search_threads: self.jobs.map_or_else(cores, usize::from),
            time_limit: self.time_limit.unwrap_or(DEFAULT_TIME_LIMIT),
            longest_stall_ms: self.max_stall,
            wanted_output: None,
            interrupt,
        }
    }
}

pub(super) fn run(
    script: &Script,
    options: &Options,
    admit: impl Fn(Runtime) -> Runtime,
) -> Result<i32, Error> {
    let base = admit(options.machine.runtime());
    let wanted_output = options.observed_output(base.limits.source_size)?;
    let profiles = options.node.profiles();
    let interrupt = Interrupt::default();
    signals::interrupt_on_ctrl_c(interrupt.clone())?;
    let (started, mut reports) = (Instant::now(), Vec::<Report>::new());
    for (index, &profile) in profiles.iter().enumerate() {
        let runtime = base.clone().profile(profile);
        // A search that was left behind still has to see its interrupt.
        let own =
            if interrupt.is_requested() && index > 0 { Interrupt::default() } else { interrupt.clone() };
        let mut setup = options.effort.setup(&runtime, own);
        setup.wanted_output.clone_from(&wanted_output);
        if reports.iter().any(|report| report.was_interrupted) || interrupt.is_requested() {
            setup.time_limit = Duration::ZERO;
        } else if let Some(limit) = options.effort.time_limit {
            setup.time_limit = limit.saturating_sub(started.elapsed()) / (profiles.len() - index) as u32;
        }
        reports.push(search(script, &runtime, &setup)?);
    }
    let mut text = match (&reports[..], options.json) {
        (_, true) => json::of(&reports),
        (_, false) if wanted_output.is_some() => reports.iter().map(text::describe_match).collect(),
        ([report], false) => describe(report, options.all),
        (_, false) => text::compare(&reports, options.all),
    };
    let verdicts = [
        options.expect_one.then(|| expectation::one_order(&reports)),
        options.expect_pass.then(|| expectation::every_order_passes(&reports)),
    ];
    let unmet: Vec<String> = verdicts.into_iter().flatten().filter_map(Result::err).collect();
    if !options.json {
        text.extend(unmet.iter().map(|why| format!("\n{why}")));
    }
    let has_result = match wanted_output {
        Some(_) => reports.iter().any(|report| !report.orders.is_empty()),
        None => reports.iter().all(Report::has_run),
    };
    Ok(streams::print(&text).max(i32::from(!unmet.is_empty() || !has_result)))
}

#[cfg(target_family = "wasm")]
pub(super) fn search(script: &Script, runtime: &Runtime, setup: &Setup) -> Result<Report, Error> {
    use crate::event_loop::process::Launch;
    let prepared = runtime.clone().simulated().prepare(script)?;
    crate::runtime::with_program!(prepared, |program| crate::explore::explore(&program, setup, &drop))
}
