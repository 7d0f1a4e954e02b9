//! Words for a text that is not in the language that it was read as.

use crate::el::syntax::guess_language;
use crate::source::Sources;
use crate::source::diagnostic::Diagnostic;
use crate::source::error::Error;
use crate::source::pasted::Pasted;
use crate::source::remedy::Remedy;
use crate::source::script::Language;

/// Adds to an error of `.el`.
pub(crate) fn suspect_javascript(fault: Diagnostic, sources: &Sources) -> Diagnostic {
    match guess_language(sources.text(sources.whole(fault.span.start))) {
        Some(Language::Js) => fault
            .hint(format!("this looks like JavaScript: to run it as that, {}", Remedy::ReadAs(Language::Js))),
        _ => fault,
    }
}

/// For JavaScript, which would compile with the fence.
pub(crate) fn refuse_fence(name: &str, text: &str) -> Result<(), Error> {
    let Some(fence) = (Pasted { text, base: 0 }).opening_fence() else { return Ok(()) };
    let mut sources = Sources::default();
    sources.add(name, text);
    Err(Error::in_source(vec![fence], sources))
}

/// Adds to an error of JavaScript.
pub(crate) fn suspect_el(fault: Diagnostic, sources: &Sources) -> Diagnostic {
    match guess_language(sources.text(sources.whole(fault.span.start))) {
        Some(Language::El) if !fault.has_hint() => fault.hint(format!(
            "this looks like .el, and was read as JavaScript: {}",
            Remedy::ReadAs(Language::El)
        )),
        _ => fault,
    }
}
