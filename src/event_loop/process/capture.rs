//! Output that is kept in memory, up to a limit.

use std::cell::RefCell;
use std::hash::Hasher;
use std::io::{self, Write};
use std::rc::Rc;

use super::Output;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

/// Both streams, in the order in which a terminal shows them. No two neighbours are of one stream.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Transcript(Vec<(Stream, String)>);

impl Transcript {
    pub fn push(&mut self, stream: Stream, text: &str) {
        match self.0.last_mut() {
            Some((last, earlier)) if *last == stream => earlier.push_str(text),
            _ => self.0.extend((!text.is_empty()).then(|| (stream, text.to_owned()))),
        }
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Stream, &str)> {
        self.0.iter().map(|(stream, text)| (*stream, text.as_str()))
    }

    pub fn of(&self, wanted: Stream) -> String {
        self.pieces().filter(|&(stream, _)| stream == wanted).map(|(_, text)| text).collect()
    }

    pub fn bytes(&self) -> usize {
        self.pieces().map(|(_, text)| size_of::<(Stream, String)>() + text.len()).sum()
    }

    pub fn remove_from_end(&mut self, ending: &str) {
        if let Some((_, last)) = self.0.last_mut().filter(|(_, last)| last.ends_with(ending)) {
            last.truncate(last.len() - ending.len());
            self.0.pop_if(|(_, last)| last.is_empty());
        }
    }

    /// Adds to a running hash, which does not depend on how the output is cut into transcripts.
    pub fn feed(&self, hasher: &mut impl Hasher) {
        for (stream, text) in self.pieces() {
            match stream {
                Stream::Stdout => hasher.write(text.as_bytes()),
                // UTF-8 never has this byte.
                Stream::Stderr => text.bytes().for_each(|byte| hasher.write(&[0xFF, byte])),
            }
        }
    }
}

impl<'a> FromIterator<&'a Self> for Transcript {
    fn from_iter<I: IntoIterator<Item = &'a Self>>(parts: I) -> Self {
        let mut whole = Self::default();
        parts.into_iter().flat_map(Self::pieces).for_each(|(stream, text)| whole.push(stream, text));
        whole
    }
}

/// Its clones share one buffer.
#[derive(Clone)]
pub(crate) struct Capture {
    kept: Rc<RefCell<Kept>>,
    stream: Stream,
    /// For each stream.
    limit: usize,
}

#[derive(Default)]
struct Kept {
    pieces: Vec<(Stream, Vec<u8>)>,
    lengths: [usize; 2],
}

impl Capture {
    pub fn new(limit: usize) -> Self {
        Self { kept: Rc::default(), stream: Stream::Stdout, limit }
    }

    /// Keeps both streams here.
    pub fn output(&self) -> Output {
        Output::new(Box::new(self.clone()), Box::new(Self { stream: Stream::Stderr, ..self.clone() }), false)
    }

    pub fn take(&self) -> String {
        self.take_both().of(Stream::Stdout)
    }

    pub fn take_both(&self) -> Transcript {
        let pieces = self.kept.take().pieces.into_iter();
        Transcript(pieces.map(|(stream, bytes)| (stream, String::from_utf8_lossy(&bytes).into())).collect())
    }
}

impl Write for Capture {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let Kept { pieces, lengths } = &mut *self.kept.borrow_mut();
        if lengths[self.stream as usize] + more.len() > self.limit {
            return Err(io::Error::other("it has outgrown the memory limit"));
        }
        lengths[self.stream as usize] += more.len();
        match pieces.last_mut() {
            Some((last, earlier)) if *last == self.stream => earlier.extend_from_slice(more),
            _ => pieces.extend((!more.is_empty()).then(|| (self.stream, more.to_vec()))),
        }
        Ok(more.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
