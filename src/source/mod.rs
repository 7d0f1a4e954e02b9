//! Holds source texts and turns byte offsets into lines and columns.
//!
//! All texts share one space of offsets, so a bare offset says which file or REPL entry it is in.

pub(crate) mod diagnostic;
pub(crate) mod error;
pub(crate) mod pasted;
pub(crate) mod remedy;
pub(crate) mod script;

use std::sync::Arc;

/// A range of bytes in the offset space of a [`Sources`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self::new(self.start, last.end)
    }

    pub fn contains(self, offset: u32) -> bool {
        (self.start..self.end).contains(&offset)
    }
}

/// Lines and columns count from 1, and columns count characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Location {
    pub file: usize,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Sources {
    files: Vec<Arc<File>>,
    /// What locations count as files. A text that has been joined from several is as many parts.
    parts: Vec<Arc<Part>>,
}

#[derive(Debug)]
struct Part {
    name: String,
    span: Span,
    /// How many lines of its text come before it.
    earlier_lines: usize,
}

impl Sources {
    /// Adds a text and gives the offset of its first byte.
    pub fn add(&mut self, name: &str, text: &str) -> u32 {
        self.add_joined(name, text, &[])
    }

    /// Likewise, with the name and the start of each later part. A part starts a line.
    pub fn add_joined(&mut self, name: &str, text: &str, later: &[(String, usize)]) -> u32 {
        let base = self.next_base();
        let file = File::new(text, base);
        let starts = [(name, 0)].into_iter().chain(later.iter().map(|(name, start)| (name.as_str(), *start)));
        let ends = later.iter().map(|&(_, start)| start).chain([text.len()]);
        self.parts.extend(starts.zip(ends).map(|((name, start), end)| {
            let span = Span::new(file.offset(start), file.offset(end));
            Arc::new(Part { name: name.to_owned(), span, earlier_lines: file.line_index(start) })
        }));
        self.files.push(Arc::new(file));
        base
    }

    /// The offset that the next text will get.
    pub fn next_base(&self) -> u32 {
        // The gap of one keeps the end of a text apart from the start of the next.
        self.files.last().map_or(0, |last| last.offset(last.text.len() + 1))
    }

    pub fn locate(&self, offset: u32) -> Location {
        let Some((file, at)) = self.find(offset) else {
            return Location { file: 0, line: 1, column: 1 };
        };
        let line = file.line_index(at);
        let column =
            file.characters_before(at).saturating_sub(file.characters_before(file.line_starts[line]));
        let part = self.parts.partition_point(|part| part.span.start <= offset) - 1;
        Location {
            file: part,
            line: (line - self.parts[part].earlier_lines) as u32 + 1,
            column: column as u32 + 1,
        }
    }

    /// The word at a line and a byte of that line, both counted from 1, in the text that starts at `base`.
    pub fn word_at(&self, base: u32, line: u32, byte: u32) -> Span {
        let Some((file, _)) = self.find(base) else { return Span::default() };
        let line_start =
            file.line_starts.get(line.saturating_sub(1) as usize).copied().unwrap_or(file.text.len());
        let line = self.text(self.line_around(file.offset(line_start)));
        let indent = line.len() - line.trim_start().len();
        let wanted = (byte.saturating_sub(1) as usize).clamp(indent, line.len());
        let start = (0..=wanted).rfind(|&at| line.is_char_boundary(at)).unwrap_or(0);
        let rest = line[start..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '$');
        let end =
            (line.len() - rest.len()).max(start + line[start..].chars().next().map_or(0, char::len_utf8));
        Span::new(file.offset(line_start + start), file.offset(line_start + end))
    }

    /// "line 3", with the name of the file unless that is the first.
    pub fn place(&self, offset: u32) -> String {
        match self.locate(offset) {
            Location { file: 0, line, .. } => format!("line {line}"),
            Location { file, line, .. } => format!("line {line} of {}", self.name(file)),
        }
    }

