//! Turns the formatter's result into an edit.

use gen_lsp_types::TextEdit;

use super::document::Document;
use crate::el::format::format;
use crate::source::Span;

/// A text that does not parse gets `None` and no error, which would interrupt every save.
pub(super) fn edits(document: &Document) -> Option<Vec<TextEdit>> {
    let (old, new) = (&document.text, format(&document.text).ok()?);
    if *old == new {
        return Some(Vec::new());
    }
    // The lines that stay at either end are left out, so that the cursor and marks on them stay too.
    let head = length_in_common(old.split_inclusive('\n'), new.split_inclusive('\n'));
    let tail =
        length_in_common(old[head..].split_inclusive('\n').rev(), new[head..].split_inclusive('\n').rev());
    let range = document.range(Span::new(head as u32, (old.len() - tail) as u32));
    Some(vec![TextEdit { range, new_text: new[head..new.len() - tail].to_owned() }])
}

fn length_in_common<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
}
