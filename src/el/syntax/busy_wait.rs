//! Finds the loops that only wait for the clock, such as `let began = now(); while now() - began < 5 { }`.
//!
//! Such a loop takes time, and the program learns nothing from the readings in it.

use super::ast::{BinaryOp, Expr, ExprKind, Statement, StatementKind, SuffixKind};
use super::lexer::{Lexeme, Token, lex};
use super::parse;
use crate::source::Span;

/// Each span runs from the `let` to the end of the loop. `base` is the offset of the text.
pub(crate) fn busy_waits(text: &str, base: u32) -> Vec<Span> {
    let lexemes: Vec<Lexeme> = lex(text, base).collect();
    let text_of = |span: Span| &text[(span.start - base) as usize..(span.end - base) as usize];
    let (mut waits, mut declaration) = (Vec::new(), None);
    for lexeme in &lexemes {
        match lexeme.token {
            Token::Let => declaration = Some(lexeme.span),
            Token::CloseBrace => waits.extend(declaration.take().and_then(|start| {
                let span = start.to(lexeme.span);
                Some((variable_of_wait(&parse(text_of(span), span.start).ok()?)?, span))
            })),
            _ => {}
        }
    }
    let only_serves_waits = |name: &str| {
        let mut uses =
            lexemes.iter().filter(|lexeme| lexeme.token == Token::Name && text_of(lexeme.span) == name);
        uses.all(|used| waits.iter().any(|(own, wait)| own == name && wait.contains(used.span.start)))
    };
    waits.iter().filter(|(name, _)| only_serves_waits(name)).map(|&(_, span)| span).collect()
}

fn variable_of_wait(statements: &[Statement]) -> Option<String> {
    let [first, second] = statements else { return None };
    let (StatementKind::Let(name, Some(start)), StatementKind::While(condition, body)) =
        (&first.kind, &second.kind)
    else {
        return None;
    };
    let ExprKind::Binary(left, operations) = &condition.kind else { return None };
    let [comparison] = &operations[..] else { return None };
    let [start, left, right] = [start, left, &comparison.right].map(|side| terms(side, &name.text));
    let (start, left, right) = (start?, left?, right?);
    // Only the difference of two readings may count, and never what the clock shows.
    let difference = (left.0 - right.0, left.1 - right.1);
    let waits = comparison.op.is_comparison() && start == (1, 0) && matches!(difference, (1, -1) | (-1, 1));
    (waits && body.is_empty()).then(|| name.text.clone())
}

/// How many times `now()` and the variable are added up. `None` unless it is plain arithmetic.
fn terms(expression: &Expr, variable: &str) -> Option<(i32, i32)> {
    match &expression.kind {
        ExprKind::Number(_) => Some((0, 0)),
        ExprKind::Variable(name) => Some((0, (name.text == variable).into())),
        ExprKind::Postfix(callee, suffixes) => match (&callee.kind, &suffixes[..]) {
            (ExprKind::Variable(name), [call]) if name.text == "now" => {
                matches!(&call.kind, SuffixKind::Call(arguments) if arguments.is_empty()).then_some((1, 0))
            }
            _ => None,
        },
        ExprKind::Binary(first, rest) => rest.iter().try_fold(terms(first, variable)?, |sum, operation| {
            let next = terms(&operation.right, variable)?;
            match operation.op {
                BinaryOp::Add => Some((sum.0 + next.0, sum.1 + next.1)),
                BinaryOp::Subtract => Some((sum.0 - next.0, sum.1 - next.1)),
                _ => (sum == (0, 0) && next == (0, 0)).then_some(sum),
            }
        }),
        _ => None,
    }
}
