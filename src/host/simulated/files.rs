//! The files of a simulated run: those on the disk, under whatever the run has written or removed.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::SimulatedHost;
use super::disk::{Disk, Entry};
use crate::event_loop::{Call, FileInfo, FileSystem, Job, Loop, Opaque, OpenFor, Profile, Shape};
use crate::interrupt::Interrupt;

const REGULAR_MODE: u32 = 0o100_644;

#[derive(Debug, Clone)]
pub(crate) struct Files {
    disk: Disk,
    /// `None` for a file that has been removed.
    changed: BTreeMap<PathBuf, Option<Contents>>,
    bytes_written: usize,
    /// Of one file that is read, and of all that are written.
    max_bytes: usize,
    /// Stops a job.
    interrupt: Interrupt,
}

#[derive(Debug, Clone, Default)]
struct Contents {
    data: Arc<Vec<u8>>,
    /// Stands for the data in a hash.
    fingerprint: u64,
}

#[derive(Debug, Clone)]
pub(crate) struct OpenFile {
    entry: Arc<Entry>,
    shape: Shape,
    /// What is read once the file has been removed.
    as_opened: Option<Arc<Vec<u8>>>,
    /// `None` when appending.
    position: Option<usize>,
}

impl Hash for Files {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.changed
            .iter()
            .for_each(|(place, file)| (place, file.as_ref().map(|file| file.fingerprint)).hash(state));
    }
}

impl Hash for OpenFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.position, self.shape).hash(state);
    }
}

fn failure<T>(number: i32) -> io::Result<T> {
    Err(io::Error::from_raw_os_error(number))
}

impl Files {
    pub fn new(max_bytes: usize, interrupt: Interrupt) -> Self {
        let (disk, changed) = Default::default();
        Self { disk, changed, bytes_written: 0, max_bytes, interrupt }
    }

    /// In microseconds. Finding that out runs the job.
    pub fn length_of(&self, job: &Job) -> u64 {
        (self.compute(job).1 * 1000.0).min(1e15) as u64
    }

    /// Whether the result of either call can depend on which comes first.
    pub fn conflict(&self, first: &Call, second: &Call) -> bool {
        let changes = |call: &Call| matches!(call, Call::Write { .. } | Call::Remove { .. });
        let lists = |call: &Call| matches!(call, Call::List { .. });
        let Some((one, other)) = first.path().zip(second.path()) else { return false };
        (changes(first) || changes(second))
            && (lists(first)
                || lists(second)
                || self.disk.look_up(one).place == self.disk.look_up(other).place)
    }

    fn compute<'a>(&self, job: &'a Job) -> &'a (Opaque, f64) {
        job.run(
            || {
                Box::new(Loop::new(
                    SimulatedHost::new(1, None, Self::new(0, Interrupt::default())),
                    Profile::default(),
                ))
            },
            &self.interrupt,
        )
    }

    /// The disk cannot know that the path leads through a file that this run has made or removed.
    fn look_up(&self, path: &str) -> io::Result<Arc<Entry>> {
        let entry = self.disk.look_up(path);
        if entry.info.is_ok() || self.changed.is_empty() {
            return Ok(entry);
        }
        let ends = path.match_indices('/').map(|(at, _)| at).filter(|&at| at > 0);
        let obstacle = ends
            .map(|at| self.disk.look_up(&path[..at]))
            .find(|above| !above.info.is_ok_and(|info| info.shape == Shape::Directory));
        match obstacle.and_then(|obstacle| self.changed.get(&obstacle.place)) {
            Some(Some(_)) => failure(libc::ENOTDIR),
            Some(None) => failure(libc::ENOENT),
            None => Ok(entry),
        }
    }

    fn info(&self, entry: &Entry) -> io::Result<FileInfo> {
        match self.changed.get(&entry.place) {
            Some(Some(Contents { data, .. })) => {
                let size = data.len() as u64;
                Ok(FileInfo { shape: Shape::Regular { size }, size, mode: REGULAR_MODE, modified_ms: 0 })
            }
            Some(None) => failure(libc::ENOENT),
            None => entry.info.or_else(failure),
        }
    }

    fn data(&self, entry: &Entry) -> io::Result<Option<Arc<Vec<u8>>>> {
        match self.changed.get(&entry.place) {
            Some(file) => Ok(file.as_ref().map(|file| Arc::clone(&file.data))),
            None => entry.contents().map(Some).or_else(failure),
        }
    }

    fn replace(&mut self, place: &Path, file: Option<Contents>) {
        let size = |file: &Option<Contents>| file.as_ref().map_or(0, |file| file.data.len());
        self.bytes_written += size(&file);
        self.bytes_written -= self.changed.insert(place.to_owned(), file).as_ref().map_or(0, size);
    }
}

impl FileSystem for Files {
    type File = OpenFile;

