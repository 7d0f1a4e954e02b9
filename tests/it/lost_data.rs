//! Output arrives whole, in order and on time, and no command destroys its input.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::fs::{OFlags, fcntl_setfl};
use wait_timeout::ChildExt;

use crate::support::{Outcome, Scratch, evloop, folder_of, outcome_of, text_of};

/// Long enough for a command that does not wait for its pipe to show that. One that waits passes anyway.
const HEAD_START: Duration = Duration::from_millis(150);
const JAVASCRIPT: bool = cfg!(feature = "javascript");

fn set_non_blocking(stream: impl AsFd) {
    fcntl_setfl(stream, OFlags::NONBLOCK).unwrap();
}

/// Both streams go to one pipe, which is non-blocking and already full.
fn through_a_full_pipe(arguments: &[&str]) -> (String, Option<i32>) {
    let (mut reader, mut writer) = io::pipe().unwrap();
    set_non_blocking(&writer);
    let filling: usize = std::iter::from_fn(|| writer.write(&[0; 4096]).ok()).sum();
    let mut child = {
        let mut command = evloop();
        command.args(arguments).stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer);
        command.spawn().unwrap()
    };
    child.wait_timeout(HEAD_START).unwrap();
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    (text.split_off(filling), child.wait().unwrap().code())
}

#[test]
fn every_line_survives_a_full_non_blocking_pipe() {
    let lines: String = (0..20_000).map(|number| format!("line {number}\n")).collect();
    for (language, program) in [
        ("el", "for i in 0..20000 { log 'line', i }"),
        ("js", "for (let i = 0; i < 20000; i++) console.log('line', i)"),
        ("js", "for (let i = 0; i < 20000; i++) console.error('line', i)"),
    ] {
        if language == "el" || JAVASCRIPT {
            let (text, exit) = through_a_full_pipe(&["run", "--lang", language, "-e", program]);
            assert!(text == lines && exit == Some(0), "{program}: {} lines", text.lines().count());
        }
    }
}

#[test]
fn every_command_waits_for_a_full_non_blocking_pipe() {
    for arguments in [
        &["run", "-e", "throw 'up'"][..],
        &["check", "-e", "log missing"],
        &["explore", "-e", "log 1"],
        &["explain", "-e", "log 1"],
        &["explain", "-e", "tick { }", "--max-trace", "1", "--perfetto", "/dev/null"],
        &["why", "-e", "log 1; log 2", "1", "2"],
        &["force", "-e", "log 1", "--schedule", "v1-n26-p4"],
        &["convert", "-e", "log 1"],
        &["disasm", "-e", "log 1"],
        &["completions", "bash"],
        &["--help"],
        &["--version"],
        &["run", "--no-such-flag"],
    ] {
        let plain = outcome_of(evloop().args(arguments));
        assert_eq!(
            through_a_full_pipe(arguments),
            (plain.stderr + &plain.stdout, plain.exit),
            "{arguments:?}"
        );
    }
}

#[test]
fn a_program_is_awaited_on_a_non_blocking_standard_input() {
    for arguments in [&["run", "-"][..], &["repl"]] {
        let (reader, mut writer) = io::pipe().unwrap();
        set_non_blocking(&reader);
        let mut child = evloop().args(arguments).stdin(reader).stdout(Stdio::piped()).spawn().unwrap();
        assert_eq!(child.wait_timeout(HEAD_START).unwrap(), None, "{arguments:?}");
        writer.write_all(b"log 'late'\n").unwrap();
        drop(writer);
        assert_eq!(child.wait_with_output().unwrap().stdout, b"late\n");
    }
}

#[test]
#[cfg(feature = "javascript")]
fn a_question_shows_while_the_program_waits_for_the_answer() {
    let program = "process.stdout.write('name? ');
                   console.log('hello', require('fs').readFileSync('/dev/stdin', 'utf8').trim())";
    let mut command = evloop();
    command.args(["run", "--lang", "js", "-e", program]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut stdout, (sender, questions)) = (child.stdout.take().unwrap(), std::sync::mpsc::channel());
    let reader = std::thread::spawn(move || {
        let mut question = [0; 6];
        stdout.read_exact(&mut question).unwrap();
        sender.send(question).unwrap();
        io::read_to_string(stdout).unwrap()
    });
    assert_eq!(&questions.recv_timeout(crate::support::DEADLINE).unwrap(), b"name? ");
    child.stdin.take().unwrap().write_all(b"Ada\n").unwrap();
    assert_eq!(reader.join().unwrap(), "hello Ada\n");
    assert!(child.wait().unwrap().success());
}

