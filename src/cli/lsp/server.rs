//! Keeps the state of a session, and gives each message to its feature.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::document::{Document, path_of};
use super::workspace::Workspace;
use super::{completion, definition, diagnostics, formatting, hover, rename};
use crate::cli::streams;

#[derive(Default)]
pub(super) struct Server {
    stage: Stage,
    workspace: Workspace,
    /// By URI, the open documents whose errors are up to date, and the files that those errors depend on.
    checked: BTreeMap<String, Vec<PathBuf>>,
    /// The documents whose errors the client still has to be told to forget.
    closed: Vec<lsp::Uri>,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Stage {
    #[default]
    Uninitialised,
    Serving,
    ShutDown,
}

struct Failure(ErrorCode, String);

impl Server {
    pub fn is_shut_down(&self) -> bool {
        self.stage == Stage::ShutDown
    }

    pub fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let refuse = |code, why: &str| Err(Failure(code, why.to_owned()));
        let result = match (self.stage, &*method) {
            (Stage::Uninitialised, "initialize") => Ok(self.initialise(&params)),
            (Stage::Uninitialised, _) => refuse(ErrorCode::ServerNotInitialized, "send `initialize` first"),
            (Stage::Serving, "initialize") => refuse(ErrorCode::InvalidRequest, "already initialised"),
            (Stage::Serving, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (Stage::Serving, _) => self.serve(&method, params),
            (Stage::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has been shut down"),
        };
        match result {
            Ok(value) => Response::new_ok(id, value),
            Err(Failure(code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    pub fn notice(&mut self, Notification { method, params }: Notification) {
        if self.stage == Stage::Serving
            && let Err(Failure(_, why)) = self.follow(&method, params)
        {
            streams::remark("warning", &format!("ignored `{method}`: {why}"));
        }
    }

    /// Checks each open document that has changed, or that imports a file that has.
    pub fn fresh_diagnostics(&mut self) -> Vec<Notification> {
        let publish = |uri, version, diagnostics| {
            let params = lsp::PublishDiagnosticsParams { uri, version, diagnostics };
            Notification::new("textDocument/publishDiagnostics".to_owned(), params)
        };
        let mut news: Vec<_> = self.closed.drain(..).map(|uri| publish(uri, None, Vec::new())).collect();
        for document in self.workspace.open_documents() {
            if !self.checked.contains_key(&document.uri.0) {
                let (diagnostics, files_read) = diagnostics::check(&self.workspace, document);
                self.checked.insert(document.uri.0.clone(), files_read);
                news.push(publish(document.uri.clone(), document.version, diagnostics));
            }
        }
        news
    }

    /// Reads only the folders, so that no oddity in a client's capabilities can keep it from starting.
    fn initialise(&mut self, params: &Value) -> Value {
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(Value::as_str);
        self.workspace.folders = uris.filter_map(|uri| path_of(&uri.into())).collect();
        self.stage = Stage::Serving;
        json!({
            "serverInfo": {"name": "evloop", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": {
                    "openClose": true,
                    // With whole texts, one lost message cannot make a later edit land in the wrong place.
                    "change": lsp::TextDocumentSyncKind::Full,
                    "save": true,
                },
                "hoverProvider": true,
                "completionProvider": {"triggerCharacters": ["."]},
                "definitionProvider": true,
                "renameProvider": {"prepareProvider": true},
                "documentFormattingProvider": true,
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }

    fn serve(&self, method: &str, params: Value) -> Result<Value, Failure> {
        let workspace = &self.workspace;
        let refusal = |why| Failure(ErrorCode::RequestFailed, why);
        Ok(match method {
            "textDocument/hover" => {
                let (document, offset) = self.cursor(read(params)?)?;
                json!(hover::hover(workspace, &document, offset))
            }
            "textDocument/completion" => {
                let (document, offset) = self.cursor(read(params)?)?;
                json!(completion::complete(workspace, &document, offset))
            }
            "textDocument/definition" => {
                let (document, offset) = self.cursor(read(params)?)?;
                json!(definition::locate(workspace, &document, offset))
            }
            "textDocument/prepareRename" => {
                let (document, offset) = self.cursor(read(params)?)?;
                json!(rename::prepare(workspace, &document, offset).map_err(refusal)?)
            }
            "textDocument/rename" => {
                let params: lsp::RenameParams = read(params)?;
                let (document, offset) = self.cursor(params.text_document_position_params)?;
                json!(rename::rename(workspace, &document, offset, &params.new_name).map_err(refusal)?)
            }
            "textDocument/formatting" => {
                let document = self.document(read(params["textDocument"].clone())?)?;
                json!(formatting::edits(&document))
            }
            _ => return Err(Failure(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
        })
    }

    fn follow(&mut self, method: &str, params: Value) -> Result<(), Failure> {
        match method {
            "textDocument/didOpen" => {
                let lsp::DidOpenTextDocumentParams { text_document: opened } = read(params)?;
                self.keep_open(Document::new(opened.uri, opened.text, Some(opened.version)));
            }
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } = read(params)?;
                let document = self.document(text_document.text_document_identifier)?;
                self.keep_open(document.changed(content_changes, text_document.version));
            }
            "textDocument/didClose" => {
                let lsp::DidCloseTextDocumentParams { text_document: closed } = read(params)?;
                self.workspace.close(&closed.uri);
                self.closed.push(closed.uri);
                self.checked.clear();
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.checked.clear(),
            "workspace/didChangeWorkspaceFolders" => {
                let lsp::DidChangeWorkspaceFoldersParams { event } = read(params)?;
                for removed in event.removed.iter().filter_map(|folder| path_of(&folder.uri)) {
                    self.workspace.folders.remove(&removed);
                }
                self.workspace.folders.extend(event.added.iter().filter_map(|folder| path_of(&folder.uri)));
            }
            _ => {}
        }
        Ok(())
    }

    fn keep_open(&mut self, document: Document) {
        self.checked.remove(&document.uri.0);
        self.checked
            .retain(|_, files_read| document.path.as_ref().is_none_or(|path| !files_read.contains(path)));
        self.workspace.open(document);
    }

    fn document(&self, id: lsp::TextDocumentIdentifier) -> Result<Rc<Document>, Failure> {
        let not_open = || Failure(ErrorCode::InvalidParams, format!("{} is not open", id.uri));
        self.workspace.open_document(&id.uri).ok_or_else(not_open)
    }

    fn cursor(&self, place: lsp::TextDocumentPositionParams) -> Result<(Rc<Document>, u32), Failure> {
        let document = self.document(place.text_document)?;
        let offset = document.offset(place.position);
        Ok((document, offset))
    }
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, Failure> {
    serde_json::from_value(params).map_err(|error| Failure(ErrorCode::InvalidParams, error.to_string()))
}
