//! Lines that differ between two runs of one schedule, as a port or a date does. They do not make an order.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::explore::Outcome;

/// Of a program that has more, the first are enough to show that its output is no order.
const MOST_PATTERNS: usize = 200;

/// For each such line, how it starts and how it ends.
#[derive(Default)]
pub(super) struct Varying(Vec<(String, String)>);

impl Varying {
    pub fn between(one: &Outcome, other: &Outcome) -> Self {
        let [one, other] = [one, other].map(|outcome| outcome.stdout() + &outcome.stderr());
        let [one, other] = [&one, &other].map(|text| text.lines().map(without_pid).collect::<Vec<_>>());
        // A line that has only moved is part of an order.
        let pairs = one.iter().zip(&other).filter(|(own, theirs)| own != theirs).take(MOST_PATTERNS);
        let changed = pairs.filter(|(own, _)| one.len() == other.len() && !other.contains(own));
        Self(changed.map(|(own, theirs)| shared_ends(own, theirs)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same for all forms of a line.
    pub fn normal(&self, line: &str) -> String {
        let line = without_pid(line);
        let fits = |(start, end): &&(String, String)| {
            let middle = line.strip_prefix(&**start).and_then(|rest| rest.strip_suffix(&**end));
            // With nothing else to know it by, only a line that has a digit can be that one.
            middle.is_some_and(|middle| {
                start.len() + end.len() > 0 || middle.contains(|it: char| it.is_ascii_digit())
            })
        };
        self.0.iter().find(fits).map_or_else(|| line.to_string(), |(start, end)| format!("{start}…{end}"))
    }
}

fn without_pid(line: &str) -> Cow<'_, str> {
    static PID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\(node:\d+\)").expect("the pattern is valid"));
    PID.replace(line, "(node)")
}

/// In whole words, since two ports may start with the same digit.
fn shared_ends(one: &str, other: &str) -> (String, String) {
    let is_between_words = |it: char| !it.is_alphanumeric();
    let same = |(own, theirs): &(char, char)| own == theirs;
    let start: String = one.chars().zip(other.chars()).take_while(same).map(|(it, _)| it).collect();
    let start = start.trim_end_matches(|it| !is_between_words(it));
    let [one, other] = [one, other].map(|line| &line[start.len()..]);
    let length: usize =
        one.chars().rev().zip(other.chars().rev()).take_while(same).map(|it| it.0.len_utf8()).sum();
    (start.to_owned(), one[one.len() - length..].trim_start_matches(|it| !is_between_words(it)).to_owned())
}

#[test]
fn a_port_makes_no_order_and_a_result_does() {
    let printing = |text: &str| {
        let mut outcome = Outcome::default();
        outcome.transcript.push(crate::event_loop::process::Stream::Stdout, text);
        outcome
    };
    let varying = Varying::between(
        &printing("on :41871, é\na\nb\ntotal 1\n"),
        &printing("on :40001, é\nb\na\ntotal 1\n"),
    );
    assert_eq!(varying.normal("on :5, é"), varying.normal("on :39999, é"));
    assert_ne!(varying.normal("total 1"), varying.normal("total 2"));
    assert_ne!(varying.normal("a"), varying.normal("b"));
}
