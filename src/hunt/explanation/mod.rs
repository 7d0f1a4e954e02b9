//! A failure in the user's terms: what each delay holds up, and which two callbacks change places.

mod race;
mod sequence;
mod sources;

use rustc_hash::FxHashSet;

pub(crate) use race::{Race, RaceKind, Racer};
pub(crate) use sources::{Act, Source};

use super::trial::{Call, Delays, Place, Timeline};
use crate::steer::{Choice, Kind, Note, WORKER_EXIT, WORKER_POST};
use sources::line_in;

#[derive(Default)]
pub(crate) struct Explanation {
    pub delays: Vec<Delay>,
    pub race: Option<Race>,
    /// The lines by which other luck than a delay gets into the test.
    pub sources: Vec<Source>,
    /// As in "on the last day of a month".
    pub when: Option<String>,
}

pub(crate) struct Delay {
    pub kind: Kind,
    /// As in "fs.readFile".
    pub what: String,
    /// As in "readFile's callback".
    pub callback: String,
    pub place: Option<Place>,
    /// The line of the test that has led there, if that is in another file.
    pub from: Option<Place>,
    pub ms: f64,
    /// The size of the pieces, for a read or a write that is cut.
    pub bytes: u32,
    pub is_in_a_worker: bool,
}

impl Explanation {
    /// `changed` has the delays and `usual` none. With `is_inverted`, it is the usual run that fails.
    pub(super) fn new(
        scope: u32,
        delays: &Delays,
        usual: &Timeline,
        changed: &Timeline,
        nearest: Option<&Timeline>,
        is_inverted: bool,
    ) -> Self {
        let scopes: FxHashSet<u32> =
            delays.iter().map(|(choice, _)| choice.origin.scope).chain([scope]).collect();
        let test_file = usual.test_file(scope);
        let longest =
            delays.iter().max_by_key(|(_, length)| length).and_then(|&(choice, _)| subject_of(usual, choice));
        let mut race = race::find(
            &scopes,
            [usual, changed],
            nearest,
            longest.map(|resource| usual.resources[resource].call),
            test_file,
        );
        let mut jobs =
            delays.iter().filter(|(choice, _)| matches!(choice.kind, Kind::JobWaits | Kind::JobTakes));
        race = race.or_else(|| {
            jobs.find_map(|(it, _)| race::find_with_the_end(it.origin.scope, [usual, changed], it.origin))
        });
        // These change what the clock says or a chunk holds, and hardly any order.
        race.take_if(|_| {
            delays.iter().all(|(choice, _)| !choice.kind.has_length() || choice.kind == Kind::StallAtDate)
        });
        race.iter_mut().filter(|_| is_inverted).for_each(|race| race.racers.reverse());
        Self {
            delays: delays
                .iter()
                .map(|&(choice, length)| describe(choice, length, [usual, changed], test_file))
                .collect(),
            race,
            sources: delays
                .iter()
                .filter_map(|&(choice, _)| sources::reader_of(changed, choice, test_file))
                .collect(),
            when: None,
        }
    }
}

/// The resource that a choice is about, which an earlier test may have made.
fn subject_of(timeline: &Timeline, Choice { origin, .. }: Choice) -> Option<usize> {
    if matches!(origin.number, WORKER_EXIT | WORKER_POST) {
        let is_its_worker = |&index: &usize| {
            timeline.resources[index].origin.scope == origin.scope
                && timeline.call_of(index).is_some_and(Call::is_worker)
        };
        return (0..timeline.resources.len()).find(is_its_worker);
    }
    let of_its_site = || {
        timeline
            .resources
            .iter()
            .rposition(|it| (it.origin.site, it.origin.number) == (origin.site, origin.number))
    };
    timeline.resources.iter().position(|resource| resource.origin == origin).or_else(of_its_site)
}

pub(super) fn describe(choice: Choice, length: u32, runs: [&Timeline; 2], test_file: Option<&str>) -> Delay {
    let subject = runs.iter().rev().find_map(|run| Some((*run, subject_of(run, choice)?)));
    let call = subject.and_then(|(run, resource)| run.call_of(resource));
    let unknown = match choice.kind {
        Kind::Ready => "an event",
        Kind::Message if choice.origin.number == WORKER_EXIT => "the exit of a worker",
        Kind::Message => "a message",
        _ => "a pool job",
    };
    // A socket's line is where its connection began, whichever of its events this is.
    let is_later_event = choice.kind == Kind::Ready
        && choice.step > 0
        && call.is_some_and(|it| it.class.ends_with("CONNECTWRAP"));
    let loop_name = subject
        .and_then(|(run, resource)| run.callbacks.iter().find(|it| it.resource == resource))
        .map(|it| it.loop_name);
    let of_a_cut = sources::places_of_a_cut(runs[1], choice, choice.kind);
    let places = of_a_cut.or(call.map(|call| &call.places[..])).unwrap_or_default();
    let own_loop = runs[1].scopes.get(&choice.origin.scope).map(|scope| scope.loop_name);
    let is_after_a_post = choice.kind == Kind::Message && choice.origin.number == WORKER_POST;
    let kind = if is_after_a_post { Kind::Stall } else { choice.kind };
    Delay {
        kind,
        what: match kind {
            Kind::Stall | Kind::StallAtSubmit | Kind::StallAtDate => "stall".to_owned(),
            Kind::ShortRead => "read".to_owned(),
            Kind::ShortWrite => "write".to_owned(),
            _ => call.map_or(unknown.to_owned(), |call| call.name()),
        },
        callback: match call {
            _ if is_later_event => "an event of the socket".to_owned(),
            Some(call) if choice.kind != Kind::Message => call.callback(),
            _ => unknown.to_owned(),
        },
        place: places.first().cloned(),
        from: line_in(test_file, places),
        ms: if choice.kind.has_length() { f64::from(length) / 1000.0 } else { 0.0 },
        bytes: if choice.kind.makes_pieces() { length } else { 0 },
        is_in_a_worker: is_after_a_post
            || (loop_name != own_loop && loop_name.is_some_and(|name| runs[1].workers.contains(&name))),
    }
}

/// A sentence on why a run has not ended, if it keeps running a timer or has something open.
pub(super) fn keeping_alive(timeline: &Timeline) -> Option<String> {
    let last = timeline.callbacks.last().map(|callback| callback.resource);
    let timer = last.filter(|&it| {
        timeline.resources[it].note == Note::Timer
            && (timeline.resources[it].runs > 1 || timeline.resources[it].origin.number > 1)
    });
    let open = |(class, what): (&str, &'static str)| {
        Some((
            what,
            timeline
                .resources
                .iter()
                .rev()
                .filter_map(|it| timeline.calls.get(&it.call))
                .find(|it| it.class == class)?,
        ))
    };
    let handles = [
        ("TCPSERVERWRAP", "the server"),
        ("FSEVENTWRAP", "the watcher"),
        ("WORKER", "the worker"),
        ("PROCESSWRAP", "the child"),
        ("MESSAGEPORT", "the port"),
    ];
    let at = |call: &Call| {
        call.places.first().map(|Place { file, line }| format!(" at {file}:{line}")).unwrap_or_default()
    };
    match timer.and_then(|timer| timeline.call_of(timer)) {
        Some(call) => Some(format!("It keeps running because of {}{}.", call.callback(), at(call))),
        None => handles
            .into_iter()
            .find_map(open)
            .map(|(what, call)| format!("Nothing can wake it, and {what}{} may still be open.", at(call))),
    }
}
