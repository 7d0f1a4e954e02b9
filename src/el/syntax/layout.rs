//! Settles what a token's neighbours decide, so that the grammar needs one token of lookahead:
//! which line breaks end a statement, which braces open a record, which keywords name a field, and which
//! names are keywords.

use super::ast::{Form, Link};
use super::lexer::{Input, Lexeme, Token};

/// Takes tokens without comments. The result has no two line breaks in a row.
pub(super) fn arrange(raw: &[Lexeme], input: Input) -> Vec<Lexeme> {
    let mut arranged: Vec<Lexeme> = Vec::with_capacity(raw.len());
    let mut open_brackets = Vec::new();
    let mut pending_break = None;

    for (index, &lexeme) in raw.iter().enumerate() {
        if lexeme.token == Token::LineBreak {
            pending_break.get_or_insert(lexeme);
            continue;
        }
        let innermost = open_brackets.last().copied().unwrap_or(Token::OpenBrace);
        let mut previous = arranged.last().map_or(Token::LineBreak, |last| last.token);
        let next = || raw[index + 1..].iter().map(|next| next.token).find(|&next| next != Token::LineBreak);

        if let Some(line_break) = pending_break.take()
            && innermost == Token::OpenBrace
            && !continues(previous, lexeme.token)
        {
            arranged.push(line_break);
            previous = Token::LineBreak;
        }

        let token = match lexeme.token {
            Token::OpenBrace if precedes_value(previous) => Token::OpenRecord,
            Token::Name if previous.ends_statement() || previous == Token::OpenBrace => {
                contextual_keyword(input.slice(lexeme.span), raw.get(index + 1).map(|next| next.token))
            }
            token if previous == Token::Dot && input.is_keyword(lexeme) => match link(token) {
                Some(link) if matches!(next(), Some(Token::OpenBrace | Token::As)) => Token::Link(link),
                _ => Token::Name,
            },
            _ if innermost == Token::OpenRecord
                && matches!(previous, Token::OpenRecord | Token::Comma)
                && next() == Some(Token::Colon)
                && input.is_keyword(lexeme) =>
            {
                Token::Name
            }
            token => token,
        };
        if token.opens() {
            open_brackets.push(token);
        } else if token.closes() {
            open_brackets.pop();
        }
        arranged.push(Lexeme { token, span: lexeme.span });
    }
    arranged
}

/// For the word that starts a statement. No statement has a name followed by any of these tokens.
fn contextual_keyword(word: &str, next: Option<Token>) -> Token {
    match (word, next) {
        ("import", Some(Token::OpenBrace)) => Token::Import,
        ("export", Some(Token::Let | Token::Fn | Token::Async)) => Token::Export,
        ("test", Some(Token::Text)) => Token::Test,
        _ => Token::Name,
    }
}

/// Whether a statement runs on across a line break between these two tokens.
fn continues(previous: Token, next: Token) -> bool {
    match next {
        _ if previous.is_infix() || previous == Token::Colon => true,
        Token::Question | Token::Colon => true,
        Token::Dot | Token::Catch | Token::Else | Token::Finally => true,
        // No statement starts with a brace, so it can only be the block of the line above.
        Token::OpenBrace => !precedes_value(previous),
        _ => false,
    }
}

/// Whether a `{` after this token opens a record. After `if` or `timeout` it is far more likely a
/// block whose condition or delay was forgotten.
fn precedes_value(token: Token) -> bool {
    use Token::*;
    token.is_infix()
        || matches!(token, OpenParen | OpenBracket | TemplateHead | Colon | Not | Await)
        || matches!(token, Log | Return | Throw | In | Import)
}

fn link(token: Token) -> Option<Link> {
    match token {
        Token::Form(Form::Then) => Some(Link::Then),
        Token::Catch => Some(Link::Catch),
        Token::Finally => Some(Link::Finally),
        _ => None,
    }
}
