//! The checks that CI asks for. One that is not met gives the words that end the report.

use super::text;
use crate::explore::{Order, Report};
use crate::limits::Count;

pub(super) fn one_order(reports: &[Report]) -> Result<(), String> {
    let mut orders = reports.iter().flat_map(|report| &report.orders);
    let first = orders.next();
    if orders.any(|order| Some(&order.outcome) != first.map(|first| &first.outcome)) {
        return Err("`--expect-one` fails: there is more than one order.\n".to_owned());
    }
    if let Some(crash) = first.filter(|order| order.outcome.error.is_some()) {
        return Err(format!("`--expect-one` fails: the program ends in an error.\n{}", text::failure(crash)));
    }
    proved(reports, Report::is_complete, "--expect-one")
}

pub(super) fn every_order_passes(reports: &[Report]) -> Result<(), String> {
    for report in reports.iter().rev() {
        let failing: Vec<&Order> = report.orders.iter().filter(|order| order.outcome.fails()).collect();
        let Some(likeliest) = failing.first() else { continue };
        let [failing, all] = [failing.len(), report.orders.len()].map(|count| Count(count as u64));
        return Err(format!(
            "`--expect-pass` fails on Node {}, in {failing} of {all} orders. The likeliest:\n{}",
            report.profile,
            text::failure(likeliest)
        ));
    }
    proved(reports, Report::has_every_order, "--expect-pass")
}

fn proved(reports: &[Report], is_proof: fn(&Report) -> bool, flag: &str) -> Result<(), String> {
    match reports.iter().all(|report| is_proof(report) && report.has_run()) {
        true => Ok(()),
        false => Err(format!("`{flag}` fails: an incomplete search proves nothing.\n")),
    }
}
