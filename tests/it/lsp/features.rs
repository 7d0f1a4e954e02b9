//! Errors, hover, completion, definitions and formatting.

use serde_json::{Value, json};

use super::client::{Client, edited, span};

const LIBRARY: (&str, &str) = ("lib.el", "let hidden\n# Doubles.\nexport fn twice(n) {\n  return 2 * n\n}\n");

#[track_caller]
fn check_contains(text: &Value, parts: &[&str]) {
    let text = text.as_str().unwrap_or_else(|| panic!("{text} is no text"));
    assert!(parts.iter().all(|part| text.contains(part)), "{text}\nlacks one of {parts:?}");
}

#[test]
fn errors_and_warnings_follow_the_text_and_carry_their_hints() {
    let mut client = Client::start(&[]);
    client.open("main.el", "let total\r\ntest 'a' { log '🎉', totl }");
    let [error] = &client.diagnostics("main.el")[..] else { panic!("not one error") };
    assert_eq!((span(&error["range"]), &error["severity"]), ("1:21-1:25".to_owned(), &json!(1)));
    assert_eq!(error["message"], "`totl` is not declared\nhelp: did you mean `total`?");

    client.change("main.el", json!([{"text": "let a; let a"}]));
    assert_eq!(
        span(&client.diagnostics("main.el")[0]["relatedInformation"][0]["location"]["range"]),
        "0:4-0:5"
    );
    client.change("main.el", json!([{"text": "fn twice(n) { 2 * n }"}]));
    assert_eq!(client.diagnostics("main.el")[0]["severity"], 2);
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": client.uri("main.el")}}));
    assert!(client.diagnostics("main.el").is_empty());
}

#[test]
fn an_error_in_an_imported_file_shows_at_the_import_while_it_lasts() {
    let middle = "import { b } from './deep.el'\nexport fn a() { 1 }";
    let mut client =
        Client::start(&[LIBRARY, ("sub/middle.el", middle), ("sub/deep.el", "\nexport let b = c")]);
    client.open("main.el", "import { twice } from './lib.el'\nimport { a } from './sub/middle.el'");
    let [error] = &client.diagnostics("main.el")[..] else { panic!("not one error") };
    assert_eq!(span(&error["range"]), "1:18-1:35");
    check_contains(&error["message"], &["on line 2 of deep.el: `c` is not declared"]);
    let cause = &error["relatedInformation"][0]["location"];
    assert_eq!(
        (&cause["uri"], span(&cause["range"])),
        (&json!(client.uri("sub/deep.el")), "1:15-1:16".to_owned())
    );

    client.open("sub/deep.el", "export let b");
    assert!(client.diagnostics("main.el").is_empty());
    client.change("sub/deep.el", json!([{"text": "export let b = ("}]));
    check_contains(&client.diagnostics("main.el")[0]["message"], &["never closed"]);
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": client.uri("sub/deep.el")}}));
    check_contains(&client.diagnostics("main.el")[0]["message"], &["`c` is not declared"]);
    client.save("sub/deep.el", "export let b");
    assert!(client.diagnostics("main.el").is_empty());
}

#[test]
fn a_missing_file_may_be_an_unsaved_buffer_and_a_cycle_is_an_error() {
    let mut client = Client::start(&[]);
    client.open("main.el", "import { a } from './new.el'\nexport let b");
    check_contains(&client.diagnostics("main.el")[0]["message"], &["cannot read"]);
    client.open("new.el", "export let a");
    assert!(client.diagnostics("main.el").is_empty());
    client.change("new.el", json!([{"text": "import { b } from './main.el'\nexport let a"}]));
    for name in ["main.el", "new.el"] {
        check_contains(&client.diagnostics(name)[0]["message"], &["cycle"]);
    }
}

