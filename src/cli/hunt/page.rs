//! The page of a hunt: its findings, each with a run of its test that passes and one that fails.

use super::{text, words};
use crate::hunt::{Finding, Report, Setup, Standing, TracedTest};
use crate::trace::page::{self, Caption};

/// With the names of the sources that it shows.
pub(super) fn of(report: &Report, setup: &Setup) -> (String, Vec<String>) {
    let labels = [
        (Standing::Flaky, "Flaky"),
        (Standing::Broken, "Broken"),
        (Standing::Unsettled, "Not settled"),
        (Standing::SetAside, "Set aside"),
    ];
    let all = labels
        .into_iter()
        .flat_map(|(standing, label)| report.all(standing).into_iter().map(move |it| (it, label)));
    let findings: Vec<_> = all.map(|(finding, label)| entry(finding, label, setup)).collect();
    let traces = findings.iter().flat_map(|finding| &finding.runs);
    let sources =
        traces.flat_map(|(trace, _)| trace.sources.all()).map(|(name, _)| name.to_owned()).collect();
    (page::of_findings(&findings, &text::summary(report, setup)), sources)
}

fn entry(finding: &Finding, standing: &'static str, setup: &Setup) -> page::Finding {
    let (mut runs, mut ends_ms) = (Vec::new(), Vec::new());
    for (TracedTest { trace, plan, end_ms }, title) in
        finding.traces.take().into_iter().flatten().zip(["passing", "failing"])
    {
        let delays = finding.explanation.delays.iter().filter(|_| !plan.delays.is_empty());
        let causes = delays.map(words::delay).collect();
        runs.push((trace, Caption { title: title.to_owned(), schedule: Some(plan.to_string()), causes }));
        ends_ms.push(end_ms);
    }
    let is_flaky = finding.verdict.standing() == Standing::Flaky;
    page::Finding {
        test: words::name(&finding.failure.test),
        standing,
        is_in_baseline: setup.baseline.contains(&finding.failure.test),
        place: words::whereabouts(finding),
        error: words::error(finding),
        needs: is_flaky.then(|| text::needs(finding)),
        evidence: words::evidence(finding),
        replay: words::can_be_replayed(finding).then(|| words::replay(finding)),
        ends_ms,
        runs,
    }
}
