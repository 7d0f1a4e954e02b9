//! Runs Node, and judges whether it took an order: the same output, exit code and error.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::Deserialize;
use wait_timeout::ChildExt;

use crate::event_loop::process::Stream;
use crate::explore::{Outcome, Uncaught};

/// Errors that an engine throws, in words of its own.
const ENGINE_ERRORS: [&str; 4] = ["TypeError:", "ReferenceError:", "RangeError:", "SyntaxError:"];

pub(crate) struct Trial<'a> {
    folder: &'a Path,
    wanted: &'a Outcome,
}

/// What `witness.js` writes.
#[derive(Deserialize)]
struct Witness {
    error: Option<Thrown>,
}

#[derive(Deserialize)]
struct Thrown {
    summary: String,
    stack: String,
}

impl<'a> Trial<'a> {
    /// Keeps its files in `folder`, and adds a preload script to `node`.
    pub fn prepare(node: &mut Command, folder: &'a Path, wanted: &'a Outcome) -> io::Result<Self> {
        let script = folder.join("witness.cjs");
        fs::write(&script, include_str!("witness.js"))?;
        node.arg("-r").arg(script);
        Ok(Self { folder, wanted })
    }

    /// Output goes to a file, which Node writes synchronously and which adds no handle to its loop.
    pub fn is_hit(&self, node: &mut Command, limit: Duration) -> io::Result<bool> {
        let [log, witness] = ["output", "witness.json"].map(|name| self.folder.join(name));
        let (output, uses_stderr) =
            (File::create(&log)?, !self.wanted.transcript.of(Stream::Stderr).is_empty());
        File::create(&witness)?;
        let stderr = if uses_stderr { output.try_clone()?.into() } else { Stdio::null() };
        let mut child = node.stdin(Stdio::null()).stdout(output).stderr(stderr).spawn()?;
        let Some(status) = child.wait_timeout(limit)? else {
            child.kill()?;
            child.wait()?;
            return Ok(false);
        };
        let error = match serde_json::from_slice(&fs::read(witness)?) {
            Ok(Witness { error }) => error,
            // Node has failed before it came to the program.
            Err(_) if !status.success() => return Ok(false),
            Err(_) => None,
        };
        let printed = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        let same_output =
            if uses_stderr { self.shows_both_streams(&printed) } else { printed == self.wanted.stdout() };
        let same_error = match (&self.wanted.error, error) {
            (Some(wanted), Some(thrown)) => is_same_error(wanted, &thrown),
            // An `await` that never settles is told by its exit code alone.
            (Some(wanted), None) => wanted.place.is_none() && self.wanted.exit != 1,
            (None, thrown) => thrown.is_none(),
        };
        Ok(status.code() == Some(self.wanted.exit) && same_output && same_error)
    }

    fn shows_both_streams(&self, printed: &str) -> bool {
        let wanted: String = self.wanted.transcript.pieces().map(|(_, text)| text).collect();
        let (wanted, printed) = (own_lines(&wanted), own_lines(printed));
        if self.wanted.error.is_some() { printed.starts_with(&wanted) } else { printed == wanted }
    }
}

/// Without stack frames, and without what Node adds to a warning.
fn own_lines(text: &str) -> Vec<&str> {
    let lines = text.lines().filter(|line| !line.starts_with("    at ") && !line.starts_with("(Use `node"));
    lines
        .map(|line| {
            line.strip_prefix("(node:").and_then(|rest| rest.split_once(") ")).map_or(line, |split| split.1)
        })
        .collect()
}

fn is_same_error(wanted: &Uncaught, thrown: &Thrown) -> bool {
    let is_of_the_same_line = || {
        let Some((file, line)) = &wanted.place else { return false };
        thrown.stack.contains(&format!("{}:{line}:", file.trim_start_matches("./")))
    };
    let both_are = |name: &&str| wanted.summary.starts_with(name) && thrown.summary.starts_with(name);
    // Node wraps a reason that is no error, and names an object only by its class.
    let wraps_the_reason =
        thrown.summary.split_once("rejected with the reason \"").is_some_and(|(_, reason)| {
            let reason = reason.trim_end_matches("\".");
            reason == wanted.summary.trim_matches(['\'', '"'])
                || reason.starts_with("#<")
                || reason.starts_with("[object")
        });
    wanted.summary.lines().next() == thrown.summary.lines().next()
        || wraps_the_reason
        || (ENGINE_ERRORS.iter().any(both_are) && is_of_the_same_line())
}
