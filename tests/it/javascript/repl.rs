//! The JavaScript prompt, on a pseudo-terminal and on a pipe.

use tempfile::TempDir;

use crate::repl::piped;
use crate::terminal::Terminal;

const ARGUMENTS: [&str; 3] = ["repl", "--lang", "js"];

fn open() -> (Terminal, TempDir) {
    let home = TempDir::new().unwrap();
    (Terminal::open(home.path(), &ARGUMENTS), home)
}

#[test]
fn definitions_persist_and_values_are_echoed() {
    let (mut terminal, _home) = open();
    assert_eq!(terminal.enter("function add(n) {\r  return 40 + n\r}"), "");
    assert!(terminal.enter("absent").contains("absent is not defined"));
    assert_eq!(terminal.enter("[add(2), path.sep]"), "[ 42, '/' ]");
    terminal.press("await new Promise((resolve) => setTimeout(resolve, 1, add(3)))\r");
    terminal.wait_for("43");
}

#[test]
fn ctrl_c_stops_a_runaway_entry() {
    let (mut terminal, _home) = open();
    terminal.enter("let kept = 7; function chain() { Promise.resolve().then(chain) }");
    for (index, runaway) in
        ["while (true) {}", "chain()", "(async () => { for (;;) await 1 })()"].iter().enumerate()
    {
        terminal.press(&format!("console.log('run {index}'); {runaway}\r"));
        terminal.wait_for(&format!("run {index}"));
        terminal.interrupt();
        terminal.wait_for_prompt();
        assert_eq!(terminal.enter("kept"), "7");
    }
}

#[test]
fn a_paused_loop_runs_one_callback_at_a_time() {
    let (mut terminal, _home) = open();
    terminal.enter(":pause");
    terminal.enter("setImmediate(console.log, 'c'); process.nextTick(() => console.log('a'))");
    let queues = terminal.enter(":queues");
    assert!(queues.contains("the `nextTick` callback at <entry 1>:1"), "{queues}");
    assert!(terminal.enter(":step").ends_with("\na"));
    assert_eq!(terminal.enter(":run"), "c");
}

#[test]
fn another_version_of_node_changes_the_order() {
    let (mut terminal, _home) = open();
    terminal.enter("function one(n) { console.log(n); process.nextTick(console.log, 'tick') }");
    terminal.enter(":pause");
    for (version, order) in [("10", "1\n2\ntick\ntick"), ("18", "1\ntick\n2\ntick")] {
        terminal.enter(&format!(":node {version}"));
        terminal.enter("for (const n of ['1', '2']) void setImmediate(one, n)");
        assert_eq!(terminal.enter(":run"), order);
    }
}

#[test]
fn piped_input_lets_the_loop_finish() {
    let input = "let x = 1\nx + 1\nvoid setTimeout(() => {\n  console.log('timer')\n}, 5)\nabsent\nawait x\n";
    let (stdout, stderr, code) = piped(&[&ARGUMENTS[..], &["--virtual"]].concat(), input);
    assert_eq!((&*stdout, code), ("2\n1\ntimer\n", Some(0)));
    assert!(stderr.contains("absent is not defined"), "{stderr}");
}
