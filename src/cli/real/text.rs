//! A sample of orders, for people. Nothing here may read as a proof.

use crate::cli::explore::{MOST_ORDERS_SHOWN, aside, lines};
use crate::cli::hunt::words;
use crate::hunt::{Order, Sample};
use crate::limits::Count;
use crate::source::diagnostic::harmless;

pub(super) fn describe(sample: &Sample, show_all: bool) -> String {
    let (orders, node) = (&sample.orders, sample.node);
    let count = if orders.len() == 1 { "One order".to_owned() } else { format!("{} orders", orders.len()) };
    let mut text = format!("{count} seen on real Node {node}, in {}.\n", effort(sample));
    text.extend(gaps(sample).iter().map(|gap| format!("{gap}\n")));
    let shown = if show_all { orders.len() } else { MOST_ORDERS_SHOWN };
    for (order, number) in orders.iter().take(shown).zip(1..) {
        text += &format!("\n{number}. {}", entry(order, orders.first().filter(|_| number > 1), show_all));
    }
    if orders.len() > shown {
        text += &format!("\n{} more are listed by `--all` and `--json`.\n", orders.len() - shown);
    }
    text + "\n`evloop explain --real` shows the steps of an order with its `--schedule`.\n"
}

pub(super) fn describe_match(sample: &Sample) -> String {
    match sample.orders.first() {
        Some(order) => format!("Real Node {} prints that: {}", sample.node, entry(order, None, false)),
        None => format!(
            "No schedule that prints that was found in {}.\n{}\n",
            effort(sample),
            gaps(sample).join("\n")
        ),
    }
}

/// Paragraphs on whether `second` can come first.
pub(super) fn reversal(sample: &Sample, second: &str) -> Vec<String> {
    let Some(order) = sample.orders.first() else {
        let gaps = gaps(sample).join(" ");
        return vec![format!("No schedule was found that turns them round, in {}. {gaps}", effort(sample))];
    };
    let (node, when) = (sample.node, causes(order).join(", and "));
    vec![
        format!("They can change places: Node {node} prints {second} first when {when}. To see it:"),
        format!("  --real --schedule {}", order.plan),
    ]
}

fn effort(sample: &Sample) -> String {
    match sample.runs {
        1 => "one run".to_owned(),
        runs => format!(
            "{} runs with delays of up to {} ms",
            Count(runs.into()),
            sample.longest_delay.as_millis()
        ),
    }
}

/// Each is a sentence.
pub(super) fn gaps(sample: &Sample) -> Vec<String> {
    let cut = match (sample.is_endless, sample.was_cut_short) {
        (true, _) => Some("The first run did not come to an end, so no other schedule was tried."),
        (_, true) => Some("The search ended with more to try, and `--time-limit` gives it more time."),
        _ => None,
    };
    let varies = sample
        .varies
        .then_some("Text that changes from run to run, such as a port or a date, was not compared.");
    let doubt = sample
        .doubt
        .as_ref()
        .map(|it| format!("A token may not repeat exactly, since evloop does not time: {it}."));
    let own =
        ["This is a sample, and no proof: Node may print other orders."].into_iter().chain(cut).chain(varies);
    own.map(str::to_owned).chain(doubt).collect()
}

pub(super) fn causes(order: &Order) -> Vec<String> {
    let calm = order.delays.is_empty().then(|| "every step is quick".to_owned());
    let seed = order.plan.seed.map(|seed| format!("`Math.random` has the seed {seed}"));
    order.delays.iter().map(words::delay).chain(calm).chain(seed).collect()
}

fn entry(order: &Order, beside: Option<&Order>, show_all: bool) -> String {
    let words = ["when"].into_iter().chain(std::iter::repeat("and"));
    let causes: String =
        words.zip(causes(order)).map(|(word, cause)| format!("   {word} {cause}\n")).collect();
    let output = lines(&order.outcome, beside.map(|other| &other.outcome), show_all);
    let ending = order.ending.as_ref().map(|words| aside(harmless(words))).unwrap_or_default();
    format!("--schedule {}\n{causes}{output}{ending}", order.plan)
}
