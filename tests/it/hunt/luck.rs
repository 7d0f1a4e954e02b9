//! Chance, the date and the network's pieces. `scripts/hunt-luck` has all of `tests/hunt/luck` under each runner.

use std::io::Write;
use std::net::TcpListener;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use super::{Project, on_node, tests_in};
use crate::steer::steer;
use crate::support::{Scratch, folder_of, outcome_of, text_of};

/// The search for seeds ends once each test that draws has failed.
const ONLY_LUCK: [&str; 4] = ["--causes", "random,date,network", "--runs", "500"];

fn project() -> Project {
    Project::new("tests/hunt/luck", "tests/hunt/newer")
}

/// As in "date.cjs:11".
fn sources_of(failure: &Value) -> Vec<String> {
    let line = |source: &Value| format!("{}:{}", source["file"].as_str().unwrap_or_default(), source["line"]);
    failure["delays"].as_array().unwrap_or_else(|| panic!("{failure:#}")).iter().map(line).collect()
}

/// Each finding must have the cause, the line and the words of its test's mark.
#[track_caller]
fn check_marked(script: &str, count: usize) {
    let project = project();
    let settings = format!(
        "export TZ=America/New_York EXPIRY={}",
        jiff::Timestamp::now() + Duration::from_hours(60 * 24)
    );
    let (code, report) = project.hunt(&ONLY_LUCK, &format!("{settings}; {script}"));
    assert_eq!(
        (code, tests_in(&report["findings"]).len(), &report["unsettled"]),
        (1, count, &json!([])),
        "{report:#}"
    );
    for failure in report["findings"].as_array().unwrap() {
        let [cause, name] = ["cause", "test"].map(|key| failure[key].as_str().unwrap());
        let text = text_of(&project.path(&format!("{cause}.cjs")));
        let mark = format!("// {cause}: {name}");
        let marked =
            text.lines().zip(1..).find_map(|(line, number)| Some((line.split_once(&mark)?.1, number)));
        let (words, line) = marked.unwrap_or_else(|| panic!("{failure:#}"));
        assert!(sources_of(failure).contains(&format!("{cause}.cjs:{line}")), "{failure:#}");
        assert!(
            failure["when"].as_str().unwrap_or_default().contains(words.trim_start_matches(": ")),
            "{failure:#}"
        );
    }
    assert_eq!(project.replay("", &report["failure"]).exit, Some(1), "{report:#}");
}

