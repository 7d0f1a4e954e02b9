//! A report names the line that a person means, though the engine keeps other positions.

use serde_json::Value;

use crate::support::{Scratch, assert_none, evloop, outcome_of, run};

#[test]
fn an_endless_loop_is_placed_at_its_head() {
    let programs = [
        "let isDone = false;\nsetTimeout(() => (isDone = true), 10);\nconsole.log('waiting');\n\nwhile (!isDone) {} // here",
        "console.log(1);\n\nfor (;;) {} // here",
        "console.log(1);\ndo { // here\n} while (true);",
        "const isDone = () =>\n  false;\nwhile (!isDone()) { // here\n  Math.abs(1);\n}",
        "for (const item of [1]) console.log(item);\nwhile (true) { // here\n  for (let i = 0; i < 3; i++) {}\n}",
        "for (let i = 0; i < 2; i++) console.log(i);\nwhile (true) {} // here",
        "function spin() {\n  console.log(1);\n  while (true); // here\n}\nfor (const item of [1]) spin();",
        "setTimeout(async () => {\n  await console.log(1);\n  for (let i = 0; i < 1; i--) {} // here\n});",
    ];
    let mut complaints = Vec::new();
    for text in programs {
        let line = 1 + text.lines().position(|line| line.ends_with("// here")).unwrap();
        let report =
            run(&Scratch::named("a.js", text).program, &["--virtual", "--max-steps", "300000"]).stderr;
        if !report.contains("gave up at a limit") || !report.contains(&format!("--> a.js:{line}:")) {
            complaints.push(format!("{text}\n{report}"));
        }
    }
    assert_none(&complaints);
}

#[test]
fn a_call_over_several_lines_is_placed_where_it_starts() {
    let calls = [
        ("Promise.all([\n  one,\n  Promise.resolve(one),\n])", "`Promise.all` taking"),
        ("setTimeout(\n  () => {},\n  one\n)", "`setTimeout`"),
        ("process.nextTick(\n  Math.abs,\n  String(\n    one\n  )\n)", "`nextTick`"),
        ("fs.readFile(\n  __filename,\n  'utf8',\n  function done() {}\n)", "`fs.readFile`"),
        ("fs.promises.stat(\n  String(__filename)\n)", "`fs.promises.stat`"),
    ];
    for (call, words) in calls {
        let scratch = Scratch::named("a.js", &format!("const fs = require('fs'), one = 1;\n{call};"));
        let trace = outcome_of(evloop().args(["explain", "--json"]).arg(&scratch.program)).stdout;
        let trace: Value = serde_json::from_str(&trace).unwrap();
        let step = &trace["steps"][1];
        assert!(step["callback"].as_str().unwrap().contains(words), "{step}");
        assert_eq!(step["queued_at"]["line"], 2, "{call}");
    }
}

#[test]
fn a_place_in_the_first_line_has_the_column_that_it_has_in_any_other() {
    for code in [
        "consle.log(1)",
        "setTimeout(() => x)",
        "0;throw new Error()",
        "const a = {}; a.b.c",
        "[0].map(n=>n())",
    ] {
        for name in ["a.js", "a.mjs"] {
            let [first, second] = [("", ":1:"), ("\n", ":2:")].map(|(lead, line)| {
                let report = run(&Scratch::named(name, &format!("{lead}{code}")).program, &[]).stderr;
                report.split_once(line).expect(&report).1.lines().next().map(str::to_owned)
            });
            assert_eq!(first, second, "{code} in {name}");
        }
    }
}

#[test]
fn syntax_that_a_profile_lacks_is_an_error_at_its_line() {
    for (code, lacks, has) in [
        ("null?.a", "10", "18"),
        ("null ?? 1", "10", "18"),
        ("class A { field = 1 }", "10", "18"),
        ("/[a]/v", "18", "20"),
        ("{ using nothing = null }", "22", "24"),
    ] {
        let scratch = Scratch::named("a.js", &format!("console.log(1);\n{code};"));
        let outcome = run(&scratch.program, &["--virtual", "--node", lacks]);
        let words = format!("SyntaxError: Node {lacks} does not have");
        assert!(outcome.stderr.contains(&words) && outcome.stderr.contains("a.js:2:"), "{outcome:?}");
        assert_eq!(outcome.stdout, "");
        assert_eq!(run(&scratch.program, &["--virtual", "--node", has]).stdout, "1\n");
    }
    let outcome = run(&Scratch::named("a.js", "queueMicrotask(() => {})").program, &["--node", "10"]);
    assert!(outcome.stderr.contains("ReferenceError: queueMicrotask is not defined"), "{outcome:?}");
}
