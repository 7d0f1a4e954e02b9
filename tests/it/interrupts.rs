//! Long work outside the program's own code: it takes its time on the pool, and an interrupt ends it.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::support::{DEADLINE, Outcome, evloop, outcome_of};
use crate::terminal::Terminal;

/// None would end within any test.
const ENDLESS: [&str; 3] = [
    "require('crypto').pbkdf2('a', 'b', 2e9, 1000, 'sha512', (error) => console.log('result', error))",
    "try { require('crypto').pbkdf2Sync('a', 'b', 2e9, 1000, 'sha1') } finally { console.log('result') }",
    "try { /(a+)+b/.test('a'.repeat(60)) } finally { console.log('result') }",
];

fn javascript(command: &str, program: &str, options: &[&str]) -> Outcome {
    outcome_of(evloop().args([command, "--lang", "js", "-e", program]).args(options))
}

#[test]
fn the_time_limit_ends_native_work_which_then_has_no_result() {
    let busy_loop = format!("{}; setImmediate(() => setImmediate(() => {{}}))", ENDLESS[0]);
    let slow_calls = "try { for (;;) 'x'.repeat(1e8).lastIndexOf('y') } catch { console.log('result') }";
    let programs = ENDLESS.into_iter().chain([&*busy_loop, slow_calls]).map(|program| ("js", program));
    let work =
        "fn spin() { while true { } }; work spin() { } catch { log 'result' }; immediate { immediate { } }";
    for (language, program) in programs.chain([("el", work)]) {
        let limits = ["--time-limit", "0.2", "--max-steps", "1000000000000000"];
        let outcome = outcome_of(evloop().args(["explore", "--lang", language, "-e", program]).args(limits));
        assert!(outcome.stdout.contains("--time-limit") && !outcome.stdout.contains("result"), "{outcome:?}");
    }
}

#[test]
fn a_signal_ends_native_work_and_keeps_the_output() {
    for program in ENDLESS {
        for clock in [&[][..], &["--virtual", "--max-steps", "1000000000000000"]] {
            let program = format!("console.log('ready'); {program}");
            let mut command = evloop();
            command.args(["run", "--lang", "js", "-e", &program]).args(clock).stdout(Stdio::piped());
            let mut child = command.spawn().unwrap();
            let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
            assert_eq!(lines.next().unwrap(), "ready");
            assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
            assert_eq!(child.wait_timeout(DEADLINE).unwrap().unwrap().signal(), Some(2));
            assert_eq!(lines.next(), None);
        }
    }
}

#[test]
fn ctrl_c_gets_the_prompt_back_from_a_synchronous_call() {
    for call in [ENDLESS[1], "require('fs').readFileSync('fifo')", "require('fs').writeFileSync('fifo', '')"]
    {
        let home = TempDir::new().unwrap();
        assert!(Command::new("mkfifo").arg(home.path().join("fifo")).status().unwrap().success());
        let mut terminal = Terminal::open(home.path(), &["repl", "--lang", "js"]);
        terminal.press(&format!("console.log('ready'); {call}\r"));
        terminal.wait_for("ready");
        terminal.interrupt();
        terminal.wait_for("error: interrupted");
        terminal.wait_for_prompt();
        assert_eq!(terminal.enter("6 * 7"), "42");
    }
}

#[test]
fn the_prompt_still_hears_input_after_a_synchronous_job() {
    let home = TempDir::new().unwrap();
    let mut terminal = Terminal::open(home.path(), &["repl", "--lang", "js"]);
    assert_eq!(terminal.enter("require('crypto').randomBytes(4).length"), "4");
    assert_eq!(terminal.enter("6 * 7"), "42");
}

#[test]
fn random_bytes_take_simulated_time_by_their_number() {
    for (size, order) in [("60 << 20", "timer\nbytes\n"), ("16", "bytes\ntimer\n")] {
        let program = format!(
            "require('crypto').randomBytes({size}, () => console.log('bytes'));
             setTimeout(() => console.log('timer'), 10)"
        );
        assert_eq!(javascript("run", &program, &["--virtual"]).stdout, order);
    }
}

#[test]
fn random_bytes_are_made_on_the_pool() {
    // The best of several tries, since the machine may stall in any one call.
    let program = "(function attempt(left) {
                     const start = performance.now();
                     require('crypto').randomBytes(60 << 20, () => {
                       if (call < (performance.now() - start) / 3) console.log('on the pool');
                       else if (left > 0) attempt(left - 1);
                     });
                     const call = performance.now() - start;
                   })(5)";
    assert_eq!(javascript("run", program, &[]).stdout, "on the pool\n");
}

#[test]
fn keys_are_those_that_node_derives() {
    let program = "for (const digest of ['sha1', 'sha224', 'sha256', 'sha384', 'sha512']) {
                     const key = require('crypto').pbkdf2Sync('p'.repeat(200), 'salt', 100, 150, digest);
                     console.log(key.toString('hex', 0, 4), key.toString('hex', 146));
                   }";
    let expected =
        "a5b68c6b d4219229\n69faa860 c0a0ba5e\n78d99d99 b432e890\n594858a5 0bec7b8d\nfe2fd238 12106408\n";
    for clock in [&[][..], &["--virtual"]] {
        assert_eq!(javascript("run", program, clock).stdout, expected);
    }
}
