//! Recognises what copying from a page, a document or a terminal leaves in a program of either language.

use crate::source::diagnostic::{Diagnostic, quote};
use crate::source::remedy::Remedy;
use crate::source::{Sources, Span};

const ESCAPE: &str = "\x1b[";
const CURLY_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];
const ENTITIES: [(&str, char); 6] =
    [("&lt;", '<'), ("&gt;", '>'), ("&amp;", '&'), ("&quot;", '"'), ("&#39;", '\''), ("&#x27;", '\'')];

/// A text, with the offset of its first byte.
#[derive(Clone, Copy)]
pub(crate) struct Pasted<'a> {
    pub text: &'a str,
    pub base: u32,
}

impl<'a> Pasted<'a> {
    /// The name and the text of the source that holds `place`.
    pub fn around(place: Span, sources: &'a Sources) -> (&'a str, Self) {
        let whole = sources.whole(place.start);
        (
            sources.name(sources.locate(place.start).file),
            Self { text: sources.text(whole), base: whole.start },
        )
    }

    /// The cause of an error at `fault`, if it is one that makes nonsense of other errors.
    pub fn damage(self, fault: Span) -> Option<Diagnostic> {
        None.or_else(|| self.other_format())
            .or_else(|| self.lines().find_map(|line| self.fence(line)))
            .or_else(|| self.margin())
            .or_else(|| self.markup(self.line_of(fault)?))
    }

    /// A fence before any code. To JavaScript it is a template, which fails only when it runs.
    pub fn opening_fence(self) -> Option<Diagnostic> {
        let is_comment = |line: &str| ["//", "#!", "/*", "*"].iter().any(|mark| line.starts_with(mark));
        self.fence(self.lines().find(|line| !is_comment(line))?)
    }

    pub fn fence_at(self, place: Span) -> Option<Diagnostic> {
        self.fence(self.line_of(place)?)
    }

    /// A character in the line of `fault` that only looks like code. The lexer of `.el` finds these itself.
    pub fn lookalike(self, fault: Span) -> Option<Diagnostic> {
        let line = self.line_of(fault)?;
        let (code, unclosed) = outside_strings(line);
        let found = code.into_iter().find_map(|(at, character)| {
            let span = self.span(&line[at..at + character.len_utf8()]);
            match character {
                _ if CURLY_QUOTES.contains(&character) => Some(curly_quotes(span)),
                '\0' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '‐'..='—' | '−' | '…' | '×' => {
                    Some(stray_character(character, span))
                }
                _ => None,
            }
        });
        found.or_else(|| {
            let string = &line[unclosed?..];
            let (at, curly) = string.match_indices(CURLY_QUOTES).next_back()?;
            let error = Diagnostic::new(
                "a curly quote does not end a string",
                self.span(&string[at..][..curly.len()]),
            );
            Some(error.hint(format!("write a straight `{}`", &string[..1])))
        })
    }

    fn other_format(self) -> Option<Diagnostic> {
        let first = self.lines().next()?;
        let starts_with =
            |mark: &str| first.get(..mark.len()).is_some_and(|it| it.eq_ignore_ascii_case(mark));
        let (problem, hint) = if first.bytes().take(2).any(|byte| byte == 0) {
            ("this file holds zero bytes, as UTF-16 without a byte-order mark does", "save it as UTF-8")
        } else if starts_with("{\\rtf") {
            ("this file is in Rich Text Format", "save it as plain text")
        } else if ["<!doctype", "<html", "<script"].into_iter().any(starts_with) {
            ("this file is HTML", "save only the program, without any tags")
        } else {
            return None;
        };
        Some(Diagnostic::new(problem, self.span(first)).hint(Remedy::SaveAgain(hint)))
    }

    fn fence(self, line: &str) -> Option<Diagnostic> {
        let mark =
            ['`', '~'].into_iter().find(|&mark| line.chars().take_while(|&c| c == mark).count() >= 3)?;
        let (span, language) = (self.span(line), line.trim_start_matches(mark));
        let before = &self.text[..(span.start - self.base) as usize];
        let is_in_comment = before.rfind("/*") > before.rfind("*/");
        // A template may hold a row of tildes.
        let stands_alone =
            || language.chars().all(char::is_alphanumeric) && before.matches('`').count().is_multiple_of(2);
        (!is_in_comment && (mark == '`' || stands_alone())).then(|| {
            Diagnostic::new("this is a Markdown code fence", span)
                .hint("keep only the lines between the two fences")
        })
    }

