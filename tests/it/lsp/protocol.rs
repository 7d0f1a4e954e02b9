//! The life of a session, and what a faulty client cannot do to it.

use lsp_server::ErrorCode;
use serde_json::{Value, json};

use super::client::{Client, span};

const AT_A_CURSOR: [&str; 5] = ["hover", "completion", "definition", "prepareRename", "rename"];

#[track_caller]
fn check_refused(client: &mut Client, method: &str, params: Value, code: ErrorCode) {
    assert_eq!(client.request(method, params).unwrap_err().code, code as i32);
}

#[test]
fn requests_are_served_between_initialize_and_shutdown() {
    let mut client = Client::uninitialised(&[]);
    check_refused(&mut client, "shutdown", Value::Null, ErrorCode::ServerNotInitialized);
    let offer = client.request("initialize", json!({"rootUri": null, "capabilities": {}})).unwrap();
    assert_eq!(offer["capabilities"]["renameProvider"]["prepareProvider"], true);
    check_refused(&mut client, "initialize", json!({}), ErrorCode::InvalidRequest);
    check_refused(&mut client, "textDocument/codeLens", json!({}), ErrorCode::MethodNotFound);
    assert_eq!(client.request("shutdown", Value::Null).unwrap(), Value::Null);
    check_refused(&mut client, "textDocument/hover", json!({}), ErrorCode::InvalidRequest);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(0));
}

#[test]
fn an_end_without_shutdown_has_the_exit_code_1() {
    let (mut told, mut left) = (Client::start(&[]), Client::start(&[]));
    told.notify("exit", Value::Null);
    left.hang_up();
    assert_eq!([told.exit_code(), left.exit_code()], [Some(1); 2]);
}

#[test]
fn the_server_outlives_a_malformed_message() {
    let mut client = Client::start(&[]);
    for body in [&b"{"[..], b"[]", b"\xff", b"", br#"{"id": 1, "result": 2}"#] {
        client.send_bytes(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }
    client.notify("textDocument/didOpen", json!({"textDocument": 1}));
    client.change("never-opened.el", json!([{"text": "log 1"}]));
    let mut negative = client.open("main.el", "log 1");
    negative["position"]["line"] = json!(-1);
    let unopened = json!({"textDocument": {"uri": "no uri"}, "position": {"line": 0, "character": 0}});
    for params in [Value::Null, json!([]), negative, unopened] {
        for feature in AT_A_CURSOR {
            check_refused(
                &mut client,
                &format!("textDocument/{feature}"),
                params.clone(),
                ErrorCode::InvalidParams,
            );
        }
    }
    assert_eq!(span(&client.ask("definition", "let a; ‸a")["range"]), "0:4-0:5");
}

#[test]
fn a_header_without_a_usable_length_ends_the_server() {
    for header in ["hello\n", "Content-Length: 18446744073709551615\r\n\r\n", "Content-Length: x\r\n\r\n"] {
        let mut client = Client::start(&[]);
        client.send_bytes(header.as_bytes());
        assert_eq!(client.exit_code(), Some(2), "{header}");
    }
}

#[test]
fn every_position_in_and_beyond_a_broken_text_gets_an_answer() {
    let mut client = Client::start(&[]);
    let texts =
        ["", "\u{feff}let é = '🎉'\r\non é.\rimport { as a, é } from '🎉", "fn (a{ `${é} ) } ] for a, é"];
    for text in texts {
        let mut params = client.open("main.el", text);
        params["newName"] = json!("other");
        for line in [0, 1, 2, u32::MAX] {
            for character in (0..30).chain([u32::MAX]) {
                params["position"] = json!({"line": line, "character": character});
                for feature in
                    AT_A_CURSOR.iter().filter(|&&feature| feature != "completion" || character % 5 == 0)
                {
                    let refusal = client.request(&format!("textDocument/{feature}"), params.clone()).err();
                    assert!(refusal.is_none_or(|error| error.code == ErrorCode::RequestFailed as i32));
                }
            }
        }
    }
}

#[test]
fn changes_apply_in_turn_and_count_in_utf_16() {
    let mut client = Client::start(&[]);
    client.open("main.el", "log '🎉', 1\r\nlog 2");
    let range = |line, from, to| json!({"start": {"line": line, "character": from}, "end": {"line": line, "character": to}});
    let changes = json!([
        {"range": range(0, 10, 99), "text": "one\r\n"},
        {"range": range(2, 4, 0), "text": "two, "},
        {"range": range(9, 0, 0), "text": ", three"},
    ]);
    client.change("main.el", changes);
    let spans: Vec<_> = client.diagnostics("main.el").iter().map(|error| span(&error["range"])).collect();
    assert_eq!(spans, ["0:10-0:13", "2:4-2:7", "2:12-2:17"]);
}

#[test]
fn a_uri_comes_back_as_the_client_spelled_it() {
    let mut client = Client::start(&[("é +/lib.el", "")]);
    let odd = format!("{}/%c3%a9%20%2b/lib.el", client.uri(""));
    client.open_uri(&odd, "export let a");
    assert_eq!(client.ask("definition", "import { ‸a } from './é +/lib.el'")["uri"], odd);

    let place = client.open_uri("untitled:Untitled-1", "let a; ‸a");
    assert_eq!(client.request("textDocument/definition", place).unwrap()["uri"], "untitled:Untitled-1");
}
