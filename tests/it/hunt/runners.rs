//! The adapters, on the last two major versions of each runner. See `tests/hunt/runners`.

use serde_json::{Value, json};

use super::{Project, hunt, lines_of, on_node, report_of, tests_in};
use crate::against_node::VERSIONS;

/// Each finding must name the race in `races.cjs`, and its replay must run that test alone.
#[track_caller]
fn check(packages: &str, script: &str, flaky: &[&str], retried: &[&str], seen: u32) {
    let project = Project::new("tests/hunt/runners", packages);
    let (code, report) = project.hunt(&["--runs", "4", "--causes", "timing"], script);
    let of = format!("{script} in {packages}: {report:#}");
    assert_eq!((code, tests_in(&report["findings"])), (1, flaky.to_vec()), "{of}");
    assert_eq!(
        [&report["tests"]["seen"], &report["broken"], &report["unsettled"]],
        [&json!(seen), &json!([]), &json!([])],
        "{of}"
    );
    for failure in report["findings"].as_array().unwrap() {
        let name = failure["test"].as_str().unwrap();
        assert_eq!(lines_of(failure), ["races.cjs:9", "races.cjs:5"], "{of}");
        assert_eq!(
            (&failure["error_at"]["line"], &failure["retried"]),
            (&json!(11), &json!(retried.contains(&name))),
            "{of}"
        );
        assert!(failure["replay"].to_string().contains(name.rsplit(" > ").next().unwrap()), "{of}");
    }
    let hidden = |failure: &&Value| failure["retried"] == false;
    if let Some(failure) = report["findings"].as_array().unwrap().iter().rfind(hidden) {
        assert_eq!(project.replay("", failure).exit, Some(1), "{of}");
    }
}

