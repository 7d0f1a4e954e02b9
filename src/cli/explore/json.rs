//! The report of a search, as JSON.

use serde_json::{Value, json};

use crate::explore::{Need, Order, Report};

/// With several reports, the orders are those of any version, and `versions` has each report.
pub(super) fn of(reports: &[Report]) -> String {
    let whole = match reports {
        [report] => one(report),
        _ => {
            let mut seen = rustc_hash::FxHashSet::default();
            let orders = reports.iter().rev().flat_map(|report| &report.orders);
            json!({
                "complete": reports.iter().all(Report::is_complete),
                "orders": orders.filter(|order| seen.insert(&order.outcome)).map(order).collect::<Value>(),
                "versions": reports.iter().map(one).collect::<Value>(),
            })
        }
    };
    format!("{whole:#}\n")
}

fn one(report: &Report) -> Value {
    json!({
        "complete": report.is_complete(),
        "node": report.profile as u8,
        "gaps": report.gaps.iter().map(ToString::to_string).collect::<Value>(),
        "max_stall_ms": report.longest_stall_ms,
        "schedules": report.schedules,
        "orders": report.orders.iter().map(order).collect::<Value>(),
    })
}

fn order(order: &Order) -> Value {
    let kind = match order.need {
        Need::Usual => "usual",
        Need::Nothing => "race",
        Need::FasterMachine => "faster-machine",
        Need::Stall => "stall",
    };
    json!({
        "stdout": order.outcome.stdout(),
        "stderr": order.outcome.stderr(),
        "error": order.outcome.error.as_ref().map(|error| &error.summary),
        "exit": order.outcome.exit,
        "stall_ms": order.stall_ms,
        "schedule": order.token.to_string(),
        "kind": kind,
        "causes": order.causes,
    })
}
