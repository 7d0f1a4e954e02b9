//! A test's passing and failing run, as traces for the page.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::event_loop::process::{Stream, Transcript};
use crate::event_loop::{Phase, Profile};
use crate::explore::Outcome;
use crate::hunt::trial::{Call, Callback, Timeline};
use crate::runtime::DEFAULT_THREADS;
use crate::source::Sources;
use crate::source::script::Script;
use crate::trace::{self, Fate, Item, Place, Step, Subject, Trace};

const MOST_SOURCE_BYTES: usize = 4 << 20;
const MOST_STEPS: usize = 5000;

/// `None` if no callback of the user's is known.
pub(super) fn of(scopes: &FxHashSet<u32>, runs: [&Timeline; 2]) -> Option<[Trace; 2]> {
    let runs = runs.map(|timeline| {
        let mut own = timeline.callbacks_in(scopes);
        own.truncate(MOST_STEPS);
        (timeline, own)
    });
    let (mut sources, mut files) = (Sources::default(), FxHashMap::default());
    let calls = runs
        .iter()
        .flat_map(|(run, own)| own.iter().filter_map(|&index| run.call_of(run.callbacks[index].resource)));
    for place in calls.filter_map(|call| call.places.first()) {
        let number = files.len();
        files.entry(&*place.file).or_insert_with(|| {
            let text = Script::open(Path::new(&place.file), MOST_SOURCE_BYTES).map(|script| script.text);
            sources.add(&place.file, &text.unwrap_or_default());
            number
        });
    }
    (!files.is_empty())
        .then(|| [0, 1].map(|index| trace_of(runs[index].0, &runs[index].1, &sources, &files, index as i32)))
}

fn trace_of(
    run: &Timeline,
    own: &[usize],
    sources: &Sources,
    files: &FxHashMap<&str, usize>,
    exit: i32,
) -> Trace {
    let start = own.first().map_or(0, |&first| run.resources[run.callbacks[first].resource].made);
    let ms = |time: u64| time.saturating_sub(start) as f64 / 1e6;
    let step = |turn, phase, time_ms, kind, subject, item, output: &str| Step {
        turn,
        phase,
        time_ms,
        end_ms: time_ms,
        kind,
        subject,
        rule: None,
        beside: Vec::new(),
        waited_for: None,
        item,
        printed: Transcript::of_stdout(output),
    };
    let main = Subject { what: "the start of the test".into(), at: None };
    let mut steps = vec![step(0, Phase::Main, 0.0, trace::Kind::Main, main, None, "")];
    // For each callback, the step in which it is shown.
    let (mut items, mut shown_in) = (Vec::new(), FxHashMap::default());
    for &index in own {
        let (Callback { resource, time, output, .. }, last) = (&run.callbacks[index], steps.len() - 1);
        let placed = |call: &'_ Call| {
            Some(Place { file: files[&*call.places.first()?.file], line: call.places[0].line })
        };
        let Some((call, at)) = run.call_of(*resource).and_then(|call| Some((call, placed(call)?))) else {
            steps[last].printed.push(Stream::Stdout, output);
            shown_in.insert(index, last);
            continue;
        };
        let (resource, kind, time_ms) = (&run.resources[*resource], call.queue(), ms(*time));
        let subject = Subject { what: call.callback().into(), at: Some(at) };
        let phase = match kind {
            trace::Kind::Timer => Phase::Timers,
            trace::Kind::Immediate => Phase::Check,
            _ => Phase::Poll,
        };
        // The log has no turns, so this counts only those that show.
        let is_new_turn =
            last == 0 || (phase as u8) < steps[last].phase as u8 || time_ms > steps[last].time_ms;
        items.push(Item {
            kind,
            subject: subject.clone(),
            queued_by: resource.parent.and_then(|parent| shown_in.get(&parent)).copied().unwrap_or(0),
            queued_at: Some(at),
            queued_ms: ms(resource.made),
            delay_ms: resource.length,
            was_zero: false,
            trips: 0,
            referenced: true,
            reference_changes: Vec::new(),
            fate: Fate::Ran(steps.len()),
        });
        shown_in.insert(index, steps.len());
        let turn = steps[last].turn + u64::from(is_new_turn);
        steps.push(step(turn, phase, time_ms, kind, subject, Some(items.len() - 1), output));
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
        stuck: Vec::new(),
    }
}
