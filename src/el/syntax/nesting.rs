//! Checks that brackets match and that the program is not nested too deeply.
//!
//! Both are judged on tokens, before there is a tree: even dropping a deep tree overflows the stack.

use super::lexer::{Input, Lexeme, Token};
use crate::source::Span;
use crate::source::diagnostic::{Diagnostic, quote};

const MOST_LEVELS: usize = 1000;

/// Reports only the first mismatch, since every later one may follow from it.
pub(super) fn check_brackets(lexemes: &[Lexeme], input: Input) -> Result<(), Diagnostic> {
    let mut open: Vec<Opener> = Vec::new();
    let mut indent = 0;
    let mut line_start = Some(input.base);
    // A brace closed at another indentation than it was opened at: probably where the fault lies.
    let mut closed_too_far_left = None;
    let mut closed_too_far_right = None;

    for &lexeme in lexemes {
        if lexeme.token == Token::LineBreak {
            line_start = Some(lexeme.span.end);
            continue;
        }
        let leads_line = line_start.take().inspect(|start| indent = lexeme.span.start - start).is_some();
        let is_middle = lexeme.token == Token::TemplateMiddle;
        if lexeme.token.closes() || is_middle {
            let found = &input.slice(lexeme.span)[..1];
            let Some(opener) = open.pop() else {
                let error = Diagnostic::new(format!("this `{found}` closes nothing"), lexeme.span);
                return Err(match closed_too_far_right {
                    Some(span) => error.also(span, "going by the indentation, this may be the extra one"),
                    None => error.hint("remove it, or add the bracket that opens it"),
                });
            };
            if opener.closer() != found {
                let label = format!("expected `{}` before this", opener.closer());
                return Err(opener.never_closed(input).also(lexeme.span, label));
            }
            if leads_line && lexeme.token == Token::CloseBrace {
                if indent < opener.indent {
                    closed_too_far_left.get_or_insert(opener.lexeme.span);
                } else if indent > opener.indent {
                    closed_too_far_right.get_or_insert(lexeme.span);
                }
            }
        }
        if lexeme.token.opens() || is_middle {
            open.push(Opener { lexeme, indent });
        }
    }

    let Some(opener) = open.pop() else { return Ok(()) };
    let error = opener.never_closed(input).hint(format!("add the missing `{}`", opener.closer()));
    Err(match closed_too_far_left.filter(|span: &Span| span.start > opener.lexeme.span.start) {
        Some(span) => error.also(span, "going by the indentation, this may be the one that lacks its `}`"),
        None => error,
    })
}

struct Opener {
    lexeme: Lexeme,
    /// Of the line that it is on, in bytes.
    indent: u32,
}

impl Opener {
    fn closer(&self) -> &'static str {
        match self.lexeme.token {
            Token::OpenParen => ")",
            Token::OpenBracket => "]",
            _ => "}",
        }
    }

    fn never_closed(&self, input: Input) -> Diagnostic {
        let mut span = self.lexeme.span;
        if self.lexeme.token.is_text() {
            span.start = span.end - "${".len() as u32;
        }
        Diagnostic::new(format!("this {} is never closed", quote(input.slice(span))), span)
    }
}

#[derive(PartialEq)]
enum Level {
    Bracket,
    /// `-`, `!` or `await`, until its operand ends.
    Prefix,
    /// A keyword inside an expression, until its block opens.
    Header,
    /// From a `?` to its `:`.
    Choice,
}

/// Takes tokens that `layout` has arranged.
pub(super) fn check_depth(lexemes: &[Lexeme]) -> Result<(), Diagnostic> {
    let mut levels = Vec::new();
    let mut previous = Token::LineBreak;
    let end_operand =
        |levels: &mut Vec<Level>| while levels.pop_if(|level| *level == Level::Prefix).is_some() {};

    for &Lexeme { token, span } in lexemes {
        match token {
            Token::Not | Token::Await => levels.push(Level::Prefix),
            Token::Minus if !previous.ends_value() => levels.push(Level::Prefix),
            Token::Form(_) | Token::Link(_) | Token::Fn | Token::Catch => levels.push(Level::Header),
            Token::Question => {
                end_operand(&mut levels);
                levels.push(Level::Choice);
            }
            Token::Colon => {
                end_operand(&mut levels);
                levels.pop_if(|level| *level == Level::Choice);
            }
            Token::OpenBrace => {
                end_operand(&mut levels);
                levels.pop_if(|level| *level == Level::Header);
                levels.push(Level::Bracket);
            }
            _ if token.opens() => levels.push(Level::Bracket),
            _ if token.closes() => while levels.pop().is_some_and(|level| level != Level::Bracket) {},
            _ if token.ends_statement() => while levels.pop_if(|level| *level != Level::Bracket).is_some() {},
            _ if token.is_infix() => end_operand(&mut levels),
            _ => {}
        }
        // A parameter list holds nothing that nests, so it costs its function no second level.
        let in_parameters = levels.ends_with(&[Level::Header, Level::Bracket]);
        if levels.len() > MOST_LEVELS + usize::from(in_parameters) {
            return Err(Diagnostic::new("the program is nested more than 1,000 levels deep", span)
                .hint("move the inner part into a function or a variable"));
        }
        previous = token;
    }
    Ok(())
}
