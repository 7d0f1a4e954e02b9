//! Turns a schedule into a script that makes real Node follow it.
//!
//! A replay gives the `cues`, which are the places where `preload.js` gets control. `pool` plans when
//! each round trip may finish, and `times` in which millisecond each reading of the clock falls.

mod cues;
mod pool;
mod times;
#[cfg(unix)]
mod trial;

use std::fmt::Write;

use serde_json::{Value, json};

#[cfg(unix)]
pub(crate) use trial::Trial;

use crate::event_loop::Call;
use crate::event_loop::Operation;
use crate::explore::{Departure, Replay, Token};
use crate::host::costs::MS;
use crate::limits::Count;
use crate::source::error::Error;
use crate::source::script::Language;

const PRELOAD: &str = include_str!("preload.js");
/// Ends the fixed part, and is replaced by the call with a plan.
const EXPORT: &str = "module.exports = force;\n";
const MOST_POINTS: usize = 1_000_000;

pub(crate) struct Forcing {
    pub script: String,
    pub length_ms: u64,
    /// What the schedule needs and the script cannot bring about.
    pub shortcomings: Vec<&'static str>,
}

pub(crate) fn force(replay: &Replay, token: &Token, language: Language) -> Result<Forcing, Error> {
    let journal = &replay.journal;
    if journal.points.len() > MOST_POINTS {
        let most = Count(MOST_POINTS as u64);
        return Err(Error::plain(format!("that run is too long to force: it has over {most} events")));
    }
    let cues = cues::of(replay);
    let trips = pool::trips(&cues);
    let timing = times::solve(journal, &cues, &trips);
    let slowdowns = pool::slowdowns(journal, &cues, &trips, &timing.times);

    let mut shortcomings = shortcomings(replay, token);
    if timing.is_tight {
        shortcomings.push("this order needs a very fast machine, so it may take many tries");
    }
    // `convert` makes a `work` job a call with a path.
    let has_path =
        |call: &Call| call.looks_up_path() || (language == Language::El && matches!(call, Call::Work(_)));
    let with_path: rustc_hash::FxHashSet<_> = (replay.calls.iter())
        .filter_map(|call| {
            if let Operation::Request(task, call) = call { has_path(call).then_some(task) } else { None }
        })
        .collect();
    if trips.iter().any(|trip| trip.is_overtaken && !(trip.is_first && with_path.contains(&trip.task))) {
        shortcomings
            .push("a round trip that looks up no path must be overtaken, and the script cannot slow one");
    }

    let mut steps: Vec<Value> = cues.iter().map(|cue| json!({ "on": cue.kind.name() })).collect();
    for (index, wait) in times::waits(journal, &cues, &timing.times) {
        steps[index]["ms"] = wait.ms.into();
        if !wait.after.is_empty() {
            steps[index]["after"] = json!(wait.after);
        }
    }
    for (number, trip) in trips.iter().enumerate() {
        if let Some(slowdown) = slowdowns[number] {
            steps[trip.submitted]["slow"] =
                json!([slowdown.time as f64 / MS as f64, slowdown.margins as u64 * timing.margin]);
        }
    }
    let mut needs = Vec::new();
    for delivery in pool::deliveries(&trips) {
        needs.push(delivery.started);
        steps[delivery.released]["finished"] = needs.len().into();
        steps[delivery.cue]["trip"] = delivery.trip.into();
    }
    let length = timing.times.last().map_or(0, |time| time / MS);
    let threads = if trips.is_empty() { 0 } else { token.pool_threads };

    let mut script = format!("// Written by `evloop force` for the schedule {token}.\n");
    script += PRELOAD.strip_suffix(EXPORT).expect("the script ends in its export");
    _ = writeln!(script, "force({{\n  threads: {threads},\n  length: {length},\n  needs: {},", json!(needs));
    script += "  steps: [\n";
    steps.iter().for_each(|step| _ = writeln!(script, "    {step},"));
    script += "  ],\n});\n";
    Ok(Forcing { script, length_ms: length, shortcomings })
}

fn shortcomings(replay: &Replay, token: &Token) -> Vec<&'static str> {
    let departs = |test: fn(&Departure) -> bool| replay.journal.departures.iter().any(test);
    let calls = |test: fn(&Operation) -> bool| replay.calls.iter().any(test);
    let all = [
        (
            token.plan.is_none(),
            "this token stands for the usual order and holds no plan, so the script only warms up",
        ),
        (
            calls(|call| matches!(call, Operation::Socket(..))),
            "the script has no hold on when sockets become ready",
        ),
        (
            token.profile.module_body_runs_in_poll()
                && matches!(replay.calls.first(), Some(Operation::Request(_, call)) if matches!(**call, Call::Nothing)),
            "this version of Node loads an ES module through the pool, which the script cannot follow",
        ),
        (
            departs(|departure| matches!(departure, Departure::TouchesFile(_))),
            "calls on one file must overlap in a certain way, and the script only decides when each finishes",
        ),
        (
            departs(|departure| matches!(departure, Departure::WakesEarly)),
            "Node's own housekeeping must end the first poll early, which is left to luck",
        ),
        (
            departs(|departure| matches!(departure, Departure::FiresEarly(_))),
            "a timer must fire early by the program's clock, which is left to luck",
        ),
    ];
    all.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
}
