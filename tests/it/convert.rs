//! What `evloop convert` prints. That it behaves as evloop does is checked in `against_node`.

use crate::support::{Scratch, evloop, outcome_of, to_javascript};

/// Compares the program itself, leaving out the helpers that follow it.
#[track_caller]
fn check(program: &str, expected: &[&str]) {
    let javascript = to_javascript(&Scratch::new(program).program);
    let body = javascript.strip_prefix("\"use strict\";\n\n").expect("strict mode comes first");
    let lines: Vec<_> = body.lines().take_while(|line| !line.starts_with("//")).collect();
    assert_eq!(lines.join("\n").trim_end(), expected.join("\n"));
}

#[test]
fn scheduling_forms_become_the_usual_calls() {
    check(
        "tick { log 'a' }; then { }; unref immediate { }; let beat = interval 5 { cancel beat }",
        &[
            "process.nextTick(() => {",
            "  console.log(\"a\");",
            "});",
            "Promise.resolve().then(() => {});",
            "setImmediate(() => {}).unref();",
            "const beat = setInterval(() => {",
            "  clearTimeout(beat);",
            "}, 5);",
        ],
    );
}

#[test]
fn a_read_without_catch_throws_its_error() {
    check(
        "read 'notes.txt' as text { log text }",
        &[
            "const fs = require(\"fs\");",
            "",
            "fs.readFile(\"notes.txt\", \"utf8\", (error, text) => {",
            "  if (error) throw error;",
            "  console.log(text);",
            "});",
        ],
    );
}

#[test]
fn an_operator_is_bare_only_where_its_operands_are_known() {
    check(
        "let n = 1; let maybe = nil || 2; n = (n + 1) * 2; n -= maybe",
        &["let n = 1;", "const maybe = undefined || 2;", "n = (n + 1) * 2;", "n = minus(n, maybe);"],
    );
}

#[test]
fn names_that_javascript_needs_are_renamed() {
    check("let class = 1; let process = class", &["const class$ = 1;", "const process$ = class$;"]);
}

#[test]
fn only_the_helpers_in_use_are_printed() {
    let javascript = to_javascript(&Scratch::new("nextImmediate()").program);
    let helpers: Vec<_> = javascript.lines().filter(|line| line.starts_with("function")).collect();
    assert_eq!(helpers, ["function nextImmediate() {"]);
}

#[test]
fn a_program_that_does_not_compile_prints_no_javascript() {
    let scratch = Scratch::new("log missing");
    let outcome = outcome_of(evloop().arg("convert").arg(&scratch.program));
    assert_eq!((outcome.exit, outcome.stdout.as_str()), (Some(2), ""));
    assert!(outcome.stderr.contains("`missing` is not declared"), "{outcome:?}");
}
