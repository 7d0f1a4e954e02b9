//! Races whose delay or pair is easy to name wrongly.

use serde_json::Value;

use super::{Project, lines_of, tests_in};

/// The first finding in a file of that text.
#[track_caller]
fn finding_in(runner: &str, text: &str) -> Value {
    let project = Project::cases();
    project.write("a.cjs", text);
    let (code, report) = project.hunt(&["--first"], &format!("{runner} a.cjs"));
    assert_eq!((code, tests_in(&report["findings"]).len()), (1, 1), "{report:#}");
    report["failure"].clone()
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_request_that_an_earlier_test_has_left_takes_no_name_of_the_next() {
    let failure = finding_in(
        "mocha",
        "const fs = require('fs'), append = (file) => fs.appendFile(file, 'x', () => {});
        it('leaves one', (done) => { append('other'); fs.stat('.', done); });
        it('overwrites', (done) => { append('file');
            fs.writeFile('file', 'whole', () =>
                fs.readFile('file', 'utf8', (_, text) => done(text === 'whole' ? null : new Error(text)))); });",
    );
    assert_eq!(lines_of(&failure), ["a.cjs:1", "a.cjs:4"]);
    assert!(failure["replay"].to_string().contains("^overwrites$"), "{failure:#}");
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_a_timer_of_the_first_test_is_named_in_a_later_one() {
    let failure = finding_in(
        "mocha",
        "const fs = require('fs'); let value;
        it('leaves a timer', () => void setTimeout(() => (value = 'stray'), 100));
        it('keeps its value', (done) => { value = 'own';
            fs.stat('.', () => done(value === 'own' ? null : new Error(value))); });",
    );
    assert_eq!(lines_of(&failure), ["a.cjs:4", "a.cjs:2"]);
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in tests/hunt/newer"]
fn against_node_work_that_a_test_does_not_wait_for_races_with_its_last_callback() {
    let failure = finding_in(
        "mocha",
        "const fs = require('fs'); let isDone = false;
        it('saves', (done) => { fs.stat('.', () => (isDone = true));
            fs.readFile(__filename, () => done(isDone ? null : new Error('not yet'))); });",
    );
    assert_eq!(lines_of(&failure), ["a.cjs:2", "a.cjs:3"]);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_random_bytes_are_late_only_where_they_have_a_callback() {
    let failure = finding_in(
        "node",
        "const { randomBytes } = require('crypto'); let isDone = false; randomBytes(8);
        randomBytes(8, () => (isDone = true));
        setTimeout(() => require('assert')(isDone), 10);",
    );
    assert_eq!(lines_of(&failure), ["a.cjs:2", "a.cjs:3"]);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_the_exit_of_a_worker_is_named_at_its_start() {
    let failure = finding_in(
        "node",
        "const { Worker } = require('worker_threads'); let hasExited = false;
        const worker = new Worker('require(`worker_threads`).parentPort.postMessage(1)', { eval: true });
        worker.on('exit', () => (hasExited = true));
        worker.on('message', () => setTimeout(() => require('assert')(hasExited), 50));",
    );
    assert_eq!((&failure["delays"][0]["line"], &failure["race"][1]["timer_ms"]), (&2.into(), &50.into()));
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_program_that_kept_real_time_is_named_though_it_has_ended() {
    let failure = finding_in(
        "node",
        "require('child_process').spawn('sleep', ['0.3']).on('exit', () => { let isDone = false;
            require('fs').stat('.', () => (isDone = true));
            setTimeout(() => require('assert')(isDone), 100); });",
    );
    assert!(failure["outside"].to_string().contains("a program that is not Node"), "{failure:#}");
}
