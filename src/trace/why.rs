//! Why one line of output came before another.

use super::{Kind, Trace};
use crate::event_loop::Rule;
use crate::explore::{Order, Report};
use crate::source::diagnostic::harmless;
use crate::source::error::Error;

const MOST_CANDIDATES: usize = 10;

/// A line of output. In another order, it is the line with the same text and as many such before it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Line<'a> {
    number: usize,
    text: &'a str,
    step: usize,
    twins_before: usize,
}

impl Line<'_> {
    fn place_in(self, stdout: &str) -> Option<usize> {
        stdout
            .lines()
            .enumerate()
            .filter(|&(_, text)| text == self.text)
            .nth(self.twins_before)
            .map(|(place, _)| place)
    }

    pub fn quoted(self) -> String {
        format!("\"{}\"", harmless(self.text))
    }
}

/// The two lines that `wanted` name, the earlier first. Each is `#N`, a whole line or a piece of one.
pub(crate) fn find_lines<'a>(
    trace: &Trace,
    stdout: &'a str,
    wanted: [&str; 2],
) -> Result<[Line<'a>; 2], Error> {
    let steps = trace
        .steps
        .iter()
        .enumerate()
        .flat_map(|(step, each)| std::iter::repeat_n(step, each.stdout().matches('\n').count()));
    let steps = steps.chain(trace.steps.iter().rposition(|step| !step.stdout().is_empty()));
    let lines: Vec<Line> = (1..)
        .zip(stdout.lines())
        .zip(steps)
        .map(|((number, text), step)| Line { number, text, step, twins_before: 0 })
        .collect();
    let [first, second] = wanted.map(|wanted| find(&lines, wanted));
    let mut pair = [first?, second?];
    if pair[0].number == pair[1].number {
        return Err(Error::plain(format!(
            "both name line #{} of the output, {}",
            pair[0].number,
            pair[0].quoted()
        )));
    }
    pair.sort_by_key(|line| line.number);
    Ok(pair.map(|line| Line {
        twins_before: lines[..line.number - 1].iter().filter(|other| other.text == line.text).count(),
        ..line
    }))
}

fn find<'a>(lines: &[Line<'a>], wanted: &str) -> Result<Line<'a>, Error> {
    let number = wanted.strip_prefix('#').and_then(|digits| digits.parse::<usize>().ok());
    let select = |fits: &dyn Fn(&Line) -> bool| lines.iter().copied().filter(fits).collect::<Vec<_>>();
    let exact = select(&|line| number.map_or(line.text == wanted, |number| line.number == number));
    let found = if exact.is_empty() { select(&|line| line.text.contains(wanted)) } else { exact };
    let (problem, candidates) = match &found[..] {
        [line] => return Ok(*line),
        [] if lines.is_empty() => return Err(Error::plain("the program prints nothing")),
        [] => (format!("no line of the output has \"{}\". These are its lines:", harmless(wanted)), lines),
        several => (
            format!(
                "{} lines of the output have \"{}\". Name one by its number:",
                several.len(),
                harmless(wanted)
            ),
            several,
        ),
    };
    let list: String = candidates
        .iter()
        .take(MOST_CANDIDATES)
        .map(|line| format!("\n  #{:<4}{}", line.number, harmless(line.text)))
        .collect();
    let rest =
        candidates.len().checked_sub(MOST_CANDIDATES + 1).map(|rest| format!("\n  and {} more", rest + 1));
    Err(Error::plain(format!("{problem}{list}{}", rest.unwrap_or_default())))
}

