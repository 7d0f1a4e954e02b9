//! The command as a process: its streams, its signals and its sleep.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdout, Command, Stdio};

fn start(program: &str) -> (Child, BufReader<ChildStdout>) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_evloop"));
    command.args(["run", "-e", program]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let stdout = BufReader::new(child.stdout.take().unwrap());
    (child, stdout)
}

fn line_from(stdout: &mut impl BufRead) -> String {
    stdout.lines().next().unwrap().unwrap()
}

#[test]
fn a_reader_that_has_had_enough_ends_the_run_quietly() {
    let (child, mut stdout) = start("while true { log 1 }");
    assert_eq!(line_from(&mut stdout), "1");
    drop(stdout);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn output_arrives_before_any_long_wait_and_a_signal_ends_the_wait() {
    let waits = ["timeout 1e9 { }", "busy 1e9", "while true { }", "fn again() { tick { again() } }; again()"];
    for wait in waits {
        for (name, number) in [("-INT", 2), ("-TERM", 15)] {
            let (mut child, mut stdout) = start(&format!("log 'ready'; {wait}"));
            assert_eq!(line_from(&mut stdout), "ready");
            assert!(Command::new("kill").args([name, &child.id().to_string()]).status().unwrap().success());
            assert_eq!(stdout.read_to_end(&mut Vec::new()).unwrap(), 0);
            assert_eq!(child.wait().unwrap().signal(), Some(number), "{wait}");
        }
    }
}

#[test]
fn a_simulated_day_takes_no_waiting() {
    let program =
        "let n = 0; let beat = interval 1000 { n += 1 }; timeout 86_400_500 { cancel beat; log n > 80_000 }";
    let outcome = evloop::Runtime::new().simulated().run("day.el", program).unwrap();
    assert_eq!(outcome.stdout, "true\n");
}
