//! What holds for every program in the repository, and for any jumble of tokens.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::analyse;
use crate::el::syntax::KEYWORDS;

fn programs_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { programs_under(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|extension| extension == "el"))
        .collect()
}

#[test]
fn every_program_in_the_repository_is_valid() {
    for folder in ["examples", "benches", "tests"] {
        let programs = programs_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
        assert!(!programs.is_empty(), "{folder} has no programs");
        for path in programs {
            if let Err(errors) = analyse(&fs::read_to_string(&path).unwrap()) {
                panic!("{}:\n{errors}", path.display());
            }
        }
    }
}

/// Brackets mostly match, since a mismatch hides every other error.
fn jumble() -> impl Strategy<Value = String> {
    let others = "a b len const function setTimeout 時 1 'x' '\\q' . . , , : ; \n \r = += + - ! \
         == .. => ? ? ` `${ ${ }` # \t";
    let piece = prop_oneof![
        20 => prop::sample::select(KEYWORDS).prop_map(str::to_owned),
        40 => prop::sample::select(others.split(' ').collect::<Vec<_>>()).prop_map(str::to_owned),
        1 => any::<char>().prop_map(String::from),
    ];
    let run = |piece| prop::collection::vec(piece, 0..5).prop_map(|pieces: Vec<String>| pieces.join(" "));
    let brackets = || prop::sample::select(&[("(", ")"), ("[", "]"), ("{", "}"), ("{", "}")][..]);
    run(piece
        .prop_recursive(3, 20, 4, move |inner| {
            let bracketed = (brackets(), run(inner.clone()));
            prop_oneof![inner, bracketed.prop_map(|((open, close), inside)| format!("{open}{inside}{close}"))]
        })
        .boxed())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_text_is_accepted_or_refused_with_a_place(text in jumble()) {
        if let Err(drawn) = analyse(&text) {
            prop_assert!(drawn.starts_with("error: ") && drawn.contains("--> test.el:"), "{}", drawn);
        }
    }
}
