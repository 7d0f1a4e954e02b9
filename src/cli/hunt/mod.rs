//! `evloop hunt`.

mod json;
mod text;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, value_parser};
use indicatif::ProgressBar;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::explore::seconds;
use super::overwrite::InUse;
use super::{explain, signals, streams};
use crate::hunt::{Ending, Finding, Setup, Trial, Verdict, hunt};
use crate::limits::Interrupt;
use crate::source::error::Error;
use crate::steer::TIME_TO_FINISH;
use crate::trace::page::{self, Caption};

const DEFAULT_RUNS: u32 = 100;
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(600);
const FOUND: i32 = 1;
const FAILS_HOWEVER_IT_IS_RUN: i32 = 3;

#[derive(Args)]
pub(super) struct Options {
    /// Stop after this many runs [default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Stop searching after this long [default: 600, unless --runs is given]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Decides which schedules are tried
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The longest that anything is held up
    #[arg(long, value_name = "MS", default_value_t = 100, value_parser = value_parser!(u64).range(..=3_600_000))]
    max_stall: u64,
    /// Runs at a time, for a command that shares no ports or files between them
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=256))]
    jobs: u32,
    /// Also count output that differs from the calm run's as a failure
    #[arg(long)]
    same_output: bool,
    /// Write a page with the passing and the failing run side by side
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// The command and its arguments, such as: npm test
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub(super) fn run(options: Options) -> Result<i32, Error> {
    let setup = Setup {
        command: options.command,
        runs: options.runs.unwrap_or(if options.time_limit.is_some() { u32::MAX } else { DEFAULT_RUNS }),
        time_limit: options.time_limit.or(options.runs.is_none().then_some(DEFAULT_TIME_LIMIT)),
        seed: options.seed,
        longest_delay: Duration::from_millis(options.max_stall),
        jobs: options.jobs,
        same_output: options.same_output,
        interrupt: Interrupt::default(),
    };
    signals::interrupt_on(&[SIGHUP, SIGINT, SIGTERM], setup.interrupt.clone())?;
    let spinner = ProgressBar::new_spinner();
    spinner.enable_steady_tick(Duration::from_millis(120));
    let report = hunt(&setup, &|doing| spinner.set_message(doing.to_owned()));
    spinner.finish_and_clear();
    let report = report?;
    let Trial { unsteered, warnings, ended, .. } = &report.calm;
    // A search that has passed over some of the tests must not end as a success.
    if let Some(words) = unsteered.first().filter(|_| report.finding.is_none()) {
        return Err(Error::plain(format!("no run failed, but not every Node was steered: {words}")));
    }
    unsteered.iter().chain(warnings).for_each(|words| streams::remark("warning", words));
    if !ended.is_empty() {
        let (seconds, all) = (TIME_TO_FINISH.as_secs(), ended.join("`, `"));
        streams::remark(
            "note",
            &format!("still running {seconds} s after the command, and so ended: `{all}`"),
        );
    }
    let code = streams::print(&if options.json { json::of(&report) } else { text::of(&report, &setup) });
    if let Some(path) = &options.html {
        save_page(path, report.finding.as_ref(), &setup.command)?;
    }
    Ok(match report.finding.map(|finding| finding.verdict) {
        None => code,
        Some(Verdict::Race | Verdict::ReliesOnSlowness) => FOUND,
        Some(_) => FAILS_HOWEVER_IT_IS_RUN,
    })
}

fn save_page(path: &Path, finding: Option<&Finding>, command: &[OsString]) -> Result<(), Error> {
    let shown = finding.and_then(|finding| {
        let (explanation, exit) = (
            finding.explanation.as_ref()?,
            if let Ending::Exit(code) = finding.trial.ending { code } else { 1 },
        );
        Some((finding, explanation, explanation.traces([0, exit])?))
    });
    let Some((finding, explanation, [passing, failing])) = shown else {
        streams::remark("note", "no page was written, since there are no two runs of your code to compare");
        return Ok(());
    };
    let mut in_use = InUse::default();
    passing.sources.all().for_each(|(name, _)| in_use.add_source(name));
    command.iter().filter_map(|word| word.to_str()).for_each(|word| in_use.add_source(word));
    in_use.add_output("--html", path)?;
    let caption = |title: &str, schedule: String, causes| Caption {
        title: title.to_owned(),
        schedule: Some(schedule),
        causes,
    };
    let runs = [
        (passing, caption("passing", crate::steer::Plan::default().to_string(), Vec::new())),
        (
            failing,
            caption(
                "failing",
                finding.plan.to_string(),
                explanation.delays.iter().map(text::delay).collect(),
            ),
        ),
    ];
    explain::save(path, &page::side_by_side(&runs, text::symptom(finding).trim()))
}
