//! Finds every faulty statement of a program that does not parse.
//!
//! Brackets are known to match, so the bounds of each statement are known too. Each is parsed alone,
//! with its blocks emptied. That gives at most one error a statement, and none caused by another.

use super::lexer::{Input, Lexeme, Token};
use super::{mistakes, run_parser};
use crate::source::Span;
use crate::source::diagnostic::Diagnostic;

#[derive(Default)]
struct Statement {
    /// Its own tokens so far. Of a block, only the braces are here.
    lexemes: Vec<Lexeme>,
    /// How many of its parentheses, lists and records are open.
    open_brackets: usize,
    /// How many errors had been found when it began. Later ones are from inside its blocks.
    earlier_errors: usize,
}

pub(super) fn faulty_statements(lexemes: &[Lexeme], input: Input) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut enclosing = Vec::new();
    let mut current = Statement::default();
    for &lexeme in lexemes {
        match lexeme.token {
            Token::OpenBrace => {
                current.lexemes.push(lexeme);
                enclosing.push(current);
                current = Statement { earlier_errors: errors.len(), ..Statement::default() };
            }
            Token::CloseBrace if current.open_brackets == 0 => {
                current.finish(input, &mut errors);
                current = enclosing.pop().unwrap_or_default();
                current.lexemes.push(lexeme);
            }
            token if token.ends_statement() && current.open_brackets == 0 => {
                current.finish(input, &mut errors)
            }
            token => {
                current.open_brackets += usize::from(token.opens());
                current.open_brackets = current.open_brackets.saturating_sub(usize::from(token.closes()));
                current.lexemes.push(lexeme);
            }
        }
    }
    current.finish(input, &mut errors);
    errors
}

impl Statement {
    /// Checks the statement, and makes room for the next.
    fn finish(&mut self, input: Input, errors: &mut Vec<Diagnostic>) {
        let Some(last) = self.lexemes.last() else { return };
        self.lexemes.push(Lexeme { token: Token::LineBreak, span: Span::new(last.span.end, last.span.end) });
        if let Err(error) = run_parser(&self.lexemes, input) {
            if !self.has_real_blocks(input) {
                errors.truncate(self.earlier_errors);
            }
            errors.push(mistakes::describe(error, &self.lexemes, input));
        }
        self.lexemes.clear();
        self.earlier_errors = errors.len();
    }

    /// Whether its braces hold statements, unlike those of a `class`, a `switch` or a stray record.
    fn has_real_blocks(&self, input: Input) -> bool {
        self.lexemes.iter().take_while(|lexeme| lexeme.token != Token::OpenBrace).any(|lexeme| {
            use Token::*;
            matches!(lexeme.token, If | While | For | Try | On | Test | Fn | Form(_) | Link(_))
                || matches!(input.slice(lexeme.span), "=>" | "function")
        })
    }
}
