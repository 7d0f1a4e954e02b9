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
    let caption = |title: &str, plan: &Plan| Caption {
        title: title.to_owned(),
        schedule: Some(plan.to_string()),
        causes: finding
            .explanation
            .delays
            .iter()
            .filter(|_| !plan.delays.is_empty())
            .map(words::delay)
            .collect(),
    };
    let passing_plan = finding.passing_plan.clone().unwrap_or_else(|| Plan::by_test([]));
    let runs = [(passing, caption("passing", &passing_plan)), (failing, caption("failing", &finding.plan))];
    let verdict = format!("{}: {}", words::name(&finding.failure.test), words::short_error(finding));
    Some((page::side_by_side(&runs, &verdict), sources))
}
