//! `evloop force`. The tests in `against_node` need a real Node.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{Outcome, Scratch, evloop, folder_of, outcome_of};

const RACE: &str = "timeout 0 { log \"timeout\" }\nimmediate { log \"immediate\" }\n";
const TWO_STATS: &str = "stat \"example.txt\" { log \"first\" }\nstat \"example.txt\" { log \"second\" }\n";

fn call(command: &str, scratch: &Scratch, options: &[&str]) -> Outcome {
    let program = &scratch.program;
    outcome_of(evloop().arg(command).arg(program).args(options).current_dir(folder_of(program)))
}

fn orders(scratch: &Scratch, options: &[&str]) -> Vec<Value> {
    let outcome = call("explore", scratch, &[&["--json", "--jobs", "1"], options].concat());
    let report: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    report["orders"].as_array().unwrap().clone()
}

fn token_for(scratch: &Scratch, options: &[&str], stdout: &str) -> String {
    let order = orders(scratch, options).into_iter().find(|order| order["stdout"] == stdout);
    order.expect("the order is listed")["schedule"].as_str().unwrap().to_owned()
}

/// The steps of the plan that ends a script.
fn steps(scratch: &Scratch, token: &str) -> Vec<Value> {
    let outcome = call("force", scratch, &["--schedule", token]);
    assert_eq!((outcome.exit, outcome.stderr.as_str()), (Some(0), ""));
    let lines = outcome.stdout.lines().filter(|line| line.starts_with("    {\""));
    lines.map(|line| serde_json::from_str(line.trim_end_matches(',')).unwrap()).collect()
}

#[test]
fn the_loop_starts_in_the_millisecond_that_decides_the_race() {
    let scratch = Scratch::new(RACE);
    for (stdout, gap) in [("timeout\nimmediate\n", 1), ("immediate\ntimeout\n", 0)] {
        let steps = steps(&scratch, &token_for(&scratch, &[], stdout));
        let ms = |on: &str| steps.iter().find(|step| step["on"] == on).unwrap()["ms"].as_u64().unwrap();
        assert_eq!(ms("drained") - ms("set"), gap, "{stdout}");
    }
}

#[test]
fn only_a_request_that_is_overtaken_is_slowed() {
    let scratch = Scratch::new(TWO_STATS);
    for (stdout, slowed) in [("first\nsecond\n", [false, false]), ("second\nfirst\n", [true, false])] {
        let steps = steps(&scratch, &token_for(&scratch, &[], stdout));
        let submissions = steps.iter().filter(|step| step["on"] == "submit");
        assert_eq!(submissions.map(|step| step["slow"].is_array()).collect::<Vec<_>>(), slowed);
    }
}

#[test]
fn no_token_reorders_a_pool_of_one_thread() {
    let scratch = Scratch::new(TWO_STATS);
    assert_eq!(orders(&scratch, &["--threads", "1"]).len(), 1);
    for picks in ["", "-c0.1", "-c0.2", "-c1.1", "-c0.1-c1.1", "-c0.9-c1.9-c2.9"] {
        let steps = steps(&scratch, &format!("v1-n26-p1{picks}"));
        assert_eq!(steps.iter().filter_map(|step| step["trip"].as_u64()).collect::<Vec<_>>(), [0, 1]);
        assert!(steps.iter().all(|step| step["slow"].is_null()));
    }
}

#[test]
fn what_the_script_cannot_do_is_said() {
    let scratch = Scratch::new("let server = listen 0 { }\ntimeout 1 { close(server) }\n");
    let outcome = call("force", &scratch, &["--schedule", "v1-n26-p4"]);
    assert_eq!(outcome.stderr, "warning: the script has no hold on when sockets become ready\n");
    assert_eq!(outcome.exit, Some(0));
}

#[test]
fn a_run_that_never_ends_is_refused() {
    let outcome =
        call("force", &Scratch::new("while true { }"), &["--schedule", "v1-n26-p4", "--max-steps", "1000"]);
    assert!(outcome.stderr.contains("had to be stopped"), "{outcome:?}");
    assert_eq!((outcome.exit, outcome.stdout.as_str()), (Some(2), ""));
}

#[test]
fn verify_counts_hits_and_names_another_version() {
    let scratch = Scratch::new(RACE);
    let node = scratch.program.with_file_name("node");
    fs::write(
        &node,
        "#!/bin/sh\n[ \"$1\" = --version ] && echo v22.1.0 || printf 'timeout\\nimmediate\\n'\n",
    )
    .unwrap();
    fs::set_permissions(&node, fs::Permissions::from_mode(0o755)).unwrap();
    for (stdout, hits, exit) in [("timeout\nimmediate\n", 3, 0), ("immediate\ntimeout\n", 0, 1)] {
        let token = token_for(&scratch, &[], stdout);
        let outcome = call("force", &scratch, &["--schedule", &token, "--verify", "3", "--with", "./node"]);
        assert_eq!(outcome.stdout, format!("Node v22.1.0 took that order in {hits} of 3 runs.\n"));
        assert!(outcome.stderr.contains("one of Node 26, and ./node is v22.1.0"), "{outcome:?}");
        assert_eq!(outcome.exit, Some(exit));
    }
    let outcome = call("force", &scratch, &["--schedule", "v1-n26-p4", "--verify", "1", "--with", "./none"]);
    assert!(outcome.stderr.contains("cannot run ./none"), "{outcome:?}");
    assert_eq!(outcome.exit, Some(2));
}

