//! Nothing is missing from a listing, and nothing in it is invented.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Listing;
use crate::cases::{PROFILES, is_among, recorded};
use crate::generator::{self, racy};
use crate::support::{Scratch, assert_none, files_in, run, stem_of};

/// Replaying is a process for each order, so a long listing is sampled evenly.
const MOST_REPLAYS: usize = 8;

fn cases(extension: &str) -> Vec<PathBuf> {
    let sets: &[&str] = if extension == "mjs" { &["rules", "field"] } else { &["seeds", "rules", "field"] };
    sets.iter().flat_map(|set| files_in(&format!("tests/cases/{set}"), extension)).collect()
}

fn failed_replays(program: &Path, listing: &Listing) -> Vec<String> {
    let orders = listing.orders();
    let failure = |order: &Value| {
        let token = order["schedule"].as_str().unwrap();
        let outcome = run(program, &["--schedule", token]);
        (!is_among(&outcome, std::slice::from_ref(order)))
            .then(|| format!("{} with {token}: {outcome:?}listed: {order}", program.display()))
    };
    orders.iter().rev().step_by(orders.len().div_ceil(MOST_REPLAYS)).filter_map(failure).collect()
}

fn check_cases(cases: &[PathBuf]) {
    let mut complaints = Vec::new();
    for case in cases {
        for profile in ["18", "20", "22", "24", "26"] {
            let listing = Listing::of(case, &["--node", profile]);
            let is_listed = |result: &Value| {
                let same = |order: &Value| ["stdout", "exit"].iter().all(|key| order[key] == result[key]);
                listing.orders().iter().any(same)
            };
            let recording: Value =
                serde_json::from_str(&crate::support::text_of(&case.with_extension("json"))).unwrap();
            let results = recorded(&case.with_extension("json"), profile);
            // Where Node 20 has no recording, the results are those of two other versions.
            let is_borrowed = recording[format!("node{profile}")].is_null();
            if !(results.iter().all(is_listed) || is_borrowed && results.iter().any(is_listed)) {
                let missing: Vec<_> = results.iter().filter(|result| !is_listed(result)).collect();
                complaints.push(format!("{} on Node {profile} lacks {missing:?}", case.display()));
            }
            complaints.extend(failed_replays(case, &listing));
            let lacks_a_cause = |order: &&Value| order["kind"] != "usual" && order["causes"][0].is_null();
            let unexplained = listing.orders().iter().filter(lacks_a_cause);
            complaints.extend(unexplained.map(|order| format!("{} has no cause: {order}", case.display())));
        }
    }
    assert_none(&complaints);
}

#[test]
fn every_recorded_result_is_listed_and_tokens_replay() {
    check_cases(&cases("el"));
}

#[test]
#[cfg(feature = "javascript")]
fn every_recorded_result_of_javascript_is_listed_and_tokens_replay() {
    check_cases(&[cases("js"), cases("mjs")].concat());
}

#[test]
fn the_seeds_have_their_known_numbers_of_orders() {
    let extensions: &[&str] = if cfg!(feature = "javascript") { &["el", "js"] } else { &["el"] };
    for case in extensions.iter().flat_map(|extension| files_in("tests/cases/seeds", extension)) {
        for profile in PROFILES {
            let expected = match (stem_of(&case), profile) {
                ("timeout-races-immediate" | "immediate-races-timeout", _) => 2,
                ("immediate-against-read", "26") | ("microtasks-between-timers", "10") => 2,
                _ => 1,
            };
            let listing = Listing::of(&case, &["--node", profile]);
            let found = (listing.is_complete(), listing.orders().len());
            assert_eq!(found, (true, expected), "{} on Node {profile}", case.display());
        }
    }
}

fn racy_programs(count: u64) -> impl Iterator<Item = (String, &'static str)> {
    let programs = generator::seeds(count).map(racy::program);
    programs.zip(["26", "18", "22", "10", "20", "24"].into_iter().cycle())
}

#[test]
fn random_schedules_give_listed_results() {
    let mut complaints = Vec::new();
    for (text, profile) in racy_programs(60) {
        let scratch = Scratch::new(&text);
        let listing = Listing::of(&scratch.program, &["--node", profile]);
        let mut gaps = listing.0["gaps"].as_array().unwrap().iter().map(|gap| gap.as_str().unwrap());
        assert!(gaps.all(|gap| gap.contains("Node 10 has habits")), "on Node {profile}:\n{text}");
        complaints.extend((1..=6).find_map(|seed| {
            let outcome =
                run(&scratch.program, &["--virtual", "--node", profile, "--seed", &seed.to_string()]);
            (!listing.has(&outcome)).then(|| format!("{text}on Node {profile}, seed {seed}: {outcome:?}"))
        }));
    }
    assert_none(&complaints);
}

