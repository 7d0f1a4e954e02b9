//! Takes the closing of a `for await` loop's iterator away from the engine, which does not wait for it after a throw.
//!
//! The loop runs within a `try` that closes the iterator as the specification does. The calls go to
//! `lib/loop/async-iteration.js`.

use oxc_ast::ast::ForOfStatement;
use oxc_span::GetSpan;

use super::edits::Edits;

/// `start` is that of the loop's first label, if it has any. `place` is as the calls take it.
pub(super) fn open(statement: &ForOfStatement<'_>, start: u32, place: i64, edits: &mut Edits) {
    let name = name_of(statement);
    edits.add(start, &format!("{{const {name}=$evloop$.loop({place});try{{"));
    edits.add(statement.right.span().start, &format!("{name}.over(("));
}

pub(super) fn end_iterable(statement: &ForOfStatement<'_>, edits: &mut Edits) {
    edits.add(statement.right.span().end, "))");
}

pub(super) fn close(statement: &ForOfStatement<'_>, edits: &mut Edits) {
    let name = name_of(statement);
    let after_throw = format!("try{{if({name}.close($evloop$e))await {name}.closing()}}catch{{}}");
    let otherwise = format!("if({name}.close()){name}.check(await {name}.closing())");
    edits.add(
        statement.span.end,
        &format!("}}catch($evloop$e){{{after_throw}throw {name}.again($evloop$e)}}finally{{{otherwise}}}}}"),
    );
}

fn name_of(statement: &ForOfStatement<'_>) -> String {
    format!("$evloop${}", statement.span.start)
}
