//! The report of a hunt, for people.

use crate::hunt::{Delay, Ending, Explanation, Finding, Racer, Report, Setup, Verdict};
use crate::limits::Count;
use crate::source::diagnostic::harmless;
use crate::steer::{Kind, name_all};

const MOST_DELAYS_SHOWN: usize = 8;

pub(super) fn of(report: &Report, setup: &Setup) -> String {
    let words = setup.command.iter().map(|word| word.to_string_lossy());
    let command = words
        .map(|word| shlex::try_quote(&word).map_or_else(|_| word.to_string(), Into::into))
        .collect::<Vec<_>>()
        .join(" ");
    let outcome = match &report.finding {
        Some(finding) => describe(finding, report.runs, &command),
        None => nothing_found(report, setup),
    };
    let mut set_aside: Vec<_> = report
        .set_aside
        .iter()
        .map(|finding| format!("\n{}", describe(finding, report.runs, &command)))
        .collect();
    // Delays of another kind can make the same test too slow.
    set_aside.dedup();
    outcome + &set_aside.concat()
}

fn nothing_found(report: &Report, setup: &Setup) -> String {
    let (runs, longest) = (Count(report.runs.into()), setup.longest_delay.as_millis());
    let tried = match report.runs {
        1 => "Nothing failed in 1 run, on the calm schedule.".to_owned(),
        _ => format!(
            "No race found in {runs} runs: the calm schedule, and then delays of up to {longest} ms to pool jobs, \
             sockets and the main thread."
        ),
    };
    format!("{tried}\nThat is a sample, and no proof. `--runs`, `--seed` and `--max-stall` try more.\n")
}

fn describe(finding: &Finding, run: u32, command: &str) -> String {
    let (symptom, (failed, made)) = (symptom(finding), finding.replays);
    let waiting = if finding.needs_real_time { " --real-time" } else { "" };
    let replay = format!("evloop steer{waiting} --schedule {} -- {command}\n", finding.plan);
    let parts = name_all(&finding.trial.outside);
    let outside = match parts.is_empty() {
        true => String::new(),
        false => format!("The run had parts outside evloop's control, so a replay may differ: {parts}.\n"),
    };
    match finding.verdict {
        Verdict::Race => {
            let why = finding.explanation.as_ref().map(explanation).unwrap_or_default();
            format!(
                "Failed on run {run}, on {failed} of {made} replays, and with real waiting.\n{symptom}{why}{outside}{replay}"
            )
        }
        Verdict::ReliesOnSlowness => format!(
            "Failed on the calm schedule, where every step is quick, and passed when run more slowly.\n{symptom}\
             It relies on slowness: something must take longer than it has to.\n{replay}"
        ),
        Verdict::AlwaysFails => format!(
            "The command always fails, however it is run: steered calmly, with delays and on its own.\n{symptom}"
        ),
        Verdict::Random => format!(
            "The command fails at random: on run {run}, but not every time under that same schedule.\n{symptom}\
             {}Look for `Math.random`, the date, files left over or the outside world.\n{outside}",
            if outside.is_empty() { "So timing is not the cause. " } else { "" }
        ),
        Verdict::OnlyWhenSkipped => format!(
            "A run failed only when time was skipped, and not with real waiting, so that is no race.\n{symptom}\
             Something keeps real time that evloop cannot see. The later runs waited for real.\n{replay}"
        ),
        Verdict::TooUnlucky => format!(
            "A run failed, but its delays did not shrink to twice `--max-stall` in all, so it was set aside.\n{symptom}"
        ),
    }
}

pub(super) fn symptom(finding: &Finding) -> String {
    let Finding { symptom, trial, .. } = finding;
    let error = match (trial.ending, &symptom.error) {
        (Ending::Hang, _) => "It hangs.".to_owned(),
        (Ending::Signal(signal), _) => {
            format!("It is killed by {}.", signal_hook::low_level::signal_name(signal).unwrap_or("a signal"))
        }
        (Ending::Exit(0), line) => {
            format!("Its output differs: {}", line.as_deref().unwrap_or("some is missing"))
        }
        (Ending::Exit(_), Some(error)) => error.chars().take(200).collect(),
        (Ending::Exit(code), None) => format!("It exits with code {code}."),
    };
    let test = symptom.test.as_ref().map(|test| format!("  {}\n", harmless(test))).unwrap_or_default();
    let place = symptom.place.as_ref().map(|place| format!("    {place}")).unwrap_or_default();
    format!("{test}  {}{}\n", harmless(&error), harmless(&place))
}

fn explanation(Explanation { delays, race, .. }: &Explanation) -> String {
    let mut text = match &delays[..] {
        [one] => format!("It takes one delay: {}.\n", delay(one)),
        _ => {
            let lines = delays.iter().take(MOST_DELAYS_SHOWN).map(|each| format!("  - {}\n", delay(each)));
            let rest =
                (delays.len() > MOST_DELAYS_SHOWN).then(|| "  - and more, which `--json` lists\n".to_owned());
            format!("It takes {} delays:\n{}", delays.len(), lines.chain(rest).collect::<String>())
        }
    };
    if let Some([first, second]) = race {
        let placed = |racer: &Racer| match &racer.place {
            Some((file, line)) => format!("{} ({}:{line})", racer.name, harmless(file)),
            None => racer.name.clone(),
        };
        let named =
            |racer: &Racer| if first.name == second.name { placed(racer) } else { racer.name.clone() };
        text += &format!("  passing   {}, then {}\n", placed(first), placed(second));
        text += &format!("  failing   {}, then {}\n", named(second), named(first));
    }
    text
}

pub(super) fn delay(Delay { kind, what, callback, place, ms, is_in_a_worker }: &Delay) -> String {
    let at = |word: &str| {
        place.as_ref().map(|(file, line)| format!(" {word} {}:{line}", harmless(file))).unwrap_or_default()
    };
    match kind {
        Kind::JobWaits => format!("{what}{} takes {ms} ms", at("at")),
        Kind::JobTakes => format!("{what}{} takes effect at once, and is heard of {ms} ms later", at("at")),
        Kind::Ready => format!("{callback}{} comes {ms} ms late", at("from")),
        Kind::Stall | Kind::StallAtSubmit if *is_in_a_worker => {
            format!("a worker stalls for {ms} ms{}", at("near"))
        }
        Kind::Stall | Kind::StallAtSubmit => format!("the main thread stalls for {ms} ms{}", at("near")),
        Kind::Message => format!("{callback}{} is taken up {ms} ms late", at("from")),
        Kind::StallAtDate => format!("{ms} ms pass just before `Date` is read{}", at("near")),
        Kind::EarlyTimer => format!("the timer{} fires up to 1 ms early by the program's clock", at("at")),
    }
}
