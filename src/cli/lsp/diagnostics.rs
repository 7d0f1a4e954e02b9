//! Checks a document as `evloop check` does, and puts the findings in the protocol's terms.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gen_lsp_types as lsp;
use rustc_hash::FxHashMap;

use super::document::Document;
use super::workspace::{Workspace, imported_path};
use crate::el::modules::{Imports, analyse, real_path};
use crate::source::diagnostic::Diagnostic;
use crate::source::script::{Script, Tests};
use crate::source::{Sources, Span};

/// A text that is no program at all can have an error on every line, and more would only slow the editor.
const MOST_REPORTED: usize = 200;

/// Every file that an import has asked for, by its real path, with `None` if it could not be read.
type Imported = FxHashMap<PathBuf, Option<Rc<Document>>>;

/// Also gives the files on which the findings depend.
pub(super) fn check(workspace: &Workspace, document: &Document) -> (Vec<lsp::Diagnostic>, Vec<PathBuf>) {
    let imported = RefCell::new(Imported::default());
    let read = |path: &Path| {
        let file = workspace.file(path);
        imported.borrow_mut().insert(real_path(path), file.as_ref().ok().cloned());
        file.map(|file| file.text.clone())
    };
    let name = document.path.as_ref().map_or_else(|| document.name(), |path| path.display().to_string());
    let script = Script { tests: Tests::Kept, ..Script::new(&name, &document.text) };
    let mut sources = Sources::default();
    let analysis =
        analyse(&mut sources, &script, &Imports { read: &read, known_globals: &Default::default() });
    let findings = analysis.map_or_else(|errors| errors, |(_, resolution)| resolution.warnings);

    let imported = imported.into_inner();
    let report = Report { document, sources, leads_to: imports_that_lead_to(document, &imported), imported };
    let diagnostics =
        findings.iter().filter_map(|finding| report.translate(finding)).take(MOST_REPORTED).collect();
    (diagnostics, report.imported.into_keys().collect())
}

struct Report<'a> {
    document: &'a Document,
    sources: Sources,
    imported: Imported,
    leads_to: FxHashMap<PathBuf, Span>,
}

impl Report<'_> {
    /// An error in another file is shown at the import that leads there, and a warning is left to that file.
    fn translate(&self, finding: &Diagnostic) -> Option<lsp::Diagnostic> {
        let (home, mut span) = self.place(finding.span)?;
        let mut message = finding.message.clone();
        let mut related: Vec<_> = finding.other_places().collect();
        if home.uri != self.document.uri {
            if finding.is_warning {
                return None;
            }
            let line = home.position(span.start).line + 1;
            message = format!("on line {line} of {}: {message}", home.name());
            related.insert(0, (finding.span, &finding.message));
            span = home.path.as_ref().and_then(|path| self.leads_to.get(path)).copied().unwrap_or_default();
        }
        let related = related.into_iter().filter_map(|(span, message)| {
            let (home, span) = self.place(span)?;
            Some(lsp::DiagnosticRelatedInformation {
                location: home.location(span),
                message: message.to_owned(),
            })
        });
        let severity = if finding.is_warning {
            lsp::DiagnosticSeverity::Warning
        } else {
            lsp::DiagnosticSeverity::Error
        };
        let lines: Vec<_> = [message].into_iter().chain(finding.remarks()).collect();
        Some(lsp::Diagnostic {
            range: self.document.range(span),
            severity: Some(severity),
            source: Some("evloop".to_owned()),
            message: lsp::Message::String(lines.join("\n")),
            related_information: Some(related.collect()),
            ..lsp::Diagnostic::default()
        })
    }

    /// The document that holds a span of the sources, and the span within that document.
    fn place(&self, span: Span) -> Option<(&Document, Span)> {
        let home = match self.sources.locate(span.start).file {
            0 => self.document,
            file => self.imported.get(&real_path(self.sources.name(file).as_ref()))?.as_deref()?,
        };
        let base = self.sources.whole(span.start).start;
        Some((home, Span::new(span.start - base, span.end.max(span.start) - base)))
    }
}

/// For each imported file, the path in the first of the document's imports that needs it.
fn imports_that_lead_to(document: &Document, imported: &Imported) -> FxHashMap<PathBuf, Span> {
    let mut leads_to = FxHashMap::default();
    for import in &document.outline().imports {
        let Some((span, _)) = import.path else { continue };
        let mut waiting = Vec::from_iter(imported_path(document, import));
        while let Some(path) = waiting.pop() {
            if let Some(Some(file)) = imported.get(&path)
                && !leads_to.contains_key(&path)
            {
                leads_to.insert(path, span);
                waiting
                    .extend(file.outline().imports.iter().filter_map(|import| imported_path(file, import)));
            }
        }
    }
    leads_to
}
