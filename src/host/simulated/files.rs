//! Files as a simulated run sees them: each is read from the disk once.

use std::io::{self, Read};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::event_loop::{FileSystem, Shape};

#[derive(Debug, Clone)]
enum Entry {
    File(Rc<Vec<u8>>),
    /// Too large to hold. Only its size can be asked for.
    Huge(u64),
    Directory,
    /// A device or a pipe: reading one is a side effect, and may never end.
    Special,
    Failure(i32),
}

#[derive(Debug, Clone)]
pub(crate) struct OpenFile {
    entry: Entry,
    position: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Files {
    entries: FxHashMap<String, Entry>,
    max_bytes: u64,
}

impl Files {
    pub fn new(max_bytes: usize) -> Self {
        Self { entries: FxHashMap::default(), max_bytes: max_bytes as u64 }
    }

    fn load(&self, path: &str) -> io::Result<Entry> {
        // A fuzzer makes up paths, and must neither wander over the disk nor depend on it.
        if cfg!(fuzzing) {
            return Ok(match path {
                "." => Entry::Directory,
                "example.txt" => Entry::File(Rc::new(b"some text\n".to_vec())),
                _ => Entry::Failure(libc::ENOENT),
            });
        }
        let metadata = std::fs::metadata(path)?;
        Ok(match metadata.file_type() {
            kind if kind.is_dir() => Entry::Directory,
            _ if path == "/dev/null" => Entry::File(Rc::default()),
            kind if !kind.is_file() => Entry::Special,
            _ if metadata.len() > self.max_bytes => Entry::Huge(metadata.len()),
            _ => Entry::File(Rc::new(std::fs::read(path)?)),
        })
    }
}

impl FileSystem for Files {
    type File = OpenFile;

    fn open(&mut self, path: &str) -> io::Result<OpenFile> {
        if !self.entries.contains_key(path) {
            let failure = |error: io::Error| Entry::Failure(error.raw_os_error().unwrap_or(libc::EINVAL));
            self.entries.insert(path.to_owned(), self.load(path).unwrap_or_else(failure));
        }
        match &self.entries[path] {
            Entry::Failure(number) => Err(io::Error::from_raw_os_error(*number)),
            Entry::Special => Err(io::Error::from_raw_os_error(libc::ENOTSUP)),
            entry => Ok(OpenFile { entry: entry.clone(), position: 0 }),
        }
    }

    fn shape(&mut self, file: &OpenFile) -> io::Result<Shape> {
        Ok(match &file.entry {
            Entry::File(data) => Shape::Regular { size: data.len() as u64 },
            Entry::Huge(size) => Shape::Regular { size: *size },
            _ => Shape::Directory,
        })
    }

    fn read(&mut self, file: &mut OpenFile, into: &mut [u8]) -> io::Result<usize> {
        let Entry::File(data) = &file.entry else { return Err(io::Error::from_raw_os_error(libc::EISDIR)) };
        let count = data.get(file.position..).unwrap_or_default().read(into)?;
        file.position += count;
        Ok(count)
    }
}
