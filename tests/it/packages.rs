//! How JavaScript finds packages, and what it is told of the API that is not modelled.

use std::fs;

use tempfile::TempDir;

use crate::support::{Outcome, run};

const PACKAGES: &[(&str, &str)] = &[
    ("old/package.json", r#"{ "main": "lib/start" }"#),
    ("old/lib/start.js", "module.exports = require('./names');"),
    ("old/lib/names.js", "const a = 1, c = 2; module.exports = { a, /* note */ b: c };"),
    ("bare/index.js", "exports.kind = 'index';"),
    (
        "dual/package.json",
        r#"{ "exports": { ".": { "import": "./m.mjs", "require": "./c.js" }, "./x/*": "./*.js" } }"#,
    ),
    ("dual/m.mjs", "export const kind = 'import';"),
    ("dual/c.js", "exports.kind = 'require';"),
    ("@scope/typed/package.json", r#"{ "type": "module", "exports": "./i.js" }"#),
    ("@scope/typed/i.js", "export default typeof require;"),
];

fn run_beside_packages(name: &str, text: &str) -> Outcome {
    let folder = TempDir::new().unwrap();
    for (path, text) in PACKAGES {
        let file = folder.path().join("node_modules").join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    let program = folder.path().join(name);
    fs::write(&program, text).unwrap();
    run(&program, &["--virtual"])
}

#[test]
fn require_follows_main_and_exports() {
    let text =
        "console.log(require('old'), require('bare').kind, require('dual').kind, require('dual/x/c').kind);
        try { require('dual/c.js'); } catch { console.log('hidden'); }";
    assert_eq!(run_beside_packages("main.js", text).stdout, "{ a: 1, b: 2 } index require require\nhidden\n");
}

#[test]
fn import_follows_conditions_and_type() {
    let text = "import { a, b } from 'old'; import { kind } from 'dual'; import typed from '@scope/typed';
        console.log(a, b, kind, typed);";
    assert_eq!(run_beside_packages("main.mjs", text).stdout, "1 2 import undefined\n");
}

#[test]
fn what_is_not_modelled_can_be_detected_but_not_used() {
    for (subject, usage, name) in [
        ("Response", "Response.json(1)", "Response"),
        ("Intl", "new Intl.NumberFormat()", "Intl"),
        ("process.stdin", "process.stdin.on('data', () => {})", "process.stdin"),
        ("process", "process.ppid", "process.ppid"),
        ("require('crypto').subtle", "require('crypto').subtle.digest()", "crypto.subtle"),
    ] {
        let outcome = run_beside_packages("main.js", &format!("console.log(!!{subject}); {usage};"));
        assert_eq!(outcome.stdout, "true\n", "{usage}");
        assert!(outcome.stderr.contains(&format!("`{name}` is not modelled")), "{}", outcome.stderr);
    }
}
