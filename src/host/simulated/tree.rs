//! The names of a simulated run's files: the disk's, under whatever the run has made, moved or removed.
//!
//! A *place* is an absolute path that leads through no symbolic link.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::{Disk, Entry};
use crate::event_loop::{FileInfo, Shape};

const REGULAR_MODE: u32 = 0o100_644;
const FOLDER_KIND: u32 = 0o040_000;
const FOLDER_SIZE: u64 = 4096;
/// As many as Linux follows in one path.
const MOST_LINKS: u8 = 40;

#[derive(Debug, Clone, Default)]
pub(super) struct Contents {
    pub data: Arc<Vec<u8>>,
    /// Stands for the data in a hash.
    pub fingerprint: u64,
}

impl Hash for Contents {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

/// It hides all that the disk has at its place and below.
#[derive(Debug, Clone, Hash)]
pub(super) enum Change {
    File(Contents),
    /// With its permissions.
    Folder(u32),
    /// What the disk has at another place.
    Moved(PathBuf),
    Removed,
}

enum Found<'a> {
    File(&'a Contents),
    Folder(u32),
    OnDisk(Arc<Entry>),
    Nothing,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Tree {
    pub disk: Disk,
    pub changes: BTreeMap<PathBuf, Change>,
    pub bytes_written: usize,
    pub bytes_of_names: usize,
}

pub(super) fn failure<T>(number: i32) -> io::Result<T> {
    Err(io::Error::from_raw_os_error(number))
}

/// `place`, once `from` has been renamed, if that moves it.
pub(super) fn after_move(place: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.iter().chain(place.strip_prefix(from).ok()?).collect())
}

impl Tree {
    /// Nothing need be at the place, but its folder exists. `follows` is for a link at the very end.
    pub fn resolve(&self, path: &str, follows: bool) -> io::Result<PathBuf> {
        if path.is_empty() {
            return failure(libc::ENOENT);
        }
        // The system knows best, as of the links under /proc.
        if follows && self.changes.is_empty() {
            let entry = self.disk.look_up(path);
            if entry.info.is_ok() {
                return Ok(entry.place.clone());
            }
        }
        let place = self.walk(self.disk.look_up(".").place.clone(), path, follows, &mut { MOST_LINKS })?;
        match self.info(&place) {
            Ok(info) if path.ends_with('/') && info.shape != Shape::Directory => failure(libc::ENOTDIR),
            _ => Ok(place),
        }
    }

    fn walk(&self, start: PathBuf, path: &str, follows: bool, links_left: &mut u8) -> io::Result<PathBuf> {
        let mut place = if path.starts_with('/') { PathBuf::from("/") } else { start };
        let mut names = path.split('/').filter(|name| !name.is_empty()).peekable();
        while let Some(name) = names.next() {
            match name {
                "." => {}
                ".." => _ = place.pop(),
                _ => place.push(name),
            }
            let is_last = names.peek().is_none();
            if let Some((_, target)) = self.link(&place).filter(|_| follows || !is_last) {
                let Some(left) = links_left.checked_sub(1) else { return failure(libc::ELOOP) };
                *links_left = left;
                place.pop();
                place = self.walk(place, &target.to_string_lossy(), true, links_left)?;
            }
            if !is_last && self.info(&place)?.shape != Shape::Directory {
                return failure(libc::ENOTDIR);
            }
        }
        Ok(place)
    }

    /// Where the disk has what is at `place`, unless the run has made or removed that.
    fn source_of(&self, place: &Path) -> Option<PathBuf> {
        // Most programs change no file, and taking a path apart is slow.
        if self.changes.is_empty() {
            return Some(place.to_owned());
        }
        match place.ancestors().find_map(|above| self.changes.get_key_value(above)) {
            None => Some(place.to_owned()),
            Some((above, Change::Moved(source))) => after_move(place, above, source),
            Some(_) => None,
        }
    }

