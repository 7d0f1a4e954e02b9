//! The sentences on a finding that all reports share.

use crate::cli::shell;
use crate::hunt::{Act, Cause, Delay, Ending, Finding, Place, Race, RaceKind, Racer, Source, Test, Verdict};
use crate::source::diagnostic::harmless;
use crate::steer::{Kind, name_all};

const MOST_LISTED: usize = 8;
const MOST_LINES_OF_AN_ERROR: usize = 4;
const LONGEST_LINE: usize = 200;
const LINES_OF_OUTPUT: usize = 10;

pub(super) fn name(test: &Test) -> String {
    let own = test.name().or_else(|| test.file.clone()).unwrap_or_else(|| "the command".to_owned());
    harmless(&if test.is_suite { format!("the hooks of {own}") } else { own })
}

pub(super) fn place(Place { file, line }: &Place) -> String {
    format!("{}:{line}", harmless(file))
}

/// As in " at src/cache.js:41 (from test/cache.test.js:9)".
fn placed(word: &str, at: &Option<Place>, from: &Option<Place>) -> String {
    let from = from.as_ref().map(|from| format!(" (from {})", place(from))).unwrap_or_default();
    at.as_ref().map(|at| format!(" {word} {}{from}", place(at))).unwrap_or_default()
}

/// Where it fails, or else where the test is.
pub(super) fn location(finding: &Finding) -> Option<(&str, Option<u32>)> {
    let (test, of_the_error) = (&finding.failure.test, finding.failure.place.as_ref());
    of_the_error.map(|it| (&*it.file, Some(it.line))).or_else(|| Some((test.file.as_deref()?, test.line)))
}

pub(super) fn whereabouts(finding: &Finding) -> String {
    let line = |line: Option<u32>| line.map(|line| format!(":{line}")).unwrap_or_default();
    location(finding).map(|(file, at)| harmless(file) + &line(at)).unwrap_or_default()
}

pub(super) fn error(finding: &Finding) -> String {
    match (&finding.failure.error, finding.ending) {
        (Some(error), _) => error.clone(),
        (None, Ending::Hang) => "It never ends.".to_owned(),
        (None, Ending::Signal(signal)) => {
            format!("It is killed by {}.", signal_hook::low_level::signal_name(signal).unwrap_or("a signal"))
        }
        (None, Ending::Exit(code)) => format!("It exits with code {code}."),
    }
}

/// The start of the error, on one line.
pub(super) fn short_error(finding: &Finding) -> String {
    let error = error(finding);
    let lines: Vec<&str> =
        error.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_LINES_OF_AN_ERROR).collect();
    harmless(&lines.join(" ").chars().take(LONGEST_LINE).collect::<String>())
}

pub(super) fn replay(finding: &Finding) -> String {
    harmless(&shell::join(finding.replay()))
}

/// All that is known of it but its name, in lines.
pub(super) fn details(finding: &Finding) -> Vec<String> {
    let at = finding.failure.place.as_ref().map(|it| format!("    {}", place(it))).unwrap_or_default();
    let replay = can_be_replayed(finding).then(|| replay(finding));
    [short_error(finding) + &at].into_iter().chain(evidence(finding)).chain(replay).collect()
}

pub(super) fn can_be_replayed(finding: &Finding) -> bool {
    !matches!(finding.verdict, Verdict::AlwaysFails | Verdict::CannotRunTwice)
}

/// What stands between its error and its replay.
pub(super) fn evidence(finding: &Finding) -> Vec<String> {
    let mut lines = Vec::new();
    if finding.failure.error.is_none() && !finding.output.trim().is_empty() {
        let output: Vec<&str> = finding.output.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = output[output.len().saturating_sub(LINES_OF_OUTPUT)..].iter();
        lines.extend(
            last.map(|line| {
                format!("  | {}", harmless(&line.chars().take(LONGEST_LINE).collect::<String>()))
            }),
        );
    }
    lines.extend(verdict(finding));
    lines.extend(finding.explanation.race.iter().flat_map(race));
    if finding.failure.has_recovered {
        lines.push("That is its first attempt. The runner retries it, which hides the failure.".to_owned());
    }
    lines.extend(finding.remarks.iter().map(|remark| harmless(remark)));
    lines.extend(cure(finding).map(str::to_owned));
    if !finding.outside.is_empty() && finding.verdict != Verdict::AlwaysFails {
        let parts = name_all(&finding.outside);
        lines.push(format!("The run had parts outside evloop's control, so a replay may differ: {parts}."));
    }
    lines
}