#[test]
fn hover_gives_the_row_of_the_reference_or_the_declaration() {
    let mut client = Client::start(&[LIBRARY]);
    let mut hover = |marked| client.ask("hover", marked)["contents"]["value"].clone();
    check_contains(
        &hover("log '🎉'; time‸out 1 { ("),
        &["timeout ms { }", "Runs: ", "timers", "setTimeout("],
    );
    check_contains(&hover("p.th‸en { }"), &["p.then("]);
    check_contains(&hover("th‸en { }"), &["Promise.resolve().then("]);
    check_contains(&hover("len‸([])"), &["x.length"]);
    check_contains(&hover("let exit; on ‸exit { }"), &["process.on("]);
    check_contains(&hover("on socket.‸data { }"), &["on socket.data"]);
    check_contains(&hover("‸on sockets[i].line { }"), &["on socket.line"]);
    assert_eq!(
        hover("fn f(len) { ‸len }"),
        "```el\nfn f(len) { len }\n```\n\nDeclared on line 1 of `main.el`."
    );
    let imported = hover("import { twice as f } from './lib.el'\n‸f(1)");
    assert_eq!(imported, "```el\n# Doubles.\nexport fn twice(n)\n```\n\nDeclared on line 3 of `lib.el`.");
    for nothing in ["r.‸len", "log {‸timeout: 1}", "'‸len'", "# ‸tick", "‸unknown"] {
        assert_eq!(hover(nothing), Value::Null, "{nothing}");
    }
}

#[test]
fn completion_suits_the_place_also_in_a_text_that_does_not_parse() {
    let mut client = Client::start(&[LIBRARY]);
    let mut check = |marked, offered: &[&str], left_out: &[&str]| {
        let items = client.ask("completion", marked);
        let count =
            |word: &&str| items.as_array().unwrap().iter().filter(|item| item["label"] == *word).count();
        assert!(offered.iter().all(|word| count(word) == 1), "{marked} lacks one of {offered:?}");
        assert!(left_out.iter().all(|word| count(word) == 0), "{marked} has one of {left_out:?}");
    };
    check(
        "tick { let ended; f( }\nlet len\nfn f(é) { for k, v in é { read k as text { log(te‸\nfn later() { }",
        &["len", "f", "é", "k", "v", "text", "later", "push", "timeout", "test"],
        &["ended", "te"],
    );
    check("let socket\non ‸", &["exit", "beforeExit", "socket"], &["data", "len"]);
    check("on sockets[f(0)].d‸\nlog 1", &["data", "line", "close"], &["exit", "then"]);
    check("on exit { log {size: 1}.‸ }", &["size", "then"], &["data", "len"]);
    check("import { ‸ } from './lib.el'", &["twice"], &["hidden", "len"]);
    check("import { twice as f } from './lib.el'\n`${‸", &["f"], &["twice", "from"]);
    for nothing in ["# l‸", "log 'l‸'", "log `l‸", "let l‸", "log 1.‸"] {
        check(nothing, &[], &["len", "then"]);
    }
}

#[test]
fn a_definition_is_the_innermost_and_may_be_in_another_file() {
    let mut client = Client::start(&[LIBRARY]);
    let mut check = |marked, file, expected| {
        let found = client.ask("definition", marked);
        assert_eq!(
            (&found["uri"], &*span(&found["range"])),
            (&json!(client.uri(file)), expected),
            "{marked}"
        );
    };
    check("let a\ntick { log '🎉'; fn f() { ‸a }; let a", "main.el", "1:35-1:36");
    check("import { twice as f } from './lib.el'\nf‸(1)", "lib.el", "2:10-2:15");
    check("import { ‸twice as f } from './lib.el'", "lib.el", "2:10-2:15");
    check("import { twice } from './l‸ib.el'", "lib.el", "0:0-0:0");
    check("import { a } from './missing.el'\n‸a", "main.el", "0:9-0:10");
    assert_eq!(client.ask("definition", "let a; log a.‸a"), Value::Null);
}

#[test]
fn formatting_edits_only_from_the_first_changed_line_to_the_last() {
    let mut client = Client::start(&[]);
    let text = "log 1\r\nlog  '🎉'\r\nlog 3\r\n";
    let edits = client.ask("formatting", text);
    assert_eq!(span(&edits[0]["range"]), "1:0-2:0");
    assert_eq!(edited(text, &edits), "log 1\r\nlog '🎉'\r\nlog 3\r\n");
    assert_eq!(edited("a\n\n\na", &client.ask("formatting", "a\n\n\na")), "a\n\na\n");
    assert_eq!(client.ask("formatting", "log 1\n"), json!([]));
    assert_eq!(client.ask("formatting", "log  ("), Value::Null);
}
