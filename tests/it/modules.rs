//! Programs of several `.el` files. The generated projects hold their behaviour to Node's.

use crate::support::{evloop, evloop_among, folder_with, outcome_of, outcome_with_input, text_of};

const COUNTER: (&str, &str) = (
    "lib/counter.el",
    "log 'counter'\nexport let count = 0\nlet step = 2\nexport fn bump() { count += step }\n",
);

#[track_caller]
fn refusal(files: &[(&str, &str)]) -> String {
    let outcome = evloop_among(files, &["main.el"]);
    assert_eq!((outcome.exit, &*outcome.stdout), (Some(2), ""), "{outcome:?}");
    outcome.stderr
}

#[test]
fn a_file_runs_once_and_its_exports_stay_current() {
    let files = [
        COUNTER,
        ("lib/twice.el", "import { bump } from './counter.el'\nexport fn twice() { bump(); bump() }"),
        (
            "main.el",
            "let step = 'own'\ntwice()\nlog n, step\nimport {\n  count as n,\n} from './lib/../lib/counter.el'
             import { twice } from './lib/twice.el'",
        ),
    ];
    for options in [&[][..], &["--plain-bytecode"], &["--virtual"]] {
        assert_eq!(evloop_among(&files, &[&["main.el"], options].concat()).stdout, "counter\n4 own\n");
    }
}

#[test]
fn a_file_that_awaits_holds_up_its_importer() {
    let files = [
        ("slow.el", "export let n = await sleep(1) || 7"),
        ("main.el", "import { n } from './slow.el'\nlog n"),
    ];
    assert_eq!(evloop_among(&files, &["main.el"]).stdout, "7\n");
}

#[test]
fn a_path_counts_from_the_real_place_of_its_file() {
    let folder = folder_with(&[COUNTER, ("lib/tool.el", "import { count } from './counter.el'\nlog count")]);
    std::os::unix::fs::symlink("lib/tool.el", folder.path().join("link.el")).unwrap();
    assert_eq!(outcome_of(evloop().arg(folder.path().join("link.el"))).stdout, "counter\n0\n");
}

#[test]
fn mistakes_are_named_in_their_own_files() {
    let with_counter = |main| refusal(&[COUNTER, ("main.el", main)]);
    let reports = [
        refusal(&[
            ("main.el", "import { } from './a.el'"),
            ("a.el", "import { } from './b.el'"),
            ("b.el", "\nimport { } from './a.el'"),
        ]),
        refusal(&[("main.el", "import { } from './main.el'")]),
        refusal(&[("main.el", "import { a } from './a.el'"), ("a.el", "export fn a() { log missing }")]),
        refusal(&[("main.el", "import { a } from './a.el'"), ("a.el", "\nlet a = (")]),
        with_counter("import { step, bumb, other } from './lib/counter.el'\nlog step"),
        with_counter("import { count } from './lib/counter.el'\ncount = 1\nlet count\nbump()"),
        with_counter(
            "import { count } from './counter.el'\nimport { a } from 'a.el'\nimport { b } from './b'",
        ),
        with_counter("import { readFile } from 'node:fs'"),
        with_counter("if 1 { export let a; import { b } from './b.el'; test 'c' { } }"),
        with_counter("import './a.el'\nimport * as a from './a.el'\nimport { a } './a.el'\nexport default 1"),
    ];
    insta::assert_snapshot!(reports.join("----\n"));
}

#[test]
fn reports_traces_and_pages_name_each_file() {
    let folder = folder_with(&[
        ("lib/later.el", "export fn later(x) {\n  timeout 0 { log x.y }\n}"),
        ("main.el", "import { later } from './lib/later.el'\nimmediate { log 'first' }\nlater(nil)"),
    ]);
    let evloop = |arguments: &[&str]| outcome_of(evloop().args(arguments).current_dir(&folder));
    let report = evloop(&["main.el"]).stderr;
    assert!(
        report.contains("--> lib/later.el:2:") && report.contains("at line 2 of lib/later.el"),
        "{report}"
    );
    assert!(evloop(&["explain", "main.el"]).stdout.contains("later.el:2"));
    assert!(evloop(&["explore", "main.el"]).stdout.contains("fails at lib/later.el:2"));
    evloop(&["explain", "main.el", "--html", "page.html"]);
    let page = text_of(&folder.path().join("page.html"));
    assert!(page.contains("later.el") && page.contains("timeout 0 { log x.y }"));
    assert_eq!(evloop(&["explain", "main.el", "--html", "lib/later.el"]).exit, Some(2));
}

#[test]
fn the_prompt_keeps_what_an_entry_imports() {
    let entries =
        "import { count, bump } from './lib/counter.el'\nbump()\ncount\nlet count = 'mine'\nbump()\ncount\n";
    let folder = folder_with(&[COUNTER]);
    let outcome = outcome_with_input(entries, evloop().current_dir(&folder));
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("counter\n2\n\"mine\"\n", ""));
}

#[test]
fn a_long_chain_of_files_runs() {
    let link = |n: usize| {
        (format!("{n}.el"), format!("import {{ n as m }} from './{}.el'\nexport let n = m + 1", n + 1))
    };
    let mut files: Vec<_> =
        (0..3000).map(link).chain([("3000.el".into(), "export let n = 0".into())]).collect();
    files[0].1 += "\nlog n";
    let files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
    assert_eq!(evloop_among(&files, &["0.el"]).stdout, "3000\n");
}
