//! One text, and the way between its byte offsets and the protocol's lines and UTF-16 columns.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Position, Range, TextDocumentContentChangeEvent as Change, Uri};
use url::Url;

use super::outline::Outline;
use crate::el::modules::real_path;
use crate::source::Span;

pub(super) struct Document {
    /// As the client spells it, if it is open.
    pub uri: Uri,
    /// A buffer that has never had a name has none.
    pub path: Option<PathBuf>,
    /// A file that is not open has none.
    pub version: Option<i32>,
    pub text: String,
    index: OnceCell<Index>,
    outline: OnceCell<Outline>,
}

struct Index {
    line_starts: Vec<usize>,
    /// The offset after each character that is not ASCII, in bytes and in UTF-16 units. It keeps a column
    /// cheap even on a huge line.
    wide_ends: Vec<(usize, usize)>,
}

impl Document {
    pub fn new(uri: Uri, text: String, version: Option<i32>) -> Self {
        Self { path: path_of(&uri), uri, version, text, index: OnceCell::new(), outline: OnceCell::new() }
    }

    /// The server asks for whole texts, but follows a client that sends ranges all the same.
    pub fn changed(&self, changes: Vec<Change>, version: i32) -> Self {
        let mut document = Self::new(self.uri.clone(), self.text.clone(), Some(version));
        for change in changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(change) => document.text = change.text,
                Change::TextDocumentContentChangePartial(change) => {
                    let [start, end] = [change.range.start, change.range.end].map(|at| document.offset(at));
                    document.text.replace_range(start as usize..end.max(start) as usize, &change.text);
                }
            }
            document.index.take();
        }
        document
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.text))
    }

    /// What a message calls it.
    pub fn name(&self) -> String {
        let file_name = self.path.as_deref().and_then(Path::file_name);
        file_name.map_or_else(|| self.uri.to_string(), |name| name.display().to_string())
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or("")
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> u32 {
        let Some(&start) = self.index().line_starts.get(position.line as usize) else {
            return self.text.len() as u32;
        };
        let mut units = 0;
        let before = self.text[start..].chars().take_while(|&character| {
            units += character.len_utf16();
            units <= position.character as usize && !matches!(character, '\r' | '\n')
        });
        (start + before.map(char::len_utf8).sum::<usize>()) as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let (index, at) = (self.index(), self.text.floor_char_boundary(offset as usize));
        let line = index.line_starts.partition_point(|&start| start <= at) - 1;
        let character = index.units_before(at) - index.units_before(index.line_starts[line]);
        Position { line: line as u32, character: character as u32 }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    pub fn location(&self, span: Span) -> Location {
        Location { uri: self.uri.clone(), range: self.range(span) }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.text))
    }
}

impl Index {
    fn of(text: &str) -> Self {
        let mut index = Self { line_starts: vec![0], wide_ends: vec![(0, 0)] };
        let mut units = 0;
        for (at, character) in text.char_indices() {
            let end = at + character.len_utf8();
            units += character.len_utf16();
            if character == '\n' || (character == '\r' && !text[end..].starts_with('\n')) {
                index.line_starts.push(end);
            } else if !character.is_ascii() {
                index.wide_ends.push((end, units));
            }
        }
        index
    }

    fn units_before(&self, at: usize) -> usize {
        let (bytes, units) = self.wide_ends[self.wide_ends.partition_point(|&(end, _)| end <= at) - 1];
        units + (at - bytes)
    }
}

pub(super) fn path_of(uri: &Uri) -> Option<PathBuf> {
    let url = Url::parse(uri.as_ref()).ok().filter(|url| url.scheme() == "file")?;
    Some(real_path(&url.to_file_path().ok()?))
}

pub(super) fn uri_of(path: &Path) -> Option<Uri> {
    Some(Url::from_file_path(path).ok()?.as_str().into())
}
