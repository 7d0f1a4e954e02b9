//! The page of a hunt: the passing and the failing run of its first finding, side by side.

use super::words;
use crate::hunt::{Report, Standing};
use crate::steer::Plan;
use crate::trace::page::{self, Caption};

/// With the names of the sources that it shows. `None` if there are no two runs of the user's code to compare.
pub(super) fn of(report: &Report) -> Option<(String, Vec<String>)> {
    let flaky = report.all(Standing::Flaky);
    let (finding, [passing, failing]) =
        flaky.iter().find_map(|it| Some((it, it.explanation.traces.take()?)))?;
    let sources = passing.sources.all().map(|(name, _)| name.to_owned()).collect();
    let explanation = &finding.explanation;
    let causes = || {
        let when = explanation.when.iter().map(|when| format!("it fails {when}"));
        when.chain(explanation.delays.iter().map(words::delay))
            .chain(explanation.sources.iter().map(words::source))
    };
    // The delays of a test that fails calmly are those of its passing run.
    let caption = |title: &str, plan: &Plan, is_failing: bool| Caption {
        title: title.to_owned(),
        schedule: Some(plan.to_string()),
        causes: causes()
            .filter(|_| if explanation.delays.is_empty() { is_failing } else { !plan.delays.is_empty() })
            .collect(),
    };
    let calm = || Plan { seed: finding.plan.seed, ..Plan::by_test([]) };
    let passing_plan = finding.passing_plan.clone().unwrap_or_else(calm);
    let runs = [
        (passing, caption("passing", &passing_plan, false)),
        (failing, caption("failing", &finding.plan, true)),
    ];
    let verdict = format!("{}: {}", words::name(&finding.failure.test), words::short_error(finding));
    Some((page::side_by_side(&runs, &verdict), sources))
}