mod against_node {
    use std::path::{Path, PathBuf};
    use std::process::Command;

    use super::*;
    use crate::against_node::node;
    use crate::generator::{racy, seeds};
    use crate::support::{project_path, to_javascript};

    const TRIES: usize = 20;
    const ORDERS_OF_EACH: usize = 3;

    /// The try on which Node first took the order.
    fn first_hit(scratch: &Scratch, version: &str, order: &Value, library: Option<&Path>) -> Option<usize> {
        let (folder, source) = (folder_of(&scratch.program), &scratch.program);
        let script = call("force", scratch, &["--schedule", order["schedule"].as_str().unwrap()]);
        assert_eq!(script.exit, Some(0), "{script:?}");
        fs::write(folder.join("force.cjs"), script.stdout).unwrap();
        let mut program = source.clone();
        if source.ends_with("program.el") {
            program.set_extension("cjs");
            fs::write(&program, to_javascript(source)).unwrap();
        }
        let mut command = Command::new(node(version));
        command.args(["-r", "./force.cjs"]).arg(program).current_dir(folder).env_clear();
        command.envs(library.map(|library| ("LD_PRELOAD", library)));
        (1..=TRIES).find(|_| {
            let outcome = outcome_of(&mut command);
            order["stdout"] == outcome.stdout && outcome.exit.is_some_and(|exit| order["exit"] == exit)
        })
    }

    #[test]
    #[ignore = "needs real Nodes: see scripts/install-peers"]
    #[cfg(feature = "javascript")]
    fn verify_counts_only_the_same_failure() {
        let text = "console.error('warm');
                    setImmediate(() => { throw new Error(process.env.WORD ?? 'boom'); });";
        let scratch = Scratch::named("program.js", text);
        let verify = |node_options: &str| {
            let mut command = evloop();
            command.arg("force").arg(&scratch.program).args(["--schedule", "v1-n26-p4", "--verify", "2"]);
            command.arg("--with").arg(node("26")).current_dir(folder_of(&scratch.program));
            outcome_of(command.env("NODE_OPTIONS", node_options)).exit
        };
        fs::write(scratch.program.with_file_name("other.cjs"), "process.env.WORD = 'other'").unwrap();
        let options = ["", "--require=./missing.cjs", "--require=./other.cjs"];
        assert_eq!(options.map(verify), [Some(0), Some(1), Some(1)]);
    }

    fn slow_clock(folder: &Path) -> PathBuf {
        let library = folder.join("slow-clock.so");
        let mut compiler = Command::new("cc");
        compiler
            .args(["-shared", "-fPIC", "-O2", "-o"])
            .arg(&library)
            .arg(project_path("tests/it/slow-clock.c"));
        let outcome = outcome_of(compiler.arg("-ldl"));
        assert_eq!(outcome.exit, Some(0), "{outcome:?}");
        library
    }

    /// With `--nocapture` it prints the rates. Only that with the slowed clock is asserted, since the
    /// other depends on the speed of the machine.
    #[test]
    #[ignore = "needs real Nodes: see scripts/install-peers"]
    fn node_takes_the_unusual_orders_of_racy_programs() {
        let folder = tempfile::tempdir().unwrap();
        let library = slow_clock(folder.path());
        let (mut tried, mut at_once, mut plain, mut slowed) = (0, 0, 0, 0);
        for seed in seeds(10) {
            let text = racy::program(seed);
            let scratch = Scratch::new(&text);
            let mut unusual = orders(&scratch, &[]);
            unusual.retain(|order| order["kind"] != "usual");
            fastrand::Rng::with_seed(seed).shuffle(&mut unusual);
            for order in unusual.iter().take(ORDERS_OF_EACH) {
                let hit = first_hit(&scratch, "26", order, None);
                let slowed_hit = hit.or_else(|| first_hit(&scratch, "26", order, Some(&library)));
                tried += 1;
                at_once += usize::from(hit == Some(1));
                plain += usize::from(hit.is_some());
                slowed += usize::from(slowed_hit.is_some());
                if hit.is_none() {
                    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("racy-{seed}.el"));
                    fs::write(&kept, &text).unwrap();
                    let verdict = if slowed_hit.is_some() { "needs the slowed clock" } else { "never" };
                    println!("{} {}: {verdict}", kept.display(), order["schedule"]);
                }
            }
        }
        println!(
            "{tried} orders: {at_once} at once, {plain} in {TRIES} tries, {slowed} with the slowed clock"
        );
        assert!(tried > 0 && tried - slowed <= tried.div_ceil(100));
    }

    #[test]
    #[cfg(feature = "javascript")]
    #[ignore = "needs real Nodes: see scripts/install-peers"]
    fn node_takes_every_order_of_javascript_with_promises_and_errors() {
        let folder = tempfile::tempdir().unwrap();
        let library = slow_clock(folder.path());
        let text = "const fs = require('fs');
            fs.stat('missing.txt', (error) => console.log(error.message));
            fs.promises.stat('example.txt').then((stats) => console.log(stats.isFile()));
            require('timers/promises').setTimeout(1).then(() => console.log('slept'));";
        let scratch = Scratch::named("program.cjs", text);
        for version in ["18", "22", "26"] {
            let orders = orders(&scratch, &["--node", version]);
            assert_eq!(orders.len(), 6);
            for order in orders {
                assert!(first_hit(&scratch, version, &order, Some(&library)).is_some(), "{order}");
            }
        }
    }
}
