//! Every syntax error, as a user sees it.

use insta::assert_snapshot;

use super::{report, reports};

#[test]
fn each_faulty_statement_gets_one_error() {
    assert_snapshot!(report(
        "let a = * 2
timeout 10 {
  log a b
  log 'fine'
  tick { let = 1 }
}
interval { log 1 2 }
"
    ));
}

#[test]
fn javascript_callbacks() {
    assert_snapshot!(reports(&[
        "setTimeout(() => {\n  console.log('late');\n}, 10);",
        "setTimeout(function () { log 1 }, 10)",
        "process.nextTick(() => f())",
        "Promise.resolve().then(() => f())",
        "p.catch(error => f(error))",
        "let p = new Promise((resolve) => resolve(1))",
        "let add = (a, b) => a + b",
        "function add(a, b) { return a + b }",
        "async function main() { }",
        "let f = function () { }",
        "fs.writeFile('a', 'b', () => f())",
        "net.createServer((socket) => f(socket))",
        "socket.on('data', (chunk) => f(chunk))",
        "timeout(() => f(), 10)",
        "timeout(f, 10)",
        "tick(f)",
        "await timeout(10)",
        "on('exit', f)",
    ]));
}

#[test]
fn javascript_statements() {
    assert_snapshot!(reports(&[
        "const a = 1",
        "var a",
        "const { readFile } = require('fs')",
        "import fs from 'fs'",
        "class A { constructor() { } }",
        "switch (a) { case 1: break }",
        "do { } while (a)",
        "for (let i = 0; i < 3; i++) { }",
        "for item of list { }",
        "if (a) log 1",
        "try { } catch (error) { }",
        "throw new Error('why')",
        "log('a', 1)",
        "let a = 1, b = 2",
        "let [a, b] = pair",
        "fn f(a = 1) { }",
        "// why\n/* why\n not */",
    ]));
}

#[test]
fn foreign_operators() {
    assert_snapshot!(reports(&[
        "if a === 1 { }",
        "i++",
        "log a?.b",
        "log 2 ** 8",
        "f(...list)",
        "for i in 0..=3 { }",
        "if a and b { }",
        "if not a { }",
        "log typeof a",
        "if a:\n  log 1",
        "if a { } elif b { }",
    ]));
}

#[test]
fn misspelled_keywords() {
    assert_snapshot!(reports(&[
        "timout 5 { }",
        "let t = intervl 5 { }",
        "Tick { }",
        "retrun 1",
        "asnyc fn f() { }",
        "if a { } esle { }",
        "try { } cacth as error { }",
        "p.than as value { }",
        "print 'a'",
        "setTimeout 5 { }",
        "sleep 10",
    ]));
}

#[test]
fn reserved_words() {
    assert_snapshot!(reports(&[
        "let timeout = 5",
        "fn f(interval) { }",
        "read = 1",
        "fn work() { }",
        "work = 1",
        "let write = 2",
        "work",
    ]));
}

#[test]
fn scheduling_forms() {
    assert_snapshot!(reports(&[
        "timeout { }",
        "timeout 10",
        "timeout 10 log 1",
        "timeout 10, 20 { }",
        "tick 1 { }",
        "read as text { }",
        "read 'a' as text",
        "read 'a' as error, text { }",
        "then as value { }",
        "immediate as value { }",
        "then { } catch as error { }",
        "timeout 1 { } catch { }",
        "p.finally as value { }",
        "p.then as value log value",
        "p then { }",
        "async { }",
        "on 'exit' { }",
    ]));
}

#[test]
fn misplaced_pieces() {
    assert_snapshot!(reports(&[
        "log 1\nelse { }",
        "catch as error { }",
        "finally { }",
        "try { }",
        "{a: 1}",
        "log 1\n{ log 2 }",
        "if a = 1 { }",
        "let a = b = 1",
        "for i = 0 { }",
        "log {a = 1}",
        "if a then { }",
        "f() = 1",
        "let r = 0..3",
        "let f = fn g() { }",
        "let a = 1\n  + 2",
        "let a =\nlet b = 2",
        "if r.then { }",
        "if { }",
    ]));
}

#[test]
fn missing_pieces() {
    assert_snapshot!(reports(&[
        "log 1 +",
        "let",
        "let a 1",
        "log a.",
        "log 'a' b",
        "tick { } tick { }",
        "f(a b)",
        "log [1 2]",
        "log {a}",
        "log {1: 1}",
        "log {\n  a: 1\n  b: 2\n}",
        "for i 0..3 { }",
        "for in list { }",
        "fn f { }",
        "cancel",
    ]));
}

#[test]
fn brackets() {
    assert_snapshot!(reports(&[
        "log (1 + 2",
        "log 1)",
        "tick { f(1 }",
        "fn f() {\n  if a {\n    log 1\n}\nf()",
        "fn f() {\n  log 1\n  }\n  log 2\n}",
    ]));
}

#[test]
fn literals_and_stray_characters() {
    assert_snapshot!(reports(&[
        "log 'a\nlog \"b",
        "log \"a”",
        "log “a”",
        r"read 'C:\data' { }",
        r"log '\u00e9'",
        "timeout 10ms { }",
        "log 0xFF",
        "log .5",
        "log 5.",
        "let $a = 1",
        "log 1\u{200b}",
        "log 1，2",
    ]));
}

#[test]
fn templates_and_conditionals() {
    assert_snapshot!(reports(&[
        "log `a ${b}\nlog 2",
        "log `a ${b`",
        "log `a ${b",
        "log `a ${}`",
        "log `a ${b c}`",
        "log `a ${b +}`",
        "log `a ${(b} c`",
        "log `a \\\nb`",
        "log a ? 1",
        "log {k: a ? 1, j: 2}",
        "let a = if b { 1 } else { 2 }",
        "await work f(1)",
        "await stat('a')",
    ]));
}
