//! A failure in the user's terms: what each delay holds up, and which two callbacks change places.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::callbacks::{Call, Callbacks, Resource};
use super::shrink::Delays;
use crate::event_loop::{Phase, Profile};
use crate::explore::Outcome;
use crate::runtime::DEFAULT_THREADS;
use crate::source::Sources;
use crate::source::script::Script;
use crate::steer::{Choice, Kind, Record};
use crate::trace::{self, Fate, Item, Place, Step, Subject, Trace};

const MOST_SOURCE_BYTES: usize = 4 << 20;

pub(crate) struct Explanation {
    pub delays: Vec<Delay>,
    /// The two that the passing run has in this order, and the failing run in the other.
    pub race: Option<[Racer; 2]>,
    /// Of the passing and of the failing run.
    runs: [Callbacks; 2],
}

pub(crate) struct Delay {
    pub kind: Kind,
    /// As in "fs.readFile".
    pub what: String,
    /// As in "readFile's callback".
    pub callback: String,
    pub place: Option<(String, u32)>,
    pub ms: f64,
    pub is_in_a_worker: bool,
}

pub(crate) struct Racer {
    pub name: String,
    pub place: Option<(String, u32)>,
}

impl Explanation {
    pub(super) fn new(delays: &Delays, passing: &[Record], failing: &[Record]) -> Self {
        let mut loops: Vec<(u32, [Callbacks; 2])> = Vec::new();
        let describe = |&(choice, length): &(Choice, u32)| {
            let index =
                loops.iter().position(|(loop_name, _)| *loop_name == choice.loop_name).unwrap_or_else(|| {
                    loops.push((
                        choice.loop_name,
                        [passing, failing].map(|log| Callbacks::of(log, choice.loop_name)),
                    ));
                    loops.len() - 1
                });
            // The failing run may have ended before it heard of it.
            let subject = loops[index].1.iter().rev().find_map(|run| run.subject_of(choice));
            let unknown = match choice.kind {
                Kind::Ready => "an event",
                Kind::Message => "a message",
                _ => "a pool job",
            };
            let is_stall = matches!(choice.kind, Kind::Stall | Kind::StallAtSubmit | Kind::StallAtDate);
            Delay {
                kind: choice.kind,
                what: if is_stall {
                    "stall".to_owned()
                } else {
                    subject.map_or(unknown.to_owned(), Resource::call)
                },
                callback: subject.map_or(unknown.to_owned(), Resource::callback),
                place: subject.and_then(Resource::place),
                ms: f64::from(length) / 1000.0,
                is_in_a_worker: loops[index].1.iter().any(|run| run.is_worker),
            }
        };
        let delays = delays.iter().map(describe).collect();
        let shown = loops.iter().position(|(_, runs)| race_of(runs).is_some()).unwrap_or(0);
        let runs = loops.into_iter().nth(shown).map(|(_, runs)| runs).unwrap_or_default();
        Self { delays, race: race_of(&runs), runs }
    }

    /// `None` if no callback of the user's is known.
    pub fn traces(&self, exits: [i32; 2]) -> Option<[Trace; 2]> {
        let (mut sources, mut files) = (Sources::default(), FxHashMap::default());
        let of_the_race =
            self.runs.iter().flat_map(|run| &run.resources).filter_map(|resource| resource.calls.first());
        for Call { file, .. } in of_the_race {
            let number = files.len();
            files.entry(&**file).or_insert_with(|| {
                let text = Script::open(Path::new(file), MOST_SOURCE_BYTES).map(|script| script.text);
                sources.add(&super::relative(file), &text.unwrap_or_default());
                number
            });
        }
        (!files.is_empty())
            .then(|| [0, 1].map(|index| trace_of(&self.runs[index], &sources, &files, exits[index])))
    }
}

