//! A trace as JSON. `docs/explain.md` describes the format.

use serde::Serialize;

use super::{Place, Trace, phase_name};
use crate::event_loop::process::{Stream, Transcript};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    node: u8,
    files: Vec<&'a str>,
    exit: Option<i32>,
    cut: bool,
    steps: Vec<Step<'a>>,
    kept_alive: Option<String>,
    never_ran: Vec<String>,
    real: bool,
    lanes: Vec<&'a str>,
    keeps_alive: Vec<String>,
}

#[derive(Serialize)]
struct Step<'a> {
    step: usize,
    turn: u64,
    phase: &'static str,
    time_ms: f64,
    queue: &'static str,
    callback: &'a str,
    at: Option<Place>,
    queued_by: Option<usize>,
    queued_at: Option<Place>,
    why: String,
    waited_for: Option<Promise>,
    stdout: String,
    stderr: String,
    printed: Vec<Piece<'a>>,
    lane: usize,
    folded: u32,
    sent: Vec<Piece<'a>>,
}

#[derive(Serialize)]
struct Piece<'a> {
    stream: &'static str,
    text: &'a str,
}

#[derive(Serialize)]
struct Promise {
    made_at: Option<Place>,
    settled_by: Option<usize>,
}

fn pieces_of(transcript: &Transcript) -> Vec<Piece<'_>> {
    let name = |stream| if stream == Stream::Stdout { "stdout" } else { "stderr" };
    transcript.pieces().map(|(stream, text)| Piece { stream: name(stream), text }).collect()
}

pub(crate) fn write(trace: &Trace) -> String {
    let steps = trace.steps.iter().enumerate().map(|(index, step)| Step {
        step: index + 1,
        turn: step.turn,
        phase: phase_name(step.phase),
        time_ms: step.time_ms,
        queue: step.kind.name(),
        callback: &step.subject.what,
        at: step.subject.at,
        queued_by: trace.item_of(index).map(|item| item.queued_by + 1),
        queued_at: trace.item_of(index).and_then(|item| item.queued_at),
        why: trace.why(step),
        waited_for: step.waited_for.map(|promise| Promise {
            made_at: promise.made_at,
            settled_by: promise.settled_by.map(|step| step + 1),
        }),
        stdout: step.stdout(),
        stderr: step.stderr(),
        printed: pieces_of(&step.printed),
        lane: step.lane,
        folded: step.folded,
        sent: pieces_of(&step.sent),
    });
    let document = Document {
        version: VERSION,
        node: trace.node(),
        files: trace.sources.all().map(|(name, _)| name).collect(),
        exit: trace.exit,
        cut: trace.exit.is_none(),
        steps: steps.collect(),
        kept_alive: trace.kept_alive(),
        never_ran: trace.never_ran(),
        real: trace.real.is_some(),
        lanes: trace
            .real
            .as_ref()
            .map_or(vec!["main"], |real| real.lanes.iter().map(|it| &*it.name).collect()),
        keeps_alive: trace.keeps_alive(),
    };
    serde_json::to_string(&document).unwrap_or_default() + "\n"
}
