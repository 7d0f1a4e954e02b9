//! Each `NAME.el` in `tests/cases` prints an order that real Node printed for `NAME.js`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Outcome, Scratch, assert_none, files_in, run_in_sandbox, stem_of, text_of};

pub const PROFILES: [&str; 6] = ["10", "18", "20", "22", "24", "26"];

/// Cases that show quirks of Node 10 that its profile does not model.
pub const UNMODELLED_ON_10: &[&str] = &[
    // A throw in the last immediate does not start another batch.
    "errors-caught-in-last-immediate",
    // Every list has a libuv timer of its own.
    "interval-slower-than-period",
    "timers-fractional-delay",
    "timers-interval-counts-from-start",
    "timers-overdue-waits-a-millisecond",
    "timers-unref-cleared-list-lingers",
];

/// Cases that have one order on Node 18 and later however slow or fast the machine is.
pub const GUARANTEED: &[&str] = &[
    "async-await-costs",
    "async-await-pending",
    "async-return-costs",
    "emit-before-listener",
    "errors-caught-in-io",
    "errors-caught-in-last-immediate",
    "errors-caught-in-tick",
    "errors-caught-in-timer",
    "errors-rejection-events",
    "errors-uncaught-ends-everything",
    "errors-unhandled-rejection",
    "immediate-first-after-read",
    "immediates-clear-in-batch",
    "immediates-drain-between",
    "immediates-nested-wait",
    "io-one-batch-per-poll",
    "lifecycle-before-exit-revives",
    "lifecycle-exit-listener",
    "lifecycle-first-pass-always-continues",
    "lifecycle-process-exit",
    "lifecycle-timers-after-last-check",
    "lifecycle-unref-alone",
    "loop-variable-in-timers",
    "lost-update-across-await",
    "microtasks-between-timers",
    "net-close-phase-is-last-in-first-out",
    "net-end-finishes-in-pending",
    "net-refused-in-poll",
    "net-server-events-are-ticks",
    "net-small-write-is-a-tick",
    "promises-all-race",
    "promises-any-all-settled",
    "promises-finally",
    "promises-pass-through",
    "promises-resolve-with-promise",
    "ticks-before-promises",
    "ticks-between-io-callbacks",
    "ticks-between-timer-lists",
    "ticks-drain-alternates",
    "timers-clear-in-pass",
    "timers-clock-read-per-call",
    "timers-delay-warnings",
    "timers-fractional-delay",
    "timers-interval-rejoins-after-callback",
    "unref-immediate-at-the-end",
];

#[test]
fn the_simulated_host_prints_a_recorded_order() {
    check_every_case(&["--virtual"]);
}

#[test]
fn collecting_at_every_allocation_prints_a_recorded_order() {
    check_every_case(&["--virtual", "--gc-stress"]);
}

#[test]
fn the_real_host_prints_the_guaranteed_order() {
    check_guaranteed_cases(&[]);
}

#[test]
fn random_schedules_print_the_guaranteed_order() {
    for seed in ["1", "2", "3"] {
        check_guaranteed_cases(&["--virtual", "--seed", seed]);
    }
}

/// The counts are those that each Node printed for the conversion of this program.
#[test]
fn a_write_takes_the_same_trips_whatever_its_size() {
    let scratch = Scratch::new(
        "let large = 'x'
         for i in 0..21 { large += large }
         let calls = []
         for text in ['', 'x', large] {
           push(calls, fn(done) { write 'file', text { done() } })
           push(calls, fn(done) { append 'file', text { done() } })
         }
         push(calls, fn(done) { write '.', 'x' { } catch { done() } })
         push(calls, fn(done) { remove 'file' { done() } })
         fn next() {
           if len(calls) == 0 { return }
           let turns = 0
           let over = false
           shift(calls)(fn() { over = true; log turns })
           fn turn() { turns += 1; busy 15; immediate { if over { next() } else { turn() } } }
           turn()
         }
         immediate { next() }",
    );
    for profile in &PROFILES[1..] {
        let trips = run_in_sandbox(&scratch.program, &["--virtual", "--node", profile]).stdout;
        assert_eq!(trips.replace('\n', ""), if *profile == "26" { "11111111" } else { "33333311" });
    }
}

fn check_every_case(options: &[&str]) {
    let mut complaints = Vec::new();
    for case in cases() {
        let modelled = |profile: &&str| *profile != "10" || !UNMODELLED_ON_10.contains(&stem_of(&case));
        let profiles = PROFILES.into_iter().filter(modelled);
        complaints.extend(profiles.filter_map(|profile| complaint(&case, profile, options)));
    }
    assert_none(&complaints);
}

fn check_guaranteed_cases(options: &[&str]) {
    let cases = cases();
    let mut complaints = Vec::new();
    for name in GUARANTEED {
        let case = cases.iter().find(|case| stem_of(case) == *name).expect(name);
        complaints.extend(["18", "22", "26"].iter().filter_map(|profile| complaint(case, profile, options)));
    }
    assert_none(&complaints);
}

fn cases() -> Vec<PathBuf> {
    ["seeds", "rules", "field"].iter().flat_map(|set| files_in(&format!("tests/cases/{set}"), "el")).collect()
}

pub fn complaint(case: &Path, profile: &str, options: &[&str]) -> Option<String> {
    let results = recorded(&case.with_extension("json"), profile);
    if results.is_empty() {
        assert_eq!(profile, "10", "only Node 10 lacks what some cases use: {}", case.display());
        return None;
    }
    let outcome = run_in_sandbox(case, &[options, &["--node", profile]].concat());
    (!is_among(&outcome, &results)).then(|| {
        format!("{} on Node {profile} with {options:?}: {outcome:?}recorded: {results:?}", stem_of(case))
    })
}

/// Node 20 is recorded only where it tells two profiles apart; elsewhere it acts as a neighbour does.
pub fn recorded(recording: &Path, profile: &str) -> Vec<Value> {
    let by_version: Value = serde_json::from_str(&text_of(recording)).unwrap();
    let results = |profile| by_version[format!("node{profile}")].as_array().cloned().unwrap_or_default();
    match results(profile) {
        none if none.is_empty() && profile == "20" => [results("18"), results("22")].concat(),
        some => some,
    }
}

pub fn is_among(outcome: &Outcome, results: &[Value]) -> bool {
    results
        .iter()
        .any(|result| result["stdout"] == outcome.stdout && result["exit"] == Value::from(outcome.exit))
}
