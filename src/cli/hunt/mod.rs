//! `evloop hunt`.

mod github;
mod json;
mod junit;
mod page;
mod text;
pub(super) mod words;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use indicatif::ProgressBar;
use rustix::fs::{Access, access};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::explore::seconds;
use super::overwrite::InUse;
use super::{explain, signals, streams};
use crate::hunt::{Baseline, Cause, DEFAULT_RUNS, Event, Key, Report, Setup, Standing, Stop, hunt};
use crate::limits::Interrupt;
use crate::source::error::Error;
use crate::source::script::Script;
use crate::steer::Plan;

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(600);
const MOST_BASELINE_BYTES: usize = 1 << 30;
const FOUND: i32 = 1;
const BROKEN: i32 = 3;
const NO_ANSWER: i32 = 4;

#[derive(Args)]
pub(super) struct Options {
    /// Only tests whose full name has this text. Delays then grow to 2 s if shorter ones find nothing
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    test: Option<String>,
    /// Only failures whose error has this text. Delays grow likewise
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    error: Option<String>,
    /// Stop at the first finding
    #[arg(long)]
    first: bool,
    /// Check a fix: replay this token, and search near it
    #[arg(long, value_name = "TOKEN")]
    schedule: Option<Plan>,
    /// An earlier `--json` report, whose tests are listed and do not fail the hunt
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// A command for the shell to run before each run, for a suite that leaves state behind
    #[arg(long, value_name = "COMMAND")]
    reset: Option<OsString>,
    /// Search for this many runs [default: until little is left to try, and at most 100 for each length of delay]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// End the whole hunt after this long [default: 600, unless --runs is given]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The kinds of luck to try [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    causes: Vec<Cause>,
    /// Decides which schedules are tried
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The longest that anything is held up
    #[arg(long, value_name = "MS", default_value_t = 250, value_parser = value_parser!(u64).range(..=3_600_000))]
    max_stall: u64,
    /// Runs at a time, for a command that shares no ports or files between them
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=256))]
    jobs: u32,
    /// Also count output that differs from the calm run's as a failure
    #[arg(long)]
    same_output: bool,
    /// Write a page with each finding, and a passing and a failing run of its test
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Write JUnit XML, with a case for each test
    #[arg(long, value_name = "OUT")]
    junit: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// The command and its arguments, such as: npm test
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub(super) fn run(options: Options) -> Result<i32, Error> {
    let mut in_use = check_outputs(&options)?;
    let named = if options.causes.is_empty() { Cause::value_variants() } else { &options.causes };
    let of_the_token = options.schedule.as_ref().and_then(|plan| plan.date).map(|_| Cause::Date);
    let setup = Setup {
        causes: named.iter().copied().chain(of_the_token).collect(),
        command: options.command,
        runs: options.runs.unwrap_or(if options.time_limit.is_some() { u32::MAX } else { DEFAULT_RUNS }),
        makes_all_runs: options.runs.is_some(),
        time_limit: options.time_limit.or(options.runs.is_none().then_some(DEFAULT_TIME_LIMIT)),
        is_limited_by_the_user: options.runs.is_some() || options.time_limit.is_some(),
        seed: options.seed,
        longest_delay: Duration::from_millis(options.max_stall),
        jobs: options.jobs,
        same_output: options.same_output,
        test: options.test,
        error: options.error,
        stops_at_first: options.first,
        schedule: options.schedule,
        baseline: options.baseline.as_deref().map(read_baseline).transpose()?.unwrap_or_default(),
        reset: options.reset,
        traces: options.html.is_some(),
        interrupt: Interrupt::default(),
    };
    signals::interrupt_on(&[SIGHUP, SIGINT, SIGTERM], setup.interrupt.clone())?;
    let (report, error) = follow(&setup);
    let has_any = |standing| report.all(standing).iter().any(|it| !setup.baseline.contains(&it.failure.test));
    let found = has_any(Standing::Flaky);
    // A search that has passed over some of the tests must not end as a success.
    let unsteered = report
        .unsteered
        .first()
        .map(|words| Error::plain(format!("no race was found, but not every Node was steered: {words}")));
    match (error, unsteered) {
        (Some(error), _) | (None, Some(error)) if !found => return Err(error),
        (error, _) => error.iter().for_each(streams::complain),
    }
    report.unsteered.iter().for_each(|words| streams::remark("warning", words));

    let code = streams::print(&if options.json {
        json::of(&report, &setup, found)
    } else {
        text::of(&report, &setup)
    });
    let cannot = |error: std::io::Error| Error::cannot("write a report", &error);
    github::tell(&report, &setup).map_err(cannot)?;
    report.tests.iter().filter_map(|(_, test)| test.file.as_deref()).for_each(|file| in_use.add_source(file));
    if let Some(path) = &options.junit {
        in_use.add_output("--junit", path)?;
        explain::save(path, &junit::of(&report, &setup).map_err(cannot)?)?;
    }
    if let Some(path) = &options.html {
        let (page, sources) = page::of(&report, &setup);
        sources.iter().for_each(|name| in_use.add_source(name));
        in_use.add_output("--html", path).and_then(|()| explain::save(path, &page))?;
    }
    Ok(match report.stopped {
        _ if found => FOUND,
        Some(Stop::Signal) => NO_ANSWER,
        _ if has_any(Standing::Broken) => BROKEN,
        _ if has_any(Standing::Unsettled) || report.is_incomplete() => NO_ANSWER,
        _ => code,
    })
}