fn list<T>(all: &[T], words: fn(&T) -> String) -> Vec<String> {
    let more = (all.len() > MOST_LISTED).then(|| "and more, which `--json` lists".to_owned());
    all.iter().take(MOST_LISTED).map(words).chain(more).map(|line| format!("  - {line}")).collect()
}

fn verdict(finding: &Finding) -> Vec<String> {
    let (delays, (failed, made)) = (&finding.explanation.delays, finding.replays);
    let (when, mut listed) = match &delays[..] {
        [one] => (delay(one), Vec::new()),
        _ if finding.cause == Cause::Network => ("all this happens".to_owned(), list(delays, delay)),
        _ => (format!("it has these {} delays", delays.len()), list(delays, delay)),
    };
    listed.extend(list(&finding.explanation.sources, source));
    let waiting = if finding.is_confirmed_by_waiting {
        "and with real waiting"
    } else {
        "not confirmed with real waiting, which would take too long"
    };
    let first = match finding.verdict {
        Verdict::Race if finding.cause == Cause::Date => format!("It fails {}: {failed} of {made} replays, {waiting}.", harmless(finding.explanation.when.as_deref().unwrap_or_default())),
        Verdict::Race if finding.cause == Cause::Random => format!("It fails for some numbers from `Math.random`, and passes for others: {failed} of {made} replays, {waiting}."),
        Verdict::Race if finding.plan.seed.is_some() => format!("For some numbers from `Math.random`, it fails when {when}: {failed} of {made} replays, {waiting}."),
        _ if finding.passing_plan.is_some() => format!("It fails when every step is quick, and passes when {when}: {failed} of {made} replays."),
        Verdict::Race => format!("It fails when {when}: {failed} of {made} replays, {waiting}."),
        Verdict::ReliesOnSlowness => "It fails when every step is quick, and passes on plain Node, where computing takes time.".to_owned(),
        Verdict::AlwaysFails if finding.ending == Ending::Hang => return Vec::new(),
        Verdict::AlwaysFails => "It fails however it is run.".to_owned(),
        Verdict::CannotRunTwice => "It cannot run twice: it passed at first, and now fails with no delay. That is no race.".to_owned(),
        Verdict::Random => "It fails at random, and not every time under the same schedule. Look for random bytes from `crypto`, ports, process ids or the outside world.".to_owned(),
        Verdict::Unsettled => "It has failed under this schedule, and the hunt could not find out why.".to_owned(),
        Verdict::OnlyWhenSkipped => "It failed only when time was skipped, so that is no race. It was then hunted with real waiting.".to_owned(),
        Verdict::TooUnlucky if finding.failure.timeout.is_some() => "The delays only made it slower than the runner's timeout. With more time, it ends.".to_owned(),
        Verdict::TooUnlucky => "It needs delays that add up to more than twice `--max-stall`.".to_owned(),
    };
    [vec![first], listed].concat()
}

fn race(Race { racers: [first, second], shared, .. }: &Race) -> [String; 2] {
    let placed = |racer: &Racer| racer.name.clone() + &placed("at", &racer.place, &racer.from);
    let shared = shared.as_ref().map(|shared| format!(", both on {}", harmless(shared))).unwrap_or_default();
    [
        format!("  passing   {}, then {}{shared}", harmless(&placed(first)), harmless(&placed(second))),
        "  failing   the other way round".to_owned(),
    ]
}

