//! JavaScript stops at each limit with a named cause, and keeps its output.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::limits::{assert_refused, capped};
use crate::support::{Outcome, Scratch, evloop};

fn run(text: &str, options: &[&str]) -> Outcome {
    capped("run", &Scratch::named("program.js", &format!("console.log('before');\n{text}")).program, options)
}

#[test]
fn endless_growth_stops_at_the_memory_limit() {
    for (growth, cause) in [
        ("const all = []; for (;;) try { all.push('x'.repeat(1e8)) } catch {}", "a single value"),
        ("new Array(1e9).fill(0)", "out of memory"),
        ("let chain; for (;;) chain = { chain }", "too many values"),
        ("for (;;) setTimeout(() => {}, 1)", "out of memory"),
        ("for (;;) process.nextTick(() => {})", "ticks are waiting"),
        ("for (;;) Promise.resolve().then(() => {})", "out of memory"),
    ] {
        let outcome = run(growth, &["--max-memory", "8M"]);
        assert_refused(&outcome, 1, cause);
        assert_eq!(outcome.stdout, "before\n", "{growth}");
    }
}

#[test]
fn whatever_nests_too_deeply_throws() {
    for (nesting, name) in [
        ("(function down() { down() })()", "RangeError"),
        ("({ get down() { return this.down } }).down", "RangeError"),
        ("(function down() { [1].map(down) })()", "RangeError"),
        ("JSON.parse('['.repeat(2e6))", "Error"),
        (
            "let all = []; for (let i = 0; i < 2e4; i++) all = [all]; JSON.stringify(all); throw Error()",
            "Error",
        ),
        ("new RegExp('(?:'.repeat(1e6))", "SyntaxError"),
        ("eval('['.repeat(1e6))", "Error"),
    ] {
        let outcome = run(&format!("try {{ {nesting} }} catch (error) {{ console.log(error.name) }}"), &[]);
        assert!(outcome.exit == Some(0) && outcome.stdout.contains(name), "{nesting}: {outcome:?}");
    }
    assert_refused(&run(&"[".repeat(50_000), &[]), 2, "stack size");
}

#[test]
fn the_call_depth_is_above_nodes_and_can_be_raised() {
    let depth = |n| format!("const f = (n) => n && 1 + f(n - 1); console.log(f({n}))");
    assert_eq!(run(&depth(12_000), &[]).stdout, "before\n12000\n");
    assert_refused(&run(&depth(100_000), &[]), 1, "RangeError");
    assert_eq!(run(&depth(100_000), &["--max-call-depth", "1000000"]).stdout, "before\n100000\n");
    assert_refused(&run(&depth(10_000_000), &["--max-call-depth", "1000000"]), 1, "RangeError");
}

#[test]
fn the_step_limit_names_the_cause() {
    for (endless, cause) in [
        ("(function spin() { while (true) {} })()", "the code at line 2 is still running"),
        (
            "for (;;) new Promise(() => { for (let n = 0; n >= 0; ) n++ })",
            "the code at line 2 is still running",
        ),
        ("/(a+)+b/.test('a'.repeat(50))", "the code at line 2 is still running"),
        ("(function f() { process.nextTick(f) })()", "the tick at line 2 keeps queuing itself"),
        ("(async () => { for (;;) await 1 })()", "the promise chain"),
        ("setInterval(() => {}, 1)", "the interval at line 2 has not been cancelled"),
    ] {
        assert_refused(&run(endless, &["--virtual", "--max-steps", "200000"]), 1, cause);
    }
}

#[test]
fn an_interrupt_ends_an_endless_loop() {
    let text = "process.stderr.write('spinning\\n'); while (true) {}";
    let mut child =
        evloop().args(["run", "--lang", "js", "-e", text]).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "spinning");
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    let status = child.wait().unwrap();
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    assert!(status.code() == Some(130) || signal == Some(2), "{status}");
}
