//! An unhandled rejection names the promise that has no handler, and its advice fits.

use super::call;
use crate::support::Scratch;

/// Each program has the promise on its last line, and comes with a piece of the advice.
fn check(name: &str, start: &str, programs: &[(&str, &str)]) {
    for (end, advice) in programs {
        let scratch = Scratch::named(name, &format!("{start}\n{end}"));
        let line = start.lines().count() + end.lines().count();
        let report = call("run", &scratch.program, &[]).stderr;
        assert!(
            report.contains(&format!("--> {name}:{line}:")) && report.contains(advice),
            "{end}\n{report}"
        );
    }
    let scratch = Scratch::named(name, &format!("{start}\n{}", programs[0].0));
    let line = start.lines().count() + 1;
    let explored = call("explore", &scratch.program, &[]).stdout;
    assert!(
        explored.contains(&format!("the promise of the `then` at line {line} has no handler")),
        "{explored}"
    );
    let explained = call("explain", &scratch.program, &[]).stdout;
    assert!(explained.contains(&format!("--> {name}:{line}:")), "{explained}");
}

#[test]
fn in_the_language() {
    let start = "async fn load() { await sleep(1); throw error('no') }
        async fn fail() { throw error('no') }
        let user = load()
        all([user]).catch { }";
    check(
        "a.el",
        start,
        &[
            ("user.then { }", "only a later handler covers"),
            ("resolve(1).then { return user }", "only a later handler covers"),
            ("user.catch as problem { throw problem }", "failed in its turn"),
            ("user.finally { }", "`finally` handles nothing"),
            ("race([user])", "`race` makes a new promise"),
            ("map([1], fail)", "give all the promises to `all`"),
            ("load()", "the promise that this call returns"),
            ("fail()", "the promise that this call returns"),
            ("async fn pass() { return user }\npass()", "the promise that this call returns"),
            ("timeout 1 { gate.reject(1) }\nlet gate = deferred()", "this promise has no handler"),
        ],
    );
}

#[cfg(feature = "javascript")]
#[test]
fn in_javascript() {
    let start = "async function load() { await null; throw new Error('no') }
        const user = load();
        Promise.all([user]).catch(() => {});";
    check(
        "a.js",
        start,
        &[
            ("user.then(() => {});", "only a later handler covers"),
            ("user.catch((error) => { throw error });", "failed in its turn"),
            ("user.finally(() => {});", "`finally` handles nothing"),
            ("Promise.any([user]);", "`any` makes a new promise"),
            ("try { load() } catch {}", "A `try` without `await`"),
            ("require('fs').promises.readFile('absent');", "the promise that this `readFile` makes"),
            ("[1].forEach(async () => { await user });", "`forEach` ignores that promise"),
            ("new Promise(async () => { await user }).catch(() => {});", "an async executor"),
            (
                "setTimeout(async () => { await require('fs').promises.stat('absent') }, 5);",
                "Node ignores the promise",
            ),
            ("for (let i = 0; i < 30000; i++) Promise.resolve();\nuser.then(() => {});", "this `then` makes"),
        ],
    );
}

#[cfg(feature = "javascript")]
#[test]
fn noting_where_promises_are_made_is_not_seen_by_the_program() {
    let text = "Error.prepareStackTrace = () => console.log('asked');
        Error.stackTraceLimit = 3;
        Promise.resolve().then(() => console.log(Error.stackTraceLimit));";
    assert_eq!(call("run", &Scratch::named("a.js", text).program, &[]).stdout, "3\n");
    let report =
        call("run", &Scratch::named("a.js", "Promise.resolve();\nthrow 'text';").program, &[]).stderr;
    assert!(report.contains("a.js:2:"), "{report}");
}
