//! The JavaScript guest.

mod cases;
mod jobs;
mod limits;
mod pipes;
mod places;
mod repl;
mod reports;
mod scripts;
mod typescript;

use std::fs;
use std::path::PathBuf;

use crate::support::project_path;

/// The `.js` and `.mjs` files in a folder of the project, sorted. There must be some.
fn programs_in(folder: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(project_path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut programs: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|end| end == "js" || end == "mjs")).collect();
    assert!(!programs.is_empty(), "no JavaScript in {folder}");
    programs.sort();
    programs
}
