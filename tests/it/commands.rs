//! The command line: its commands, its ways to take a program, and its exit codes.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{Outcome, Scratch, evloop, folder_of, outcome_of};

fn call(arguments: &[&str]) -> Outcome {
    outcome_of(evloop().args(arguments))
}

#[track_caller]
fn assert_prints(outcome: &Outcome, stdout: &str) {
    assert!(outcome.exit == Some(0) && outcome.stdout == stdout && outcome.stderr.is_empty(), "{outcome:?}");
}

#[track_caller]
fn assert_refused(arguments: &[&str], words: &str) {
    let outcome = call(arguments);
    let refused = outcome.exit == Some(2) && outcome.stdout.is_empty() && outcome.stderr.contains(words);
    assert!(refused, "{arguments:?}: {outcome:?}");
}

#[test]
fn check_reports_errors_and_runs_nothing() {
    assert_prints(&call(&["check", "-e", "log 1; throw 2"]), "");
    assert_refused(&["check", "-e", "log 1\nlog missing"], "<eval>:2:5");
}

#[test]
fn disasm_lists_each_function() {
    let outcome = call(&["disasm", "-e", "fn double(n) { return n * 2 }\ntick { log double(21) }"]);
    assert_eq!(outcome.exit, Some(0), "{outcome:?}");
    insta::assert_snapshot!(outcome.stdout);
}

#[test]
fn a_program_can_be_an_argument() {
    assert_prints(&call(&["run", "-e", "tick { log 2 }; log 1"]), "1\n2\n");
    assert_prints(&call(&["-e", "-1; log 1"]), "1\n");
    assert_prints(&call(&["--virtual", "--eval", "timeout 1e9 { log 1 }"]), "1\n");
    assert_prints(&call(&["-e", ""]), "");
}

#[test]
fn a_dash_reads_standard_input() {
    let scratch = Scratch::new("log 'piped'");
    for arguments in [&["run", "-"][..], &["-"]] {
        let output = evloop().args(arguments).stdin(File::open(&scratch.program).unwrap()).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"piped\n"[..]));
    }
}

#[test]
fn a_file_needs_no_command_unless_it_is_named_like_one() {
    let scratch = Scratch::new("log 'ran'");
    let folder = folder_of(&scratch.program);
    for name in ["plain", "check"] {
        fs::copy(&scratch.program, folder.join(name)).unwrap();
    }
    let call = |arguments: &[&str]| outcome_of(evloop().args(arguments).current_dir(folder));
    for arguments in [&["program.el"][..], &["--node", "18", "program.el"], &["plain"], &["./check"]] {
        assert_prints(&call(arguments), "ran\n");
    }
    assert_prints(&call(&["check", "plain"]), "");
}

#[test]
fn a_script_starts_from_its_shebang_line() {
    let scratch = Scratch::new("#!/usr/bin/env evloop\nlog 'script'\nexit(5)");
    let folder = folder_of(&scratch.program);
    symlink(env!("CARGO_BIN_EXE_evloop"), folder.join("evloop")).unwrap();
    // Had this process written the script, another test's fork could hold it open and make it busy.
    let line = "install -m 755 program.el script && PATH=$PWD ./script";
    let outcome = outcome_of(Command::new("sh").args(["-c", line]).current_dir(folder));
    assert!(outcome.stdout == "script\n" && outcome.exit == Some(5), "{outcome:?}");
}

#[test]
fn the_version_is_the_crates() {
    for flag in ["--version", "-V"] {
        assert_prints(&call(&[flag]), concat!("evloop ", env!("CARGO_PKG_VERSION"), "\n"));
    }
}

#[test]
fn help_has_commands_examples_and_exit_codes() {
    for word in ["--help", "-h", "help"] {
        let outcome = call(&[word]);
        let is_whole =
            ["disasm", "Examples:", "Exit codes:"].iter().all(|part| outcome.stdout.contains(part));
        assert!(outcome.exit == Some(0) && is_whole, "{outcome:?}");
    }
    for arguments in [["run", "--help"], ["help", "run"]] {
        let help = call(&arguments).stdout;
        assert!(help.contains("Usage: evloop run") && help.contains("--virtual"), "{help}");
    }
}

#[test]
fn completions_know_commands_and_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let outcome = call(&["completions", shell]);
        let is_whole = outcome.stdout.contains("disasm") && outcome.stdout.contains("virtual");
        assert!(outcome.exit == Some(0) && is_whole, "{shell}: {outcome:?}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    for command in ["run", "check", "disasm", "convert"] {
        assert_refused(&[command, "missing.el"], "cannot read missing.el: No such file");
        assert_refused(&[command, "."], "cannot read .: Is a directory");
    }
    assert_refused(&["missing.el"], "cannot read missing.el");
}

#[test]
fn a_wrong_call_exits_with_2() {
    assert_refused(&["chek", "a.el"], "'check'");
    assert_refused(&["run"], "<FILE>");
    assert_refused(&["check", "a.el", "b.el"], "b.el");
    assert_refused(&["run", "a.el", "-e", "1"], "cannot be used with");
    assert_refused(&["--virtul", "a.el"], "'--virtual'");
    assert_refused(&["-e", "1", "--node", "19"], "10, 18, 20, 22, 24 and 26");
    assert_refused(&["-e", "1", "--threads", "0"], "--threads");
    assert_refused(&["completions", "dos"], "bash");
}

#[test]
fn an_uncaught_error_exits_with_1() {
    let outcome = call(&["-e", "log 'kept'; throw error('why')"]);
    assert!(outcome.exit == Some(1) && outcome.stdout == "kept\n" && outcome.stderr.contains("why"));
}
