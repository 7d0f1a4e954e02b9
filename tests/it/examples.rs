//! The examples run, and the benchmark programs compile.

use std::path::PathBuf;

use crate::support::{Outcome, Scratch, files_in, project_path, run, stem_of, text_of, to_javascript};

#[test]
fn every_example_runs_on_both_hosts() {
    // A server never ends, and a simulation takes minutes of real time. Both have tests of their own.
    let is_brief =
        |file: &PathBuf| !["-server", "-simulation"].iter().any(|end| stem_of(file).ends_with(end));
    for example in files_in("examples", "el").into_iter().filter(is_brief) {
        for options in [&[][..], &["--virtual"]] {
            let outcome = run(&example, options);
            let ran_cleanly =
                outcome.exit == Some(0) && outcome.stderr.is_empty() && !outcome.stdout.is_empty();
            assert!(ran_cleanly, "{} with {options:?}: {outcome:?}", stem_of(&example));
        }
    }
}

#[test]
fn the_textbook_examples_are_the_recorded_ones() {
    for seed in files_in("tests/cases/seeds", "el") {
        let example = project_path("examples").join(seed.file_name().unwrap());
        assert_eq!(text_of(&example), text_of(&seed));
    }
}

#[test]
fn every_workload_has_a_twin_that_compiles() {
    for workload in files_in("benches/programs", "js") {
        to_javascript(&workload.with_extension("el"));
    }
}

#[test]
fn the_simulation_accounts_for_every_request() {
    check_simulation(2000, |scratch| run(&scratch.program, &[]));
    let [first, second] =
        [(); 2].map(|()| check_simulation(20_000, |scratch| run(&scratch.program, &["--virtual"])));
    assert_eq!(first, second);
    assert!(first["retries"].as_u64() > Some(0) && first["dropped"].as_u64() > Some(0), "{first}");
}

/// Runs the simulation at a smaller size, checks what holds however fast the machine is, and gives its report.
pub fn check_simulation(requests: u64, run: impl Fn(&Scratch) -> Outcome) -> serde_json::Value {
    let text = text_of(&project_path("examples/rate-limit-simulation.el"));
    let (before, after) = text.split_once("let requests = 1_000_000").expect("the size is set once");
    let outcome = run(&Scratch::new(&format!("{before}let requests = {requests}{after}")));
    assert!(outcome.exit == Some(0) && outcome.stderr.is_empty(), "{outcome:?}");
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let [served, dropped] = ["served", "dropped"].map(|name| report[name].as_u64().unwrap());
    let percentiles =
        ["p50", "p90", "p99", "p999", "max"].map(|name| report["latencyMs"][name].as_f64().unwrap());
    assert!(served > 0 && served + dropped == requests && percentiles.is_sorted(), "{report}");
    report
}
