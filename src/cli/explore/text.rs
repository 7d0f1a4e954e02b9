//! The report of a search, for people.

use rustc_hash::FxHashSet;

use crate::event_loop::process::Stream;
use crate::explore::{Need, Order, Outcome, Report};
use crate::limits::Count;
use crate::source::diagnostic::harmless;

pub(in crate::cli) const MOST_ORDERS_SHOWN: usize = 12;
const MOST_LINES_SHOWN: usize = 24;

pub(in crate::cli) fn describe(report: &Report, show_all: bool) -> String {
    format!("{}\n{}", headline(report, &format!("Node {}", report.profile)), body(report, show_all))
}

fn headline(report: &Report, versions: &str) -> String {
    let count = report.orders.len();
    let orders = if count == 1 { "One order".to_owned() } else { format!("{} orders", Count(count as u64)) };
    let within = within(report);
    match (report.is_complete(), count) {
        (true, 1) if within.is_empty() => format!("{orders} on {versions}, guaranteed."),
        (true, _) => format!("{orders} on {versions}{within}. There is no other."),
        (false, 0) => format!("No order found on {versions}{within}.\n{}", gaps(report)),
        (false, 1) => format!("{orders} found on {versions}{within}.\n{}", gaps(report)),
        (false, _) => format!("{orders} found on {versions}{within}, the likeliest first.\n{}", gaps(report)),
    }
}

fn within(report: &Report) -> String {
    report.longest_stall_ms.map(|ms| format!(", with no stall of more than {ms} ms")).unwrap_or_default()
}

pub(in crate::cli) fn gaps(report: &Report) -> String {
    let gaps: Vec<String> = report.gaps.iter().map(ToString::to_string).collect();
    format!("The search is incomplete: {}", gaps.join("; and "))
        + if gaps.concat().contains('\n') { "" } else { "." }
}

fn body(report: &Report, show_all: bool) -> String {
    let Some(usual) = report.orders.first() else { return String::new() };
    if report.orders.len() == 1 {
        return format!("\n{}", lines(&usual.outcome, None, show_all));
    }
    let shown = if show_all { report.orders.len() } else { MOST_ORDERS_SHOWN };
    let (mut text, mut section) = (String::new(), None);
    for (order, number) in report.orders.iter().take(shown).zip(1..) {
        if section.replace(order.need) != Some(order.need) {
            text += &format!("\n{}\n", title(order.need));
        }
        text += &format!("\n{number}. {}", entry(order, (number > 1).then_some(usual), show_all));
    }
    if report.orders.len() > shown {
        text += &format!(
            "\n{} more are listed by `--all` and `--json`.\n",
            Count((report.orders.len() - shown) as u64)
        );
    }
    text + "\n`evloop run` replays an order with its `--schedule`, and `evloop force` makes Node take it.\n"
}

fn title(need: Need) -> &'static str {
    match need {
        Need::Usual => "THE USUAL ORDER",
        Need::Nothing => "EVERYDAY RACES",
        Need::FasterMachine => "ON A FASTER MACHINE, OR IN A WARM PROCESS",
        Need::Stall => "AFTER A STALL",
    }
}

fn entry(order: &Order, beside: Option<&Order>, show_all: bool) -> String {
    schedule(order) + &lines(&order.outcome, beside.map(|other| &other.outcome), show_all)
}

/// How to bring an order about, and how it then ends.
pub(super) fn failure(order: &Order) -> String {
    format!("   {}{}", schedule(order), ending(&order.outcome))
}

fn schedule(order: &Order) -> String {
    let stall = if order.stall_ms > 0 {
        format!("  (needs a stall of {} ms)", order.stall_ms)
    } else {
        String::new()
    };
    let causes: String = causes(order).map(|cause| format!("   {cause}\n")).collect();
    format!("--schedule {}{stall}\n{causes}", order.token)
}

/// The first starts with "when", and the rest with "and".
pub(in crate::cli) fn causes(order: &Order) -> impl Iterator<Item = String> {
    let words = ["when"].into_iter().chain(std::iter::repeat("and"));
    words.zip(&order.causes).map(|(word, cause)| format!("{word} {}", harmless(cause)))
}

pub(in crate::cli) fn aside(words: String) -> String {
    format!("       : {words}\n")
}

