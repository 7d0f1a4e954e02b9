//! The report of a hunt, as JSON.

use clap::ValueEnum;
use clap::builder::PossibleValue;
use serde_json::{Value, json};

use super::words;
use crate::hunt::{Delay, Ending, Finding, Place, Racer, Report, Setup, Source, Standing, Stop, Verdict};
use crate::steer::name_all;

/// The first had no such key.
const VERSION: u32 = 2;

pub(super) fn of(report: &Report, setup: &Setup, found: bool) -> String {
    let all =
        |standing| report.all(standing).into_iter().map(|it| failure(it, setup)).collect::<Vec<Value>>();
    let [findings, broken, unsettled] = [Standing::Flaky, Standing::Broken, Standing::Unsettled].map(all);
    let ((runs, search_time), (swapped, possible)) = (report.search(), report.coverage.pairs);
    let whole = json!({
        "version": VERSION,
        "found": found,
        "runs": runs,
        "search_ms": search_time.as_millis() as u64,
        "total_runs": report.total.0,
        "total_ms": report.total.1.as_millis() as u64,
        "stopped": report.stopped.map(|stop| if stop == Stop::Signal { "signal" } else { "time" }),
        "tests": { "seen": report.tests.len(), "hunted": report.hunted_count() },
        "pairs": { "swapped": swapped, "possible": possible },
        "failure": findings.iter().chain(&broken).chain(&unsettled).next(),
        "findings": findings,
        "broken": broken,
        "unsettled": unsettled,
        "set_aside": all(Standing::SetAside),
    });
    format!("{whole:#}\n")
}

pub(super) fn verdict(finding: &Finding) -> &'static str {
    match finding.verdict {
        Verdict::Race => "race",
        Verdict::ReliesOnSlowness => "relies-on-slowness",
        Verdict::AlwaysFails => "always-fails",
        Verdict::CannotRunTwice => "cannot-run-twice",
        Verdict::Random => "random",
        Verdict::Unsettled => "unsettled",
        Verdict::OnlyWhenSkipped => "only-when-skipped",
        Verdict::TooUnlucky => "too-unlucky",
    }
}

fn failure(finding: &Finding, setup: &Setup) -> Value {
    let (test, race) = (&finding.failure.test, finding.explanation.race.as_ref());
    json!({
        "verdict": verdict(finding),
        "cause": (finding.verdict.standing() == Standing::Flaky).then(|| finding.cause.to_possible_value()).flatten().as_ref().map(PossibleValue::get_name),
        "when": finding.explanation.when,
        "test": test.name(),
        "file": test.file,
        "error": words::error(finding),
        "error_at": place(&finding.failure.place),
        "needs_ms": number(finding.needs_ms()),
        "schedule": finding.plan.to_string(),
        "passing_schedule": finding.passing_plan.as_ref().map(ToString::to_string),
        "replay": finding.replay(),
        "real_time": finding.needs_real_time,
        "exit": match finding.ending {
            Ending::Exit(code) => Some(code),
            Ending::Signal(signal) => Some(128 + signal),
            Ending::Hang => None,
        },
        "output": finding.output,
        "replays": { "failed": finding.replays.0, "made": finding.replays.1 },
        "with_real_waiting": finding.is_confirmed_by_waiting,
        "retried": finding.failure.has_recovered,
        "in_baseline": setup.baseline.contains(test),
        "outside": finding.outside.iter().map(|&part| name_all(&[part])).collect::<Value>(),
        "delays": finding.explanation.delays.iter().map(delay).chain(finding.explanation.sources.iter().map(source)).collect::<Value>(),
        "race": race.iter().flat_map(|race| &race.racers).map(racer).collect::<Value>(),
        "shared": race.and_then(|race| race.shared.as_ref()),
        "cure": words::cure(finding),
        "notes": finding.remarks,
    })
}

fn place(place: &Option<Place>) -> Option<Value> {
    place.as_ref().map(|Place { file, line }| json!({ "file": file, "line": line }))
}

fn number(ms: f64) -> Value {
    if ms.fract() == 0.0 { json!(ms as u64) } else { json!(ms) }
}

fn delay(delay: &Delay) -> Value {
    entry(&delay.what, &delay.place, &delay.from, delay.ms, words::delay(delay))
}

fn source(source: &Source) -> Value {
    entry(&source.what, &source.place, &source.from, 0.0, words::source(source))
}

/// One of `delays`.
fn entry(what: &str, at: &Option<Place>, from: &Option<Place>, ms: f64, text: String) -> Value {
    let (file, line) = at.as_ref().map(|place| (&place.file, place.line)).unzip();
    json!({ "what": what, "file": file, "line": line, "from": place(from), "ms": number(ms), "text": text })
}

fn racer(racer: &Racer) -> Value {
    let (file, line) = racer.place.as_ref().map(|place| (&place.file, place.line)).unzip();
    json!({ "what": racer.name, "file": file, "line": line, "from": place(&racer.from), "timer_ms": racer.length_ms })
}
