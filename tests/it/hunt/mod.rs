//! `evloop hunt`. The tests with `against_node` in their name need real Nodes.

mod faults;
mod luck;
mod options;
mod pairs;
mod runners;
mod verdicts;

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::against_node::with_node_on_the_path;
use crate::support::{DEADLINE, Outcome, evloop, outcome_of, outcome_within, project_path};

fn hunt(options: &[&str]) -> Command {
    let mut command = evloop();
    command.arg("hunt").args(options).arg("--").env_remove("GITHUB_ACTIONS");
    command
}

fn on_node(version: &str, command: &mut Command, words: &[&str], folder: &Path) -> Outcome {
    // A hunt is some forty runs of the command.
    outcome_within(8 * DEADLINE, with_node_on_the_path(command.args(words).current_dir(folder), version))
}

fn report_of(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"))
}

/// A copy of a folder of the project, which runs can leave their files in.
struct Project(TempDir);

impl Project {
    /// It gets the packages that are installed in the folder `packages`.
    fn new(folder: &str, packages: &str) -> Self {
        let own = Self(TempDir::new().unwrap());
        assert!(
            Command::new("cp")
                .arg("-r")
                .arg(project_path(folder).join("."))
                .arg(own.0.path())
                .status()
                .unwrap()
                .success()
        );
        symlink(project_path(packages).join("node_modules"), own.0.path().join("node_modules")).unwrap();
        own
    }

    fn cases() -> Self {
        Self::new("tests/hunt/cases", "tests/hunt/newer")
    }

    fn path(&self, relative: &str) -> std::path::PathBuf {
        self.0.path().join(relative)
    }

    fn write(&self, relative: &str, text: &str) {
        std::fs::write(self.path(relative), text).unwrap();
    }

    /// The exit code and the report. `script` is for the shell.
    fn hunt(&self, options: &[&str], script: &str) -> (i32, Value) {
        self.hunt_within("", options, script)
    }

    fn hunt_within(&self, folder: &str, options: &[&str], script: &str) -> (i32, Value) {
        let script = format!("PATH={}:$PATH; {script}", self.path("node_modules/.bin").display());
        let outcome = on_node(
            "22",
            &mut hunt(&[options, &["--json"]].concat()),
            &["sh", "-c", &script],
            &self.path(folder),
        );
        (outcome.exit.unwrap(), report_of(&outcome))
    }

    /// Runs the command that a report gives for a failure.
    fn replay(&self, folder: &str, failure: &Value) -> Outcome {
        let words: Vec<&str> =
            failure["replay"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
        assert_eq!(words[0], "evloop");
        on_node("22", &mut evloop(), &words[1..], &self.path(folder))
    }
}

/// Of the two callbacks that race, as in "a.js:3".
fn lines_of(failure: &Value) -> Vec<String> {
    let line = |racer: &Value| format!("{}:{}", racer["file"].as_str().unwrap_or_default(), racer["line"]);
    failure["race"].as_array().unwrap_or_else(|| panic!("{failure:#}")).iter().map(line).collect()
}

fn tests_in(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|failure| failure["test"].as_str().unwrap_or_default()).collect()
}

#[test]
fn a_command_that_cannot_be_steered_is_a_wrong_call() {
    for (program, words) in [("no-such-program", "no such command"), ("true", "started no Node")] {
        let outcome = outcome_of(hunt(&[]).arg(program));
        assert!(outcome.exit == Some(2) && outcome.stderr.contains(words), "{outcome:?}");
    }
}

#[test]
fn a_file_that_cannot_be_used_is_refused_before_the_first_run() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("other.json"), "{}").unwrap();
    for (options, words) in [
        (&["--html", "missing/page.html"][..], "cannot write missing/page.html"),
        (&["--junit", "."], "cannot write ."),
        (&["--junit", "other.json/out"], "cannot write other.json/out"),
        (&["--junit", "out", "--html", "out"], "would write over"),
        (&["--baseline", "other.json"], "not a report of `evloop hunt --json`"),
        (&["--baseline", "missing.json"], "missing.json"),
        (&["--reset", "exit 3"], "`--reset exit 3` failed"),
    ] {
        let outcome = outcome_of(hunt(options).args(["touch", "has-run"]).current_dir(folder.path()));
        assert!(outcome.exit == Some(2) && outcome.stderr.contains(words), "{outcome:?}");
        assert!(!folder.path().join("has-run").exists(), "{options:?}");
    }
}
