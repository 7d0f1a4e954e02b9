//! Lets an async generator return from within `yield*` as soon as it does in V8. The engine waits once more.
//!
//! The return travels as an exception, which passes each `catch` and ends at the function's edge. The calls go to
//! `lib/loop/async-iteration.js`.

use oxc_ast::ast::{CatchClause, Function, FunctionBody, YieldExpression};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;
use oxc_syntax::scope::ScopeFlags;

use super::edits::Edits;

/// The body of an async generator, if that has a `yield*`.
pub(super) fn body_of<'f, 'a>(function: &'f Function<'a>) -> Option<&'f FunctionBody<'a>> {
    let body = function.body.as_deref().filter(|_| function.r#async && function.generator)?;
    let mut finder = Finder { has_found: false };
    finder.visit_function_body(body);
    finder.has_found.then_some(body)
}

pub(super) fn open(body: &FunctionBody<'_>, edits: &mut Edits) {
    edits.add(body.directives.last().map_or(body.span.start + 1, |directive| directive.span.end), ";try{");
}

pub(super) fn close(body: &FunctionBody<'_>, edits: &mut Edits) {
    edits.add(body.span.end - 1, "}catch($evloop$e){$evloop$.endReturn($evloop$e)}");
}

pub(super) fn pass_through(clause: &CatchClause<'_>, edits: &mut Edits) {
    let name = match &clause.param {
        Some(parameter) => parameter.pattern.get_identifier_name().map(|name| name.to_string()),
        None => {
            edits.add(clause.body.span().start, "($evloop$e)");
            Some("$evloop$e".to_owned())
        }
    };
    // A pattern has no name for the whole.
    let caught = name.as_deref().unwrap_or("$evloop$.latestReturn");
    edits.add(clause.body.span.start + 1, &format!("$evloop$.passReturn({caught});"));
}

struct Finder {
    has_found: bool,
}

impl<'a> Visit<'a> for Finder {
    fn visit_yield_expression(&mut self, expression: &YieldExpression<'a>) {
        self.has_found |= expression.delegate;
        walk::walk_yield_expression(self, expression);
    }

    fn visit_function(&mut self, _: &Function<'a>, _: ScopeFlags) {}
}
