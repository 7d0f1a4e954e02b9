//! Warnings for values that are computed and then lost, as in `fn(x) { x * 2 }`.

use super::{Binding, Resolution, with_stack};
use crate::el::builtin::Builtin;
use crate::el::syntax::ast::{Expr, ExprKind, Function, StatementKind, Suffix, SuffixKind, UnaryOp};
use crate::source::diagnostic::Diagnostic;

const ONLY_RETURN: &str = "only `return` gives a function or a block its value: write `return` before this";

/// For a function that ends in a value with no effect.
pub(super) fn lost_result(function: &Function, resolution: &Resolution) -> Option<Diagnostic> {
    let last = last_expression(function).filter(|last| only_computes(last, resolution))?;
    Some(Diagnostic::warning("this value is not used", last.span).hint(ONLY_RETURN))
}

/// For a function that is given to a built-in such as `filter`, and whose one statement is a call.
pub(super) fn lost_answer(
    builtin: Builtin,
    arguments: &[Expr],
    resolution: &Resolution,
) -> Option<Diagnostic> {
    let ExprKind::Function(function) = &arguments.get(1).filter(|_| builtin.calls_back())?.kind else {
        return None;
    };
    // Mapping to an `async fn` is for its promises, and `lost_result` has the rest.
    let last = last_expression(function)
        .filter(|last| function.body.len() == 1 && !function.is_async && !only_computes(last, resolution))?;
    let message = format!("this value is not used, so `{}` gets `nil`", builtin.name());
    Some(Diagnostic::warning(message, last.span).hint(ONLY_RETURN))
}

/// For a comparison that stands alone in a test, which would pass whatever came out.
pub(super) fn lost_comparisons(test: &Function) -> impl Iterator<Item = Diagnostic> {
    test.body.iter().filter_map(|statement| match &statement.kind {
        StatementKind::Expr(Expr { kind: ExprKind::Binary(_, rest), span }) if rest[0].op.is_comparison() => {
            Some(Diagnostic::warning("this comparison checks nothing", *span).hint("put it in `assert(...)`"))
        }
        _ => None,
    })
}

fn last_expression(function: &Function) -> Option<&Expr> {
    if let StatementKind::Expr(last) = &function.body.last()?.kind { Some(last) } else { None }
}

/// Whether its outermost step does nothing but give a value.
fn only_computes(expr: &Expr, resolution: &Resolution) -> bool {
    let only_computes = |inner| with_stack(|| only_computes(inner, resolution));
    match &expr.kind {
        ExprKind::Schedule(_) | ExprKind::Unary(UnaryOp::Await, _) => false,
        // `ready && go()` and `a ? b() : c()` stand for an `if`.
        ExprKind::Logical(_, operands) => operands.last().is_some_and(only_computes),
        ExprKind::Conditional(arms, otherwise) => {
            arms.iter().map(|(_, value)| value).chain([&**otherwise]).all(only_computes)
        }
        ExprKind::Postfix(head, suffixes) => match (&head.kind, &suffixes[..]) {
            (ExprKind::Variable(name), [Suffix { kind: SuffixKind::Call(_), .. }]) => {
                matches!(resolution.bindings.get(&name.span.start), Some(Binding::Builtin(builtin)) if builtin.only_computes())
            }
            _ => matches!(
                suffixes.last(),
                Some(Suffix { kind: SuffixKind::Index(_) | SuffixKind::Field(_), .. })
            ),
        },
        _ => true,
    }
}
