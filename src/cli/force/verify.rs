//! `evloop force --verify`.

use std::fs;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::cli::{convert, streams};
use crate::explore::{Outcome, Token};
use crate::force::{Forcing, Trial};
use crate::runtime::Runtime;
use crate::source::error::Error;
use crate::source::script::{Language, Script};

/// A try is ended when it has taken this much longer than planned.
const PATIENCE: Duration = Duration::from_secs(30);

/// `with` is the Node to run.
pub(super) fn run(
    script: &Script,
    runtime: &Runtime,
    token: &Token,
    forcing: &Forcing,
    wanted: &Outcome,
    with: &Path,
    tries: u32,
) -> Result<i32, Error> {
    let version = version_of(with)?;
    if version.trim_start_matches('v').split('.').next() != Some(&token.profile.to_string()) {
        let (node, wanted) = (with.display(), token.profile);
        streams::remark(
            "warning",
            &format!("the schedule is one of Node {wanted}, and {node} is {version}: `--with` names another"),
        );
    }
    let (name, text) = match script.language {
        Language::El => ("program.cjs", convert(script, runtime)?),
        Language::Js => ("program.js", script.text.clone()),
        Language::Ts => ("program.ts", script.text.clone()),
        Language::Cjs => ("program.cjs", script.text.clone()),
        Language::Mjs => ("program.mjs", script.text.clone()),
    };
    let count = || {
        let folder = tempfile::tempdir()?;
        let [preload, copy] = ["force.cjs", name].map(|name| folder.path().join(name));
        fs::write(&preload, &forcing.script)?;
        fs::write(&copy, text)?;
        let mut node = Command::new(with);
        let trial = Trial::prepare(&mut node, folder.path(), wanted)?;
        node.arg("-r").arg(preload).arg("--").arg(own_file(script).unwrap_or(&copy));
        node.env("UV_THREADPOOL_SIZE", token.pool_threads.to_string());
        let limit = PATIENCE + Duration::from_millis(forcing.length_ms);
        (0..tries).map(|_| trial.is_hit(&mut node, limit).map(u32::from)).sum::<io::Result<u32>>()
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
