//! Offers the words that may stand at the cursor. The client narrows them to what has been typed.

use gen_lsp_types::{CompletionItem, CompletionItemKind as Kind, Documentation};
use rustc_hash::FxHashSet;

use super::document::Document;
use super::hover::from_reference;
use super::outline::{Import, Name, Role};
use super::workspace::{Workspace, imported_path};
use crate::el::builtin::{Builtin, ProcessEventName, StreamEventName};
use crate::el::syntax::ast::Link;
use crate::el::syntax::lexer::{Lexeme, Token, lex};
use crate::el::syntax::{CONTEXTUAL_KEYWORDS, KEYWORDS};

pub(super) fn complete(workspace: &Workspace, document: &Document, offset: u32) -> Vec<CompletionItem> {
    if is_in_comment_or_string(document, offset) {
        return Vec::new();
    }
    let outline = document.outline();
    let before = tokens_before_word(document, offset);
    let others = |name: &&Name| !(name.span.start..=name.span.end).contains(&offset);
    let variables = || outline.declarations_around(offset).filter(others).map(variable);
    let import =
        outline.imports.iter().find(|import| (import.list.start..=import.list.end).contains(&offset));

    let mut items: Vec<_> = match (before.last().map(|previous| previous.token), import) {
        // A new name is the author's to choose.
        (Some(Token::Let | Token::Fn | Token::As | Token::For), _) => Vec::new(),
        (_, Some(import)) => exports(workspace, document, import).unwrap_or_default(),
        (Some(Token::On), _) => {
            let events = ProcessEventName::ALL.map(|event| documented("on ", event.name(), Kind::Event));
            events.into_iter().chain(variables()).collect()
        }
        (Some(Token::Dot), _) if matches!(before, [.., Lexeme { token: Token::Number, .. }, _]) => Vec::new(),
        (Some(Token::Dot), _) if is_after_on(before) => {
            StreamEventName::ALL.map(|event| documented("on .", event.name(), Kind::Event)).into()
        }
        (Some(Token::Dot), _) => {
            let links = [Link::Then, Link::Catch, Link::Finally]
                .map(|link| documented(".", link.spelling().trim_start_matches('.'), Kind::Keyword));
            let fields = outline.names.iter().filter(|name| name.role == Role::Field).filter(others);
            links.into_iter().chain(fields.map(|field| item(&field.text, Kind::Field))).collect()
        }
        _ => {
            let builtins = Builtin::ALL.iter().map(|builtin| documented("", builtin.name(), Kind::Function));
            let keywords = KEYWORDS.iter().chain(CONTEXTUAL_KEYWORDS);
            variables()
                .chain(builtins)
                .chain(keywords.map(|word| documented("", word, Kind::Keyword)))
                .collect()
        }
    };
    // The first of a name hides the rest, as it does in the program.
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.label.clone()));
    items
}

fn is_in_comment_or_string(document: &Document, offset: u32) -> bool {
    // Cut short at the cursor, a string around it has no end.
    lex(&document.text[..offset as usize], 0).last().is_some_and(|last| {
        matches!(last.token, Token::Comment | Token::UnclosedText | Token::UnclosedTemplate)
    })
}

/// Those before the cursor, without the word that is being typed.
fn tokens_before_word(document: &Document, offset: u32) -> &[Lexeme] {
    let tokens = &document.outline().tokens;
    let is_word =
        |lexeme: &Lexeme| document.slice(lexeme.span).starts_with(|c: char| c.is_alphabetic() || c == '_');
    match &tokens[..tokens.partition_point(|lexeme| lexeme.span.start < offset)] {
        [earlier @ .., last] if last.span.end >= offset && is_word(last) => earlier,
        all => all,
    }
}

/// Whether the tokens end in the subject of an `on`, as in `on sockets[0].`.
fn is_after_on(tokens: &[Lexeme]) -> bool {
    let mut depth = 0_usize;
    let mut outside_brackets = tokens.iter().rev().map(|lexeme| lexeme.token).filter(|token| {
        let was_inside = depth > 0;
        match token {
            Token::CloseParen | Token::CloseBracket => depth += 1,
            Token::OpenParen | Token::OpenBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
        !was_inside && depth == 0
    });
    outside_brackets.find(|token| !matches!(token, Token::Name | Token::Dot)) == Some(Token::On)
}

fn exports(workspace: &Workspace, importer: &Document, import: &Import) -> Option<Vec<CompletionItem>> {
    let exporter = workspace.file(&imported_path(importer, import)?).ok()?;
    Some(exporter.outline().exports().map(variable).collect())
}

fn variable(name: &Name) -> CompletionItem {
    item(&name.text, if matches!(name.role, Role::Function { .. }) { Kind::Function } else { Kind::Variable })
}

/// `prefix` is what the reference writes before the word.
fn documented(prefix: &str, word: &str, kind: Kind) -> CompletionItem {
    let documentation = from_reference(&format!("{prefix}{word}")).map(Documentation::MarkupContent);
    CompletionItem { documentation, ..item(word, kind) }
}

fn item(label: &str, kind: Kind) -> CompletionItem {
    CompletionItem { label: label.to_owned(), kind: Some(kind), ..CompletionItem::default() }
}
