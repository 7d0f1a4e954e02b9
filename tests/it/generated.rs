//! A program with one guaranteed order prints the same whatever host and schedule it gets.

use crate::generator;
use crate::support::{Scratch, assert_none, disagreement, run};

#[test]
fn every_host_and_schedule_agrees() {
    let variations: [&[&str]; 5] = [
        &[],
        &["--virtual", "--gc-stress"],
        &["--virtual", "--seed", "1"],
        &["--virtual", "--seed", "2"],
        &["--virtual", "--seed", "3"],
    ];
    let mut complaints = Vec::new();
    for (seed, profile) in generator::seeds(120).zip(["18", "20", "22", "26"].into_iter().cycle()) {
        let text = generator::program(seed);
        let scratch = Scratch::new(&text);
        let usual = run(&scratch.program, &["--virtual", "--node", profile]);
        assert!(usual.stdout.starts_with("start\n"), "program {seed} did not start: {usual:?}\n{text}");
        complaints.extend(variations.iter().find_map(|options| {
            let outcome = run(&scratch.program, &[options, &["--node", profile][..]].concat());
            let what = disagreement(&outcome, &usual)?;
            Some(format!("{} on Node {profile} with {options:?}: {what}", generator::keep(seed).display()))
        }));
    }
    assert_none(&complaints);
}
