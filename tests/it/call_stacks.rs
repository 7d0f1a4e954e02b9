//! An error keeps its line and its callers.

use crate::support::evloop_among;

/// The place and the notes of the report.
#[track_caller]
fn check(program: &str, expected: &[&str]) {
    for options in [&[][..], &["--plain-bytecode", "--gc-stress"]] {
        let report = evloop_among(&[("a.el", program)], &[&["a.el", "--virtual"], options].concat()).stderr;
        let place = report.split("--> a.el:").nth(1).and_then(|rest| rest.split(':').next());
        let notes = report.lines().filter_map(|line| Some(line.split_once("= note: ")?.1));
        assert_eq!(place.into_iter().chain(notes).collect::<Vec<_>>(), expected, "{report}");
    }
}

#[test]
fn across_await() {
    check(
        "fn inner() { let x = nil; return x.y }
         fn middle() { return inner() }
         async fn outer() { await sleep(1); middle() }
         async fn each() { await all([outer().then { }]) }
         await each()",
        &[
            "1",
            "in fn inner, called at line 2",
            "in fn middle, called at line 3",
            "in fn outer, awaited at line 4",
            "in fn each, awaited at line 5",
        ],
    );
}

#[test]
fn across_work() {
    let functions = "fn parse(x) {\n return x.a.b\n}\nfn load() { return parse({}) }\n";
    let inner = ["2", "in fn parse, called at line 4", "in fn load, run as work at line 5"];
    check(&format!("{functions}work load() {{ }}"), &inner);
    check(
        &format!("{functions}async fn f() {{ await runWork(load) }}\nawait f()"),
        &[&inner[..], &["in fn f, awaited at line 6"]].concat(),
    );
    check(
        "let e = error('a'); try { throw e } catch { }\nfn f() { throw e }\nwork f() { }",
        &["2", "in fn f, run as work at line 3"],
    );
    check("fn f() {\n throw 'no error'\n}\nwork f() { }", &["2", "in fn f, run as work at line 4"]);
}

#[test]
fn from_a_request() {
    check(
        "async fn load() {\n return await readFile('missing')\n}\nawait load()",
        &["2", "in fn load, awaited at line 4"],
    );
}

#[test]
fn from_a_rejection() {
    check(
        "let d = deferred()\nfn give_up() { d.reject(error('late')) }\ntimeout 1 { give_up() }\nawait d.promise",
        &[
            "2",
            "in fn give_up, called at line 3",
            "in the `timeout` block, scheduled at line 3 by the main script",
        ],
    );
    check("async fn f() {\n await any([reject(1)])\n}\nawait f()", &["2", "in fn f, awaited at line 4"]);
}

#[test]
fn when_caught_and_thrown_again() {
    check(
        "fn f() { throw error('no') }\ntry { f() } catch as e {\n timeout 1 { throw e }\n}",
        &["1", "in fn f, called at line 2", "thrown again at line 3"],
    );
}

#[test]
fn a_deep_recursion_is_cut_short() {
    check(
        "fn f(n) { if n == 0 { return nil.x }; return 1 + f(n - 1) }\nawait 1\nf(500)",
        &["1", "in fn f, called at line 1", "in fn f, called at line 1 (many times)", "in more calls"],
    );
}

#[test]
fn the_program_can_read_them() {
    let program = "fn f() { throw error('no') }\nasync fn g() { await 1; f() }
try { await g() } catch as e { log stackOf(e), keys(e) }\nlog stackOf(error('never thrown'))";
    assert_eq!(
        evloop_among(&[("a.el", program)], &["a.el"]).stdout,
        "Error: no\n    in fn f, at a.el:1:10\n    in fn g, at a.el:2:25\n    in the main script, at a.el:3:7 \
         [\"name\", \"message\"]\nError: never thrown\n"
    );
}
