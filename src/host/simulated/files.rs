//! The file system of a simulated run, which changes nothing on the disk.

use std::hash::{BuildHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxBuildHasher;

use super::SimulatedHost;
use super::tree::{Change, Contents, Tree, after_move, failure};
use crate::event_loop::{
    Call, FileAction, FileInfo, FileSystem, Finished, Loop, Opaque, OpenFor, Profile, Reply, Shape,
    UNKNOWN_SIZE_CHUNK, Work,
};
use crate::limits::Interrupt;
use crate::system::kind_of;

/// The usual one stands in for the process's.
const UMASK: u32 = 0o022;

#[derive(Debug, Clone)]
pub(crate) struct Files {
    tree: Tree,
    /// Each rename so far, since an open file goes with its name.
    moves: Vec<Arc<(PathBuf, PathBuf)>>,
    /// How many pieces of standard input have been read, and so are kept.
    input_pieces: usize,
    /// Of one file that is read, and of all that are written.
    max_bytes: usize,
    /// Stops a job.
    interrupt: Interrupt,
    /// Shared with the hosts of its jobs.
    pub varying: Arc<Varying>,
}

/// What a program has used that differs from run to run.
#[derive(Debug, Default)]
pub(crate) struct Varying {
    pub clock: AtomicBool,
    pub random: AtomicBool,
}

#[derive(Debug, Clone)]
pub(crate) struct OpenFile {
    /// `None` once another file has been renamed over it.
    place: Option<PathBuf>,
    /// How many renames `place` has been through.
    moves: usize,
    shape: Shape,
    /// What is read once the file has been removed.
    as_opened: Option<Arc<Vec<u8>>>,
    /// `None` when appending.
    position: Option<usize>,
}

impl Hash for Files {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.tree.changes, &self.moves).hash(state);
    }
}

impl Hash for OpenFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.place, self.moves, self.position, self.shape).hash(state);
    }
}

impl Files {
    pub fn new(max_bytes: usize, interrupt: Interrupt) -> Self {
        let (tree, moves, varying) = Default::default();
        Self { tree, moves, input_pieces: 0, max_bytes, interrupt, varying }
    }

    /// In microseconds. Finding that out runs the job.
    pub fn length_of(&self, job: &Work) -> u64 {
        self.compute(job).map_or(0, |finished| (finished.ms * 1000.0).min(1e15) as u64)
    }

    /// The memory that stands in for the disk.
    pub fn bytes(&self) -> usize {
        let moves = self.moves.len() * 4 * size_of::<(PathBuf, PathBuf)>();
        let input = self.input_pieces * UNKNOWN_SIZE_CHUNK;
        self.tree.bytes_written + self.tree.bytes_of_names + self.tree.disk.bytes() + moves + input
    }

    /// Whether the result of either call can depend on which comes first.
    pub fn conflict(&self, first: &Call, second: &Call) -> bool {
        let is_inert = |call: &Call| {
            call.path().is_none() || matches!(call, Call::OnFile { action: FileAction::Close, .. })
        };
        if is_inert(first) || is_inert(second) || !(first.changes_files() || second.changes_files()) {
            return false;
        }
        let Some((ones, others)) = self.places_of(first).zip(self.places_of(second)) else { return true };
        // A call on a folder bears on all that is in it, and the other way round.
        ones.iter().any(|one| others.iter().any(|other| one.starts_with(other) || other.starts_with(one)))
    }

    /// `None` if it could be any: the path leads nowhere yet, or the file may have moved since it was opened.
    fn places_of(&self, call: &Call) -> Option<Vec<PathBuf>> {
        let dest = match call {
            Call::OnFile { .. } if !self.moves.is_empty() => return None,
            Call::Rename { dest, .. } => Some(dest.as_str()),
            _ => None,
        };
        let ways = call.path().into_iter().chain(dest).flat_map(|path| [(path, true), (path, false)]);
        ways.map(|(path, follows)| self.tree.resolve(path, follows).ok()).collect()
    }

