//! An `.el` script's arguments, its standard streams, and the warnings that it gets.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::repl::piped;
use crate::support::{evloop, evloop_among, outcome_of, outcome_with_input};

const ECHO: &str = "while true { let line = await readLine(); if line == nil { break }; log [line] }";

#[test]
fn arguments_reach_the_program() {
    let files = [("plain.el", "log args()"), ("script", "#!/usr/bin/env evloop\nlog args()")];
    for (words, expected) in [
        ("plain.el", "[]"),
        ("plain.el -- a --b", r#"["a", "--b"]"#),
        ("run plain.el a --virtual b -- -c", r#"["a", "b", "-c"]"#),
        ("./script a --virtual -- b", r#"["a", "--virtual", "--", "b"]"#),
        ("./script --help", r#"["--help"]"#),
        ("--node 22 ./script --seed=1 --verbose -e", r#"["--verbose", "-e"]"#),
        ("./script -- --seed", r#"["--seed"]"#),
        ("-e log(args()) -- a", r#"["a"]"#),
    ] {
        let outcome = evloop_among(&files, &words.split(' ').collect::<Vec<_>>());
        assert_eq!(outcome.stdout.trim_end(), expected, "{words}: {outcome:?}");
    }
    assert_eq!(evloop_among(&files, &["plain.el", "--virtaul"]).exit, Some(2));
    for command in ["explore", "explain"] {
        assert!(
            evloop_among(&files, &[command, "plain.el", "--", "a"]).stdout.contains(r#"["a"]"#),
            "{command}"
        );
    }
}

#[test]
fn lines_stay_whole_across_reads() {
    let input = format!("{}\r\n\n😀", "☕".repeat(100_000));
    let expected = format!("[\"{}\"]\n[\"\"]\n[\"😀\"]\n", "☕".repeat(100_000));
    for options in [&[][..], &["--virtual", "--gc-stress"]] {
        let arguments = [&["-e", ECHO], options].concat();
        assert!(outcome_with_input(&input, evloop().args(&arguments)).stdout == expected);
        assert!(piped(&arguments, &input).0 == expected);
    }
}

#[test]
fn the_loop_goes_on_while_a_line_is_awaited() {
    let program = "timeout 1 { writeStdout('name? '); log }; log 'hello', await readLine()";
    let mut child =
        evloop().args(["-e", program]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "name? ");
    // The pipe stays open, and nothing waits for it any more.
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"Ada\n").unwrap();
    assert_eq!(lines.collect::<Vec<_>>(), ["hello Ada"]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_search_reads_its_input_once_and_proves_nothing_of_a_pipe() {
    let arguments = ["explore", "-e", "immediate { log 'immediate' }; log await readLine()"];
    let of_file = outcome_with_input("line\n", evloop().args(arguments)).stdout;
    assert!(of_file.starts_with("2 orders on Node 26. There is no other."), "{of_file}");
    assert!(piped(&arguments, "line\n").0.contains("a pipe can give that in other pieces"));
    let verify = ["force", "-e", "await readLine()", "--schedule", "v1-n26-p4", "--verify", "1"];
    assert!(outcome_of(evloop().args(verify)).stderr.contains("gives Node no standard input"));
}

#[test]
fn an_endless_line_reaches_the_memory_limit() {
    for options in [&[][..], &["--virtual"]] {
        let mut command = evloop();
        command.args(["-e", ECHO, "--max-memory", "4M"]).args(options);
        let outcome = outcome_with_input(vec![b'a'; 8 << 20], &mut command);
        assert!(outcome.exit == Some(1) && outcome.stderr.contains("--max-memory"), "{outcome:?}");
    }
}

#[test]
fn each_stream_gets_its_own_writes_also_from_work() {
    let program = "fn f() { writeStdout(1); logError('b', [2]); writeStderr('c') }
                   writeStdout(toChunk('a')); writeStderr(nil); work f() { log '!' }";
    let outcome = outcome_of(evloop().args(["-e", program]));
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("a1!\n", "nilb [2]\nc"));
}

#[test]
fn a_value_that_is_lost_gets_a_warning() {
    let warnings =
        |program| outcome_of(evloop().args(["check", "-e", program])).stderr.matches("warning: ").count();
    for program in [
        "map([1], fn(x) { x * 2 })",
        "fn f(x) { }; filter([1], fn(x) { f(x) })",
        "fn f(x) { log x; x.size }",
        "resolve(1).then as x { len(x) }",
        "test 'a' { 1 == 2 }",
    ] {
        assert_eq!(warnings(program), 1, "{program}");
    }
    for program in [
        "1 + 2",
        "fn f(x) { x && f(x) }; fn g(x) { push(x, 1) }; fn h(x) { x ? g(x) : nil }",
        "map([1], async fn(x) { await sleep(x) })",
        "fn len(x) { }; fn f(x) { len(x) }",
    ] {
        assert_eq!(warnings(program), 0, "{program}");
    }
    let outcome = outcome_of(evloop().args(["-e", "log map([1], fn(x) { x * 2 })"]));
    assert!(outcome.stderr.starts_with("warning: this value is not used"), "{outcome:?}");
    assert_eq!((&*outcome.stdout, outcome.exit), ("[nil]\n", Some(0)));
}
