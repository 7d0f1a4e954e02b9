//! Each `NAME.js` and `NAME.mjs` in `tests/cases` prints what real Node printed for it.

use std::path::PathBuf;

use serde_json::Value;

use super::programs_in;
use crate::cases::{GUARANTEED, PROFILES, complaint, is_among, recorded};
use crate::support::{assert_none, run_in_sandbox, stem_of, text_of};

const GUARANTEED_WITHOUT_A_TWIN: &[&str] = &[
    "awaited-once-misses-event",
    "resolving-with-a-promise",
    "module-promises-before-ticks",
    "lifecycle-esm-unsettled-await",
    "ticks-esm-main",
];

fn cases() -> Vec<PathBuf> {
    ["seeds", "rules", "field"].iter().flat_map(|set| programs_in(&format!("tests/cases/{set}"))).collect()
}

/// The result that has three quarters of the plain runs.
fn usual(results: &Value) -> Option<Value> {
    let runs = |result: &Value| result["plain"].as_u64().unwrap();
    let total: u64 = results.as_array()?.iter().map(runs).sum();
    results.as_array()?.iter().find(|result| 4 * runs(result) >= 3 * total).cloned()
}

#[test]
fn the_simulated_host_prints_a_recorded_result_and_nearly_always_the_usual_one() {
    let mut complaints = Vec::new();
    for profile in &PROFILES[1..] {
        let (mut with_usual, mut unusual) = (0, Vec::new());
        for case in cases() {
            let recording = case.with_extension("json");
            let outcome = run_in_sandbox(&case, &["--virtual", "--node", profile]);
            if !is_among(&outcome, &recorded(&recording, profile)) {
                complaints.push(format!("{} on Node {profile}: {outcome:?}", stem_of(&case)));
            }
            let by_version: Value = serde_json::from_str(&text_of(&recording)).unwrap();
            if let Some(usual) = usual(&by_version[format!("node{profile}")]) {
                with_usual += 1;
                unusual.extend((!is_among(&outcome, &[usual])).then(|| stem_of(&case).to_owned()));
            }
        }
        let tally = format!("Node {profile}: of {with_usual} usual results, these are missed: {unusual:?}");
        println!("{tally}");
        complaints.extend((unusual.len() * 20 > with_usual).then_some(tally));
    }
    assert_none(&complaints);
}

/// `EVLOOP_RUNS` sets how often each case runs. The profiles take turns.
#[test]
fn the_real_host_prints_the_guaranteed_order() {
    let runs = std::env::var("EVLOOP_RUNS").map_or(3, |runs| runs.parse().unwrap());
    let cases = cases();
    let mut complaints = Vec::new();
    for name in GUARANTEED.iter().chain(GUARANTEED_WITHOUT_A_TWIN) {
        let case = cases.iter().find(|case| stem_of(case) == *name).expect(name);
        let mut profiles = ["26", "22", "18"].into_iter().cycle().take(runs);
        complaints.extend(profiles.find_map(|profile| complaint(case, profile, &[])));
    }
    assert_none(&complaints);
}
