//! What is learnt from a program's text, and changed in it, with oxc's parser.

mod awaits;
mod busy_wait;
mod continues;
mod delegation;
mod edits;
mod exports;
mod for_await;
mod newer;
mod outline;
mod types;
mod watched;

use std::borrow::Cow;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

pub(super) use awaits::{Awaits, DECLARATION};
pub(super) use busy_wait::busy_waits;
pub(super) use edits::Insertions;
pub(super) use exports::exports_of;
pub(super) use outline::{Call, Outline};

use crate::event_loop::Profile;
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
    pub awaits: Awaits,
}

/// For JavaScript that the engine has accepted. `None` if it needs no change. `base` is the offset of the text.
pub(super) fn instrument(
    text: &str,
    base: u32,
    is_module: bool,
    profile: Profile,
) -> Result<Option<Rewritten>, Diagnostic> {
    parse(text, if is_module { SourceType::mjs() } else { SourceType::cjs() }, |parsed| {
        if let Some((range, what, since)) = newer::first(&parsed.program, profile) {
            let span = Span::new(base + range.start, base + range.end);
            return Err(Diagnostic::new(format!("SyntaxError: Node {profile} does not have {what}"), span)
                .hint(format!("write it in another way, or choose Node {since} or later")));
        }
        let rewritten = parsed.errors.is_empty().then(|| rewrite(parsed, base, Edits::default()));
        Ok(rewritten.filter(|rewritten| !rewritten.insertions.is_empty()))
    })
}

/// For a file of `lib/`, whose `await`s must keep the context of `AsyncLocalStorage` too.
pub(super) fn instrument_own(text: &str) -> Cow<'_, str> {
    if !text.contains("await ") {
        return text.into();
    }
    let mut edits = Edits::default();
    parse(text, SourceType::cjs(), |parsed| awaits::instrument(&parsed.program, None, &mut edits));
    edits.apply(text).0.into()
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
    let awaits = awaits::instrument(&parsed.program, Some(base), &mut edits);
    watched::instrument(&parsed.program, base, &mut edits);
    let (text, insertions) = edits.apply(parsed.program.source_text);
    Rewritten { text, insertions, awaits }
}

/// Most JavaScript parses as TypeScript too, but not all.
fn parse_any<T>(text: &str, work: impl Fn(&ParserReturn<'_>) -> T) -> T {
    let attempt = |kind| parse(text, kind, |parsed| parsed.errors.is_empty().then(|| work(parsed)));
    attempt(SourceType::cjs())
        .or_else(|| attempt(SourceType::mjs()))
        .unwrap_or_else(|| parse(text, SourceType::ts(), &work))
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
