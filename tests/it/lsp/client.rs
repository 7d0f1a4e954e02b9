//! Plays an editor: starts the server on a folder of files, and talks to it.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::{fs, thread};

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;
use wait_timeout::ChildExt;

use crate::support::{DEADLINE, evloop, folder_with};

/// Marks the cursor in a text.
pub const CURSOR: char = '‸';

pub struct Client {
    server: Child,
    inbox: Receiver<Message>,
    folder: TempDir,
    last_id: i32,
    /// The latest for each URI.
    diagnostics: HashMap<String, Vec<Value>>,
}

impl Client {
    pub fn uninitialised(files: &[(&str, &str)]) -> Self {
        let mut command = evloop();
        command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).unwrap())
                .try_for_each(|message| sender.send(message).ok())
        });
        Self { server, inbox, folder: folder_with(files), last_id: 0, diagnostics: HashMap::new() }
    }

    pub fn start(files: &[(&str, &str)]) -> Self {
        let mut client = Self::uninitialised(files);
        client.request("initialize", json!({"rootUri": client.uri(""), "capabilities": {}})).unwrap();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.folder.path().canonicalize().unwrap().join(name)).unwrap().into()
    }

    pub fn save(&mut self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
        self.notify("textDocument/didSave", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    /// Gives the parameters of a request at the cursor, or at the start if the text has none.
    pub fn open(&mut self, name: &str, marked: &str) -> Value {
        self.open_uri(&self.uri(name), marked)
    }

    pub fn open_uri(&mut self, uri: &str, marked: &str) -> Value {
        let document =
            json!({"uri": uri, "languageId": "el", "version": 1, "text": marked.replace(CURSOR, "")});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        let before = &marked[..marked.find(CURSOR).unwrap_or(0)];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({"textDocument": {"uri": uri}, "position": {"line": before.matches('\n').count(), "character": character}})
    }

    pub fn change(&mut self, name: &str, changes: Value) {
        let document = json!({"uri": self.uri(name), "version": 2});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }

    /// Opens `main.el` with this text, and asks at its cursor.
    pub fn ask(&mut self, feature: &str, marked: &str) -> Value {
        let place = self.open("main.el", marked);
        self.request(&format!("textDocument/{feature}"), place).unwrap()
    }

    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        // They come before the answer to any request.
        self.request("unknown", Value::Null).unwrap_err();
        self.diagnostics[&self.uri(name)].clone()
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.last_id += 1;
        self.send(Request::new(self.last_id.into(), method.to_owned(), params).into());
        loop {
            match self.inbox.recv_timeout(DEADLINE).expect("the server did not answer") {
                Message::Response(response) if response.id == self.last_id.into() => {
                    return response.response_result;
                }
                Message::Notification(Notification { params, .. }) => {
                    let list = params["diagnostics"].as_array().unwrap().clone();
                    self.diagnostics.insert(params["uri"].as_str().unwrap().to_owned(), list);
                }
                other => panic!("unexpected: {other:?}"),
            }
        }
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn hang_up(&mut self) {
        self.server.stdin = None;
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.server.wait_timeout(DEADLINE).unwrap().expect("the server did not end").code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// As in "0:4-0:7".
pub fn span(range: &Value) -> String {
    ["start", "end"].map(|edge| format!("{}:{}", range[edge]["line"], range[edge]["character"])).join("-")
}

pub fn edited(text: &str, edits: &Value) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let index = |position: &Value| {
        let [line, character] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        text.split_inclusive('\n').take(line).flat_map(str::encode_utf16).count() + character
    };
    let mut edits: Vec<_> = edits.as_array().into_iter().flatten().collect();
    edits.sort_by_key(|edit| index(&edit["range"]["start"]));
    for edit in edits.into_iter().rev() {
        let range = index(&edit["range"]["start"])..index(&edit["range"]["end"]);
        units.splice(range, edit["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}