    fn open(&mut self, path: &str, purpose: OpenFor) -> io::Result<OpenFile> {
        let name = path.trim_end_matches('/');
        if purpose != OpenFor::Reading && name != path && self.disk.look_up(name).has_folder {
            return failure(libc::EISDIR);
        }
        let entry = self.look_up(path)?;
        let (mut shape, mut as_opened) = (Shape::Regular { size: 0 }, None);
        match (self.info(&entry).map(|info| info.shape), purpose) {
            (Ok(Shape::Stream), _) if entry.place == Path::new("/dev/null") => shape = Shape::Stream,
            // Using a device or a pipe is a side effect, and may never end.
            (Ok(Shape::Stream), _) => return failure(libc::ENOTSUP),
            (Ok(Shape::Directory), OpenFor::Reading) => shape = Shape::Directory,
            (Ok(Shape::Directory), _) => return failure(libc::EISDIR),
            (Ok(_), OpenFor::Writing) => self.replace(&entry.place, Some(Contents::default())),
            (Ok(Shape::Regular { size }), OpenFor::Reading) if size > self.max_bytes as u64 => {}
            (Ok(Shape::Regular { size }), _) if size > self.max_bytes as u64 => return failure(libc::EFBIG),
            (Ok(_), OpenFor::Reading) => as_opened = self.data(&entry)?,
            (Ok(_), OpenFor::Appending) if self.changed.contains_key(&entry.place) => {}
            (Ok(_), OpenFor::Appending) => {
                let file = self.data(&entry)?.map(|data| Contents { data, fingerprint: 1 });
                self.replace(&entry.place, file);
            }
            (Err(error), OpenFor::Reading) => return Err(error),
            (Err(error), _) if error.kind() != io::ErrorKind::NotFound || !entry.has_folder => {
                return Err(error);
            }
            (Err(_), _) => self.replace(&entry.place, Some(Contents::default())),
        }
        Ok(OpenFile { entry, shape, as_opened, position: (purpose != OpenFor::Appending).then_some(0) })
    }

    fn shape(&mut self, file: &OpenFile) -> io::Result<Shape> {
        Ok(self.info(&file.entry).map_or(file.shape, |info| info.shape))
    }

    fn read(&mut self, file: &mut OpenFile, into: &mut [u8]) -> io::Result<usize> {
        let data = match file.shape {
            Shape::Directory => return failure(libc::EISDIR),
            Shape::Stream => return Ok(0),
            Shape::Regular { .. } => {
                self.data(&file.entry)?.or_else(|| file.as_opened.clone()).unwrap_or_default()
            }
        };
        let position = file.position.get_or_insert(0);
        let count = data.get(*position..).unwrap_or_default().read(into)?;
        *position += count;
        Ok(count)
    }

    fn write(&mut self, file: &mut OpenFile, more: &[u8]) -> io::Result<usize> {
        let Some(Some(contents)) = self.changed.get_mut(&file.entry.place) else { return Ok(more.len()) };
        let start = file.position.unwrap_or(contents.data.len());
        let growth = (start + more.len()).saturating_sub(contents.data.len());
        if self.bytes_written + growth > self.max_bytes {
            return failure(libc::ENOSPC);
        }
        self.bytes_written += growth;
        contents.fingerprint = FxBuildHasher.hash_one((contents.fingerprint, start, more));
        let data = Arc::make_mut(&mut contents.data);
        data.resize(data.len() + growth, 0);
        data[start..start + more.len()].copy_from_slice(more);
        file.position = file.position.map(|position| position + more.len());
        Ok(more.len())
    }

    fn stat(&mut self, path: &str) -> io::Result<FileInfo> {
        self.info(&*self.look_up(path)?)
    }

    fn remove(&mut self, path: &str) -> io::Result<()> {
        let entry = self.look_up(path)?;
        if self.info(&entry)?.shape == Shape::Directory {
            return failure(libc::EISDIR);
        }
        self.replace(&entry.place, None);
        Ok(())
    }

    fn access(&mut self, path: &str, mode: u32) -> io::Result<()> {
        // The owner's permissions stand in for the process's.
        if self.stat(path)?.mode >> 6 & mode == mode { Ok(()) } else { failure(libc::EACCES) }
    }

    fn list(&mut self, path: &str) -> io::Result<Vec<String>> {
        let entry = self.disk.look_up(path);
        if self.info(&entry)?.shape != Shape::Directory {
            return failure(libc::ENOTDIR);
        }
        let mut names: BTreeSet<String> = entry.names().or_else(failure)?.into_iter().collect();
        for (place, file) in self.changed.iter().filter(|(place, _)| place.parent() == Some(&entry.place)) {
            let name = place.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if file.is_some() {
                names.insert(name)
            } else {
                names.remove(&name)
            };
        }
        Ok(names.into_iter().collect())
    }

    fn run_job(&mut self, job: &Job) -> io::Result<Opaque> {
        Ok(self.compute(job).0.clone())
    }
}
