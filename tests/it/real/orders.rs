//! The orders that real Node is seen to take: each recorded one is found, and tracing changes none.

use std::path::PathBuf;

use super::{Complaint, cases_in, check_on_versions, json_of, list, on_node, stdout_of};
use crate::against_node::with_node_on_the_path;
use crate::cases::recorded;
use crate::support::{evloop, outcome_of, sandbox_for};

/// These checks take many runs, so the versions share the cases out unless `EVLOOP_EVERY_NODE` is set.
fn check_all(cases: &[PathBuf], complaint: Complaint) {
    let step = if std::env::var_os("EVLOOP_EVERY_NODE").is_some() { 1 } else { 2 };
    let [first, second] =
        [0, step - 1].map(|skipped| cases.iter().skip(skipped).step_by(step).cloned().collect::<Vec<_>>());
    check_on_versions([&first, &second], complaint);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_each_recorded_order_is_listed_and_its_token_explains_it() {
    let cases = cases_in(&["beyond"]);
    assert!(cases.len() >= 24);
    check_all(&cases, &|case, version| {
        // The search ends by itself long before that.
        let report =
            json_of(&on_node(version, case, &["explore", "--real", "--json", "--time-limit", "100"]));
        assert_eq!(report["complete"], false);
        let orders = list(&report["orders"]);
        let is_listed = |result: &&serde_json::Value| {
            orders
                .iter()
                .any(|order| (&order["stdout"], &order["exit"]) == (&result["stdout"], &result["exit"]))
        };
        if let Some(missing) =
            recorded(&case.with_extension("json"), version).iter().find(|it| !is_listed(it))
        {
            return Some(format!("{missing} is not in {report:#}"));
        }
        orders.iter().find_map(|order| {
            let token = order["schedule"].as_str().unwrap();
            let trace =
                json_of(&on_node(version, case, &["explain", "--real", "--json", "--schedule", token]));
            let has_no_line = |step: &&serde_json::Value| {
                step["stdout"] != "" && step["queue"] != "main" && step["at"].is_null()
            };
            let is_explained = stdout_of(&trace) == order["stdout"]
                && !list(&trace["steps"]).iter().any(|it| has_no_line(&it));
            (!is_explained || list(&order["causes"]).is_empty())
                .then(|| format!("{order:#} is explained as {trace}"))
        })
    });
}

/// The seed makes timers and requests late, so that the output tells of the clock and of each choice's name.
#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_tracing_changes_no_order() {
    check_all(&cases_in(&["seeds", "field", "beyond"]), &|case, version| {
        let steered = |token: &str| {
            let (sandbox, mut command) = (sandbox_for(case), evloop());
            command.args(["steer", "--schedule", token, "--", "node"]).arg(case.file_name().unwrap());
            outcome_of(with_node_on_the_path(command.current_dir(&sandbox), version)).stdout
        };
        let traced = |token: &str| {
            stdout_of(&json_of(&on_node(
                version,
                case,
                &["explain", "--real", "--json", "--schedule", token],
            )))
        };
        let differs = |token: &&str| traced(token) != steered(token);
        ["s2", "s1-r2"].into_iter().find(differs).map(|token| format!("{token} gives another output"))
    });
}
