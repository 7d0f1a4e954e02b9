//! How a main script that awaits ends. Its order is in `tests/language`, whose scripts all exit with 0.

use evloop::{Runtime, Value};

use crate::support::{Scratch, run};

/// Each program, what real Node prints for its conversion, and its exit code. `against_node` checks that.
pub const ENDINGS: &[(&str, &str, i32)] = &[
    ("on exit as code { log code }; await deferred().promise; log 'never'", "0\n", 13),
    ("exitCode(4); await deferred().promise", "", 4),
    ("timeout 1 { exit() }; await deferred().promise", "", 0),
    ("let gate = deferred(); on beforeExit { gate.resolve() }; await gate.promise; log 'late'", "late\n", 0),
    ("on unhandledRejection { log 'heard' }; on exit as code { log code }; await reject(1)", "1\n", 1),
    ("tick { log 'tick' }; timeout 1 { log 'never' }; throw 'early'; await 1", "tick\n", 1),
    ("on uncaughtException as why { log why }; await sleep(1); throw 'late'", "late\n", 0),
];

#[test]
fn a_throw_is_uncaught_and_an_endless_wait_exits_with_13() {
    for &(program, stdout, exit) in ENDINGS {
        for options in [&[][..], &["--virtual", "--gc-stress"], &["--virtual", "--plain-bytecode"]] {
            let outcome = run(&Scratch::new(program).program, options);
            assert_eq!((&*outcome.stdout, outcome.exit), (stdout, Some(exit)), "{program}: {outcome:?}");
        }
    }
}

#[test]
fn the_report_points_at_the_throw() {
    let outcome = Runtime::new().simulated().run("late.el", "await sleep(1)\nlog 1\nlen(2)\nlog 3").unwrap();
    assert!(outcome.stderr.starts_with("error: uncaught TypeError: len needs"), "{}", outcome.stderr);
    assert!(outcome.stderr.contains("late.el:3:1") && !outcome.stderr.contains("note"), "{}", outcome.stderr);
}

#[test]
fn the_last_expression_is_still_the_value() {
    let outcome = Runtime::new().simulated().run("value.el", "await sleep(5)\n1 + await 2").unwrap();
    assert_eq!(outcome.value, Some(Value::Number(3.0)));
}
