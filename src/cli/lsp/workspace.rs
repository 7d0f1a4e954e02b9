//! The documents that are open, and the files on disk that they stand in front of.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gen_lsp_types::Uri;

use super::document::{Document, uri_of};
use super::outline::Import;
use crate::cli::files::el_files;
use crate::el::modules::{from_disk, real_path};
use crate::limits::Limits;
use crate::source::error::Error;

#[derive(Default)]
pub(super) struct Workspace {
    pub folders: BTreeSet<PathBuf>,
    /// By URI.
    open: BTreeMap<String, Rc<Document>>,
}

impl Workspace {
    pub fn open(&mut self, document: Document) {
        self.open.insert(document.uri.0.clone(), Rc::new(document));
    }

    pub fn close(&mut self, uri: &Uri) {
        self.open.remove(&uri.0);
    }

    pub fn open_document(&self, uri: &Uri) -> Option<Rc<Document>> {
        self.open.get(&uri.0).cloned()
    }

    pub fn open_documents(&self) -> impl Iterator<Item = &Rc<Document>> {
        self.open.values()
    }

    /// The editor's text if the file is open, and else what is on disk.
    pub fn file(&self, path: &Path) -> Result<Rc<Document>, Error> {
        let path = real_path(path);
        if let Some(open) = self.open_documents().find(|open| open.path.as_ref() == Some(&path)) {
            return Ok(Rc::clone(open));
        }
        let text = from_disk(Limits::default().source_size)(&path)?;
        let uri = uri_of(&path).ok_or_else(|| Error::plain(format!("cannot find {}", path.display())))?;
        Ok(Rc::new(Document::new(uri, text, None)))
    }

    /// Every file that may import `exporter`: those that are open, and those in the workspace's folders.
    /// If it lies in none of them, its own folder is searched too.
    pub fn possible_importers(&self, exporter: &Path) -> Result<BTreeSet<PathBuf>, Error> {
        let mut folders: Vec<_> = self.folders.iter().filter(|folder| folder.is_dir()).cloned().collect();
        if !folders.iter().any(|folder| exporter.starts_with(folder)) {
            folders.extend(exporter.parent().filter(|folder| folder.is_dir()).map(Path::to_owned));
        }
        let on_disk = el_files(&folders)?.into_iter().map(|path| real_path(&path));
        Ok(on_disk.chain(self.open_documents().filter_map(|open| open.path.clone())).collect())
    }
}

/// The file that one of a document's imports names.
pub(super) fn imported_path(importer: &Document, import: &Import) -> Option<PathBuf> {
    let (_, path) = import.path.as_ref()?;
    Some(real_path(&importer.path.as_ref()?.parent()?.join(path)))
}
