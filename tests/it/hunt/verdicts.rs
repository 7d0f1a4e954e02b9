//! Each verdict, on programs whose races are known.

use serde_json::{Value, json};

use super::{hunt, on_node, report_of};
use crate::against_node::{VERSIONS, with_node_on_the_path};
use crate::steer::steer;
use crate::support::{Scratch, folder_of, outcome_of, project_path, text_of};

const LATE_STAT: &str = "let isKnown = false;
require('fs').stat('.', () => (isKnown = true));
setTimeout(() => require('assert')(isKnown, 'too late'), 10);";

/// The exit code and the report.
fn hunt_in(text: &str, options: &[&str]) -> (i32, Value) {
    let scratch = Scratch::named("program.js", text);
    let mut command = hunt(&[options, &["--json"]].concat());
    let outcome = on_node("22", &mut command, &["node", "program.js"], folder_of(&scratch.program));
    (outcome.exit.unwrap(), report_of(&outcome))
}

#[track_caller]
fn check_verdict(text: &str, options: &[&str], exit: i32, verdict: &str) -> Value {
    let (code, report) = hunt_in(text, options);
    assert_eq!((code, &report["failure"]["verdict"]), (exit, &json!(verdict)), "{report:#}");
    report["failure"].clone()
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_race_is_shrunk_named_and_replayed() {
    for version in VERSIONS {
        let scratch = Scratch::named("program.js", LATE_STAT);
        let run = |mut command| {
            on_node(version, &mut command, &["node", "program.js"], folder_of(&scratch.program))
        };
        let outcome = run(hunt(&["--json"]));
        let report = report_of(&outcome);
        let (failure, delay) = (&report["failure"], &report["failure"]["delays"][0]);
        assert_eq!((outcome.exit, &report["found"], &failure["exit"]), (Some(1), &json!(true), &json!(1)));
        assert_eq!(
            [&delay["what"], &delay["file"], &delay["line"]],
            [&json!("fs.stat"), &json!("program.js"), &json!(2)]
        );
        assert!(
            (9..=13).contains(&delay["ms"].as_u64().unwrap()) && failure["delays"][1].is_null(),
            "{report:#}"
        );
        assert_eq!([&failure["race"][0]["line"], &failure["race"][1]["line"]], [2, 3]);
        let token = failure["schedule"].as_str().unwrap();
        for options in [&["--schedule", token][..], &["--real-time", "--schedule", token]] {
            assert!(run(steer(options)).stderr.contains("too late"), "{options:?} on Node {version}");
        }
        let words = ["node", "--inspect=127.0.0.1:0", "program.js"];
        let debugged =
            on_node(version, &mut steer(&["--schedule", token]), &words, folder_of(&scratch.program));
        assert!(debugged.stderr.contains("too late"), "{debugged:?}");
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_no_alarm_is_raised_within_the_longest_stall() {
    let sound = "require('fs').stat('.', () => setTimeout(() => console.log('done'), 10));";
    for (text, options) in
        [(sound, &["--runs", "12", "--jobs", "2"]), (LATE_STAT, &["--runs", "12", "--max-stall", "2"])]
    {
        let (code, report) = hunt_in(text, options);
        assert_eq!((code, &report["runs"], &report["failure"]), (0, &json!(12), &Value::Null), "{report:#}");
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_kinds_of_failure_are_told_apart() {
    check_verdict("throw new Error('always')", &[], 3, "always-fails");
    let every_other = "const fs = require('fs'); fs.appendFileSync('runs', '.'); fs.stat('.', () => {});
        if (fs.statSync('runs').size % 2 === 0) throw new Error('unlucky')";
    check_verdict(every_other, &["--runs", "2"], 4, "random");
    let needs_time = "const start = Date.now();
        require('crypto').pbkdf2Sync('', '', 400000, 8, 'sha256');
        require('assert')(Date.now() > start, 'no time passed')";
    check_verdict(needs_time, &[], 1, "relies-on-slowness");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_failure_that_does_not_come_again_does_not_end_the_hunt() {
    let fails_once_and = |then: &str| {
        format!(
            "const fs = require('fs');
            fs.appendFileSync('runs', '.');
            for (let i = 0; i < 20; i++) fs.stat('.', () => {{}});
            setImmediate(() => {{
                if (fs.statSync('runs').size === 2) throw new Error('unlucky');
                {then}
            }})"
        )
    };
    let race = check_verdict(&fails_once_and(LATE_STAT), &[], 1, "race");
    assert!(race["error"].as_str().unwrap().contains("too late"), "{race:#}");
    check_verdict(&fails_once_and(""), &["--runs", "4"], 4, "random");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_failure_that_needs_skipped_time_is_no_race() {
    let text = "const uptime = () => parseFloat(require('fs').readFileSync('/proc/uptime', 'utf8'));
        const start = uptime(); setTimeout(() => require('assert')(uptime() - start > 1.9), 2000)";
    let (code, report) = hunt_in(text, &["--runs", "2"]);
    assert_eq!((code, &report["set_aside"][0]["verdict"]), (0, &json!("only-when-skipped")), "{report:#}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_long_sleep_is_no_hang_when_it_is_waited_out() {
    check_verdict(&format!("setTimeout(() => {{ {LATE_STAT} }}, 3000)"), &[], 1, "race");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_timers_of_one_helper_are_named_by_its_callers() {
    let text = "const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
        let isDone = false;
        sleep(10).then(() => setImmediate(() => {
            sleep(10).then(() => (isDone = true));
        }));
        sleep(30).then(() => require('assert')(isDone));";
    let race = &check_verdict(text, &[], 1, "race")["race"];
    assert_eq!([&race[1]["what"], &race[1]["line"]], [&json!("the timeout of 30 ms"), &json!(6)], "{race:#}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_stall_is_found_where_each_one_renames_the_later_ones() {
    let text = "const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
        setInterval(() => {}, 150).unref();
        (async () => {
            for (let i = 0; i < 200; i++) await sleep(1);
            const start = Date.now();
            await sleep(1);
            require('assert')(Date.now() - start < 50);
        })()";
    let delays = &check_verdict(text, &[], 1, "race")["delays"];
    assert!(delays[0]["what"] == "stall" && delays[1].is_null(), "{delays:#}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_hang_a_signal_and_other_output_are_failures() {
    let unless_in_time = |what: &str| {
        LATE_STAT.replace("require('assert')(isKnown, 'too late')", &format!("isKnown || {what}"))
    };
    let hang =
        check_verdict(&unless_in_time("new MessageChannel().port1.on('message', () => {})"), &[], 1, "race");
    assert_eq!(hang["exit"], Value::Null);
    assert_eq!(
        check_verdict(&unless_in_time("process.kill(process.pid, 'SIGKILL')"), &[], 1, "race")["exit"],
        137
    );
    let prints = unless_in_time("console.log('late')");
    assert_eq!(check_verdict(&prints, &["--same-output"], 1, "race")["output"], "late\n");
    assert_eq!(hunt_in(&prints, &["--runs", "5"]).0, 0);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_race_with_a_worker_has_a_token_that_always_fails() {
    let folder = project_path("benches/races/worker-dies-before-hello");
    for version in VERSIONS {
        let report =
            report_of(&on_node(version, &mut hunt(&["--json", "--first"]), &["node", "racy.js"], &folder));
        assert_eq!(
            (&report["failure"]["verdict"], &report["failure"]["outside"]),
            (&json!("race"), &json!([])),
            "{report:#}"
        );
        let mut replay = steer(&["--schedule", report["failure"]["schedule"].as_str().unwrap()]);
        with_node_on_the_path(replay.args(["node", "racy.js"]).current_dir(&folder), version);
        for _ in 0..20 {
            assert!(outcome_of(&mut replay).stderr.contains("AssertionError"), "{report:#}");
        }
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_clocks_that_meet_raise_no_alarm() {
    for name in ["worker-clock.js", "log-from-a-child.js"] {
        let (code, report) =
            hunt_in(&text_of(&project_path("tests/steer/passing").join(name)), &["--runs", "12"]);
        assert_eq!((code, &report["set_aside"]), (0, &json!([])), "{report:#}");
    }
}
