//! Finds where a name is declared, in its own file or in the one that exports it.

use std::rc::Rc;

use gen_lsp_types::Location;

use super::document::Document;
use super::outline::{Import, Name, Role};
use super::workspace::{Workspace, imported_path};
use crate::source::Span;

/// The path of an import leads to the start of its file.
pub(super) fn locate(workspace: &Workspace, document: &Rc<Document>, offset: u32) -> Option<Location> {
    let outline = document.outline();
    let has_path_here =
        |import: &&Import| import.path.as_ref().is_some_and(|(span, _)| span.contains(offset));
    if let Some(import) = outline.imports.iter().find(has_path_here) {
        return Some(workspace.file(&imported_path(document, import)?).ok()?.location(Span::default()));
    }
    let (home, span) = origin(workspace, document, outline.name_at(offset)?)?;
    Some(home.location(span))
}

/// The declaration that a name stands for. If an import leads nowhere, that is the import.
pub(super) fn origin(
    workspace: &Workspace,
    document: &Rc<Document>,
    name: &Name,
) -> Option<(Rc<Document>, Span)> {
    let declaration = document.outline().declaration_of(name)?;
    export_behind(workspace, document, declaration).or_else(|| Some((Rc::clone(document), declaration.span)))
}

/// The declaration in another file that a name in an import stands for.
pub(super) fn export_behind(
    workspace: &Workspace,
    importer: &Document,
    name: &Name,
) -> Option<(Rc<Document>, Span)> {
    let Role::Imported { import, original, .. } = name.role else { return None };
    let outline = importer.outline();
    let exporter = workspace.file(&imported_path(importer, &outline.imports[import])?).ok()?;
    let span = exporter.outline().exports().find(|export| export.text == outline.names[original].text)?.span;
    Some((exporter, span))
}
