//! The two engines check each other: the model's trace and that of real Node must tell the same story.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::{cases_in, check_on_versions, json_of, list, on_node, stdout_of};
use crate::support::{stem_of, text_of};

const SETS: [&str; 5] = ["seeds", "rules", "field", "api", "modules"];

/// Node 26 gives a `queueMicrotask` a resource only while `async_hooks` has a hook, and steering has one. That
/// changes the store which outlives a job that throws.
fn is_changed_by_a_hook(case: &Path, version: &str) -> bool {
    (stem_of(case), version) == ("als-after-a-job-throws", "26")
}

fn place_of(step: &Value) -> (&str, Option<u64>) {
    (step["phase"].as_str().unwrap(), step["at"]["line"].as_u64())
}

fn name_of(step: &Value) -> &str {
    step["callback"].as_str().unwrap()
}

/// Each line of the output, with its step.
fn printed(trace: &Value) -> Vec<(&str, &Value)> {
    let lines = |step| list_of_lines(step).map(move |line| (line, step));
    list(&trace["steps"]).iter().flat_map(lines).collect()
}

fn list_of_lines(step: &Value) -> std::str::Lines<'_> {
    step["stdout"].as_str().unwrap().lines()
}

/// The first of the user's callbacks in `one` that has no step at its phase and line in `other`.
fn lacking<'a>(one: &'a Value, other: &Value) -> Option<&'a Value> {
    let places: BTreeSet<_> = list(&other["steps"]).iter().map(place_of).collect();
    let is_the_users =
        |step: &&Value| ["` callback", " after `", "` listener"].iter().any(|it| name_of(step).contains(it));
    list(&one["steps"])
        .iter()
        .filter(is_the_users)
        .find(|step| !step["at"].is_null() && !places.contains(&place_of(step)))
}

fn disagreement(real: &Value, model: &Value) -> Option<String> {
    let differs = |((line, own), (their_line, theirs)): &((&str, &Value), (&str, &Value))| {
        // Where a pipe prints, no callback of the user's runs, and each engine names a line that has led there.
        let has_a_line = !name_of(own).starts_with("the work of");
        line != their_line
            || own["phase"] != theirs["phase"]
            || (has_a_line && place_of(own) != place_of(theirs))
    };
    let different = printed(real).into_iter().zip(printed(model)).find(differs);
    (different.map(|((_, own), (_, theirs))| format!("real Node has {own}, and the model {theirs}")))
        .or_else(|| (stdout_of(real) != stdout_of(model)).then(|| "one output is longer".to_owned()))
        .or_else(|| lacking(real, model).map(|step| format!("the model lacks {step}")))
        .or_else(|| lacking(model, real).map(|step| format!("real Node lacks {step}")))
        .or_else(|| (real["exit"] != model["exit"]).then(|| "the exit codes differ".to_owned()))
}

/// The model's trace of the order that prints `stdout`.
fn model_of(case: &Path, version: &str, stdout: &str) -> Option<Value> {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, stdout).unwrap();
    let words =
        ["explore", "--node", version, "--json", "--time-limit", "100", "--match", log.path().to_str()?];
    let report = json_of(&on_node(version, case, &words));
    let token = list(&report["orders"]).first()?["schedule"].as_str()?;
    Some(json_of(&on_node(version, case, &["explain", "--json", "--schedule", token])))
}

fn complaint_about(case: &Path, version: &str) -> Option<String> {
    let real = json_of(&on_node(version, case, &["explain", "--real", "--json"]));
    let usual = json_of(&on_node(version, case, &["explain", "--node", version, "--json"]));
    disagreement(&real, &usual).filter(|_| !is_changed_by_a_hook(case, version))?;
    let model = model_of(case, version, &stdout_of(&real));
    model.map_or(Some(format!("the model cannot print {}", stdout_of(&real))), |it| disagreement(&real, &it))
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_both_engines_give_each_callback_the_same_phase_line_and_output() {
    let cases = cases_in(&SETS);
    check_on_versions([&cases, &cases], &|case, version| {
        // In about one run of 40, a task of V8's collector makes the drain that a throw has skipped, a phase early.
        let tries = if text_of(case).contains("uncaughtException") { 4 } else { 1 };
        (0..tries).try_fold(String::new(), |_, _| complaint_about(case, version))
    });
}