    fn find(&self, place: &Path) -> Found<'_> {
        let on_disk = |source: PathBuf| Found::OnDisk(self.disk.look_up(&source.to_string_lossy()));
        match self.changes.get(place) {
            Some(Change::File(contents)) => Found::File(contents),
            Some(Change::Folder(mode)) => Found::Folder(*mode),
            _ => self.source_of(place).map_or(Found::Nothing, on_disk),
        }
    }

    fn link(&self, place: &Path) -> Option<(FileInfo, PathBuf)> {
        if let Found::OnDisk(entry) = self.find(place) { entry.link.clone() } else { None }
    }

    /// Of a link, it is that of the link itself.
    pub fn info(&self, place: &Path) -> io::Result<FileInfo> {
        let made = |shape, size, mode| Ok(FileInfo { shape, size, mode, modified_ms: 0 });
        match self.find(place) {
            Found::File(Contents { data, .. }) => {
                made(Shape::Regular { size: data.len() as u64 }, data.len() as u64, REGULAR_MODE)
            }
            Found::Folder(mode) => made(Shape::Directory, FOLDER_SIZE, FOLDER_KIND | mode),
            Found::OnDisk(entry) => {
                entry.link.as_ref().map_or(entry.info, |link| Ok(link.0)).or_else(failure)
            }
            Found::Nothing => failure(libc::ENOENT),
        }
    }

    pub fn data(&self, place: &Path) -> io::Result<Option<Arc<Vec<u8>>>> {
        match self.find(place) {
            Found::File(contents) => Ok(Some(Arc::clone(&contents.data))),
            Found::OnDisk(entry) => self.disk.contents(&entry).map(Some).or_else(failure),
            Found::Folder(_) | Found::Nothing => Ok(None),
        }
    }

    pub fn names(&self, folder: &Path) -> io::Result<Vec<String>> {
        if self.info(folder)?.shape != Shape::Directory {
            return failure(libc::ENOTDIR);
        }
        let mut names = BTreeSet::new();
        if let Found::OnDisk(entry) = self.find(folder) {
            names.extend(entry.names().or_else(failure)?);
        }
        for (place, change) in self.changes_under(folder).filter(|(place, _)| place.parent() == Some(folder))
        {
            let name = place.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if matches!(change, Change::Removed) {
                names.remove(&name)
            } else {
                names.insert(name)
            };
        }
        Ok(names.into_iter().collect())
    }

    /// Its own comes first.
    fn changes_under<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Change)> {
        self.changes.range(top.to_owned()..).take_while(move |(place, _)| place.starts_with(top))
    }

    /// Forgets the changes at `top` and below, and gives them.
    fn take(&mut self, top: &Path) -> Vec<(PathBuf, Change)> {
        let places: Vec<_> = self.changes_under(top).map(|(place, _)| place.clone()).collect();
        let taken: Vec<_> = places.iter().filter_map(|place| self.changes.remove_entry(place)).collect();
        for (place, change) in &taken {
            self.bytes_of_names -= bytes_of_name(place);
            self.bytes_written -= change.bytes();
        }
        taken
    }

    pub fn replace(&mut self, place: &Path, change: Change) {
        self.take(place);
        self.bytes_of_names += bytes_of_name(place);
        self.bytes_written += change.bytes();
        self.changes.insert(place.to_owned(), change);
    }

    pub fn rename(&mut self, from: &Path, to: &Path) {
        if let Some(source) = self.source_of(from) {
            self.replace(to, Change::Moved(source));
        }
        for (place, change) in self.take(from) {
            self.replace(&after_move(&place, from, to).unwrap_or(place), change);
        }
        self.replace(from, Change::Removed);
    }
}

impl Change {
    fn bytes(&self) -> usize {
        if let Self::File(contents) = self { contents.data.len() } else { 0 }
    }
}

fn bytes_of_name(place: &Path) -> usize {
    size_of::<(PathBuf, Change)>() + place.as_os_str().len()
}
