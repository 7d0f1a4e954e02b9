//! Why one line of output came before another.

use super::{Item, Kind, Trace};
use crate::event_loop::Phase;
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

    fn quoted(self) -> String {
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
    // The earliest step that leads to the second line and had yet to run.
    let parent = |step: usize| trace.item_of(step).map(|item| item.queued_by);
    let rival =
        std::iter::successors(Some(second.step), |&step| parent(step).filter(|&parent| parent > first.step))
            .last()
            .unwrap_or(second.step);
    let mut rules = Vec::new();
    rules.extend(
        (rival != second.step).then(|| format!("The second cannot be queued until {} has run.", name(rival))),
    );
    if trace.steps[first.step].kind != Kind::Main && parent(rival) == Some(first.step) {
        rules.push(format!(
            "{} is not in any queue until {} puts it there, and a callback always runs to its end.",
            if rival == second.step { "The second" } else { "That" },
            name(first.step)
        ));
    } else {
        // A tick or a job owes its place to the callback whose drain it is in, if that overtook the rival too.
        let overtook = |&step: &usize| {
            parent(rival).is_none_or(|queued| queued < step) && trace.steps[step].kind != Kind::Main
        };
        let holder = (0..first.step).rfind(|&step| !trace.steps[step].kind.is_microtask()).filter(overtook);
        let holder = holder.filter(|_| {
            trace.steps[first.step].kind.is_microtask() && !trace.steps[rival].kind.is_microtask()
        });
        rules.push(trace.rule(first.step, rival));
        rules.extend(holder.map(|holder| {
            format!(
                "This one follows {}, so the question is why that came first. {}",
                name(holder),
                trace.rule(holder, rival)
            )
        }));
    }
    vec![sentences.join(" "), rules.join(" ")]
}