    /// A prompt or the marks of a quotation before the first line, or a number before every line.
    fn margin(self) -> Option<Diagnostic> {
        let first = self.lines().next()?;
        if ["$ ", "> ", ">>> ", "% "].iter().any(|mark| first.starts_with(mark) && !first.starts_with("$ ="))
        {
            let mark = &first[..first.find(' ')?];
            let problem =
                format!("this {} looks like a prompt or a quotation mark, copied with the code", quote(mark));
            return Some(Diagnostic::new(problem, self.span(mark)).hint("keep only the program itself"));
        }
        let number_of = |line: &'a str| &line[..line.bytes().take_while(u8::is_ascii_digit).count()];
        let start: usize = number_of(first).parse().ok()?;
        let counts_up =
            self.lines().zip(start..usize::MAX).all(|(line, number)| number_of(line).parse() == Ok(number));
        (counts_up && self.lines().nth(1).is_some()).then(|| {
            Diagnostic::new("line numbers were copied with the code", self.span(number_of(first)))
                .hint("remove the number from each line")
        })
    }

    fn markup(self, line: &str) -> Option<Diagnostic> {
        outside_strings(line).0.into_iter().find_map(|(at, _)| {
            let rest = &line[at..];
            if rest.starts_with(ESCAPE) {
                let length = rest.find(|c: char| c.is_ascii_alphabetic()).map_or(1, |last| last + 1);
                return Some(colour_code(self.span(&rest[..length])));
            }
            let (entity, meant) = ENTITIES.into_iter().find(|(entity, _)| rest.starts_with(entity))?;
            let error = Diagnostic::new(
                format!("`{entity}` is HTML's way to write `{meant}`"),
                self.span(&rest[..entity.len()]),
            );
            Some(error.hint("copy the program from the page as it is shown, not from its source"))
        })
    }

    /// Those that are not blank, without the blanks around them.
    fn lines(self) -> impl Iterator<Item = &'a str> {
        let trimmed = |line: &'a str| line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        self.text.split(['\n', '\r']).map(trimmed).filter(|line| !line.is_empty())
    }

    fn line_of(self, place: Span) -> Option<&'a str> {
        self.lines().find(|line| place.start <= self.span(line).end)
    }

    /// `part` is a slice of the text.
    fn span(self, part: &str) -> Span {
        let start = self.base + (part.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Span::new(start, start + part.len() as u32)
    }
}

/// The unusual characters of a line outside strings and comments, and the start of a string left open.
fn outside_strings(line: &str) -> (Vec<(usize, char)>, Option<usize>) {
    let (mut code, mut open, mut characters) = (Vec::new(), None, line.char_indices());
    while let Some((at, character)) = characters.next() {
        match (open, character) {
            (Some(_), '\\') => _ = characters.next(),
            (Some((_, mark)), _) if character == mark => open = None,
            (Some(_), _) => {}
            (None, '"' | '\'' | '`') => open = Some((at, character)),
            (None, _) if ["//", "/*", "# "].iter().any(|mark| line[at..].starts_with(mark)) => break,
            (None, _) if character == '&' || !(' '..='~').contains(&character) => code.push((at, character)),
            (None, _) => {}
        }
    }
    (code, open.map(|(at, _)| at))
}

pub(crate) fn colour_code(span: Span) -> Diagnostic {
    Diagnostic::new("this is a terminal's colour code (an ANSI escape sequence)", span).hint(
        Remedy::SaveAgain("the text was saved from coloured output: save it again with colour turned off"),
    )
}

pub(crate) fn curly_quotes(span: Span) -> Diagnostic {
    Diagnostic::new("curly quotes do not make a string", span).hint("write straight quotes: `\"like this\"`")
}

pub(crate) fn stray_character(character: char, span: Span) -> Diagnostic {
    Diagnostic::new(format!("the character U+{:04X} means nothing outside a string", character as u32), span)
        .hint("remove it, or retype it if it only looks like the right one")
}
