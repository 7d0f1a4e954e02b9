//! Tests of the way from text to a resolved tree, and the helpers that they share.

mod any_text;
mod drawing;
mod messages;
mod rules;
mod size;

use super::{ast, parse};
use crate::el::resolve::{Resolution, resolve};
use crate::source::Sources;
use crate::source::diagnostic::{Diagnostic, render};

/// Parses and resolves a text, or gives its errors as a user sees them.
pub(crate) fn analyse(text: &str) -> Result<(ast::Block, Resolution), String> {
    let mut sources = Sources::default();
    // Not the first source, so that mistaking an offset for a position in the text shows.
    sources.add("earlier.el", "log 'earlier'\n");
    let base = sources.add("test.el", text);
    let draw = |errors: Vec<Diagnostic>| render(&errors, &sources, false);
    let program = parse(text, base).map_err(draw)?;
    let resolution = resolve(&program, &Default::default()).map_err(draw)?;
    Ok((program, resolution))
}

#[track_caller]
pub(crate) fn report(text: &str) -> String {
    analyse(text).err().unwrap_or_else(|| panic!("{text:?} has no error"))
}

/// The errors of several programs, ruled off from each other.
#[track_caller]
pub(crate) fn reports(texts: &[&str]) -> String {
    texts.iter().map(|text| report(text)).collect::<Vec<_>>().join("----\n")
}
