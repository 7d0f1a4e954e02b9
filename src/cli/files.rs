//! The files that a command's paths stand for.

use std::path::{Path, PathBuf};

use crate::source::error::Error;
use crate::source::script::extension_of;
use crate::system;

/// Folders that hold what was installed or built.
const NOT_THE_USERS: [&str; 2] = ["node_modules", "target"];

/// A file stands for itself, and a folder for the `.el` files in and under it, in the order of their names.
pub(super) fn el_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        match system::metadata(path) {
            Ok(found) if found.is_dir() => gather(path, &mut files)?,
            _ => files.push(path.clone()),
        }
    }
    Ok(files)
}

/// It passes over what is hidden, and over symbolic links, which could lead in a circle.
fn gather(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), Error> {
    let mut names = system::names_in(folder)
        .map_err(|error| Error::cannot(&format!("list {}", folder.display()), &error))?;
    names.sort();
    for name in names {
        let (path, name) = (folder.strip_prefix(".").unwrap_or(folder).join(&name), name.to_string_lossy());
        match system::symlink_metadata(&path) {
            _ if name.starts_with('.') || NOT_THE_USERS.contains(&&*name) => {}
            Ok(found) if found.is_dir() => gather(&path, files)?,
            Ok(found) if found.is_file() && extension_of(&name) == "el" => files.push(path),
            _ => {}
        }
    }
    Ok(())
}
