//! Each `tests/language/NAME.el` prints `NAME.out`, which `scripts/record-language` took from real Node.

use crate::support::{assert_none, files_in, first_difference, run, stem_of, text_of};

#[test]
fn scripts_print_what_node_printed() {
    check_scripts(&[]);
}

#[test]
fn scripts_survive_a_collection_at_every_allocation() {
    check_scripts(&["--virtual", "--gc-stress"]);
}

fn check_scripts(options: &[&str]) {
    let mut complaints = Vec::new();
    for script in files_in("tests/language", "el") {
        let outcome = run(&script, options);
        let difference = first_difference(&outcome.stdout, &text_of(&script.with_extension("out")))
            .or_else(|| (outcome.exit != Some(0)).then(|| format!("exit {:?}", outcome.exit)));
        complaints.extend(difference.map(|what| format!("{}: {what}\n{}", stem_of(&script), outcome.stderr)));
    }
    assert_none(&complaints);
}
