//! Renames a variable wherever it is used, unless that would change what a name means.

use std::collections::HashMap;
use std::rc::Rc;

use gen_lsp_types::{Range, TextEdit, WorkspaceEdit};

use super::definition::export_behind;
use super::document::Document;
use super::outline::{Name, Role};
use super::workspace::{Workspace, imported_path};
use crate::el::builtin::Builtin;
use crate::el::syntax::lexer::{Token, lex};
use crate::el::syntax::{KEYWORDS, parse};
use crate::source::Span;
use crate::source::diagnostic::quote;

/// Why a rename is refused, in words for the user.
type Refusal = String;

/// A file, and the names in it that change.
type Places = (Rc<Document>, Vec<Span>);

pub(super) fn prepare(
    workspace: &Workspace,
    document: &Rc<Document>,
    offset: u32,
) -> Result<Option<Range>, Refusal> {
    let Some(name) = document.outline().name_at(offset) else { return Ok(None) };
    target(workspace, document, name)?;
    Ok(Some(document.range(name.span)))
}

pub(super) fn rename(
    workspace: &Workspace,
    document: &Rc<Document>,
    offset: u32,
    new_name: &str,
) -> Result<WorkspaceEdit, Refusal> {
    let nothing_here = || "there is no variable here".to_owned();
    let name = document.outline().name_at(offset).ok_or_else(nothing_here)?;
    let (home, span) = target(workspace, document, name)?;
    let declaration = home.outline().name_at(span.start).ok_or_else(nothing_here)?;
    let mut changes = HashMap::new();
    if new_name != declaration.text {
        check_spelling(new_name)?;
        let mut places = vec![(Rc::clone(&home), mentions(&home, declaration, new_name)?)];
        if declaration.is_exported() {
            places.extend(mentions_in_importers(workspace, &home, &declaration.text, new_name)?);
        }
        for (file, spans) in places {
            let edit = |span| TextEdit { range: file.range(span), new_text: new_name.to_owned() };
            changes.entry(file.uri.clone()).or_insert_with(Vec::new).extend(spans.into_iter().map(edit));
        }
    }
    Ok(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() })
}

/// The declaration to rename. An alias belongs to its own file, and any other import to the exporter.
fn target(
    workspace: &Workspace,
    document: &Rc<Document>,
    name: &Name,
) -> Result<(Rc<Document>, Span), Refusal> {
    check_syntax(document)?;
    let outline = document.outline();
    let refuse = |reason: &str| format!("{} {reason}", quote(&name.text));
    let declaration = outline.declaration_of(name).ok_or_else(|| match name.role {
        Role::Use if Builtin::named(&name.text).is_some() => refuse("is built in, and cannot be renamed"),
        Role::Use => refuse("is not declared"),
        _ => refuse("is not a variable, and cannot be renamed"),
    })?;
    match declaration.role {
        Role::Imported { original, .. } if outline.names[original].span == declaration.span => {
            let export = export_behind(workspace, document, declaration);
            let (exporter, span) =
                export.ok_or_else(|| refuse("is imported, but its export cannot be found"))?;
            check_syntax(&exporter)?;
            Ok((exporter, span))
        }
        _ => Ok((Rc::clone(document), declaration.span)),
    }
}

/// A declaration and its uses, in the order of the text.
fn mentions(document: &Document, declaration: &Name, new_name: &str) -> Result<Vec<Span>, Refusal> {
    let outline = document.outline();
    let refuse = |reason: &str, other: &Name| {
        let line = document.position(other.span.start).line + 1;
        Err(format!("{} {reason} on line {line} of {}", quote(new_name), document.name()))
    };
    // Of two scopes around the same place, the inner one has the higher number.
    let rival_within =
        |scope| outline.look_up(new_name, scope).filter(|rival| rival.scope >= declaration.scope);
    if let Some(rival) = rival_within(declaration.scope) {
        return refuse("is already declared", rival);
    }
    if let Some(rival) = outline.uses_of(declaration).find_map(|name| rival_within(name.scope)) {
        return refuse("would be hidden by the one declared", rival);
    }
    let is_captured = |name: &&Name| {
        outline.is_within(declaration.scope, name.span.start) && rival_within(name.scope).is_none()
    };
    if let Some(captured) = outline.uses_named(new_name).find(is_captured) {
        return refuse("would hide the one that is used", captured);
    }
    let mut spans: Vec<_> = outline.uses_of(declaration).chain([declaration]).map(|name| name.span).collect();
    spans.sort_by_key(|span| span.start);
    Ok(spans)
}

fn mentions_in_importers(
    workspace: &Workspace,
    exporter: &Document,
    old_name: &str,
    new_name: &str,
) -> Result<Vec<Places>, Refusal> {
    let Some(exporter_path) = &exporter.path else { return Ok(Vec::new()) };
    let paths = workspace.possible_importers(exporter_path).map_err(|error| error.to_string())?;
    let mut places = Vec::new();
    // A file that cannot be read as a program imports nothing. Emacs Lisp shares the extension.
    for importer in paths.iter().filter_map(|path| workspace.file(path).ok()) {
        let outline = importer.outline();
        let names_the_export = |name: &&Name| {
            name.text == old_name
                && matches!(name.role, Role::Imported { import, original, .. }
                    if outline.names[original].span == name.span
                        && imported_path(&importer, &outline.imports[import]) == exporter.path)
        };
        for name in outline.names.iter().filter(names_the_export) {
            check_syntax(&importer)?;
            let spans =
                if name.is_declaration() { mentions(&importer, name, new_name)? } else { vec![name.span] };
            places.push((Rc::clone(&importer), spans));
        }
    }
    Ok(places)
}

/// The outline of a text that does not parse is a guess, which is not enough to edit by.
fn check_syntax(document: &Document) -> Result<(), Refusal> {
    let Err(errors) = parse(&document.text, 0) else { return Ok(()) };
    let line = document.position(errors.first().map_or(0, |error| error.span.start)).line + 1;
    Err(format!("mend the syntax error on line {line} of {} first", document.name()))
}

fn check_spelling(name: &str) -> Result<(), Refusal> {
    let whole = Span::new(0, name.len() as u32);
    let reason = if KEYWORDS.contains(&name) {
        "is a reserved word"
    } else if Builtin::named(name).is_some() {
        "is the name of a built-in function"
    } else if lex(name, 0).next().is_none_or(|first| (first.token, first.span) != (Token::Name, whole)) {
        "is not a name"
    } else {
        return Ok(());
    };
    Err(format!("{} {reason}", quote(name)))
}
