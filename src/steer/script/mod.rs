//! The script that each Node of a hunt loads first. It tells the library of tests and resources, and changes no order.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::protocol::plan::Plan;

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!($name))),*] };
}

const FILES: [(&str, &str); 32] = files![
    "index.js",
    "notes.js",
    "scopes.js",
    "resources.js",
    "frames.js",
    "source-maps.js",
    "callers.js",
    "chance.js",
    "date.js",
    "realms.js",
    "errors.js",
    "hidden.js",
    "inspector.js",
    "listeners.js",
    "process.js",
    "adapters/ava.js",
    "adapters/index.js",
    "adapters/jasmine.js",
    "adapters/jest.js",
    "adapters/mocha.js",
    "adapters/node-test.js",
    "adapters/tap.js",
    "adapters/vitest.js",
    "tracing/callbacks.js",
    "tracing/calls.js",
    "tracing/events.js",
    "tracing/index.js",
    "tracing/output.js",
    "tracing/promises.js",
    "tracing/steps.js",
    "tracing/throwaways.js",
    "tracing/waits.js"
];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Settings {
    /// Also finds each resource's lines in the sources, which is slow.
    pub explains: bool,
    /// The runner's timers of this many milliseconds get several times as long.
    pub lifted_timeout: Option<u32>,
    pub spared: Option<Spared>,
    /// Where a Node that is not steered writes its notes on tests, one to a line.
    pub notes_file: Option<PathBuf>,
    pub tracing: Option<Tracing>,
}

/// Has the script tell of each step that runs the user's code.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Tracing {
    /// For each loop.
    pub most_steps: usize,
    /// Only these tests are traced, and the run goes on once the trace is cut.
    pub scopes: Option<Vec<u32>>,
    /// Also finds where each callback is written, which is slow.
    pub locates: bool,
    /// Those of the files that take the command's standard output and error.
    pub inodes: Vec<u64>,
}

/// Leaves the script's own frames out of any stack traces in a text.
pub(crate) fn without_the_script(text: &str) -> String {
    let is_its_file = |name: &str| FILES.iter().any(|(own, _)| name.starts_with(own));
    let is_its_frame = |line: &str| {
        let mut folders = line.split("/evloop-").skip(1);
        line.trim_start().starts_with("at ")
            && folders.any(|rest| rest.split_once('/').is_some_and(|(_, name)| is_its_file(name)))
    };
    let mut kept = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if !is_its_frame(line) {
            kept += line;
        } else if line.ends_with(" {\n") && kept.pop().is_some() {
            // An error's properties start on the line of its last frame.
            kept += " {\n";
        }
    }
    kept
}

/// A line that does not get the plan's luck, to see if that is where the luck comes in. Its draws are not seeded.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Spared {
    /// As the script has told of it.
    pub line: u32,
    /// The milliseconds that are added to the dates which it reads.
    pub shift: i64,
}

/// Node loads it only from a real folder, which lasts as long as this does.
pub(super) struct Script {
    _folder: TempDir,
    option: String,
}

impl Script {
    pub fn write(settings: &Settings, plan: Option<&Plan>) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("evloop-").tempdir()?;
        let path = folder.path().canonicalize()?;
        ["adapters", "tracing"].iter().try_for_each(|name| fs::create_dir(path.join(name)))?;
        FILES.iter().try_for_each(|(name, text)| fs::write(path.join(name), text))?;
        fs::write(path.join("package.json"), r#"{"type":"commonjs"}"#)?;
        let mut settings = serde_json::to_value(settings)?;
        settings["seed"] = plan.and_then(|plan| plan.seed).into();
        settings["hasDate"] = plan.is_some_and(|plan| plan.date.is_some()).into();
        fs::write(path.join("settings.json"), settings.to_string())?;
        let option = format!("--require {}", serde_json::to_string(&path.join("index.js"))?);
        Ok(Self { _folder: folder, option })
    }

    /// For `NODE_OPTIONS`.
    pub fn option(&self) -> &str {
        &self.option
    }

    /// For a run without the library, which would do this in each Node.
    pub fn load_into(&self, command: &mut Command) {
        command
            .env("NODE_OPTIONS", format!("{} {}", self.option, env::var("NODE_OPTIONS").unwrap_or_default()));
    }
}