pub(super) fn cure(finding: &Finding) -> Option<&'static str> {
    let is_all = |kind: Kind| {
        !finding.explanation.delays.is_empty() && finding.explanation.delays.iter().all(|it| it.kind == kind)
    };
    Some(match (finding.verdict, finding.explanation.race.as_ref().map(|race| race.kind)) {
        (Verdict::Race, _) if finding.cause == Cause::Date => {
            "Give the test a fixed date, with fake timers. If the code is wrong at that date, fix it there."
        }
        (Verdict::Race, _) if finding.cause == Cause::Random => {
            "Give the test fixed numbers, or assert only what holds for every draw."
        }
        (Verdict::Race, _) if finding.cause == Cause::Network => {
            "Gather the chunks until the message is whole, and do not count on a write being done when its call returns."
        }
        (Verdict::ReliesOnSlowness, _) => {
            "Do not count on time having passed: set the clock with fake timers, or allow for no time at all."
        }
        (Verdict::Race, Some(RaceKind::IoAndTimer)) => {
            "Wait for the work itself, through its callback, promise or event, and not for a fixed time."
        }
        (Verdict::Race, Some(RaceKind::StrayTimer)) => {
            "Wait for that timer's work or clear the timer, before other code uses the same file."
        }
        (Verdict::Race, Some(RaceKind::Timers)) => {
            "Chain the one to the other, or use fake timers: their lengths alone do not fix their order."
        }
        (Verdict::Race, Some(RaceKind::SameFile)) => {
            "Let the one finish before the other starts, or use one call that checks and acts at once."
        }
        (Verdict::Race, Some(RaceKind::OtherIo)) => {
            "Wait for both, or start the second from the first: either can finish first."
        }
        (Verdict::Race, Some(RaceKind::EndOfTheTest)) => {
            "Wait for that work before the test ends or cleans up."
        }
        (Verdict::Race, None) if is_all(Kind::EarlyTimer) => {
            "Allow a millisecond less, since timers and the program's clock round differently."
        }
        (Verdict::Race, None) if is_all(Kind::StallAtDate) => {
            "Read the clock once, or freeze it with fake timers: it can move between any two readings."
        }
        (Verdict::Race, None) => {
            "Use fake timers, or drop the upper bound on the time: any step can be slow on a busy machine."
        }
        _ => return None,
    })
}

pub(super) fn source(Source { act, what, package, place: at, from }: &Source) -> String {
    let does = match act {
        Act::Draws => "draws a number",
        Act::ReadsTheDate => "reads the date",
        Act::MayReadTheDate => "may read the date",
        Act::GetsPieces => "is given the pieces",
    };
    let loading = package.as_ref().map(|name| format!(", as {} loads", harmless(name))).unwrap_or_default();
    format!("{what}{} {does}{loading}", placed("at", at, from))
}

pub(in crate::cli) fn delay(
    Delay { kind, what, callback, place: at, from, ms, bytes, is_in_a_worker }: &Delay,
) -> String {
    let at = |word: &str| placed(word, at, from);
    let (what, callback) = (harmless(what), harmless(callback));
    match kind {
        Kind::JobWaits => format!("{what}{} takes {ms} ms", at("at")),
        Kind::JobTakes => format!("{what}{} takes effect at once, and is heard of {ms} ms later", at("at")),
        Kind::Ready => format!("{callback}{} comes {ms} ms late", at("at")),
        Kind::Stall | Kind::StallAtSubmit if *is_in_a_worker => {
            format!("a worker stalls for {ms} ms{}", at("near"))
        }
        Kind::Stall | Kind::StallAtSubmit => format!("the main thread stalls for {ms} ms{}", at("near")),
        Kind::Message => format!("{callback}{} is taken up {ms} ms late", at("at")),
        Kind::StallAtDate => format!("the clock moves by {ms} ms just before `Date` is read{}", at("near")),
        Kind::ShortRead => {
            format!("the data{} arrives in pieces of {} KB, as on macOS", at("at"), bytes / 1024)
        }
        Kind::ShortWrite => {
            format!("the write{} is taken only {} KB at a time, as on macOS", at("at"), bytes / 1024)
        }
        Kind::Date => format!("the date is set{}", at("at")),
        Kind::EarlyTimer => format!("the timer{} fires up to 1 ms early by the program's clock", at("at")),
    }
}
