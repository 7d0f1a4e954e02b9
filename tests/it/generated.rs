//! A program with one guaranteed order prints the same whatever host and schedule it gets.

use crate::generator::{self, Project};
use crate::support::{assert_none, disagreement};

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
        let project = Project::new(seed);
        let usual = project.run(&["--virtual", "--node", profile]);
        assert!(usual.stdout.contains("start\n"), "{} did not start: {usual:?}", project.keep().display());
        complaints.extend(variations.iter().find_map(|options| {
            let outcome = project.run(&[options, &["--node", profile][..]].concat());
            let what = disagreement(&outcome, &usual)?;
            Some(format!("{} on Node {profile} with {options:?}: {what}", project.keep().display()))
        }));
    }
    assert_none(&complaints);
}
