//! Building a string takes linear time. Copying counts as steps, so the step limit measures it.

use evloop::{Limits, Outcome, Runtime};

const ROUNDS: u64 = 50_000;

fn build(round: &str) -> Outcome {
    let mut limits = Limits::default();
    limits.steps = 5 * ROUNDS;
    let text = format!("let s = ''\nfor i in 0..{ROUNDS} {{ {round} }}\nlog s");
    Runtime::new().simulated().limits(limits).run("build.el", &text).unwrap()
}

#[test]
fn a_string_grows_at_either_end_in_linear_time() {
    type Sides = fn(u64) -> (String, String);
    let cases: [(&str, Sides); 6] = [
        ("s = s + 'line ' + i", |i| (String::new(), format!("line {i}"))),
        ("s = 'line ' + i + s", |i| (format!("line {i}"), String::new())),
        ("s = i + s", |i| (i.to_string(), String::new())),
        ("s = '<é' + s + '😀>'", |_| ("<é".to_owned(), "😀>".to_owned())),
        ("s = '(' + (s + i)", |i| ("(".to_owned(), i.to_string())),
        ("if i % 2 == 0 { s = i + s } else { s += i }", |i| match i % 2 {
            0 => (i.to_string(), String::new()),
            _ => (String::new(), i.to_string()),
        }),
    ];
    for (round, sides) in cases {
        let front = (0..ROUNDS).rev().map(|i| sides(i).0);
        let wanted: String = front.chain((0..ROUNDS).map(|i| sides(i).1)).collect();
        let outcome = build(round);
        assert!(outcome.stdout == wanted + "\n", "{round}: {}", outcome.stderr);
    }
}

#[test]
fn copying_the_whole_string_each_time_reaches_the_same_limit() {
    assert!(build("let other = 'a' + s; s = 'line ' + s").stderr.contains("--max-steps"));
}