/// Where the runs first part, the callback of the one and that which overtakes it in the other.
fn race_of([passing, failing]: &[Callbacks; 2]) -> Option<[Racer; 2]> {
    let [passing, failing] = [passing, failing].map(|run| {
        let own = run.own().map(|(_, resource)| resource).filter(|resource| !resource.is_housekeeping());
        own.collect::<Vec<_>>()
    });
    let pairs = || passing.iter().zip(&failing).map(|(&first, &second)| [first, second]);
    let is_alike = |[first, second]: [&Resource; 2]| {
        first.callback() == second.callback() && first.place() == second.place()
    };
    // Two that one helper has set up, such as `sleep`, are told apart by its callers.
    let have_swapped = |&(index, [first, second]): &(usize, [&Resource; 2])| {
        let is_the_same =
            |one: &Resource, other: &Resource| one.calls == other.calls && one.delay == other.delay;
        !is_the_same(first, second) && passing[index..].iter().any(|later| is_the_same(later, second))
    };
    let (_, pair) = pairs().enumerate().find(|each| !is_alike(each.1) || have_swapped(each))?;
    let differing = pair[0].calls.iter().zip(&pair[1].calls).position(|(first, second)| first != second);
    let depth = differing.filter(|_| is_alike(pair)).unwrap_or(0);
    Some(pair.map(|resource| Racer {
        name: match resource.delay.filter(|_| is_alike(pair) && pair[0].delay != pair[1].delay) {
            Some(ms) => format!("{} of {ms} ms", resource.callback()),
            None => resource.callback(),
        },
        place: resource.calls.get(depth).map(Call::place),
    }))
}

fn trace_of(run: &Callbacks, sources: &Sources, files: &FxHashMap<&str, usize>, exit: i32) -> Trace {
    let ms = |time: u64| time as f64 / 1e6;
    let main = Subject { what: "the main script".into(), at: None };
    let (output, errors) = (run.first_output.clone(), String::new());
    let mut steps = vec![Step {
        turn: 0,
        phase: Phase::Main,
        time_ms: 0.0,
        end_ms: 0.0,
        kind: trace::Kind::Main,
        subject: main,
        why: "".into(),
        waited_for: None,
        item: None,
        output,
        errors,
    }];
    // For each number of callbacks, the step in which the last of them is shown.
    let (mut items, mut shown_in) = (Vec::new(), vec![0]);
    for callback in &run.all {
        let (resource, last) = (&run.resources[callback.resource], steps.len() - 1);
        let Some(Call { file, line }) = resource.calls.first() else {
            steps[last].output += &callback.output;
            shown_in.push(last);
            continue;
        };
        let (kind, at) = (resource.queue(), Some(Place { file: files[&**file], line: *line }));
        let subject = Subject { what: resource.callback().into(), at };
        let phase = match kind {
            trace::Kind::Timer => Phase::Timers,
            trace::Kind::Immediate => Phase::Check,
            _ => Phase::Poll,
        };
        // The log has no turns, so this counts only those that show.
        let is_new_turn =
            last == 0 || (phase as u8) < steps[last].phase as u8 || ms(callback.time) > steps[last].time_ms;
        let (turn, time_ms) = (steps[last].turn + u64::from(is_new_turn), ms(callback.time));
        items.push(Item {
            kind,
            subject: subject.clone(),
            queued_by: shown_in[resource.made.0],
            queued_at: at,
            queued_ms: ms(resource.made.1),
            delay_ms: resource.delay.unwrap_or_default() as u32,
            referenced: true,
            reference_changes: Vec::new(),
            fate: Fate::Ran(steps.len()),
        });
        shown_in.push(steps.len());
        let (item, output, errors) = (Some(items.len() - 1), callback.output.clone(), String::new());
        steps.push(Step {
            turn,
            phase,
            time_ms,
            end_ms: time_ms,
            kind,
            subject,
            why: "".into(),
            waited_for: None,
            item,
            output,
            errors,
        });
    }
    Trace {
        profile: Profile::ALL.into_iter().rfind(|&profile| profile as u8 <= run.node).unwrap_or_default(),
        pool_threads: DEFAULT_THREADS,
        sources: sources.clone(),
        steps,
        items,
        exit: Some(exit),
        outcome: Outcome::default(),
        was_refused: false,
        unsettled: Vec::new(),
    }
}
