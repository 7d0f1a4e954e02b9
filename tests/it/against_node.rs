//! Compares evloop with real Node, which runs what `evloop convert` prints.
//!
//! ```text
//! scripts/install-peers node18 node22 node26
//! EVLOOP_PROGRAMS=1000 EVLOOP_ECHO_MIB=1024 cargo test --test it against_node -- --ignored
//! ```

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, path};

use crate::explore::Listing;
use crate::generator::{self, Project, racy};
use crate::sockets::Server;
use crate::support::{
    Outcome, Scratch, assert_none, disagreement, files_in, first_difference, outcome_of, project_path,
    recording_of, sandbox_for, stem_of, to_javascript,
};

pub const VERSIONS: [&str; 3] = ["18", "22", "26"];

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn generated_programs_agree() {
    let mut complaints = Vec::new();
    for seed in generator::seeds(40) {
        let project = Project::new(seed);
        complaints.extend(VERSIONS.iter().find_map(|version| {
            let what =
                disagreement(&project.run(&["--node", version]), &project.run_on(&node(version), &[]))?;
            Some(format!("{} on Node {version}: {what}", project.keep().display()))
        }));
    }
    assert_none(&complaints);
}

/// Tests the generator, not evloop: a program with a race would make the test above fail by chance.
#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn generated_programs_have_one_order() {
    let stall = project_path("tests/it/stall.cjs");
    let mut complaints = Vec::new();
    for (seed, version) in generator::seeds(40).zip(VERSIONS.into_iter().cycle()) {
        let project = Project::new(seed);
        let stalled = project.run_on(&node(version), &["--require", stall.to_str().unwrap()]);
        let difference = disagreement(&stalled, &project.run_on(&node(version), &[]));
        let name = || project.keep().display().to_string();
        complaints.extend(difference.map(|what| format!("{} on Node {version}: {what}", name())));
    }
    assert_none(&complaints);
}

/// Each program runs once on each version, two times in three under stalls.
#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn results_of_racy_programs_are_listed() {
    let stall = project_path("tests/it/stall.cjs");
    let (mut complaints, mut runs, mut unusual) = (Vec::new(), 0, 0);
    for seed in generator::seeds(40) {
        let text = racy::program(seed);
        let scratch = Scratch::new(&text);
        for (version, turn) in VERSIONS.into_iter().zip(seed..) {
            let options = if turn % 3 == 0 { &[][..] } else { &["--require", stall.to_str().unwrap()] };
            let outcome = run_on_node(version, &scratch.program, options);
            let listing = Listing::of(&scratch.program, &["--node", version]);
            runs += 1;
            unusual += usize::from(listing.outputs()[0] != outcome.stdout);
            if !(listing.has(&outcome) && listing.is_complete()) {
                let why = if listing.is_complete() { "is not listed" } else { "has an incomplete listing" };
                let complaint = format!("program {seed} on Node {version} {why}: {outcome:?}{text}");
                println!("{complaint}");
                complaints.push(complaint);
            }
        }
    }
    println!("{unusual} of {runs} runs did not give the usual order");
    assert_none(&complaints);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn language_scripts_print_their_recordings() {
    let mut complaints = Vec::new();
    for script in files_in("tests/language", "el") {
        for version in VERSIONS {
            let Outcome { stdout, stderr, .. } = run_on_node(version, &script, &[]);
            let difference = first_difference(&stdout, &recording_of(&script, version));
            let name = stem_of(&script);
            complaints.extend(difference.map(|what| format!("{name} on Node {version}: {what}\n{stderr}")));
        }
    }
    assert_none(&complaints);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn scripts_that_await_end_as_listed() {
    for &(program, stdout, exit) in crate::top_level_await::ENDINGS {
        for version in VERSIONS {
            let outcome = run_on_node(version, &Scratch::new(program).program, &[]);
            assert_eq!((&*outcome.stdout, outcome.exit), (stdout, Some(exit)), "{program} on Node {version}");
        }
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn the_converted_simulation_accounts_for_every_request() {
    for version in VERSIONS {
        crate::examples::check_simulation(2000, |scratch| run_on_node(version, &scratch.program, &[]));
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn the_echo_example_answers_a_node_client_intact() {
    let mebibytes: u64 = env::var("EVLOOP_ECHO_MIB").map_or(16, |size| size.parse().unwrap());
    let server = Server::echo();
    let mut client = Command::new(node("26"));
    client.arg(project_path("tests/it/echo-client.cjs")).env_clear();
    let outcome = outcome_of(client.args([server.port.to_string(), mebibytes.to_string()]));
    assert_eq!(outcome.stdout, format!("{} intact\n", mebibytes << 20), "{}", outcome.stderr);
}

fn run_on_node(version: &str, program: &Path, options: &[&str]) -> Outcome {
    let mut script = tempfile::Builder::new().suffix(".cjs").tempfile().unwrap();
    script.write_all(to_javascript(program).as_bytes()).unwrap();
    let sandbox = sandbox_for(program);
    outcome_of(Command::new(node(version)).args(options).arg(script.path()).env_clear().current_dir(&sandbox))
}

pub fn node(version: &str) -> PathBuf {
    peer(&format!("node{version}"))
}

pub fn peer(name: &str) -> PathBuf {
    let default = || env::home_dir().expect("set PEERS or HOME").join(".cache/evloop-peers");
    let peer = env::var_os("PEERS").map_or_else(default, PathBuf::from).join("bin").join(name);
    assert!(peer.exists(), "{} is missing: run scripts/install-peers {name}", peer.display());
    path::absolute(peer).unwrap()
}

/// With its `npm`.
pub fn with_node_on_the_path<'a>(command: &'a mut Command, version: &str) -> &'a mut Command {
    let folder = node(version).canonicalize().unwrap().with_file_name("");
    let path = format!("{}:{}", folder.display(), env::var("PATH").unwrap());
    command.env("PATH", path).env("npm_config_update_notifier", "false")
}
