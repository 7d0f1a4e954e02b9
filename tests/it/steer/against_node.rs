//! Steered Node. A program here that sleeps for hours ends within the tests' deadline only if time is skipped.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::steer;
use crate::against_node::{VERSIONS, node, peer, with_node_on_the_path};
use crate::explore::Listing;
use crate::generator::{self, racy};
use crate::support::{
    Outcome, Scratch, assert_none, files_in, folder_of, outcome_of, project_path, to_javascript,
};

fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn evaluate(options: &[&str], text: &str) -> Outcome {
    outcome_of(steer(options).arg(node("26")).args(["-e", text]))
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn programs_that_check_themselves_pass() {
    let mut complaints = Vec::new();
    for program in files_in("tests/steer/passing", "js") {
        for (version, options) in
            VERSIONS.into_iter().flat_map(|version| [(version, vec![]), (version, vec!["--seed", version])])
        {
            let folder = TempDir::new().unwrap();
            let outcome = outcome_of(steer(&options).arg(node(version)).arg(&program).current_dir(&folder));
            if (outcome.exit, outcome.stdout.as_str()) != (Some(0), "ok\n") {
                complaints
                    .push(format!("{} on Node {version} with {options:?}: {outcome:?}", program.display()));
            }
        }
    }
    assert_none(&complaints);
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
fn input_from_outside_is_awaited_and_noted() {
    let text = "const late = setTimeout(process.exit, 60000, 1); process.stdin.on('end', () => clearTimeout(late)).pipe(process.stdout)";
    let mut command = steer(&[]);
    command
        .arg(node("26"))
        .args(["-e", text])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    std::thread::sleep(Duration::from_millis(500));
    child.stdin.take().unwrap().write_all(b"typed").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"typed"[..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("may not repeat"));
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn a_turn_that_follows_real_time_is_noted() {
    let text = "for (const end = Date.now() + 60000; process.cpuUsage().user < 1e6 && Date.now() < end; );";
    assert!(evaluate(&[], text).stderr.contains("a long computation that read the clock"));
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn an_unknown_node_is_named() {
    let outcome = outcome_of(steer(&[]).arg(node("10")).args(["-p", "1"]));
    assert!(
        outcome.stderr.contains("has V8 6") && outcome.stderr.contains("knows Node 18 to 26"),
        "{outcome:?}"
    );
    assert_eq!((outcome.exit, outcome.stdout.as_str()), (Some(2), "1\n"));
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn a_database_gets_its_real_time() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut redis = Command::new("timeout");
    redis.arg("600").arg(peer("redis-server")).args(["--bind", "127.0.0.1", "--save", "", "--port", &port]);
    let mut redis = redis.stdout(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(redis.stdout.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("Ready to accept")));
    let run = |seed: u32| {
        let mut command = steer(&["--seed", &seed.to_string()]);
        outcome_of(
            command
                .arg(node(VERSIONS[seed as usize % 3]))
                .arg(project_path("tests/steer/redis-client.js"))
                .arg(&port),
        )
    };
    let outcomes: Vec<Outcome> = (0..setting("EVLOOP_SEEDS", 6)).map(run).collect();
    TcpStream::connect(format!("127.0.0.1:{port}")).unwrap().write_all(b"SHUTDOWN\r\n").unwrap();
    redis.wait().unwrap();
    for outcome in outcomes {
        assert!(
            outcome.stdout == "ok\n" && outcome.stderr.contains("a socket to another program"),
            "{outcome:?}"
        );
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn a_server_waits_for_a_client_from_outside() {
    for seed in 0..setting("EVLOOP_SEEDS", 6) {
        let mut command = steer(&["--seed", &seed.to_string()]);
        command.arg(node(VERSIONS[seed as usize % 3])).arg(project_path("tests/steer/lonely-server.js"));
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        std::thread::sleep(Duration::from_millis(20));
        let (mut client, mut answer) =
            (TcpStream::connect(format!("127.0.0.1:{port}")).unwrap(), String::new());
        std::thread::sleep(Duration::from_millis(20));
        client.write_all(b"hello").unwrap();
        client.read_to_string(&mut answer).unwrap();
        drop(client);
        assert_eq!((answer.as_str(), server.wait().unwrap().code()), ("hello", Some(0)), "seed {seed}");
    }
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
