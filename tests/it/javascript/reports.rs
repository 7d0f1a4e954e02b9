//! What a user reads when JavaScript fails, and how a program starts and ends.

use std::fs;

use crate::repl::piped;
use crate::support::{Outcome, Scratch, evloop, folder_of, outcome_of};

const NEIGHBOURS: [(&str, &str); 4] = [
    ("library.js", "exports.fail = () => {\n  null.x;\n};"),
    ("faulty.js", "\nlet a = ;"),
    ("typed/package.json", r#"{"type": "module"}"#),
    ("typed/kind.js", "console.log(typeof require)"),
];

fn run(name: &str, text: &str, options: &[&str]) -> Outcome {
    let scratch = Scratch::named(name, text);
    let folder = folder_of(&scratch.program).canonicalize().unwrap();
    fs::create_dir(folder.join("typed")).unwrap();
    for (name, text) in NEIGHBOURS {
        fs::write(folder.join(name), text).unwrap();
    }
    let outcome = outcome_of(evloop().args(["run", name, "--virtual"]).args(options).current_dir(&folder));
    Outcome { stderr: outcome.stderr.replace(folder.to_str().unwrap(), "."), ..outcome }
}

/// Each program, followed by its report. None may print anything.
fn reports(name: &str, exit: i32, programs: &[&str]) -> String {
    let report = |text: &&str| {
        let outcome = run(name, text, &[]);
        assert_eq!((outcome.exit, &*outcome.stdout), (Some(exit), ""), "{text}: {outcome:?}");
        format!("{text:?}\n{}", outcome.stderr)
    };
    programs.iter().map(report).collect::<Vec<_>>().join("\n")
}

#[test]
fn syntax_errors() {
    let programs =
        ["let a = ;", "console.log(1)\nlet a = 1 2;", "if (1) {\n", "import fs from 'fs';\nlet a = ;"];
    insta::assert_snapshot!(reports("program.js", 2, &programs));
}

#[test]
fn uncaught_errors() {
    let programs = [
        "function check() {\n  throw new TypeError('no');\n}\ncheck();",
        "\nthrow 'text';",
        "setTimeout(() => {\n  throw { code: 1 };\n});",
        "Promise.reject(3);",
        "async function load() {\n  await 1;\n  throw new Error('late');\n}\nload();",
        "require('./library').fail();",
        "require('./faulty');",
        "\nrequire('absent');",
        "function down() {\n  down();\n}\ndown();",
        "throw { [Symbol.for('nodejs.util.inspect.custom')]() { for (;;); } };",
    ];
    insta::assert_snapshot!(reports("program.js", 1, &programs));
}

#[test]
fn refusals_cannot_be_caught() {
    let programs = [
        "try { require('http') } catch { console.log('caught') } finally { console.log('finally') }",
        "new Promise(() => require('fs').watch('.'));\nconsole.log('after');",
        "require('fs').readdir('.', { recursive: true }, () => {});",
    ];
    insta::assert_snapshot!(reports("program.js", 1, &programs));
}

#[test]
fn failed_imports() {
    let programs = ["\nimport http from 'node:http';", "\nimport \"absent\";", "import './faulty.js';"];
    insta::assert_snapshot!(reports("program.mjs", 1, &programs));
}

#[test]
fn the_column_counts_characters_from_one() {
    for (text, place) in [
        ("let a = 1; a();", "1:12"),
        ("\u{feff}let a = 1; a();", "1:12"),
        ("let a = '日本語'; a();", "1:16"),
        ("\n\tlet a = '日本語'; a();", "2:17"),
        ("#!/usr/bin/env evloop\r\nlet a;\r\n  a();\r\n", "3:3"),
    ] {
        for name in ["program.cjs", "program.mjs"] {
            let outcome = run(name, text, &[]);
            assert!(outcome.stderr.contains(&format!("{name}:{place}\n")), "{text}: {outcome:?}");
        }
    }
}

#[test]
fn the_kind_of_module_is_decided_as_node_decides_it() {
    let kind = "console.log(typeof require)";
    let awaiting = &format!("await 1; {kind}");
    assert_eq!(run("a.js", kind, &[]).stdout, "function\n");
    assert_eq!(run("a.mjs", kind, &[]).stdout, "undefined\n");
    assert_eq!(run("a.js", awaiting, &[]).stdout, "undefined\n");
    assert_eq!(run("a.mjs", "import './typed/kind.js'", &[]).stdout, "undefined\n");
    assert_eq!(run("a.js", kind, &["--lang", "mjs"]).stdout, "undefined\n");
    assert_eq!(run("a.mjs", kind, &["--lang", "cjs"]).stdout, "function\n");
    assert_eq!(run("a.cjs", awaiting, &[]).exit, Some(2));
    assert_eq!(run("a.js", awaiting, &["--node", "18"]).exit, Some(2));
}

#[test]
fn snippets_need_no_require() {
    let text = "console.log(path.join('a', 'b'), typeof fs.readFile)";
    assert_eq!(piped(&["run", "--lang", "js", "-e", text], "").0, "a/b function\n");
    assert_eq!(piped(&["run", "--lang", "js", "-"], text).0, "a/b function\n");
}

#[test]
fn an_await_that_never_settles_gives_13() {
    assert_eq!(run("a.mjs", "await new Promise(() => {})", &[]).exit, Some(13));
}

#[test]
fn nothing_but_its_listeners_runs_after_an_exit() {
    for text in [
        "new Promise(() => process.exit(3)); console.log('after')",
        "for (;;) new Promise(() => process.exit(3))",
        "try { process.exit(3) } finally { console.log('finally') }",
        "(async () => process.exit(3))(); console.log('after')",
        "(async () => { await 1; process.exit(3) })().catch(() => console.log('caught'))",
    ] {
        let outcome = run("a.js", &format!("process.on('exit', console.log); {text}"), &[]);
        assert_eq!((outcome.exit, &*outcome.stdout), (Some(3), "3\n"), "{text}");
    }
}

#[test]
fn a_refusal_names_what_was_written_and_gives_advice_that_fits() {
    for (text, name, advice) in [
        ("new Intl.NumberFormat()", "`Intl`", "format the value by hand"),
        ("require('node:test')", "`node:test`", "call the test's function"),
        ("require('node:http')", "`node:http`", "a timer or a file read"),
        ("require('v8')", "`v8`", "a stand-in of your own"),
        ("process.stdin.on('data', () => {})", "`process.stdin`", "put the input in the program"),
        ("require('crypto').pbkdf2Sync('', '', 1, 1, 'md5')", "`md5`", "sha256"),
    ] {
        let Outcome { stderr, exit, .. } = run("a.js", text, &[]);
        assert!(stderr.contains(&format!("{name} is not modelled")) && stderr.contains(advice), "{stderr}");
        assert_eq!(exit, Some(1));
    }
}