const MAJORS: [&str; 2] = ["tests/hunt/older", "tests/hunt/newer"];
const BOTH: [&str; 2] = ["with a hook > starts", "at once > loads"];

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_tests_of_node_are_known_through_pnpm() {
    check("tests/hunt/newer", "pnpm run node", &BOTH, &[], 3);
    for version in VERSIONS.into_iter().filter(|&version| version != "22") {
        let project = Project::new("tests/hunt/runners", "");
        let report = report_of(&on_node(
            version,
            &mut hunt(&["--json", "--runs", "4"]),
            &["node", "--test", "node.cjs"],
            &project.path(""),
        ));
        assert_eq!(tests_in(&report["findings"]).last(), BOTH.last(), "{report:#}");
        assert_eq!(tests_in(&report["findings"]).len(), 2, "{report:#}");
    }
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/older and tests/hunt/newer"]
fn against_node_tests_of_mocha_are_known_through_npm_and_yarn() {
    for (packages, script) in MAJORS.into_iter().zip(["npm run mocha", "yarn run mocha"]) {
        check(packages, script, &[BOTH[0], "is retried"], &["is retried"], 3);
    }
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/older and tests/hunt/newer"]
fn against_node_tests_of_jest_are_known() {
    // Jest 29 does not run a concurrent test again, though it counts an attempt.
    check(MAJORS[0], "jest", &BOTH, &BOTH[..1], 3);
    check(MAJORS[1], "jest", &BOTH, &BOTH, 3);
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/older"]
fn against_node_tests_of_jest_are_known_under_jasmine() {
    let project = Project::new("tests/hunt/runners", MAJORS[0]);
    project.write(
        "jest.test.cjs",
        "const { isInTime, isSound } = require('./races.cjs');
        describe('a suite', () => { test('is sound', () => isSound()); test('loads', () => isInTime(20)); });",
    );
    let (code, report) = project.hunt(&["--first"], "jest --testRunner jest-jasmine2");
    assert_eq!((code, tests_in(&report["findings"])), (1, vec!["a suite > loads"]), "{report:#}");
    assert_eq!(lines_of(&report["failure"]), ["races.cjs:9", "races.cjs:5"]);
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/older and tests/hunt/newer"]
fn against_node_tests_of_vitest_are_known_in_threads_and_in_processes() {
    for (packages, pool) in MAJORS.into_iter().zip(["threads", "forks"]) {
        check(packages, &format!("vitest run --pool={pool} vitest.spec.mjs"), &BOTH, &BOTH[..1], 3);
    }
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/older and tests/hunt/newer"]
fn against_node_tests_of_ava_are_known() {
    for packages in MAJORS {
        check(packages, "ava ava.mjs", &["starts", "loads"], &[], 3);
    }
}

#[test]
#[ignore = "needs real Nodes, and `npm install` here and in tests/hunt/newer"]
fn against_node_tap_and_a_loader_are_read() {
    check("tests/hunt/newer", "node tap.cjs", &["loads"], &[], 2);
    let (code, report) =
        Project::new("tests/hunt/runners", "tests/hunt/newer").hunt(&["--runs", "4"], "tape tape.cjs");
    assert_eq!(
        (code, tests_in(&report["findings"]), tests_in(&report["broken"])),
        (1, vec!["loads"], vec!["is broken"]),
        "{report:#}"
    );
    let (_, report) = Project::new("tests/hunt/runners", "").hunt(&["--first"], "tsx --test typed.ts");
    assert_eq!(lines_of(&report["failure"]), ["typed.ts:11", "typed.ts:12"]);
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_timeout_is_a_finding_only_if_the_test_would_never_end() {
    let project = Project::new("tests/hunt/runners", "tests/hunt/newer");
    let test = |name: &str, when_late: &str| {
        format!(
            "it('{name}', (done) => {{ const late = setTimeout(() => {{ done = {when_late} }}, 10);
            require('fs').stat('.', () => {{ clearTimeout(late); done(); }}); }});\n"
        )
    };
    project.write(
        "slow.cjs",
        &(test("backs off", "((real) => () => setTimeout(real, 3000))(done)") + &test("is lost", "() => {}")),
    );
    let (code, report) = project.hunt(&["--runs", "3"], "mocha slow.cjs");
    assert_eq!(
        (code, tests_in(&report["findings"]), tests_in(&report["set_aside"])),
        (1, vec!["is lost"], vec!["backs off"]),
        "{report:#}"
    );
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_failure_that_follows_is_no_finding_and_one_that_needs_another_test_says_so() {
    let project = Project::new("tests/hunt/runners", "tests/hunt/newer");
    project.write(
        "follows.cjs",
        "const { isInTime, isSound } = require('./races.cjs'); let isClean = true;
        it('fails first', async () => { isClean = false; await isInTime(10); isClean = true; });
        it('follows', async () => { await isSound(); require('assert')(isClean); });",
    );
    let (_, report) = project.hunt(&["--runs", "6"], "mocha follows.cjs");
    assert_eq!(
        (tests_in(&report["findings"]), &report["unsettled"]),
        (vec!["fails first"], &json!([])),
        "{report:#}"
    );

    project.write(
        "needs.cjs",
        "let isWarm = false;
        it('warms up', () => void require('fs').stat('.', () => (isWarm = true)));
        it('is warm', (done) => void setTimeout(() => done(isWarm ? null : new Error('cold')), 20));",
    );
    let (_, report) = project.hunt(&["--runs", "8"], "mocha needs.cjs");
    assert_eq!(tests_in(&report["findings"]), ["is warm"], "{report:#}");
    assert!(report["failure"]["notes"].to_string().contains("another test: warms up"), "{report:#}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_program_sees_nothing_of_the_script_and_takes_the_same_order() {
    let project = Project::new("tests/hunt/runners", "");
    project.write("looks.cjs", "const { Worker, isMainThread } = require('worker_threads');
        const seen = () => [process.env.NODE_OPTIONS, process.execArgv, Object.keys(require.cache).length, process.eventNames(),
            Object.getOwnPropertySymbols(Promise.resolve()), Error.stackTraceLimit, Object.keys(globalThis), Worker.name];
        require('fs').writeSync(1, require('util').inspect(seen()) + '\\n');
        if (isMainThread) {
            require('fs').stat('.', () => { setTimeout(console.log, 0, 'timer'); setImmediate(console.log, 'immediate');
                Promise.resolve('job').then(console.log); process.nextTick(console.log, 'tick'); });
            setTimeout(() => new Worker(__filename, { env: { NODE_OPTIONS: '--no-warnings' } }), 5);
        }");
    for version in VERSIONS {
        let [without, with] = ["s1", "s2"].map(|token| {
            on_node(
                version,
                &mut crate::steer::steer(&["--schedule", token]),
                &["node", "looks.cjs"],
                &project.path(""),
            )
        });
        assert!(without.stdout.contains("--no-warnings"), "{without:?}");
        assert_eq!(with.stdout, without.stdout, "on Node {version}");
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_test_has_a_clock_that_stands_after_a_long_turn() {
    let project = Project::cases();
    project.write(
        "a.js",
        "const work = () => require('crypto').pbkdf2Sync('', '', 20000, 8, 'sha256'), test = require('node:test');
        test('has a long turn', () => { for (const start = Date.now(); Date.now() < start + 20; ) work() });
        test('follows it', () => { const start = Date.now(); work(); require('assert').equal(Date.now(), start) });",
    );
    let outcome =
        on_node("22", &mut crate::steer::steer(&["--schedule", "s2"]), &["node", "a.js"], &project.path(""));
    assert!(outcome.exit == Some(0) && outcome.stderr.contains("a long computation"), "{outcome:?}");
}
