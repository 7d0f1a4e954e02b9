//! `evloop steer`. The tests in `against_node` need real Nodes.

mod against_node;

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{Outcome, evloop, outcome_of};

pub fn steer(options: &[&str]) -> Command {
    let mut command = evloop();
    command.arg("steer").args(options).arg("--");
    command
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
fn a_signal_reaches_the_command_and_nothing_is_left_behind() {
    let script = "trap 'exit 5' INT; (trap '' TERM; exec setsid sleep 1000) & echo $!; wait";
    let mut command = steer(&[]);
    let mut child =
        command.args(["sh", "-c", script]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let left_over = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(5));
    assert!(!Path::new("/proc").join(left_over).exists());
}

#[test]
fn a_bad_token_is_refused() {
    for (token, words) in
        [("s1-w1", "not a schedule token"), ("s2", "version 1, not 2"), ("v1-n26-p4", "evloop run")]
    {
        let outcome = outcome_of(steer(&["--schedule", token]).arg("true"));
        assert!(outcome.exit == Some(2) && outcome.stderr.contains(words), "{outcome:?}");
    }
}
