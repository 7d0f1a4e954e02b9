//! Steered Node. A program here that sleeps for hours ends within the tests' deadline only if time is skipped.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::{setting, steer};
use crate::against_node::{VERSIONS, node, with_node_on_the_path};
use crate::explore::Listing;
use crate::generator::{self, racy};
use crate::support::{
    Outcome, Scratch, assert_none, evloop, folder_of, outcome_of, project_path, to_javascript,
};

fn evaluate(options: &[&str], text: &str) -> Outcome {
    outcome_of(steer(options).arg(node("26")).args(["-e", text]))
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn a_seed_gives_the_same_run_every_time() {
    for version in VERSIONS {
        let run = |seed: &str| {
            let outcome = outcome_of(
                steer(&["--seed", seed]).arg(node(version)).arg(project_path("tests/steer/mixed.js")),
            );
            assert!(outcome.stdout.ends_with("closed\n") && outcome.stderr.is_empty(), "{outcome:?}");
            outcome.stdout
        };
        let outputs: BTreeSet<_> = (0..setting("EVLOOP_RUNS", 4)).map(|_| run("1")).collect();
        assert_eq!(outputs.len(), 1, "on Node {version}: {outputs:#?}");
        assert!(!outputs.contains(&run("2")), "two seeds give one order");
    }
}

/// The programs take their number for their seed too. `EVLOOP_RUNS` is how often each runs.
#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn loops_that_talk_pass_and_repeat() {
    let mut complaints = Vec::new();
    for number in generator::seeds(12) {
        let run = |_| {
            let (folder, seed) = (TempDir::new().unwrap(), number.to_string());
            let mut command = steer(&["--seed", &seed]);
            command
                .arg(node(VERSIONS[number as usize / 3 % 3]))
                .arg(project_path("tests/steer/generated.js"));
            outcome_of(command.arg(seed).current_dir(&folder))
        };
        let outcomes: Vec<Outcome> = (0..setting("EVLOOP_RUNS", 2)).map(run).collect();
        let is_right = |it: &&Outcome| {
            it.exit == Some(0)
                && it.stderr.is_empty()
                && it.stdout.ends_with("main ok\n")
                && it.stdout == outcomes[0].stdout
        };
        let wrong = outcomes.iter().find(|outcome| !is_right(outcome));
        complaints
            .extend(wrong.map(|wrong| format!("program {number}: {wrong:?}, and first {:?}", outcomes[0])));
    }
    assert_none(&complaints);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn time_stands_still_at_a_breakpoint() {
    let outcome = outcome_of(
        Command::new(node("22")).arg(project_path("tests/steer/debugger.js")).arg(evloop().get_program()),
    );
    assert_eq!(outcome.stdout, "0\n", "{outcome:?}");
}

/// Users keep tokens, so no release may change a row.
#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn tokens_of_version_1_keep_their_meaning() {
    let stats = "for (const name of 'ab') fs.stat('.', () => console.log(name))";
    let race = "setTimeout(() => console.log('timeout')); setImmediate(() => console.log('immediate'))";
    let early = "const a = Date.now(); setTimeout(() => console.log(Date.now() - a), 100)";
    for (text, token, output) in [
        (stats, "s1", "a\nb\n"),
        (stats, "s1-w1.0.100", "b\na\n"),
        (stats, "s1-t1.0.100", "b\na\n"),
        (race, "s1", "immediate\ntimeout\n"),
        (race, "s1-x0.8.1000.1000.1000", "timeout\nimmediate\n"),
        (early, "s1", "100\n"),
        (early, "s1-x0.64.1000.1.1", "99\n"),
    ] {
        assert_eq!(evaluate(&["--schedule", token], text).stdout, output, "{token}");
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn real_time_waits_out_timers_and_delays() {
    let started = Instant::now();
    let outcome =
        evaluate(&["--real-time", "--schedule", "s1-w1.0.300000"], "setTimeout(fs.stat, 300, '.', () => {})");
    assert!(outcome.exit == Some(0) && started.elapsed() >= Duration::from_millis(600), "{outcome:?}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn a_turn_that_follows_real_time_is_noted() {
    let text = "for (const end = Date.now() + 60000; process.cpuUsage().user < 1e6 && Date.now() < end; );";
    assert!(evaluate(&[], text).stderr.contains("a long computation that read the clock"));
}

#[test]
#[ignore = "needs real Nodes, and `npm install`"]
fn suites_pass_on_each_runner_without_waiting() {
    for (runner, options) in ["node-test", "mocha", "jest", "vitest", "tsx"]
        .into_iter()
        .zip([&[][..], &["--seed", "1"]].into_iter().cycle())
    {
        let mut command = steer(options);
        command.args(["npm", "run", runner]).current_dir(project_path("tests/steer/runners"));
        let outcome = outcome_of(with_node_on_the_path(&mut command, "22"));
        let printed = format!("{}{}", outcome.stdout, outcome.stderr);
        assert!(outcome.exit == Some(0) && printed.contains("sleeps for an hour"), "{runner}: {outcome:?}");
        assert!(runner != "node-test" || !printed.contains("note:"), "{outcome:?}");
    }
}

/// The two engines check each other. With `EVLOOP_REACH`, seeds go on up to that many while an order is missing.
#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn steered_node_prints_only_what_explore_lists() {
    let (least, most) = (setting("EVLOOP_SEEDS", 8), setting("EVLOOP_REACH", 0));
    let (mut complaints, mut listed, mut reached, mut shares) = (Vec::new(), 0, 0, Vec::new());
    for number in generator::seeds(15) {
        let (text, version) = (racy::program(number), VERSIONS[number as usize % 3]);
        let scratch = Scratch::new(&text);
        let (listing, twin) =
            (Listing::of(&scratch.program, &["--node", version]), scratch.program.with_extension("cjs"));
        std::fs::write(&twin, to_javascript(&scratch.program)).unwrap();
        let mut missing: BTreeSet<&str> = listing.outputs_within(4).collect();
        let count = missing.len();
        for seed in 1..=least.max(most) {
            let mut command = steer(&["--seed", &seed.to_string()]);
            let outcome = outcome_of(command.arg(node(version)).arg(&twin).current_dir(folder_of(&twin)));
            if !listing.has(&outcome) {
                complaints
                    .push(format!("program {number} on Node {version}, seed {seed}: {outcome:?}{text}"));
                break;
            }
            missing.remove(&*outcome.stdout);
            if seed >= least && missing.is_empty() {
                break;
            }
        }
        println!("program {number}: {} of {count}", count - missing.len());
        shares.push(1.0 - missing.len() as f64 / count as f64);
        (listed, reached) = (listed + count, reached + count - missing.len());
    }
    println!("steered Node took {reached} of the {listed} orders that need a stall under 5 ms");
    println!(
        "that is {:.1}% of a program's on average",
        100.0 * shares.iter().sum::<f64>() / shares.len() as f64
    );
    assert_none(&complaints);
    assert!(reached * 6 > listed, "the seeds reach only {reached} of {listed} orders");
}
