//! Every error of the resolver, as a user sees it.

use insta::assert_snapshot;

use crate::el::syntax::tests::reports;

#[test]
fn unknown_names() {
    assert_snapshot!(reports(&[
        "let total = 0\nlog totl\ntotla = 1\nlog nothing",
        "count = 1",
        "if true { let inner = 1 }\nlog inner",
        "log allsettled([])",
        "log True",
        "while true { braek }",
    ]));
}

#[test]
fn javascript_globals() {
    assert_snapshot!(reports(&[
        "console.log('a')",
        "console.error('a')",
        "fn f() { }\nsetTimeout(f, 10)",
        "process.exitCode = 1",
        "log process.argv",
        "log Math.floor(1.5)",
        "log Math.sin(1.5)",
        "log null",
        "let fs = require('fs')",
        "fn f() { }\nlet p = sleep(1)\np.then(f)\nresolve().catch(f)",
    ]));
}

#[test]
fn declarations_and_assignments() {
    assert_snapshot!(reports(&[
        "let a = 1\nlet a = 2",
        "fn f() { }\nfn f() { }",
        "fn f(a, a) { }",
        "fn f(a) { let a = 1 }",
        "log a\nlet a = 1",
        "let a = 1\nif a { let a = a + 1 }",
        "for i in 0..3 { i += 1 }",
        "max = 1",
        "log {__proto__: 1}",
    ]));
}

#[test]
fn calls_of_built_ins() {
    assert_snapshot!(reports(&["len()", "now(1)", "exit(1, 2)", "max(1, 2, 3)", "slice([])"]));
}

#[test]
fn misplaced_statements() {
    assert_snapshot!(reports(&[
        "fn f() { await sleep(1) }",
        "async fn f() { tick { await sleep(1) } }",
        "break",
        "while true { tick { continue } }",
        "interval 5 { break }",
        "return 1",
    ]));
}

#[test]
fn events() {
    assert_snapshot!(reports(&["on beforeexit { }", "on SIGINT { }", "on process.exit { }"]));
}
