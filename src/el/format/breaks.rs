//! Settles where lines end, and which blank lines stay.

use super::pieces::{END, Gap, Piece, Space};
use crate::el::syntax::lexer::Token;

pub(super) fn settle(pieces: &mut [Piece]) {
    // The index of each open bracket, and whether what it holds spans lines so far.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for index in 0..pieces.len() {
        let previous = index.checked_sub(1).map(|previous| &pieces[previous]);
        let is_first = previous.is_none_or(Piece::opens);
        let is_among_items = open.last().is_some_and(|&(opener, _)| pieces[opener].token != Token::OpenBrace);
        let starts_item = is_among_items && previous.is_some_and(|piece| piece.token == Token::Comma);
        let piece = &mut pieces[index];
        let is_last = piece.closes() || piece.token == END;

        let belongs_on_the_line_above = (is_first && is_last)
            || matches!(piece.token, Token::OpenBrace | Token::Else | Token::Catch | Token::Finally);
        if belongs_on_the_line_above && piece.before.comments.is_empty() {
            piece.before.space = Space::Inline;
        }
        if !(is_first || is_last || starts_item || piece.before.ends_statement) {
            remove_blank_lines(&mut piece.before);
        }
        // The printer drops the blank lines that start a file.
        if is_first && index > 0 {
            at_most_a_new_line(piece.before.first_break());
        }
        if is_last {
            at_most_a_new_line(&mut piece.before.space);
        }

        let mut spans_lines = piece.before.breaks_line() || piece.text.contains(['\n', '\r']);
        if piece.closes()
            && let Some((opener, contents_span_lines)) = open.pop()
        {
            spans_lines |= contents_span_lines;
            let breaks_at_an_edge = [opener + 1, index].iter().any(|&edge| pieces[edge].before.breaks_line());
            if breaks_at_an_edge || (spans_lines && pieces[opener].token == Token::OpenBrace) {
                pieces[index].before.space = Space::NewLine;
                let first = &mut pieces[opener + 1].before.space;
                *first = Space::NewLine.max(*first);
            }
        }
        if let Some((_, contents_span_lines)) = open.last_mut() {
            *contents_span_lines |= spans_lines;
        }
        if pieces[index].opens() {
            open.push((index, false));
        }
    }
}

fn remove_blank_lines(gap: &mut Gap) {
    gap.comments.iter_mut().for_each(|(space, _)| at_most_a_new_line(space));
    at_most_a_new_line(&mut gap.space);
}

fn at_most_a_new_line(space: &mut Space) {
    *space = Space::NewLine.min(*space);
}
