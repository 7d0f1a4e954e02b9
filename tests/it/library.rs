//! The public Rust API, as a program that embeds evloop uses it.

use std::cell::RefCell;
use std::rc::Rc;

use evloop::{Limits, Outcome, Profile, Runtime, Value};

fn simulated() -> Runtime {
    Runtime::new().simulated().function("echo", |arguments| Ok(Value::List(arguments.to_vec())))
}

fn run(runtime: &Runtime, program: &str) -> Outcome {
    runtime.run("test.el", program).unwrap_or_else(|error| panic!("{error}"))
}

fn limited(change: impl FnOnce(&mut Limits)) -> Runtime {
    let mut limits = Limits::default();
    change(&mut limits);
    simulated().limits(limits)
}

fn text(text: &str) -> Value {
    Value::String(text.to_owned())
}

#[track_caller]
fn assert_fails(outcome: &Outcome, words: &str) {
    assert!(outcome.exit_code == 1 && outcome.stderr.contains(words), "{outcome:?}");
}

#[test]
fn values_of_each_kind_cross_in_both_directions() {
    let error = vec![("name".to_owned(), text("Error")), ("message".to_owned(), text("why"))];
    let record = vec![("z".to_owned(), Value::Number(1.0)), ("a".to_owned(), Value::List(vec![]))];
    for (source, value) in [
        ("nil", Value::Nil),
        ("true", Value::Bool(true)),
        ("-2.5", Value::Number(-2.5)),
        ("'時\\0😀'", text("時\0😀")),
        ("[nil, ['']]", Value::List(vec![Value::Nil, Value::List(vec![text("")])])),
        ("({z: 1, a: []})", Value::Record(record)),
        ("error('why')", Value::Error(error)),
    ] {
        assert_eq!(run(&simulated(), source).value.as_ref(), Some(&value), "{source}");
        assert_eq!(run(&simulated(), &format!("echo({source})[0]")).value, Some(value), "{source}");
    }
}

#[test]
fn every_nan_from_rust_is_a_number() {
    let runtime = simulated().function("odd", |_| Ok(Value::Number(f64::from_bits(u64::MAX))));
    assert_eq!(run(&runtime, "log odd(), odd() + 1").stdout, "NaN NaN\n");
}

#[test]
fn a_record_from_rust_has_ordinary_fields() {
    let runtime = simulated().function("make", |_| Ok(Value::Record(vec![("name".to_owned(), text("a"))])));
    assert_eq!(run(&runtime, "let r = make(); r.name += 'b'; log r").stdout, "{name: \"ab\"}\n");
}

#[test]
fn the_result_is_read_when_the_loop_has_ended() {
    let outcome = run(&simulated(), "let seen = []; timeout 5 { push(seen, 'late') }; seen");
    assert_eq!(outcome.value, Some(Value::List(vec![text("late")])));
    assert_eq!(run(&simulated(), "let x = 1").value, Some(Value::Nil));
}

#[test]
fn what_is_not_data_stays_in_the_program() {
    for program in ["[fn() { }]", "resolve(1)", "timeout 1 { }", "let a = []; push(a, a); a"] {
        assert_eq!(run(&simulated(), program).value, None, "{program}");
    }
    assert_fails(&run(&simulated(), "echo(resolve(1))"), "cannot pass a promise to Rust");
    assert_fails(&run(&simulated(), "let a = []; push(a, a); echo(a)"), "contains itself");
}

#[test]
fn a_native_failure_is_thrown_at_the_call() {
    let runtime = simulated().function("fail", |_| Err("no luck".to_owned()));
    assert_eq!(run(&runtime, "try { fail() } catch as e { log e }").stdout, "Error: no luck\n");
    assert_eq!(run(&runtime, "then { fail() }.catch as e { log e.message }").stdout, "no luck\n");

    let uncaught = run(&runtime, "log 'kept'\ntick { fail() }");
    assert_eq!(uncaught.stdout, "kept\n");
    assert_fails(&uncaught, "no luck");
    assert_fails(&uncaught, "test.el:2");
}

#[test]
fn a_native_keeps_its_state_while_each_run_starts_afresh() {
    let calls = Rc::new(RefCell::new(Vec::new()));
    let log = Rc::clone(&calls);
    let runtime = Runtime::new().function("note", move |arguments| {
        log.borrow_mut().extend_from_slice(arguments);
        Ok(Value::Nil)
    });
    run(&runtime, "let x = 'later'; immediate { note(x) }; note('now')");
    run(&runtime, "note('again')");
    assert_eq!(*calls.borrow(), [text("now"), text("later"), text("again")]);
    assert!(runtime.run("test.el", "log x").is_err());
}

#[test]
fn the_nearest_definition_of_a_name_wins() {
    let runtime = simulated().function("echo", |_| Ok(text("second"))).function("len", |_| Ok(text("mine")));
    assert_eq!(run(&runtime, "log echo(), len([])").stdout, "second mine\n");
    assert_eq!(run(&runtime, "fn echo() { return 'own' }; log echo()").stdout, "own\n");
}

#[test]
fn a_compile_error_names_its_place_and_runs_nothing() {
    let runtime = simulated().function("never", |_| panic!("the program ran"));
    let report = runtime.run("broken.el", "never()\nlog missing").unwrap_err().to_string();
    assert!(report.contains("broken.el:2:5") && report.contains("missing"), "{report}");
    assert!(!report.contains('\x1b'));
}

#[test]
fn exit_ends_the_program_but_not_its_host() {
    let outcome = run(&Runtime::new(), "log 1; exit(7); log 2");
    assert_eq!((outcome.stdout.as_str(), outcome.exit_code), ("1\n", 7));
}

#[test]
fn the_profile_decides_the_order() {
    let program = "immediate { log 1; tick { log 'tick' } }; immediate { log 2 }";
    assert_eq!(run(&simulated(), program).stdout, "1\ntick\n2\n");
    assert_eq!(run(&simulated().profile(Profile::Node10), program).stdout, "1\n2\ntick\n");
}

#[test]
fn a_seed_repeats_its_run() {
    let with_seed = |seed| run(&Runtime::new().seed(seed), "log random()");
    assert_eq!(with_seed(1), with_seed(1));
    assert_ne!(with_seed(1), with_seed(2));
}

#[test]
fn each_limit_stops_a_program() {
    assert_fails(&run(&limited(|limits| limits.steps = 10_000), "while true { }"), "steps");

    let small = limited(|limits| limits.memory = 1 << 20);
    assert_fails(&run(&small, "let a = nil; while true { a = [a] }"), "memory");
    assert_fails(&run(&small, "while true { log 'captured output counts too' }"), "memory");

    let shallow = limited(|limits| limits.call_depth = 50);
    let descend = |depth: u32| format!("fn f(n) {{ if n > 0 {{ f(n - 1) }} }}; f({depth})");
    assert_eq!(run(&shallow, &descend(40)).exit_code, 0);
    assert_fails(&run(&shallow, &descend(60)), "Maximum call stack size exceeded");

    let error = limited(|limits| limits.source_size = 4).run("long.el", "log 1").unwrap_err();
    assert!(error.to_string().contains("long.el is larger than"), "{error}");
}
