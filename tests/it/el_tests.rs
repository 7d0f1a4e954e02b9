//! `evloop test`.

use crate::support::{Outcome, evloop_among};

const RACE: &str = "test \"the immediate's first\" {
  let order = []
  timeout 0 { push(order, 'timeout') }
  immediate { push(order, 'immediate') }
  await sleep(5)
  await nextImmediate()
  assertEqual(order, ['immediate', 'timeout'])
}";

fn test(program: &str, options: &[&str]) -> Outcome {
    evloop_among(&[("a.el", program)], &[&["test", "a.el"], options].concat())
}

#[test]
fn a_failure_in_an_unusual_order_has_both_values_a_cause_and_a_command_that_replays_it() {
    let files = [("a.el", RACE)];
    let usual = evloop_among(&files, &["run", "a.el", "--virtual", "--test", "the immediate's first"]);
    assert_eq!(usual.exit, Some(0), "{usual:?}");
    let Outcome { stdout, exit, .. } = test(RACE, &[]);
    let values = r#"expected ["immediate", "timeout"], but got ["timeout", "immediate"]"#;
    assert!(
        exit == Some(1) && stdout.contains(values) && stdout.contains("when a millisecond ends"),
        "{stdout}"
    );
    let command =
        shlex::split(stdout.lines().find_map(|line| line.trim().strip_prefix("evloop ")).unwrap()).unwrap();
    let replay = evloop_among(&files, &command.iter().map(String::as_str).collect::<Vec<_>>());
    assert!(replay.exit == Some(1) && replay.stderr.contains(values), "{replay:?}");
}

#[test]
fn each_test_starts_afresh_after_the_rest_of_its_file() {
    let files = [
        ("lib.el", "export let n = 1\ntest 'of another file' { assert(false) }"),
        ("a.el", "import { n } from './lib.el'\ntest 'a' { push(seen, n); assertEqual(seen, [0, 1]) }\nlet seen = [await 0]
                  test 'b' { assertEqual(seen, [0]); return; assert(false) }"),
    ];
    let outcome = evloop_among(&files, &["test", "a.el", "--node", "all"]);
    assert_eq!(
        (&*outcome.stdout, outcome.exit),
        ("a.el\n  ok        a\n  ok        b\n\n2 passed in every order.\n", Some(0))
    );
    assert_eq!(evloop_among(&files, &["test"]).exit, Some(1));
    assert_eq!(evloop_among(&files, &["test", ".", "--filter", "b"]).exit, Some(0));
}

#[test]
fn nothing_hides_a_failure() {
    for (program, words) in [
        ("test 'a' { timeout 500 { assert(false) } }", "AssertionError"),
        ("on uncaughtException { }\ntest 'a' { nil.x }", "TypeError"),
        ("on uncaughtException { }\ntest 'a' { tick { assert(false) } }", "AssertionError"),
        ("on unhandledRejection { }\ntest 'a' { then { assert(false) } }", "AssertionError"),
        ("on exit { exitCode(0) }\ntest 'a' { assert(false) }", "AssertionError"),
        ("on exit { assert(false) }\ntest 'a' { }", "AssertionError"),
        ("exit(0)\ntest 'a' { assert(false) }", "cuts the test short"),
        ("test 'a' { tick { exit(0) }; assert(false) }", "cuts the test short"),
        ("test 'a' { await deferred().promise }", "never settled"),
        ("test 'a' { listen 0 { } }", "still open"),
        ("test 'a' { exitCode(3) }", "exit code 3"),
    ] {
        for version in ["10", "26"] {
            let outcome = test(program, &["--node", version]);
            let has_failed = outcome.exit == Some(1) && outcome.stdout.contains("FAILED");
            assert!(has_failed && outcome.stdout.contains(words), "{program} on Node {version}: {outcome:?}");
        }
    }
}

#[test]
fn an_incomplete_search_is_no_pass() {
    for (program, options) in [
        ("test 'a' { assert(random() < 2) }", &[][..]),
        ("test 'a' { await sleep(1); assert(now() >= 0) }", &[]),
        ("test 'a' { interval 1 { } }", &["--max-steps", "100000"]),
        ("test 'a' { while true { } }", &["--time-limit", "0.05"]),
    ] {
        let outcome = test(program, options);
        assert!(outcome.exit == Some(1) && outcome.stdout.contains("UNPROVED"), "{program}: {outcome:?}");
    }
}

#[test]
fn no_test_or_a_faulty_file_is_a_wrong_call() {
    for (program, options, words) in [
        ("log 1", &[][..], "no tests were found"),
        ("test 'a' { }", &["--filter", "b"], "no test has"),
        ("test 'a' { }\ntest 'a' { }", &[], "two tests have this name"),
        ("test 'a' { }", &["missing.el"], "cannot read missing.el"),
        ("test 'a' { missing }", &[], "`missing` is not declared"),
    ] {
        let outcome = test(program, options);
        assert!(outcome.exit == Some(2) && outcome.stderr.contains(words), "{program}: {outcome:?}");
    }
}

#[test]
fn a_run_leaves_tests_out_and_a_check_does_not() {
    let files = [("a.el", "log 1\ntest 'first' { log missing }")];
    assert_eq!(evloop_among(&files, &["a.el"]).stdout, "1\n");
    assert_eq!(evloop_among(&files, &["check", "a.el"]).exit, Some(2));
    assert!(evloop_among(&files, &["a.el", "--test", "frist"]).stderr.contains("did you mean \"first\"?"));
}

/// A test prints nothing, so only its state tells its orders apart.
#[test]
fn each_order_of_silent_callbacks_is_tried() {
    let orders = ["abc", "acb", "bac", "bca", "cab", "cba"];
    let calls = ["statFile('a.el')", "readFile('a.el')", "runWork(fn() { })", "listFolder('.')"];
    let test_of = |(call, order)| {
        format!(
            "test \"{call} is never {order}\" {{
               let seen = ''
               await all(map(['a', 'b', 'c'], async fn(name) {{ await {call}; seen += name }}))
               assert(seen != '{order}')
             }}\n"
        )
    };
    let program: String =
        calls.iter().flat_map(|call| orders.map(|order| (call, order))).map(test_of).collect();
    let outcome = test(&program, &["--time-limit", "100"]);
    assert!(outcome.stdout.ends_with("\n0 passed in every order, 24 failed.\n"), "{outcome:?}");
}
