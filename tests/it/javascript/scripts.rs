//! Programs with one order: those in `tests/javascript`, and conversions of `.el`.

use super::programs_in;
use crate::generator;
use crate::support::{
    Outcome, Scratch, assert_none, disagreement, evloop, files_in, outcome_of, recording_of, run,
    run_in_sandbox, sandbox_for, stem_of, to_javascript,
};

const HOSTS: [&[&str]; 2] = [&[], &["--virtual"]];

fn success(stdout: String) -> Outcome {
    Outcome { stdout, stderr: String::new(), exit: Some(0) }
}

/// The engine makes this one error where evloop cannot reword it. `docs/javascript.md` lists it.
fn in_nodes_words(outcome: Outcome) -> Outcome {
    let stdout =
        outcome.stdout.replace("promise self resolution", "Chaining cycle detected for promise #<Promise>");
    Outcome { stdout, ..outcome }
}

#[test]
fn scripts_print_what_node_printed() {
    let mut complaints = Vec::new();
    for script in programs_in("tests/javascript") {
        let expected = success(recording_of(&script, "26"));
        complaints.extend(HOSTS.iter().find_map(|host| {
            let what = disagreement(&run_in_sandbox(&script, host), &expected)?;
            Some(format!("{} with {host:?}: {what}", stem_of(&script)))
        }));
    }
    assert_none(&complaints);
}

#[test]
fn converted_language_scripts_print_what_node_printed() {
    let mut complaints = Vec::new();
    for script in files_in("tests/language", "el") {
        let converted = Scratch::named("program.cjs", &to_javascript(&script));
        let runs = [("26", HOSTS[0]), ("26", HOSTS[1]), ("18", HOSTS[1])];
        complaints.extend(runs.iter().find_map(|(version, host)| {
            let (mut command, sandbox) = (evloop(), sandbox_for(&script));
            command.arg("run").arg(&converted.program).args(*host).args(["--node", version]);
            let outcome = in_nodes_words(outcome_of(command.current_dir(&sandbox)));
            let what = disagreement(&outcome, &success(recording_of(&script, version)))?;
            Some(format!("{} on {version} with {host:?}: {what}", stem_of(&script)))
        }));
    }
    assert_none(&complaints);
}

#[test]
fn both_guests_print_the_same_under_one_seed() {
    let mut complaints = Vec::new();
    for (seed, profile) in generator::seeds(60).zip(["18", "20", "22", "26"].into_iter().cycle()) {
        let text = generator::program(seed);
        let original = Scratch::new(&text);
        let converted = Scratch::named("program.cjs", &to_javascript(&original.program));
        let options = ["--seed", &seed.to_string(), "--node", profile];
        let expected = run(&original.program, &options);
        assert!(expected.stdout.starts_with("start\n"), "program {seed} did not start: {expected:?}");
        // The program cuts the message of an uncaught error short, but QuickJS's is short already.
        let cut = |outcome: Outcome| Outcome {
            stdout: outcome.stdout.replace("for promise #<Promise>", "for p"),
            ..outcome
        };
        let difference =
            disagreement(&cut(in_nodes_words(run(&converted.program, &options))), &cut(expected));
        complaints.extend(difference.map(|what| format!("{text}\nSeed {seed} on Node {profile}: {what}")));
    }
    assert_none(&complaints);
}
