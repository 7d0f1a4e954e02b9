//! Reads a command's output while it runs, and keeps only a bounded part of it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::sync::LazyLock;

use regex_lite::Regex;
use rustix::fs::{FallocateFlags, fallocate};
use xxhash_rust::xxh3::Xxh3;

use super::tap::Tap;

/// This much of the start is kept, and as much of the end.
const KEPT: usize = 256 << 10;
const LONGEST_LINE: u64 = 64 << 10;
/// A command may write faster than this reads, and must still be stopped in time.
const MOST_LINES_AT_ONCE: usize = 200_000;

#[derive(Default)]
pub(crate) struct Output {
    /// Both streams.
    pub text: String,
    pub tap: Tap,
    /// Of all of it, if that was asked for: without process ids, and without durations too.
    pub digests: [u64; 2],
}

pub(super) struct Reader {
    file: BufReader<File>,
    line: Vec<u8>,
    start: Vec<u8>,
    end: VecDeque<u8>,
    tap: Tap,
    hashers: Option<[Xxh3; 2]>,
}

impl Reader {
    pub fn new(file: File, is_compared: bool) -> Self {
        let (line, start, end, tap) = Default::default();
        Self {
            file: BufReader::new(file),
            line,
            start,
            end,
            tap,
            hashers: is_compared.then(Default::default),
        }
    }

    /// Tells whether it has come to the end of what there is.
    pub fn read_on(&mut self) -> io::Result<bool> {
        let mut is_at_the_end = false;
        for _ in 0..MOST_LINES_AT_ONCE {
            let count = self.file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut self.line)?;
            is_at_the_end = !self.line.ends_with(b"\n") && (count as u64) < LONGEST_LINE;
            if is_at_the_end {
                break;
            }
            self.take_line();
        }
        // The folder may be in memory. Where holes cannot be made, the file just stays whole.
        let read = self.file.stream_position()?;
        _ = fallocate(self.file.get_ref(), FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, 0, read);
        Ok(is_at_the_end)
    }

    fn take_line(&mut self) {
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [
                r"\(node:\d+\)",
                r"\(node:\d+\)|\s*\(?[\d.]+ ?[mµ]?s\b\)?|duration_ms:? [\d.]+|\d\d:\d\d:\d\d|\d+%",
            ]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
        });
        let text = String::from_utf8_lossy(&self.line);
        self.tap.take(&text);
        for (hasher, pattern) in self.hashers.iter_mut().flatten().zip(PATTERNS.iter()) {
            hasher.update(pattern.replace_all(&text, "").as_bytes());
        }
        if self.start.len() < KEPT {
            self.start.extend(&self.line);
        } else {
            self.end.extend(&self.line);
            self.end.drain(..self.end.len().saturating_sub(KEPT));
        }
        self.line.clear();
    }

    pub fn finish(mut self) -> io::Result<Output> {
        while !self.read_on()? {}
        self.take_line();
        self.start.extend(self.end);
        let text =
            String::from_utf8_lossy(&anstream::adapter::strip_bytes(&self.start).into_vec()).into_owned();
        let digests = self.hashers.map(|all| all.map(|hasher| hasher.digest())).unwrap_or_default();
        Ok(Output { text, tap: self.tap, digests })
    }
}
