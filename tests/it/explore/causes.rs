//! An order's causes are true of it, and tell it from every other.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde_json::Value;

use super::Listing;
use crate::generator::{self, racy};
use crate::support::{Scratch, assert_none, evloop, folder_of, outcome_of, text_of};

/// Up to this many orders, each is compared with each other.
const MOST_COMPARED: usize = 200;

fn causes_of(order: &Value) -> BTreeSet<&str> {
    order["causes"].as_array().unwrap().iter().map(|cause| cause.as_str().unwrap()).collect()
}

/// Every listing of every test comes here, and so do those of all the recorded cases.
pub(super) fn assert_distinct(listing: &Listing, program: &Path) {
    // The orders of several versions have nothing to do with each other.
    if listing.0.get("versions").is_some() {
        return;
    }
    let unusual = listing.orders().iter().filter(|order| order["kind"] != "usual");
    let all: Vec<_> = unusual.map(causes_of).collect();
    let mut seen = HashSet::new();
    for causes in &all {
        let is_within_another =
            all.len() <= MOST_COMPARED && all.iter().filter(|other| causes.is_subset(other)).count() > 1;
        assert!(
            !causes.is_empty() && seen.insert(causes) && !is_within_another,
            "{causes:?} on Node {}:\n{}",
            listing.0["node"],
            text_of(program)
        );
    }
}

/// The line and the turn of each callback of the loop, in the replay of an order.
struct Replay(Vec<(u64, u64)>);

impl Replay {
    fn of(program: &Path, order: &Value) -> Self {
        let mut command = evloop();
        command.args(["explain", "--json", "--schedule", order["schedule"].as_str().unwrap()]).arg(program);
        let trace: Value =
            serde_json::from_str(&outcome_of(command.current_dir(folder_of(program))).stdout).unwrap();
        let steps = trace["steps"].as_array().unwrap().iter();
        let of_loop =
            steps.filter(|step| ["timer", "pool", "immediate"].iter().any(|queue| step["queue"] == *queue));
        Self(
            of_loop
                .map(|step| (step["at"]["line"].as_u64().unwrap(), step["turn"].as_u64().unwrap()))
                .collect(),
        )
    }

    /// For each callback that the words name, its place in the replay, or `usize::MAX`.
    fn places(&self, words: &str) -> Vec<usize> {
        let name = regex_lite::Regex::new(r"(?:run (\d+) of )?the \w+ at line (\d+)").unwrap();
        let place = |found: regex_lite::Captures| {
            let run: usize = found.get(1).map_or(1, |run| run.as_str().parse().unwrap());
            let runs = (0..self.0.len()).filter(|&place| self.0[place].0.to_string() == found[2]);
            runs.into_iter().nth(run - 1).unwrap_or(usize::MAX)
        };
        name.captures_iter(words).map(place).collect()
    }

    /// `None` for a cause that a trace cannot judge.
    fn judge(&self, cause: &str) -> Option<bool> {
        let places = self.places(cause);
        Some(if cause.ends_with("come in that order") {
            places.is_sorted_by(|one, next| one < next)
        } else if cause.ends_with("in time for the first poll") {
            self.0.get(places[0]).is_some_and(|&(_, turn)| turn == 1) != cause.contains(" not back ")
        } else if cause.contains(" gets to the file ") {
            return None;
        } else if cause.contains(" gets to ") {
            (places[0] == usize::MAX) == cause.contains(" never ")
        } else {
            let (earlier, later) = cause.split_once(" before ")?;
            self.places(earlier).iter().max() < self.places(later).iter().min()
        })
    }
}

#[test]
fn causes_hold_of_the_replay_of_their_own_order_and_of_no_other() {
    let every_queue =
        "timeout 0 { log 1 }\nimmediate { log 2 }\nread 'example.txt' { log 3 }\nstat '.' { log 4 }";
    // A refreshed timer would be a second call on its line.
    let generated = generator::seeds(30).map(racy::program).filter(|text| !text.contains("refresh"));
    let (mut complaints, mut judged) = (Vec::new(), 0);
    for text in generated.chain([every_queue.to_owned()]) {
        let scratch = Scratch::new(&text);
        let listing = Listing::of(&scratch.program, &["--node", "24"]);
        let orders = &listing.orders()[..listing.orders().len().min(12)];
        let replays: Vec<Replay> = orders.iter().map(|order| Replay::of(&scratch.program, order)).collect();
        for (own, order) in orders.iter().enumerate().skip(1) {
            for (other, replay) in replays.iter().enumerate() {
                let holds = |cause: &&str| {
                    let verdict = replay.judge(cause).inspect(|_| judged += 1);
                    verdict.unwrap_or_else(|| causes_of(&orders[other]).contains(cause))
                };
                if causes_of(order).iter().all(holds) != (own == other) {
                    complaints.push(format!("{text}\n{order}\nagainst {}", orders[other]));
                }
            }
        }
    }
    assert_none(&complaints);
    assert!(judged > 100, "{judged}");
}

#[test]
fn calls_on_one_line_are_told_apart_by_number() {
    let listing = Listing::of_text("for i in 1..6 { stat '.' { log i } }", &["--node", "24"]);
    assert_eq!(listing.orders().len(), 96);
    let fits = |causes: &BTreeSet<&str>, stdout: &str| {
        causes.iter().all(|cause| {
            let calls = cause.split(' ').filter(|word| word.len() >= 3 && word.starts_with(char::is_numeric));
            let places: Vec<usize> = calls.map(|call| stdout.find(&call[..1]).unwrap()).collect();
            match cause.split_once(" before ") {
                Some((earlier, _)) => {
                    let (earlier, later) = places.split_at(earlier.matches(" stat ").count());
                    earlier.iter().max() < later.iter().min()
                }
                None => places.is_sorted(),
            }
        })
    };
    for (order, own) in listing.orders().iter().zip(listing.outputs()).skip(1) {
        let fitting: Vec<&str> =
            listing.outputs().into_iter().filter(|stdout| fits(&causes_of(order), stdout)).collect();
        assert_eq!(fitting, [own], "{order}");
    }
}

#[test]
fn orders_with_the_same_callbacks_are_told_apart_by_what_those_are_given() {
    let text = "write 'a.txt', 'one' { }\nwrite 'a.txt', 'three' { }\nread 'a.txt' as text { log text } catch { log 'none' }";
    let listing = Listing::of_text(text, &["--node", "24"]);
    for (output, cause) in
        [("thr\n", "the read at line 3 gets \"thr\""), ("none\n", "the read at line 3 fails with ENOENT")]
    {
        let order = listing.orders().iter().find(|order| order["stdout"] == output).unwrap();
        assert!(causes_of(order).contains(cause), "{order}");
    }
}

#[test]
fn causes_stay_short_among_many_long_orders() {
    let text = "let turns = 0
        fn again() { immediate { turns += 1; if turns < 400 { again() } } }
        again()
        stat '.' { log turns }";
    let listing = Listing::of_text(text, &[]);
    assert_eq!(listing.orders().len(), 401);
    let longest = listing.orders().iter().max_by_key(|order| order["causes"].to_string().len()).unwrap();
    assert!(longest["causes"].to_string().len() < 200, "{longest}");
}