fn ending(outcome: &Outcome) -> String {
    let Some(error) = &outcome.error else { return aside(format!("exit code {}", outcome.exit)) };
    let place = error.place.as_ref().map(|(file, line)| format!(" at {file}:{line}")).unwrap_or_default();
    let heading = format!("fails{place}, with exit code {}", outcome.exit);
    let summary = error.summary.trim_end().lines().take(MOST_LINES_SHOWN).map(|line| format!("  {line}"));
    let summary = summary.chain(error.remark.iter().map(|remark| format!("  {}", remark.words)));
    [heading].into_iter().chain(summary).map(|line| aside(harmless(line.trim_end()).to_string())).collect()
}

/// Each line of both streams, with the mark of its own.
pub(in crate::cli) fn marked_lines(outcome: &Outcome) -> Vec<(char, &str)> {
    let pieces = outcome.transcript.pieces();
    let mark = |stream| if stream == Stream::Stdout { '|' } else { '!' };
    pieces.flat_map(|(stream, text)| text.lines().map(move |line| (mark(stream), line))).collect()
}

/// The output, numbered, without the start and the end that it shares with `beside`.
pub(in crate::cli) fn lines(outcome: &Outcome, beside: Option<&Outcome>, show_all: bool) -> String {
    let own = marked_lines(outcome);
    let other: Vec<_> = beside.into_iter().flat_map(marked_lines).collect();
    let start = own.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let shared_end =
        own[start..].iter().rev().zip(other[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let end = own.len() - shared_end;
    let cut = if show_all { end } else { end.min(start + MOST_LINES_SHOWN) };
    let count = |count: usize| {
        if count == 1 { "1 line".to_owned() } else { format!("{} lines", Count(count as u64)) }
    };

    let mut text = String::new();
    text.extend((start > 0).then(|| aside(format!("{} as in order 1", count(start)))));
    text.extend(
        (start..cut).map(|index| format!("{:>6} {} {}\n", index + 1, own[index].0, harmless(own[index].1))),
    );
    text.extend((cut < end).then(|| aside(format!("and {} more", count(end - cut)))));
    text.extend((start == end && own.len() < other.len()).then(|| {
        aside(format!("without the next {}", count(other.len() - own.len()).trim_start_matches("1 ")))
    }));
    text.extend(
        (shared_end > 0)
            .then(|| aside(format!("the last {} as in order 1", count(shared_end).trim_start_matches("1 ")))),
    );
    text.extend((own.is_empty() && other.is_empty()).then(|| aside("no output".to_owned())));
    let ends_notably = outcome.fails() || beside.is_some_and(Outcome::fails);
    text.extend(ends_notably.then(|| ending(outcome)));
    text
}

pub(super) fn describe_match(report: &Report) -> String {
    let (version, within) = (report.profile, within(report));
    match report.orders.first() {
        Some(order) if order.need == Need::Usual => {
            format!("That is the usual order on Node {version}: --schedule {}\n", order.token)
        }
        Some(order) => format!("Node {version} can print that: {}", entry(order, None, false)),
        None if report.is_complete() => format!("No schedule prints that on Node {version}{within}.\n"),
        None => {
            format!("No schedule that prints that was found on Node {version}{within}.\n{}\n", gaps(report))
        }
    }
}

/// Versions that have the same orders are described together, by the latest of them.
pub(super) fn compare(reports: &[Report], show_all: bool) -> String {
    fn results(report: &Report) -> (FxHashSet<&Outcome>, bool) {
        (report.orders.iter().map(|order| &order.outcome).collect(), report.is_complete())
    }
    let mut groups: Vec<Vec<&Report>> = Vec::new();
    for report in reports {
        match groups.iter_mut().find(|group| results(group[0]) == results(report)) {
            Some(group) => group.push(report),
            None => groups.push(vec![report]),
        }
    }
    let names = |group: &[&Report]| {
        let versions: Vec<String> = group.iter().map(|report| report.profile.to_string()).collect();
        let (last, earlier) =
            versions.split_last().map_or(("", &[][..]), |(last, earlier)| (last.as_str(), earlier));
        if earlier.is_empty() {
            format!("Node {last}")
        } else {
            format!("Node {} and {last}", earlier.join(", "))
        }
    };
    let is_complete = reports.iter().all(Report::is_complete);
    let verdict = match groups.len() {
        1 if is_complete => "All versions agree.".to_owned(),
        1 => "The same orders were found on all versions.".to_owned(),
        _ => format!(
            "{}: {}.",
            if is_complete { "The versions differ" } else { "What was found differs" },
            groups.iter().map(|group| names(group)).collect::<Vec<_>>().join("; ")
        ),
    };
    let sections = groups.iter().filter_map(|group| {
        let latest = group.last()?;
        Some(format!("\n{}\n{}", headline(latest, &names(group)), body(latest, show_all)))
    });
    verdict + "\n" + &sections.collect::<String>()
}
