//! Keeps a command from writing over its own input, under whatever name.

use std::io;
use std::path::{Path, PathBuf};

use crate::source::error::Error;
use crate::system::{self, Metadata, MetadataExt};

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// The same for every name of one regular file. A device or a pipe has none, since it loses nothing.
#[derive(PartialEq)]
enum Identity {
    Existing { device: u64, inode: u64 },
    New(PathBuf),
}

impl Identity {
    fn of(metadata: io::Result<Metadata>) -> Option<Self> {
        let file = metadata.ok().filter(Metadata::is_file)?;
        Some(Self::Existing { device: file.dev(), inode: file.ino() })
    }

    fn of_path(path: &Path) -> Option<Self> {
        if let found @ Ok(_) = system::metadata(path) {
            return Self::of(found);
        }
        // Writing through a link that leads nowhere makes the file that it names.
        let follow = |link: &PathBuf| Some(link.parent()?.join(system::read_link(link).ok()?));
        let end = std::iter::successors(system::absolute(path).ok(), follow).take(MOST_LINKS).last()?;
        Some(Self::New(system::canonicalize(end.parent()?).ok()?.join(end.file_name()?)))
    }
}

/// The files that a command has a use for, each with words for that use.
#[derive(Default)]
pub(super) struct InUse(Vec<(Identity, String)>);

impl InUse {
    pub fn add_source(&mut self, name: &str) {
        self.add(Identity::of_path(name.as_ref()), format!("the program's source {name}"));
    }

    pub fn add_stdin(&mut self) {
        self.add(
            Identity::of(system::metadata_of(system::stdin())),
            "the program's source on standard input".to_owned(),
        );
    }

    pub fn add_stdout(&mut self) {
        self.add(Identity::of(system::metadata_of(system::stdout())), "standard output".to_owned());
    }

    /// Refuses a file that already has another use.
    pub fn add_output(&mut self, flag: &str, path: &Path) -> Result<(), Error> {
        let identity = Identity::of_path(path);
        if let Some((_, other)) = self.0.iter().find(|(known, _)| Some(known) == identity.as_ref()) {
            let path = path.display();
            return Err(Error::plain(format!("`{flag} {path}` would write over {other}: name another file")));
        }
        self.add(identity, format!("the output of `{flag}`"));
        Ok(())
    }

    fn add(&mut self, identity: Option<Identity>, words: String) {
        self.0.extend(identity.map(|identity| (identity, words)));
    }
}
