//! Lays a program out in the one style.
//!
//! It works on tokens, and keeps the author's line breaks where the style has no rule. `pieces` reads the
//! tokens and what lies between them, `breaks` settles where lines end, and `print` indents and spaces.

mod breaks;
mod pieces;
mod print;
#[cfg(test)]
mod tests;

use pieces::Pieces;

use crate::el::syntax::parse;
use crate::source::Span;
use crate::source::diagnostic::Diagnostic;

/// Errors count their offsets from the start of `text`. A byte order mark and CRLF line ends are kept.
pub(crate) fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    parse(text, 0)?;
    let mut pieces = Pieces::read(text);
    breaks::settle(&mut pieces.list);
    let formatted = print::print(&pieces);
    if !Pieces::read(&formatted).say_the_same_as(&pieces) {
        let error = Diagnostic::new("formatting would change what this program means", Span::default());
        return Err(vec![error.note("this is a fault in evloop, and the program is left as it is")]);
    }
    Ok(formatted)
}