    fn compute<'a>(&self, job: &'a Work) -> io::Result<&'a Finished> {
        let files = || Self { varying: Arc::clone(&self.varying), ..Self::new(0, Interrupt::default()) };
        job.run(
            || Box::new(Loop::new(SimulatedHost::new(1, None, files()), Profile::default())),
            &self.interrupt,
        )
    }

    fn place_of(&self, file: &OpenFile) -> Option<PathBuf> {
        self.moves[file.moves..].iter().try_fold(file.place.clone()?, |place, moved| {
            let (from, to) = &**moved;
            (place != *to).then(|| after_move(&place, from, to).unwrap_or(place))
        })
    }

    /// Brings the file up to date with the renames, and gives its place.
    fn follow(&self, file: &mut OpenFile) -> Option<PathBuf> {
        (file.place, file.moves) = (self.place_of(file), self.moves.len());
        file.place.clone()
    }

    fn is_folder(&self, place: &Path) -> io::Result<bool> {
        Ok(self.tree.info(place)?.shape == Shape::Directory)
    }

    fn check_empty(&self, folder: &Path) -> io::Result<()> {
        if self.tree.names(folder)?.is_empty() { Ok(()) } else { failure(libc::ENOTEMPTY) }
    }
}

impl FileSystem for Files {
    type File = OpenFile;

    fn open(&mut self, path: &str, purpose: OpenFor) -> io::Result<OpenFile> {
        let name = path.trim_end_matches('/');
        if purpose != OpenFor::Reading && name != path && self.tree.resolve(name, true).is_ok() {
            return failure(libc::EISDIR);
        }
        let (place, tree) = (self.tree.resolve(path, true)?, &mut self.tree);
        let (mut shape, mut as_opened) = (Shape::Regular { size: 0 }, None);
        match (tree.info(&place).map(|info| info.shape), purpose) {
            (Ok(_), OpenFor::Creating) => return failure(libc::EEXIST),
            (Ok(Shape::Stream), _) if place == Path::new("/dev/null") => shape = Shape::Stream,
            // Using a device or a pipe is a side effect, and may never end.
            (Ok(Shape::Stream), _) => return failure(libc::ENOTSUP),
            (Ok(Shape::Directory), OpenFor::Reading) => shape = Shape::Directory,
            (Ok(Shape::Directory), _) => return failure(libc::EISDIR),
            (Ok(_), OpenFor::Writing) => tree.replace(&place, Change::File(Contents::default())),
            (Ok(Shape::Regular { size }), OpenFor::Reading) if size > self.max_bytes as u64 => {}
            // The run is about to stop, and must not first load every file that it has asked for.
            (Ok(_), OpenFor::Reading) if tree.disk.bytes() > self.max_bytes => {}
            (Ok(Shape::Regular { size }), _) if size > self.max_bytes as u64 => return failure(libc::EFBIG),
            (Ok(_), OpenFor::Reading) => as_opened = tree.data(&place)?,
            (Ok(_), _) if matches!(tree.changes.get(&place), Some(Change::File(_))) => {}
            (Ok(_), _) => {
                let data = tree.data(&place)?.unwrap_or_default();
                tree.replace(
                    &place,
                    Change::File(Contents { fingerprint: FxBuildHasher.hash_one(&data), data }),
                );
            }
            (Err(error), OpenFor::Reading | OpenFor::Updating) => return Err(error),
            (Err(error), _) if kind_of(&error) != io::ErrorKind::NotFound => return Err(error),
            (Err(_), _) => tree.replace(&place, Change::File(Contents::default())),
        }
        let position = (purpose != OpenFor::Appending).then_some(0);
        Ok(OpenFile { place: Some(place), moves: self.moves.len(), shape, as_opened, position })
    }

    fn shape(&mut self, file: &OpenFile) -> io::Result<Shape> {
        let as_opened = file.as_opened.as_ref().map(|data| Shape::Regular { size: data.len() as u64 });
        let now = self.place_of(file).and_then(|place| self.tree.info(&place).ok());
        Ok(now.map(|info| info.shape).or(as_opened).unwrap_or(file.shape))
    }

    fn read(&mut self, file: &mut OpenFile, into: &mut [u8]) -> io::Result<usize> {
        let now = match (file.shape, self.follow(file)) {
            (Shape::Directory, _) => return failure(libc::EISDIR),
            (Shape::Stream, _) => return Ok(0),
            (_, Some(place))
                if self.tree.info(&place).is_ok_and(|info| info.size > self.max_bytes as u64) =>
            {
                return failure(libc::EFBIG);
            }
            (_, Some(place)) => self.tree.data(&place)?,
            (_, None) => None,
        };
        let data = now.or_else(|| file.as_opened.clone()).unwrap_or_default();
        let position = file.position.get_or_insert(0);
        let count = data.get(*position..).unwrap_or_default().read(into)?;
        *position += count;
        Ok(count)
    }

