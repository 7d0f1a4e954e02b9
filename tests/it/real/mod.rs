//! `explain`, `why` and `explore` with `--real`. The tests with `against_node` in their name need real Nodes.

mod commands;
#[cfg(feature = "javascript")]
mod engines;
mod orders;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::against_node::with_node_on_the_path;
use crate::support::{Outcome, assert_none, evloop, outcome_of, project_path, sandbox_for};

const VERSIONS: [&str; 2] = ["22", "26"];

/// The program's name comes after the first of `words`, and it runs in a folder of its own.
fn on_node(version: &str, program: &Path, words: &[&str]) -> Outcome {
    let (sandbox, mut command) = (sandbox_for(program), evloop());
    command.arg(words[0]).arg(program.file_name().unwrap()).args(&words[1..]).current_dir(&sandbox);
    outcome_of(with_node_on_the_path(command.env("COLUMNS", "200"), version))
}

fn json_of(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn stdout_of(trace: &Value) -> String {
    list(&trace["steps"]).iter().map(|step| step["stdout"].as_str().unwrap()).collect()
}

fn cases_in(sets: &[&str]) -> Vec<PathBuf> {
    let entries = sets.iter().flat_map(|set| project_path("tests/cases").join(set).read_dir().unwrap());
    let mut all: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    all.retain(|path| path.extension().is_some_and(|it| it == "js" || it == "mjs"));
    all.sort();
    all
}

type Complaint<'a> = &'a (dyn Fn(&Path, &str) -> Option<String> + Sync);

/// Each version has its own cases, and a thread.
fn check_on_versions(cases: [&[PathBuf]; 2], complaint: Complaint) {
    let on = |index: usize| {
        let version = VERSIONS[index];
        let of = |case: &PathBuf| {
            Some(format!("{} on Node {version}: {}", case.display(), complaint(case, version)?))
        };
        cases[index].iter().filter_map(of).collect::<Vec<_>>()
    };
    let complaints =
        std::thread::scope(|scope| [0, 1].map(|it| scope.spawn(move || on(it))).map(|it| it.join().unwrap()));
    assert_none(&complaints.concat());
}
