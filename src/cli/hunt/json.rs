//! The report of a hunt, as JSON.

use serde_json::{Value, json};

use crate::hunt::{Delay, Ending, Finding, Racer, Report, Verdict};
use crate::steer::{Kind, name_all};

pub(super) fn of(report: &Report) -> String {
    let verdict = report.finding.as_ref().map(|finding| finding.verdict);
    let whole = json!({
        "found": matches!(verdict, Some(Verdict::Race | Verdict::ReliesOnSlowness)),
        "runs": report.runs,
        "search_ms": report.search_time.as_millis() as u64,
        "failure": report.finding.as_ref().map(failure),
        "set_aside": report.set_aside.iter().map(failure).collect::<Value>(),
    });
    format!("{whole:#}\n")
}

fn failure(finding: &Finding) -> Value {
    let explanation = finding.explanation.as_ref();
    json!({
        "verdict": match finding.verdict {
            Verdict::Race => "race",
            Verdict::ReliesOnSlowness => "relies-on-slowness",
            Verdict::AlwaysFails => "always-fails",
            Verdict::Random => "random",
            Verdict::OnlyWhenSkipped => "only-when-skipped",
            Verdict::TooUnlucky => "too-unlucky",
        },
        "schedule": finding.plan.to_string(),
        "real_time": finding.needs_real_time,
        "exit": match finding.trial.ending {
            Ending::Exit(code) => Some(code),
            Ending::Signal(signal) => Some(128 + signal),
            Ending::Hang => None,
        },
        "output": finding.trial.output,
        "test": finding.symptom.test,
        "error": finding.symptom.error,
        "replays": { "failed": finding.replays.0, "made": finding.replays.1 },
        "outside": finding.trial.outside.iter().map(|&part| name_all(&[part])).collect::<Value>(),
        "delays": explanation.iter().flat_map(|explanation| &explanation.delays).map(delay).collect::<Value>(),
        "race": explanation.iter().flat_map(|explanation| explanation.race.iter().flatten()).map(racer).collect::<Value>(),
    })
}

fn delay(delay: &Delay) -> Value {
    let (file, line) = delay.place.clone().unzip();
    let ms = if delay.kind == Kind::EarlyTimer { 0.0 } else { delay.ms };
    let ms = if ms.fract() == 0.0 { json!(ms as u64) } else { json!(ms) };
    json!({ "what": delay.what, "file": file, "line": line, "ms": ms, "text": super::text::delay(delay) })
}

fn racer(racer: &Racer) -> Value {
    let (file, line) = racer.place.clone().unzip();
    json!({ "what": racer.name, "file": file, "line": line })
}
