//! What a user reads when a program fails while it runs.

use crate::support::{Scratch, evloop, folder_of, outcome_of};

/// Each program, followed by its report.
fn reports(programs: &[&str], options: &[&str]) -> String {
    let report = |text: &&str| {
        let scratch = Scratch::new(text);
        let mut command = evloop();
        command.args(["run", "program.el", "--virtual"]).args(options);
        let outcome = outcome_of(command.current_dir(folder_of(&scratch.program)));
        assert_eq!(outcome.exit, Some(1), "{text}: {outcome:?}");
        format!("{text}\n----\n{}", outcome.stderr)
    };
    programs.iter().map(report).collect::<Vec<_>>().join("\n====\n")
}

#[test]
fn uncaught_errors() {
    let programs = [
        "fn size(x) { return x.size }\nfn check() { size(nil) }\ntimeout 1 {\n  tick {\n    check()\n  }\n}",
        "try {\n  throw error(\"first\")\n} finally {\n  log 1\n}",
        "on exit { throw {code: 1} }",
        "fn down() {\n  down()\n}\ndown()",
        "read \"missing.txt\" as text { log text }",
        "read nil as text { log text }",
    ];
    insta::assert_snapshot!(reports(&programs, &[]));
}

#[test]
fn unhandled_rejections() {
    let programs = [
        "reject(3)",
        "resolve(1).then {\n  throw \"no\"\n}.then { log 1 }",
        "async fn load() {\n  await readFile(\"missing.txt\")\n}\nload()",
        "async fn inner() {\n  await sleep(1)\n  throw error(\"late\")\n}\nasync fn outer() { await inner() }\nouter()",
    ];
    insta::assert_snapshot!(reports(&programs, &[]));
}

#[test]
fn programs_that_never_end() {
    let programs = [
        "timeout 1 { }; timeout 2 { }\nfn again() {\n  tick { again() }\n}\nagain()",
        "immediate { }\nfn again() {\n  then { again() }\n}\nagain()",
        "async fn spin() {\n  while true { await nil }\n}\nspin()\ntick { }",
        "fn again() {\n  tick { then { again() } }\n}\nagain()",
        "timeout 1 { }; then { }; read \"example.txt\" { }\ntick {\n  while true { }\n}",
        "timeout 1 {\n  while true { }\n}",
        "interval 10 {\n  tick { }\n}",
        "fn again() {\n  immediate { again() }\n}\nagain()",
        "async fn poll() {\n  while true { await sleep(5) }\n}\npoll()",
    ];
    insta::assert_snapshot!(reports(&programs, &["--max-steps", "500000"]));
}

#[test]
fn programs_that_fill_memory() {
    let programs = [
        "let text = \"a\"\nwhile true { text += text }",
        "let chain = nil\nwhile true { chain = [chain] }",
        "while true { timeout 1 { } }",
        "fn down() { down() }\ndown()",
    ];
    let reports = reports(&programs, &["--max-memory", "4M", "--max-call-depth", "100000000"]);
    // How many fit depends on the size of each.
    let is_count =
        |word: &str| word.contains(',') && word.chars().all(|c| c.is_ascii_digit() || "(,".contains(c));
    let words: Vec<_> =
        reports.split(' ').map(|word| if is_count(word) { "[count]" } else { word }).collect();
    insta::assert_snapshot!(words.join(" "));
}

#[test]
fn colour_follows_the_environment() {
    let has_colour = |variables: &[&str]| {
        let mut command = evloop();
        command
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE")
            .envs(variables.iter().map(|name| (name, "1")));
        outcome_of(command.args(["run", "-e", "throw 1"])).stderr.contains('\x1b')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&["CLICOLOR_FORCE"]));
    assert!(!has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
}