#[test]
fn tokens_of_generated_programs_replay() {
    for (text, profile) in racy_programs(60) {
        let scratch = Scratch::new(&text);
        let listing = Listing::of(&scratch.program, &["--node", profile]);
        assert_eq!(failed_replays(&scratch.program, &listing), [""; 0], "{text}");
        // This token is the sign that the search itself did not find the usual order.
        assert!(!listing.orders()[0]["schedule"].as_str().unwrap().ends_with("usual"), "{text}");
    }
}

#[test]
#[cfg(feature = "javascript")]
fn a_program_and_its_conversion_share_their_orders_and_tokens() {
    use std::collections::BTreeSet;

    for (text, profile) in racy_programs(30) {
        let scratch = Scratch::new(&text);
        let converted = Scratch::named("program.cjs", &crate::support::to_javascript(&scratch.program));
        let [listing, twin] =
            [&scratch, &converted].map(|one| Listing::of(&one.program, &["--node", profile]));
        assert_eq!(failed_replays(&converted.program, &listing), [""; 0], "{text}");
        assert_eq!(BTreeSet::from_iter(listing.outputs()), BTreeSet::from_iter(twin.outputs()), "{text}");
    }
}

#[test]
fn two_requests_race_only_if_the_pool_has_two_threads() {
    let text = "stat 'example.txt' { log 1 }\nstat 'example.txt' { log 2 }";
    for profile in PROFILES {
        let [one, two] =
            ["1", "2"].map(|size| Listing::of_text(text, &["--node", profile, "--threads", size]));
        assert!(one.is_complete() && two.is_complete());
        assert_eq!((one.outputs(), two.outputs()), (vec!["1\n2\n"], vec!["1\n2\n", "2\n1\n"]));
    }
}

/// One thread can hold a read up for any time while the others serve the rest, and each read takes
/// several trips, so even the last can come back first.
#[test]
fn six_reads_finish_in_every_order() {
    let listing = Listing::of_text("for i in 0..6 { read 'example.txt' { log i } }", &["--node", "24"]);
    assert!(listing.is_complete());
    let mut outputs = listing.outputs();
    outputs.sort_unstable();
    outputs.dedup();
    assert_eq!(outputs.len(), 720);
}

/// Half of them wait for a thread, so the last can end first only if the others make way in turn.
#[test]
fn eight_reads_finish_in_every_order() {
    let listing = Listing::of_text("for i in 0..8 { read 'example.txt' { log i } }", &["--node", "24"]);
    assert!(listing.is_complete());
    assert_eq!(listing.outputs().into_iter().collect::<HashSet<_>>().len(), 40_320);
}

#[test]
fn requests_are_proved_wherever_they_start() {
    let text = "timeout 5 { for i in 0..6 { read 'example.txt' { log i } } }";
    let listing = Listing::of_text(text, &["--node", "24"]);
    assert!(listing.is_complete());
    assert_eq!(listing.outputs().into_iter().collect::<HashSet<_>>().len(), 720);
}

/// The plain search would have to try all 20! orders.
#[test]
fn orders_that_leave_the_same_state_are_followed_once() {
    for (version, request) in [("24", "read"), ("26", "stat")] {
        let callback = "sum += i; left -= 1; if left == 0 { log sum }";
        let text = format!(
            "let left = 20; let sum = 0\nfor n in 0..20 {{ let i = n % 3; {request} 'example.txt' {{ {callback} }} }}"
        );
        let listing = Listing::of_text(&text, &["--node", version]);
        assert!(listing.is_complete());
        assert_eq!(listing.outputs(), ["19\n"]);
    }
}

/// Node 22 printed this. The immediate runs before the long timeout only if the second poll is cut short.
#[test]
fn housekeeping_can_cut_a_later_poll_short() {
    let text = "let refreshed = false
                immediate { log 'first'; busy 1; timeout 5 { log 'long' } }
                let short = timeout 0 {
                  log 'short'
                  let weak = immediate { log 'weak'; if !refreshed { refreshed = true; refresh short } }
                  unref weak
                }";
    let listing = Listing::of_text(text, &["--node", "22"]);
    assert!(listing.is_complete() && listing.outputs().contains(&"first\nshort\nweak\nshort\nweak\nlong\n"));
}
