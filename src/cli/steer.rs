//! `evloop steer`.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use signal_hook::low_level::emulate_default_handler;

use super::{REFUSED, streams};
use crate::hunt::serve_trial;
use crate::source::error::Error;
use crate::steer::{DATES, Event, Level, Plan, Random, Settings, Setup, name_all, steer};

const NOTABLE_WAIT: Duration = Duration::from_secs(1);

#[derive(Args)]
pub(super) struct Options {
    /// Take a random schedule. The same seed gives the same run
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Take a schedule that `evloop hunt` has found
    #[arg(long, value_name = "TOKEN", conflicts_with = "seed")]
    schedule: Option<Plan>,
    /// Start at this date, such as 2028-02-29 or 2027-12-31T23:59:59. It is local unless it ends in Z or an offset
    #[arg(long, value_name = "DATE", value_parser = date)]
    date: Option<u64>,
    /// Wait out every timer and every delay, and skip nothing
    #[arg(long)]
    real_time: bool,
    /// Make one run of a hunt, as the files in this folder say
    #[arg(long, hide = true, value_name = "FOLDER")]
    trial: Option<PathBuf>,
    /// The command and its arguments, such as: npm test
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// In milliseconds since 1970.
fn date(text: &str) -> Result<u64, String> {
    let local = || text.parse::<DateTime>()?.to_zoned_datetime(TimeZone::system()).map(|it| it.timestamp());
    let moment = text
        .parse::<Timestamp>()
        .or_else(|_| local())
        .map_err(|error| format!("write a date as 2028-02-29 or 2027-12-31T23:59:59 ({error})"))?;
    let ms = u64::try_from(moment.as_millisecond()).ok().filter(|ms| DATES.contains(ms));
    ms.ok_or_else(|| "the year must be from 1980 to 2199".to_owned())
}

pub(super) fn run(options: Options) -> Result<i32, Error> {
    if let Some(folder) = &options.trial {
        return serve_trial(folder, options.command).map(|()| 0);
    }
    let seeded = || Plan { random: options.seed.map(Random::Seed), ..Plan::default() };
    let mut plan = options.schedule.clone().unwrap_or_else(seeded);
    plan.date = options.date.or(plan.date);
    let Options { command, real_time, .. } = options;
    let log_level = if plan.delays.is_empty() { Level::Nothing } else { Level::Delays };
    let setup = Setup {
        command,
        plan: Some(plan.clone()),
        real_time,
        log_level,
        script: Settings::default(),
        patience: None,
    };
    let run = steer(&setup)?;
    let refusal = run.refusal(&setup.command);
    match &refusal {
        Some(refusal) => streams::complain(&Error::plain(refusal)),
        None => run.unsteered.iter().chain(&run.warnings).for_each(|words| streams::remark("warning", words)),
    }
    let met = run
        .log()
        .filter_map(|record| if let Event::Chose(choice, _) = record.event { Some(choice) } else { None });
    plan.words_on_unmet(met).filter(|_| refusal.is_none()).inspect(|words| streams::remark("warning", words));
    if let Some((cause, length)) =
        run.real_wait.as_ref().filter(|(_, length)| !real_time && *length >= NOTABLE_WAIT)
    {
        let seconds = length.as_secs_f64();
        streams::remark("note", &format!("{seconds:.1} s were not skipped, because of {cause}"));
    }
    if !run.outside.is_empty() {
        let parts = name_all(&run.outside);
        streams::remark(
            "note",
            &format!("this run may not repeat exactly, since evloop does not time: {parts}"),
        );
    }
    if let Some(signal) = run.status.and_then(|status| status.signal()) {
        _ = emulate_default_handler(signal);
        return Ok(128 + signal);
    }
    let code = run.status.and_then(|status| status.code()).unwrap_or(1);
    if code == 0 && options.schedule.is_some() && !plan.is_by_test && std::io::stdout().is_terminal() {
        let advice = "`evloop hunt` runs a command with no terminal, and some runners time things otherwise on one. \
                      Add `2>&1 | cat` to replay that";
        streams::remark("note", advice);
    }
    Ok(if code == 0 && refusal.is_some() { REFUSED } else { code })
}
