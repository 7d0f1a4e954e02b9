//! The options of a hunt, and its reports for CI.

use std::process::Command;

use regex_lite::Regex;
use serde_json::json;

use super::{Project, hunt, on_node, report_of, tests_in};
use crate::support::{project_path, text_of};

const SUITE: &str = "const { isInTime, isSound } = require('./races.cjs');
it('is <quick> & \"odd\"\\n::error::x', () => isInTime(10));
it('is patient', () => isInTime(600));
it('is sound', isSound);";

fn suite() -> Project {
    let project = Project::new("tests/hunt/runners", "tests/hunt/newer");
    project.write("suite.cjs", SUITE);
    project
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_named_test_or_error_gets_longer_delays() {
    let project = suite();
    project.write(
        "suite.cjs",
        &SUITE.replace("isInTime(10)", "isInTime(10).catch(() => { throw new Error('other') })"),
    );
    for option in
        [["--test", "patient"], ["--error", "AssertionError [ERR_ASSERTION]: the file was\n  not loaded"]]
    {
        let (code, report) = project.hunt(&[&option[..], &["--runs", "3"]].concat(), "mocha suite.cjs");
        assert_eq!((code, tests_in(&report["findings"])), (1, vec!["is patient"]), "{report:#}");
    }
    let outcome = on_node(
        "22",
        &mut hunt(&["--test", "absent"]),
        &["node_modules/.bin/mocha", "suite.cjs"],
        &project.path(""),
    );
    assert!(
        outcome.exit == Some(2) && outcome.stderr.contains("no test that ran has `absent`"),
        "{outcome:?}"
    );
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_baseline_is_listed_and_each_report_keeps_text_as_text() {
    let project = suite();
    let run = |options: &[&str]| {
        let mut command = hunt(&[options, &["--json", "--runs", "3", "--junit", "out.xml"]].concat());
        command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", project.path("summary.md"));
        let outcome = on_node(
            "22",
            command.env_remove("GITHUB_WORKSPACE"),
            &["node_modules/.bin/mocha", "suite.cjs"],
            &project.path(""),
        );
        (outcome, text_of(&project.path("out.xml")))
    };
    let (first, junit) = run(&[]);
    let commands: Vec<&str> = first.stderr.lines().filter(|line| line.starts_with("::")).collect();
    assert!(
        first.exit == Some(1)
            && commands.len() == 1
            && commands[0].starts_with("::error file=races.cjs,line=11,title=Flaky"),
        "{first:?}"
    );
    assert!(
        junit.contains(r#"tests="3" failures="1""#)
            && junit.contains("is &lt;quick&gt; &amp; &quot;odd&quot;"),
        "{junit}"
    );
    assert!(text_of(&project.path("summary.md")).contains("1 of 3 tests is flaky."));

    project.write("known.json", &format!("\u{feff}{}", first.stdout.replace('\n', "\r\n")));
    let (second, junit) = run(&["--baseline", "known.json"]);
    let report = report_of(&second);
    assert_eq!(
        (second.exit, &report["found"], &report["findings"][0]["in_baseline"]),
        (Some(0), &json!(false), &json!(true))
    );
    assert!(
        second.stderr.contains("::warning file=") && junit.contains(r#"failures="0" errors="0" skipped="1""#),
        "{junit}"
    );
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_report_of_the_first_release_is_a_baseline() {
    let project = Project::new("examples/flaky-project", "");
    let earlier = project_path("tests/released/hunt-report.json");
    let (code, report) = project
        .hunt(&["--runs", "3", "--baseline", earlier.to_str().unwrap()], "node --test test/settings.test.js");
    assert_eq!((code, &report["findings"][0]["in_baseline"]), (0, &json!(true)), "{report:#}");
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_token_outlasts_an_edit_and_checks_a_fix() {
    let project = suite();
    let (_, report) = project.hunt(&["--first"], "mocha suite.cjs");
    let token = report["failure"]["schedule"].as_str().unwrap();
    let check = || {
        let mut command = hunt(&["--json", "--runs", "4", "--schedule", token]);
        on_node("22", &mut command, &["node_modules/.bin/mocha", "suite.cjs"], &project.path(""))
    };
    project.write("suite.cjs", &format!("it('is new', () => require('./races.cjs').isSound());\n\n{SUITE}"));
    let still = check();
    assert!(still.exit == Some(1) && still.stderr.contains("still finds its place"), "{still:?}");
    project.write("suite.cjs", &SUITE.replace("isInTime(10)", "isInTime(10).catch(() => {})"));
    let fixed = check();
    assert!(fixed.exit == Some(0) && fixed.stderr.contains("still finds its place"), "{fixed:?}");
    project.write("suite.cjs", &SUITE.replace("isInTime(10)", "require('fs/promises').readdir('.')"));
    assert!(check().stderr.contains("found no place"));
}

#[test]
#[ignore = "needs real Nodes, and npm"]
fn against_node_the_example_gives_the_report_in_the_readme() {
    let project = Project::new("examples/flaky-project", "");
    let outcome = on_node("22", &mut hunt(&["--runs", "8"]), &["npm", "test"], &project.path(""));
    // How many runs there is time for depends on the machine.
    let efforts = Regex::new(r"\d+ runs, \d+ s|\d+ of \d+ replays|\d+ of the \d+ pairs").unwrap();
    let readme = text_of(&project_path("README.md"));
    assert!(
        outcome.exit == Some(1)
            && efforts.replace_all(&readme, "").contains(&*efforts.replace_all(&outcome.stdout, "")),
        "{outcome:?}"
    );
}

#[test]
#[ignore = "needs real Nodes, and npm"]
fn against_node_the_fix_in_the_first_hunt_ends_its_race() {
    let (project, manual) =
        (Project::new("examples/flaky-project", ""), text_of(&project_path("docs/first-hunt.md")));
    let token = Regex::new(r"--schedule (\S+)").unwrap().captures(&manual).unwrap()[1].to_owned();
    let check = || {
        let mut hunt = hunt(&["--schedule", &token, "--runs", "8", "--causes", "timing"]);
        on_node("22", &mut hunt, &["npm", "test"], &project.path(""))
    };
    let before = check();
    assert!(before.exit == Some(1) && before.stdout.contains("expected 2, got 1"), "{before:?}");

    project.write("fix.diff", manual.split_once("```diff\n").unwrap().1.split_once("```").unwrap().0);
    assert!(
        Command::new("git")
            .args(["apply", "fix.diff"])
            .current_dir(project.path(""))
            .status()
            .unwrap()
            .success()
    );
    let after = check();
    assert!(after.exit == Some(0) && after.stderr.contains("found no place"), "{after:?}");
}
