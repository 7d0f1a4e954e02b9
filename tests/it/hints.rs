//! A hint fits what was written, or there is none.

use evloop::Runtime;

#[track_caller]
fn hint(text: &str) -> Option<String> {
    let report = Runtime::new()
        .simulated()
        .run("hint.el", text)
        .map_or_else(|error| error.to_string(), |run| run.stderr);
    assert!(report.starts_with("error: "), "{text}: {report}");
    report.lines().find_map(|line| Some(line.split_once("= help: ")?.1.to_owned()))
}

#[test]
fn another_word_is_not_taken_for_a_typo() {
    for name in ["sin", "tan", "set", "get", "row", "top", "wait", "seal", "int", "splice"] {
        let hint = hint(&format!("log {name}(2, 3)")).unwrap_or_default();
        assert!(!hint.contains("did you mean"), "{name}: {hint}");
    }
}

#[test]
fn a_typo_gets_the_name_that_was_meant() {
    for (typed, meant) in
        [("nwo", "now"), ("noe", "now"), ("lem", "len"), ("Len", "len"), ("puch", "push"), ("flor", "floor")]
    {
        assert_eq!(hint(&format!("log {typed}()")), Some(format!("did you mean `{meant}`?")));
    }
    assert_eq!(hint("let ints = 1; log int").unwrap(), "did you mean `ints`?");
}

#[test]
fn a_method_of_javascript_gets_its_spelling_here() {
    for (text, wanted) in [
        ("let xs = []; xs.push(1)", "push(xs, 1)"),
        ("let xs = []; log xs.length", "len(xs)"),
        ("let r = {items: []}; log str(r.items.length)", "len(r.items)"),
        ("async fn f(xs) { xs.push(len(xs)) }; f([])", "push(xs, len(xs))"),
        ("let xs = [1]; tick { xs.shift() }", "shift(xs)"),
        ("let s = 'a b'; log s.split(' ')[0]", "split(s, ' ')"),
        ("let xs = [1]; xs.map(str)", "map(xs, str)"),
        ("let xs = [1]; xs.sort()", "sort(xs)"),
        ("let s = 'a'; s.toUpperCase()", "upper(s)"),
        ("let n = 1; n.toFixed(3)", "fixed(n, 3)"),
        ("log JSON.parse('1')", "parseJson(text)"),
        ("log ('a' + 1).length", "len(x)"),
        ("let t = timeout 1 { }; t.unref()", "unref t"),
        ("async fn f() { }; let p = f(); p.then(f)", "p.then as value { ... }"),
    ] {
        assert_eq!(hint(text), Some(format!("write `{wanted}`")));
    }
    assert_eq!(hint("let xs; log xs.length"), None);
    assert_eq!(hint("let n = 1; n.push(1)"), None);
}

#[test]
fn a_form_from_elsewhere_gets_the_one_that_does_the_same() {
    for (text, expected) in [
        ("sleep(5) { }", "write `timeout 10 { ... }`, or `await` the call"),
        (
            "let text = readFile('a') as t { }",
            "write `read \"notes.txt\" as text { ... }`, or `await` the call",
        ),
        ("let x = 1; assert x == 1", "write `assert(...)`"),
        ("let x = 1; match x { 1 => log 1 }", "write `if a { ... } else if b { ... }`"),
        ("import \"./a.el\"", "write `import { a, b } from \"./file.el\"`"),
        ("test('a', () => { })", "write `test \"what it shows\" { ... }`"),
        ("tset 'a' { }", "did you mean `test`?"),
        ("log process.argv", "`args()` gives the program's arguments"),
        ("newMap().get(1)", "write `x[1]`"),
    ] {
        assert_eq!(hint(text).unwrap(), expected, "{text}");
    }
    for text in ["import \"./a.el\"", "match x { 1 => 2 }", "export x = 1"] {
        let report = Runtime::new().run("hint.el", text).unwrap_err().to_string();
        assert!(!report.contains("JavaScript"), "{report}");
    }
}