    fn write(&mut self, file: &mut OpenFile, more: &[u8]) -> io::Result<usize> {
        let change = self.follow(file).and_then(|place| self.tree.changes.get_mut(&place));
        let Some(Change::File(contents)) = change else { return Ok(more.len()) };
        let start = file.position.unwrap_or(contents.data.len());
        let growth = start.saturating_add(more.len()).saturating_sub(contents.data.len());
        if self.tree.bytes_written.saturating_add(growth) > self.max_bytes {
            return failure(libc::ENOSPC);
        }
        self.tree.bytes_written += growth;
        contents.fingerprint = FxBuildHasher.hash_one((contents.fingerprint, start, more));
        let data = Arc::make_mut(&mut contents.data);
        data.resize(data.len() + growth, 0);
        data[start..start + more.len()].copy_from_slice(more);
        file.position = file.position.map(|position| position + more.len());
        Ok(more.len())
    }

    fn seek(&mut self, file: &mut OpenFile, position: u64) -> io::Result<()> {
        file.position = file.position.map(|_| usize::try_from(position).unwrap_or(usize::MAX));
        Ok(())
    }

    fn stat(&mut self, path: &str) -> io::Result<FileInfo> {
        self.tree.info(&self.tree.resolve(path, true)?)
    }

    fn stat_link(&mut self, path: &str) -> io::Result<FileInfo> {
        self.tree.info(&self.tree.resolve(path, false)?)
    }

    fn remove(&mut self, path: &str) -> io::Result<()> {
        let place = self.tree.resolve(path, false)?;
        if self.is_folder(&place)? {
            return failure(libc::EISDIR);
        }
        self.tree.replace(&place, Change::Removed);
        Ok(())
    }

    fn make_folder(&mut self, path: &str, mode: u32) -> io::Result<()> {
        let place = self.tree.resolve(path, false)?;
        match self.tree.info(&place) {
            Ok(_) => return failure(libc::EEXIST),
            Err(error) if kind_of(&error) != io::ErrorKind::NotFound => return Err(error),
            Err(_) => self.tree.replace(&place, Change::Folder(mode & 0o777 & !UMASK)),
        }
        Ok(())
    }

    fn remove_folder(&mut self, path: &str) -> io::Result<()> {
        let place = self.tree.resolve(path, false)?;
        if path.trim_end_matches('/').rsplit('/').next() == Some(".") {
            return failure(libc::EINVAL);
        }
        self.check_empty(&place)?;
        self.tree.replace(&place, Change::Removed);
        Ok(())
    }

    fn rename(&mut self, path: &str, dest: &str) -> io::Result<()> {
        let (from, to) = (self.tree.resolve(path, false)?, self.tree.resolve(dest, false)?);
        match (self.is_folder(&from)?, self.is_folder(&to)) {
            _ if from == to => return Ok(()),
            _ if to.starts_with(&from) => return failure(libc::EINVAL),
            _ if from.starts_with(&to) => return failure(libc::ENOTEMPTY),
            (true, Ok(_)) => self.check_empty(&to)?,
            (false, Ok(true)) => return failure(libc::EISDIR),
            (false, _) if dest.ends_with('/') => return failure(libc::ENOTDIR),
            _ => {}
        }
        self.tree.rename(&from, &to);
        self.moves.push(Arc::new((from, to)));
        Ok(())
    }

    fn access(&mut self, path: &str, mode: u32) -> io::Result<()> {
        // The owner's permissions stand in for the process's.
        if self.stat(path)?.mode >> 6 & mode == mode { Ok(()) } else { failure(libc::EACCES) }
    }

    fn list(&mut self, path: &str) -> io::Result<Vec<String>> {
        self.tree.names(&self.tree.resolve(path, true)?)
    }

    fn read_input(&mut self, earlier_pieces: usize) -> io::Result<Reply> {
        self.input_pieces = earlier_pieces + 1;
        super::input::piece(earlier_pieces)
    }

    fn run_work(&mut self, job: &Work) -> io::Result<Opaque> {
        Ok(self.compute(job)?.outcome.clone())
    }
}
