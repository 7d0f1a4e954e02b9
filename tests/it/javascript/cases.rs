//! Each `NAME.js` and `NAME.mjs` in `tests/cases` prints what real Node printed for it.

use std::path::PathBuf;

use serde_json::Value;

use super::programs_in;
use crate::cases::{GUARANTEED, PROFILES, complaint, is_among, recorded};
use crate::explore::Listing;
use crate::support::{Scratch, assert_none, project_path, run, run_in_sandbox, stem_of, text_of};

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

/// The cases in `tests/cases/api` have one result on each version.
#[test]
fn calls_behave_as_in_node_on_both_hosts() {
    let has_ipv6 = std::net::TcpListener::bind("[::1]:0").is_ok();
    let mut complaints = Vec::new();
    for case in programs_in("tests/cases/api") {
        let runs_for_real = has_ipv6 || !stem_of(&case).starts_with("listen");
        for profile in &PROFILES[1..] {
            complaints.extend(complaint(&case, profile, &["--virtual"]));
            complaints.extend(runs_for_real.then(|| complaint(&case, profile, &[])).flatten());
        }
    }
    assert_none(&complaints);
}

/// In `tests/cases/modules`. It counts turns on an idle pool, which a busy machine or a search would upset.
const TIMED: &str = "folders-round-trips";
/// Their results are races, so a run may give one that was not recorded.
const RACY: &[&str] = &["file-stream-copy", "file-stream-missing", "folders-write-races-mkdir"];

#[test]
fn modules_behave_as_in_node_on_both_hosts() {
    let mut complaints = Vec::new();
    for case in programs_in("tests/cases/modules") {
        let runs_for_real = stem_of(&case) != TIMED && !RACY.contains(&stem_of(&case));
        for profile in &PROFILES[1..] {
            complaints.extend(complaint(&case, profile, &["--virtual"]));
            complaints.extend(runs_for_real.then(|| complaint(&case, profile, &[])).flatten());
        }
    }
    assert_none(&complaints);
}

#[test]
fn explore_lists_every_recorded_order_of_the_modules() {
    let mut complaints = Vec::new();
    for case in programs_in("tests/cases/modules").iter().filter(|case| stem_of(case) != TIMED) {
        for profile in &PROFILES[1..] {
            let listing = Listing::of(case, &["--node", profile]);
            let results = recorded(&case.with_extension("json"), profile);
            let outputs = results.iter().map(|result| result["stdout"].as_str().unwrap());
            let missing = outputs.filter(|output| !listing.outputs().contains(output));
            complaints.extend(
                missing.map(|output| format!("{} on Node {profile} lacks {output:?}", stem_of(case))),
            );
        }
    }
    assert_none(&complaints);
}

#[test]
fn removing_a_folder_follows_no_link_and_a_simulated_run_leaves_it() {
    let scratch = Scratch::named(
        "a.js",
        "const fs = require('fs');
         process.on('exit', () => console.log(fs.readdirSync(`${__dirname}/kept`), fs.existsSync(`${__dirname}/new`)));
         fs.renameSync(`${__dirname}/old`, `${__dirname}/new`);
         console.log(fs.readFileSync(`${__dirname}/new/link/file`, 'utf8'));
         fs.rm(`${__dirname}/new`, { recursive: true }, console.log);",
    );
    let folder = scratch.program.parent().unwrap();
    ["old", "kept"].iter().for_each(|name| std::fs::create_dir(folder.join(name)).unwrap());
    std::fs::write(folder.join("kept/file"), "text").unwrap();
    std::os::unix::fs::symlink("../kept", folder.join("old/link")).unwrap();
    for (options, stays) in [(&["--virtual"][..], true), (&[], false)] {
        assert_eq!(run(&scratch.program, options).stdout, "text\nnull\n[ 'file' ] false\n");
        assert_eq!(folder.join("old/link").exists(), stays);
    }
}

#[test]
fn await_and_the_built_ins_follow_node_10_on_its_profile() {
    for name in ["async1-async2", "await-costs-on-each-version", "names-of-built-ins"] {
        let case = project_path(&format!("tests/cases/api/{name}.js"));
        let outcome = run_in_sandbox(&case, &["--virtual", "--node", "10"]);
        assert!(is_among(&outcome, &recorded(&case.with_extension("json"), "10")), "{name}: {outcome:?}");
        assert_eq!(outcome.stderr, "");
    }
}

/// If each call moved every item, this would take far longer than the deadline.
#[test]
fn the_front_of_an_array_or_a_string_changes_in_constant_time() {
    let scratch = Scratch::named(
        "a.js",
        "const list = [];
         let text = '';
         for (let i = 0; i < 2e6; i++) list.unshift(i);
         for (let i = 0; i < 1e6; i++) list.push(list.shift());
         for (let i = 0; i < 1e6; i++) list.splice(0, 1);
         console.log(list[0], list.length);
         while (list.length > 0) text = list.shift() % 10 + text;
         for (let i = 0; i < 1e6; i++) text += '.';
         console.log(text.length, text.slice(0, 3));",
    );
    assert_eq!(run(&scratch.program, &[]).stdout, "1999999 1000000\n2000000 012\n");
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