    /// The name and the text of each.
    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parts.iter().map(|part| (part.name.as_str(), self.text(part.span)))
    }

    pub fn name(&self, file: usize) -> &str {
        self.parts.get(file).map_or("", |part| &part.name)
    }

    /// The text of a span, or nothing if it is not a range of characters of one source.
    pub fn text(&self, span: Span) -> &str {
        let Some((file, start)) = self.find(span.start) else { return "" };
        file.text.get(start..span.end.saturating_sub(file.base) as usize).unwrap_or("")
    }

    /// All of the text that holds `offset`.
    pub fn whole(&self, offset: u32) -> Span {
        self.find(offset)
            .map_or(Span::default(), |(file, _)| Span::new(file.base, file.offset(file.text.len())))
    }

    /// The line that holds `offset`, without its line break.
    pub fn line_around(&self, offset: u32) -> Span {
        let Some((file, at)) = self.find(offset) else { return Span::default() };
        let line = file.line_index(at);
        let start = file.line_starts[line];
        let next = file.line_starts.get(line + 1).copied().unwrap_or(file.text.len());
        let length = file.text[start..next].trim_end_matches(['\r', '\n']).len();
        Span::new(file.offset(start), file.offset(start + length))
    }

    /// The file that holds `offset`, and the position in its text.
    fn find(&self, offset: u32) -> Option<(&File, usize)> {
        let index = self.files.partition_point(|file| file.base <= offset).checked_sub(1)?;
        let file = &self.files[index];
        Some((file, file.text.len().min((offset - file.base) as usize)))
    }
}

const CHUNK_BYTES: usize = 256;

#[derive(Debug)]
struct File {
    text: String,
    base: u32,
    line_starts: Vec<usize>,
    /// How many characters precede each chunk, so that a column is cheap even on a huge line.
    chunk_characters: Vec<usize>,
}

impl File {
    fn new(text: &str, base: u32) -> Self {
        let bytes = text.as_bytes();
        let mut line_starts = vec![text.strip_prefix('\u{feff}').map_or(0, |rest| text.len() - rest.len())];
        for (at, &byte) in bytes.iter().enumerate() {
            if byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n')) {
                line_starts.push(at + 1);
            }
        }
        let mut total = 0;
        let mut chunk_characters = vec![0];
        for chunk in bytes.chunks(CHUNK_BYTES) {
            total += count_characters(chunk);
            chunk_characters.push(total);
        }
        Self { text: text.to_owned(), base, line_starts, chunk_characters }
    }

    fn offset(&self, at: usize) -> u32 {
        self.base.saturating_add(u32::try_from(at).unwrap_or(u32::MAX))
    }

    fn line_index(&self, at: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= at).saturating_sub(1)
    }

    fn characters_before(&self, at: usize) -> usize {
        let chunk = at / CHUNK_BYTES;
        self.chunk_characters[chunk] + count_characters(&self.text.as_bytes()[chunk * CHUNK_BYTES..at])
    }
}

/// Counts the bytes that begin a character, since a chunk may cut one in two.
fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position_of_x(text: &str) -> (u32, u32) {
        let mut sources = Sources::default();
        sources.add("earlier.el", "log 1\n");
        let base = sources.add("test.el", text);
        let location = sources.locate(base + text.find('x').unwrap() as u32);
        assert_eq!(sources.name(location.file), "test.el");
        (location.line, location.column)
    }

    #[test]
    fn every_kind_of_line_break_counts_once() {
        assert_eq!(position_of_x("a\nb\r\nc\r x"), (4, 2));
    }

    #[test]
    fn columns_count_characters_but_not_the_byte_order_mark() {
        assert_eq!(position_of_x("\u{feff}x"), (1, 1));
        assert_eq!(position_of_x(&format!("é\n{}x", "時".repeat(1000))), (2, 1001));
    }

    #[test]
    fn the_end_of_a_text_belongs_to_it() {
        let mut sources = Sources::default();
        sources.add("first", "ab");
        let second = sources.add("second", "cd");
        assert_eq!(sources.locate(2), Location { file: 0, line: 1, column: 3 });
        assert_eq!(sources.text(Span::new(second, second + 2)), "cd");
        assert_eq!(sources.text(Span::new(0, 99)), "");
    }
}
