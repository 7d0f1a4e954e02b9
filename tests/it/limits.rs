//! Input past a limit is refused in a few words, and large ordinary programs just work.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Outcome, Scratch, outcome_of};

const COMMANDS: [&str; 4] = ["run", "check", "disasm", "convert"];

/// With 2 GiB of address space, so that a limit that fails cannot take the machine with it.
pub fn capped(command: &str, program: &Path, options: &[&str]) -> Outcome {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 2097152 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_evloop"), command]);
    outcome_of(shell.arg(program).args(options).env("NO_COLOR", "1"))
}

#[track_caller]
pub fn assert_refused(outcome: &Outcome, exit: i32, words: &str) {
    assert!(outcome.exit == Some(exit) && outcome.stderr.contains(words), "wanted {words}: {outcome:?}");
    assert!(outcome.stderr.len() < 2000, "{outcome:?}");
}

#[test]
fn endless_growth_stops_at_the_memory_limit_and_keeps_the_output() {
    for growth in [
        "while true { tick { } }",
        "fn f() { tick { f(); f() } }; f()",
        "while true { then { } }",
        "fn f() { return then { return f() } }; f()",
        "let p = deferred().promise; while true { p.then { } }",
        "while true { reject(1) }",
        "while true { timeout 1 { } }",
        "let ms = 1; while true { ms += 1; timeout ms { } }",
        "while true { immediate { } }",
        "while true { on exit { } }",
        "while true { read \"missing\" { } }",
        "let s = \"a\"; while true { s += s }",
        "let l = []; while true { push(l, 1) }",
        "let l = [1]; for i in 0..60 { l = [l, l] }; str(l)",
        "range(1e12)",
        "let l = [1]; while true { l = concat(l, l) }",
        "let l = []; while true { insert(l, len(l), 1) }",
        "map(range(1000), fn() { return range(10_000) })",
        "repeat('ab', 1e15)",
        "padStart('', 1 / 0)",
        "let s = repeat('a', 100_000); replace(s, 'a', s)",
        "let s = 'a'; while true { s = `${s}${s}` }",
        "let l = [1]; for i in 0..60 { l = [l, l] }; toJson(l)",
        "parseJson(`[${repeat('[],', 1e6)}0]`)",
        "let r = {}; let i = 0; while true { i += 1; r[str(i)] = i }",
    ] {
        let scratch = Scratch::new(&format!("log \"before\"\n{growth}"));
        for clock in [&[][..], &["--virtual"]] {
            let outcome = capped("run", &scratch.program, &[&["--max-memory", "8M"], clock].concat());
            assert_refused(&outcome, 1, "the limit is 8 MiB; `--max-memory`");
            assert_eq!(outcome.stdout, "before\n", "{growth}");
        }
    }
}

#[test]
fn a_simulated_run_does_not_wait_for_sockets_that_nothing_can_reach() {
    for program in [
        "listen 0 { }; log 'last'",
        "listen 0 { }; let timer = timeout 50 { log 'last' }; unref timer",
        "listen 0 { }; read 'example.txt' { log 'last' } catch { log 'last' }",
        "let s = listen 0 { close(s) }; on s.listening { connect s.port { log 'last' } }",
    ] {
        let scratch = Scratch::new(&format!("on exit {{ log 'exit' }}; {program}"));
        for clock in [&["--virtual"][..], &["--seed", "1"]] {
            let outcome = capped("run", &scratch.program, clock);
            assert_refused(&outcome, 1, "a server or socket is still open");
            assert_eq!(outcome.stdout, "last\n", "{program}");
        }
    }
}

#[test]
fn reading_an_endless_file_fails() {
    let scratch = Scratch::new("read \"/dev/zero\" { }");
    let real = capped("run", &scratch.program, &["--max-memory", "8M"]);
    assert_refused(&real, 1, "greater than the limit of 8 MiB");
    // A simulated run opens no devices.
    assert_refused(&capped("run", &scratch.program, &["--virtual"]), 1, "ENOTSUP");
}

#[test]
fn the_call_depth_can_be_raised_and_lowered() {
    let depth =
        |n| Scratch::new(&format!("fn f(n) {{ if n == 0 {{ return 0 }}; return 1 + f(n - 1) }}; log f({n})"));
    let (deep, shallow) = (depth(200_000), depth(60));
    assert_refused(&capped("run", &deep.program, &[]), 1, "--max-call-depth");
    assert_eq!(capped("run", &deep.program, &["--max-call-depth", "300000"]).stdout, "200000\n");
    assert_refused(&capped("run", &shallow.program, &["--max-call-depth", "50"]), 1, "nest 50 deep");
}

