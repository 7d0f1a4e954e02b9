//! What a search costs, and what it says when it cannot finish.

use super::{Listing, explore, explore_text};
use crate::support::{Scratch, outcome_of};

fn assert_incomplete(program: &Scratch, options: &[&str], why: &str) {
    let outcome = explore(&program.program, &[options, &["--expect-one"]].concat());
    let says = |words| outcome.stdout.contains(words);
    assert!(says("The search is incomplete") && says(why), "{outcome:?}");
    assert!(!says("guaranteed") && !says("There is no other"), "{outcome:?}");
    assert_eq!((outcome.exit, outcome.stderr.as_str()), (Some(1), ""));
}

#[test]
fn the_clock_and_random_numbers_are_not_covered() {
    assert_incomplete(&Scratch::new("timeout 1 { log now() }"), &[], "reads the clock");
    assert_incomplete(&Scratch::new("if random() < 0.5 { log 1 }"), &[], "random numbers");
    assert!(Listing::of_text("busy 3\nlog 1", &[]).is_complete());
}

#[test]
fn an_endless_program_is_stopped() {
    assert_incomplete(&Scratch::new("while true { }"), &["--max-steps", "10000"], "is still running");
    assert_incomplete(&Scratch::new("interval 1 { }"), &["--time-limit", "0.1"], "ran out of time");
}

#[test]
fn a_program_that_is_endless_only_in_an_unusual_order_is_not_guaranteed() {
    let text = "let late = false\ntimeout 50 { late = true }\nimmediate { while late { } }";
    assert_incomplete(&Scratch::new(text), &["--max-steps", "10000"], "cut short");
}

/// The limits differ so that time runs out at different moments, also while a guest catches up.
#[test]
fn endless_orders_end_at_the_time_limit() {
    let text = "let done = false
                read 'example.txt' { done = true }
                fn poll() { for i in 0..2000 { }; log 'poll'; if !done { immediate { poll() } } }
                poll()";
    let mut programs = vec![Scratch::new(text)];
    if cfg!(feature = "javascript") {
        programs.push(Scratch::named("program.cjs", &crate::support::to_javascript(&programs[0].program)));
    }
    for program in &programs {
        for limit in ["0", "0.01", "0.1", "0.3"] {
            assert_incomplete(program, &["--time-limit", limit], "ran out of time");
        }
    }
}

#[test]
fn a_thousand_timers_stop_at_the_memory_limit() {
    let program = Scratch::new("for i in 0..1000 { timeout 5 { log i } }");
    assert_incomplete(&program, &["--max-memory", "64MiB"], "ran out of memory");
}

/// Setting these timers is a single step, which would take the search hours.
#[test]
fn limits_hold_within_one_step() {
    let program = Scratch::new("for i in 0..50000 { timeout i { } }");
    assert_incomplete(&program, &["--time-limit", "0.2"], "ran out of time");
    assert_incomplete(&program, &["--time-limit", "0.2", "--node", "all"], "ran out of time");
    assert_incomplete(&program, &["--time-limit", "1000", "--max-memory", "16M"], "ran out of memory");
}

#[test]
#[cfg(feature = "javascript")]
fn a_built_in_that_cannot_be_stopped_is_left_behind() {
    let program = Scratch::named("program.js", "const big = new Uint8Array(2e8); for (;;) big.indexOf(1);");
    assert_incomplete(&program, &["--time-limit", "0.2"], "ran out of time");
}

#[test]
fn ctrl_c_ends_the_search_of_every_version() {
    let program = Scratch::new("for i in 0..50000 { timeout i { } }");
    let mut command = std::process::Command::new("timeout");
    command.args(["--preserve-status", "--signal=INT", "2", env!("CARGO_BIN_EXE_evloop"), "explore"]);
    let outcome = outcome_of(command.arg(&program.program).args(["--node", "all", "--time-limit", "9000"]));
    assert!(outcome.stdout.contains("The search is incomplete"), "{outcome:?}");
}

#[test]
fn the_report_is_the_same_for_any_number_of_threads() {
    let text = "for i in 0..3 { stat 'example.txt' { log 'stat', i } }
                timeout 2 { log 'a'; immediate { log 'b' } }
                timeout 1 { log 'c' }";
    let [one, two, five] = ["1", "2", "5"].map(|jobs| Listing::of_text(text, &["--jobs", jobs]).0);
    assert!(one["complete"] == true && one["schedules"].as_u64() > Some(500), "too small to be shared");
    assert!(one == two && one == five);
}

#[test]
fn longer_delays_are_no_more_work() {
    let schedules = |scale: u32| {
        let [short, middle, long] = [2, 3, 7].map(|ms| ms * scale);
        let text = format!(
            "timeout {long} {{ log 'a' }}
             timeout {short} {{ log 'b'; timeout {middle} {{ log 'c' }} }}
             timeout {middle} {{ log 'd'; immediate {{ log 'e' }} }}"
        );
        let listing = Listing::of_text(&text, &[]);
        assert!(listing.is_complete() && listing.orders().len() > 1);
        listing.0["schedules"].as_u64().unwrap()
    };
    let work = [1, 1000, 1_000_000].map(schedules);
    // Node's own waits of one millisecond do not scale, so the short delays are a slightly different race.
    assert!(work[1] == work[2] && work[1] <= work[0] * 3 / 2, "{work:?}");
}

#[test]
fn a_bad_limit_is_refused() {
    for options in
        [["--time-limit", "soon"], ["--time-limit", "inf"], ["--jobs", "0"], ["--max-stall", "1.5"]]
    {
        let outcome = explore_text("log 1", &options);
        assert!(outcome.exit == Some(2) && outcome.stderr.contains(options[0]), "{outcome:?}");
    }
}
