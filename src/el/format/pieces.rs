//! Reads a program as the pieces that formatting must keep, and the gaps that it may change.

use crate::el::syntax::arranged_tokens;
use crate::el::syntax::lexer::{Lexeme, Token, lex};

pub(super) struct Pieces<'a> {
    /// The last one is empty, and stands for the end of the text.
    pub list: Vec<Piece<'a>>,
    pub has_byte_order_mark: bool,
    /// What ends the first line that is not in a template.
    pub line_end: &'static str,
}

/// A token, or a whole template. Semicolons belong to the gaps.
pub(super) struct Piece<'a> {
    pub token: Token,
    pub text: &'a str,
    pub before: Gap<'a>,
}

#[derive(Default)]
pub(super) struct Gap<'a> {
    /// Each with the space before it. A line break follows each.
    pub comments: Vec<(Space, &'a str)>,
    /// What follows the last comment, or else all of the gap.
    pub space: Space,
    /// Whether it separates two statements.
    pub ends_statement: bool,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Space {
    #[default]
    Inline,
    NewLine,
    BlankLine,
}

/// The token of the piece that stands for the end of the text.
pub(super) const END: Token = Token::LineBreak;

impl<'a> Pieces<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut list: Vec<Piece> = Vec::new();
        let mut tokens = arranged_tokens(text).into_iter();
        let (mut gap_start, mut ends_statement, mut first_line_end) = (0, false, None);
        loop {
            let (token, start, end) = match tokens.next() {
                Some(Lexeme { token: Token::LineBreak | Token::Semicolon, .. }) => {
                    ends_statement = true;
                    continue;
                }
                Some(Lexeme { token: Token::TemplateHead, span }) => {
                    (Token::Text, span.start as usize, end_of_template(&mut tokens).unwrap_or(text.len()))
                }
                Some(Lexeme { token, span }) => (token, span.start as usize, span.end as usize),
                None => (END, text.len(), text.len()),
            };
            let between = &text[gap_start..start];
            first_line_end = first_line_end.or_else(|| between.split_once('\n').map(|(line, _)| line));
            let is_at_an_edge = list.last().is_none_or(|previous| previous.token == Token::OpenBrace)
                || matches!(token, Token::CloseBrace | END);
            let before = Gap { ends_statement: ends_statement && !is_at_an_edge, ..Gap::read(between) };
            list.push(Piece { token, text: &text[start..end], before });
            (gap_start, ends_statement) = (end, false);
            if token == END {
                let line_end =
                    if first_line_end.is_some_and(|line| line.ends_with('\r')) { "\r\n" } else { "\n" };
                return Self { list, has_byte_order_mark: text.starts_with('\u{feff}'), line_end };
            }
        }
    }

    /// Whether both have the same statements of the same tokens, and the same comments between those.
    pub fn say_the_same_as(&self, other: &Self) -> bool {
        let same = |(a, b): (&Piece, &Piece)| {
            (a.token, a.text, a.before.ends_statement) == (b.token, b.text, b.before.ends_statement)
                && a.before.comment_texts().eq(b.before.comment_texts())
        };
        self.list.len() == other.list.len() && self.list.iter().zip(&other.list).all(same)
    }
}

impl Piece<'_> {
    pub fn opens(&self) -> bool {
        matches!(self.token, Token::OpenParen | Token::OpenBracket | Token::OpenBrace | Token::OpenRecord)
    }

    pub fn closes(&self) -> bool {
        matches!(self.token, Token::CloseParen | Token::CloseBracket | Token::CloseBrace)
    }
}

impl<'a> Gap<'a> {
    fn read(text: &'a str) -> Self {
        let mut gap = Self::default();
        let mut line_is_blank = false;
        for Lexeme { token, span } in lex(text, 0) {
            match token {
                Token::LineBreak if line_is_blank => gap.space = Space::BlankLine,
                Token::LineBreak => gap.space = gap.space.max(Space::NewLine),
                Token::Comment => {
                    let comment = text[span.start as usize..span.end as usize].trim_end_matches([' ', '\t']);
                    gap.comments.push((std::mem::take(&mut gap.space), comment));
                }
                _ => {}
            }
            line_is_blank = token == Token::LineBreak;
        }
        gap
    }

    fn comment_texts(&self) -> impl Iterator<Item = &str> {
        self.comments.iter().map(|&(_, text)| text)
    }

    pub fn breaks_line(&self) -> bool {
        self.space != Space::Inline
    }

    /// The space that follows the piece before the gap, or a comment on that piece's line.
    pub fn first_break(&mut self) -> &mut Space {
        let mut spaces = self.comments.iter_mut().map(|(space, _)| space);
        spaces.find(|space| **space != Space::Inline).unwrap_or(&mut self.space)
    }
}

/// Takes the tokens of a template whose head has been taken.
fn end_of_template(tokens: &mut impl Iterator<Item = Lexeme>) -> Option<usize> {
    let mut depth = 1;
    let tail = tokens.find(|lexeme| {
        depth += usize::from(lexeme.token == Token::TemplateHead);
        depth -= usize::from(lexeme.token == Token::TemplateTail);
        depth == 0
    });
    tail.map(|tail| tail.span.end as usize)
}
