//! The tokens that a released `steer` and `hunt` wrote still mean the same. See `tests/released`.

use serde::Deserialize;

use super::steer;
use crate::against_node::node;
use crate::released::fixture;
use crate::support::{assert_none, folder_of, outcome_of, project_path};

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_token_of_each_letter_gives_the_same_run() {
    #[derive(Deserialize)]
    struct Replay {
        node: String,
        arguments: Vec<String>,
        token: String,
        stdout: String,
    }
    let mut complaints = Vec::new();
    for Replay { node: version, arguments, token, stdout } in fixture::<Vec<Replay>>("steered-tokens.json") {
        let mut command = steer(&["--schedule", &token]);
        let outcome = outcome_of(
            command.arg(node(&version)).args(&arguments).current_dir(project_path("tests/released/programs")),
        );
        // A worker had a clock of its own, which jumped as it met the main thread's. Only its order must stay.
        let kept = |text: &str| {
            text.replace(|letter: char| arguments.contains(&"worker".into()) && letter.is_ascii_digit(), "")
        };
        if kept(&outcome.stdout) != kept(&stdout) {
            complaints.push(format!("{token} gave {stdout:?} on Node {version}, and now {outcome:?}"));
        }
    }
    assert_none(&complaints);
}

#[test]
#[ignore = "needs real Nodes, and `npm install` in benches/races"]
fn against_node_the_tokens_of_the_races_still_fail() {
    #[derive(Deserialize)]
    struct Race {
        node: String,
        program: String,
        token: String,
        fails_with: String,
    }
    let mut complaints = Vec::new();
    for Race { node: version, program, token, fails_with } in fixture::<Vec<Race>>("race-tokens.json") {
        let (program, mut command) =
            (project_path("benches/races").join(program), steer(&["--schedule", &token]));
        command.arg(node(&version)).arg(program.file_name().unwrap()).current_dir(folder_of(&program));
        // One of them races a program that keeps real time, and its token never failed every time.
        let fails = |_: &u32| {
            let outcome = outcome_of(&mut command);
            outcome.exit != Some(0) && (outcome.stdout + &outcome.stderr).contains(&fails_with)
        };
        if (0..3).find(fails).is_none() {
            complaints.push(format!("{} passes with {token} on Node {version}", program.display()));
        }
    }
    assert_none(&complaints);
}
