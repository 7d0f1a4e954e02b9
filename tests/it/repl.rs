//! The prompt, on a real pseudo-terminal and on a pipe.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use vt100::Color;

use crate::support::evloop;
use crate::terminal::Terminal;

const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";

fn open() -> (Terminal, TempDir) {
    let home = TempDir::new().unwrap();
    (Terminal::open(home.path(), &[]), home)
}

pub fn piped(arguments: &[&str], input: &str) -> (String, String, Option<i32>) {
    let streams = || Stdio::piped();
    let mut child =
        evloop().args(arguments).stdin(streams()).stdout(streams()).stderr(streams()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (text(output.stdout), text(output.stderr), output.status.code())
}

#[test]
fn definitions_persist_through_errors_and_values_are_echoed() {
    let (mut terminal, _home) = open();
    assert_eq!(terminal.enter("let total = 40"), "");
    assert_eq!(terminal.enter("fn add(n) {\r  return total + n\r}"), "");
    assert!(terminal.enter("totl").contains("`total`"));
    assert!(terminal.enter("add(nil)").contains("cannot use + on a number and nil"));
    assert!(terminal.enter("tick { throw 'late' }").contains("late"));
    assert_eq!(terminal.enter("[add(2), 'a']"), r#"[42, "a"]"#);
    terminal.press(CTRL_D);
    assert_eq!(terminal.exit_code(), Some(0));
}

#[test]
fn a_pasted_program_is_one_entry() {
    let (mut terminal, _home) = open();
    let program = "tick { log later() }\rlog 'main'\rfn later() { return 'tick' }";
    assert_eq!(terminal.enter(&format!("\x1b[200~{program}\x1b[201~")), "main\ntick");
}

#[test]
fn a_callback_prints_above_the_line_being_typed() {
    let (mut terminal, home) = open();
    let pipe = home.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    terminal.enter("read 'pipe' as text { timeout 1 { log text } }");
    terminal.press("1 + ");
    terminal.wait_for("> 1 +");
    fs::write(pipe, "arrived").unwrap();
    terminal.wait_until(|lines| lines.ends_with(&["arrived".to_owned(), "> 1 +".to_owned()]));
    assert_eq!(terminal.enter("2"), "3");
}

#[test]
fn ctrl_c_stops_a_runaway_entry() {
    let (mut terminal, _home) = open();
    terminal.enter("fn again() { tick { again() } }; fn chain() { then { chain() } }; let kept = 7");
    for (index, runaway) in ["while true { }", "again()", "chain()", "busy 1e9"].into_iter().enumerate() {
        terminal.press(&format!("log {index}; {runaway}\r"));
        terminal.wait_for(&index.to_string());
        terminal.interrupt();
        terminal.wait_for_prompt();
        assert_eq!(terminal.enter("kept"), "7");
    }
}

#[test]
fn ctrl_c_at_the_prompt_stops_a_runaway_timer() {
    let (mut terminal, _home) = open();
    terminal.press("timeout 1 { log 'stuck'; while true { } }\r");
    terminal.wait_for("stuck");
    terminal.wait_for_prompt();
    terminal.press(CTRL_C);
    terminal.wait_for("error: interrupted");
    terminal.wait_for_prompt();
    assert_eq!(terminal.enter("1 + 1"), "2");
}

#[test]
fn a_program_can_exit_while_a_line_is_edited() {
    let (mut terminal, _home) = open();
    terminal.press("timeout 50 { log 'bye'; exit(3) }\r");
    terminal.wait_for("bye");
    assert_eq!(terminal.exit_code(), Some(3));
}

#[test]
fn history_lasts_from_one_run_to_the_next() {
    let (mut terminal, home) = open();
    terminal.enter("6 * 7");
    drop(terminal);
    assert!(home.path().join(".local/state/evloop/history").exists());
    assert_eq!(Terminal::open(home.path(), &[]).enter(UP), "42");
}

#[test]
fn tab_completes_keywords_names_and_commands() {
    let (mut terminal, _home) = open();
    terminal.enter("let patience = 3");
    assert_eq!(terminal.enter("pati\t + 1"), "4");
    assert_eq!(terminal.enter(":no\t"), "Following Node 26.");
    terminal.press("immed\t");
    terminal.wait_for("> immediate");
}

#[test]
fn the_lexer_colours_the_line() {
    let (mut terminal, _home) = open();
    terminal.press("log 'log' x");
    terminal.wait_for("> log 'log' x");
    let row = terminal.lines().len() as u16 - 1;
    let colours = [2, 7, 12].map(|column| terminal.screen().cell(row, column).unwrap().fgcolor());
    assert_eq!(colours, [Color::Idx(5), Color::Idx(2), Color::Default]);
}

#[test]
fn commands_load_reset_and_disassemble() {
    let (mut terminal, home) = open();
    fs::write(home.path().join("lib.el"), "fn double(n) { return n * 2 }\nlog 'loaded'").unwrap();
    assert!(terminal.enter(":help").contains(":queues"));
    assert_eq!(terminal.enter(":load lib.el"), "loaded");
    assert_eq!(terminal.enter("double(4)"), "8");
    assert!(terminal.enter(":disasm double").contains("MultiplyInt"));
    assert!(terminal.enter(":disasm").contains("Call"));
    assert!(terminal.enter(":load absent.el").contains("cannot read absent.el"));
    assert!(terminal.enter(":quues").contains("Did you mean :queues?"));
    terminal.enter(":reset");
    assert!(terminal.enter("double(4)").starts_with("error"));
}

#[test]
fn a_paused_loop_runs_one_callback_at_a_time() {
    let (mut terminal, _home) = open();
    terminal.enter("let far = timeout 1e6 { log 'far' }");
    terminal.enter(":pause");
    assert_eq!(terminal.enter("immediate { log 'c' }; then { log 'b' }; tick { log 'a' }"), "");
    let queues = terminal.enter(":queues");
    assert_eq!(
        queues.lines().collect::<Vec<_>>(),
        [
            "ticks         the `tick` block at <entry 2>:1",
            "promise jobs  the `then` block at <entry 2>:1",
            "timers        after 1000000 ms: the `timeout` block at <entry 1>:1",
            "pool          -",
            "immediates    the `immediate` block at <entry 2>:1",
        ]
    );
    assert!(terminal.enter(":step").ends_with("tick] the `tick` block at <entry 2>:1\na"));
    assert!(terminal.enter(":step").ends_with("\nb"));
    assert_eq!(terminal.enter(":run"), "c\nfar");
    assert_eq!(terminal.enter(":step"), "Nothing is left to run.");
    terminal.enter(":resume");
    terminal.press("refresh far; timeout 1 { log 'live' }\r");
    terminal.wait_for("live");
}

#[test]
fn another_version_of_node_keeps_the_definitions() {
    let (mut terminal, _home) = open();
    terminal.enter("fn pair() { immediate { log 1; tick { log 'tick' } }; immediate { log 2 } }");
    terminal.enter(":pause");
    for (version, order) in [("10", "1\n2\ntick"), ("18", "1\ntick\n2")] {
        terminal.enter(&format!(":node {version}"));
        terminal.enter("pair()");
        assert_eq!(terminal.enter(":run"), order);
    }
    assert!(terminal.enter(":node 11").contains("10, 18, 20, 22, 24 and 26"));
}

#[test]
fn piped_input_has_no_prompts_and_lets_the_loop_finish() {
    let input = "\u{feff}let x = 1\r\nx + 1\ntimeout 5 {\n  log 'timer'\n}\nnope\nif false { }\nelse { log 'else' }\non exit { log 'exit' }";
    let (stdout, stderr, code) = piped(&[], input);
    assert_eq!((stdout.as_str(), code), ("2\n<timer>\nelse\ntimer\nexit\n", Some(0)));
    assert!(stderr.contains("nope"), "{stderr}");
}

#[test]
fn a_piped_program_may_call_a_later_function() {
    assert_eq!(
        piped(&["repl"], "fn a() { b() }\nfn b() { log 'b' }\na()\n"),
        ("b\n".into(), String::new(), Some(0))
    );
}

#[test]
fn explain_and_why_take_the_entries_as_one_program() {
    let entries = "immediate { log 'an immediate' }\ntick { log 'a tick' }\n";
    let (table, _, _) = piped(&["repl"], &format!("{entries}:explain\n"));
    assert!(table.contains("the `tick` block") && table.contains("check"), "{table}");
    let (answer, _, _) = piped(&["repl"], &format!("{entries}:why 'a tick' immediate\n"));
    assert!(answer.contains("\"a tick\" comes before \"an immediate\""), "{answer}");
    assert!(answer.contains("This is guaranteed"), "{answer}");
    assert!(piped(&["repl"], ":why one\n").1.contains(":why needs two lines"));
}

#[test]
fn an_entry_that_awaits_holds_up_the_next() {
    let input = "let size = (await statFile('Cargo.toml')).size
                 await sleep(2).then { return size > 0 }
                 await reject(error('no'))
                 await deferred().promise
                 size > 0
                   ? `on ${await 'two'}
lines`
                   : nil
                 timeout 1 { log 'last' }; nil
";
    let (stdout, stderr, exit) = piped(&["repl"], input);
    assert_eq!((&*stdout, exit), ("true\n\"on two\\nlines\"\nlast\n", Some(0)), "{stderr}");
    assert!(stderr.contains("uncaught Error: no") && stderr.contains("nothing is left to run"), "{stderr}");
}

#[test]
fn ctrl_c_ends_the_wait_of_an_entry() {
    let (mut terminal, _home) = open();
    assert_eq!(terminal.enter("await sleep(1).then { return 7 }"), "7");
    terminal.press("log 'wait' + 'ing'; await sleep(1e9)\r");
    terminal.wait_for("waiting");
    terminal.interrupt();
    terminal.wait_for_prompt();
    assert_eq!(terminal.enter("40 + 2"), "42");
}

#[test]
fn a_piped_program_may_declare_a_name_of_the_library_after_using_it() {
    let own = "fn main() { return sum([1]) + str(range(3)) }\nlog main()
               fn sum() { return 'own ' }\nfn range(n) { return n }";
    assert_eq!(piped(&["repl"], own).0, "own 3\n");
    let local = "tick { log 'tick' }; log sum([1])\nlog 'next'\nfn f() { let sum = 0 }";
    assert_eq!(piped(&["repl"], local).0, "1\ntick\nnext\n");
}

#[test]
fn help_describes_a_form_an_event_or_a_function() {
    let (out, err, _) =
        piped(&[], ":help timeout\n:help on socket.line\n:help indexOf\n:help catch\n:help tiemout\n");
    for words in [
        "In the timers phase",
        "`setTimeout(() => { }, ms)`",
        "A whole line",
        "indexOf(x, wanted, from)",
        "p.catch as",
    ] {
        assert!(out.contains(words), "{words} is not in {out}");
    }
    assert!(err.contains("did you mean `timeout`?"), "{err}");
}

#[test]
fn entries_as_one_program_keep_their_own_lines_and_leave_out_what_threw() {
    let folder = crate::support::folder_with(&[
        ("a.el", "log 'a'\n\n\n"),
        ("b.el", "log 'b'\nimmediate { log 'later' }"),
        ("a.js", "console.log('a')\n\n\n"),
        ("b.js", "console.log('b')\nsetImmediate(() => console.log('later'))"),
    ]);
    for (language, slip) in [("el", "nil.x"), ("js", "consol.log(1)")] {
        if language == "js" && !cfg!(feature = "javascript") {
            continue;
        }
        let entries = format!(":load a.{language}\n{slip}\n:load b.{language}\n:why #1 #3\n:explore\n");
        let mut command = evloop();
        command.args(["repl", "--lang", language]).env("COLUMNS", "300").current_dir(&folder);
        let out = crate::support::outcome_with_input(entries, &mut command).stdout;
        assert!(out.contains(&format!("at b.{language}:2")), "{out}");
        assert!(out.contains("One order on Node 26, guaranteed.") && !out.contains("fails"), "{out}");
    }
}
