//! Paths as reports show them, so that they hold in another checkout too.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Enough to get from a package to the top of its repository.
const MOST_STEPS_UP: usize = 3;

/// From the current folder, if it is near that.
pub(super) fn relative(file: &str) -> String {
    static HERE: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    relative_to(&HERE, file)
}

pub(super) fn relative_to(folder: &Path, file: &str) -> String {
    // Two paths that share only a folder such as `/tmp` or `/home` have nothing to do with each other.
    let is_shared = |&(steps, ancestor): &(usize, &Path)| steps == 0 || ancestor.components().count() > 2;
    let mut ancestors = folder.ancestors().take(MOST_STEPS_UP + 1).enumerate().filter(is_shared);
    let from = |(steps, ancestor)| {
        Some("../".repeat(steps) + Path::new(file).strip_prefix(ancestor).ok()?.to_str()?)
    };
    ancestors.find_map(from).unwrap_or_else(|| file.to_owned())
}

#[test]
fn a_path_is_relative_only_within_a_project() {
    let files = ["/home/a/b/c/t.js", "/home/a/b/t.js", "/home/z/t.js", "t.js"];
    assert_eq!(
        files.map(|file| relative_to(Path::new("/home/a/b/c"), file)),
        ["t.js", "../t.js", "/home/z/t.js", "t.js"]
    );
}
