//! The report of a hunt, for people.

use unicode_width::UnicodeWidthStr;

use super::words;
use crate::hunt::{Cause, Finding, Report, Setup, Standing, Stop};
use crate::limits::Count;

/// A longer name is not padded for, so that one does not push every place off the screen.
const WIDEST_NAME: usize = 60;

pub(super) fn of(report: &Report, setup: &Setup) -> String {
    let mut parts = vec![summary(report, setup)];
    let flaky = report.all(Standing::Flaky);
    parts.extend((flaky.len() > 1).then(|| table(&flaky)));
    let labels = [
        (Standing::Flaky, ""),
        (Standing::Broken, "broken: "),
        (Standing::Unsettled, "not settled: "),
        (Standing::SetAside, "set aside: "),
    ];
    for (standing, label) in labels {
        for finding in report.all(standing) {
            let known =
                if setup.baseline.contains(&finding.failure.test) { " (in the baseline)" } else { "" };
            let lines: String = words::details(finding).iter().map(|line| format!("  {line}\n")).collect();
            parts.push(format!("{label}{}{known}\n{lines}", words::name(&finding.failure.test)));
        }
    }
    parts.join("\n")
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", Count(count as u64), if count == 1 { one } else { many })
}

pub(super) fn summary(report: &Report, setup: &Setup) -> String {
    let [flaky, broken, unsettled] =
        [Standing::Flaky, Standing::Broken, Standing::Unsettled].map(|it| report.all(it).len());
    let (seen, (runs, time)) = (report.tests.len(), report.total);
    let effort = format!("{}, {:.0} s.", counted(runs as usize, "run", "runs"), time.as_secs_f64().max(1.0));
    let untried = report.untried_count();
    let mut clauses = vec![match flaky {
        0 if seen > 1 => format!("No race found in {} tests", Count(seen as u64)),
        0 => "No race found".to_owned(),
        _ if seen <= flaky => format!("{} flaky", counted(flaky, "test is", "tests are")),
        _ => {
            format!("{flaky} of {} tests {} flaky", Count(seen as u64), if flaky == 1 { "is" } else { "are" })
        }
    }];
    clauses.extend((broken > 0).then(|| {
        format!(
            "{} broken",
            if seen > 1 { counted(broken, "is", "are") } else { counted(broken, "test is", "tests are") }
        )
    }));
    clauses.extend(
        (unsettled > 0).then(|| format!("{} not settled", counted(unsettled, "failure is", "failures are"))),
    );
    if flaky + broken == 0
        && (unsettled > 0 || report.is_incomplete() || report.stopped == Some(Stop::Signal))
    {
        clauses[0] = "There is no answer".to_owned();
    }
    let last = clauses.pop().unwrap_or_default();
    let all = if clauses.is_empty() { last } else { format!("{}, and {last}", clauses.join(", ")) };
    let mut lines = vec![format!("{all}. {effort}")];
    let cut = if runs == 0 { " before the command had ended once" } else { "" };
    lines.extend(report.stopped.map(|stop| match stop {
        Stop::Signal => format!("The hunt was stopped by a signal{cut}."),
        Stop::Time => format!("The hunt was stopped by its time limit{cut}."),
    }));
    let has_ended_early = setup.stops_at_first && flaky > 0;
    lines.extend(
        (untried > 0 && !has_ended_early)
            .then(|| format!("{} not been tried under delays.", counted(untried, "test has", "tests have"))),
    );
    let (coverage, is_quiet) = (report.coverage, flaky + broken + unsettled == 0);
    let has_delays = setup.causes.contains(&Cause::Timing);
    if runs > 0 && has_delays && !coverage.has_choices && is_quiet {
        lines.push(
            "There was nothing to delay: no timer, file call, socket or message in your own code.".to_owned(),
        );
    } else if runs > 1 && has_delays && (is_quiet || seen > flaky + broken) && !has_ended_early {
        let (swapped, possible) = (Count(coverage.pairs.0 as u64), Count(coverage.pairs.1 as u64));
        let pairs = if coverage.pairs.1 == 0 {
            "found no two events that can swap".to_owned()
        } else {
            format!("showed {swapped} of the {possible} pairs that can swap in both orders")
        };
        lines.push(format!("Delays of up to {} ms {pairs}.", coverage.longest_delay.as_millis()));
    }
    if runs > 0 && !has_ended_early {
        lines.extend(other_causes(report, setup, is_quiet));
    }
    if runs > 1 && is_quiet && (coverage.has_choices || report.tried.values().any(|&has_applied| has_applied))
    {
        lines.push(
            "That is a sample, and no proof. `--runs`, `--seed` and `--max-stall` try more.".to_owned(),
        );
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// What has been tried beside delays, and what the hunt has not got to.
fn other_causes(report: &Report, setup: &Setup, is_quiet: bool) -> Vec<String> {
    let all = [
        (Cause::Network, "data in pieces"),
        (Cause::Random, "other random numbers"),
        (Cause::Date, "other dates"),
    ];
    let sentence = |start: &str, state: Option<&bool>| {
        let own =
            all.iter().filter(|(cause, _)| setup.causes.contains(cause) && report.tried.get(cause) == state);
        let names: Vec<&str> = own.map(|&(_, name)| name).collect();
        let (last, others) = names.split_last()?;
        Some(if others.is_empty() {
            format!("{start} {last}.")
        } else {
            format!("{start} {} and {last}.", others.join(", "))
        })
    };
    let tried = sentence("The hunt tried", Some(&true)).filter(|_| is_quiet);
    tried.into_iter().chain(sentence("It ended before it was done with", None)).collect()
}

pub(super) fn needs(finding: &Finding) -> String {
    match finding.cause {
        Cause::Timing => format!("{} ms", finding.needs_ms().ceil()),
        Cause::Network => "pieces".to_owned(),
        Cause::Random => "a draw".to_owned(),
        Cause::Date => "a date".to_owned(),
    }
}

fn table(findings: &[&Finding]) -> String {
    let row = |finding: &&Finding| {
        [needs(finding), words::name(&finding.failure.test), words::whereabouts(finding)]
    };
    let rows: Vec<[String; 3]> =
        [["needs", "test", "where"].map(str::to_owned)].into_iter().chain(findings.iter().map(row)).collect();
    let widest = |column: usize| {
        rows.iter().map(|row| row[column].width()).filter(|&it| it <= WIDEST_NAME).max().unwrap_or(0)
    };
    let (of_needs, of_names) = (widest(0), widest(1));
    let line = |[needs, name, place]: &[String; 3]| {
        format!(
            "{needs:>of_needs$}   {name}{}   {place}\n",
            " ".repeat(of_names.saturating_sub(name.width()))
        )
    };
    rows.iter().map(line).collect()
}
