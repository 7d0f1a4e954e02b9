//! A trace as Chrome trace events, which Perfetto opens.
//!
//! A request is drawn on one of the pool's tracks from when a thread is free for it until its callback.

use serde::Serialize;

use super::{Fate, Kind, Trace, phase_name};

const LOOP: usize = 0;
/// So that every step can be seen, and has room for its arrows.
const SHORTEST_MICROS: f64 = 1.0;

#[derive(Default, Serialize)]
struct Event<'a> {
    name: &'a str,
    cat: &'a str,
    ph: &'a str,
    pid: u8,
    tid: usize,
    ts: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bp: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<Arguments<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Arguments<'a> {
    Track { name: String },
    Step { step: usize, turn: u64, phase: &'a str, line: Option<u32>, output: String },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    display_time_unit: &'a str,
    trace_events: Vec<Event<'a>>,
}

pub(crate) fn write(trace: &Trace) -> String {
    let event = |name, ph, tid, ts| Event { name, cat: "evloop", ph, pid: 1, tid, ts, ..Event::default() };
    let names = ["event loop".to_owned()]
        .into_iter()
        .chain((1..=trace.pool_threads).map(|thread| format!("pool thread {thread}")))
        .chain(trace.lanes().iter().skip(1).map(|lane| format!("event loop of {}", lane.name)));
    let mut events: Vec<Event> = names
        .enumerate()
        .map(|(track, name)| Event {
            args: Some(Arguments::Track { name }),
            ..event("thread_name", "M", track, 0.0)
        })
        .collect();
    let track_of = |step: usize| match trace.steps[step].lane {
        0 => LOOP,
        lane => trace.pool_threads + lane,
    };

    let mut busy_until = vec![0.0; events.len()];
    let mut spans: Vec<(f64, f64)> = Vec::with_capacity(trace.steps.len());
    for (index, step) in trace.steps.iter().enumerate() {
        let start = (step.time_ms * 1000.0).round().max(busy_until[track_of(index)]);
        let end = (step.end_ms * 1000.0).round().max(start + SHORTEST_MICROS);
        spans.push((start, end));
        busy_until[track_of(index)] = end;
        let (phase, line) = (phase_name(step.phase), step.subject.at.map(|place| place.line));
        let args =
            Some(Arguments::Step { step: index + 1, turn: step.turn, phase, line, output: step.stdout() });
        events.push(Event {
            cat: step.kind.name(),
            dur: Some(end - start),
            args,
            ..event(&step.subject.what, "X", track_of(index), start)
        });
    }

    let mut free_from = vec![0.0_f64; trace.pool_threads];
    for (id, item) in trace.items.iter().enumerate() {
        let Fate::Ran(step) = item.fate else { continue };
        let (Some(&(from, until)), Some(&(runs, _))) = (spans.get(item.queued_by), spans.get(step)) else {
            continue;
        };
        let queued = (item.queued_ms * 1000.0).round().clamp(from, until - SHORTEST_MICROS / 2.0);
        let arrow = |ph, tid, ts| Event { id: Some(id), bp: Some("e"), ..event("queues", ph, tid, ts) };
        events.push(arrow("s", track_of(item.queued_by), queued));
        let thread = (0..free_from.len())
            .min_by(|&one, &other| free_from[one].max(queued).total_cmp(&free_from[other].max(queued)));
        if let (Kind::Pool, Some(thread)) = (item.kind, thread) {
            let start = free_from[thread].max(queued);
            free_from[thread] = runs.max(start);
            events.push(Event {
                dur: Some(free_from[thread] - start),
                ..event(&item.subject.what, "X", thread + 1, start)
            });
            events.extend((start <= runs).then(|| arrow("t", thread + 1, start)));
        }
        events.push(arrow("f", track_of(step), runs));
    }
    serde_json::to_string(&Document { display_time_unit: "ms", trace_events: events }).unwrap_or_default()
        + "\n"
}
