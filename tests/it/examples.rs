//! The examples run, and the benchmark programs compile.

use crate::support::{files_in, project_path, run, stem_of, text_of, to_javascript};

#[test]
fn every_example_runs_on_both_hosts() {
    // A server never ends, and has tests of its own.
    for example in files_in("examples", "el").into_iter().filter(|file| !stem_of(file).ends_with("-server")) {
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