/// Refuses a file that cannot be written, before any time goes into the hunt.
fn check_outputs(options: &Options) -> Result<InUse, Error> {
    let sources = || {
        let mut in_use = InUse::default();
        options.command.iter().filter_map(|word| word.to_str()).for_each(|word| in_use.add_source(word));
        options.baseline.iter().for_each(|path| in_use.add_source(&path.to_string_lossy()));
        in_use.add_stdout();
        in_use
    };
    let mut in_use = sources();
    for (flag, path) in [("--junit", &options.junit), ("--html", &options.html)] {
        let Some(path) = path else { continue };
        in_use.add_output(flag, path)?;
        let folder =
            path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new(".")).join(".");
        let checked = if path.is_dir() {
            Err(rustix::io::Errno::ISDIR)
        } else {
            access(if path.exists() { path } else { &folder }, Access::WRITE_OK)
        };
        checked.map_err(|error| Error::cannot(&format!("write {}", path.display()), &error.into()))?;
    }
    Ok(sources())
}

fn read_baseline(path: &Path) -> Result<Baseline, Error> {
    Baseline::parse(&Script::open(path, MOST_BASELINE_BYTES)?.text).map_err(|error| {
        Error::plain(format!("{} is not a report of `evloop hunt --json`: {error}", path.display()))
    })
}

/// Makes the hunt, and tells of each failure as it comes.
fn follow(setup: &Setup) -> (Report, Option<Error>) {
    let (spinner, state) =
        (ProgressBar::new_spinner(), RefCell::new((Report::default(), BTreeSet::<(Key, bool)>::new())));
    spinner.enable_steady_tick(Duration::from_millis(120));
    let remark = |kind: &str, text: &str| spinner.suspend(|| streams::remark(kind, text));
    let result = hunt(setup, &|event| {
        let (report, seen) = &mut *state.borrow_mut();
        match &event {
            Event::Doing(doing) => spinner.set_message(doing.clone()),
            Event::Warning(words) => remark("warning", words),
            Event::Note(words) => remark("note", words),
            Event::Judged(key, finding) => {
                let name = words::name(&finding.failure.test);
                let is_flaky = finding.verdict.standing() == Standing::Flaky;
                let is_new = seen.insert((key.clone(), is_flaky));
                if is_new && is_flaky {
                    remark("flaky", &format!("{name}, which needs {}", text::needs(finding)));
                } else if is_new {
                    remark("failed", &format!("{name}: {}", words::short_error(finding)));
                }
            }
            _ => {}
        }
        report.take(event);
    });
    spinner.finish_and_clear();
    (state.into_inner().0, result.err())
}
