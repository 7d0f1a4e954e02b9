//! Writing to a pipe whose reader has gone. The expected values are those of Node 18, 22 and 26.

use std::process::Stdio;

use crate::support::{Scratch, evloop};

/// Gives the exit code and stderr.
fn without_reader(name: &str, text: &str) -> (Option<i32>, String) {
    let scratch = Scratch::named(name, text);
    // A socket can be shut for good, whereas another test's child might hold a pipe open for a moment.
    let (writer, _reader) = std::os::unix::net::UnixStream::pair().unwrap();
    writer.shutdown(std::net::Shutdown::Write).unwrap();
    let mut command = evloop();
    command.arg("run").arg(&scratch.program).stdin(Stdio::null()).stdout(std::os::fd::OwnedFd::from(writer));
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_log_ignores_the_first_failure() {
    for (name, text) in [
        ("a.js", "console.log('a'); console.log('b'); setTimeout(() => { process.exitCode = 5 }, 50)"),
        ("a.js", "process.stdout; console.log('a'); setTimeout(() => { process.exitCode = 5 }, 50)"),
        ("a.el", "log 'a'; log 'b'; timeout 50 { exit(5) }"),
    ] {
        assert_eq!(without_reader(name, text), (Some(5), String::new()), "{text}");
    }
}

#[test]
fn a_write_or_a_later_log_is_fatal() {
    for (name, text) in [
        ("a.js", "process.stdout.write('a\\n'); setTimeout(() => {}, 50)"),
        ("a.js", "require('fs').writeSync(1, 'a')"),
        ("a.js", "setInterval(() => console.log('a'), 20)"),
        ("a.el", "interval 20 { log 'a' }"),
    ] {
        let (exit, stderr) = without_reader(name, text);
        assert!(exit == Some(1) && stderr.contains("EPIPE"), "{text}: {exit:?} {stderr}");
    }
}

/// Node runs out of memory here, since it keeps each line until a tick that never comes.
#[test]
fn an_endless_loop_of_logs_ends() {
    for (name, text) in [
        ("a.js", "const line = 'a'.repeat(10000); for (;;) console.log(line)"),
        ("a.el", "while true { log 1 }"),
    ] {
        assert_eq!(without_reader(name, text), (Some(0), String::new()), "{text}");
    }
}

#[test]
fn callbacks_hear_of_the_failure_before_listeners() {
    let text = "const say = (text) => require('fs').writeSync(2, `${text} `);
        process.stdout.on('error', (error) => say(error.message)).on('close', () => say('close'));
        say(process.stdout.write('a', (error) => say(error.code)));
        process.nextTick(() => say('tick'));
        Promise.resolve().then(() => say('job'));";
    assert_eq!(without_reader("a.js", text), (Some(0), "false EPIPE tick write EPIPE close job ".to_owned()));
}