/// The exit code and the report, for a file of `node:test` with these lines from its second on.
fn hunt_in(lines: &str, options: &[&str]) -> (i32, Value) {
    let project = project();
    project.write(
        "a.js",
        &format!(
            "const test = require('node:test'), assert = require('assert'), fs = require('fs');\n{lines}"
        ),
    );
    project.hunt(options, "TZ=UTC node a.js")
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_each_kind_of_luck_is_found_at_its_line() {
    check_marked("node node.cjs", 13);
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_chance_and_the_date_reach_into_jest_and_vitest() {
    check_marked("ONLY='pick|licence' jest", 2);
    check_marked("ONLY=pick vitest run --pool=vmThreads vitest.spec.mjs", 1);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_tests_that_need_no_luck_raise_no_alarm() {
    let options = [&ONLY_LUCK[..3], &["12"]].concat();
    let (code, report) = project().hunt(&options, "FIXED=1 EXPIRY=2020-01-01 node node.cjs");
    assert_eq!((code, &report["tests"]), (0, &json!({ "seen": 16, "hunted": 16 })), "{report:#}");
    // A seed that came twice would find this folder there already.
    let (code, report) = hunt_in("test('a', () => fs.promises.mkdir(`${Math.random()}`));", &["--runs", "4"]);
    assert_eq!(code, 0, "{report:#}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_only_the_line_that_decides_is_named() {
    let lines = "const id = () => Math.random() + Date.now();
        const draw = () => Math.random();
        const day = () => new Date().getDate();
        test('draws', () => (id(), assert(draw() > 0.01), id()));
        test('reads', () => (id(), assert(day() !== 31), id()));";
    let (_, report) = hunt_in(lines, &["--runs", "6"]);
    let sources: Vec<_> = report["findings"].as_array().unwrap().iter().map(sources_of).collect();
    assert_eq!(sources, [["a.js:3"], ["a.js:4"]], "{report:#}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_failure_by_chance_does_not_hide_one_by_the_date() {
    let lines = "const isLeapDay = () => new Date().toISOString().includes('-02-29T');
        let isSetUp;
        test('fails once', () => {
            isSetUp = Math.random() < 1;
            if (isLeapDay() && !fs.existsSync('seen')) fs.writeFileSync('seen', ''), assert.fail();
        });
        test('cannot run alone', () => assert(isSetUp && !isLeapDay()));";
    let (_, report) = hunt_in(lines, &["--causes", "random,date", "--runs", "2"]);
    assert_eq!(tests_in(&report["findings"]), ["cannot run alone"], "{report:#}");
    assert_eq!(report["findings"][0]["when"], "on a leap day", "{report:#}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_token_keeps_its_seed_only_if_the_failure_needs_it() {
    let token_for = |ms: &str, options: &[&str]| {
        let lines = format!(
            "test('a', async () => {{ let isDone; fs.stat('.', () => (isDone = true));
                await new Promise((resolve) => setTimeout(resolve, {ms})); assert(isDone) }});"
        );
        let (_, report) = hunt_in(&lines, &[&["--first"], options].concat());
        assert_eq!(report["failure"]["cause"], "timing", "{report:#}");
        report["failure"]["schedule"].as_str().unwrap().to_owned()
    };
    let delays = token_for("20 + 0 * Math.random()", &[]);
    assert!(delays.starts_with("s2-n"), "{delays}");
    // This seed makes the first draw very low.
    let seeded = delays.replace("s2", "s2-r1");
    assert!(token_for("Math.random() < 0.001 ? 20 : 300", &["--schedule", &seeded]).starts_with("s2-r1-n"));
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_broken_test_that_passes_on_another_day_is_told_from_one_that_does_not() {
    let expiry = UNIX_EPOCH.elapsed().unwrap().as_millis() - 50 * 86_400_000;
    let lines = format!(
        "test('has expired', () => assert(Date.now() < {expiry}));\ntest('is broken', () => assert(Date.now() < 0));"
    );
    let (code, report) = hunt_in(&lines, &["--runs", "1"]);
    assert_eq!(
        (code, tests_in(&report["findings"]), tests_in(&report["broken"])),
        (1, vec!["has expired"], vec!["is broken"])
    );
    let failure = &report["failure"];
    assert!(
        failure["cause"] == "date" && failure["when"].as_str().unwrap().starts_with("from "),
        "{failure:#}"
    );
    assert!(failure["passing_schedule"].as_str().unwrap().starts_with("s2-a"), "{failure:#}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_test_that_talks_to_the_outside_keeps_the_real_date() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut peer in listener.incoming().flatten() {
            _ = write!(peer, "{}", UNIX_EPOCH.elapsed().unwrap().as_millis());
        }
    });
    let project = project();
    let text = format!(
        "const test = require('node:test'), {{ text }} = require('stream/consumers');
        test('talks', async () => {{
            const ahead = Date.now() - await text(require('net').connect({port}, '127.0.0.1'));
            require('fs').appendFileSync('days', Math.abs(Math.round(ahead / 86400000)) + '');
        }});
        test('does not', () => require('assert')(new Date().getDate() !== 31));"
    );
    project.write("a.js", &text);
    let (_, report) = project.hunt(&["--causes", "date"], "node a.js");
    assert_eq!(tests_in(&report["findings"]), ["does not"], "{report:#}");
    assert_eq!(text_of(&project.path("days")).trim_matches('0'), "");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_token_of_each_cause_checks_a_fix() {
    let project = project();
    for name in ["pick", "note is filed", "greeting"] {
        let script = format!("ONLY='{name}' node node.cjs");
        let (_, report) = project.hunt(&ONLY_LUCK, &script);
        let options = ["--runs", "3", "--schedule", report["failure"]["schedule"].as_str().unwrap()];
        let (code, again) = project.hunt(&options, &script);
        assert_eq!((code, &again["failure"]["cause"]), (1, &report["failure"]["cause"]), "{again:#}");
        assert_eq!(project.hunt(&options, &format!("FIXED=1 {script}")).0, 0, "{name}");
    }
}

fn printed(options: &[&str], text: &str) -> String {
    let scratch = Scratch::named("program.js", text);
    let outcome = on_node(
        "22",
        steer(options).env("TZ", "Asia/Tokyo"),
        &["node", "program.js"],
        folder_of(&scratch.program),
    );
    assert_eq!(outcome.exit, Some(0), "{outcome:?}");
    outcome.stdout
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_only_a_seed_in_a_token_fixes_math_random_and_nothing_fixes_crypto() {
    let text = "const { Worker, isMainThread } = require('worker_threads'), print = (it) => require('fs').writeSync(1, it + '\\n');
        print(Math.random());
        if (isMainThread) {
            print(require('crypto').randomUUID());
            print(require('vm').runInNewContext('() => Math.random()')());
            new Worker(__filename).on('exit', () => new Worker(__filename));
        }";
    let repeats = |options: &[&str]| {
        let [one, other] = [(); 2].map(|()| printed(options, text));
        assert_eq!(one.lines().collect::<std::collections::BTreeSet<_>>().len(), 5, "{one}");
        one.lines().zip(other.lines()).map(|(one, other)| one == other).collect::<Vec<_>>()
    };
    assert_eq!(repeats(&["--schedule", "s2-r64"]), [true, false, true, true, true]);
    for options in [&[][..], &["--seed", "1"], &["--schedule", "s2"]] {
        assert_eq!(repeats(options), [false; 5], "{options:?}");
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_files_children_and_waits_agree_with_a_date_that_is_set() {
    let text = "const fs = require('fs'), { execSync } = require('child_process');
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);
        fs.writeFileSync('new', '');
        const times = [Date.now(), fs.statSync('new').mtimeMs, 1000 * execSync('date +%s'), +execSync('node -p \"Date.now()\"')];
        console.log(...new Set(times.map((time) => new Date(time).toISOString().slice(0, 16))));";
    for (date, shown) in [("2028-02-29", "2028-02-28T15:00"), ("1999-12-31T23:59:59Z", "2000-01-01T00:00")] {
        assert_eq!(printed(&["--date", date], text).trim(), shown);
    }
}

#[test]
fn a_date_that_cannot_be_set_is_refused() {
    for (date, words) in [
        ("tomorrow", "write a date as"),
        ("2027-02-29", "write a date as"),
        ("1969-07-20", "from 1980 to 2199"),
    ] {
        let outcome = outcome_of(steer(&["--date", date]).arg("true"));
        assert!(outcome.exit == Some(2) && outcome.stderr.contains(words), "{outcome:?}");
    }
}
