//! Each `tests/language/NAME.el` prints `NAME.out`, which `scripts/record-language` took from real Node.

use crate::support::{assert_none, files_in, first_difference, recording_of, run_in_sandbox, stem_of};

#[test]
fn scripts_print_what_node_printed() {
    check_scripts("26", &[]);
}

#[test]
fn scripts_survive_a_collection_at_every_allocation() {
    check_scripts("26", &["--virtual", "--gc-stress"]);
}

#[test]
fn scripts_print_the_same_as_plain_bytecode() {
    check_scripts("26", &["--virtual", "--plain-bytecode"]);
}

#[test]
fn older_profiles_print_what_their_nodes_printed() {
    for version in ["18", "20", "22", "24"] {
        check_scripts(version, &["--virtual"]);
    }
}

fn check_scripts(version: &str, options: &[&str]) {
    let mut complaints = Vec::new();
    for script in files_in("tests/language", "el") {
        let outcome = run_in_sandbox(&script, &[options, &["--node", version]].concat());
        let difference = first_difference(&outcome.stdout, &recording_of(&script, version))
            .or_else(|| (outcome.exit != Some(0)).then(|| format!("exit {:?}", outcome.exit)));
        complaints.extend(
            difference.map(|what| format!("{} on {version}: {what}\n{}", stem_of(&script), outcome.stderr)),
        );
    }
    assert_none(&complaints);
}