impl Trace {
    /// Why `earlier` ran while `later` was waiting.
    pub(super) fn rule(&self, earlier: usize, later: usize) -> String {
        let (first, second) = (&self.steps[earlier], &self.steps[later]);
        let (one, other) = (self.item_of(earlier), self.item_of(later));
        let when = |item: Option<&Item>| {
            item.map_or("earlier".to_owned(), |item| {
                format!("by {}", harmless(&self.name_step(item.queued_by)))
            })
        };
        let in_order = |queue: &str| match one
            .zip(other)
            .is_some_and(|(one, other)| one.queued_by == other.queued_by)
        {
            true => format!(
                "{queue} run in the order in which they are queued, and both were queued {}, in this order.",
                when(one)
            ),
            false => format!(
                "{queue} run in the order in which they are queued: the first {}, and the other only later, {}.",
                when(one),
                when(other)
            ),
        };
        let set_in = |item: Option<&Item>| {
            item.map(|item| (self.steps[item.queued_by].turn, self.steps[item.queued_by].phase))
        };
        let (version, delay) = (self.profile, |item: Option<&Item>| item.map_or(0, |item| item.delay_ms));
        let zero = |item| if delay(item) == 1 { " A delay of 0 counts as 1 ms." } else { "" };
        match (first.kind, second.kind) {
            (Kind::Main, _) => "The main script runs to its end before any callback does.".to_owned(),
            (_, Kind::Event) if matches!(second.phase, Phase::BeforeExit | Phase::Exit) => "The process ends only once nothing is left to run.".to_owned(),
            (_, Kind::Event) => "A rejection counts as unhandled only after all ticks and promise jobs have run.".to_owned(),
            (Kind::Tick, Kind::Tick) => in_order("Ticks"),
            (Kind::Job, Kind::Job) => in_order("Promise jobs"),
            (Kind::Immediate, Kind::Immediate) => in_order("Immediates"),
            (Kind::Tick, Kind::Job) => "When a callback or the main script returns, all ticks run before any promise job.".to_owned(),
            (Kind::Job, Kind::Tick) => "Once promise jobs have started, they all run before Node looks at ticks again. Code after `await`, and the body of an ES module, are such jobs.".to_owned(),
            (Kind::Tick | Kind::Job, _) => "Ticks and promise jobs all run before the loop goes on to another callback.".to_owned(),
            (_, Kind::Tick | Kind::Job) if !version.drains_between_callbacks() => format!("Node {version} runs a whole list of timers, or batch of immediates, before any tick or promise job. That changed in Node 11."),
            (_, Kind::Tick | Kind::Job) => "An uncaught exception made Node skip the ticks and promise jobs that were due.".to_owned(),
            (Kind::Timer, Kind::Timer) if delay(one) == delay(other) => in_order(&format!("Timers of the same delay, here {} ms,", delay(one))),
            (Kind::Timer, Kind::Timer) => {
                let due = |item: Option<&Item>| item.map_or(0.0, |item| item.queued_ms + f64::from(item.delay_ms));
                let times = format!("The first waits {} ms and is due at about {:.1} ms, and the other waits {} ms and is due at about {:.1} ms.", delay(one), due(one), delay(other), due(other));
                match due(one) <= due(other) {
                    true => format!("A delay counts from the moment of its own call. {times}"),
                    false => format!("{times} But Node ranks one list for each delay, by whole milliseconds, and runs all that is due in a list before the next."),
                }
            }
            (Kind::Timer, Kind::Immediate) if first.turn == second.turn => format!("The timer was already due when turn {} began, and a turn runs its timers before its immediates.{}", first.turn, zero(one)),
            (Kind::Timer, Kind::Pool | Kind::Socket) if first.turn == second.turn => format!("The timer was due when turn {} began, and the timers phase comes before poll, where I/O is delivered.", first.turn),
            (Kind::Timer, Kind::Pool | Kind::Socket) => "The timer fell due before that I/O was over.".to_owned(),
            (Kind::Immediate, Kind::Timer) if set_in(other) == Some((first.turn, Phase::Check)) => "The timer was set during the check phase, which finishes its batch of immediates before the loop comes round to timers.".to_owned(),
            (Kind::Immediate, Kind::Timer) if set_in(other).is_some_and(|(turn, phase)| turn == first.turn && phase != Phase::Timers) => "The timer was set in an I/O callback. From there the loop always goes on to the check phase, where immediates run, before it comes round to timers.".to_owned(),
            (Kind::Immediate, Kind::Timer) if set_in(other) == Some((first.turn, Phase::Timers)) => "The timer was set during the timers phase, so it waits for a later turn, and the check phase, where immediates run, comes first.".to_owned(),
            (Kind::Immediate, Kind::Timer) => format!("The timer of {} ms was not yet due when turn {} began, so the loop went on to the check phase, where immediates run.{}", delay(other), first.turn, zero(other)),
            (Kind::Immediate, Kind::Pool) => {
                let trips = if version.one_trip_limit().is_some() { "one round trip to the thread pool" } else { "four round trips to the thread pool, one in each turn at best" };
                format!("The request was not over when the poll phase of turn {} looked, and poll does not wait while an immediate is queued. (On Node {version}, reading a small file takes {trips}.)", first.turn)
            }
            (Kind::Pool | Kind::Socket, Kind::Immediate) => format!("That I/O was ready when the poll phase of turn {} looked, and poll comes before the check phase, where immediates run.", first.turn),
            (Kind::Pool | Kind::Socket | Kind::Close, Kind::Timer) => format!("The timer of {} ms was not yet due when turn {} began, and timers run only at the start of a turn.", delay(other), first.turn),
            (Kind::Pool, Kind::Pool) => "Requests run side by side on the pool's threads, and their callbacks run in the order in which they finish.".to_owned(),
            (Kind::Close, Kind::Close) if first.turn == second.turn => "The close phase starts with the handle that was closed last.".to_owned(),
            _ if (first.turn, first.phase) == (second.turn, second.phase) => "Poll delivers I/O in the order in which the system reports it.".to_owned(),
            _ => format!(
                "The first runs in the {} phase of turn {}, and the other in the {} phase of turn {}. Each turn goes through timers, pending, poll, check and close.",
                super::phase_name(first.phase), first.turn, super::phase_name(second.phase), second.turn
            ),
        }
    }
}

/// The likeliest order that has the two lines the other way round.
pub(crate) fn reversal<'a>(report: &'a Report, [first, second]: [Line; 2]) -> Option<&'a Order> {
    let reverses = |stdout: &str| {
        second
            .place_in(stdout)
            .is_some_and(|second| first.place_in(stdout).is_none_or(|first| second < first))
    };
    report.orders.iter().find(|order| reverses(&order.outcome.stdout()))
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
        None if report.is_complete() => {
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
