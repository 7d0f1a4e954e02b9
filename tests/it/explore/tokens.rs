//! What `run --schedule` makes of old, foreign and broken tokens.

use super::RACE;
use crate::support::{Scratch, run};

const TIMERS: &str = "timeout 10 { log 'ten' }\ntimeout 5 { log 'five' }";
const READS: &str =
    "read 'example.txt' { log 'a' }\nread 'example.txt' { log 'b' }\ntimeout 5 { log 'timeout' }";

/// Users keep tokens in their own tests, so no release may change a row.
#[test]
fn tokens_of_version_1_keep_their_meaning() {
    for (text, token, output) in [
        (RACE, "v1-n26-p4", "immediate timeout"),
        (RACE, "v1-n26-p4-usual", "immediate timeout"),
        (RACE, "v1-n26-p4-t2.1", "immediate timeout"),
        (RACE, "v1-n26-p4-t1.1", "timeout immediate"),
        (RACE, "v1-n10-p1-t1.1", "timeout immediate"),
        (TIMERS, "v1-n26-p4-t1.4", "five ten"),
        (TIMERS, "v1-n26-p4-t1.5", "ten five"),
        (READS, "v1-n26-p4", "a b timeout"),
        (READS, "v1-n26-p4-c0.1", "b a timeout"),
        (READS, "v1-n26-p4-t2.5-c1.1", "a timeout b"),
        (READS, "v1-n26-p4-t2.5-c0.1-c1.1", "b timeout a"),
        (READS, "v1-n26-p4-t1.5-c0.1", "timeout b a"),
    ] {
        let outcome = run(&Scratch::new(text).program, &["--schedule", token]);
        assert_eq!(outcome.stdout, output.replace(' ', "\n") + "\n", "{token}: {outcome:?}");
    }
}

#[test]
fn a_token_of_another_program_still_runs_every_callback() {
    let scratch = Scratch::new(READS);
    for token in
        ["v1-n18-p1-t0.4294967295-t1.4294967295-c0.4294967295", "v1-n22-p1024-t900.1-c1.7-c2.2-c900.1"]
    {
        let outcome = run(&scratch.program, &["--schedule", token]);
        let mut lines: Vec<_> = outcome.stdout.lines().collect();
        lines.sort_unstable();
        assert_eq!((lines, outcome.exit), (vec!["a", "b", "timeout"], Some(0)), "{token}");
    }
}

#[test]
fn a_bad_token_is_refused() {
    let scratch = Scratch::new(RACE);
    let refused = |options: &[&str], words: &str| {
        let outcome = run(&scratch.program, options);
        assert!(outcome.stderr.contains(words) && outcome.stdout.is_empty(), "{options:?}: {outcome:?}");
        assert_eq!(outcome.exit, Some(2), "{options:?}");
    };
    for token in ["", "race", "v1", "v1-n26", "v1-n27-p4", "v1-n26-p0", "v1-n26-p1025"] {
        refused(&["--schedule", token], "not a schedule token");
    }
    for part in ["", "é", "t1", "t1.", "x1.1", "t2.1-t1.1", "t1.1-t1.1", "t1.4294967296", "usual-t1.1"] {
        refused(&["--schedule", &format!("v1-n26-p4-{part}")], "not a schedule token");
    }
    refused(&["--schedule", "v3-n26-p4"], "versions 1 and 2, not 3");
    refused(&["--schedule", "v2-n26-p4"], "not a schedule token");
    refused(&["--schedule", "v1-n26-p4", "--node", "18"], "one of Node 26");
    refused(&["--schedule", "v1-n26-p4", "--seed", "1"], "cannot be used with");
}
