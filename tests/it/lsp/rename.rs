//! Renaming, within a file and across imports.

use serde_json::{Value, json};

use super::client::{CURSOR, Client, edited, span};

/// Only the file with the cursor is open. Gives the text of each afterwards, or the refusal.
fn rename(files: &[(&str, &str)], new_name: &str) -> Result<Vec<String>, String> {
    let (open, closed): (Vec<_>, Vec<_>) = files.iter().partition(|(_, text)| text.contains(CURSOR));
    let mut client = Client::start(&closed);
    let mut params = client.open(open[0].0, open[0].1);
    params["newName"] = json!(new_name);
    let edit = client.request("textDocument/rename", params).map_err(|error| error.message)?;
    let after =
        |&(name, text): &(&str, &str)| edited(&text.replace(CURSOR, ""), &edit["changes"][client.uri(name)]);
    Ok(files.iter().map(after).collect())
}

#[test]
fn only_the_mentions_of_that_variable_change() {
    let text = "let a = '🎉a'; log {a: ‸a}.a, `a${a}`, unknown # a\r\nfn f(a) { a }\r\nfn g(b) { }\r\na += 1";
    let expected =
        "let b = '🎉a'; log {a: b}.a, `a${b}`, unknown # a\r\nfn f(a) { a }\r\nfn g(b) { }\r\nb += 1";
    assert_eq!(rename(&[("main.el", text)], "b").unwrap(), [expected]);
    let hiding = rename(&[("main.el", "let b; log b; fn f(‸a) { a }")], "b");
    assert_eq!(hiding.unwrap(), ["let b; log b; fn f(b) { b }"]);
}

#[test]
fn an_export_is_renamed_in_every_importer_and_an_alias_in_its_own_file() {
    let files = |[library, main, aliased]: [&'static str; 3]| {
        let namesake = "import { a } from './lib.el'; a()";
        [("lib.el", library), ("main.el", main), ("sub/aliased.el", aliased), ("sub/namesake.el", namesake)]
    };
    let library = "export fn a() { a() }";
    let main = "import { a } from './lib.el'; a()";
    let aliased = "import { a as f } from '../lib.el'; let a; f(a)";
    let everywhere = [
        "export fn b() { b() }",
        "import { b } from './lib.el'; b()",
        "import { b as f } from '../lib.el'; let a; f(a)",
        main,
    ];
    for start in [
        ["export fn a() { ‸a() }", main, aliased],
        [library, "import { a } from './lib.el'; ‸a()", aliased],
        [library, main, "import { ‸a as f } from '../lib.el'; let a; f(a)"],
    ] {
        assert_eq!(rename(&files(start), "b").unwrap(), everywhere);
    }
    let local = rename(&files([library, main, "import { a as f } from '../lib.el'; ‸f()"]), "b");
    assert_eq!(local.unwrap(), [library, main, "import { a as b } from '../lib.el'; b()", main]);
}

#[test]
fn a_rename_that_would_change_a_meaning_is_refused_with_the_reason() {
    let cases = [
        ("let ‸a", "tick", "`tick` is a reserved word"),
        ("let ‸a", "len", "`len` is the name of a built-in function"),
        ("let ‸a", "b c", "`b c` is not a name"),
        ("let ‸a", "", "`` is not a name"),
        ("fn f(‸a) {\nlet b }", "b", "`b` is already declared on line 2 of main.el"),
        ("let ‸a\nfn f(b) { a }", "b", "`b` would be hidden by the one declared on line 2 of main.el"),
        ("let b\nfn f(‸a) { b }", "b", "`b` would hide the one that is used on line 2 of main.el"),
        ("‸len([])", "b", "`len` is built in, and cannot be renamed"),
        ("log {‸a: 1}", "b", "`a` is not a variable, and cannot be renamed"),
        ("let ‸a\nlog (", "b", "mend the syntax error on line 2 of main.el first"),
        ("import { ‸a } from './missing.el'", "b", "`a` is imported, but its export cannot be found"),
    ];
    for (text, new_name, reason) in cases {
        assert_eq!(rename(&[("main.el", text)], new_name).unwrap_err(), reason);
    }
}

#[test]
fn an_importer_can_stand_in_the_way_but_no_other_file() {
    let with = |other| rename(&[("lib.el", "export let ‸a"), ("other.el", other)], "b");
    assert_eq!(
        with("import { a } from './lib.el'\nlet b").unwrap_err(),
        "`b` is already declared on line 2 of other.el"
    );
    assert_eq!(
        with("import { a } from './lib.el'\na(").unwrap_err(),
        "mend the syntax error on line 2 of other.el first"
    );
    assert_eq!(with("(setq a 'b)").unwrap(), ["export let b", "(setq a 'b)"]);
}

#[test]
fn prepare_gives_the_name_that_can_be_renamed() {
    let mut client = Client::start(&[]);
    assert_eq!(span(&client.ask("prepareRename", "let 𝒳é = 1; log 𝒳‸é")), "0:17-0:20");
    assert_eq!(client.ask("prepareRename", "ti‸ck { }"), Value::Null);
    let builtin = client.open("main.el", "‸len([])");
    assert!(client.request("textDocument/prepareRename", builtin).unwrap_err().message.contains("built in"));
}
