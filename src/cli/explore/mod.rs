//! `evloop explore`.

mod json;
mod text;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::arguments::{Machine, Versions};
use super::{signals, streams};
use crate::error::Error;
use crate::event_loop::Profile;
use crate::event_loop::process::Launch;
use crate::explore::{Progress, Report, Setup, explore};
use crate::interrupt::Interrupt;
use crate::limits::Count;
use crate::runtime::{Runtime, with_program};
use crate::script::Script;

pub(super) use text::describe;

/// A search that is over sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

#[derive(Args)]
pub(super) struct Options {
    /// The version of Node to follow: 10, 18, 20, 22, 24 or 26, or all to compare them
    #[arg(long, value_name = "VERSION", default_value = "26")]
    node: Versions,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// List every order, however many there are
    #[arg(long)]
    all: bool,
    /// Exit with 1 unless there is proved to be exactly one order
    #[arg(long)]
    expect_one: bool,
    /// Find the schedule behind the output in this file, and exit with 1 if none is found
    #[arg(long = "match", value_name = "LOG", conflicts_with = "expect_one")]
    observed: Option<PathBuf>,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    machine: Machine,
}

/// How far a search goes.
#[derive(Args)]
pub(super) struct Effort {
    /// Leave out orders that need a longer stall than this
    #[arg(long, value_name = "MS")]
    max_stall: Option<u64>,
    /// Stop searching after this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    time_limit: Duration,
    /// Threads that search [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "write a number of seconds, such as 30".to_owned())
}

impl Default for Effort {
    fn default() -> Self {
        Self { max_stall: None, time_limit: Duration::from_secs(10), jobs: None }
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
            time_limit: self.time_limit,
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
    let observed =
        options.observed.as_ref().map(|path| Script::open(path, base.limits.source_size)).transpose()?;
    let wanted_output =
        observed.map(|log| log.text.lines().map(|line| format!("{line}\n")).collect::<String>());
    let profiles: &[Profile] = match &options.node {
        Versions::All => &Profile::ALL,
        Versions::One(profile) => std::slice::from_ref(profile),
    };
    let interrupt = Interrupt::default();
    signals::interrupt_on_ctrl_c(interrupt.clone())?;
    let mut reports = Vec::new();
    for &profile in profiles {
        let runtime = base.clone().profile(profile);
        interrupt.withdraw();
        let setup = Setup {
            wanted_output: wanted_output.clone(),
            ..options.effort.setup(&runtime, interrupt.clone())
        };
        reports.push(search(script, &runtime, &setup)?);
    }
    let text = match (&reports[..], options.json) {
        (_, true) => json::of(&reports),
        (_, false) if wanted_output.is_some() => reports.iter().map(text::describe_match).collect(),
        ([report], false) => describe(report, options.all),
        (_, false) => text::compare(&reports, options.all),
    };
    let results = |report: &Report| {
        report.orders.iter().map(|order| (order.stdout.clone(), order.exit)).collect::<Vec<_>>()
    };
    let is_one = reports.iter().all(|report| {
        report.is_complete() && report.orders.len() == 1 && results(report) == results(&reports[0])
    });
    let unmatched = wanted_output.is_some() && reports.iter().all(|report| report.orders.is_empty());
    Ok(streams::print(&text).max(i32::from((options.expect_one && !is_one) || unmatched)))
}

/// Shows a progress bar meanwhile, if standard error is a terminal.
pub(super) fn search(script: &Script, runtime: &Runtime, setup: &Setup) -> Result<Report, Error> {
    let style = ProgressStyle::with_template("searching [{bar:30}] {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(setup.time_limit.as_millis() as u64).with_style(style.progress_chars("=> "));
    let show = |Progress { orders, schedules }| {
        if bar.elapsed() > PATIENCE && !bar.is_hidden() {
            bar.set_message(format!("{} orders in {} schedules", Count(orders as u64), Count(schedules)));
            bar.set_position(bar.elapsed().as_millis() as u64);
        }
    };
    let report = with_program!(runtime.clone().simulated().prepare(script)?, |program| explore(
        &program, setup, &show
    ));
    bar.finish_and_clear();
    report
}
