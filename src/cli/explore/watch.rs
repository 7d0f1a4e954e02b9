//! Runs a search on a thread of its own, and watches over it.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::event_loop::process::Launch;
use crate::explore::{Progress, Report, Setup, explore};
use crate::limits::Count;
use crate::runtime::{Runtime, with_program};
use crate::source::error::Error;
use crate::source::script::Script;

/// A search that is over sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);
/// Some built-ins of QuickJS cannot be stopped. A search that ignores an interrupt for this long is left behind.
const STUCK: Duration = Duration::from_secs(1);
/// As much as the main thread usually has.
const SEARCH_STACK: usize = 8 << 20;

/// Shows a progress bar meanwhile, if standard error is a terminal.
pub(in crate::cli) fn search(script: &Script, runtime: &Runtime, setup: &Setup) -> Result<Report, Error> {
    let style = ProgressStyle::with_template("searching [{bar:30}] {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(setup.time_limit.as_millis() as u64).with_style(style.progress_chars("=> "));
    let shown = bar.clone();
    let show = move |Progress { orders, schedules }| {
        if shown.elapsed() > PATIENCE && !shown.is_hidden() {
            shown.set_message(format!("{} orders in {} schedules", Count(orders as u64), Count(schedules)));
            shown.set_position(shown.elapsed().as_millis() as u64);
        }
    };
    let (prepared, own_setup, (sender, result)) =
        (runtime.clone().simulated().prepare(script)?, setup.clone(), channel());
    let work = move || sender.send(with_program!(prepared, |program| explore(&program, &own_setup, &show)));
    std::thread::Builder::new()
        .stack_size(SEARCH_STACK)
        .spawn(work)
        .map_err(|error| Error::plain(format!("cannot start the search: {error}")))?;
    let mut heeded = Instant::now();
    let report = loop {
        match result.recv_timeout(STUCK / 10) {
            Ok(report) => break report,
            Err(RecvTimeoutError::Disconnected) => break Err(Error::plain("the search has failed")),
            Err(_) if !setup.interrupt.is_requested() => heeded = Instant::now(),
            Err(_) if heeded.elapsed() > STUCK => {
                break Ok(Report::out_of_time(setup, bar.elapsed() < setup.time_limit));
            }
            Err(_) => {}
        }
    };
    bar.finish_and_clear();
    report
}
