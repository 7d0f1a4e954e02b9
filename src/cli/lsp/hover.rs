//! Says what the word under the cursor is: a row of the reference, or a declaration of the program.

use std::rc::Rc;

use gen_lsp_types::{Contents, Hover, MarkupContent, MarkupKind};

use super::definition::origin;
use super::document::Document;
use super::outline::{Name, Role};
use super::workspace::Workspace;
use crate::el::reference::{self, Entry};
use crate::el::syntax::lexer::{Lexeme, Token};
use crate::source::Span;

/// How many characters of a declaration's line are shown.
const LONGEST_LINE: usize = 200;

pub(super) fn hover(workspace: &Workspace, document: &Rc<Document>, offset: u32) -> Option<Hover> {
    let outline = document.outline();
    let (span, contents) = match outline.name_at(offset) {
        Some(name) => (name.span, about_name(workspace, document, name)?),
        None => {
            let is_word_here = |lexeme: &&Lexeme| {
                (lexeme.span.start..=lexeme.span.end).contains(&offset)
                    && document.slice(lexeme.span).starts_with(char::is_alphabetic)
            };
            let &Lexeme { token, span } = outline.tokens.iter().find(is_word_here)?;
            (span, about_keyword(document, token, span)?)
        }
    };
    Some(Hover { contents: Contents::MarkupContent(contents), range: Some(document.range(span)) })
}

fn about_name(workspace: &Workspace, document: &Rc<Document>, name: &Name) -> Option<MarkupContent> {
    if let Some((home, span)) = origin(workspace, document, name) {
        return Some(about_declaration(&home, span));
    }
    if name.role == Role::Use { from_reference(&name.text) } else { about_event(name) }
}

fn about_keyword(document: &Document, token: Token, span: Span) -> Option<MarkupContent> {
    match token {
        Token::Link(link) => from_reference(link.spelling()),
        Token::On => {
            let line_end = span.end as usize + document.text[span.end as usize..].lines().next()?.len();
            let later = document.outline().names.iter().skip_while(|name| name.span.start < span.end);
            later.take_while(|name| name.span.end as usize <= line_end).find_map(about_event)
        }
        _ => from_reference(document.slice(span)),
    }
}

fn about_event(name: &Name) -> Option<MarkupContent> {
    match name.role {
        Role::ProcessEvent => from_reference(&format!("on {}", name.text)),
        Role::StreamEvent => from_reference(&format!("on .{}", name.text)),
        _ => None,
    }
}

/// Its line, and the comment above that.
fn about_declaration(home: &Document, span: Span) -> MarkupContent {
    let start = home.text[..span.start as usize].rfind(['\r', '\n']).map_or(0, |end| end + 1);
    let (above, rest) = home.text.split_at(start);
    let line = rest.split(['\r', '\n']).next().unwrap_or_default().trim().trim_end_matches(" {");
    let comment_lines = above.lines().rev().map(str::trim);
    let mut lines: Vec<_> =
        comment_lines.take_while(|line| line.starts_with('#') && !line.starts_with("#!")).collect();
    lines.reverse();
    lines.push(line.char_indices().nth(LONGEST_LINE).map_or(line, |(cut, _)| &line[..cut]));
    let number = home.position(span.start).line + 1;
    markdown(format!("```el\n{}\n```\n\nDeclared on line {number} of `{}`.", lines.join("\n"), home.name()))
}

/// Every entry that has this name.
pub(super) fn from_reference(name: &str) -> Option<MarkupContent> {
    let entries: Vec<_> =
        reference::entries().iter().filter(|entry| entry.name == name).map(describe).collect();
    (!entries.is_empty()).then(|| markdown(entries.join("\n\n---\n\n")))
}

fn describe(entry: &Entry) -> String {
    let usage = format!("```el\n{}\n```", entry.usage);
    [usage].into_iter().chain(entry.facts()).collect::<Vec<_>>().join("\n\n")
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
