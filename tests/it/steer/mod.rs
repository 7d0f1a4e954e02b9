//! `evloop steer`. The tests with `against_node` in their name need real Nodes.

mod against_node;
mod harmless;
mod outside;
mod released;

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::against_node::{VERSIONS, with_node_on_the_path};
use crate::support::{Outcome, evloop, outcome_of};

pub fn steer(options: &[&str]) -> Command {
    let mut command = evloop();
    command.arg("steer").args(options).arg("--");
    command
}

fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// The calm schedule, and then `EVLOOP_SEEDS` seeds, on each Node. That is the `node` on the path.
fn on_each_node_and_schedule() -> impl Iterator<Item = Command> {
    let schedules = |version: &'static str| {
        let first = version.parse::<u32>().unwrap();
        let seeds = (first..first + setting("EVLOOP_SEEDS", 1)).map(|seed| format!("s1-r{seed}"));
        ["s1".to_owned()].into_iter().chain(seeds).map(move |token| (version, token))
    };
    VERSIONS.into_iter().flat_map(schedules).map(|(version, token)| {
        let mut command = steer(&["--schedule", &token]);
        with_node_on_the_path(&mut command, version);
        command
    })
}

fn shell(script: &str) -> Outcome {
    outcome_of(steer(&[]).args(["sh", "-c", script]))
}

#[test]
fn a_missing_command_and_one_with_no_node_are_no_success() {
    let missing = outcome_of(steer(&[]).arg("no-such-program"));
    assert!(
        missing.exit == Some(2) && missing.stderr.contains("cannot run `no-such-program`"),
        "{missing:?}"
    );
    let outcome = shell("echo out; echo err >&2");
    assert!(outcome.stderr.starts_with("err\n") && outcome.stderr.contains("started no Node"), "{outcome:?}");
    assert_eq!((outcome.exit, outcome.stdout.as_str()), (Some(2), "out\n"));
}

#[test]
fn the_way_that_a_command_ends_passes_through() {
    assert_eq!(shell("exit 7").exit, Some(7));
    let status = steer(&[]).args(["sh", "-c", "kill -USR2 $$"]).stderr(Stdio::null()).status().unwrap();
    assert_eq!(status.signal(), Some(12));
}

#[test]
fn a_signal_reaches_the_command_and_what_outlives_that_is_left_alone() {
    // The orphan answers only once evloop is gone, and starts programs to do so.
    let script =
        "trap 'exit 5' INT; exec 3<&0; (echo ready; read word <&3; /bin/echo $word | cat) 2>&1 & wait";
    let mut command = steer(&[]);
    command.args(["sh", "-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let (mut input, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    assert_eq!(lines.next().unwrap().unwrap(), "ready");
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(5));
    input.write_all(b"alive\n").unwrap();
    assert_eq!(lines.map(Result::unwrap).collect::<Vec<_>>(), ["alive"]);
}

#[test]
fn a_bad_token_is_refused() {
    for (token, words) in
        [("s1-w1", "not a schedule token"), ("s3", "versions 1 and 2, not 3"), ("v1-n26-p4", "evloop run")]
    {
        let outcome = outcome_of(steer(&["--schedule", token]).arg("true"));
        assert!(outcome.exit == Some(2) && outcome.stderr.contains(words), "{outcome:?}");
    }
}
