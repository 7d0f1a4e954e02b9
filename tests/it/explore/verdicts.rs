//! An order is all that a user can see, and a check passes only on a proof.

use super::{Listing, RACE, explore_text};

const COLD_CACHE: &str = "let warm = false\ntimeout 0 { warm = true }\nimmediate { if !warm { throw error('the cache is cold') } }";
const ALWAYS_CRASHES: &str = "immediate { throw error('boom') }";

fn errors(listing: &Listing) -> Vec<Option<&str>> {
    let mut errors: Vec<_> = listing.orders().iter().map(|order| order["error"].as_str()).collect();
    errors.sort_unstable();
    errors
}

#[test]
fn each_error_is_an_order_of_its_own() {
    let listing = Listing::of_text("timeout 0 { throw error('A') }\nimmediate { throw error('B') }", &[]);
    assert_eq!(errors(&listing), [Some("Error: A"), Some("Error: B")]);
    let listing = Listing::of_text("timeout 0 { throw error('A') }\nimmediate { throw error('A') }", &[]);
    assert_eq!(listing.orders().len(), 2, "the lines differ");
}

#[test]
fn a_failing_order_shows_its_error() {
    let report = explore_text(COLD_CACHE, &[]).stdout;
    assert!(
        report.contains("fails at program.el:3") && report.contains("Error: the cache is cold"),
        "{report}"
    );
    let listing = Listing::of_text(COLD_CACHE, &[]);
    assert_eq!(errors(&listing), [None, Some("Error: the cache is cold")]);
    let failing = listing.orders().iter().find(|order| order["exit"] == 1).unwrap();
    assert!(failing["stderr"].as_str().unwrap().contains("the cache is cold"), "{failing}");
}

#[test]
fn expect_pass_needs_every_order_to_pass() {
    assert_eq!(explore_text(RACE, &["--expect-pass"]).exit, Some(0));
    let listing = Listing::of_text(COLD_CACHE, &[]);
    let failing = listing.orders().iter().find(|order| order["exit"] == 1).unwrap();
    let outcome = explore_text(COLD_CACHE, &["--expect-pass"]);
    let (_, verdict) = outcome.stdout.split_once("`--expect-pass` fails").unwrap();
    assert!(verdict.contains(failing["schedule"].as_str().unwrap()) && verdict.contains("the cache is cold"));
    assert_eq!(outcome.exit, Some(1));
    for text in ["exit(3)", "log random()", ALWAYS_CRASHES] {
        assert_eq!(explore_text(text, &["--expect-pass", "--json"]).exit, Some(1), "{text}");
    }
}

#[test]
fn expect_one_does_not_pass_a_crash() {
    assert_eq!(explore_text(ALWAYS_CRASHES, &["--expect-one"]).exit, Some(1));
    assert_eq!(explore_text("reject(error('no'))", &["--expect-one"]).exit, Some(1));
    assert_eq!(explore_text("exit(3)", &["--expect-one"]).exit, Some(0));
    assert_eq!(explore_text(ALWAYS_CRASHES, &[]).exit, Some(0));
}

#[test]
fn a_program_that_never_ran_to_its_end_is_no_success() {
    assert_eq!(explore_text("while true { }", &["--max-steps", "1000"]).exit, Some(1));
}

#[cfg(feature = "javascript")]
mod javascript {
    use super::super::explore;
    use super::*;
    use crate::support::Scratch;

    #[test]
    fn standard_error_is_part_of_an_order() {
        let text =
            "setTimeout(() => console.error('timeout'));\nsetImmediate(() => console.log('immediate'));";
        let program = Scratch::named("program.js", text);
        let listing = Listing::of(&program.program, &[]);
        assert_eq!(listing.outputs(), ["immediate\n"; 2]);
        assert!(listing.orders().iter().all(|order| order["stderr"] == "timeout\n"));
        let report = explore(&program.program, &[]).stdout;
        assert!(report.contains("1 ! timeout\n     2 | immediate"), "{report}");
    }

    #[test]
    fn a_failed_assertion_is_shown() {
        let text = "let warm = false;\nsetTimeout(() => { warm = true; });
                    setImmediate(() => require('assert').ok(warm, 'the cache is cold'));";
        let listing = Listing::of(&Scratch::named("program.js", text).program, &[]);
        assert_eq!(errors(&listing), [None, Some("AssertionError: the cache is cold")]);
    }

    #[test]
    fn a_refusal_in_any_order_is_no_success() {
        let late = "let late = false; setTimeout(() => late = true, 50); setImmediate(() => late && require('cluster'))";
        for text in ["require('cluster')", late] {
            let outcome = explore(&Scratch::named("program.js", text).program, &[]);
            assert!(outcome.exit == Some(1) && outcome.stdout.contains("`cluster` is not"), "{outcome:?}");
        }
    }
}