#[test]
fn output_stays_in_order_with_file_calls_on_the_same_stream() {
    // An immediate that is queued again and again keeps the loop from sleeping.
    for (language, program) in [
        (
            "el",
            "let done = false; fn spin() { if !done { immediate { spin() } } }; spin()
             log 'first'; append '/dev/stdout', 'second\\n' { log 'third'; done = true }",
        ),
        (
            "js",
            "console.log('first'); require('fs').appendFileSync('/dev/stdout', 'second\\n'); console.log('third')",
        ),
        (
            "js",
            "let done = false; (function spin() { if (!done) setImmediate(spin) })();
             require('fs').promises.appendFile('/dev/stdout', 'second\\n'.padEnd(1 << 20, '\\0')).then(() => {
               console.log('third'); done = true;
             });
             console.log('first')",
        ),
    ] {
        for version in ["18", "26"].into_iter().filter(|_| language == "el" || JAVASCRIPT) {
            let output =
                evloop().args(["run", "--node", version, "--lang", language, "-e", program]).output();
            let text = String::from_utf8(output.unwrap().stdout).unwrap().replace('\0', "");
            assert_eq!(text, "first\nsecond\nthird\n", "{version}: {program}");
        }
    }
}

fn explain_in(folder: &Path, arguments: &[&str]) -> Outcome {
    outcome_of(evloop().arg("explain").args(arguments).current_dir(folder))
}

#[track_caller]
fn assert_kept(outcome: &Outcome) {
    assert!(outcome.exit == Some(2) && outcome.stderr.contains("would write over"), "{outcome:?}");
}

#[test]
fn explain_keeps_its_program_under_any_name_and_replaces_other_files() {
    let scratch = Scratch::new("log 'keep me'");
    let folder = folder_of(&scratch.program);
    symlink("program.el", folder.join("soft")).unwrap();
    fs::hard_link(&scratch.program, folder.join("hard")).unwrap();
    for flag in ["--html", "--perfetto"] {
        for name in ["program.el", "./program.el", "soft", "hard"] {
            assert_kept(&explain_in(folder, &["program.el", flag, name]));
        }
        assert_kept(&explain_in(folder, &["soft", flag, "program.el"]));
        let mut redirected = evloop();
        redirected.args(["explain", "-", flag]).arg(&scratch.program);
        let output = redirected.stdin(File::open(&scratch.program).unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert_eq!(text_of(&scratch.program), "log 'keep me'");

        fs::write(folder.join("old"), "stale").unwrap();
        assert_eq!(explain_in(folder, &["program.el", flag, "old"]).exit, Some(0));
        assert!(text_of(&folder.join("old")).contains("the main script"));
    }
}

#[test]
#[cfg(feature = "javascript")]
fn explain_keeps_the_files_that_its_program_loads() {
    for (name, text, loaded) in [
        ("main.js", "require('./part.js')", "part.js"),
        ("main.js", "require('./part.json')", "part.json"),
        ("main.mjs", "import './part.mjs'", "part.mjs"),
        (
            "main.js",
            "let late; setImmediate(() => { late = true }); setTimeout(() => late && console.log(require('./a.json')));
             console.log('start')",
            "a.json",
        ),
    ] {
        let scratch = Scratch::named(name, text);
        let folder = folder_of(&scratch.program);
        fs::write(folder.join(loaded), "1").unwrap();
        assert_kept(&explain_in(folder, &[name, "--html", loaded]));
        assert_eq!(text_of(&folder.join(loaded)), "1");
    }
}

#[test]
fn two_outputs_cannot_be_one_file() {
    let scratch = Scratch::new("log 1");
    let folder = folder_of(&scratch.program);
    symlink("out", folder.join("dangling")).unwrap();
    for other in ["out", "./out", "dangling"] {
        assert_kept(&explain_in(folder, &["program.el", "--html", "out", "--perfetto", other]));
        assert!(!folder.join("out").exists());
    }
    assert_kept(&explain_in(folder, &["program.el", "--json", "--html", "/dev/stdout"]));
    assert_eq!(
        explain_in(folder, &["program.el", "--html", "/dev/null", "--perfetto", "/dev/null"]).exit,
        Some(0)
    );
}

#[test]
fn a_write_past_the_limit_on_file_size_is_an_error_and_no_signal() {
    let limited = |name: &str, text: &str, arguments: &[&str]| {
        let scratch = Scratch::named(name, text);
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -f 4 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_evloop")]).args(arguments);
        outcome_of(shell.arg(name).current_dir(folder_of(&scratch.program)))
    };
    for (name, text) in [
        (
            "a.el",
            "let s = 'x'; for i in 0..17 { s += s }; write 'large', s { } catch as error { log error.code }",
        ),
        ("a.js", "require('fs').writeFile('large', 'x'.repeat(1e5), (error) => console.log(error?.code))"),
        (
            "a.js",
            "try { require('fs').writeFileSync('large', 'x'.repeat(1e5)) } catch (e) { console.log(e.code) }",
        ),
    ] {
        if name == "a.el" || JAVASCRIPT {
            let outcome = limited(name, text, &["run"]);
            assert_eq!((&*outcome.stdout, outcome.exit), ("EFBIG\n", Some(0)), "{text}");
        }
    }
    let outcome = limited("a.el", "log 1", &["explain", "--html", "page"]);
    assert!(outcome.exit == Some(2) && outcome.stderr.contains("File too large"), "{outcome:?}");
}
