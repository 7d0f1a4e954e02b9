//! `evloop force`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use clap::Args;
use wait_timeout::ChildExt;

use super::input::Input;
use super::limits::RunLimits;
use super::streams;
use crate::error::Error;
use crate::event_loop::process::Launch;
use crate::explore::{Rehearsal, Token, rehearse};
use crate::force::force;
use crate::runtime::{Runtime, with_program};
use crate::script::{Language, Script};

/// A try is ended when it has taken this much longer than planned.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Args)]
pub(super) struct Options {
    /// A schedule that `evloop explore` has found
    #[arg(long, value_name = "TOKEN")]
    schedule: Token,
    /// Run Node this many times under the script, and print how often it took the order
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    verify: Option<u32>,
    /// The Node that --verify runs
    #[arg(long, value_name = "PATH", default_value = "node", requires = "verify")]
    with: PathBuf,
    #[command(flatten)]
    limits: RunLimits,
}

pub(super) fn run(input: &Input, options: &Options) -> Result<i32, Error> {
    let (script, token) = (input.load()?, &options.schedule);
    let runtime = input.admit(Runtime::new().limits(options.limits.limits())).replaying(token.clone());
    let rehearsal =
        with_program!(runtime.prepare(&script)?, |program| rehearse(&program, token, runtime.limits))?;
    let forcing = force(&rehearsal, token, script.language)?;
    forcing.shortcomings.iter().for_each(|text| warn(text));
    let Some(tries) = options.verify else { return Ok(streams::print(&forcing.script)) };

    let version = version_of(&options.with)?;
    if version.trim_start_matches('v').split('.').next() != Some(&token.profile.to_string()) {
        let (node, wanted) = (options.with.display(), token.profile);
        warn(&format!(
            "the schedule is one of Node {wanted}, and {node} is {version}: `--with` names another"
        ));
    }
    let (name, text) = match script.language {
        Language::El => ("program.cjs", super::convert(&script)?),
        Language::Js => ("program.js", script.text.clone()),
        Language::Cjs => ("program.cjs", script.text.clone()),
        Language::Mjs => ("program.mjs", script.text.clone()),
    };
    let count = || {
        let folder = tempfile::tempdir()?;
        let [preload, copy, log] = ["force.cjs", name, "stdout"].map(|name| folder.path().join(name));
        fs::write(&preload, &forcing.script)?;
        fs::write(&copy, text)?;
        let mut node = Command::new(&options.with);
        node.arg("-r").arg(preload).arg("--").arg(own_file(&script).unwrap_or(&copy));
        node.env("UV_THREADPOOL_SIZE", token.pool_threads.to_string());
        let limit = PATIENCE + Duration::from_millis(forcing.length_ms);
        (0..tries).map(|_| is_hit(&mut node, &log, limit, &rehearsal).map(u32::from)).sum::<io::Result<u32>>()
    };
    let hits = count().map_err(|error| Error::plain(format!("cannot try the script on Node: {error}")))?;
    let code = streams::print(&format!("Node {version} took that order in {hits} of {tries} runs.\n"));
    Ok(code.max(i32::from(hits == 0)))
}

/// JavaScript runs where it is, so that it finds its imports.
fn own_file(script: &Script) -> Option<&Path> {
    (script.is_file && script.language != Language::El).then(|| Path::new(&script.name))
}

fn version_of(node: &Path) -> Result<String, Error> {
    let output = Command::new(node).arg("--version").stdin(Stdio::null()).output().map_err(|error| {
        Error::plain(format!("cannot run {}: {error}. `--with PATH` says where Node is", node.display()))
    })?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Output goes to a file, which Node writes synchronously and which adds no handle to its loop.
fn is_hit(node: &mut Command, log: &Path, limit: Duration, wanted: &Rehearsal) -> io::Result<bool> {
    let mut child = node.stdin(Stdio::null()).stdout(File::create(log)?).stderr(Stdio::null()).spawn()?;
    let Some(status) = child.wait_timeout(limit)? else {
        child.kill()?;
        child.wait()?;
        return Ok(false);
    };
    Ok(status.code() == Some(wanted.exit) && fs::read(log)? == wanted.stdout.as_bytes())
}

fn warn(text: &str) {
    // A failure here has nowhere to go.
    _ = writeln!(io::stderr(), "warning: {text}");
}
