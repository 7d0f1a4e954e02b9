//! A trace names each promise job, and changes nothing by doing so.

use std::path::Path;

use serde_json::{Value, json};

use super::programs_in;
use crate::support::{Scratch, assert_none, evloop, folder_of, outcome_of, run, text_of};

fn trace_of(program: &Path, version: &str) -> Value {
    let mut command = evloop();
    command.args(["explain", "--json", "--node", version]).arg(program).current_dir(folder_of(program));
    let outcome = outcome_of(&mut command);
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}: {outcome:?}", program.display()))
}

fn steps_of(trace: &Value) -> &[Value] {
    trace["steps"].as_array().unwrap()
}

#[test]
fn every_recorded_case_has_a_line_for_each_step_and_prints_the_same() {
    let folders = [
        "tests/cases/seeds",
        "tests/cases/rules",
        "tests/cases/field",
        "tests/cases/api",
        "tests/javascript",
    ];
    let mut complaints = Vec::new();
    for (program, version) in
        folders.into_iter().flat_map(programs_in).zip(["26", "26", "10"].into_iter().cycle())
    {
        let plain = run(&program, &["--virtual", "--node", version]);
        if plain.stderr.contains("SyntaxError: Node 10 does not have") {
            continue;
        }
        let trace = trace_of(&program, version);
        let printed: String = steps_of(&trace).iter().map(|step| step["stdout"].as_str().unwrap()).collect();
        if trace["cut"] == false && (printed != plain.stdout || trace["exit"] != json!(plain.exit)) {
            complaints.push(format!("{} on Node {version} prints otherwise in a trace", program.display()));
        }
        for step in steps_of(&trace).iter().filter(|step| step["queue"] == "promise") {
            let line = step["at"]["line"].as_u64().map(|line| {
                let file = trace["files"][step["at"]["file"].as_u64().unwrap() as usize].as_str().unwrap();
                text_of(&folder_of(&program).join(file)).lines().nth(line as usize - 1).unwrap().to_owned()
            });
            let what = step["callback"].as_str().unwrap();
            let first_word = what
                .split_once(" after `")
                .and_then(|(_, code)| code.split(|c: char| !c.is_alphabetic()).next());
            let is_of_node = what == "a promise job of Node's own" && step["stdout"] == "";
            if !is_of_node && !line.is_some_and(|line| line.contains(first_word.unwrap_or_default())) {
                complaints.push(format!("{} on Node {version}: {step}", program.display()));
            }
        }
    }
    assert_none(&complaints);
}

#[test]
fn each_kind_of_job_is_named_at_its_own_line() {
    let text = "const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
        async function load() {
          await sleep(1);
          return Promise.resolve();
        }
        async function* items() { try { yield 1 }
          finally { items.closed = true } }
        const main = async () => {
          await load();
          try { await Promise.reject(1) } catch {}
          for await (const item of items()) break;
          await { then: (done) => done() };
        };
        main();";
    let trace = trace_of(&Scratch::named("a.js", text).program, "26");
    let jobs: Vec<&Value> = steps_of(&trace).iter().filter(|step| step["queue"] == "promise").collect();
    let named = jobs.iter().map(|job| format!("{} {}", job["at"]["line"], job["callback"].as_str().unwrap()));
    assert_eq!(
        named.collect::<Vec<_>>(),
        [
            "3 `load` after `await sleep(1)`",
            "4 a promise starting to follow the returned one",
            "4 a promise taking the result of the returned one",
            "9 `main` after `await load()`",
            "10 `main` after `await Promise.reject(1)`",
            "6 `items` after `yield 1`",
            "11 `main` after `for await (const item of items())`",
            "6 the `finally` block of `items`",
            "11 `main` after `for await (const item of items())`",
            "12 calling a thenable's `then`",
            "12 `main` after `await { then: (done) => done() }`",
        ]
    );
    assert_eq!(jobs[0]["waited_for"], json!({ "made_at": { "file": 0, "line": 1 }, "settled_by": 2 }));
    // Real Node tells only of the function, so that is the step's line in both engines.
    assert_eq!(jobs[7]["queued_at"]["line"], 7);
}

#[test]
fn the_text_of_an_async_function_is_as_it_was_written() {
    let function = "async function* f(a) { try { yield; yield* a } finally { return await (1, a) } for await (a of a); }";
    let outcome = run(&Scratch::named("a.js", &format!("{function}\nconsole.log(String(f))")).program, &[]);
    assert_eq!(outcome.stdout, format!("{function}\n"));
}

#[test]
fn a_cause_names_the_file_and_the_calling_line() {
    let scratch = Scratch::named(
        "a.js",
        "const { later } = require('./lib');\nlater('a');\nsetImmediate(console.log, 'b')",
    );
    std::fs::write(
        scratch.program.with_file_name("lib.js"),
        "\nexports.later = function later(text) {\n  setTimeout(console.log, 0, text) }",
    )
    .unwrap();
    let report =
        outcome_of(evloop().args(["explore", "a.js"]).current_dir(folder_of(&scratch.program))).stdout;
    let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(report.contains("the timeout at line 3 of lib.js (called from line 2)"), "{report}");
}
