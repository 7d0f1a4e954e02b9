//! The programs in `tests/hunt/cases`, each of which is easy to judge wrongly.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{Project, hunt, lines_of, on_node, report_of, tests_in};
use crate::against_node::{node, with_node_on_the_path};
use crate::steer::steer;

fn has(value: &Value, text: &str) -> bool {
    value.to_string().contains(text)
}

/// The one finding of a hunt that exits with 1.
#[track_caller]
fn race_in(project: &Project, folder: &str, script: &str) -> Value {
    let (code, report) = project.hunt_within(folder, &["--first"], script);
    assert_eq!((code, &report["failure"]["verdict"]), (1, &json!("race")), "{report:#}");
    report["failure"].clone()
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_what_a_run_leaves_behind_is_no_race() {
    let project = Project::cases();
    let (code, report) = project.hunt(&[], "node runs-only-once.js");
    assert_eq!((code, &report["broken"][0]["verdict"]), (3, &json!("cannot-run-twice")), "{report:#}");
    assert!(
        has(&report["broken"][0]["notes"], "`user.tmp`") && project.path("user.tmp").exists(),
        "{report:#}"
    );

    let (code, report) = project.hunt(&[], "node failure-leaves-a-lock.js");
    let failure = &report["unsettled"][0];
    assert!(
        code == 4 && has(&failure["error"], "the read was late") && has(&failure["notes"], "`lock.tmp`"),
        "{report:#}"
    );
    std::fs::remove_file(project.path("lock.tmp")).unwrap();
    let token = failure["schedule"].as_str().unwrap();
    let replay = on_node(
        "22",
        &mut steer(&["--schedule", token]),
        &["node", "failure-leaves-a-lock.js"],
        &project.path(""),
    );
    assert!(replay.stderr.contains("the read was late"), "{replay:?}");

    let (code, report) = project.hunt(&["--reset", "rm -f lock.tmp"], "node failure-leaves-a-lock.js");
    assert_eq!((code, &report["failure"]["verdict"]), (1, &json!("race")), "{report:#}");
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_race_is_found_whatever_the_environment() {
    let project = Project::cases();
    project.write(
        "parent.js",
        "const child = require('child_process').spawn(process.execPath, ['late-read.js'], { env: {} });
        child.on('exit', (code) => (process.exitCode = code));",
    );
    for (folder, script) in [
        ("", "npm run clean-environment"),
        ("", "npm run own-preload"),
        ("turbo", "npm test"),
        ("", "node parent.js"),
    ] {
        let lines = lines_of(&race_in(&project, folder, script));
        assert!(
            lines[0].ends_with("late-read.js:3") && lines[1].ends_with("late-read.js:2"),
            "{script}: {lines:?}"
        );
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_node_that_cannot_be_steered_is_named_and_no_pass() {
    let (project, old) = (Project::cases(), node("10"));
    let script = format!("node -e 0 && {} late-read.js", old.display());
    let outcome = on_node("22", &mut hunt(&[]), &["sh", "-c", &script], &project.path(""));
    assert!(outcome.exit == Some(2) && outcome.stderr.contains("node10/bin/node"), "{outcome:?}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_hunt_that_is_stopped_reports_what_it_has() {
    let project = Project::cases();
    for (signal, program, failed, exit) in
        [("-TERM", "sound-and-slow.js", false, 4), ("-INT", "three-flaky-one-broken.test.js", true, 4)]
    {
        // The second run says that it has begun, and then waits for the signal.
        let reset = "if [ -e once ]; then echo waiting >&2; exec sleep 600; else touch once; fi";
        _ = std::fs::remove_file(project.path("once"));
        let mut command = hunt(&["--json", "--reset", reset]);
        with_node_on_the_path(command.args(["node", program]).current_dir(project.path("")), "22");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let before: Vec<String> = lines.by_ref().take_while(|line| line != "waiting").collect();
        assert_eq!(before.iter().any(|line| line.starts_with("failed: check 4")), failed, "{before:?}");
        assert!(Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &report["stopped"]), (Some(exit), &json!("signal")), "{report:#}");
        assert_eq!(tests_in(&report["unsettled"]), ["check 4"][..usize::from(failed)]);
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_time_limit_is_no_pass_and_is_not_waited_past() {
    let project = Project::cases();
    let (code, report) = project.hunt(&["--time-limit", "4"], "node fails-after-a-real-wait.js");
    assert_eq!((code, &report["stopped"]), (4, &json!("time")), "{report:#}");
    let failure = race_in(&project, "", "node race-after-a-long-sleep.js");
    assert_eq!(failure["with_real_waiting"], false);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_program_that_never_ends_is_told_why() {
    let (code, report) = Project::cases().hunt(&[], "node never-ends.js");
    let broken = &report["broken"][0];
    assert!(
        code == 3
            && has(&broken["notes"], "the interval at never-ends.js:1")
            && has(&broken["output"], "all tests passed"),
        "{report:#}"
    );
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_broken_test_does_not_hide_the_flaky_ones() {
    let (code, report) =
        Project::cases().hunt(&["--runs", "6"], "node --test three-flaky-one-broken.test.js");
    assert_eq!(
        (code, tests_in(&report["findings"]), tests_in(&report["broken"])),
        (1, vec!["check 1", "check 2", "check 3"], vec!["check 4"])
    );
    for (index, ms) in [10, 100, 200].into_iter().enumerate() {
        assert!(
            (ms..=ms + 3).contains(&report["findings"][index]["needs_ms"].as_u64().unwrap()),
            "{report:#}"
        );
    }
    assert_eq!(
        [&report["tests"], &report["unsettled"], &report["set_aside"]],
        [&json!({"seen": 5, "hunted": 4}), &json!([]), &json!([])]
    );
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_token_outlasts_the_order_of_files() {
    let project = Project::cases();
    project.write("jest-order/added.test.js", "test('comes first', () => require('fs/promises').stat('.'));");
    for runner in ["jest -i", "vitest run --globals --no-file-parallelism"] {
        let failure = race_in(&project, "jest-order", runner);
        assert!(has(&failure["error"], "timeout") && failure["error_at"]["line"] == 5, "{failure:#}");
        // Both runners put a file that has failed first.
        let script = format!("PATH=../node_modules/.bin:$PATH; {runner}");
        for _ in 0..2 {
            let mut command = steer(&["--schedule", failure["schedule"].as_str().unwrap()]);
            assert_eq!(
                on_node("22", &mut command, &["sh", "-c", &script], &project.path("jest-order")).exit,
                Some(1)
            );
        }
    }
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_retried_test_fails_its_first_attempt_under_one_delay() {
    let failure = race_in(&Project::cases(), "jest-retries", "jest -i");
    assert_eq!((&failure["retried"], failure["delays"].as_array().unwrap().len()), (&json!(true), 1));
    assert_eq!(failure["race"][1]["timer_ms"], 30, "{failure:#}");
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_lines_are_those_of_the_sources() {
    let project = Project::cases();
    assert_eq!(lines_of(&race_in(&project, "jest-swc", "jest -i")), ["a.test.ts:6", "wait.ts:6"]);
    let failure = race_in(&project, "source-root", "node --enable-source-maps out/race.js");
    assert_eq!(lines_of(&failure), ["src/race.ts:3", "src/race.ts:2"]);
    assert_eq!(
        race_in(&project, "", "node 'late read 2.js'")["error_at"],
        json!({"file": "late read 2.js", "line": 2})
    );
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_the_pair_is_the_one_that_decides() {
    let project = Project::cases();
    assert_eq!(
        lines_of(&race_in(&project, "", "node data-against-a-timer.js")),
        ["data-against-a-timer.js:4", "data-against-a-timer.js:8"]
    );
    assert_eq!(lines_of(&race_in(&project, "timer-left-by-earlier-test", "node racy.js"))[1], "racy.js:17");
    assert_eq!(
        lines_of(&race_in(&project, "ready-after-first-poll", "node racy.js")),
        ["racy.js:16", "racy.js:21"]
    );

    let failure = race_in(&project, "both-check-then-create", "node racy.js");
    assert!(
        lines_of(&failure) == ["racy.js:12", "racy.js:11"] && has(&failure["shared"], "summer"),
        "{failure:#}"
    );
    let mut passing = steer(&["--schedule", failure["passing_schedule"].as_str().unwrap()]);
    assert_eq!(
        on_node("22", &mut passing, &["node", "racy.js"], &project.path("both-check-then-create")).exit,
        Some(0)
    );
    assert_eq!(project.replay("both-check-then-create", &failure).exit, Some(1));
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_fixed_twins_and_durations_raise_no_alarm() {
    let project = Project::cases();
    for folder in ["timer-left-by-earlier-test", "both-check-then-create", "ready-after-first-poll"] {
        let (code, report) = project.hunt_within(folder, &["--runs", "10"], "node fixed.js");
        assert_eq!(code, 0, "{report:#}");
    }
    for reporter in ["spec", "tap"] {
        let (code, report) = project.hunt(
            &["--runs", "3", "--same-output"],
            &format!("node --test --test-reporter {reporter} sound.test.js"),
        );
        assert_eq!(code, 0, "{report:#}");
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_memory_does_not_grow_with_the_output() {
    // The reset is a child of the hunt, and so can read its peak.
    let (project, reset) = (Project::cases(), "grep VmHWM /proc/$PPID/status > peak");
    let (code, report) = project.hunt(&["--runs", "2", "--reset", reset], "node loud.js 300 200000");
    let peak = crate::support::text_of(&project.path("peak"));
    let kibibytes: u64 = peak.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!(code == 0 && kibibytes < 100 << 10, "{peak} {report:#}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_nothing_to_delay_and_a_delay_with_no_place_are_said() {
    let project = Project::cases();
    let outcome = on_node("22", &mut hunt(&[]), &["node", "-v"], &project.path(""));
    assert!(outcome.stdout.contains("1 run,") && outcome.stdout.contains("nothing to delay"), "{outcome:?}");
    let report =
        report_of(&on_node("22", &mut hunt(&["--json"]), &["node", "late-read.js"], &project.path("")));
    for token in [report["failure"]["schedule"].as_str().unwrap(), "s1-w99.0.3000"] {
        let outcome =
            on_node("22", &mut steer(&["--schedule", token]), &["node", "sound.test.js"], &project.path(""));
        assert!(outcome.exit == Some(0) && outcome.stderr.contains("found no place"), "{outcome:?}");
    }
    assert!(!project.replay("", &report["failure"]).stderr.contains("found no place"));
}