#[test]
fn only_a_simulated_run_has_a_step_limit() {
    let scratch = Scratch::new("for i in 0..100000 { }; log \"done\"");
    assert_refused(&capped("run", &scratch.program, &["--virtual", "--max-steps", "9000"]), 1, "9,000 steps");
    assert_eq!(capped("run", &scratch.program, &["--max-steps", "9000"]).stdout, "done\n");
}

#[test]
fn a_source_past_its_limit_is_refused() {
    let scratch = Scratch::new(&"#".repeat(1024));
    for command in COMMANDS {
        assert_refused(&capped(command, Path::new("/dev/zero"), &[]), 2, "64 MiB; `--max-source-size`");
        assert_refused(&capped(command, &scratch.program, &["--max-source-size", "1023"]), 2, "1,023 bytes");
        assert_eq!(capped(command, &scratch.program, &["--max-source-size", "1K"]).exit, Some(0));
    }
}

#[test]
fn a_size_that_makes_no_sense_is_refused() {
    let scratch = Scratch::new("");
    assert_refused(&capped("run", &scratch.program, &["--max-memory", "lots"]), 2, "such as 512M");
    assert_refused(&capped("run", &scratch.program, &["--max-memory", "512"]), 2, "the least is 1 MiB");
    assert_refused(&capped("run", &scratch.program, &["--max-source-size", "5G"]), 2, "the most is 2 GiB");
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [("(", ")"), ("[", "]"), ("tick {", "}"), ("!", "")] {
        let scratch = Scratch::new(&format!("{}1{}", open.repeat(50_000), close.repeat(50_000)));
        for command in COMMANDS {
            assert_refused(&capped(command, &scratch.program, &[]), 2, "nested more than 1,000 levels");
        }
    }
}

#[test]
fn large_ordinary_programs_work() {
    let locals: String = (0..1000).map(|i| format!("let v{i} = {i}\n")).collect();
    let sum: String = (0..1000).map(|i| format!(" + v{i}")).collect();
    for (text, output) in [
        (format!("let n = 0\n{}log n", "n += 1\n".repeat(100_000)), "100000\n"),
        (format!("fn f() {{\n{locals}tick {{ log 0{sum} }} }}\nf()"), "499500\n"),
        (
            format!("resolve(0){}.then as n {{ log n }}", "\n.then as n { return n + 1 }".repeat(10_000)),
            "10000\n",
        ),
        (format!("log 0{}", " + 1".repeat(10_000)), "10000\n"),
        (format!("{}log 1{}", "tick {".repeat(900), "}".repeat(900)), "1\n"),
    ] {
        let scratch = Scratch::new(&text);
        for command in COMMANDS {
            let outcome = capped(command, &scratch.program, &[]);
            assert_eq!(outcome.exit, Some(0), "{command} {}: {}", &text[..40], outcome.stderr);
            assert!(command != "run" || outcome.stdout == output, "{outcome:?}");
        }
    }
}

#[test]
fn utf16_with_a_byte_order_mark_runs() {
    let scratch = Scratch::new("");
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = "\u{feff}log \"é😀\"\r\nlog 2\r\n".encode_utf16().flat_map(to_bytes).collect();
        fs::write(&scratch.program, bytes).unwrap();
        assert_eq!(capped("run", &scratch.program, &[]).stdout, "é😀\n2\n");
    }
}

#[test]
fn the_step_limit_falls_at_the_same_place_however_often_garbage_is_collected() {
    let program =
        Scratch::new("fn turn(n) { immediate { log n; turn(n) } }; read 'example.txt' { }; turn(1)");
    let [plain, stressed] = [&[][..], &["--gc-stress"]].map(|more| {
        crate::support::run(&program.program, &[&["--virtual", "--max-steps", "5000"], more].concat())
    });
    assert_eq!(plain.exit, Some(1));
    assert_eq!(plain, stressed);
}

#[test]
fn built_ins_count_towards_the_steps_and_the_depth_of_calls() {
    for work in ["sort(l)", "sort(l, min)", "map(l, abs)", "sum(l)", "parseJson(toJson(l))", "reverse(l)"] {
        let scratch = Scratch::new(&format!("let l = range(10_000); for i in 0..1000 {{ {work} }}"));
        let outcome = capped("run", &scratch.program, &["--virtual", "--max-steps", "100000"]);
        assert_refused(&outcome, 1, "`--max-steps`");
    }
    let scratch = Scratch::new("fn deeper() { sort([1, 2], deeper) }; deeper()");
    assert_refused(&capped("run", &scratch.program, &[]), 1, "Maximum call stack size exceeded");
}
