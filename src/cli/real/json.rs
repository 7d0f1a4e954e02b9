//! A sample of orders, as JSON. It has the keys of a search's report.

use serde_json::{Value, json};

use super::text;
use crate::hunt::{Order, Sample};

pub(super) fn of(sample: &Sample) -> String {
    let whole = json!({
        "complete": false,
        "real": true,
        "node": sample.node,
        "gaps": text::gaps(sample),
        "max_stall_ms": sample.longest_delay.as_millis() as u64,
        "schedules": sample.runs,
        "orders": sample.orders.iter().map(order).collect::<Value>(),
    });
    format!("{whole:#}\n")
}

fn order(order: &Order) -> Value {
    json!({
        "stdout": order.outcome.stdout(),
        "stderr": order.outcome.stderr(),
        "error": order.outcome.error.as_ref().map(|error| &error.summary),
        "exit": order.ending.is_none().then_some(order.outcome.exit),
        "ending": order.ending,
        "stall_ms": order.delays.iter().map(|delay| delay.ms.ceil() as u64).max().unwrap_or(0),
        "schedule": order.plan.to_string(),
        "kind": if order.delays.is_empty() { "calm" } else { "stall" },
        "causes": text::causes(order),
    })
}
