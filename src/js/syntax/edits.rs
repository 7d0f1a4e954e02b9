//! Changes to a text that leave every line where it was.

use oxc_span::Span as Range;

#[derive(Default)]
pub(super) struct Edits {
    /// Each byte there becomes a space, unless it ends a line.
    blanks: Vec<Range>,
    replacements: Vec<(u32, u8)>,
    /// Those at one offset go in the order in which they were made.
    insertions: Vec<(u32, String)>,
    /// The ends of what `surround` has added, which go ahead of the other insertions at their offset.
    ends: Vec<(u32, String)>,
}

/// Where a rewritten text is longer than its original.
#[derive(Debug, Default)]
pub(in crate::js) struct Insertions(Vec<Insertion>);

#[derive(Debug)]
struct Insertion {
    /// Both count from 1, in the original.
    line: u32,
    column: u32,
    length: u32,
}

impl Edits {
    pub fn blank(&mut self, range: Range) {
        self.blanks.push(range);
    }

    pub fn replace(&mut self, offset: u32, character: u8) {
        self.replacements.push((offset, character));
    }

    pub fn insert(&mut self, offset: u32, text: &str) {
        self.insertions.push((offset, text.replace(['\r', '\n'], " ")));
    }

    /// Inserts code of evloop's own, between the marks by which `lib/engine/function-text.js` takes it out again.
    pub fn add(&mut self, offset: u32, code: &str) {
        self.insertions.push((offset, marked(code)));
    }

    /// Adds code around an expression. Of two that start or end together, the outer one must be given first.
    pub fn surround(&mut self, range: Range, before: &str, after: &str) {
        self.add(range.start, before);
        self.ends.push((range.end, marked(after)));
    }

    pub fn apply(mut self, text: &str) -> (String, Insertions) {
        let mut bytes = text.as_bytes().to_vec();
        for range in self.blanks {
            let blanked = bytes[range.start as usize..range.end as usize].iter_mut();
            blanked.filter(|byte| !matches!(byte, b'\r' | b'\n')).for_each(|byte| *byte = b' ');
        }
        self.replacements.into_iter().for_each(|(offset, character)| bytes[offset as usize] = character);
        self.insertions.splice(..0, self.ends.into_iter().rev());
        self.insertions.sort_by_key(|&(offset, _)| offset);
        let (mut result, mut made) = (Vec::with_capacity(bytes.len()), Vec::new());
        let (mut copied, mut line, mut line_start) = (0, 1, 0);
        for (offset, added) in self.insertions.iter().map(|(offset, added)| (*offset as usize, added)) {
            for end in (copied..offset).filter(|&at| bytes[at] == b'\n') {
                (line, line_start) = (line + 1, end + 1);
            }
            result.extend_from_slice(&bytes[std::mem::replace(&mut copied, offset)..offset]);
            result.extend_from_slice(added.as_bytes());
            made.push(Insertion {
                line,
                column: (offset - line_start) as u32 + 1,
                length: added.len() as u32,
            });
        }
        result.extend_from_slice(&bytes[copied..]);
        (String::from_utf8_lossy(&result).into_owned(), Insertions(made))
    }
}

/// The blank keeps a mark from running into a `/` before it.
fn marked(code: &str) -> String {
    format!("\u{b}/*$evloop$*/{code}/**/")
}

impl Insertions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn original_column(&self, line: u32, mut column: u32) -> u32 {
        let first = self.0.partition_point(|insertion| insertion.line < line);
        for insertion in self.0[first..].iter().take_while(|insertion| insertion.line == line) {
            if column > insertion.column {
                column = column.saturating_sub(insertion.length).max(insertion.column);
            }
        }
        column
    }
}

#[test]
fn lines_stay_and_columns_map_back() {
    let mut edits = Edits::default();
    edits.blank(Range::new(1, 5));
    edits.insert(8, "<\n>");
    let (text, insertions) = edits.apply("aé\nbc\ndef");
    assert_eq!(text, "a  \n c\nd< >ef");
    assert_eq!([1, 2, 4, 5, 6].map(|column| insertions.original_column(3, column)), [1, 2, 2, 2, 3]);
}
