//! From text to tree.
//!
//! The `lexer` cuts tokens, `nesting` checks brackets and depth, `layout` settles line breaks, and the
//! parser generated from `grammar/` builds the [`ast`]. If that fails, `recovery` finds every faulty
//! statement and `mistakes` says what is wrong with each, unless `pasted` finds one cause for them all.

pub(crate) mod ast;
mod busy_wait;
mod guess;
pub(crate) mod habits;
mod layout;
pub(crate) mod lexer;
mod literal;
mod mistakes;
mod nesting;
mod nodes;
mod recovery;
#[cfg(test)]
pub(crate) mod tests;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, private_interfaces)]
    grammar,
    "/el.rs"
);

pub(crate) use busy_wait::busy_waits;
pub(crate) use guess::guess_language;
pub(crate) use lexer::{CONTEXTUAL_KEYWORDS, KEYWORDS};
use lexer::{Input, Lexeme, Token};

use crate::source::diagnostic::Diagnostic;
use crate::source::{Span, pasted::Pasted};

type ParseError = lalrpop_util::ParseError<u32, Token, Diagnostic>;

/// Parses a text whose first byte has the offset `base`. Errors come in the order of the text.
pub(crate) fn parse(text: &str, base: u32) -> Result<ast::Block, Vec<Diagnostic>> {
    if text.len() >= (u32::MAX - base) as usize {
        return Err(vec![Diagnostic::new("the program is larger than 4 GiB", Span::new(base, base))]);
    }
    let input = Input { text, base };
    let mut errors = Vec::new();
    if let Some(lexemes) = prepare(input, &mut errors) {
        match run_parser(&lexemes, input) {
            Ok(program) if errors.is_empty() => return Ok(program),
            Ok(_) => {}
            Err(_) => errors.extend(recovery::faulty_statements(&lexemes, input)),
        }
    }
    errors.sort_by_key(|error| error.span.start);
    let damage = errors.first().and_then(|first| Pasted { text, base }.damage(first.span));
    Err(damage.map_or(errors, |cause| vec![cause]))
}

/// Whether more lines could complete `text`: a bracket, a template or a `?` is open, or it ends in an operator.
pub(crate) fn is_incomplete(text: &str) -> bool {
    let (mut open_brackets, mut open_choices) = (0_usize, 0_usize);
    let mut wants_operand = false;
    for Lexeme { token, span } in lexer::lex(text, 0) {
        let ends_choice = token == Token::Colon && open_brackets == 0 && open_choices > 0;
        match token {
            Token::Comment | Token::ForeignComment | Token::LineBreak => continue,
            // A Markdown fence reads as an empty template and the start of another.
            Token::UnclosedTemplate => return !text[..span.start as usize].ends_with("``"),
            Token::Question if open_brackets == 0 => open_choices += 1,
            _ if ends_choice => open_choices -= 1,
            // No further line can mend these two.
            Token::UnclosedText => return false,
            _ if token.closes() && open_brackets == 0 => return false,
            _ if token.closes() => open_brackets -= 1,
            _ if token.opens() => open_brackets += 1,
            _ => {}
        }
        wants_operand = token.is_infix() || ends_choice;
    }
    open_brackets > 0 || open_choices > 0 || wants_operand
}

/// Whether `line` can only be the rest of a statement on the line above.
pub(crate) fn continues_statement(line: &str) -> bool {
    let first = lexer::lex(line, 0).next().map(|lexeme| lexeme.token);
    matches!(first, Some(Token::Dot | Token::Question | Token::Catch | Token::Else | Token::Finally))
}

/// The offset and the name of each `let` and `fn` that is outside all brackets.
pub(crate) fn top_level_names(text: &str) -> Vec<(usize, &str)> {
    let (mut names, mut depth, mut previous) = (Vec::new(), 0_usize, Token::LineBreak);
    for Lexeme { token, span } in lexer::lex(text, 0) {
        if depth == 0 && token == Token::Name && matches!(previous, Token::Let | Token::Fn) {
            names.push((span.start as usize, Input { text, base: 0 }.slice(span)));
        }
        depth = (depth + usize::from(token.opens())).saturating_sub(token.closes().into());
        previous = token;
    }
    names
}

/// The tokens as the parser would get them, of any text. Spans count from its start.
pub(crate) fn arranged_tokens(text: &str) -> Vec<Lexeme> {
    let is_code = |lexeme: &Lexeme| !matches!(lexeme.token, Token::Comment | Token::ForeignComment);
    layout::arrange(&lexer::lex(text, 0).filter(is_code).collect::<Vec<_>>(), Input { text, base: 0 })
}

impl Token {
    /// Whether this is a keyword that one block follows, perhaps after arguments and names.
    pub fn heads_a_block(self) -> bool {
        use Token::*;
        matches!(self, If | Else | While | For | Try | Catch | Finally | Fn | On | Test | Form(_) | Link(_))
    }
}

/// The tokens for the parser, unless an error leaves it unclear where statements begin and end.
fn prepare(input: Input, errors: &mut Vec<Diagnostic>) -> Option<Vec<Lexeme>> {
    let mut raw = Vec::new();
    let mut strings_are_closed = true;
    for lexeme in lexer::lex(input.text, input.base) {
        match lexeme.token {
            Token::Comment => {}
            Token::ForeignComment => errors.push(mistakes::foreign_comment(lexeme)),
            Token::UnclosedText => {
                strings_are_closed = false;
                errors.push(mistakes::unclosed_text(lexeme, input));
            }
            Token::UnclosedTemplate => {
                strings_are_closed = false;
                errors.push(mistakes::unclosed_template(lexeme, &raw));
            }
            _ => raw.push(lexeme),
        }
    }
    // Such a string swallows the brackets on the rest of its line.
    if !strings_are_closed {
        return None;
    }
    let lexemes = layout::arrange(&raw, input);
    let checked = nesting::check_depth(&lexemes).and_then(|()| nesting::check_brackets(&raw, input));
    checked.map_err(|error| errors.push(error)).ok().map(|()| lexemes)
}

fn run_parser(lexemes: &[Lexeme], input: Input) -> Result<ast::Block, ParseError> {
    let triples = lexemes.iter().map(|lexeme| Ok((lexeme.span.start, lexeme.token, lexeme.span.end)));
    grammar::ProgramParser::new().parse(input, triples)
}
