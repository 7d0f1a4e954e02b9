//! Names the files that runs have left in the project, for a command that cannot run twice.

use std::collections::BTreeSet;
use std::path::PathBuf;

/// The folders nearest the top are looked at, up to this many entries.
const MOST_ENTRIES: usize = 20_000;
const MOST_NAMED: usize = 5;

pub(super) struct Files(BTreeSet<PathBuf>);

impl Files {
    pub fn now() -> Self {
        let (mut all, mut folders) =
            (BTreeSet::new(), std::collections::VecDeque::from([PathBuf::from(".")]));
        while let Some(folder) = folders.pop_front().filter(|_| all.len() < MOST_ENTRIES) {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
                let is_passed_over = entry.file_name() == "node_modules" || entry.file_name() == ".git";
                folders.extend(
                    (!is_passed_over && entry.file_type().is_ok_and(|it| it.is_dir())).then(|| entry.path()),
                );
                all.insert(entry.path());
            }
        }
        Self(all)
    }

    /// Those that have come since. If `error` names some of them, only those.
    pub fn new_ones(&self, error: &str) -> Vec<String> {
        let now = Self::now();
        let is_topmost =
            |path: &&PathBuf| path.parent().is_some_and(|it| it.as_os_str() == "." || self.0.contains(it));
        let new = now.0.difference(&self.0).filter(is_topmost).filter_map(|path| path.strip_prefix(".").ok());
        let (named, others): (Vec<String>, Vec<String>) =
            new.map(|path| path.display().to_string()).partition(|path| error.contains(path));
        (if named.is_empty() { others } else { named }).into_iter().take(MOST_NAMED).collect()
    }
}