/// Paragraphs, not yet wrapped.
pub(crate) fn explain(trace: &Trace, [first, second]: [Line; 2]) -> Vec<String> {
    let name = |step: usize| harmless(&trace.name_step(step));
    let mut sentences = vec![format!("{} comes before {}.", first.quoted(), second.quoted())];
    if first.step == second.step {
        sentences.push(format!("Both are printed by {}, and nothing can interrupt that.", name(first.step)));
        return vec![sentences.join(" ")];
    }
    sentences.push(format!(
        "The first is printed by {}, and the second by {}.",
        name(first.step),
        name(second.step)
    ));
    if trace.steps[first.step].lane != trace.steps[second.step].lane {
        return vec![sentences.join(" "), Rule::LoopsSideBySide.in_words().to_owned()];
    }
    // The earliest step that leads to the second line and had yet to run.
    let parent = |step: usize| trace.item_of(step).map(|item| item.queued_by);
    let rival =
        std::iter::successors(Some(second.step), |&step| parent(step).filter(|&parent| parent > first.step))
            .last()
            .unwrap_or(second.step);
    let mut rules = Vec::new();
    rules.extend(trace.remark_on_close(first.step).or(trace.remark_on_close(second.step)).map(str::to_owned));
    rules.extend(
        (rival != second.step).then(|| format!("The second cannot be queued until {} has run.", name(rival))),
    );
    if trace.steps[first.step].kind != Kind::Main && parent(rival) == Some(first.step) {
        rules.push(format!(
            "{} is not in any queue until {} {}, and a callback always runs to its end.",
            if rival == second.step { "The second" } else { "That" },
            name(first.step),
            if trace.item_of(rival).is_some_and(|item| item.through > 0) {
                "has led to it"
            } else {
                "puts it there"
            },
        ));
    } else {
        // A tick or a job owes its place to the callback whose drain it is in, if that overtook the rival too.
        let overtook = |&step: &usize| {
            parent(rival).is_none_or(|queued| queued < step) && trace.steps[step].kind != Kind::Main
        };
        let holder = trace.callback_before(first.step).filter(overtook);
        let holder = holder.filter(|_| {
            trace.steps[first.step].kind.is_microtask() && !trace.steps[rival].kind.is_microtask()
        });
        rules.push(trace.reason(first.step, rival));
        rules.extend(holder.map(|holder| {
            format!(
                "This one follows {}, so the question is why that came first. {}",
                name(holder),
                trace.reason(holder, rival)
            )
        }));
    }
    vec![sentences.join(" "), rules.join(" ")]
}

/// Whether an output has the two lines the other way round.
pub(crate) fn reverses(stdout: &str, [first, second]: [Line; 2]) -> bool {
    second.place_in(stdout).is_some_and(|second| first.place_in(stdout).is_none_or(|first| second < first))
}

/// The likeliest order that does.
pub(crate) fn reversal<'a>(report: &'a Report, lines: [Line; 2]) -> Option<&'a Order> {
    report.orders.iter().find(|order| reverses(&order.outcome.stdout(), lines))
}

/// Whether there is a [`reversal`]. If so, the last paragraph is the flag that replays it.
pub(crate) fn verdict(report: &Report, lines @ [_, second]: [Line; 2]) -> Vec<String> {
    let version = report.profile;
    match reversal(report, lines) {
        Some(order) => {
            let cause = if order.causes.is_empty() {
                " on its usual schedule".to_owned()
            } else {
                format!(" when {}", harmless(&order.causes.join(", and ")))
            };
            let stall = if order.stall_ms > 0 {
                format!(" That needs a stall of {} ms.", order.stall_ms)
            } else {
                String::new()
            };
            vec![
                format!(
                    "This is not guaranteed: Node {version} prints {} first{cause}.{stall} To see it:",
                    second.quoted()
                ),
                format!("  --schedule {}", order.token),
            ]
        }
        None if report.has_every_order() => {
            let within = report
                .longest_stall_ms
                .map(|ms| format!(", unless something stalls for more than {ms} ms"))
                .unwrap_or_default();
            vec![format!(
                "This is guaranteed on Node {version}{within}: no schedule has them the other way round."
            )]
        }
        None => {
            let gaps: Vec<String> = report.gaps.iter().map(ToString::to_string).collect();
            vec![format!(
                "The search did not settle whether that always holds. It found no other way round, but {}.",
                gaps.join("; and ")
            )]
        }
    }
}
