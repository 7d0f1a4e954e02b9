//! Programs that only real Node can run are explained, and their recorded orders are found.

use super::{cases_in, check_all, json_of, list, on_node, stdout_of};
use crate::cases::recorded;

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_each_recorded_order_is_listed_and_its_token_explains_it() {
    let cases = cases_in(&["beyond"]);
    assert!(cases.len() >= 24);
    check_all(&cases, |case, version| {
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
