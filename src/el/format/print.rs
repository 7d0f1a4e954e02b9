//! Writes the pieces out, with their indentation and the spaces between them.

use super::pieces::{END, Piece, Pieces, Space};
use crate::el::syntax::lexer::Token;

const INDENT: &str = "  ";

/// Deeper lines are indented no further, so that the output stays in proportion to the input.
const MOST_INDENTS: usize = 40;

pub(super) fn print(pieces: &Pieces) -> String {
    let mut printer = Printer {
        text: String::new(),
        line_end: pieces.line_end,
        bracket: Bracket { holds: Contents::Statements, ..Bracket::default() },
        enclosing: Vec::new(),
        level: 0,
        previous: Token::Semicolon,
        previous_clings: true,
        previous_ends_value: false,
        starts_item: true,
    };
    pieces.list.iter().for_each(|piece| printer.piece(piece));
    if pieces.has_byte_order_mark {
        printer.text.insert(0, '\u{feff}');
    }
    printer.text
}

struct Printer {
    text: String,
    line_end: &'static str,
    /// The innermost that is open. The whole program counts as one.
    bracket: Bracket,
    enclosing: Vec<Bracket>,
    /// The indentation of this line, or of the line that opened the bracket that was last closed on it.
    level: usize,
    previous: Token,
    /// Whether no space follows the previous piece.
    previous_clings: bool,
    previous_ends_value: bool,
    /// Whether the next piece is the first in its bracket, or follows the comma between two items.
    starts_item: bool,
}

#[derive(Default)]
struct Bracket {
    holds: Contents,
    /// The indentation of its closer, and of its statements or items.
    outer: usize,
    inner: usize,
    /// The indentation at which its latest statement or item began.
    item: usize,
    /// The indentation at each keyword whose block is yet to open.
    headers: Vec<usize>,
    /// How many `?` wait for their `:`.
    open_choices: usize,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Contents {
    Statements,
    ImportedNames,
    #[default]
    Items,
}

impl Printer {
    fn piece(&mut self, piece: &Piece) {
        if piece.before.ends_statement {
            (self.starts_item, self.previous_ends_value) = (true, false);
        }
        self.gap_before(piece);
        self.text += piece.text;
        if self.starts_item {
            self.bracket.item = self.level;
        }
        self.follow(piece);
    }

    fn gap_before(&mut self, piece: &Piece) {
        let level = self.level_of_a_line_from(piece);
        for &(space, comment) in &piece.before.comments {
            match space {
                Space::Inline if !self.text.is_empty() => self.text.push(' '),
                _ => self.start_line(space, if piece.closes() { self.bracket.inner } else { level }),
            }
            self.text += comment;
        }
        if piece.token == END {
            self.start_line(Space::NewLine, 0);
        } else if piece.before.breaks_line() {
            self.start_line(piece.before.space, level);
            self.level = level;
        } else if piece.before.ends_statement {
            self.text += "; ";
        } else if self.has_space_before(piece) {
            self.text.push(' ');
        }
    }

    fn start_line(&mut self, space: Space, level: usize) {
        if !self.text.is_empty() {
            let line_ends = if space == Space::BlankLine { 2 } else { 1 };
            self.text.extend(std::iter::repeat_n(self.line_end, line_ends));
            self.text.extend(std::iter::repeat_n(INDENT, level.min(MOST_INDENTS)));
        }
    }

    fn level_of_a_line_from(&self, piece: &Piece) -> usize {
        match piece.token {
            _ if piece.closes() || piece.token == END => self.bracket.outer,
            _ if self.starts_item => self.bracket.inner,
            Token::OpenBrace => self.bracket.headers.last().copied().unwrap_or(self.level),
            Token::Else | Token::Catch | Token::Finally => self.level,
            _ => self.bracket.item + 1,
        }
    }

    fn has_space_before(&self, piece: &Piece) -> bool {
        match piece.token {
            _ if piece.closes() => self.bracket.holds != Contents::Items,
            // Together they would read as the `--` of other languages.
            Token::Minus if self.previous == Token::Minus => true,
            _ if self.previous_clings => false,
            Token::Comma | Token::Dot | Token::Range => false,
            Token::Colon => self.bracket.open_choices > 0,
            Token::OpenParen | Token::OpenBracket => !self.previous_ends_value && self.previous != Token::Fn,
            _ => true,
        }
    }

    /// Notes what a piece means for those after it.
    fn follow(&mut self, piece: &Piece) {
        use Token::*;
        match piece.token {
            _ if piece.opens() => self.open(piece.token),
            _ if piece.closes() => {
                self.level = self.bracket.outer;
                self.bracket = self.enclosing.pop().unwrap_or_default();
            }
            // `else if` has one block between its two keywords.
            If if self.previous == Else => {}
            token if token.heads_a_block() => self.bracket.headers.push(self.level),
            Question => self.bracket.open_choices += 1,
            Colon => self.bracket.open_choices = self.bracket.open_choices.saturating_sub(1),
            _ => {}
        }
        self.previous_clings = match piece.token {
            Dot | Range | Not => true,
            Minus => !self.previous_ends_value,
            _ => piece.opens() && self.bracket.holds == Contents::Items,
        };
        self.previous_ends_value =
            piece.closes() || matches!(piece.token, Name | Number | Text | Nil | True | False);
        self.starts_item =
            piece.opens() || (piece.token == Comma && self.bracket.holds != Contents::Statements);
        self.previous = piece.token;
    }

    fn open(&mut self, token: Token) {
        let (holds, outer) = match token {
            _ if self.previous == Token::Import => (Contents::ImportedNames, self.level),
            // A block lines up with its keyword, however many lines lie between them.
            Token::OpenBrace => (Contents::Statements, self.bracket.headers.pop().unwrap_or(self.level)),
            _ => (Contents::Items, self.level),
        };
        let opened = Bracket { holds, outer, inner: outer + 1, ..Bracket::default() };
        self.enclosing.push(std::mem::replace(&mut self.bracket, opened));
    }
}
