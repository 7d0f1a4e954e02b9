//! What is learnt from a program's text, and changed in it, with oxc's parser.

mod awaits;
mod busy_wait;
mod continues;
mod edits;
mod exports;
mod types;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

pub(super) use awaits::{DECLARATION, Resumptions};
pub(super) use busy_wait::busy_waits;
pub(super) use edits::Insertions;
pub(super) use exports::exports_of;

use crate::limits::Size;
use crate::source::Span;
use crate::source::diagnostic::Diagnostic;
use crate::source::remedy::Remedy;
use edits::Edits;

/// The parser and its visitors recurse, with at most this much stack for a level of nesting.
const STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 8192 } else { 2048 };
/// Enough for whatever the engine has accepted. TypeScript is parsed before the engine has seen it.
const MOST_STACK: usize = 1 << 30;
const LARGEST_TYPESCRIPT: usize = 512 << 10;

/// A file as the engine gets it.
pub(super) struct Rewritten {
    pub text: String,
    pub insertions: Insertions,
    pub resumptions: Resumptions,
}

/// For JavaScript that the engine has accepted. `None` if it needs no change. `base` is the offset of the text.
pub(super) fn instrument(text: &str, base: u32, is_module: bool) -> Option<Rewritten> {
    if !["async", "await", "continue"].iter().any(|word| text.contains(word)) {
        return None;
    }
    parse(text, if is_module { SourceType::mjs() } else { SourceType::cjs() }, |parsed| {
        let rewritten = parsed.errors.is_empty().then(|| rewrite(parsed, base, Edits::default()));
        rewritten.filter(|rewritten| !rewritten.insertions.is_empty())
    })
}

/// The result is instrumented too.
pub(super) fn strip_types(text: &str, base: u32) -> Result<Rewritten, Diagnostic> {
    if text.len() > LARGEST_TYPESCRIPT {
        let message = format!("a TypeScript file may have at most {}", Size(LARGEST_TYPESCRIPT));
        return Err(Diagnostic::new(message, Span::new(base, base)).hint("compile it to JavaScript first"));
    }
    parse(text, SourceType::ts(), |parsed| {
        if let Some(error) = parsed.errors.first() {
            let label = error.labels.iter().flatten().next();
            let (start, length) =
                label.map_or((0, 0), |label| (base + label.offset() as u32, label.len() as u32));
            return Err(Diagnostic::new(
                format!("SyntaxError: {}", error.message),
                Span::new(start.max(base), start.max(base) + length),
            ));
        }
        let mut edits = Edits::default();
        types::strip(&parsed.program, &mut edits).map_err(|(range, what)| {
            Diagnostic::new(
                format!("{what} is not run by evloop, nor by Node"),
                Span::new(base + range.start, base + range.end),
            )
            .hint(Remedy::PlainJavaScript)
        })?;
        Ok(rewrite(parsed, base, edits))
    })
}

fn rewrite(parsed: &ParserReturn<'_>, base: u32, mut edits: Edits) -> Rewritten {
    continues::mend(&parsed.program, &mut edits);
    let resumptions = awaits::instrument(&parsed.program, base, &mut edits);
    let (text, insertions) = edits.apply(parsed.program.source_text);
    Rewritten { text, insertions, resumptions }
}

fn parse<T>(text: &str, kind: SourceType, work: impl FnOnce(&ParserReturn<'_>) -> T) -> T {
    let stack = text.len().saturating_mul(STACK_PER_BYTE).clamp(256 << 10, MOST_STACK);
    stacker::maybe_grow(stack, stack, || {
        let (allocator, options) = (
            Allocator::default(),
            ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() },
        );
        work(&Parser::new(&allocator, text, kind).with_options(options).parse())
    })
}
