//! `work`, which Node cannot judge: its conversion neither copies nor refuses anything.

use crate::support::{Scratch, run};

const HOSTS: [&[&str]; 3] = [&[], &["--virtual"], &["--virtual", "--gc-stress"]];

#[track_caller]
fn check_with(hosts: &[&[&str]], program: &str, expected: &str) {
    for options in hosts {
        let outcome = run(&Scratch::new(program).program, options);
        assert_eq!((&*outcome.stdout, outcome.exit), (expected, Some(0)), "{options:?}: {outcome:?}");
    }
}

#[track_caller]
fn check(program: &str, expected: &str) {
    check_with(&HOSTS, program, expected);
}

#[track_caller]
fn check_refused(declarations: &str, call: &str, reason: &str) {
    let program = format!("{declarations}\nwork {call} {{ }} catch as error {{ log error }}");
    check(&program, &format!("TypeError: {reason}\n"));
}

#[test]
fn arguments_are_copied_when_the_job_is_made() {
    check(
        "fn grow(list) { push(list, 'job'); return {list: list, word: 'é' + len(list)} }
         let own = [1]
         work grow(own) as result { log result, own }
         push(own, 'main')",
        "{list: [1, \"job\"], word: \"é2\"} [1, \"main\"]\n",
    );
}

#[test]
fn cycles_and_sharing_survive_both_ways() {
    check(
        "fn inspect(a, b) { return [a == b, a.me == a, a, a] }
         let ring = {}
         ring.me = ring
         work inspect(ring, ring) as r { log r[0], r[1], r[2] == r[3], r[2].me == r[2], r[2] == ring }",
        "true true true true false\n",
    );
}

#[test]
fn a_large_record_keeps_its_fields() {
    check(
        "let table = {}
         for i in 0..100 { table['key' + i] = i }
         fn extend(table) { table.last = table.key7 + table['key' + 99]; return table }
         work extend(table) as copy { log copy.last, copy['key' + 50], len(keys(copy)) }",
        "106 50 101\n",
    );
}

#[test]
fn closures_travel_with_what_they_capture() {
    check(
        "let base = [100]
         fn adder(n) { return fn(x) { return base[0] + n + x } }
         fn apply(f) { return adder(f(1)) }
         work apply(adder(10)) as add { log add(1000) }",
        "1211\n",
    );
}

#[test]
fn what_a_job_logs_comes_just_before_its_block() {
    check("fn talk() { log 'job' }; work talk() { log 'block' }; busy 5; log 'main'", "main\njob\nblock\n");
}

#[test]
fn errors_reach_the_catch() {
    let catch = "work f() { } catch as error { log error }";
    check(&format!("fn f() {{ throw error('why') }}; {catch}"), "Error: why\n");
    check(&format!("fn f() {{ throw nil }}; {catch}"), "nil\n");
    check(&format!("fn f() {{ return nil - 1 }}; {catch}"), "TypeError: cannot use - on nil and a number\n");
    check_with(
        &HOSTS[..2],
        &format!("fn f() {{ return 1 + f() }}; {catch}"),
        "RangeError: Maximum call stack size exceeded\n",
    );
}

#[test]
fn an_error_without_a_catch_is_uncaught() {
    check("on uncaughtException as error { log error }; fn f() { throw 'why' }; work f() { }", "why\n");
}

#[test]
fn the_memory_limit_reaches_the_catch() {
    check_with(
        &[&["--max-memory", "16MiB"], &["--max-memory", "16MiB", "--virtual"]],
        "fn fill() { let list = []; while true { push(list, [1, 2, 3]) } }
         work fill() { } catch as error { log error }",
        "RangeError: work ran out of memory\n",
    );
}

#[test]
fn variables_that_are_assigned_to_are_refused() {
    let reason = "work cannot share `n` (line 1), which is assigned to: pass it as an argument";
    check_refused("let n = 0; fn f() { n += 1 }", "f()", reason);
    check_refused("let n = 0; n = 1; fn g() { return n }; fn f() { return g() }", "f()", reason);
    check_refused("fn counter() { let n = 0; return fn() { n += 1 } }", "counter()()", reason);
}

#[test]
fn scheduling_is_refused() {
    let reason = "work cannot schedule anything, but line 1 needs the event loop";
    for body in ["tick { }", "timeout 1 { }", "sleep(1)", "stat '.' { }", "exit(3)", "on exit { }"] {
        check_refused(&format!("fn f() {{ {body} }}"), "f()", reason);
    }
    check_refused("async fn f() { }", "f()", reason);
    check_refused("fn f(x) { }", "f([resolve(1)])", "work cannot copy a promise to another thread");
}

#[test]
fn the_fifth_job_waits_for_a_thread() {
    let program = "fn spin(ms) { busy ms }
                   for i in 0..4 { work spin(20) { log 'long'; exit() } }
                   work spin(0) { log 'short'; exit() }";
    check_with(&[&["--virtual"]], program, "long\n");
    check_with(&[&["--virtual", "--threads", "5"]], program, "short\n");
}

#[test]
fn jobs_wait_for_a_real_thread() {
    let program = "fn spin() { while true { } }
                   for i in 0..4 { work spin() { } }
                   stat '.' { log 'stat' }
                   timeout 30 { log 'timeout'; exit() }";
    check_with(&[&[]], program, "timeout\n");
}

#[test]
fn exiting_does_not_wait_for_a_job() {
    check_with(
        &[&[], &["--virtual", "--max-steps", "20000000"]],
        "fn spin() { while true { } }; work spin() { log 'done' }; timeout 1 { log 'leaving'; exit() }",
        "leaving\n",
    );
}

#[test]
fn an_endless_simulated_job_reaches_the_step_limit() {
    check_with(
        &[&["--virtual", "--max-steps", "100000"]],
        "fn spin() { while true { } }; work spin() { } catch as error { log error }",
        "RangeError: work reached the step limit\n",
    );
}

#[test]
fn a_promised_job_copies_and_refuses_as_the_form_does() {
    check(
        "fn ranked(list) { return map(sort(list, fn(a, b) { return b - a }), str) }
         let own = [1, 3, 2]
         log await runWork(ranked, own), own
         try { await runWork(fn() { sleep(1) }) } catch as error { log error }
         try { runWork(sort, own) } catch as error { log error }",
        "[\"3\", \"2\", \"1\"] [1, 3, 2]
TypeError: work cannot schedule anything, but line 4 needs the event loop
TypeError: runWork needs a function of the program, not a built-in one
",
    );
}
