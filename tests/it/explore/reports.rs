//! What a user reads, and what a script can rely on.

use std::fs;

use serde_json::json;

use super::{Listing, RACE, explore, explore_text};
use crate::support::{Scratch, folder_of};

const STALL: &str = "log 'start'\ntimeout 50 { log 'fifty' }\ntimeout 5 { log 'five' }";
const DIFFERS_ON_10: &str = "immediate { log 'a'; then { log 'then' } }\nimmediate { log 'b' }";

fn reports(programs: &[&str], options: &[&str]) -> String {
    let report = |text: &&str| format!("{text}\n----\n{}", explore_text(text, options).stdout);
    programs.iter().map(report).collect::<Vec<_>>().join("\n====\n")
}

#[test]
fn orders_and_their_causes() {
    let programs = [
        "tick { log 'tick' }\nlog 'main'",
        "",
        RACE,
        STALL,
        "read 'example.txt' { log 'a' }\nread 'example.txt' { log 'b' }\nimmediate { log 'immediate' }",
        "log 'start'\ntimeout 1 { log 'one' }\ntimeout 3 { log 'three' }\nimmediate { log 'immediate' }",
        "let guard = timeout 100 { exit(3) }\nstat 'example.txt' { cancel guard; log 'in time' }",
        "timeout 1 { log now() }",
    ];
    insta::assert_snapshot!(reports(&programs, &[]));
}

#[test]
fn versions_compared() {
    insta::assert_snapshot!(reports(&["log 1", DIFFERS_ON_10, "log random() < 2"], &["--node", "all"]));
    let listing = Listing::of_text(DIFFERS_ON_10, &["--node", "all"]);
    assert_eq!(listing.outputs(), ["a\nthen\nb\n", "a\nb\nthen\n"]);
    let versions: Vec<_> = listing.0["versions"].as_array().unwrap().iter().map(|one| &one["node"]).collect();
    assert_eq!(versions, [10, 18, 20, 22, 24, 26]);
}

#[test]
fn json_has_its_documented_keys() {
    let listing = Listing::of_text(RACE, &[]);
    let mut keys: Vec<_> = listing.0.as_object().unwrap().keys().collect();
    keys.sort();
    assert_eq!(keys, ["complete", "gaps", "max_stall_ms", "node", "orders", "schedules"]);
    assert_eq!((&listing.0["gaps"], &listing.orders()[0]["kind"]), (&json!([]), &json!("usual")));
    let race = json!({
        "stdout": "timeout\nimmediate\n",
        "stderr": "",
        "error": null,
        "exit": 0,
        "stall_ms": 0,
        "schedule": "v1-n26-p4-t1.1",
        "kind": "race",
        "causes": ["a millisecond ends between the timeout at line 1 and the start of the loop"],
    });
    assert_eq!(listing.orders()[1..], [race]);
}

#[test]
fn a_long_listing_is_cut_unless_all_is_asked_for() {
    let text = "for i in 0..4 { stat 'example.txt' { log i } }";
    let [some, all] = [&[][..], &["--all"]].map(|options| explore_text(text, options).stdout);
    assert_eq!([&some, &all].map(|report| report.matches(". --schedule").count()), [12, 24]);
    assert!(some.starts_with("24 orders") && some.contains("12 more are listed by `--all`"), "{some}");
}

#[test]
fn expect_one_fails_on_a_second_order() {
    let exit = |text, options: &[&str]| explore_text(text, &[options, &["--expect-one"]].concat()).exit;
    assert_eq!([exit(DIFFERS_ON_10, &[]), exit(STALL, &["--max-stall", "10"])], [Some(0); 2]);
    assert_eq!([exit(RACE, &[]), exit(STALL, &[]), exit(DIFFERS_ON_10, &["--node", "all"])], [Some(1); 3]);
    assert_eq!(explore_text(RACE, &[]).exit, Some(0));
}

#[test]
fn max_stall_leaves_out_just_the_longer_stalls() {
    let needed = Listing::of_text(STALL, &[]).orders()[1]["stall_ms"].as_u64().unwrap();
    assert!((42..=45).contains(&needed), "the delays are 45 ms apart, not {needed}");
    let count = |ms: u64| Listing::of_text(STALL, &["--max-stall", &ms.to_string()]).orders().len();
    assert_eq!([0, needed - 1, needed, u64::MAX].map(count), [1, 1, 2, 2]);
    let report = explore_text(STALL, &["--max-stall", "10"]).stdout;
    assert!(report.contains("no stall of more than 10 ms") && !report.contains("guaranteed"), "{report}");
}

#[test]
fn a_request_that_never_comes_back_counts_as_a_stall() {
    let listing = Listing::of_text("let guard = timeout 100 { exit(3) }\nstat '.' { cancel guard }", &[]);
    let late = &listing.orders()[1];
    assert!(late["kind"] == "stall" && (97..=100).contains(&late["stall_ms"].as_u64().unwrap()), "{late}");
}

fn assert_match(program: &Scratch, log: &str, options: &[&str], exit: i32, start: &str) {
    fs::write(folder_of(&program.program).join("seen.log"), log).unwrap();
    let outcome = explore(&program.program, &[options, &["--match", "seen.log"]].concat());
    assert!(outcome.exit == Some(exit) && outcome.stdout.starts_with(start), "{log:?}: {outcome:?}");
}

#[test]
fn match_finds_the_schedule_behind_a_log() {
    let race = Scratch::new(RACE);
    for log in ["timeout\nimmediate\n", "timeout\r\nimmediate\r\n", "timeout\nimmediate"] {
        assert_match(&race, log, &[], 0, "Node 26 can print that: --schedule v1-n26-p4-t1.1\n");
    }
    assert_match(&race, "immediate\ntimeout\n", &[], 0, "That is the usual order");
    for log in ["", "timeout\n", "timeout\nimmediate\nmore\n", "timeout\nimmediate\n\n", "timeouté\n"] {
        assert_match(&race, log, &[], 1, "No schedule prints that on Node 26.");
    }
    let within = "No schedule prints that on Node 26, with no stall of more than 5 ms.";
    assert_match(&Scratch::new(STALL), "start\nfifty\nfive\n", &["--max-stall", "5"], 1, within);
    assert_match(&Scratch::new("log random()"), "0.5\n", &[], 1, "No schedule that prints that was found");
    let missing = explore(&race.program, &["--match", "missing.log"]);
    assert!(missing.exit == Some(2) && missing.stderr.contains("missing.log"), "{missing:?}");
}

#[test]
#[cfg(feature = "javascript")]
fn match_finds_output_that_ends_within_a_line() {
    let text =
        "setTimeout(() => process.stdout.write('t'), 9); setImmediate(() => process.stdout.write('i'))";
    let program = Scratch::named("program.js", text);
    assert_match(&program, "ti", &[], 0, "Node 26 can print that");
    assert_match(&program, "it", &[], 0, "That is the usual order");
}

#[test]
fn the_prompt_explores() {
    let input = format!(":explore {}\nlog 'still here'\n", RACE.replace('\n', "; "));
    let (stdout, stderr, exit) = crate::repl::piped(&["repl"], &input);
    assert!(
        stdout.starts_with("2 orders on Node 26.") && stdout.ends_with("still here\n"),
        "{stdout}{stderr}"
    );
    assert_eq!(exit, Some(0));
}
